import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';
import { Hold } from '../model/errors.js';
import { HEALS, listed, quoted } from '../model/wording.js';
import { columnsOf, type PlannedTable } from '../plan/program.js';
import { HIDDEN } from '../plan/secrecy.js';
import { unmarked } from '../readers/cells.js';
import { type Choice, type Clue, separatorOf } from '../values/styles.js';
import { placeOf, withLines } from './places.js';

/** Where a cell first stands in a table's column. */
export type FindCell = (table: PlannedTable, column: string, cell: string) => Promise<string | undefined>;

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
  const shown = async ({ example }: Clue) => {
    const place = await locate(find, tables, column, example);
    return `${slot.rules.protect ? HIDDEN : unmarked(example).trim()}${place ? `, ${place}` : ''}`;
  };
  const { source } = slot;
  const where =
    source.kind === 'column'
      ? `column ${quoted(source.header)}`
      : source.kind === 'unpivot-name'
        ? 'the headers'
        : column;
  const conflict: string[] = [];
  for (const clue of ambiguity.conflict.slice(0, 2)) conflict.push(`(${await shown(clue)})`);
  const silent =
    conflict.length > 0
      ? `others contradict each other: ${listed(conflict)}`
      : 'nothing in the file says which is meant';
  const yearFirst = /^..[^-]/.test(ambiguity.clue.readings)
    ? `, or give ${column} the format ${['%y', '%m', '%d'].join(separatorOf(ambiguity.clue))},`
    : '';
  const setting = family === 'date' ? `read.dateOrder to dmy or mdy${yearFirst}` : 'read.decimal to "." or ","';
  const outlook =
    conflict.length > 0 ? 'the cells of the other style are then bad, so ask the provider for one style.' : HEALS;
  return new Hold(
    'ambiguous-values',
    `a ${family} in ${where} reads two ways (${await shown(ambiguity.clue)}), and ${silent}. Set ${setting} in ${entity.file}; ${outlook}`,
  );
}

const indexesOf = ({ plan, slots }: PlannedTable, column: string) =>
  slots.filter(({ rules }) => rules.name === column).flatMap((slot) => columnsOf(slot, plan));

async function locate(
  find: FindCell,
  tables: PlannedTable[],
  column: string,
  cell: string,
): Promise<string | undefined> {
  for (const planned of tables) {
    const indexes = indexesOf(planned, column);
    if (indexes.length === 0) continue;
    for (const { line, cells } of planned.table.sample) {
      const index = indexes.find((each) => cells[each] === cell);
      if (index !== undefined) return placeOf(planned.table.layout, line, index);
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
): Promise<string | undefined> {
  const { table } = planned;
  const indexes = indexesOf(planned, column);
  const [found] = await table.read(async (scan) => {
    const position = `list_position([${indexes.map((index) => `c${index}`)}], ${literal(cell)})`;
    const first = `SELECT * FROM (SELECT row_number() OVER () - 1 AS ordinal, ${position} AS place FROM ${scan.rows}) WHERE place > 0 LIMIT 1`;
    return session.rows<{ line: string; place: number }>(withLines(first, await scan.lines()));
  });
  return found && placeOf(table.layout, Number(found.line), indexes[found.place - 1]);
}
