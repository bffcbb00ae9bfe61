import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';
import { CELL_MARKS, isMarked, unmarked } from '../readers/cells.js';
import { type DecimalMark, readNumber, scientific } from '../values/numbers.js';

export function numberIn(cell: string, mark: DecimalMark): number | undefined {
  if (cell.startsWith(CELL_MARKS.number)) return Number(unmarked(cell));
  if (/^-?\d{1,15}$/.test(cell)) return Number(cell);
  const amount = isMarked(cell) || !/\d/.test(cell) ? undefined : readNumber(cell.trim(), mark);
  return amount && Number(scientific(amount));
}

export interface Sum {
  sum: number;
  /** The sum of the magnitudes, which bounds the rounding error. */
  size: number;
  /** How many values are not zero. */
  terms: number;
}

/** The sums of a column in the earlier parts of a large file. */
export type SumsAbove = (column: number, mark: DecimalMark) => Sum[];

export const addSums = (a: Sum, b: Sum): Sum => ({
  sum: a.sum + b.sum,
  size: a.size + b.size,
  terms: a.terms + b.terms,
});

/** SQL adds up the plainly written numbers. Other spellings are read here, each distinct one once. */
export async function columnSums(session: Session, rows: string, columns: number[], mark: DecimalMark): Promise<Sum[]> {
  const group = mark === '.' ? ',' : '.';
  const plain = literal(`-?(\\d+|[1-9]\\d{0,2}([${group}]\\d{3})+)([${mark}]\\d+)?`);
  const digits = mark === '.' ? "replace(cell, ',', '')" : "replace(replace(cell, '.', ''), ',', '.')";
  const table = 'column_sums';
  // Stored first, so that the scan runs in parallel and a failure surfaces here.
  await session.run(`
    CREATE OR REPLACE TEMP TABLE ${table} AS
    SELECT place, CASE WHEN value IS NULL THEN cell END AS other, count(*) FILTER (value IS DISTINCT FROM 0)::DOUBLE,
      coalesce(fsum(value), 0), coalesce(sum(abs(value)), 0)
    FROM (
      SELECT place, cell, CASE
        WHEN regexp_full_match(cell, ${plain}) THEN try_cast(${digits} AS DOUBLE)
        WHEN starts_with(cell, ${literal(CELL_MARKS.number)}) THEN try_cast(cell[2:] AS DOUBLE) END AS value
      FROM (
        SELECT unnest([${columns.map((_, place) => place).join(', ')}]) AS place,
          unnest([${columns.map((column) => `c${column}`).join(', ')}]) AS cell
        FROM ${rows}))
    WHERE cell IS NOT NULL GROUP BY ALL`);
  const result = await session.connection.stream(`FROM ${table}`);
  const sums = columns.map(() => ({ sum: 0, size: 0, terms: 0 }));
  for await (const batch of result.yieldRowsJs()) {
    for (const [place, other, count, sum, size] of batch as [number, string | null, number, number, number][]) {
      const value = other === null ? undefined : (numberIn(other, mark) ?? 0);
      const total = sums[place] as Sum;
      total.sum += value === undefined ? sum : value * count;
      total.size += value === undefined ? size : Math.abs(value) * count;
      if (value !== 0) total.terms += count;
    }
  }
  return sums;
}

/** The sums of a table's columns so far. A block's are the difference between two `snapshot`s. */
export class RunningSums {
  private readonly sums: Sum[];
  /** What adding in binary has lost so far (Kahan's method). */
  private readonly lost: number[];

  constructor(
    readonly mark: DecimalMark,
    width: number,
  ) {
    this.sums = Array.from({ length: width }, () => ({ sum: 0, size: 0, terms: 0 }));
    this.lost = this.sums.map(() => 0);
  }

  add(cells: string[]): void {
    this.sums.forEach((total, column) => {
      const value = numberIn(cells[column] ?? '', this.mark);
      if (!value) return;
      const term = value - (this.lost[column] ?? 0);
      const sum = total.sum + term;
      this.lost[column] = sum - total.sum - term;
      total.sum = sum;
      total.size += Math.abs(value);
      total.terms++;
    });
  }

  snapshot(): Sum[] {
    return this.sums.map((total) => ({ ...total }));
  }

  since(snapshot: Sum[], columns: number[]): Sum[] {
    return columns.map((column) => {
      const [now, then] = [this.sums[column], snapshot[column]] as [Sum, Sum];
      return { sum: now.sum - then.sum, size: now.size, terms: now.terms - then.terms };
    });
  }
}
