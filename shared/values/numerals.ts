import { grown, isDigit } from '../model/bytes.js';
import type { Block } from '../readers/block.js';
import { KINDS } from '../readers/cells.js';
import { readNumber } from './numbers.js';

// How a cell is written, if it is a number.
export const EMPTY = 0;
/** The same under either decimal mark: `12`, `1 234`. */
export const WHOLE = 1;
/** A number only if the point is the decimal mark: `1.5`, `1,234,567`. */
export const POINT = 2;
export const COMMA = 3;
/** `1.234` and `1,234`, which have three decimals under their own mark and none under the other. */
export const TWO_WAY_POINT = 4;
export const TWO_WAY_COMMA = 5;
/** Too many digits for a double to be exact, or an exponent. `digits` is then the nearest double. */
export const LONG_WHOLE = 6;
export const LONG_POINT = 7;
/** Only the full reading can tell. */
export const UNKNOWN = 8;
/** It has no digit. */
export const WORD = 9;

const [SPACE, PLUS, COMMA_BYTE, MINUS, POINT_BYTE, ZERO] = [32, 43, 44, 45, 46, 48];
const EXACT_DIGITS = 15;
const LONGEST = 64;
const MOST_AFFIXES = 16;

export const POWERS_OF_TEN = Float64Array.from({ length: 39 }, (_, power) => Number(`1e${power}`));

/** What stands around a number's figures, such as `($` and `)`. */
interface Affixes {
  before: Buffer;
  after: Buffer;
  /** 1 or -1, or 0 if they make no number. */
  sign: number;
  currency: number;
}

/**
 * The cells of a block as numbers, read from the bytes once and under no style. Both the sums that find totals and the
 * columns of numbers start from these.
 */
export class Numerals {
  /** By cell: its digits as one signed whole number, and its form, decimals and currency as `f | d << 4 | c << 8`. */
  digits = new Float64Array(0);
  forms = new Uint16Array(0);
  /** A currency's number is its place here. */
  readonly currencies: (string | undefined)[] = [undefined];
  private readonly affixes: Affixes[] = [];
  private readonly isScanned: Uint8Array;

  constructor(readonly block: Block) {
    this.isScanned = new Uint8Array(block.width);
  }

  /** For when the block has other rows. */
  clear(): void {
    this.isScanned.fill(0);
  }

  scanColumn(column: number): void {
    if (this.isScanned[column]) return;
    this.isScanned[column] = 1;
    const { capacity, rows } = this.block;
    this.scan(column * capacity, column * capacity + rows);
  }

  scan(from: number, to: number): void {
    const { starts, ends, kinds, bytes } = this.block;
    this.digits = grown(this.digits, starts.length);
    this.forms = grown(this.forms, starts.length);
    const { digits, forms } = this;
    const { buffer } = bytes;
    for (let cell = from; cell < to; cell++) {
      let start = starts[cell] as number;
      let end = ends[cell] as number;
      while (start < end && buffer[start] === SPACE) start++;
      if (start === end) {
        forms[cell] = EMPTY;
        continue;
      }
      while (buffer[end - 1] === SPACE) end--;
      const first = buffer[start] === MINUS ? start + 1 : start;
      let value = 0;
      let mark = -1;
      let at = first;
      for (; at < end; at++) {
        const digit = (buffer[at] as number) - ZERO;
        if (digit >>> 0 <= 9) value = value * 10 + digit;
        else if (mark < 0 && (digit === POINT_BYTE - ZERO || digit === COMMA_BYTE - ZERO)) mark = at;
        else break;
      }
      const kind = kinds[cell] as number;
      if (at < end || first === end || end - first > EXACT_DIGITS || mark === end - 1 || kind > KINDS.number) {
        forms[cell] = kind > KINDS.number ? WORD : this.scanWritten(cell, start, end);
        continue;
      }
      digits[cell] = first > start ? 0 - value : value;
      if (mark < 0) forms[cell] = WHOLE;
      else {
        const decimals = end - mark - 1;
        const mayGroup = decimals === 3 && mark > first && mark <= first + 3 && buffer[first] !== ZERO;
        const form = (buffer[mark] === POINT_BYTE ? POINT : COMMA) + (mayGroup && kind === KINDS.text ? 2 : 0);
        forms[cell] = form | (decimals << 4);
      }
    }
  }

