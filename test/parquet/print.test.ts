import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Engine } from '../../shared/engine/engine.js';
import { literal, sqlType } from '../../shared/engine/sql.js';
import { type ColumnType, decimalDigits } from '../../shared/model/column.js';
import { printValue } from '../../shared/model/print.js';
import { TYPES, valuesOf } from './samples.js';

const engine = new Engine();
afterAll(() => engine.close());

/** SQL that makes the value from `given`, which is how JavaScript prints its representation in a vector. */
function valueSql(type: ColumnType): string {
  if (type === 'date') return "DATE '1970-01-01' + given::INTEGER";
  if (type === 'timestamp') return 'make_timestamptz(given::BIGINT)';
  const scale = decimalDigits(type)?.scale;
  if (!scale) return `given::${sqlType(type)}`;
  const padded = `regexp_replace(given, '^(-?)', '\\1${'0'.repeat(scale)}')`;
  return `regexp_replace(${padded}, '(\\d{${scale}})$', '.\\1')::${sqlType(type)}`;
}

const EDGES = {
  double: [Number.NaN, Number.MIN_VALUE, Number.MAX_VALUE, 1 / 0, -1 / 0, 2 ** 53, 2 ** 70, 9_999_999_999_999_998],
  // A time zone can move the first and the last day out of the years 1 to 9999.
  date: [-719_163, 2_932_897],
  timestamp: [-62_135_596_800_000_001n, 253_402_300_800_000_000n, -1],
};

test.each(TYPES)('%s is printed as DuckDB prints it', async (type) => {
  const values = [...fc.sample(valuesOf(type), { numRuns: 3000, seed: 1 }), ...(EDGES[type] ?? [])];
  const given = JSON.stringify(values.map((value) => (Object.is(value, -0) ? '-0' : String(value))));
  const sql = `SELECT (${valueSql(type)})::VARCHAR AS text FROM unnest(from_json(${literal(given)}, '["VARCHAR"]')) AS t(given)`;
  const rows = await engine.session((session) => session.rows<{ text: string }>(sql));
  expect(values.map((value) => printValue(value, type))).toEqual(rows.map(({ text }) => text));
});

test('a whole number is printed in full when a double holds it', () => {
  expect(printValue(2 ** 62, 'integer')).toBe('4611686018427387904');
  expect(printValue(1e22, 'decimal(38,2)')).toBe('100000000000000000000.00');
  expect(printValue(-0, 'decimal(2,2)')).toBe('.00');
});
