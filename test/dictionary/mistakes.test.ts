import { expect, onTestFinished, test } from 'vitest';
import { checkDictionary } from '../../shared/commands/check.js';
import { parseDictionary } from '../../shared/dictionary/parse.js';
import { Engine } from '../../shared/engine/engine.js';

function mistakes(files: Record<string, string>): string[] {
  try {
    parseDictionary(files);
    return [];
  } catch (error) {
    return error.message.split('\n');
  }
}

test('all mistakes come at once, each with its file, line and key', () => {
  expect(
    mistakes({
      'acme/orders.yaml': 'delimiter: ";"\nload: apend\nattributes:\n  id:\n    type: int\n    aliasses: [no]\n',
      'acme/stock.yaml': '\nload: merge\n',
      'zeta.yaml': 'defaults:\n  deleteWhen: gone\n',
      'zeta/a.yaml': '',
    }),
  ).toEqual([
    'dictionary/acme/orders.yaml:1: delimiter: unknown key here; it belongs under read',
    'dictionary/acme/orders.yaml:2: load: "apend" is not a choice; did you mean append?',
    'dictionary/acme/orders.yaml:5: attributes.id.type: "int" is not a type; did you mean integer?',
    'dictionary/acme/orders.yaml:6: attributes.id.aliasses: unknown key; did you mean aliases?',
    'dictionary/acme/stock.yaml:2: load: merge needs a key: set key: true on one attribute or more',
    'dictionary/zeta.yaml:2: defaults.deleteWhen: needs load: merge, but the load is append (for zeta/a)',
  ]);
});

const attribute = (rules: string) => `attributes: { a: { ${rules} } }`;

test.each([
  ['mask: {date}.csv', 'in quotes'],
  ['mask: *.csv', 'in quotes'],
  ['regex: "\\d+"', 'single quotes'],
  ['load: append\nload: merge', ':2: YAML: the key load is given twice'],
  ['attributes:\n\u00a0\u00a0id: integer', ':2: YAML: this line has a no-break or wide space (U+00A0)'],
  ['attributes:\n  id:\u00a0integer', 'no-break'],
  ['attri\u200bbutes: {}', 'invisible character (U+200B)'],
  ['mask: “a_{date}.csv”', 'curly quote'],
  ['attributes:\n  id:integer\n  b:string', 'space after the colon in id:integer'],
  ['attributes: { a: { type: string, map: { O:open } } }', 'space after the colon in O:open'],
  ['attributes: { a: { type: string, required } }', 'give required a value'],
  ['attributes: { a: { type: string, default: x,y } }', 'put "x,y" in quotes'],
  ['attributes: { a: { type: string, default: !none } }', 'starts with !'],
  ['attributes: { a: { type: string, allowed: [A, &B, C] } }', 'starts with &'],
  ['attributes:\n  a:\n    type: string\n    aliases:\n      - Order #\n', ':5: YAML: # starts a comment'],
  ['attributes: { a: { type: string, aliases: [Order #] } }', 'has a #'],
  ['attributes:\n  id: integer\n    required: true', 'indentation'],
  ['attributes:\n  - id: integer', 'no dashes'],
  ['columns: { id: integer }', 'did you mean attributes?'],
  ['read:\n  comment: #', '# starts a comment'],
  ['read:\n  delimiter: |\n', 'put | in quotes'],
  ['read: { nulls: [-] }', 'needs quotes'],
  ['read: { skipRows: 3 }', 'not a count'],
  ['regex: "a\\b"', 'single quotes'],
  ['- a', 'must be keys with values'],
  ['new_columns: add', 'did you mean newColumns?'],
  ['__proto__: x', 'unknown key'],
  ['mask: a\nregex: b', 'not both'],
  ['mask: "{a"', 'no partner'],
  ['mask: "{a}_{a}"', '{a} appears twice'],
  ['mask: "{date:yyyyMMdd}"', 'has no year'],
  ['mask: "{date:%Y%M%d}"', '%m is the month'],
  ['mask: "{date:%Y%q}"', '%q is not a code'],
  ['mask: "{year}{day}"', 'no month'],
  ['regex: "(a"', 'Unterminated group'],
  ['regex: "(?P<year>a)"', 'with no P'],
  ['validFrom: 2023-02-29', 'not a date'],
  ['validFrom: 2024-02-01\nvalidTo: 2024-01-01', 'before validFrom'],
  ['mask: "{region}"\ntable: "t_{regoin}"', 'did you mean region?'],
  ['table: ../x', 'must be letters'],
  ['allowEmpty: true', 'needs load: snapshot'],
  ['maxBadRows: 5', 'set badRows'],
  ['maxBadRows: 0.05', 'such as 5%'],
  ['read: { encoding: ansi }', 'windows-1252'],
  ['read: { timeZone: Europe/Berlni }', 'not a time zone'],
  ['read: { header: 0 }', 'read.header: must be'],
  ['read: { header: [2, 1] }', 'must rise'],
  ['read: { format: fixed-width }', 'with a position'],
  ['expect: { schedule: "0 25 * * *" }', 'expect.schedule'],
  ['expect: { schedule: "0 6 30 2 *" }', 'never comes round'],
  ['expect: { within: 2h }', 'expect.schedule: is missing'],
  ['expect: { schedule: "@daily", within: 2 }', 'such as 30m'],
  ['attributes:\n  a:', 'attributes.a.type: is missing'],
  ['attributes: { a: decimal(12,2) }', 'put "decimal(12,2)" in quotes'],
  [attribute('type: decimal(12,2)'), 'put "decimal(12,2)" in quotes'],
  ['attributes: { a: "decimal(39,0)" }', '1 to 38'],
  ['attributes: { _asset_date: date }', 'of its own'],
  ['attributes: { Order Date: date }', 'order_date matches'],
  ['attributes: { order_id: string, OrderID: string }', 'also match order_id'],
  ['attributes: { a: { type: string, aliases: [B.] }, b: string }', 'aliases[0]: the header "B." would also match b'],
  [attribute('type: string, key: yes'), 'true or false'],
  [attribute('type: string, aliases: b'), 'a list'],
  [attribute('type: integer, maxLength: 3'), 'only to string'],
  [attribute('type: string, key: true, protect: redact'), 'use hash'],
  [attribute('type: string, formats: ["%Y"]'), 'only to date'],
  [attribute('type: date, formats: [dd/MM/yyyy]'), 'no % codes'],
  [attribute('type: integer, min: 10, max: 9'), 'above max'],
  [attribute('type: string, allowed: [x], default: y'), 'not among the allowed'],
  [attribute('type: string, pattern: "(?=a)"'), 'look ahead'],
  [attribute('type: string, position: [5, 3]'), 'not the length'],
  ['attributes: { a: { type: string, position: [1, 4] }, b: { type: string, position: [4, 8] } }', 'overlaps a'],
  ['attributes: { a: { type: string, position: [1, 4] }, b: string }', 'needs a position'],
  ['patterns: [{ match: "* Price" }]', 'snake_case'],
  ['patterns: [{ match: a, keep: true }]', 'needs rename'],
  ['patterns: [{ match: a, protect: hash, keep: true, rename: b }]', 'clear text'],
  ['unpivot: { columns: rest, name: a, value: a }', 'must differ'],
  ["trailer: { regex: '(?<row>.)' }", 'did you mean rows?'],
  ['exports: [{ path: "{a}.csv" }]', '{a} is not a column'],
  ['exports: [{ path: ../a.csv }]', 'must lie below'],
  ['mask: "{Store}_{date}"\nattributes: { store: string }', 'must be spelled store'],
  ['mask: "o_{Date}"', 'must be spelled date'],
  ['mask: "o_{yyyy}{mm}{dd}"', 'yyyy gives no date'],
  ['mask: o_YYYYMMDD.csv', 'YYYYMMDD gives no date'],
  ['exports: [{ path: a.csv, dateFormat: "%Q" }]', '%Q is not a strftime code'],
  ['exports: [{ path: a.csv, dateFormat: "%n" }]', '%n is not'],
  ['exports: [{ path: a.csv, dateFormat: excel }]', 'no % codes'],
  ['exports: [{ path: a.csv, delimiter: "|||||" }]', 'at most 4 bytes'],
  ['exports: [{ path: a.txt }]', 'must end in'],
  ['exports: [{ path: a.csv }, { path: A.csv }]', 'the same file'],
])('%j', (yaml, words) => expect(mistakes({ 'acme/orders.yaml': yaml })).toEqual([expect.stringContaining(words)]));

