import { DAY_MS } from '../dictionary/calendar.js';
import { hashOf, isDigit, mix, TextIndex } from '../model/bytes.js';
import { stateOf } from '../model/problems.js';
import { NULL, VALUE } from '../model/vector.js';
import { KINDS } from '../readers/cells.js';
import { type Cells, type ColumnSettings, mayBeReplaced, StyledReader } from './column-reader.js';
import { plainFormat } from './date-formats.js';
import { isValue } from './reader.js';
import type { Clue } from './styles.js';

const [SPACE, PLUS, MINUS, POINT, SLASH, ZERO, COLON, LETTER_T, LETTER_Z] = [32, 43, 45, 46, 47, 48, 58, 84, 90];
const [OTHER_STYLE, HAS_TIME] = [stateOf('other-style'), stateOf('has-time')];
const NO_DAY = -1_000_000;
const NO_OFFSET = 1;
/** The days from 0001-01-02 to 9999-12-30, which no offset takes outside the years that a table has. */
const [FIRST_DAY, LAST_DAY] = [-719_161, 2_932_895];
const MOST_DAYS = 65_536;
const MONTH_DAYS = Uint8Array.of(0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31);

/** The kinds of a date that has its year last. */
const [FIRST_IS_DAY, SECOND_IS_DAY, EITHER, SAME] = [1, 2, 3, 4];

/** A format whose time, if any, follows the date as `Clock` would read it. */
const USUAL_FORMAT = /^([^%]|%[YymdjbBaA])*((?<=[ T])%[HI]:%M(:%S(\.%f)?)?( ?%p)?( ?(%[zZ]|Z|UTC))?)?$/;

/** Two digits as a number, or 100 or more for anything else. */
function pair(buffer: Buffer, at: number): number {
  const high = ((buffer[at] as number) - ZERO) >>> 0;
  const low = ((buffer[at + 1] as number) - ZERO) >>> 0;
  return high > 9 || low > 9 ? 10_000 : high * 10 + low;
}

const isSeparator = (byte: number | undefined): boolean => byte === MINUS || byte === POINT || byte === SLASH;

/** Days since 1970, or NO_DAY. */
function dayOf(year: number, month: number, day: number): number {
  if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1) return NO_DAY;
  if (day > (MONTH_DAYS[month] as number)) {
    if (day !== 29 || year % 4 !== 0 || (year % 100 === 0 && year % 400 !== 0)) return NO_DAY;
  }
  // Counted from March, a year has its leap day last.
  const years = month > 2 ? year : year - 1;
  const centuries = (years / 100) | 0;
  const sinceMarch = ((153 * (month > 2 ? month - 3 : month + 9) + 2) / 5) | 0;
  return years * 365 + (years >> 2) - centuries + (centuries >> 2) + sinceMarch + day - 719_469;
}

/** The time at the end of a cell: `9:30`, `09:30:15.25`, then perhaps `PM`, and `Z`, `UTC` or an offset. */
class Clock {
  seconds = 0;
  micros = 0;
  /** In milliseconds, or NO_OFFSET. */
  offset = NO_OFFSET;
  /** The same for clocks that are written alike. */
  shape = 0;

  clear(): void {
    this.seconds = this.micros = this.shape = 0;
    this.offset = NO_OFFSET;
  }

  /** False if the bytes are anything else. */
  read(buffer: Buffer, start: number, end: number): boolean {
    let at = buffer[start + 1] === COLON ? start + 1 : start + 2;
    let hour = at === start + 1 ? ((buffer[start] as number) - ZERO) & 255 : pair(buffer, start);
    const minute = pair(buffer, at + 1);
    if (buffer[at] !== COLON || minute > 59 || hour > (at === start + 1 ? 9 : 23)) return false;
    let shape = at - start;
    let second = 0;
    this.micros = 0;
    this.offset = NO_OFFSET;
    at += 3;
    if (at < end && buffer[at] === COLON) {
      second = pair(buffer, at + 1);
      shape += 2;
      at += 3;
      if (at + 1 < end && buffer[at] === POINT && isDigit(buffer[at + 1])) {
        shape += 4;
        at++;
        for (let unit = 100_000; at < end && isDigit(buffer[at]); at++, unit = (unit / 10) | 0) {
          if (unit === 0 && buffer[at] !== ZERO) return false;
          this.micros += unit * ((buffer[at] as number) - ZERO);
        }
      }
    }
    if (second > 59 || at > end) return false;
    if (at < end) {
      const word = buffer[at] === SPACE ? at + 1 : at;
      const half = (buffer[word] as number) | 32;
      if (word + 2 <= end && (half === 97 || half === 112) && ((buffer[word + 1] as number) | 32) === 109) {
        if (hour < 1 || hour > 12) return false;
        hour = (hour % 12) + (half === 112 ? 12 : 0);
        shape += 16 * (word + 1 - at);
        at = word + 2;
      }
      if (at < end) {
        const zone = buffer[at] === SPACE ? at + 1 : at;
        if (!this.readOffset(buffer, zone, end)) return false;
        shape += 64 * (end - at) + 1024 * (zone - at) + 2048 * (buffer[zone] as number);
      }
    }
    this.seconds = hour * 3600 + minute * 60 + second;
    this.shape = shape;
    return true;
  }

