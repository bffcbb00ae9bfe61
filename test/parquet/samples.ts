import { join } from 'node:path';
import fc from 'fast-check';
import { Bytes } from '../../shared/model/bytes.js';
import { type Column, type ColumnType, decimalDigits } from '../../shared/model/column.js';
import { printValue } from '../../shared/model/print.js';
import { State, Vector } from '../../shared/model/vector.js';
import { ParquetWriter } from '../../shared/parquet/writer.js';
import { scratchFolder } from '../support/scratch.js';

export type Value = string | number | bigint | null;

/** A column with all its rows. A constant one has the same value in each. */
export interface Sample extends Column {
  values: Value[];
  isConstant?: boolean;
}

export const TYPES: ColumnType[] = [
  'string',
  'integer',
  'double',
  'boolean',
  'date',
  'timestamp',
  'decimal(2,2)',
  'decimal(9,2)',
  'decimal(10,0)',
  'decimal(18,6)',
  'decimal(19,2)',
  'decimal(38,0)',
  'decimal(38,10)',
  'decimal(38,38)',
];

/** 0001-01-01 and 9999-12-31. */
const [FIRST_DAY, LAST_DAY] = [-719_162, 2_932_896];
const DAY = 86_400_000_000n;

/** Whole numbers of every length, and those beside the powers of two at which a representation ends. */
function wholeNumbers(min: bigint, max: bigint) {
  const edges = [0n, 31n, 32n, 53n, 63n, 64n].flatMap((bits) => [-1n, 0n, 1n].map((step) => 2n ** bits + step));
  return fc.oneof(
    fc.tuple(fc.bigInt({ min, max }), fc.nat(String(max).length)).map(([value, cut]) => value / 10n ** BigInt(cut)),
    fc.constantFrom(min, max, ...edges.flatMap((edge) => [edge, -edge]).filter((edge) => edge >= min && edge <= max)),
  );
}

// In UTF-16 the last two sort before U+FFFF, and in UTF-8 after it.
const CHARACTERS = fc.constantFrom(...'\0ab\x7fé\ud7ff\uffff😀\u{10ffff}');

export function valuesOf(type: ColumnType): fc.Arbitrary<Exclude<Value, null>> {
  switch (type) {
    case 'string':
      return fc
        .tuple(fc.constantFrom('', '', 'abc', 'é'.repeat(126)), fc.string({ unit: CHARACTERS }))
        .map((parts) => parts.join(''));
    case 'integer':
      return wholeNumbers(-(2n ** 63n), 2n ** 63n - 1n);
    case 'double':
      return fc.oneof(
        fc.double({ noNaN: true }),
        fc
          .tuple(fc.integer(), fc.integer({ min: -20, max: 20 }))
          .map(([digits, power]) => Number(`${digits}e${power}`)),
        fc.constantFrom(0, -0, 1, 1e-4, 1e-5, 1e15, 1e16, 1e21, 1e23),
      );
    case 'boolean':
      return fc.constantFrom(0, 1);
    case 'date':
      return wholeNumbers(BigInt(FIRST_DAY), BigInt(LAST_DAY)).map(Number);
    case 'timestamp':
      return fc
        .tuple(
          wholeNumbers(BigInt(FIRST_DAY) * DAY, BigInt(LAST_DAY + 1) * DAY - 1n),
          fc.constantFrom(1n, 100n, 10n ** 6n),
        )
        .map(([value, unit]) => (value / unit) * unit);
    default: {
      const most = 10n ** BigInt(decimalDigits(type).precision) - 1n;
      return wholeNumbers(-most, most);
    }
  }
}

export const printed = ({ type, values }: Sample) =>
  values.map((value) => (value === null ? null : printValue(value, type)));

