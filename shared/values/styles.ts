import { DAY_MS } from '../dictionary/calendar.js';
import type { ReadOptions } from '../dictionary/entity.js';
import { DATE_ORDERS } from './dates.js';
import { DECIMAL_MARKS, scientific } from './numbers.js';
import { type Family, isValue, type Style, type ValueReader } from './reader.js';

/** What some cells of a column show of its style. Plain JSON. */
export interface Clue {
  /** A letter for each decimal mark or date order: the same for the same value, and `-` where the cell does not read. */
  readings: string;
  currency?: string;
  count: number;
  /** The first such cell, and where it stands: in which of the file's tables, and there in which line and column. */
  example: string;
  table?: number;
  line: number;
  column?: number;
}

/** Nothing if the cell says nothing: it reads the same in every style, or in none. */
export function clueIn(cell: string, reader: ValueReader): Clue | undefined {
  const text = reader.styledText(cell);
  if (!text || !reader.family || (/^-?\d+$/.test(text) && reader.family === 'number')) return undefined;
  let values: (string | undefined)[];
  let currency: string | undefined;
  if (reader.family === 'number') {
    const amounts = DECIMAL_MARKS.map((mark) => reader.amount(text, mark));
    // A value that is bad anyway, such as 12,5 among integers, must not decide how the good ones are read.
    if (!amounts.some((amount) => amount && isValue(reader.fitNumber(amount)))) return undefined;
    values = amounts.map((amount) => amount && scientific(amount));
    currency = amounts.find(Boolean)?.currency;
  } else {
    if (!reader.hasOrder(text)) return undefined;
    const [dmy, mdy, ymd] = DATE_ORDERS.map((order) => reader.moment(text, order)?.wallClock);
    values = [dmy, mdy, ymd ?? likelyYearFirst(text, reader, dmy)].map((wallClock) => wallClock?.toString());
  }
  if (!currency && values.every((value) => value === values[0])) return undefined;
  const readings = values.map((value) => (value === undefined ? '-' : 'abc'.charAt(values.indexOf(value)))).join('');
  return { readings, currency, count: 0, example: cell, line: 0 };
}

const YEAR_DAYS = 366;

/**
 * `24/02/13` seldom has its year first, and every `13/02/24` would be in doubt if that reading always counted. It counts
 * where it falls within a year of the asset date, and no further from it than the reading with the day first.
 */
function likelyYearFirst(text: string, reader: ValueReader, dayFirst: number | undefined): number | undefined {
  const { assetDate } = reader.surroundings;
  if (reader.rules.formats || !assetDate || dayFirst === undefined) return undefined;
  const yearFirst = reader.moment(text.replace(/^(\d\d)([/.])(\d\d)\2/, '$1-$3-'), 'ymd')?.wallClock;
  const daysOff = (wallClock: number) => Math.abs(Math.floor(wallClock / DAY_MS) - Date.parse(assetDate) / DAY_MS);
  return yearFirst !== undefined && daysOff(yearFirst) <= Math.min(YEAR_DAYS, daysOff(dayFirst))
    ? yearFirst
    : undefined;
}

/** The clues of each column, one of each kind. Those of a file's parts are added from the top down. */
export class Evidence {
  private readonly byColumn = new Map<string, Clue[]>();

  add(column: string, found: Clue[]): void {
    const clues = this.of(column);
    this.byColumn.set(column, clues);
    for (const clue of found.toSorted((a, b) => a.line - b.line || (a.column ?? 0) - (b.column ?? 0))) {
      const same = clues.find(({ readings, currency }) => readings === clue.readings && currency === clue.currency);
      if (same) same.count += clue.count;
      else clues.push({ ...clue });
    }
  }

  of(column: string): Clue[] {
    return this.byColumn.get(column) ?? [];
  }
}

export interface Choice {
  family: Family;
  style: Style;
  /** False if nothing has shown the style, and so no value depends on it. */
  settled: boolean;
  /** A cell that reads two ways with nothing to say which, and cells of the column that contradict each other. */
  ambiguity?: { clue: Clue; conflict: Clue[] };
}

