import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { delimitedReading } from '../../shared/layout/delimited-layout.js';
import { failedOnIrregularRow } from '../../shared/layout/direct.js';
import { directScan, readHead } from '../../shared/layout/direct-scan.js';
import { headless } from '../../shared/layout/header.js';
import { RowSettings } from '../../shared/layout/row-rules.js';
import { tidyScan } from '../../shared/layout/text-reading.js';
import { Hold } from '../../shared/model/hold.js';
import { wholeText } from '../../shared/readers/delimited.js';
import { entityFrom } from '../support/entity.js';
import { contentsOf, engine, fileIn, ORDERS, read } from './support.js';

const RUNS = Number(process.env.PROPERTY_RUNS ?? 200);

test('DuckDB gives what the tokenizer gives, or fails so that the tokenizer takes over', async () => {
  const piece = fc.constantFrom(...'""",,  ab\t\n\r\0\\é#', '\r\n', '\ufeff', '""', 'h0', 'h1', '\xff');
  const scraps = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));
  const field = fc.oneof(
    scraps,
    scraps.map((text) => `"${text}"`),
    fc.constantFrom('a', ' "a"', '"a" ', '"a" "b"', ''),
  );
  const file = fc.record({
    width: fc.integer({ min: 1, max: 3 }),
    fields: fc.array(field, { minLength: 4, maxLength: 4 }),
    extra: fc.constantFrom(0, 0, 0, 1),
    newline: fc.constantFrom('\n', '\r\n'),
    quoting: fc.constantFrom(['"', '"'], ['"', '"'], ['"', '\\'], ['"', ''], ['', '']),
    place: fc.constantFrom(2, 3, 6),
    top: fc.constantFrom('', '', '\ufeff', 'A title|', '"A title|', '|'),
    ending: fc.constantFrom('|', '', '||', '|\x1a'),
  });
  let direct = 0;
  const property = fc.asyncProperty(file, ({ width, fields, extra, newline, quoting, place, top, ending }) =>
    engine.session(async (session) => {
      const header = ['h0', 'h1', 'h2'].slice(0, width);
      const lines = Array.from({ length: 6 }, (_, row) => header.map(() => `v${row}`).join(','));
      const [before, after] = [lines.slice(0, place), lines.slice(place)].map((some) => some.join('|'));
      const odd = fields.slice(0, width + extra).join(',');
      const body = `${top}${header}|${before}|${odd}${after && '|'}${after}${ending}`.replaceAll('|', newline);
      const bytes = Buffer.concat(
        body.split(/(\xff)/).map((part) => Buffer.from(part, part === '\xff' ? 'latin1' : 'utf8')),
      );
      const text = wholeText(fileIn(session, bytes));
      const line = top.includes('|') ? 2 : 1;
      const frame = { ...headless(width), header, headerLines: [line], headerRows: [header], dataLine: line + 1 };
      const dialect = { delimiter: ',', quote: quoting[0], escape: quoting[1] };
      const reading = delimitedReading({ dialect, newline, frame }, new RowSettings(undefined));
      const tidy = async () => (await tidyScan(session, text, reading)).scan;
      const expected = await tidy().then(
        (scan) => contentsOf(session, scan),
        (error) => error,
      );
      // The head ends before the odd row, as it would in a large file.
      const head = await readHead({ ...text, end: bytes.indexOf('v1') }, reading).catch(() => undefined);
      try {
        const scan =
          head?.body &&
          (await directScan(session, text, reading, { ...head, body: { ...head.body, end: text.end } }, tidy));
        if (!scan) return;
        expect(await contentsOf(session, scan)).toEqual(expected);
        direct++;
      } catch (error) {
        if (error instanceof Hold) expect(expected).toEqual(error);
        else if (error.name === 'AssertionError' || !failedOnIrregularRow(error)) throw error;
      }
    }),
  );
  await fc.assert(property, { seed: 7, numRuns: RUNS, endOnFailure: true });
  expect(direct).toBeGreaterThan(RUNS / 10);
});

const COUNT = 9000;
const orders = Array.from({ length: COUNT }, (_, index) => `${index},"bolt, M${index % 7}",2024-02-13,1.25\n`);
const large = (top, middle, end) => `${top}id,item,day,amount\n${orders.toSpliced(5000, 0, middle).join('')}${end}`;

test.each([
  ['plain', large('', '', ''), []],
  [
    'with a mark and titles',
    large('\ufeffOrders\n\n', '', ''),
    [
      [1, 1, 'title'],
      [2, 1, 'blank'],
    ],
  ],
  ['gzipped', gzipSync(large('', '', '')), []],
  [
    'with totals',
    large('', '', '\nTotal,,,"11,250.00"\n'),
    [
      [COUNT + 2, 1, 'blank'],
      [COUNT + 3, 1, 'totals'],
    ],
  ],
  ['with Ctrl-Z', large('', '', '\x1a'), [[COUNT + 2, 1, 'end-mark']]],
])('a large regular file is read once: %s', async (_, body, skipped) => {
  const table = await read(body, ORDERS);
  expect(table).toMatchObject({ skipped, misshapen: [], scans: [expect.stringContaining('error(')] });
  expect(table.rows.map(([id]) => Number(id))).toEqual(orders.map((_, index) => index));
  expect(table.lines.at(-1)).toBe(table.headerLines[0] + COUNT);
});

