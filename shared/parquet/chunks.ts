import { Bytes, grown } from '../model/bytes.js';
import { State, type Vector } from '../model/vector.js';
import { type Dictionary, dictionaries } from './dictionary.js';
import { BOOLEAN, DOUBLE, INT64, putNumber, type Statistics, widthOf } from './format.js';

/** One column of one row group, ready to be laid out in pages. It is valid until any chunk is next used. */
export interface Encoded extends Statistics {
  /** A `Vector`'s state for each row. */
  states: Uint8Array;
  /** The values in Parquet's plain encoding, except that a boolean takes a byte. */
  plain: Buffer;
  dictionary: Dictionary | undefined;
}

const NO_ROWS: Int32Array = new Int32Array(0);

/** The top bit of each byte of a word that is zero. A row's state is zero where it has a value. */
export const zeroBytes = (word: number): number => ~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word | 0x7f7f7f7f);

/**
 * Gathers the values of one column until its row group is full. Rows are added in two steps, so that the writer learns
 * how much they would take in all columns before any of it is copied.
 */
export abstract class Chunk {
  private readonly states = new Bytes(32);
  protected plain = new Bytes(32);
  /** How many of the rows have a value. */
  protected count = 0;
  /** Those of the offered rows that have a value. */
  private filled = NO_ROWS;
  protected offeredBytes = 0;
  private list = NO_ROWS;

  /** Looks at `rows[from..to)` of a vector, and gives the bytes of their texts. */
  offer(vector: Vector | undefined, rows: Int32Array, from: number, to: number): number {
    const length = to - from;
    this.states.reserve(length);
    const { buffer, view, used } = this.states;
    const first = rows[from] as number;
    if (!vector) {
      buffer.fill(State.null, used, used + length);
      return 0;
    }
    const { states } = vector;
    if (length > 32 && rows[to - 1] === first + length - 1) buffer.set(states.subarray(first, first + length), used);
    else for (let i = 0; i < length; i++) buffer[used + i] = states[rows[from + i] as number] as number;
    // The states are read four at a time, which is quick for a column that is full and for one that is mostly empty.
    view.setInt32(used + length, 0);
    let gaps = 0;
    for (let i = 0; i < length && gaps === 0; i += 4) gaps = view.getInt32(used + i, true);
    this.filled = gaps === 0 ? rows.subarray(from, to) : this.listFilled(rows, from, length);
    this.offeredBytes = vector.isText ? textBytes(vector, this.filled) : 0;
    return this.offeredBytes;
  }

  private listFilled(rows: Int32Array, from: number, length: number): Int32Array {
    this.list = grown(this.list, length);
    const { list } = this;
    const { view, used } = this.states;
    view.setInt32(used + length, -1);
    let count = 0;
    for (let i = 0; i < length; i += 4) {
      for (let flags = zeroBytes(view.getInt32(used + i, true)); flags !== 0; flags &= flags - 1) {
        list[count++] = rows[from + i + ((31 - Math.clz32(flags & -flags)) >> 3)] as number;
      }
    }
    return list.subarray(0, count);
  }

  /** Adds the `length` rows that were last offered, to a row group of at most `groupRows`. */
  accept(vector: Vector | undefined, length: number, groupRows: number): void {
    const { states, plain } = this;
    if (vector) {
      this.add(vector, this.filled);
      this.count += this.filled.length;
    }
    const before = states.used;
    states.used += length;
    // A sixteenth of a row group shows how much room all of it needs. Unused room is free, but each doubling costs.
    if (16 * before < groupRows && 16 * states.used >= groupRows) {
      plain.reserve(Math.min(Math.ceil((plain.used * groupRows) / states.used), 2 ** 24));
    }
  }

  /** Gives what was gathered, and starts afresh. */
  take(triesDictionary = true): Encoded {
    const { states, plain, count } = this;
    const { dictionary, nans, min, max } = this.finish(triesDictionary);
    const encoded = {
      states: states.buffer,
      plain: plain.buffer.subarray(0, plain.used),
      dictionary,
      count,
      nans,
      min,
      max,
    };
    // Otherwise each column would keep room for the longest texts that it ever had.
    if (plain.buffer.length > 4 * plain.used + 2 ** 16) this.plain = new Bytes();
    states.used = this.count = plain.used = 0;
    return encoded;
  }

  protected abstract add(vector: Vector, rows: Int32Array): void;
  protected abstract finish(triesDictionary: boolean): Pick<Encoded, 'dictionary' | 'nans' | 'min' | 'max'>;
}