test.each([
  [{ 'acme/a.yaml': '', 'acme/b.yaml': 'table: A' }, 'also the table of acme/a'],
  [{ 'acme/a.yaml': '', 'acme/a_rejects.yaml': '' }, 'rejects of acme/a'],
  [{ 'a-b/x.yaml': '', 'a_b/x.yaml': '' }, 'also the table of a-b/x'],
  [{ 'acme/a.yaml': '', 'acme/A.yml': '' }, 'same name'],
  [{ 'acme/a.yaml': '', 'Acme/b.yaml': '' }, 'letter case'],
  [{ 'acme/my orders.yaml': '' }, 'rename "my orders"'],
  [{ '../a.yaml': '' }, 'rename ".."'],
  [{ 'temp/a.yaml': '' }, 'SQL keeps that name'],
  [{ 'a/b/c.yaml': '' }, '<provider>/<entity>.yaml'],
  [{ 'orders.yaml': 'attributes: { id: integer }' }, 'belongs under defaults'],
  [{ 'acme.yaml': 'database: Acme-Corp' }, 'lower-case'],
])('%j', (files, words) => expect(mistakes(files)).toEqual([expect.stringContaining(words)]));

test.each(['\r', '\r\n'])('lines may end in %j, and text may hold what syntax may not', (end) => {
  const lines = [
    '\ufeff# “Orders”,\u00a0daily',
    'attributes:',
    '  id: { type: integer, aliases: [Net\u00a0€, "“No”", Buyer’s] }',
  ];
  const [entity] = parseDictionary({ 'acme/orders.yaml': lines.join(end) }).entities;
  expect(entity.attributes).toEqual([{ name: 'id', type: 'integer', aliases: ['Net\u00a0€', '“No”', 'Buyer’s'] }]);
});

test('check also binds expressions, and gives their lines', async () => {
  const engine = new Engine();
  onTestFinished(() => engine.close());
  const files = {
    'acme/a.yaml': 'attributes:\n  qty: integer\n  total:\n    type: integer\n    expression: qyt * 2\n',
    'acme/b.yaml': 'lod: append',
  };
  await expect(checkDictionary(files, engine)).rejects.toMatchObject({
    problems: [
      { file: 'dictionary/acme/a.yaml', line: 5, key: 'attributes.total.expression' },
      { file: 'dictionary/acme/b.yaml', line: 1, key: 'lod' },
    ],
  });
});
