import { DAY_MS } from '../dictionary/calendar.js';
import type { ReadOptions, Rules } from '../dictionary/entity.js';
import { type ColumnType, decimalDigits } from '../model/column.js';
import type { ProblemCode } from '../model/problems.js';
import { CELL_MARKS, isMarked } from '../readers/cells.js';
import { formatsInOrder, readByFormat } from './date-formats.js';
import { DATE_ORDERS, type DateOrder, type Moment, readMoment } from './dates.js';
import {
  type Amount,
  type DecimalMark,
  decimalsOf,
  readNumber,
  scientific,
  toUnits,
  unitsText,
  withoutOverpunch,
} from './numbers.js';
import { cleanText } from './text.js';

/** How one column writes its values. */
export interface Style {
  decimal: DecimalMark;
  order: DateOrder;
  currency?: string;
}

/** A value as text that DuckDB casts exactly (a timestamp is in UTC, or marked), or null, or what is wrong with the cell. */
export type Reading = string | null | { problem: ProblemCode };

/** Starts a timestamp that is still on the clocks of `read.timeZone`. */
export const LOCAL_TIME = 'L';

export type Family = 'number' | 'date';

export function familyOf(type: ColumnType): Family | undefined {
  if (type === 'date' || type === 'timestamp') return 'date';
  return type === 'string' || type === 'boolean' ? undefined : 'number';
}

/** How the dictionary and typed cells write values. */
export const PLAIN_STYLE: Style = { decimal: '.', order: 'ymd' };

const NULLS = /^(?:null|n\/a|na|\\N)$/i;
const TRUE = /^(?:true|t|yes|y|on|1(?:\.0+)?|wahr|ja|vrai|oui|s[ií])$/i;
const FALSE = /^(?:false|f|no|n|off|0(?:\.0+)?|falsch|nein|faux|non)$/i;
const INTEGER_LIMIT = 2n ** 63n;
const FIRST_INSTANT = Date.parse('0001-01-01T00:00:00Z');
const LAST_INSTANT = Date.parse('9999-12-31T23:59:59Z');

/** The one full reading of a cell as a type. SQL has only a quick path for common spellings, which must agree with it. */
export class ValueReader {
  readonly family: Family | undefined;
  private readonly nulls: Set<string>;
  private readonly map: Map<string, string | null>;
  private readonly digits: { precision: number; scale: number } | undefined;
  private readonly formats: Map<DateOrder, string[]>;

  constructor(
    readonly rules: Rules,
    readonly options: ReadOptions,
    readonly marked: boolean,
    readonly assetDate?: string,
  ) {
    this.family = familyOf(rules.type);
    this.nulls = new Set([...options.nulls, ...(rules.nulls ?? [])].map(cleanText));
    this.map = new Map(Object.entries(rules.map ?? {}).map(([from, to]) => [cleanText(from), to]));
    this.digits = decimalDigits(rules.type);
    const { formats } = rules;
    this.formats = new Map(formats ? DATE_ORDERS.map((order) => [order, formatsInOrder(formats, order)]) : []);
  }

  /** The spellings that `nulls` and `map` take out of the ordinary reading, each with what it stands for. */
  get replacements(): Map<string, string | null> {
    return new Map([...this.map, ...[...this.nulls].map((text) => [text, null] as const)]);
  }

  get keepsSpaces(): boolean {
    return this.rules.type === 'string' && this.rules.trim === false;
  }

  get centuryStart(): number {
    return this.rules.centuryStart ?? this.options.centuryStart;
  }

  read(cell: string, style: Style): Reading {
    const { mark, text } = this.open(cell);
    if (mark === CELL_MARKS.error) return { problem: 'error-cell' };
    if (this.nulls.has(text)) return null;
    const mapped = this.map.get(text);
    if (mapped !== undefined) return mapped === null ? null : this.constant(mapped);
    if (text === '') return null;
    if (this.rules.type === 'string') return text;
    if (NULLS.test(text)) return null;
    if (this.rules.type === 'boolean') return readBoolean(text);
    if (this.family === 'number') {
      const amount = this.amount(text, mark === CELL_MARKS.number ? '.' : style.decimal);
      if (!amount) {
        const hasOtherMark = /[.,]/.test(text) && this.amount(text, style.decimal === '.' ? ',' : '.');
        return { problem: hasOtherMark ? 'other-style' : 'not-a-number' };
      }
      if (amount.currency && style.currency && amount.currency !== style.currency) return { problem: 'other-currency' };
      return this.fitNumber(amount);
    }
    const moment =
      mark === CELL_MARKS.date ? readMoment(text, 'ymd', this.centuryStart) : this.moment(text, style.order);
    if (moment) return this.fitMoment(moment);
    const hasOtherOrder =
      this.hasOrder(text) && DATE_ORDERS.some((other) => other !== style.order && this.moment(text, other));
    return { problem: hasOtherOrder ? 'other-style' : 'not-a-date' };
  }