  private readOffset(buffer: Buffer, at: number, end: number): boolean {
    const [first, length] = [buffer[at], end - at];
    this.offset = 0;
    if (first === LETTER_Z) return length === 1;
    if (first !== PLUS && first !== MINUS)
      return length === 3 && first === 85 && buffer[at + 1] === LETTER_T && buffer[at + 2] === 67;
    if (length !== 3 && length !== 5 && (length !== 6 || buffer[at + 3] !== COLON)) return false;
    const [hours, minutes] = [pair(buffer, at + 1), length === 3 ? 0 : pair(buffer, end - 2)];
    this.offset = ((first === MINUS ? -60_000 : 60_000) * (hours * 60 + minutes)) | 0;
    return hours <= 15 && minutes <= 59;
  }
}

/** What the full reading made of the first cell with these bytes before a clock of this shape. */
interface KnownDay {
  day: number;
  state: number;
  clue: Clue | undefined;
}

/**
 * Dates in figures with a whole year are worked out from their bytes. Any other spelling of a day is read in full once,
 * and then known by its bytes, whatever time follows it.
 */
export class DateReader extends StyledReader {
  private readonly clock = new Clock();
  private readonly takesClocks: boolean;
  private dayIndex?: TextIndex;
  private days: (KnownDay | null)[] = [];

  constructor(settings: ColumnSettings) {
    super(settings);
    const { formats = [] } = settings.reader.rules;
    this.takesClocks = formats.every((format) => USUAL_FORMAT.test(plainFormat(format)));
  }

  protected override readUsual(cells: Cells): void {
    const { block, base, offsets, count } = cells;
    const { starts, ends, kinds } = block;
    const { buffer } = block.bytes;
    const { states } = this.vector;
    const { misses, tally, firstRows, clock, replaced, readsEmpty } = this;
    const { reader, style, refusesGuesses } = this.settings;
    const hasFormats = reader.rules.formats !== undefined;
    const takesYearLast = style.order !== 'ymd' && !hasFormats && !refusesGuesses;
    const isDayFirst = style.order === 'dmy';
    let missCount = 0;
    for (let row = 0; row < count; row++) {
      const cell = base + (offsets[row] as number);
      let start = starts[cell] as number;
      let end = ends[cell] as number;
      while (start < end && buffer[end - 1] === SPACE) end--;
      if (start === end && !readsEmpty) {
        states[row] = NULL;
        continue;
      }
      while (start < end && buffer[start] === SPACE) start++;
      const cellKind = kinds[cell];
      let day = NO_DAY;
      let kind = 0;
      let state = VALUE;
      let at = start + 10;
      if (end - start >= 10 && isSeparator(buffer[start + 4]) && buffer[start + 7] === buffer[start + 4]) {
        if (cellKind === KINDS.date || (cellKind === KINDS.text && !hasFormats)) {
          const year = pair(buffer, start) * 100 + pair(buffer, start + 2);
          day = dayOf(year, pair(buffer, start + 5), pair(buffer, start + 8));
        }
      } else if (end - start >= 8 && takesYearLast && cellKind === KINDS.text) {
        at = isDigit(buffer[start + 1]) ? start + 2 : start + 1;
        const first =
          at === start + 2 ? pair(buffer, start) : isDigit(buffer[start]) ? (buffer[start] as number) - ZERO : 0;
        const separator = buffer[at++];
        const isLong = isDigit(buffer[at + 1]);
        const second = isLong ? pair(buffer, at) : isDigit(buffer[at]) ? (buffer[at] as number) - ZERO : 0;
        at += isLong ? 2 : 1;
        if (isSeparator(separator) && buffer[at] === separator && at + 5 <= end) {
          const year = pair(buffer, at + 1) * 100 + pair(buffer, at + 3);
          kind = first > 12 ? FIRST_IS_DAY : second > 12 ? SECOND_IS_DAY : first === second ? SAME : EITHER;
          const hasDayFirst = kind === FIRST_IS_DAY || (isDayFirst && kind !== SECOND_IS_DAY);
          day = hasDayFirst ? dayOf(year, second, first) : dayOf(year, first, second);
          if (hasDayFirst !== isDayFirst) state = OTHER_STYLE;
        }
        at += 5;
      }
      if (at === end) clock.clear();
      else if (day !== NO_DAY) {
        if ((buffer[at] !== SPACE && buffer[at] !== LETTER_T) || !clock.read(buffer, at + 1, end)) day = NO_DAY;
      }
      if (day === NO_DAY || mayBeReplaced(replaced, buffer, start, end) || !this.setMoment(row, day, state)) {
        misses[missCount++] = row;
      } else if (kind !== 0 && (tally[kind] as number)++ === 0) firstRows[kind] = row;
    }
    this.missCount = missCount;
    this.countTally(cells, SAME + 1);
  }

