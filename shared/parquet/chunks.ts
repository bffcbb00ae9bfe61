import { Bytes, grown, mix, TextIndex } from '../model/bytes.js';
import { NULL, VALUE, type Vector } from '../model/vector.js';
import { BOOLEAN, DOUBLE, FIXED_LENGTH, INT32, INT64 } from './format.js';

export type Bound = string | number | bigint;

/** One column of one row group, ready to be laid out in pages. It is valid until its chunk is next used. */
export interface Encoded {
  /** A `Vector`'s state for each row. */
  states: Uint8Array;
  /** How many rows have a value. */
  count: number;
  /** The values in Parquet's plain encoding, or with `ids` the distinct ones. Booleans take a byte each. */
  values: Uint8Array;
  /** For each value, its place among `entries` distinct ones. */
  ids: Uint16Array | undefined;
  entries: number;
  nans: number;
  min: Bound | undefined;
  max: Bound | undefined;
}

/** Gathers the values of one column until its row group is full. */
export abstract class Chunk {
  protected states = new Uint8Array(0);
  protected rows = 0;
  protected count = 0;

  append(vector: Vector | undefined, rows: Int32Array, from: number, to: number): void {
    const end = this.rows + to - from;
    this.states = grown(this.states, end);
    if (vector) this.add(vector, rows, from, to);
    else this.states.fill(NULL, this.rows, end);
    this.rows = end;
  }

  /** Gives what was gathered, and starts afresh. */
  take(): Encoded {
    const encoded = this.encode();
    this.rows = this.count = 0;
    return encoded;
  }

  protected abstract add(vector: Vector, rows: Int32Array, from: number, to: number): void;
  protected abstract encode(): Encoded;
}

const MOST_ENTRIES = 4096;
/** A dictionary costs a page of its own, which a few values cannot repay. */
const FEWEST_VALUES = 32;

const isWorthDictionary = (entries: number, count: number) => count >= FEWEST_VALUES && 2 * entries <= count;

/** From here on a double may be only the nearest to a whole number. */
const INEXACT = 2 ** 53;
const WORD = 2 ** 32;

export const widthOf = (physical: number): number =>
  physical === BOOLEAN ? 1 : physical === INT32 ? 4 : physical === INT64 || physical === DOUBLE ? 8 : FIXED_LENGTH;

/** Writes any number in the plain encoding, slowly. */
export function putNumber(view: DataView, at: number, value: number | bigint, physical: number): void {
  if (physical === BOOLEAN) view.setUint8(at, Number(value));
  else if (physical === INT32) view.setInt32(at, Number(value), true);
  else if (physical === DOUBLE) view.setFloat64(at, Number(value), true);
  else if (physical === INT64) view.setBigInt64(at, BigInt(value), true);
  else {
    view.setBigInt64(at, BigInt(value) >> 64n);
    view.setBigInt64(at + 8, BigInt(value));
  }
}

/** Every type but text. Values are kept in the plain encoding, and a dictionary is tried when they are all there. */
export class NumberChunk extends Chunk {
  private readonly width: number;
  private readonly values = new Bytes(0);
  private min: number | bigint = Number.POSITIVE_INFINITY;
  private max: number | bigint = Number.NEGATIVE_INFINITY;
  private nans = 0;

  constructor(private readonly physical: number) {
    super();
    this.width = widthOf(physical);
  }

  protected add(vector: Vector, rows: Int32Array, from: number, to: number): void {
    const { values, physical, width, states: kept } = this;
    values.reserve((to - from) * width);
    const { view } = values;
    const { states, numbers } = vector;
    let at = values.used;
    let min = Number.POSITIVE_INFINITY;
    let max = Number.NEGATIVE_INFINITY;
    for (let i = from, place = this.rows; i < to; i++) {
      const row = rows[i] as number;
      const state = states[row] as number;
      kept[place++] = state;
      if (state !== VALUE) continue;
      const value = numbers[row] as number;
      if (Math.abs(value) < INEXACT) {
        if (value < min) min = value;
        if (value > max) max = value;
        if (physical === INT64) {
          view.setInt32(at, value, true);
          view.setInt32(at + 4, Math.floor(value / WORD), true);
        } else if (physical === INT32) view.setInt32(at, value, true);
        else if (physical === DOUBLE) view.setFloat64(at, value, true);
        else if (physical === BOOLEAN) view.setUint8(at, value);
        else {
          const sign = value < 0 ? -1 : 0;
          view.setInt32(at, sign);
          view.setInt32(at + 4, sign);
          view.setInt32(at + 8, Math.floor(value / WORD));
          view.setInt32(at + 12, value);
        }
      } else this.addLarge(vector.exact.get(row) ?? value, at);
      at += width;
    }
    values.used = at;
    this.count = at / width;
    if (min < this.min) this.min = min;
    if (max > this.max) this.max = max;
  }

  private addLarge(value: number | bigint, at: number): void {
    putNumber(this.values.view, at, value, this.physical);
    if (Number.isNaN(value)) this.nans++;
    if (value < this.min) this.min = value;
    if (value > this.max) this.max = value;
  }