  /** The form of a number with groups of thousands, a currency, brackets, an exponent or many digits. */
  private scanWritten(cell: number, start: number, end: number): number {
    const { buffer } = this.block.bytes;
    if (end - start > LONGEST) return UNKNOWN;
    let first = start;
    let last = end;
    let isAscii = true;
    for (; first < end && !isDigit(buffer[first]); first++) isAscii &&= (buffer[first] as number) < 0x80;
    if (first === end) return isAscii ? WORD : UNKNOWN;
    while (!isDigit(buffer[last - 1])) last--;
    const isPlain = last === end && (first === start || (first === start + 1 && buffer[start] === MINUS));

    let value = 0;
    let count = 0;
    // The digits since the last mark, the first mark, and how many marks of its kind there were.
    let run = 0;
    let group = 0;
    let groups = 0;
    let decimalMark = 0;
    let isGrouped = buffer[first] !== ZERO;
    for (let at = first; at < last; at++) {
      const byte = buffer[at] as number;
      if (isDigit(byte)) {
        value = value * 10 + (byte - ZERO);
        count++;
        run++;
        continue;
      }
      if ((byte | 32) === 101 && isPlain) return this.scanLong(cell, start, end);
      const isMark = byte === POINT_BYTE || byte === COMMA_BYTE;
      if (run === 0 || decimalMark !== 0 || !(isMark || byte === SPACE || byte === 39)) return UNKNOWN;
      isGrouped &&= groups === 0 ? run <= 3 : run === 3;
      if (groups === 0) group = byte;
      if (byte === group) groups++;
      else if (isMark) decimalMark = byte;
      else return UNKNOWN;
      run = 0;
    }
    if (count > EXACT_DIGITS) return isPlain ? this.scanLong(cell, start, end) : UNKNOWN;

    let form = WHOLE;
    const markOf = (byte: number) => (byte === POINT_BYTE ? POINT : COMMA);
    const mayBeMark = group === POINT_BYTE || group === COMMA_BYTE;
    if (decimalMark !== 0) form = isGrouped ? markOf(decimalMark) | (run << 4) : UNKNOWN;
    else if (groups === 1 && mayBeMark) {
      const isTwoWay = isGrouped && run === 3 && this.block.kinds[cell] === KINDS.text;
      form = (markOf(group) + (isTwoWay ? 2 : 0)) | (run << 4);
    } else if (groups > 0 && !(isGrouped && run === 3)) form = UNKNOWN;
    else if (mayBeMark) form = group === POINT_BYTE ? COMMA : POINT;
    if (form === UNKNOWN) return form;

    const affixes = isPlain ? undefined : this.affixesOf(start, first, last, end);
    const sign = isPlain ? (first > start ? -1 : 1) : (affixes?.sign ?? 0);
    this.digits[cell] = sign < 0 ? 0 - value : value;
    return sign === 0 ? UNKNOWN : form | ((affixes?.currency ?? 0) << 8);
  }

  private scanLong(cell: number, start: number, end: number): number {
    const text = this.block.bytes.buffer.toString('latin1', start, end);
    const value = /^-?\d+(\.\d+)?(e[-+]?\d{1,3})?$/i.test(text) ? Number(text) : Number.NaN;
    this.digits[cell] = value + 0;
    return !Number.isFinite(value) ? UNKNOWN : text.includes('.') ? LONG_POINT : LONG_WHOLE;
  }

  /** The full reading is asked once what each pair makes of a number. */
  private affixesOf(start: number, first: number, last: number, end: number): Affixes | undefined {
    const { buffer } = this.block.bytes;
    const isAt = (affix: Buffer, from: number, to: number) => {
      if (affix.length !== to - from) return false;
      for (let at = from; at < to; at++) if (affix[at - from] !== buffer[at]) return false;
      return true;
    };
    for (const known of this.affixes)
      if (isAt(known.before, start, first) && isAt(known.after, last, end)) return known;
    if (this.affixes.length === MOST_AFFIXES) return undefined;

    const [before, after] = [Buffer.from(buffer.subarray(start, first)), Buffer.from(buffer.subarray(last, end))];
    // A mark beside the figures belongs to them, and so may the sign of an exponent.
    const isApart = !/[.,．，]$/.test(`${before}`) && !/^[.,．，]/.test(`${after}`) && after[0] !== PLUS;
    const amount = isApart ? readNumber(`${before}7${after}`, '.') : undefined;
    const isSeven = amount?.digits === '7' && amount.exponent === 0 && !/\p{N}/u.test(`${before}${after}`);
    if (isSeven && !this.currencies.includes(amount.currency)) this.currencies.push(amount.currency);
    const sign = isSeven ? (amount.negative ? -1 : 1) : 0;
    this.affixes.push({ before, after, sign, currency: Math.max(0, this.currencies.indexOf(amount?.currency)) });
    return this.affixes.at(-1);
  }
}
