import { existsSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Engine } from '../../shared/engine/engine.js';
import { writeParquet } from '../../shared/engine/parquet.js';
import { identifier, literal, sqlType } from '../../shared/engine/sql.js';
import { Bytes } from '../../shared/model/bytes.js';
import { Vector } from '../../shared/model/vector.js';
import { ParquetWriter } from '../../shared/parquet/writer.js';
import { scratchFolder } from '../support/scratch.js';
import {
  everyType,
  GROUP_ROWS,
  hugeCells,
  longColumns,
  printed,
  type Sample,
  TYPES,
  valuesOf,
  write,
} from './samples.js';

const engine = new Engine({ folders: [tmpdir()] });
afterAll(() => engine.close());

const ask = (sql: string) => engine.session((session) => session.rows<Record<string, string>>(sql));
const chunksOf = (path: string) => ask(`FROM parquet_metadata(${literal(path)})`);

async function expectSameValues(path: string, samples: Sample[]) {
  const lists = samples.map(
    ({ name }, at) => `to_json(list(${identifier(name)}::VARCHAR ORDER BY file_row_number)) AS c${at}`,
  );
  const [read] = await ask(`SELECT ${lists} FROM read_parquet(${literal(path)}, file_row_number = true)`);
  samples.forEach((sample, at) => {
    const [found, expected] = [JSON.parse(read[`c${at}`]), printed(sample)];
    const row = expected.findIndex((text, row) => text !== found[row]);
    expect([found.length, found[row]], `${sample.name}, row ${row}`).toEqual([expected.length, expected[row]]);
  });
}

const compareBytes = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));

function expectStats(stats, sample: Sample) {
  const { name, type } = sample;
  const values = sample.values.filter((value) => value !== null);
  expect(stats[name].nulls).toBe(sample.values.length - values.length);
  if (values.length === 0) return expect(Object.keys(stats[name])).toEqual(['nulls']);
  const isBelow = (a, b) => (type === 'string' ? compareBytes(a, b) < 0 : a < b);
  const least = values.reduce((a, b) => (isBelow(b, a) ? b : a));
  const most = values.reduce((a, b) => (isBelow(a, b) ? b : a));
  const [min, max] = printed({ ...sample, values: [least === 0 ? -0 : least, most === 0 ? 0 : most] });
  for (const [bound, exact, side] of [
    [stats[name].min, min, -1],
    [stats[name].max, max, 1],
  ]) {
    if (Buffer.byteLength(exact) <= 256) expect(bound, name).toBe(exact);
    else
      expect([compareBytes(bound, exact), bound.isWellFormed(), Buffer.byteLength(bound) <= 257]).toEqual([
        side,
        true,
        true,
      ]);
  }
}

async function expectRoundTrip(samples: Sample[], options = {}) {
  const { path, size, rows, stats } = await write(samples, options);
  expect([size, rows]).toEqual([statSync(path).size, samples[0].values.length]);
  await expectSameValues(path, samples);
  for (const sample of samples) expectStats(stats, sample);
  return path;
}

test.each([1, 9, 64, 1500])('DuckDB reads %i rows of every type, and the statistics are theirs', async (rows) => {
  await expectRoundTrip(everyType(rows, rows), { gap: rows % 2 });
});

test('any values come back, however they are cut into batches', async () => {
  const column = fc.constantFrom(...TYPES).chain((type) =>
    fc.record({
      type: fc.constant(type),
      pool: fc.array(fc.option(valuesOf(type)), { minLength: 1, maxLength: 40 }),
    }),
  );
  const cuts = fc.record({ batch: fc.integer({ min: 1, max: 400 }), gap: fc.nat(2) });
  const table = [fc.array(column, { minLength: 1, maxLength: 6 }), fc.integer({ min: 1, max: 400 }), cuts] as const;
  const property = fc.asyncProperty(...table, async (columns, rows, options) => {
    const samples = columns.map(({ type, pool }, at) => ({
      name: `é "${at}".x`,
      type,
      values: Array.from({ length: rows }, (_, row) => pool[(row * row) % pool.length]),
    }));
    await expectRoundTrip(samples, options);
  });
  await fc.assert(property, { numRuns: 100, seed: 1 });
});

