// Writes the usual numbers and dates from bytes to bytes. Each function gives just what `values.ts` would, or declines.

import { DAY_MS } from '../../dictionary/calendar.js';
import { Ascii, type Bytes, isDigit } from '../../model/bytes.js';
import type { NumberKind } from './number-formats.js';
import { SERIAL } from './values.js';

const KEPT_DIGITS = 15;
/** A double holds each of these exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** A numeral such as `-12.5`, or such as `7.0000000000000007E-2`, which is how Excel writes those below 0.1. */
export class Numeral {
  private start = 0;
  /** Where the digits start, after any sign, and where the whole ones and all of them end. */
  private first = 0;
  private point = 0;
  private end = 0;
  /** How many places the exponent moves the point to the left. */
  private shift = 0;

  constructor(private readonly source: Bytes) {}

  /** Reads a numeral of the source, and gives where it ends, or -1. */
  read(start: number): number {
    const bytes = this.source.buffer;
    const first = bytes[start] === Ascii.minus ? start + 1 : start;
    let at = first;
    while (isDigit(bytes[at] as number)) at++;
    const point = at;
    if (point - first !== 1 && (point === first || point - first > KEPT_DIGITS || bytes[first] === Ascii.zero))
      return -1;
    if (bytes[at] === Ascii.point) for (at++; isDigit(bytes[at] as number); ) at++;
    this.start = start;
    this.first = first;
    this.point = point;
    this.end = at;
    this.shift = 0;
    return ((bytes[at] as number) | 0x20) === Ascii.e ? this.readExponent(at + 1) : at;
  }

  /** Appends the numeral to 15 significant digits. After false, what it appended is of no use. */
  writeNumber(out: Bytes): boolean {
    const { source, start, first, point, end } = this;
    const bytes = source.buffer;
    const isFinal =
      end === point
        ? first === start || bytes[first] !== Ascii.zero
        : end - first <= KEPT_DIGITS + 1 && (bytes[end - 1] as number) > Ascii.zero;
    if (!isFinal || this.shift > 0) return this.writeRounded(out);
    out.add(source, start, end);
    return true;
  }

  /** Appends the date or time that the numeral is the serial number of. */
  writeDate(out: Bytes, kind: NumberKind, from1904: boolean): boolean {
    const { first, point, end, shift } = this;
    const places = Math.max(0, end - point - 1);
    if (first !== this.start || kind === 'duration' || places + shift >= POWERS_OF_TEN.length) return false;
    const fraction = this.valueOf(point + 1, end) / (POWERS_OF_TEN[places] as number);
    const exact = ((this.valueOf(first, point) + fraction) / (POWERS_OF_TEN[shift] as number)) * DAY_MS;
    const ms = Math.round(exact);
    // This arithmetic and the general one round fewer than 32 times in all, by 2^-53 at most. So they agree on the
    // millisecond unless it is within 2^-48 of a tie.
    if (Math.abs(exact - ms) + exact * 2 ** -48 >= 0.5) return false;

    const days = Math.floor(ms / DAY_MS);
    const time = (ms - days * DAY_MS) | 0;
    out.reserve(32);
    if (days === 0 && (kind === 'time' || !from1904)) {
      writeClock(out, time);
      return true;
    }
    const serial = from1904 ? days + SERIAL.start1904 : days;
    if (days <= SERIAL.phantomLeapDay || serial >= SERIAL.start10000) return false;
    writeDay(out, (serial - SERIAL.start1970) | 0);
    if (time === 0) return true;
    out.buffer[out.used++] = Ascii.space;
    writeClock(out, time);
    return true;
  }

  private readExponent(start: number): number {
    const bytes = this.source.buffer;
    if (bytes[start] !== Ascii.minus || this.point - this.first !== 1 || bytes[this.first] === Ascii.zero) return -1;
    let at = start + 1;
    while (isDigit(bytes[at] as number)) at++;
    const shift = this.valueOf(start + 1, at);
    if (shift < 1 || shift > 30) return -1;
    this.shift = shift | 0;
    return at;
  }

  private valueOf(start: number, end: number): number {
    const bytes = this.source.buffer;
    let value = 0;
    for (let at = start; at < end; at++) value = value * 10 + ((bytes[at] as number) - Ascii.zero);
    return value;
  }

