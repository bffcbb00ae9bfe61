import { Bytes, grown, HEAD_MASKS, mix } from '../model/bytes.js';

export interface Dictionary {
  /** The distinct values, in Parquet's plain encoding. */
  values: Buffer;
  size: number;
  /** For each value of the column, its place among the distinct ones. */
  ids: Int32Array;
}

/** A dictionary costs a page of its own, which fewer values cannot repay. */
const FEWEST_VALUES = 64;

/**
 * How many distinct values a column may have after a sixteenth of its values, an eighth, and so on, as a share of all.
 * The early limits are what random draws give that end at the last one, so a hopeless column is given up early.
 * Texts are longer than numbers, so it takes fewer repeats to repay their dictionary.
 */
const TEXT_LIMITS = [0.0595, 0.113, 0.206, 0.345, 0.5];
const NUMBER_LIMITS = [0.0555, 0.099, 0.159, 0.219, 0.25];

/** It may read and write three bytes too many. */
function copyWords(source: DataView, start: number, length: number, target: DataView, at: number): void {
  for (let byte = 0; byte < length; byte += 4) target.setInt32(at + byte, source.getInt32(start + byte, true), true);
}

/**
 * Makes a dictionary for one whole column of a row group at a time. So a single hash table serves every column, and
 * stays in the processor's cache however wide the file is.
 */
class DictionaryMaker {
  /** Open addressing. A slot has an entry's place plus one, or 0 for none. A text's has its offset in `entries` too. */
  private slots = new Int32Array(0);
  private mask = 0;
  private readonly entries = new Bytes();
  private size = 0;
  private ids = new Int32Array(0);

  /**
   * `plain` has `count` numbers of `width` bytes, or with no width, texts that each follow their length.
   * There is no dictionary if too many of them differ. It is valid until the next call.
   */
  make(plain: Bytes, count: number, width?: number): Dictionary | undefined {
    if (count < FEWEST_VALUES) return undefined;
    const { entries } = this;
    // The limits let no stage fill this many slots.
    this.mask = -1 >>> Math.clz32(count - 1);
    this.slots = grown(this.slots, 2 * this.mask + 2).fill(0, 0, 2 * this.mask + 2);
    this.ids = grown(this.ids, count);
    this.size = entries.used = 0;
    entries.reserve(plain.used);
    let [from, at] = [0, 0];
    for (const [stage, limit] of (width ? NUMBER_LIMITS : TEXT_LIMITS).entries()) {
      const to = count >> (4 - stage);
      if (width) this.addNumbers(plain.view, width, from, to);
      else at = this.addTexts(plain.view, at, from, to);
      if (this.size > limit * count) return undefined;
      from = to;
    }
    return { values: entries.buffer.subarray(0, entries.used), size: this.size, ids: this.ids };
  }

  /** Numbers are told apart by their last eight bytes. */
  private addNumbers(view: DataView, width: number, from: number, to: number): void {
    const { slots, mask, ids, entries } = this;
    const known = entries.view;
    const first = Math.max(0, width - 8);
    const second = width - 4;
    let { size } = this;
    for (let i = from; i < to; i++) {
      const at = i * width;
      const a = view.getInt32(at + first, true);
      const b = view.getInt32(at + second, true);
      for (let slot = mix(mix(0, a), b) & mask; ; slot = (slot + 1) & mask) {
        let id = (slots[slot] as number) - 1;
        if (id < 0) {
          id = size++;
          slots[slot] = size;
          copyWords(view, at, width, known, id * width);
        } else if (known.getInt32(id * width + first, true) !== a || known.getInt32(id * width + second, true) !== b) {
          continue;
        }
        ids[i] = id;
        break;
      }
    }
    this.size = size;
    entries.used = size * width;
  }

  /** Takes the texts from the offset `start` on, and gives the offset of the next one. */
  private addTexts(view: DataView, start: number, from: number, to: number): number {
    const { slots, mask, ids, entries } = this;
    const known = entries.view;
    const masks = HEAD_MASKS;
    let { size } = this;
    let { used } = entries;
    let at = start;
    for (let i = from; i < to; i++) {
      const length = view.getInt32(at, true);
      const row = 4 * Math.min(length, 16);
      const maskA = masks[row] as number;
      const maskB = masks[row + 1] as number;
      const maskC = masks[row + 2] as number;
      const maskD = masks[row + 3] as number;
      const a = view.getInt32(at + 4, true) & maskA;
      const b = view.getInt32(at + 8, true) & maskB;
      const c = view.getInt32(at + 12, true) & maskC;
      const d = view.getInt32(at + 16, true) & maskD;
      let hash = mix(mix(mix(mix(length, a), b), c), d);
      for (let end = 20; end < length + 4; end += 4) hash = mix(hash, view.getInt32(at + Math.min(end, length), true));
      for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
        const id = (slots[2 * slot] as number) - 1;
        if (id < 0) {
          ids[i] = size++;
          slots[2 * slot] = size;
          slots[2 * slot + 1] = used;
          copyWords(view, at, 4 + length, known, used);
          used += 4 + length;
          break;
        }
        const own = slots[2 * slot + 1] as number;
        let difference =
          (known.getInt32(own, true) ^ length) |
          ((known.getInt32(own + 4, true) & maskA) ^ a) |
          ((known.getInt32(own + 8, true) & maskB) ^ b) |
          ((known.getInt32(own + 12, true) & maskC) ^ c) |
          ((known.getInt32(own + 16, true) & maskD) ^ d);
        // The last word of a longer text is the one that ends where the text does.
        for (let end = 20; end < length + 4 && difference === 0; end += 4) {
          const word = Math.min(end, length);
          difference = known.getInt32(own + word, true) ^ view.getInt32(at + word, true);
        }
        if (difference !== 0) continue;
        ids[i] = id;
        break;
      }
      at += 4 + length;
    }
    this.size = size;
    entries.used = used;
    return at;
  }
}

export const dictionaries = new DictionaryMaker();