function textBytes({ starts, ends }: Vector, rows: Int32Array): number {
  let sum = 0;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i] as number;
    sum += (ends[row] as number) - (starts[row] as number);
  }
  return sum;
}

// Each loop is a small function of its own, which V8 compiles soon and only once.

function putLongs(view: DataView, start: number, numbers: Float64Array, rows: Int32Array): void {
  for (let i = 0, at = start; i < rows.length; i++, at += 8) {
    const value = numbers[rows[i] as number] as number;
    view.setInt32(at, value | 0, true);
    view.setInt32(at + 4, Math.floor(value * 2 ** -32) | 0, true);
  }
}

/** A boolean's word is cut to its first byte by the next. */
function putInts(view: DataView, start: number, numbers: Float64Array, rows: Int32Array, width: number): void {
  for (let i = 0; i < rows.length; i++)
    view.setInt32(start + i * width, (numbers[rows[i] as number] as number) | 0, true);
}

function putDoubles(view: DataView, start: number, numbers: Float64Array, rows: Int32Array): void {
  for (let i = 0; i < rows.length; i++) view.setFloat64(start + 8 * i, numbers[rows[i] as number] as number, true);
}

function putWide(view: DataView, start: number, numbers: Float64Array, rows: Int32Array): void {
  for (let i = 0, at = start; i < rows.length; i++, at += 16) {
    const value = numbers[rows[i] as number] as number;
    const high = Math.floor(value * 2 ** -32) | 0;
    view.setInt32(at, high >> 31);
    view.setInt32(at + 4, high >> 31);
    view.setInt32(at + 8, high);
    view.setInt32(at + 12, value | 0);
  }
}

/** What `findBounds` found: the least number, the greatest, and 0 if all are finite. */
const bounds = new Float64Array(3);

function findBounds(numbers: Float64Array, rows: Int32Array): void {
  let min = Number.POSITIVE_INFINITY;
  let max = Number.NEGATIVE_INFINITY;
  let finite = 0;
  for (let i = 0; i < rows.length; i++) {
    const value = numbers[rows[i] as number] as number;
    if (value < min) min = value;
    if (value > max) max = value;
    finite += value - value;
  }
  bounds[0] = min;
  bounds[1] = max;
  bounds[2] = finite;
}

/** Every type but text. */
export class NumberChunk extends Chunk {
  private readonly width: number;
  private min: number | bigint = Number.POSITIVE_INFINITY;
  private max: number | bigint = Number.NEGATIVE_INFINITY;
  private nans = 0;

  constructor(private readonly physical: number) {
    super();
    this.width = widthOf(physical);
  }

  protected add({ numbers, exact }: Vector, rows: Int32Array): void {
    const { plain, physical, width } = this;
    plain.reserve(rows.length * width);
    const put = physical === INT64 ? putLongs : physical === DOUBLE ? putDoubles : width > 8 ? putWide : putInts;
    put(plain.view, plain.used, numbers, rows, width);
    findBounds(numbers, rows);
    const min = bounds[0] as number;
    const max = bounds[1] as number;
    // From 2 ** 53 on, a double may be only the nearest to a whole number.
    if (min > -(2 ** 53) && max < 2 ** 53 && bounds[2] === 0) {
      if (min < this.min) this.min = min;
      if (max > this.max) this.max = max;
    } else this.addLarge(numbers, exact, rows);
    plain.used += rows.length * width;
  }

  private addLarge(numbers: Float64Array, exact: Vector['exact'], rows: Int32Array): void {
    const { plain, physical, width } = this;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i] as number;
      const nearest = numbers[row] as number;
      const isLarge = !(Math.abs(nearest) < 2 ** 53);
      const value = isLarge ? (exact.get(row) ?? nearest) : nearest;
      if (isLarge) putNumber(plain.view, plain.used + i * width, value, physical);
      if (Number.isNaN(value)) this.nans++;
      if (value < this.min) this.min = value;
      if (value > this.max) this.max = value;
    }
  }

  protected finish(triesDictionary: boolean) {
    const { plain, count, physical, width, nans, min, max } = this;
    this.nans = 0;
    this.min = Number.POSITIVE_INFINITY;
    this.max = Number.NEGATIVE_INFINITY;
    // A long decimal can have a dictionary only if its first eight bytes are nothing but its sign.
    const fitsEightBytes = width <= 8 || (min >= -(2 ** 63) && max < 2 ** 63);
    const dictionary =
      triesDictionary && physical !== BOOLEAN && fitsEightBytes ? dictionaries.make(plain, count, width) : undefined;
    // NaN has no place in the order.
    if (count === 0 || nans > 0) return { dictionary, nans, min: undefined, max: undefined };
    // Some readers put -0 below +0, so a bound of zero takes in both.
    return { dictionary, nans, min: physical === DOUBLE && min === 0 ? -0 : min, max: max === 0 ? 0 : max };
  }
}