  /** Spells the numeral out with no exponent, and then rounds it and trims its zeros where it stands. */
  private writeRounded(out: Bytes): boolean {
    const { source, start, first, shift } = this;
    const sign = first - start;
    const from = out.used + sign;
    const point = from + this.point - first;
    if (shift === 0) out.add(source, start, this.end);
    else {
      out.reserve(shift + 3);
      out.buffer[out.used] = Ascii.minus;
      out.used += sign;
      for (let place = 0; place <= shift; place++) out.buffer[out.used++] = place === 1 ? Ascii.point : Ascii.zero;
      out.add(source, first, this.point);
      if (this.end > this.point) out.add(source, this.point + 1, this.end);
    }

    const digits = out.buffer;
    let end = out.used;
    let lead = from;
    while (lead < end && (digits[lead] as number) <= Ascii.zero) lead++;
    // A zero loses its sign, and a tiny number gets an exponent.
    if (lead === end ? sign > 0 : lead - point > 30) return false;
    const cut = lead + KEPT_DIGITS + (lead < point ? 1 : 0);
    if (cut < end) {
      // What is rounded is the nearest double, which is off by 2^-53 at most: in hundredths of the last kept digit,
      // by 1.12 for each unit of the leading one. The digits that are cut off decide only if they are further from a tie.
      const tail =
        10 * ((digits[cut] as number) - Ascii.zero) + (cut + 1 < end ? (digits[cut + 1] as number) - Ascii.zero : 0);
      if (Math.abs(tail + 0.5 - 50) <= 0.5 + 1.12 * ((digits[lead] as number) - Ascii.zero + 1)) return false;
      end = cut;
      if (tail >= 50 && !increment(digits, from, end)) return false;
    }
    while (end > point && (digits[end - 1] as number) <= Ascii.zero) end--;
    out.used = end;
    return true;
  }
}

/** Adds one to the last digit. False if the number then needs another digit. */
function increment(digits: Buffer, start: number, end: number): boolean {
  for (let at = end - 1; at >= start; at--) {
    const digit = digits[at] as number;
    if (digit === Ascii.point) continue;
    digits[at] = digit === Ascii.nine ? Ascii.zero : digit + 1;
    if (digit !== Ascii.nine) return true;
  }
  return false;
}

/** The two digits of each number below 100, as they lie in memory. */
const PAIRS = Uint16Array.from(
  { length: 100 },
  (_, n) => Ascii.zero + Math.floor(n / 10) + ((Ascii.zero + (n % 10)) << 8),
);

/** Writes `YYYY-MM-DD`. Years are counted from 1 March, so that a leap day is the last of its year. */
function writeDay(out: Bytes, daysSince1970: number): void {
  const quarters = 4 * (daysSince1970 + 719_468) + 3;
  const century = (quarters / 146_097) | 0;
  const inCentury = (quarters % 146_097) | 3;
  const dayOfYear = (inCentury % 1461) >> 2;
  const fromMarch = ((5 * dayOfYear + 2) / 153) | 0;
  const year = 100 * century + ((inCentury / 1461) | 0) + (fromMarch < 10 ? 0 : 1);
  const { view, used } = out;
  view.setUint16(used, PAIRS[(year / 100) | 0] as number, true);
  view.setUint32(used + 2, (PAIRS[year % 100] as number) | (Ascii.minus << 16), true);
  view.setUint32(
    used + 5,
    (PAIRS[fromMarch < 10 ? fromMarch + 3 : fromMarch - 9] as number) | (Ascii.minus << 16),
    true,
  );
  view.setUint16(used + 8, PAIRS[dayOfYear - (((153 * fromMarch + 2) / 5) | 0) + 1] as number, true);
  out.used += 10;
}

/** Writes `HH:MM:SS`, and the milliseconds if there are any. */
function writeClock(out: Bytes, ms: number): void {
  const seconds = (ms / 1000) | 0;
  const rest = ms - 1000 * seconds;
  const { view, used } = out;
  view.setUint32(used, (PAIRS[(seconds / 3600) | 0] as number) | (Ascii.colon << 16), true);
  view.setUint32(used + 3, (PAIRS[((seconds / 60) | 0) % 60] as number) | (Ascii.colon << 16), true);
  view.setUint32(
    used + 6,
    (PAIRS[seconds % 60] as number) | (Ascii.point << 16) | ((Ascii.zero + ((rest / 100) | 0)) << 24),
    true,
  );
  view.setUint16(used + 10, PAIRS[rest % 100] as number, true);
  out.used += rest === 0 ? 8 : 12;
}