test.each([
  ['\n', { skipped: [[5002, 1, 'blank']] }],
  [' ,,"",\n', { skipped: [[5002, 1, 'blank']] }],
  ['\ufeff"id","item","day","amount"\r\n', { skipped: [[5002, 1, 'repeated-header']] }],
  ['7,short\n', { misshapen: [[5002, 'too-few-fields', '7,short']] }],
  ['7,"open,2024-02-13,1\n', { misshapen: [[5002, 'unclosed-quote', '7,"open,2024-02-13,1']] }],
])('an irregular row deep in a large file is found: %j', async (middle, expected) => {
  const table = await read(large('', middle, ''), ORDERS);
  expect(table).toMatchObject({ skipped: [], misshapen: [], ...expected });
  expect(table.rows).toHaveLength(COUNT);
  expect(table.lines.slice(4999, 5001)).toEqual([5001, 5003]);
});

test('bad bytes deep in a large file hold it, with their line', async () => {
  const body = Buffer.from(large('', '7,Caf\xe9,2024-02-13,1\n', ''), 'latin1');
  expect(await read(body, ORDERS)).toMatchObject({
    code: 'bad-encoding',
    message: expect.stringContaining('line 5002'),
  });
});

test('a large file keeps its trailer, its footer and a last row that only looks like totals apart', async () => {
  const yaml = `${ORDERS}read: { skipFooter: 2 }\ntrailer: { regex: '^TRL,(?<rows>\\d+)' }`;
  const table = await read(large('', '', '9000,Total,2024-02-13,3\nEnd\nTRL,9001\n'), yaml);
  expect(table.rows.at(-1)).toEqual(['9000', 'Total', '2024-02-13', '3']);
  expect(table).toMatchObject({ trailer: { line: COUNT + 4, groups: { rows: '9001' } }, misshapen: [], footer: [] });
});

test('a large fixed-width file is cut by DuckDB, and a late misfit is still found', async () => {
  const yaml =
    'read: { format: fixed-width }\nattributes: { id: { type: integer, position: [1, 6] }, item: { type: string, position: [7, 40] } }';
  const lines = orders.map((_, index) => `${String(index).padStart(6, '0')}${'Café😀'.padEnd(35)}\r\n`);
  const clean = await read(lines.join(''), yaml);
  expect(clean.scans).toEqual([expect.stringContaining('error(')]);
  expect(clean.rows[8000]).toEqual(['008000', 'Café😀'.padEnd(35)]);
  const cut = await read(lines.toSpliced(6000, 0, '0001\r\n').join(''), yaml);
  expect(cut).toMatchObject({ rows: clean.rows, misshapen: [[6001, 'too-few-fields', '0001']] });
});

test('taking rows in runs changes nothing', async () => {
  const odd = fc.constantFrom(
    '',
    ' ,',
    '"",""',
    'a,b',
    '"a",b',
    '1',
    '1,2,3',
    '1,2,',
    '"x\ny",2',
    '"x,2',
    ' "x" ,2',
    '#1,2',
    '"x\\"",2',
    '"x""",2',
    '1,2\r',
    'Total,7',
  );
  const lines = fc.array(fc.oneof(odd, fc.constant('x,1|y,1|z,1|"w,",1')), { maxLength: 12 });
  const property = fc.asyncProperty(
    lines,
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('"', '\\', ''),
    (rest, newline, escaper) =>
      engine.session(async (session) => {
        const text = wholeText(fileIn(session, `a,b|${'v,0|'.repeat(205)}${rest.join('|')}|`.replaceAll('|', newline)));
        const frame = { ...headless(2), header: ['a', 'b'], headerLines: [1], headerRows: [['a', 'b']], dataLine: 2 };
        const settings = new RowSettings(entityFrom('read: { comment: "#" }'));
        const reading = delimitedReading(
          { dialect: { delimiter: ',', quote: '"', escape: escaper }, newline, frame },
          settings,
        );
        const contents = async (way) => contentsOf(session, (await tidyScan(session, text, way)).scan);
        expect(await contents(reading)).toEqual(await contents({ ...reading, takeRun: undefined }));
      }),
  );
  await fc.assert(property, { seed: 7, numRuns: 60, endOnFailure: true });
});

test('a header that comes again in another order holds the file, large or small', async () => {
  for (const body of [large('', 'item,id,day,amount\n', ''), 'id,item\n1,bolt\nitem,id\nnut,2\n']) {
    expect(await read(body, ORDERS)).toMatchObject({
      code: 'unreadable',
      message: expect.stringContaining('another order'),
    });
  }
});

test('line numbers allow for a line break in a cell when the last line has no end', async () => {
  const table = await read(large('"Orders",""\r\n', '7,"two\nlines",2024-02-13,1\n', '').trimEnd(), ORDERS);
  expect(table.lines.slice(5000, 5002)).toEqual([5003, 5005]);
});

test('a lone CR deep in a CRLF file costs the next row nothing', async () => {
  const table = await read(large('', '7,cog,2024-02-13,1\r', '').replaceAll('\n', '\r\n'), ORDERS);
  expect(table.rows[5001][0]).toBe('5000');
});
