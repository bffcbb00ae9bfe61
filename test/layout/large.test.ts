import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ORDERS, read } from './support.js';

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
])('a large regular file is read whole: %s', async (_, body, skipped) => {
  const table = await read(body, ORDERS);
  expect(table).toMatchObject({ skipped, misshapen: [] });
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

test('a large fixed-width file is cut by characters, and a late misfit is still found', async () => {
  const yaml =
    'read: { format: fixed-width }\nattributes: { id: { type: integer, position: [1, 6] }, item: { type: string, position: [7, 40] } }';
  const lines = orders.map((_, index) => `${String(index).padStart(6, '0')}${'Café😀'.padEnd(35)}\r\n`);
  const clean = await read(lines.join(''), yaml);
  expect(clean.rows[8000]).toEqual(['008000', 'Café😀'.padEnd(35)]);
  const cut = await read(lines.toSpliced(6000, 0, '0001\r\n').join(''), yaml);
  expect(cut).toMatchObject({ rows: clean.rows, misshapen: [[6001, 'too-few-fields', '0001']] });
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
