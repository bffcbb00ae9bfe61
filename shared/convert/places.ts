import type { Layout } from '../layout/layout.js';
import type { Place } from '../model/outcome.js';
import { placeText } from '../model/wording.js';
import type { Plan } from '../plan/plan.js';
import type { Slot } from '../plan/slots.js';

export const placeIn = ({ sheet }: Layout, line: number, column?: number): Place => ({
  sheet: sheet?.name,
  line,
  column,
});

export const placeOf = (layout: Layout, line: number, column?: number): string =>
  placeText(placeIn(layout, line, column));

/** The file's column that a slot's value came from. `at` is that of an unpivoted row. */
export function columnOf({ source }: Slot, at?: number | null): number | undefined {
  if (source.kind === 'column') return source.index;
  return source.kind.startsWith('unpivot') ? (at ?? undefined) : undefined;
}

export function headerOf(slot: Slot, plan: Plan, at?: number | null): string | undefined {
  return slot.source.kind === 'column'
    ? slot.source.header
    : plan.unpivoted.find(({ index }) => index === columnOf(slot, at))?.header;
}

/** Adds `line` to the rows of a query that has an `ordinal`. `lines` is a scan's. */
export const withLines = (query: string, lines: string): string =>
  `SELECT r.*, l.line + r.ordinal - l.ordinal AS line FROM (${query}) r ASOF JOIN (SELECT * FROM ${lines}) l ON r.ordinal >= l.ordinal`;