test('texts that differ in one byte or in length get separate entries in a dictionary', async () => {
  const lengths = Array.from({ length: 40 }, (_, length) => length);
  const texts = lengths.flatMap((length) =>
    lengths.slice(0, length + 1).map((at) => '\0'.repeat(at).padEnd(length, 'x')),
  );
  const marked = lengths.flatMap((length) =>
    lengths.slice(0, length).map((at) => `${'x'.repeat(at)}y`.padEnd(length, 'x')),
  );
  const values = [...texts, ...marked].flatMap((text) => [text, text, text]);
  const [chunk] = await chunksOf(await expectRoundTrip([{ name: 'text', type: 'string', values }]));
  expect(chunk.encodings).toContain('RLE_DICTIONARY');
});

test.each([
  [GROUP_ROWS, 100_000, 1],
  [GROUP_ROWS + 1, 1000, 2],
])('%i rows in batches of %i make %i row groups, with dictionaries where they pay', async (rows, batch, groups) => {
  const samples = longColumns(rows);
  const chunks = await chunksOf(await expectRoundTrip(samples, { batch }));
  expect(chunks).toHaveLength(groups * samples.length);
  const coded = chunks.slice(0, samples.length).filter(({ encodings }) => encodings.includes('RLE_DICTIONARY'));
  expect(coded.map((chunk) => chunk.path_in_schema)).toEqual(['wide_ids', 'days', 'runs', 'empty', 'source']);
});

test.each(TYPES)('%s: a filter that skips row groups finds the same rows as a full scan', async (type) => {
  // A thousand empty columns make the row groups short. Each one takes a few of the values.
  const pool = fc.sample(valuesOf(type), { numRuns: 12, seed: 2 });
  const values = Array.from({ length: 16_000 }, (_, row) => (row % 7 === 0 ? null : pool[Math.floor(row / 1334)]));
  const sample = { name: 'value', type, values };
  const empty = Array.from({ length: 999 }, (_, at) => ({ name: `empty${at}`, type, values: [] }));
  const { path, stats } = await write([sample, ...empty], { batch: 4000 });
  expectStats(stats, sample);
  const bounds = printed({ ...sample, values: pool }).map((text) => `${literal(text)}::${sqlType(type)}`);
  const filters = ['IS NULL', ...bounds.flatMap((bound) => ['=', '<', '>'].map((sign) => `${sign} ${bound}`))];
  await engine.session(async (session) => {
    await session.run(`CREATE TEMP TABLE scanned AS SELECT value FROM ${literal(path)}`);
    const counts = (source: string) =>
      session.rows(
        `SELECT [${filters.map((filter) => `(SELECT count(*) FROM ${source} WHERE value ${filter})`)}] AS counts`,
      );
    expect(await counts(literal(path))).toEqual(await counts('scanned'));
  });
});

test('types and metadata are those of the files that DuckDB writes', async () => {
  const samples = TYPES.map((type, at) => ({ name: `c${at}`, type, values: [null] }));
  const describe = async (path: string) => [
    await ask(`SELECT * EXCLUDE (file_name) FROM parquet_schema(${literal(path)}) OFFSET 1`),
    await ask(`SELECT decode(key) AS key, decode(value) AS value FROM parquet_kv_metadata(${literal(path)})`),
  ];
  const own = await describe((await write(samples)).path);
  const query = `SELECT ${samples.map(({ name, type }) => `NULL::${sqlType(type)} AS ${name}`)}`;
  expect(own).toEqual(await engine.session(async (session) => describe((await writeParquet(session, query)).path)));
  expect(own[1]).toEqual([{ key: 'org.apache.spark.version', value: '3.5.0' }]);
});

