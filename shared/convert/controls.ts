import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';
import { Hold, type TrailerMismatch } from '../model/hold.js';
import { checkedRows } from '../plan/compile.js';
import { type PlannedTable, programFor } from '../plan/program.js';
import type { Slot } from '../plan/slots.js';
import { hasProblem } from '../plan/sql-output.js';
import type { Row } from '../readers/cells.js';
import {
  type Amount,
  DECIMAL_MARKS,
  decimalsOf,
  readNumber,
  scientific,
  toUnits,
  unitsText,
} from '../values/numbers.js';
import type { Choice } from '../values/styles.js';
import type { TableAccount } from './account.js';
import { type Figures, summedSlot, totalOf } from './figures.js';
import { placeIn } from './places.js';

type Table = PlannedTable & TableAccount;

export function missingTrailerHold({ trailer, table }: Table, entity: Entity): Hold | undefined {
  if (!entity.trailer || trailer) return undefined;
  return new Hold({
    kind: 'no-trailer',
    sheet: table.layout.sheet?.name,
    regex: entity.trailer.regex,
    file: entity.file,
  });
}

export async function trailerHold(
  session: Session,
  { table, slots, trailer, figures }: Table,
  entity: Entity,
  choices: Map<string, Choice>,
): Promise<Hold | undefined> {
  if (!trailer || !figures) return undefined;
  for (const [name, written] of Object.entries(trailer.groups)) {
    if (written === undefined) continue;
    const text = written.trim();
    const mismatch =
      name === 'rows'
        ? countMismatch(figures, text)
        : await sumMismatch(session, figures, summedSlot(slots, name), name, text, choices.get(name));
    if (mismatch)
      return new Hold({
        kind: 'trailer-mismatch',
        place: placeIn(table.layout, trailer.line),
        mismatch,
        file: entity.file,
      });
  }
  return undefined;
}

function countMismatch({ rows }: Figures, text: string): TrailerMismatch | undefined {
  const agrees = DECIMAL_MARKS.some((mark) => {
    const amount = readNumber(text, mark);
    return amount && Number(scientific(amount)) === rows;
  });
  return agrees ? undefined : { figure: 'rows', stated: text, rows };
}

async function sumMismatch(
  session: Session,
  figures: Figures,
  slot: Slot | undefined,
  name: string,
  text: string,
  choice?: Choice,
): Promise<TrailerMismatch | undefined> {
  if (!slot) return { figure: 'not-a-number', attribute: name };
  const subtotals = figures.subtotals.filter((subtotal) => subtotal.slot === slot.id);
  const sum = await totalOf(session, subtotals);
  const total = readNumber(sum, '.');
  // A trailer is often written by other code than the rows, so the column's decimal mark is only the first to try.
  const stated = [choice?.style.decimal ?? '.', ...DECIMAL_MARKS]
    .map((mark) => slot.reader.amount(text, mark) ?? readNumber(text, mark))
    .find(Boolean);
  if (stated && total && agree(stated, total, slot)) return undefined;
  if (slot.rules.protect) return { figure: 'protected-sum', attribute: name };
  const isPartial = subtotals.some(({ isSpoilt }) => isSpoilt);
  const shown =
    stated && slot.rules.impliedDecimals ? unitsText(toUnits(stated, decimalsOf(stated)), decimalsOf(stated)) : text;
  return { figure: 'sum', attribute: name, stated: shown, sum, isPartial };
}

/** Doubles are not exact, and neither is their sum. */
const DOUBLE_TOLERANCE = 1e-12;

function agree(stated: Amount, total: Amount, { rules }: Slot): boolean {
  if (rules.type !== 'double') return scientific(stated) === scientific(total);
  const [a, b] = [Number(scientific(stated)), Number(scientific(total))];
  return Math.abs(a - b) <= DOUBLE_TOLERANCE * Math.max(1000, Math.abs(a));
}

const filledCells = ({ cells }: Row) => cells.filter((cell) => cell.trim()).length;

/** Holds a table if `skipFooter` would drop a row of data, as it does when a file comes without its footer. */
export async function footerHold(
  session: Session,
  planned: Table,
  entity: Entity,
  choices: Map<string, Choice>,
): Promise<Hold | undefined> {
  const { footer, table, slots } = planned;
  const { width } = table.layout;
  const sparsest = Math.min(...table.sample.slice(0, 1000).map(filledCells), Math.floor(width / 2) + 1);
  const startsTyped = slots.some(
    ({ source, rules }) => source.kind === 'column' && source.index === 0 && rules.type !== 'string',
  );
  // A label padded with empty cells passes every check of optional columns, and is still no row of data.
  const complete = footer.filter(
    (row) =>
      !/^\s*(grand )?(totals?|sum)\W*$/i.test(row.cells.find(Boolean) ?? '') &&
      (filledCells(row) >= sparsest || (startsTyped && row.cells[0]?.trim())),
  );
  if (complete.length === 0) return undefined;
  const indexes = Array.from({ length: width }, (_, index) => index);
  const values = complete.map(
    ({ cells }) => `(${indexes.map((index) => (cells[index] ? literal(cells[index]) : 'NULL::VARCHAR'))})`,
  );
  const rows = `(VALUES ${values.join(', ')}) footer(${indexes.map((index) => `c${index}`)})`;
  const [valid] = await session.rows<{ ordinal: string }>(`
    SELECT _ordinal AS ordinal FROM (${checkedRows(programFor(session, planned, choices), rows, true)})
    GROUP BY 1 HAVING NOT bool_or(${hasProblem(slots)}) ORDER BY 1 LIMIT 1`);
  const row = valid && complete[Number(valid.ordinal)];
  if (!row) return undefined;
  return new Hold({ kind: 'footer-is-data', place: placeIn(table.layout, row.line), file: entity.file });
}
