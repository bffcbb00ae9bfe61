import { DAY_MS } from '../dictionary/calendar.js';
import { Ascii, hashOf, isDigit, mix, notDigits, TextIndex } from '../model/bytes.js';
import { stateOf } from '../model/problems.js';
import { State } from '../model/vector.js';
import type { Block } from '../readers/block.js';
import { Kind } from '../readers/cells.js';
import { type Cells, type ColumnSettings, mayBeReplaced, StyledReader } from './column-reader.js';
import { plainFormat } from './date-formats.js';
import { isValue } from './reader.js';
import type { Clue } from './styles.js';
import type { Zone } from './zone.js';

const [OTHER_STYLE, HAS_TIME] = [stateOf('other-style'), stateOf('has-time')];

enum None {
  day = -1_000_000,
  offset = 1,
}

/** The days from 0001-01-02 to 9999-12-30, which no offset takes outside the years that a table has. */
const [FIRST_DAY, LAST_DAY] = [-719_161, 2_932_895];
const MOST_DAYS = 65_536;

/** Days of other years are left to the full reading. */
enum Years {
  first = 1900,
  end = 2100,
}

/** The kinds of a date that has its year last. */
enum DayPlace {
  first = 1,
  second,
  either,
  both,
}

/** A format whose time, if any, follows the date as `Clock` would read it. */
const USUAL_FORMAT = /^([^%]|%[YymdjbBaA])*((?<=[ T])%[HI]:%M(:%S(\.%f)?)?( ?%p)?( ?(%[zZ]|Z|UTC))?)?$/;

/** Two digits as a number, or 100 or more for anything else. */
function pair(buffer: Buffer, at: number): number {
  const high = ((buffer[at] as number) - Ascii.zero) >>> 0;
  const low = ((buffer[at + 1] as number) - Ascii.zero) >>> 0;
  return high > 9 || low > 9 ? 10_000 : high * 10 + low;
}

/** The number that the two lowest bytes of a word make, if they are the values of digits. */
const twoDigits = (word: number): number => (word & 0xff) * 10 + ((word >> 8) & 0xff);

const isSeparator = (byte: number | undefined): boolean =>
  byte === Ascii.minus || byte === Ascii.point || byte === Ascii.slash;

/** For each month from the first year on, the days since 1970 before its 1st. */
const MONTH_STARTS = Int32Array.from(
  { length: 12 * (Years.end - Years.first) + 1 },
  (_, month) => Date.UTC(Years.first, month) / DAY_MS,
);

/** Days since 1970. */
function dayOf(year: number, month: number, day: number): number {
  if (year < Years.first || year >= Years.end || month < 1 || month > 12 || day < 1) return None.day;
  const at = 12 * (year - Years.first) + month;
  const found = (MONTH_STARTS[at - 1] as number) + day - 1;
  return found < (MONTH_STARTS[at] as number) ? found : None.day;
}

/** The time at the end of a cell: `9:30`, `09:30:15.25`, then perhaps `PM`, and `Z`, `UTC` or an offset. */
class Clock {
  seconds = 0;
  micros = 0;
  /** In milliseconds, or None.offset. */
  offset: number = None.offset;
  /** The same for clocks that are written alike. */
  shape = 0;

  clear(): void {
    this.seconds = this.micros = this.shape = 0;
    this.offset = None.offset;
  }

  /** False if the bytes are anything else. */
  read(buffer: Buffer, start: number, end: number): boolean {
    let at = buffer[start + 1] === Ascii.colon ? start + 1 : start + 2;
    let hour = at === start + 1 ? ((buffer[start] as number) - Ascii.zero) & 255 : pair(buffer, start);
    const minute = pair(buffer, at + 1);
    if (buffer[at] !== Ascii.colon || minute > 59 || hour > (at === start + 1 ? 9 : 23)) return false;
    let shape = at - start;
    let second = 0;
    this.micros = 0;
    this.offset = None.offset;
    at += 3;
    if (at < end && buffer[at] === Ascii.colon) {
      second = pair(buffer, at + 1);
      shape += 2;
      at += 3;
      if (at + 1 < end && buffer[at] === Ascii.point && isDigit(buffer[at + 1])) {
        shape += 4;
        at++;
        for (let unit = 100_000; at < end && isDigit(buffer[at]); at++, unit = (unit / 10) | 0) {
          if (unit === 0 && buffer[at] !== Ascii.zero) return false;
          this.micros += unit * ((buffer[at] as number) - Ascii.zero);
        }
      }
    }
    if (second > 59 || at > end) return false;
    if (at < end) {
      const word = buffer[at] === Ascii.space ? at + 1 : at;
      const half = (buffer[word] as number) | 32;
      if (word + 2 <= end && (half === 97 || half === 112) && ((buffer[word + 1] as number) | 32) === 109) {
        if (hour < 1 || hour > 12) return false;
        hour = (hour % 12) + (half === 112 ? 12 : 0);
        shape += 16 * (word + 1 - at);
        at = word + 2;
      }
      if (at < end) {
        const zone = buffer[at] === Ascii.space ? at + 1 : at;
        if (!this.readOffset(buffer, zone, end)) return false;
        shape += 64 * (end - at) + 1024 * (zone - at) + 2048 * (buffer[zone] as number);
      }
    }
    this.seconds = hour * 3600 + minute * 60 + second;
    this.shape = shape;
    return true;
  }