/** Appends each text after its length, and gives where the last ends. */
function putTexts(target: Bytes, source: Bytes, starts: Int32Array, ends: Int32Array, rows: Int32Array): number {
  const to = target.view;
  const from = source.view;
  let at = target.used;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i] as number;
    const start = starts[row] as number;
    const length = (ends[row] as number) - start;
    to.setInt32(at, length, true);
    // Sixteen bytes are copied whatever the length, since a loop that ends with the text would be mispredicted.
    for (let done = 0; ; done += 16) {
      to.setInt32(at + done + 4, from.getInt32(start + done, true), true);
      to.setInt32(at + done + 8, from.getInt32(start + done + 4, true), true);
      to.setInt32(at + done + 12, from.getInt32(start + done + 8, true), true);
      to.setInt32(at + done + 16, from.getInt32(start + done + 12, true), true);
      if (done + 16 >= length) break;
    }
    at += 4 + length;
  }
  return at;
}

export class TextChunk extends Chunk {
  protected add({ starts, ends, bytes }: Vector, rows: Int32Array): void {
    const { plain } = this;
    plain.reserve(this.offeredBytes + 4 * rows.length);
    plain.used = putTexts(plain, bytes, starts, ends, rows);
  }

  protected finish(triesDictionary: boolean) {
    const { plain, count } = this;
    const dictionary = triesDictionary ? dictionaries.make(plain, count) : undefined;
    const [min, max] = count > 0 ? textBounds(dictionary?.values ?? plain.buffer.subarray(0, plain.used)) : [];
    return { dictionary, nans: 0, min, max };
  }
}

/** Enough for the 64 characters of a bound that the Delta log keeps. */
const BOUND_BYTES = 256;

/** Bounds of texts that each follow their length. A long text gives way to a short one that lies beyond it. */
function textBounds(texts: Buffer): [string, string | undefined] {
  const view = new DataView(texts.buffer);
  const min = findExtreme(view, texts.length, true);
  const max = findExtreme(view, texts.length, false);
  const isLong = view.getInt32(max, true) > BOUND_BYTES;
  return [prefixAt(texts, min), isLong ? textAbove(prefixAt(texts, max)) : prefixAt(texts, max)];
}

function findExtreme(view: DataView, end: number, isLeast: boolean): number {
  let found = 0;
  for (let at = 0; at < end; at += 4 + view.getInt32(at, true)) {
    if (isBelow(view, isLeast ? at : found, isLeast ? found : at)) found = at;
  }
  return found;
}

/** Parquet orders texts by their unsigned bytes, which is the order of big-endian words. */
function isBelow(view: DataView, a: number, b: number): boolean {
  const lengthA = view.getInt32(a, true);
  const lengthB = view.getInt32(b, true);
  const shared = Math.min(lengthA, lengthB);
  for (let i = 0; i < shared; i += 4) {
    const wordA = view.getInt32(a + 4 + i);
    const wordB = view.getInt32(b + 4 + i);
    if (wordA === wordB) continue;
    if (i + (Math.clz32(wordA ^ wordB) >> 3) < shared) return wordA >>> 0 < wordB >>> 0;
  }
  return lengthA < lengthB;
}

function prefixAt(texts: Buffer, at: number): string {
  const length = texts.readInt32LE(at);
  let end = at + 4 + Math.min(length, BOUND_BYTES);
  if (length > BOUND_BYTES) while ((texts.readUInt8(end) & 0xc0) === 0x80) end--;
  return texts.toString('utf8', at + 4, end);
}

/** A text above all that start with `prefix`. There is none if it has only Unicode's last code point. */
function textAbove(prefix: string): string | undefined {
  const points = Array.from(prefix, (character) => character.codePointAt(0) as number);
  const at = points.findLastIndex((point) => point < 0x10ffff);
  const last = points[at];
  if (last === undefined) return undefined;
  // The surrogates, from U+D800 to U+DFFF, are no characters.
  return String.fromCodePoint(...points.slice(0, at), last === 0xd7ff ? 0xe000 : last + 1);
}
