import type { Entity } from '../dictionary/entity.js';
import { groupNames } from '../dictionary/regex.js';
import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';
import { messageOf } from '../model/errors.js';
import { Hold } from '../model/hold.js';
import { checkedRows } from '../plan/compile.js';
import { type Slot, withInputs } from '../plan/slots.js';
import { valueColumn } from '../plan/sql-values.js';
import type { Execution } from './execute.js';

export interface Subtotal {
  slot: number;
  /** As DuckDB prints it, and its type there. */
  sum: string;
  type: string;
  /** Whether it leaves out values that cannot be read. */
  isSpoilt: boolean;
}

/** What a trailer's figures are compared with: all of the data rows, whether they load or not. */
export interface Figures {
  rows: number;
  subtotals: Subtotal[];
}

export const summedSlot = (slots: Slot[], name: string): Slot | undefined =>
  slots.find(({ role, rules, reader }) => role === 'field' && rules.name === name && reader.family === 'number');

export async function figuresOf(session: Session, execution: Execution, entity: Entity): Promise<Figures | undefined> {
  if (!entity.trailer) return undefined;
  const { scan, tally, plan, slots } = execution;
  const [counting] =
    plan.unpivoted.length > 0 ? await session.rows<{ rows: string }>(`SELECT count(*) AS rows FROM ${scan.rows}`) : [];
  const rows = Number(counting?.rows ?? tally.loaded + tally.rejected + tally.filtered) + (scan.misshapen?.count ?? 0);

  const subtotals: Subtotal[] = [];
  for (const slot of groupNames(entity.trailer.regex).flatMap((name) => summedSlot(slots, name) ?? [])) {
    subtotals.push(await subtotalOf(session, execution, slot));
  }
  return { rows, subtotals };
}

function holdIfTooLarge(error: unknown): never {
  if (!/^Out of Range Error: Overflow/.test(messageOf(error))) throw error;
  throw new Hold({ kind: 'trailer-overflow' });
}

async function subtotalOf(session: Session, { program, scan, tally }: Execution, slot: Slot): Promise<Subtotal> {
  // The provider's sum knows nothing of a default.
  const asSent = { ...slot, rules: { ...slot.rules, default: undefined } };
  const slots = withInputs([slot], program.slots).map((each) => (each === slot ? asSent : each));
  // A column of the file counts once for each line, however many rows the line unpivots to.
  const isUnpivoted = slots.some(({ source }) => source.kind.startsWith('unpivot'));
  const narrowed = { ...program, slots, unpivoted: isUnpivoted ? program.unpivoted : [] };
  const [found] = await session
    .rows<{ sum: string; type: string }>(`
    SELECT total::VARCHAR AS sum, typeof(total) AS type
    FROM (SELECT coalesce(sum(${valueColumn(slot)}), 0) AS total FROM (${checkedRows(narrowed, scan.rows)}))`)
    .catch(holdIfTooLarge);
  if (!found) throw new Error('DuckDB returned no sum');
  const isSpoilt = tally.causes.some((cause) => cause.slot === slot.id) || Boolean(scan.misshapen?.count);
  return { slot: slot.id, ...found, isSpoilt };
}

export const joinFigures = (a: Figures, b: Figures): Figures => ({
  rows: a.rows + b.rows,
  subtotals: [...a.subtotals, ...b.subtotals],
});

export async function totalOf(session: Session, subtotals: Subtotal[]): Promise<string> {
  const terms = subtotals.map(({ sum, type }) => `${literal(sum)}::${type}`);
  const [found] = await session
    .rows<{ total: string }>(`SELECT list_sum([${terms.join(', ')}])::VARCHAR AS total`)
    .catch(holdIfTooLarge);
  return found?.total ?? '';
}
