import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import type { ProblemCode } from '../model/problems.js';
import { protectsAny } from '../plan/columns.js';
import { HIDDEN, secretColumns } from '../plan/secrecy.js';
import { unmarked } from '../readers/cells.js';
import type { BadRow } from './conversion.js';
import { columnOf, withLines } from './places.js';
import { causeText, type Examined, slotOf } from './problems.js';

export const MOST_ROWS = 10_000;
/** Keeps the record of a very wide file small. */
const MOST_CELLS = 1_000_000;

export const mostBadRows = (width: number): number => Math.min(MOST_ROWS, Math.ceil(MOST_CELLS / width));

/** The first bad rows of an asset, for the report. */
export async function firstBadRows(session: Session, tables: Examined[], entity: Entity): Promise<BadRow[]> {
  const found: BadRow[] = [];
  for (const [index, table] of tables.entries()) {
    const room = mostBadRows(table.program.width) - found.length;
    if (room <= 0) break;
    const rows = [
      ...(await withBadCells(session, table, index, room, entity)),
      ...(await misshapen(session, table, index, room, entity)),
    ];
    found.push(...rows.sort((a, b) => a.line - b.line).slice(0, room));
  }
  return found;
}

interface Stored {
  ordinal: number;
  line: number;
  place: number | null;
  cells: (string | null)[];
  problems: { slot: number; code: ProblemCode }[];
}

async function withBadCells(
  session: Session,
  examined: Examined,
  table: number,
  room: number,
  entity: Entity,
): Promise<BadRow[]> {
  const { bad, plan } = examined;
  if (!bad) return [];
  const limit = plan.unpivoted.length > 0 ? MOST_ROWS : room;
  // Nested values come much faster as JSON text than one by one.
  const stored = await session.rows<{ json: string }>(
    `SELECT to_json(b) AS json FROM (${withLines(`SELECT * FROM ${bad.rows} WHERE n < ${limit}`, bad.lines)}) b ORDER BY n`,
  );
  const rows = new Map<number, BadRow>();
  for (const { json } of stored) {
    const { ordinal, line, place, cells, problems } = JSON.parse(json) as Stored;
    if (!rows.has(ordinal) && rows.size === room) break;
    const row = rows.get(ordinal) ?? { table, line, cells: cells.map((cell) => cell ?? ''), problems: [] };
    rows.set(ordinal, row);
    for (const { slot: id, code } of problems) {
      const slot = slotOf(examined, id);
      const problem = { cell: columnOf(slot, place), attribute: slot.rules.name, code, message: causeText(code, slot) };
      // The rows that one line unpivots to share the problems of its other cells.
      const isRepeat = row.problems.some((each) => each.cell === problem.cell && each.attribute === problem.attribute);
      if (!isRepeat) row.problems.push(problem);
    }
  }
  if (plan.unpivoted.length > 0) await restoreUnpivotedCells(session, examined, rows, entity);
  return [...rows.values()];
}

async function restoreUnpivotedCells(
  session: Session,
  { plan, scan, table }: Examined,
  rows: Map<number, BadRow>,
  entity: Entity,
): Promise<void> {
  const secrets = secretColumns(plan, entity);
  const hidesBadCells = protectsAny(entity);
  const fetched = await session.rows<{ ordinal: string; json: string }>(`
    SELECT ordinal, to_json(cells) AS json
    FROM (SELECT row_number() OVER () - 1 AS ordinal, [${plan.unpivoted.map(({ index }) => `c${index}`)}] AS cells FROM ${scan.rows})
    WHERE ordinal IN (SELECT unnest([${[...rows.keys()]}])) LIMIT ${rows.size}`);
  const positions = new Map(plan.unpivoted.map(({ index }, position) => [index, position]));
  for (const { ordinal, json } of fetched) {
    const row = rows.get(Number(ordinal));
    if (!row) continue;
    const [others, cells] = [row.cells.values(), JSON.parse(json) as (string | null)[]];
    row.cells = Array.from({ length: table.layout.width }, (_, index) => {
      const position = positions.get(index);
      if (position === undefined) return others.next().value ?? '';
      const cell = cells[position] ?? '';
      if (cell && (secrets.has(index) || (hidesBadCells && row.problems.some((problem) => problem.cell === index))))
        return HIDDEN;
      return table.layout.markedCells ? unmarked(cell) : cell;
    });
  }
}

/** There is no telling which part of a misshapen row is protected, so all of it is. */
export const misshapenText = (entity: Entity): string => (protectsAny(entity) ? `'${HIDDEN}'` : 'raw');

const LONGEST_RAW = 2000;

async function misshapen(
  session: Session,
  { scan }: Examined,
  table: number,
  room: number,
  entity: Entity,
): Promise<BadRow[]> {
  if (!scan.misshapen?.count) return [];
  const rows = await session.rows<{
    line: string;
    code: string;
    message: string;
    advice: string | null;
    text: string | null;
  }>(
    `SELECT line, code, message, advice, left(${misshapenText(entity)}, ${LONGEST_RAW}) AS text FROM ${scan.misshapen.rows} ORDER BY line LIMIT ${room}`,
  );
  return rows.map(({ line, code, message, advice, text }) => ({
    table,
    line: Number(line),
    cells: [text ?? ''],
    problems: [{ attribute: null, code, message, advice: advice ?? undefined }],
  }));
}