  /** Gives a row a day, and the time that `clock` has. False if only the full reading can. */
  private setMoment(row: number, day: number, problem: number): boolean {
    const { seconds, micros, offset } = this.clock;
    const { rules, surroundings } = this.settings.reader;
    const { vector } = this;
    const isDate = rules.type === 'date';
    const state = problem === VALUE && isDate && seconds + micros > 0 ? HAS_TIME : problem;
    vector.states[row] = state;
    if (state !== VALUE) this.problems++;
    else if (isDate) vector.numbers[row] = day;
    else {
      const wallClock = day * DAY_MS + seconds * 1000;
      const ahead = offset !== NO_OFFSET ? offset : (surroundings.zone?.offsetAt(wallClock) ?? 0);
      if (typeof ahead !== 'number' || day < FIRST_DAY || day > LAST_DAY) return false;
      const instant = (wallClock - ahead) * 1000 + micros;
      // A double holds every whole second of these years exactly, but not every microsecond.
      if (micros === 0 || Math.abs(instant) < 2 ** 53) vector.numbers[row] = instant;
      else vector.setNumber(row, BigInt(wallClock - ahead) * 1000n + BigInt(micros));
    }
    return true;
  }

  protected override readMissed(cells: Cells, row: number, cell: number): void {
    const known = this.takesClocks ? this.dayBeforeClock(cells, row, cell) : null;
    if (!known || !this.setMoment(row, known.day, known.state)) super.readMissed(cells, row, cell);
    else if (known.clue) this.count(known.clue, cells.block, cell, row);
  }

  private dayBeforeClock({ block }: Cells, row: number, cell: number): KnownDay | null {
    const { buffer, view } = block.bytes;
    let [start, end] = [block.starts[cell] as number, block.ends[cell] as number];
    while (start < end && buffer[end - 1] === SPACE) end--;
    while (start < end && buffer[start] === SPACE) start++;
    let hour = start + 6;
    while (hour < end && buffer[hour + 1] !== COLON) hour++;
    if (hour >= end || end - start > 64 || block.kinds[cell] !== KINDS.text) return null;
    if (isDigit(buffer[hour - 1])) hour--;
    const isPlain = (buffer[start] as number) > SPACE && (buffer[start] as number) < 0x80;
    if (!isPlain || mayBeReplaced(this.replaced, buffer, start, end)) return null;
    if ((buffer[hour - 1] !== SPACE && buffer[hour - 1] !== LETTER_T) || !this.clock.read(buffer, hour, end))
      return null;

    this.dayIndex ??= new TextIndex();
    if (this.dayIndex.count === MOST_DAYS) {
      this.dayIndex.clear();
      this.days = [];
    }
    const id = this.dayIndex.add(block.bytes, start, hour, mix(hashOf(view, start, hour), this.clock.shape));
    if (this.days[id] === undefined)
      this.days[id] = this.learnDay(block.cell(cell), block.bytes.text(start, hour), row);
    return this.days[id];
  }

  /** Null unless the full reading finds the same time in the cell as `clock` did. */
  private learnDay(cell: string, day: string, row: number): KnownDay | null {
    // The full reading could take these for the time.
    if (/:|\d ?[ap]\.?m/i.test(day)) return null;
    const { reader, style } = this.settings;
    const { reading, clue } = this.readInFull(cell, row);
    const problem = isValue(reading) ? undefined : reading?.problem;
    if (problem === 'other-style' || problem === 'not-a-date' || problem === 'two-readings') {
      return { day: 0, state: stateOf(problem), clue };
    }
    const moment = reader.momentIn(cell, style.order);
    const { seconds, micros, offset } = this.clock;
    const days = moment && (moment.wallClock - seconds * 1000) / DAY_MS;
    const agrees = Number(moment?.fraction.padEnd(6, '0')) === micros && (moment?.offset ?? NO_OFFSET) === offset;
    return agrees && Number.isInteger(days) ? { day: days as number, state: VALUE, clue } : null;
  }
}
