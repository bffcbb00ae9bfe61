import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { textCell } from '../../shared/readers/cells.js';
import { decodeFile, encodingOf } from '../../shared/readers/decode.js';
import { lineCutter } from '../../shared/readers/fixed-width.js';
import { looksLikeJson } from '../../shared/readers/json-lines.js';
import { read as readTable } from '../layout/support.js';
import { fileOf, number, orHold } from './files.js';

async function decoded(body, declared) {
  const path = fileOf(body);
  await decodeFile(path, `${path}.out`, encodingOf(path, declared));
  return readFileSync(`${path}.out`, 'utf8');
}

test('text is decoded as declared, unless it has a byte-order mark', async () => {
  expect(await decoded(Buffer.from([0xe9, 0x80]), 'cp1252')).toBe('é€');
  expect(await decoded(Buffer.from('\ufeffé😀', 'utf16le'), 'cp1252')).toBe('é😀');
});

test('bad bytes are held with their line', async () => {
  const body = Buffer.from(`${'sound\n'.repeat(100_000)}Café\n`, 'latin1');
  expect(await orHold(decoded(body, 'utf-8'))).toMatch(/^bad-encoding: line 100001 .*read\.encoding/);
});

test('lines end in any way, also between two reads, and have a limit', async () => {
  const yaml = 'read: { header: none }\nattributes: { text: string }';
  for (const length of [62, 63, 64]) {
    const long = 'x'.repeat(length);
    const table = await readTable(`${long}\r\na\rb\n\nc`, yaml, { blockSize: { rows: 9, cells: 9, bytes: 64 } });
    expect(table).toMatchObject({ rows: [[long], ['a'], ['b'], ['c']], lines: [1, 2, 3, 5] });
  }
  const tooLong = await readTable('x'.repeat(2 ** 24 + 1), yaml);
  expect(tooLong).toMatchObject({ code: 'too-large', message: expect.stringMatching(/^line 1 /) });
});

test.each([
  ['😀é123', ['😀é', '123']],
  ['ab1', ['ab', '1']],
  ['ab123  ', ['ab', '123']],
  ['ab123 x', ['ab', '123', ' x']],
])('fixed width cuts %j by characters', (line, cells) => {
  expect(
    lineCutter([
      [1, 2],
      [3, 5],
    ])(line),
  ).toEqual(cells);
});

describe('JSON Lines', () => {
  async function read(text) {
    const { code, message, header, rows, misshapen } = await readTable(text, 'read: { format: jsonl }');
    return code ? `${code}: ${message}` : { header, rows, misshapen: misshapen.map(([line, cause]) => [line, cause]) };
  }

  test('is told from CSV, also below a comment', () => {
    expect(['{"a":1}', '# export\n{"a":1}', '[\n{"a":1}]'].map(looksLikeJson)).toEqual([true, true, true]);
    expect(['[id],[name]', '{id},name', '# export\nid'].map(looksLikeJson)).toEqual([false, false, false]);
  });

  test('keeps digits, nested text and late keys', async () => {
    const text = '{"b":40000000000000000001,"2":null}\n\n{"__proto__":{"x": [1.10, "}"]},"b":true}\n';
    expect(await read(text)).toEqual({
      header: ['b', '2', '__proto__'],
      rows: [
        [number('40000000000000000001'), '', ''],
        ['true', '', '{"x": [1.10, "}"]}'],
      ],
      misshapen: [],
    });
  });

  test.each([
    '[1]',
    '{"a":1',
    '{"a":01}',
    '{"a":1,}',
    '{"a":1}{"a":2}',
    '{"a":1,"a":2}',
    '{"a":[1,]}',
    '{"a":"\\ud800"}',
  ])('finds %s misshapen', async (line) =>
    expect(await read(`{"a":1}\n${line}\n`)).toMatchObject({ rows: [[number(1)]], misshapen: [[2, 'not-json']] }),
  );

  test.each(['[{"a":1},', '[{"a":1}]\n[{"a":2}]', '{\n  "rows": []\n}'])('holds %j', async (text) => {
    expect(await read(text)).toMatch(/^unreadable: .*one object on each line/);
  });

  test('objects come back from lines and from an array', async () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...'\\"{}[],\n\u0001') }));
    const objects = fc
      .array(fc.dictionary(text, fc.oneof(text, fc.integer()), { maxKeys: 4 }), { minLength: 1 })
      .filter((list) => list.some((object) => Object.keys(object).length > 0));
    const cellOf = (value) => (typeof value === 'number' ? number(value) : textCell(value));
    const property = fc.asyncProperty(objects, async (list) => {
      const header = [...new Set(list.flatMap(Object.keys))];
      const rows = list.map((object) => header.map((key) => (Object.hasOwn(object, key) ? cellOf(object[key]) : '')));
      expect(await read(list.map((object) => JSON.stringify(object)).join('\r\n'))).toEqual({
        header,
        rows,
        misshapen: [],
      });
      expect(await read(JSON.stringify(list, null, 2))).toEqual({ header, rows, misshapen: [] });
    });
    await fc.assert(property, { seed: 7, numRuns: 60 });
  });
});