  protected encode(): Encoded {
    const { states, count, values, width, nans, physical } = this;
    let min: Bound | undefined = this.min;
    let max: Bound | undefined = this.max;
    // The dictionary tells values apart by their last eight bytes.
    const fits = width <= 8 || (min >= -(2 ** 63) && max < 2 ** 63);
    const entries =
      physical !== BOOLEAN && fits && count >= FEWEST_VALUES ? numberDistinct(values.view, count, width) : 0;
    // NaN has no place in the order. The two zeros are equal here but not to every reader, so bounds take in both.
    if (count === 0 || nans > 0) min = max = undefined;
    if (physical === DOUBLE && min === 0) min = -0;
    if (physical === DOUBLE && max === 0) max = 0;
    values.used = this.nans = 0;
    this.min = Number.POSITIVE_INFINITY;
    this.max = Number.NEGATIVE_INFINITY;
    const ids = entries > 0 ? numberIds : undefined;
    const plain = values.buffer.subarray(0, (entries || count) * width);
    return { states, count, values: plain, ids, entries, nans, min, max };
  }
}

// Chunks are encoded one at a time, so they share these.
let numberIds = new Uint16Array(0);
const numberSlots = new Uint16Array(4 * MOST_ENTRIES);
const firstPlaces = new Int32Array(MOST_ENTRIES);
const numberKeys = new Int32Array(2 * MOST_ENTRIES);

/**
 * Numbers the distinct values in `numberIds`, moves them to the front, and gives their count.
 * Gives 0, and moves nothing, as soon as there are too many for a dictionary.
 */
function numberDistinct(view: DataView, count: number, width: number): number {
  numberIds = grown(numberIds, count);
  const ids = numberIds;
  const most = Math.min(MOST_ENTRIES, count >> 1);
  const mask = (-1 >>> Math.clz32(4 * most - 1)) | 0;
  const [first, second] = [Math.max(0, width - 8), width - 4];
  numberSlots.fill(0, 0, mask + 1);
  let entries = 0;
  for (let i = 0, at = 0; i < count; i++, at += width) {
    const a = view.getInt32(at + first, true);
    const b = view.getInt32(at + second, true);
    for (let slot = mix(mix(0, a), b) & mask; ; slot = (slot + 1) & mask) {
      let id = (numberSlots[slot] as number) - 1;
      if (id < 0) {
        if (entries === most) return 0;
        id = entries++;
        numberSlots[slot] = entries;
        firstPlaces[id] = at;
        numberKeys[2 * id] = a;
        numberKeys[2 * id + 1] = b;
      } else if (numberKeys[2 * id] !== a || numberKeys[2 * id + 1] !== b) continue;
      ids[i] = id;
      break;
    }
  }
  for (let id = 0; id < entries; id++) {
    const from = firstPlaces[id] as number;
    for (let i = 0; i < width; i += 4) view.setInt32(id * width + i, view.getInt32(from + i, true), true);
  }
  return entries;
}

/** Texts go into a dictionary as they come, until there are too many distinct ones. */
export class TextChunk extends Chunk {
  private readonly index = new TextIndex();
  private ids = new Uint16Array(0);
  private readonly plain = new Bytes(0);
  private isPlain = false;

  protected add(vector: Vector, rows: Int32Array, from: number, to: number): void {
    const { states, starts, ends, hashes, bytes } = vector;
    const { index, plain, isPlain, states: kept } = this;
    let { count } = this;
    if (!isPlain) this.ids = grown(this.ids, count + to - from);
    const { ids } = this;
    for (let i = from, place = this.rows; i < to; i++) {
      const row = rows[i] as number;
      const state = states[row] as number;
      kept[place++] = state;
      if (state !== VALUE) continue;
      if (isPlain) plain.addWithLength(bytes, starts[row] as number, ends[row] as number);
      else ids[count] = index.add(bytes, starts[row] as number, ends[row] as number, hashes[row] as number);
      count++;
    }
    this.count = count;
    if (!isPlain && index.count > MOST_ENTRIES) this.dropDictionary();
  }

  private dropDictionary(): void {
    const { texts, offsets } = this.index;
    for (let i = 0; i < this.count; i++) {
      const at = offsets[this.ids[i] as number] as number;
      this.plain.add(texts, at, at + 4 + texts.view.getInt32(at, true));
    }
    this.isPlain = true;
  }

  protected encode(): Encoded {
    const { states, count, index, plain } = this;
    if (!this.isPlain && !isWorthDictionary(index.count, count)) this.dropDictionary();
    const [texts, ids, entries] = this.isPlain ? [plain, undefined, 0] : [index.texts, this.ids, index.count];
    const values = texts.buffer.subarray(0, texts.used);
    const [min, max] = count > 0 ? textBounds(texts) : [];
    index.clear();
    plain.used = 0;
    this.isPlain = false;
    return { states, count, values, ids, entries, nans: 0, min, max };
  }
}

/** Enough for the 64 characters that the Delta log keeps of a bound. */
const BOUND_BYTES = 256;

/** Bounds of texts that each follow their length. A long text gives way to a short one that lies beyond it. */
function textBounds(texts: Bytes): [string, string | undefined] {
  const { view, used } = texts;
  let [min, max] = [0, 0];
  for (let at = 0; at < used; at += 4 + view.getInt32(at, true)) {
    if (isBelow(view, at, min)) min = at;
    else if (isBelow(view, max, at)) max = at;
  }
  const isLong = view.getInt32(max, true) > BOUND_BYTES;
  return [prefixAt(texts, min), isLong ? textAbove(prefixAt(texts, max)) : prefixAt(texts, max)];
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

function prefixAt(texts: Bytes, at: number): string {
  const length = texts.view.getInt32(at, true);
  let end = at + 4 + Math.min(length, BOUND_BYTES);
  if (length > BOUND_BYTES) while ((texts.view.getUint8(end) & 0xc0) === 0x80) end--;
  return texts.text(at + 4, end);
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
