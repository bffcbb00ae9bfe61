import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';
import { type Example, Hold } from '../model/hold.js';
import type { Place } from '../model/outcome.js';
import { columnsOf, type PlannedTable } from '../plan/program.js';
import { HIDDEN } from '../plan/secrecy.js';
import { unmarked } from '../readers/cells.js';
import { type Choice, type Clue, separatorOf } from '../values/styles.js';
import { placeIn, withLines } from './places.js';

/** Where a cell first stands in a table's column. */
export type FindCell = (table: PlannedTable, column: string, cell: string) => Promise<Place | undefined>;

export async function ambiguityHold(
  find: FindCell,
  tables: PlannedTable[],
  entity: Entity,
  column: string,
  { family, ambiguity }: Choice,
): Promise<Hold> {
  const slot = tables
    .flatMap(({ slots }) => slots)
    .find(({ rules, expression }) => rules.name === column && !expression);
  if (!slot || !ambiguity) throw new Error(`${column} is not ambiguous`);
  const shown = async ({ example }: Clue) => ({
    value: slot.rules.protect ? HIDDEN : unmarked(example).trim(),
    place: await locate(find, tables, column, example),
  });
  const { source } = slot;
  const conflict: Example[] = [];
  for (const clue of ambiguity.conflict.slice(0, 2)) conflict.push(await shown(clue));
  return new Hold({
    kind: 'ambiguous-values',
    family,
    attribute: column,
    header: source.kind === 'column' ? source.header : undefined,
    inHeaders: source.kind === 'unpivot-name',
    example: await shown(ambiguity.clue),
    conflict,
    yearFirstSeparator: /^..[^-]/.test(ambiguity.clue.readings) ? separatorOf(ambiguity.clue) : undefined,
    file: entity.file,
  });
}

const indexesOf = ({ plan, slots }: PlannedTable, column: string) =>
  slots.filter(({ rules }) => rules.name === column).flatMap((slot) => columnsOf(slot, plan));

async function locate(
  find: FindCell,
  tables: PlannedTable[],
  column: string,
  cell: string,
): Promise<Place | undefined> {
  for (const planned of tables) {
    const indexes = indexesOf(planned, column);
    if (indexes.length === 0) continue;
    for (const { line, cells } of planned.table.sample) {
      const index = indexes.find((each) => cells[each] === cell);
      if (index !== undefined) return placeIn(planned.table.layout, line, index);
    }
    const place = await find(planned, column, cell);
    if (place) return place;
  }
  return undefined;
}

export async function findCell(
  session: Session,
  planned: PlannedTable,
  column: string,
  cell: string,
): Promise<Place | undefined> {
  const { table } = planned;
  const indexes = indexesOf(planned, column);
  const [found] = await table.read(async (scan) => {
    const position = `list_position([${indexes.map((index) => `c${index}`)}], ${literal(cell)})`;
    const first = `SELECT * FROM (SELECT row_number() OVER () - 1 AS ordinal, ${position} AS place FROM ${scan.rows}) WHERE place > 0 LIMIT 1`;
    return session.rows<{ line: string; place: number }>(withLines(first, await scan.lines()));
  });
  return found && placeIn(table.layout, Number(found.line), indexes[found.place - 1]);
}
