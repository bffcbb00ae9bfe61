// What a part has to know of the rows above it: the cells that fill down into it, and the sums for a totals row.
import { columnSums } from '../../layout/column-sums.js';
import { tidyScan } from '../../layout/text-reading.js';
import { NeedsWholeFile } from '../../layout/tidy-table.js';
import { filledDownColumns, isFilled } from '../../plan/compile.js';
import type { PlannedTable } from '../../plan/program.js';
import { DECIMAL_MARKS } from '../../values/numbers.js';
import type { Workers } from './jobs.js';
import type { RoutedLoad } from './load.js';
import type { Opened } from './open.js';
import { type ColumnSum, fetchPart, type Part, withPart } from './part.js';

/** The columns in which the last part's last row has figures, if that row may be totals. */
export function findTotalledColumns(load: RoutedLoad, opened: Opened, part: Part): Promise<number[]> {
  return load.runtime.engine.session(async (session) => {
    const { text, reading } = await fetchPart(load, session, opened, part);
    const columns = new Set<number>();
    const sumsAbove = (column: number) => {
      columns.add(column);
      return [];
    };
    await tidyScan(session, { ...text, part: { ...text.part, sumsAbove } }, reading).catch((error: unknown) => {
      // Without the sums, a true totals row looks doubtful too.
      if (!(error instanceof NeedsWholeFile) || columns.size === 0) throw error;
    });
    return [...columns];
  });
}

interface Wanted {
  opened: Opened;
  totalled: number[];
}

/** What a part hands down to those below it. */
export function findCarry(load: RoutedLoad, { opened, totalled }: Wanted, part: Part) {
  return withPart(load, opened, part, (session, { table, slots }) =>
    table.read(async ({ rows }) => {
      const sums: ColumnSum[] = [];
      for (const mark of totalled.length > 0 ? DECIMAL_MARKS : []) {
        const found = await columnSums(session, rows, totalled, mark);
        sums.push(...found.map((sum, index) => ({ ...sum, column: totalled[index] as number, mark })));
      }
      const lasts = filledDownColumns(slots).map(
        (index) => `arg_max(c${index}, ordinal) FILTER (${isFilled(`c${index}`)}) AS "${index}"`,
      );
      const [last = {}] =
        lasts.length > 0
          ? await session.rows<Record<number, string | null>>(
              `SELECT ${lasts.join(', ')} FROM (SELECT *, row_number() OVER () AS ordinal FROM ${rows})`,
            )
          : [];
      const cells = Object.entries(last).filter((entry): entry is [string, string] => entry[1] !== null);
      return { sums, cells: Object.fromEntries(cells) };
    }),
  );
}

/** It takes a pass over the file only if there is a totals row or `fillDown`. */
export async function withCarry(workers: Workers, opened: Opened, { slots }: PlannedTable, parts: Part[]) {
  if (parts.length < 2) return parts;
  const [totalled = []] = await workers.map('findTotalledColumns', opened, parts.slice(-1));
  if (totalled.length + filledDownColumns(slots).length === 0) return parts;
  const carries = await workers.map('findCarry', { opened, totalled }, parts.slice(0, -1));
  return parts.map(
    (part, index): Part => ({
      ...part,
      cellsAbove: Object.assign({}, ...carries.slice(0, index).map(({ cells }) => cells)),
      sumsAbove: part.isLast ? carries.flatMap(({ sums }) => sums) : undefined,
    }),
  );
}