export interface StyleHints {
  options: ReadOptions;
  /** Whether the format makes a point the decimal mark unless the file shows otherwise. */
  presumePoint: boolean;
}

/** Whether a cell that no column's evidence covers, such as an expression's text, would need a guess at its style. */
export function readsTwoWays(cell: string, reader: ValueReader): boolean {
  const clue = clueIn(cell, reader);
  return clue !== undefined && reader.family !== undefined && differs(clue, candidatesOf(reader.family));
}

const reads = (clue: Clue, candidate: number) => clue.readings[candidate] !== '-';

const differs = (clue: Clue, candidates: number[]) =>
  new Set(candidates.filter((candidate) => reads(clue, candidate)).map((candidate) => clue.readings[candidate])).size >
  1;

const candidatesOf = (family: Family) => [...(family === 'number' ? DECIMAL_MARKS : DATE_ORDERS).keys()];

const fitting = (clues: Clue[], candidates: number[]) =>
  candidates.filter((candidate) => clues.every((clue) => reads(clue, candidate)));

export const separatorOf = (clue: Clue): string | undefined => /\d([-/. ])/.exec(clue.example)?.[1];

function commonest<T>(items: T[], clues: Clue[], supports: (clue: Clue, item: T) => boolean): T | undefined {
  const votes = (item: T) => clues.reduce((sum, clue) => sum + (supports(clue, item) ? clue.count : 0), 0);
  return items.toSorted((a, b) => votes(b) - votes(a))[0];
}

/** Chooses each column's style: by the dictionary, else by its own cells, else by the file's other columns if they agree. */
export function chooseStyles(columns: Map<string, Family>, evidence: Evidence, hints: StyleHints): Map<string, Choice> {
  const fileWide: Record<Family, Map<string, Clue>> = { number: new Map(), date: new Map() };
  for (const [column, family] of columns) {
    for (const clue of evidence.of(column)) fileWide[family].set(`${clue.readings}${separatorOf(clue)}`, clue);
  }
  return new Map(
    [...columns].map(([column, family]) => [
      column,
      choose(family, evidence.of(column), [...fileWide[family].values()], hints),
    ]),
  );
}

function choose(family: Family, own: Clue[], fileWide: Clue[], hints: StyleHints): Choice {
  const { candidate = 0, ...verdict } = chooseCandidate(family, own, fileWide, hints);
  const currencies = [...new Set(own.flatMap((clue) => clue.currency ?? []))];
  const style: Style = {
    decimal: (family === 'number' && DECIMAL_MARKS[candidate]) || '.',
    order: (family === 'date' && DATE_ORDERS[candidate]) || 'dmy',
    currency: commonest(currencies, own, (clue, currency) => clue.currency === currency),
  };
  return { family, style, ...verdict };
}

function chooseCandidate(
  family: Family,
  own: Clue[],
  fileWide: Clue[],
  { options, presumePoint }: StyleHints,
): { candidate?: number } & Omit<Choice, 'family' | 'style'> {
  const settledOn = (candidate?: number) => ({ candidate, settled: true });
  if (family === 'number' && options.decimal) return settledOn(DECIMAL_MARKS.indexOf(options.decimal));
  if (family === 'date' && options.dateOrder) return settledOn(DATE_ORDERS.indexOf(options.dateOrder));

  const all = candidatesOf(family);
  const open = fitting(own, all);
  if (open.length === 1) return settledOn(open[0]);
  if (open.length === 0) {
    const clue = own.find((each) => differs(each, all));
    const conflict = own.filter((each) => all.filter((candidate) => reads(each, candidate)).length === 1);
    return {
      candidate: commonest(all, own, reads),
      settled: true,
      ambiguity: clue && { clue, conflict },
    };
  }

  // Dates with another separator come from another source, and say nothing of these.
  const separators = new Set(own.map(separatorOf));
  const shown = fitting(
    fileWide.filter((clue) => family === 'number' || separators.has(separatorOf(clue))),
    open,
  );
  if (shown.length === 1) return settledOn(shown[0]);
  if (family === 'number' && presumePoint) return settledOn(0);
  const clue = own.find((each) => differs(each, open));
  return { candidate: open[0], settled: false, ambiguity: clue && { clue, conflict: [] } };
}