test('cells of 16 MiB swell neither the footer nor the statistics', async () => {
  expect(statSync(await expectRoundTrip(hugeCells())).size).toBeLessThan(10_000);
});

test('a long text that many rows share is spread over row groups of bounded size', async () => {
  const vector = new Vector(true, new Bytes());
  vector.reset(100);
  vector.setText(0, 'x'.repeat(2 ** 20));
  for (let row = 1; row < 100; row++) vector.setRange(row, 0, 2 ** 20);
  const writer = await ParquetWriter.open(join(scratchFolder(), 'rows.parquet'), [{ name: 'text', type: 'string' }]);
  writer.append([vector], Int32Array.from(Array(100).keys()), 100);
  const sizes = (await chunksOf(writer.close().path)).map((chunk) => Number(chunk.num_values));
  expect(sizes.reduce((sum, rows) => sum + rows)).toBe(100);
  expect(Math.max(...sizes)).toBeLessThanOrEqual(20);
});

test.each([
  ['é'.repeat(200), `${'é'.repeat(127)}ê`],
  [`${'a'.repeat(255)}😀`, `${'a'.repeat(254)}b`],
  [`a${'\ud7ff'.repeat(99)}`, `a${'\ud7ff'.repeat(84)}\ue000`],
  [`a${'\u{10ffff}'.repeat(99)}`, 'b'],
  ['\u{10ffff}'.repeat(99), undefined],
])('the upper bound of long text %# is rounded up to whole characters', async (text, max) => {
  const { path, stats } = await write([{ name: 'text', type: 'string', values: [text] }]);
  expect([stats.text.max, (await chunksOf(path))[0].stats_max_value ?? undefined]).toEqual([max, max]);
});

test('bounds take in both zeros, and a column with NaN has none', async () => {
  const columns = { zero: [0, 0], minus: [-0, -0], nan: [1, Number.NaN] };
  const samples = Object.entries(columns).map(([name, values]) => ({ name, type: 'double' as const, values }));
  const { path, stats } = await write(samples);
  const zeros = { nulls: 0, min: '-0.0', max: '0.0' };
  expect(stats).toEqual({ zero: zeros, minus: zeros, nan: { nulls: 0 } });
  await expectSameValues(path, samples);
  expect(await ask(`SELECT nan::VARCHAR AS nan FROM ${literal(path)} AS t WHERE t.nan > 2`)).toEqual([{ nan: 'nan' }]);
});

test('three rows of 16,000 columns make a small file', async () => {
  const samples = Array.from({ length: 16_000 }, (_, at) => ({
    name: `c${at}`,
    type: 'integer' as const,
    values: [at, null, -at],
  }));
  const { path, size } = await write(samples, { batch: 3 });
  expect(size).toBeLessThan(2_500_000);
  await expectSameValues(path, samples.slice(-2));
});

test('columns may have the names of properties that every object has', async () => {
  await expectRoundTrip(['constructor', '__proto__'].map((name) => ({ name, type: 'integer', values: [1, 2] })));
});

test('no file is left by no rows or by an abort, and an abort after the close leaves the file alone', async () => {
  const path = join(scratchFolder(), 'rows.parquet');
  const vector = new Vector(false, new Bytes());
  vector.reset(GROUP_ROWS);
  vector.numbers = vector.numbers.map((_, row) => Math.sin(row));
  const filled = async (rows: number) => {
    const writer = await ParquetWriter.open(path, [{ name: 'value', type: 'double' }]);
    writer.append([vector], Int32Array.from(Array(rows).keys()), rows);
    return writer;
  };
  expect([(await filled(0)).close(), existsSync(path)]).toEqual([undefined, false]);

  const aborted = await filled(GROUP_ROWS);
  expect(existsSync(path)).toBe(true);
  aborted.abort();
  expect(existsSync(path)).toBe(false);

  const closed = await filled(1);
  closed.close();
  closed.abort();
  expect(existsSync(path)).toBe(true);
});