  /** Reads a value that the dictionary gives, such as a default. */
  constant(text: string): Reading {
    if (this.rules.type === 'string') return text.normalize('NFC');
    if (this.rules.type === 'boolean') return readBoolean(text);
    if (this.family === 'number') {
      const amount = readNumber(text, '.');
      return amount ? this.fitNumber(amount) : { problem: 'not-a-number' };
    }
    const moment = readMoment(text, 'ymd', this.centuryStart) ?? this.moment(text, this.options.dateOrder ?? 'ymd');
    return moment ? this.fitMoment(moment) : { problem: 'not-a-date' };
  }

  /** The text of a cell that a style could apply to: not a typed cell, nor one that `nulls` or `map` take. */
  styledText(cell: string): string | undefined {
    const { mark, text } = this.open(cell);
    return (mark && mark !== CELL_MARKS.text) || !text || this.nulls.has(text) || this.map.has(text) ? undefined : text;
  }

  amount(text: string, mark: DecimalMark): Amount | undefined {
    const { overpunch, impliedDecimals } = this.rules;
    const amount = readNumber(overpunch ? withoutOverpunch(text) : text, mark);
    if (!amount || !impliedDecimals) return amount;
    // A file that has begun to write its decimal marks no longer means 0.12 by 12.
    return /[.,]/.test(text)
      ? undefined
      : { ...amount, exponent: amount.digits ? amount.exponent - impliedDecimals : 0 };
  }

  /** Whether the order of day and month could matter to the text. */
  hasOrder(text: string): boolean {
    return Boolean(this.rules.formats) || !/^\d{4}/.test(text);
  }

  moment(text: string, order: DateOrder): Moment | undefined {
    const formats = this.formats.get(order);
    if (!formats) return readMoment(text, order, this.centuryStart);
    for (const format of formats) {
      const moment = readByFormat(text, format, this.centuryStart);
      if (moment) return moment;
    }
    return undefined;
  }

  fitNumber(amount: Amount): Reading {
    if (this.rules.type === 'double') {
      const nearest = Number(scientific(amount));
      return Number.isFinite(nearest) ? String(nearest) : { problem: 'out-of-range' };
    }
    const { precision = 19, scale = 0 } = this.digits ?? {};
    if (amount.digits.length + amount.exponent > precision) return { problem: 'out-of-range' };
    if (decimalsOf(amount) > scale && !this.rules.round) return { problem: 'too-many-decimals' };
    const units = toUnits(amount, scale);
    const limit = this.digits ? 10n ** BigInt(precision) : INTEGER_LIMIT;
    const fits = units < limit && (this.digits ? units > -limit : units >= -limit);
    return fits ? unitsText(units, scale) : { problem: 'out-of-range' };
  }

  private fitMoment({ wallClock, fraction, offset }: Moment): Reading {
    if (this.rules.type === 'date') {
      if (wallClock % DAY_MS !== 0 || fraction) return { problem: 'has-time' };
      return wallClock > LAST_INSTANT ? { problem: 'out-of-range' } : new Date(wallClock).toISOString().slice(0, 10);
    }
    if (fraction.length > 6 && !this.rules.round) return { problem: 'too-many-decimals' };
    const micros = Number(fraction.padEnd(6, '0').slice(0, 6)) + (fraction.charAt(6) >= '5' ? 1 : 0);
    const instant = wallClock - (offset ?? 0) + (micros === 1e6 ? 1000 : 0);
    if (!(instant >= FIRST_INSTANT && instant <= LAST_INSTANT)) return { problem: 'out-of-range' };
    const mark = offset === undefined && this.options.timeZone !== 'UTC' ? LOCAL_TIME : '';
    return `${mark}${new Date(instant).toISOString().slice(0, 19)}.${String(micros % 1e6).padStart(6, '0')}`;
  }

  private open(cell: string): { mark?: string; text: string } {
    const mark = this.marked && isMarked(cell) ? cell[0] : undefined;
    const text = mark ? cell.slice(1) : cell;
    return { mark, text: this.keepsSpaces ? text.normalize('NFC') : cleanText(text) };
  }
}

function readBoolean(text: string): Reading {
  if (TRUE.test(text)) return 'true';
  return FALSE.test(text) ? 'false' : { problem: 'not-a-boolean' };
}
