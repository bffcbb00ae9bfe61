import { createReadStream, createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { createGzip } from 'node:zlib';
import { cached, cachedText, count, type Totals } from './cache.js';
import { COLUMNS, type Order, orderMaker, orders, randomOf } from './orders.js';
import { csvLine, dayFirstCells, fixedLine, germanCells, jsonLine, plainCells, quote } from './spellings.js';

const ROWS = 2_000_000;
/** The wide and the unpivoted file have about as many cells as the others. */
const CELLS = ROWS * COLUMNS.length;

const plainLine = (order: Order) => csvLine(plainCells(order));

function* table(totals: Totals, rows: Iterable<Order>, line = plainLine, header = csvLine(COLUMNS)) {
  yield header;
  for (const order of rows) {
    count(totals, order);
    yield line(order);
  }
}

export const clean = cachedText('clean.csv', (totals) => table(totals, orders(ROWS)));
export const small = cachedText('small.csv', (totals) => table(totals, orders(1000)));
export const tenfold = cachedText('tenfold.csv', (totals) => table(totals, orders(10 * ROWS)));

export const german = cachedText('german.csv', (totals) =>
  table(totals, orders(ROWS), (order) => csvLine(germanCells(order), ';'), csvLine(COLUMNS, ';')),
);

export const titled = cachedText('titled.csv', (totals) =>
  table(totals, orders(ROWS), plainLine, `Order export\nAll regions, 2022 to 2024\n\n${csvLine(COLUMNS)}`),
);

const sumLine = (label: string, quantity: number, cents: number) =>
  `${label},,,,,,,,${quantity},${(cents / 100).toFixed(2)},,\n`;

export const totalled = cachedText('totalled.csv', function* (totals) {
  yield* table(totals, orders(ROWS));
  yield sumLine('Total', totals.quantity, totals.cents);
});

export const subtotalled = cachedText('subtotalled.csv', function* (totals) {
  let before = { ...totals };
  for (const line of table(totals, orders(ROWS))) {
    yield line;
    if (totals.rows - before.rows < 50) continue;
    yield sumLine('Subtotal', totals.quantity - before.quantity, totals.cents - before.cents);
    before = { ...totals };
  }
});

const respelled = (name: string, line: (cells: string[]) => string) =>
  cachedText(name, (totals) => table(totals, orders(ROWS), (order) => line(plainCells(order)), line(COLUMNS)));

export const quoted = respelled('quoted.csv', (cells) => `${cells.map(quote)}\n`);
export const crlf = respelled('crlf.csv', (cells) => csvLine(cells).replace('\n', '\r\n'));

/** No time lies in the hour after two o'clock, which Europe's clocks skip in spring and repeat in autumn. */
export const localTimes = respelled('local-times.csv', (cells) => csvLine(cells).replace(' 02:', ' 03:'));

/** Times from April to September have summer's offset. */
export const offsets = respelled('offsets.csv', (cells) =>
  csvLine(
    cells.with(
      7,
      cells[7].replace(
        /-(\d\d)-(\d\d) (.*)/,
        (_, month, day, time) => `-${month}-${day}T${time}+0${month >= 4 && month <= 9 ? 2 : 1}:00`,
      ),
    ),
  ),
);

export const dayFirst = cachedText('day-first.csv', (totals) =>
  table(totals, orders(ROWS), (order) => csvLine(dayFirstCells(order))),
);

export const jsonLines = cachedText('orders.jsonl', (totals) => table(totals, orders(ROWS), jsonLine, ''));

/** Both ids are UUIDs. */
export const uuids = cachedText('uuids.csv', (totals) => {
  const uuid = (seed: number) => {
    const random = randomOf(Math.imul(seed, 0x9e3779b1));
    const hex = (digits: number) =>
      Math.floor(random() * 16 ** digits)
        .toString(16)
        .padStart(digits, '0');
    return `${hex(8)}-${hex(4)}-4${hex(3)}-a${hex(3)}-${hex(6)}${hex(6)}`;
  };
  const line = (order: Order) => csvLine([uuid(order.id), uuid(order.customerId), ...plainCells(order).slice(2)]);
  return table(totals, orders(ROWS), line);
});

/** A note of 900 bytes on average follows each order. Notes have commas, and some have quotes and line breaks. */
export const freeText = cachedText('free-text.csv', (totals) => {
  const random = randomOf(8);
  const skewed = <T>(items: ArrayLike<T>, power: number) => items[Math.floor(random() ** power * items.length)];
  const some = (most: number, make: () => string) => Array.from({ length: 2 + random() * most }, make);
  const words = Array.from({ length: 20_000 }, () => some(8, () => skewed('etaoinshrdlcumwfgypbvkéü', 2)).join(''));
  const gaps = [' ', ', ', '. ', ' "so" ', '.\n'];
  const note = () => `${some(245, () => skewed(words, 4) + skewed(gaps, random() < 0.9 ? 40 : 3)).join('')}end.`;
  const line = (order: Order) => csvLine([...plainCells(order), note()]);
  return table(totals, orders(ROWS / 10), line, csvLine([...COLUMNS, 'note']));
});

/** A word for a number, a day that is none, a fraction of a cent, and a row that is cut short. */
const FLAWS: ((cells: string[]) => string[])[] = [
  (cells) => cells.with(8, 'two'),
  (cells) => cells.with(6, '2023-02-30'),
  (cells) => cells.with(9, `${cells[9]}5`),
  (cells) => cells.slice(0, 7),
];

const flawed = (name: string, flaws: typeof FLAWS) =>
  cachedText(name, function* (totals) {
    const random = randomOf(7);
    yield csvLine(COLUMNS);
    for (const order of orders(ROWS)) {
      const flaw = random() < 0.001 && flaws[Math.floor(random() * flaws.length)];
      if (!flaw) count(totals, order);
      yield csvLine(flaw ? flaw(plainCells(order)) : plainCells(order));
    }
  });

export const badValues = flawed('bad-values.csv', FLAWS.slice(0, -1));
export const badRows = flawed('bad-rows.csv', FLAWS);

export const ALL_BAD_ROWS = 1_000_000;

export const allBad = cachedText('all-bad.csv', function* () {
  yield csvLine(COLUMNS);
  for (const order of orders(ALL_BAD_ROWS)) yield csvLine(FLAWS[order.id % 3](plainCells(order)));
});

export const gzipped = cached('clean.csv.gz', async (path, totals) => {
  const source = await clean();
  Object.assign(totals, source.totals);
  await pipeline(createReadStream(source.path), createGzip(), createWriteStream(path));
});

// The names' letters have the same bytes in Latin-1 and in windows-1252.
export const windows1252 = cachedText('windows-1252.csv', (totals) => table(totals, orders(ROWS)), 'latin1');

export const fixedWidth = cachedText('fixed-width.txt', (totals) =>
  table(totals, orders(ROWS), (order) => fixedLine(plainCells(order)), ''),
);

/** Orders side by side: the first has the usual names. */
export const WIDE_COLUMNS = Array.from({ length: 500 }, (_, at) => {
  const [name, copy] = [COLUMNS[at % COLUMNS.length], Math.floor(at / COLUMNS.length)];
  return copy === 0 ? name : `${name}_${copy}`;
});

export const wide = cachedText('wide.csv', (totals) => {
  const other = orderMaker(2);
  const line = (order: Order) => {
    const cells = plainCells(order);
    while (cells.length < WIDE_COLUMNS.length) cells.push(...plainCells(other(order.customerId)));
    return csvLine(cells.slice(0, WIDE_COLUMNS.length));
  };
  return table(totals, orders(CELLS / WIDE_COLUMNS.length), line, csvLine(WIDE_COLUMNS));
});

export const SPARSE_COLUMNS = WIDE_COLUMNS.slice(0, 96);

/** Beyond the first order's columns, one cell in fifty is filled. */
export const sparse = cachedText('sparse.csv', (totals) => {
  const [other, random] = [orderMaker(9), randomOf(10)];
  const line = (order: Order) => {
    const [cells, others] = [plainCells(order), plainCells(other(order.customerId))];
    while (cells.length < SPARSE_COLUMNS.length)
      cells.push(random() < 0.02 ? others[cells.length % others.length] : '');
    return csvLine(cells);
  };
  return table(totals, orders(ROWS / 2), line, csvLine(SPARSE_COLUMNS));
});

/** Three columns that name a row, and one for each of 61 days. A tenth of those cells are empty. */
export const pivoted = cachedText('pivoted.csv', function* (totals) {
  const random = randomOf(3);
  const days = Array.from({ length: 61 }, (_, day) => new Date(Date.UTC(2024, 2, 1 + day)).toISOString().slice(0, 10));
  yield csvLine(['customer_id', 'country', 'sku', ...days]);
  for (const { customerId, country, sku } of orders(CELLS / 64)) {
    const cells = days.map(() => (random() < 0.1 ? '' : Math.floor(random() ** 3 * 2000)));
    for (const quantity of cells) if (quantity !== '') count(totals, { quantity, cents: 0 });
    yield `${customerId},${country},${sku},${cells}\n`;
  }
});

const workbook = (name: string, rows: number) =>
  cached(name, async (filename, totals) => {
    const { default: exceljs } = await import('exceljs');
    const book = new exceljs.stream.xlsx.WorkbookWriter({ filename, useSharedStrings: true, useStyles: true });
    const sheet = book.addWorksheet('Orders');
    const time = (seconds?: number) => (seconds === undefined ? null : new Date(seconds * 1000));
    sheet.addRow(COLUMNS).commit();
    for (const order of orders(rows)) {
      count(totals, order);
      const who = [order.id, order.customerId, order.customer, order.country, order.sku, order.status];
      const figures = [order.quantity, order.cents / 100, order.weightKg, order.gift];
      const row = sheet.addRow([...who, time(order.orderedOn), time(order.shippedAt), ...figures]);
      row.getCell('H').numFmt = 'm/d/yy h:mm';
      row.commit();
      if (totals.rows % 1000 === 0) await setImmediate();
    }
    await book.commit();
  });

export const xlsx = workbook('orders.xlsx', 200_000);
export const millionXlsx = workbook('million.xlsx', 1_000_000);

const [MERGE_ROWS, CHANGES] = [10_000_000, 10_000];

export const mergeBase = cachedText('merge-base.csv', (totals) => table(totals, orders(MERGE_ROWS)));

/** Half of its keys are new, and half are spread over the table's newest 100,000. Its totals are the merged table's. */
export const mergeChanges = cachedText('merge-changes.csv', function* (totals) {
  const changed = orderMaker(4);
  yield csvLine(COLUMNS);
  let index = 0;
  for (const order of orders(MERGE_ROWS)) {
    const change = index >= MERGE_ROWS - 100_000 && index % 20 === 0 && changed(index);
    count(totals, change || order);
    if (change) yield plainLine(change);
    index++;
  }
  yield* table(totals, orders(CHANGES / 2, { seed: 5, from: MERGE_ROWS }), plainLine, '');
});