/** Writes in batches as the pass does: through vectors that are reused, and with `gap` rows left out before each row. */
export async function write(samples: Sample[], { batch = 1000, gap = 0 } = {}) {
  const constants = samples.filter(({ isConstant }) => isConstant).map(({ name, values }) => [name, values[0]]);
  const writer = await ParquetWriter.open(
    join(scratchFolder(), 'rows.parquet'),
    samples,
    Object.fromEntries(constants),
  );
  const bytes = new Bytes();
  const vectors = samples.map(({ type }) => new Vector(type === 'string', bytes));
  const rows = Int32Array.from({ length: batch }, (_, at) => at * (gap + 1) + gap);
  const total = samples[0].values.length;
  for (let from = 0; from < total; from += batch) {
    bytes.used = 0;
    const filled = samples.map(({ values, isConstant }, column) => {
      const [vector, part] = [vectors[column], values.slice(from, from + batch)];
      if (isConstant || (column % 2 === 0 && part.every((value) => value === null))) return undefined;
      vector.reset(batch * (gap + 1));
      part.forEach((value, at) => {
        if (value === null) vector.states[rows[at]] = State.null + (at % 3) * 100;
        else if (typeof value === 'string') vector.setText(rows[at], value);
        else vector.setNumber(rows[at], value);
      });
      return vector;
    });
    writer.append(filled, rows, Math.min(batch, total - from));
  }
  return writer.close();
}

const repeat = (name: string, type: ColumnType, rows: number, valueAt: (row: number) => Value): Sample => ({
  name,
  type,
  values: Array.from({ length: rows }, (_, row) => valueAt(row)),
});

export const GROUP_ROWS = 262_144;

/** Columns that need ids of up to 17 bits, that outgrow a dictionary early or late, and that change between row groups. */
export const longColumns = (rows: number): Sample[] => [
  repeat('rising', 'integer', rows, (row) => row - 100_000),
  repeat('wide_ids', 'string', rows, (row) => `t${row >> 1}`),
  repeat('late_texts', 'string', rows, (row) => `a long and shared beginning ${row < 100_000 ? row % 9 : row}`),
  repeat('late_numbers', 'decimal(38,10)', rows, (row) => (row < 140_000 ? -(row % 600) : row)),
  repeat('days', 'date', rows, (row) => (row % 5 === 0 ? null : row >> 3)),
  repeat('runs', 'integer', rows, (row) => (row % 100 < 30 ? row % 700 : Math.floor(row / (9 + (row >> 12))) % 900)),
  repeat('last_only', 'boolean', rows, (row) => (row === rows - 1 ? 1 : null)),
  repeat('empty', 'string', rows, () => ''),
  { ...repeat('always', 'boolean', rows, () => 1), isConstant: true },
  { ...repeat('source', 'string', rows, () => 'acme/orders.csv'), isConstant: true },
  { ...repeat('never', 'timestamp', rows, () => null), isConstant: true },
];

/** The least and the greatest text have 16 MiB each. */
export const hugeCells = (): Sample[] => [
  { name: 'note', type: 'string', values: ['m', 'a'.repeat(2 ** 24), null, `z${'é'.repeat(2 ** 23)}`, 'n'] },
  repeat('line', 'integer', 5, (row) => row),
];

/** Columns of every type that differ in how many distinct values and nulls they have. */
export function everyType(rows: number, seed: number): Sample[] {
  const shapes = [
    { distinct: rows, nullEvery: 0 },
    { distinct: 300, nullEvery: 7 },
    { distinct: 12, nullEvery: 0 },
    { distinct: 3, nullEvery: 2 },
    { distinct: 1, nullEvery: 0, isConstant: true },
    { distinct: 1, nullEvery: 3 },
    { distinct: 1, nullEvery: 1 },
  ];
  return TYPES.flatMap((type, typeAt) =>
    shapes.map(({ distinct, nullEvery, isConstant }, shapeAt) => {
      const pool = fc.sample(valuesOf(type), { numRuns: distinct, seed: seed + 10 * typeAt + shapeAt });
      const values = Array.from({ length: rows }, (_, row) => (row % nullEvery === 0 ? null : pool[row % distinct]));
      return { name: `c${typeAt}_${shapeAt}`, type, values, isConstant };
    }),
  );
}
