import { describe, expect, test } from 'vitest';
import { convert } from './support.js';

const ORDERS =
  'attributes:\n  id: { type: integer, required: true }\n  item: string\n  day: date\n  amount: decimal(12,2)\n';
const HEADER = 'id,item,day,amount\n';
const MIXED = `${HEADER}1,bolt,2024-02-13,10.50\n3,"two\nlines",2024-02-31,ten\n\n4,short\n2,nut,2024-02-14,1200.00\n5,pin,,eleven\n`;

describe('bad rows', () => {
  test('hold the file, with every problem counted', async () => {
    const { code, message, problems, badRows, counts } = await convert(ORDERS, MIXED);
    expect(code).toBe('bad-rows');
    expect(message).toMatch(
      /^3 of its 5 rows are bad: line 3, column "day": "2024-02-31" is not a valid date; .*line 6.*dictionary\/acme\/orders\.yaml/,
    );
    expect(counts).toEqual({ read: 5, loaded: 2, rejected: 3, filtered: 0 });
    expect(problems).toMatchObject([
      { attribute: 'day', code: 'not-a-date', count: 1 },
      {
        attribute: 'amount',
        code: 'not-a-number',
        count: 2,
        examples: [
          { place: 'line 3', value: 'ten' },
          { place: 'line 8', value: 'eleven' },
        ],
      },
      { attribute: null, count: 1, examples: [{ place: 'line 6', value: '4,short' }] },
    ]);
    expect(badRows).toMatchObject([
      { line: 3, cells: ['3', 'two\nlines', '2024-02-31', 'ten'], problems: [{ cell: 2 }, { cell: 3 }] },
      { line: 6, cells: ['4,short'] },
      { line: 8 },
    ]);
  });

  test('or are rejected', async () => {
    const { rows, rejects } = await convert(`badRows: reject\nmaxBadRows: 3\n${ORDERS}`, MIXED);
    expect(rows.map(([id]) => id)).toEqual(['1', '2']);
    expect(rejects.map(({ line, attribute, value }) => [line, attribute, value])).toEqual([
      ['3', 'day', '2024-02-31'],
      ['3', 'amount', 'ten'],
      ['6', null, null],
      ['8', 'amount', 'eleven'],
    ]);
    expect(rejects[0]).toMatchObject({
      raw: '3,"two\nlines",2024-02-31,ten',
      _asset_id: 'a1',
      _source_file: 'acme/orders/o.csv',
    });
  });

  test('or flagged, but a row with no key is rejected', async () => {
    const yaml =
      'badRows: flag\nmaxBadRows: 100%\nattributes: { id: { type: integer, key: true }, qty: { type: integer, min: 1 }, twice: { type: integer, expression: "qty * 2" } }';
    const { full, counts, rejects } = await convert(yaml, 'id,qty\n1,1\n2,0\n,3\n');
    expect(full.map((row) => [row.id, row.qty, row.twice, row._passed_validation])).toEqual([
      ['1', '1', '2', 'true'],
      ['2', null, null, 'false'],
    ]);
    expect(counts).toEqual({ read: 3, loaded: 2, rejected: 1, filtered: 0, flagged: 1 });
    expect(rejects.map(({ code }) => code)).toEqual(['below-min', 'required']);
  });

  test.each([
    ['reject', '2', 'bad-rows'],
    ['reject', '59%', 'bad-rows'],
    ['reject', '60%', undefined],
    ['flag', '2', 'bad-rows'],
  ])('%s with maxBadRows %s gives %s', async (mode, most, code) =>
    expect((await convert(`badRows: ${mode}\nmaxBadRows: ${most}\n${ORDERS}`, MIXED)).code).toBe(code),
  );

  test('a held file has every problem counted, with examples, however late it first comes', async () => {
    const file = `${HEADER}${'1,a,2024-02-13,x\n'.repeat(12_000)}2,b,never,1.005\n`;
    const { problems, badRows } = await convert(ORDERS, file);
    expect(problems.map(({ code, count, examples }) => [code, count, examples.length, examples[0].place])).toEqual([
      ['not-a-number', 12_000, 5, 'line 2'],
      ['not-a-date', 1, 1, 'line 12002'],
      ['too-many-decimals', 1, 1, 'line 12002'],
    ]);
    expect(badRows.at(-1).line).toBe(10_001);
  });

  test('a large file keeps its order, lines and counts', async () => {
    const ids = Array.from({ length: 60_000 }, (_, index) => index + 2);
    const file = HEADER + ids.map((id) => `${id},item,2024-02-13,${id % 5 ? '1.00' : 'x'}\n`).join('');
    const { rows, rejects, badRows } = await convert(`badRows: reject\nmaxBadRows: 20%\n${ORDERS}`, file);
    expect(rows.map(([id]) => id).join()).toBe(ids.filter((id) => id % 5).join());
    expect(rejects.map(({ line }) => line).join()).toBe(ids.filter((id) => id % 5 === 0).join());
    expect(badRows).toHaveLength(10_000);
  });
});

describe('controls', () => {
  const TRAILER = String.raw`trailer: { regex: '^TRL,(?<rows>\d+),(?<amount>[\d.]+)$' }`;
  const body = `${HEADER}1,bolt,2024-02-13,10.50\n2,test,2024-02-14,1200.00\n`;

  test.each([
    ['TRL,0002,1210.5\n', undefined],
    ['TRL,3,1210.50\n', /count of rows as "3".*2 rows/],
    ['TRL,2,1210.51\n', /"1210.51".*1210\.50/],
    ['', /no trailer/],
  ])('the trailer %j counts filtered rows too', async (trailer, expected) => {
    const { code, message } = await convert(`${TRAILER}\nwhere: "item <> 'test'"\n${ORDERS}`, body + trailer);
    expect([code, message]).toEqual(
      expected ? ['control-mismatch', expect.stringMatching(expected)] : [undefined, undefined],
    );
  });

  test("a trailer's sum has its column's implied decimals", async () => {
    const yaml = `${TRAILER}\nattributes: { id: integer, item: string, amount: { type: "decimal(8,2)", impliedDecimals: 2 } }`;
    expect((await convert(yaml, 'id,item,amount\n1,a,1050\n2,b,0025\nTRL,2,001075\n')).counts.loaded).toBe(2);
  });

  test.each([
    ['End of report\n', undefined],
    ['End of report,,,\n', undefined],
    ['', 'bad-rows'],
    ['3,,,\n', 'bad-rows'],
  ])('skipFooter over %j gives %s', async (footer, code) =>
    expect((await convert(`read: { skipFooter: 1 }\n${ORDERS}`, body + footer)).code).toBe(code),
  );

  test.each([
    ['', undefined],
    ['load: snapshot', 'empty-file'],
    ['load: snapshot\nallowEmpty: true', undefined],
  ])('a header alone with %j gives %s', async (setting, code) => {
    const { conversion } = await convert(`${setting}\n${ORDERS}`, HEADER);
    expect([conversion.hold?.code, conversion.files ?? []]).toEqual([code, []]);
  });

  test('a snapshot of only rejected rows does not empty the table', async () => {
    expect((await convert(`load: snapshot\nbadRows: reject\nmaxBadRows: 5\n${ORDERS}`, `${HEADER}x,a,,\n`)).code).toBe(
      'empty-file',
    );
  });

  test("a reader's hold is returned, not thrown", async () => {
    expect((await convert(ORDERS, '')).code).toBe('empty-file');
  });
});