  private readOffset(buffer: Buffer, at: number, end: number): boolean {
    const first = buffer[at];
    const length = end - at;
    this.offset = 0;
    if (first === Ascii.Z) return length === 1;
    if (first !== Ascii.plus && first !== Ascii.minus)
      return length === 3 && first === 85 && buffer[at + 1] === Ascii.T && buffer[at + 2] === 67;
    if (length !== 3 && length !== 5 && (length !== 6 || buffer[at + 3] !== Ascii.colon)) return false;
    const hours = pair(buffer, at + 1);
    const minutes = length === 3 ? 0 : pair(buffer, end - 2);
    this.offset = ((first === Ascii.minus ? -60_000 : 60_000) * (hours * 60 + minutes)) | 0;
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
  private readonly isDate: boolean;
  private readonly zone: Zone | undefined;
  private dayIndex?: TextIndex;
  private days: (KnownDay | null)[] = [];

  constructor(settings: ColumnSettings) {
    super(settings);
    const { formats = [], type } = settings.reader.rules;
    this.isDate = type === 'date';
    this.zone = settings.reader.surroundings.zone;
    this.takesClocks = formats.every((format) => USUAL_FORMAT.test(plainFormat(format)));
  }

  protected override readUsual(cells: Cells): void {
    const { block, base, offsets, count } = cells;
    // A day alone is its midnight, which is on the zone's clocks like any other time.
    const takesIso = !this.replaced && !this.settings.reader.rules.formats && (this.isDate || !this.zone);
    const left = this.readIso(block, base, offsets, count, takesIso ? 10 : -1, takesIso && !this.isDate ? 19 : -1);
    if (left > 0) this.readFigures(block, base, offsets, left);
    this.countTally(cells, DayPlace.both + 1);
  }

  /** Takes `2024-02-13` and `2024-02-13 10:20:30`, if those lengths are given. It lists the rows that it leaves. */
  private readIso(
    block: Block,
    base: number,
    offsets: Int32Array,
    count: number,
    dayLength: number,
    timeLength: number,
  ): number {
    const { starts, ends, kinds } = block;
    const { view } = block.bytes;
    const { states, numbers } = this.vector;
    const { misses } = this;
    const unit = this.isDate ? 1 : DAY_MS * 1000;
    let left = 0;
    for (let row = 0; row < count; row++) {
      const cell = base + (offsets[row] as number);
      const start = starts[cell] as number;
      const length = (ends[cell] as number) - start;
      misses[left++] = row;
      if (length === 0 && dayLength > 0 && kinds[cell] === Kind.text) {
        states[row] = State.null;
        left--;
      }
      // Only a cell of text, or a date, is read as one.
      if ((length !== dayLength && length !== timeLength) || ((kinds[cell] as number) & 1) !== 0) continue;
      // The words are `0000`, `-00-`, `00T0`, `0:00` and `0:00` again. Each byte is then a digit's value, or 0.
      const year = view.getInt32(start, true) ^ 0x30303030;
      const month = view.getInt32(start + 4, true) ^ 0x2d30302d;
      const day = view.getUint16(start + 8, true) ^ 0x3030;
      let odd = notDigits(year) | notDigits(month) | notDigits(day) | (month & 0xff0000ff);
      let seconds = 0;
      if (length === timeLength) {
        const hour = view.getUint16(start + 11, true) ^ 0x3030;
        const minute = view.getInt32(start + 13, true) ^ 0x3a30303a;
        const second = view.getUint16(start + 17, true) ^ 0x3030;
        const between = view.getUint8(start + 10);
        odd |= notDigits(hour) | notDigits(minute) | notDigits(second) | (minute & 0xff0000ff);
        odd |= +(between !== Ascii.space && between !== Ascii.T);
        odd |= ((23 - twoDigits(hour)) | (59 - twoDigits(minute >> 8)) | (59 - twoDigits(second))) >> 31;
        seconds = twoDigits(hour) * 3600 + twoDigits(minute >> 8) * 60 + twoDigits(second);
      }
      const days = dayOf(twoDigits(year) * 100 + twoDigits(year >> 16), twoDigits(month >> 8), twoDigits(day));
      if (odd !== 0 || days === None.day) continue;
      states[row] = State.value;
      numbers[row] = days * unit + seconds * 1e6;
      left--;
    }
    return left;
  }

  /** Takes the other dates in figures among the listed rows, and lists the rest again. */
  private readFigures(block: Block, base: number, offsets: Int32Array, count: number): void {
    const { starts, ends, kinds } = block;
    const { buffer } = block.bytes;
    const { states } = this.vector;
    const { misses, clock, replaced, readsEmpty } = this;
    const { reader, style, refusesGuesses } = this.settings;
    const hasFormats = reader.rules.formats !== undefined;
    const takesYearLast = style.order !== 'ymd' && !hasFormats && !refusesGuesses;
    const isDayFirst = style.order === 'dmy';
    let missCount = 0;
    for (let miss = 0; miss < count; miss++) {
      const row = misses[miss] as number;
      const cell = base + (offsets[row] as number);
      let start = starts[cell] as number;
      let end = ends[cell] as number;
      while (start < end && buffer[end - 1] === Ascii.space) end--;
      if (start === end && !readsEmpty && kinds[cell] !== Kind.error) {
        states[row] = State.null;
        continue;
      }
      while (start < end && buffer[start] === Ascii.space) start++;
      const cellKind = kinds[cell];
      let day = None.day;
      let kind = 0;
      let state = State.value;
      let at = start + 10;
      if (end - start >= 10 && isSeparator(buffer[start + 4]) && buffer[start + 7] === buffer[start + 4]) {
        if (cellKind === Kind.date || (cellKind === Kind.text && !hasFormats)) {
          const year = pair(buffer, start) * 100 + pair(buffer, start + 2);
          day = dayOf(year, pair(buffer, start + 5), pair(buffer, start + 8));
        }
      } else if (end - start >= 8 && takesYearLast && cellKind === Kind.text) {
        at = isDigit(buffer[start + 1]) ? start + 2 : start + 1;
        const first =
          at === start + 2 ? pair(buffer, start) : isDigit(buffer[start]) ? (buffer[start] as number) - Ascii.zero : 0;
        const separator = buffer[at++];
        const isLong = isDigit(buffer[at + 1]);
        const second = isLong ? pair(buffer, at) : isDigit(buffer[at]) ? (buffer[at] as number) - Ascii.zero : 0;
        at += isLong ? 2 : 1;
        if (isSeparator(separator) && buffer[at] === separator && at + 5 <= end) {
          const year = pair(buffer, at + 1) * 100 + pair(buffer, at + 3);
          kind =
            first > 12
              ? DayPlace.first
              : second > 12
                ? DayPlace.second
                : first === second
                  ? DayPlace.both
                  : DayPlace.either;
          const hasDayFirst = kind === DayPlace.first || (isDayFirst && kind !== DayPlace.second);
          day = hasDayFirst ? dayOf(year, second, first) : dayOf(year, first, second);
          if (hasDayFirst !== isDayFirst) state = OTHER_STYLE;
        }
        at += 5;
      }
      if (at === end) clock.clear();
      else if (day !== None.day) {
        if ((buffer[at] !== Ascii.space && buffer[at] !== Ascii.T) || !clock.read(buffer, at + 1, end)) day = None.day;
      }
      if (day === None.day || mayBeReplaced(replaced, buffer, start, end) || !this.setMoment(row, day, state)) {
        misses[missCount++] = row;
      } else if (kind !== 0) this.countKind(kind, row);
    }
    this.missCount = missCount;
  }

  /** Gives a row a day, and the time that `clock` has. False if only the full reading can. */
  private setMoment(row: number, day: number, problem: number): boolean {
    const { seconds, micros, offset } = this.clock;
    const { vector, isDate, zone } = this;
    const state = problem === State.value && isDate && seconds + micros > 0 ? HAS_TIME : problem;
    vector.states[row] = state;
    if (state !== State.value) this.problems++;
    else if (isDate) vector.numbers[row] = day;
    else {
      const wallClock = day * DAY_MS + seconds * 1000;
      const ahead = offset !== None.offset ? offset : (zone?.offsetAt(wallClock) ?? 0);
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
    let start = block.starts[cell] as number;
    let end = block.ends[cell] as number;
    while (start < end && buffer[end - 1] === Ascii.space) end--;
    while (start < end && buffer[start] === Ascii.space) start++;
    let hour = start + 6;
    while (hour < end && buffer[hour + 1] !== Ascii.colon) hour++;
    if (hour >= end || end - start > 64 || block.kinds[cell] !== Kind.text) return null;
    if (isDigit(buffer[hour - 1])) hour--;
    const isPlain = (buffer[start] as number) > Ascii.space && (buffer[start] as number) < 0x80;
    if (!isPlain || mayBeReplaced(this.replaced, buffer, start, end)) return null;
    if ((buffer[hour - 1] !== Ascii.space && buffer[hour - 1] !== Ascii.T) || !this.clock.read(buffer, hour, end))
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
    const agrees = Number(moment?.fraction.padEnd(6, '0')) === micros && (moment?.offset ?? None.offset) === offset;
    return agrees && Number.isInteger(days) ? { day: days as number, state: State.value, clue } : null;
  }
}
