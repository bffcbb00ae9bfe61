/** Loops read four bytes at a time, and so up to three past the end of what they were given. */
const SLACK = 8;

/** A buffer that grows at its end. Growing replaces `buffer` and `view`, and keeps every offset. */
export class Bytes {
  buffer: Buffer;
  view: DataView;
  used = 0;

  constructor(capacity = 256) {
    this.buffer = Buffer.allocUnsafeSlow(capacity + SLACK);
    this.view = new DataView(this.buffer.buffer);
  }

  /** Makes room for `count` more bytes. */
  reserve(count: number): void {
    if (this.used + count + SLACK <= this.buffer.length) return;
    const larger = Buffer.allocUnsafeSlow(Math.max(this.used + count + SLACK, 2 * this.buffer.length));
    this.buffer.copy(larger, 0, 0, this.used);
    this.buffer = larger;
    this.view = new DataView(larger.buffer);
  }

  /** Appends text as UTF-8, and gives where it starts. It ends at `used`. */
  addText(text: string): number {
    const start = this.used;
    this.reserve(text.length > 1024 ? Buffer.byteLength(text) : 3 * text.length);
    this.used += this.buffer.write(text, start);
    return start;
  }

  /** Appends a range of `source`, which may be these same bytes, and gives where it starts. It ends at `used`. */
  add(source: Bytes, start: number, end: number): number {
    const [at, length] = [this.used, end - start];
    this.reserve(length);
    // A native copy costs more to call than a short one takes.
    if (length > 128) source.buffer.copy(this.buffer, at, start, end);
    else for (let i = 0; i < length; i += 4) this.view.setInt32(at + i, source.view.getInt32(start + i, true), true);
    this.used += length;
    return at;
  }

  /** Appends a range of `source` after its length in four bytes. */
  addWithLength(source: Bytes, start: number, end: number): void {
    this.reserve(4);
    this.view.setInt32(this.used, end - start, true);
    this.used += 4;
    this.add(source, start, end);
  }

  text(start: number, end: number): string {
    return this.buffer.toString('utf8', start, end);
  }
}

export const isDigit = (byte: number | undefined): boolean => (byte as number) >= 48 && (byte as number) <= 57;

/** The last one to three bytes of a range, as a word with zeros for the rest. */
export const lastWord = (view: DataView, at: number, end: number): number =>
  view.getInt32(at, true) & (-1 >>> (32 - 8 * (end - at)));

/** One step of a hash. Stored row sketches rest on it, so it must not change. */
export function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return product ^ (product >>> 15);
}

export function hashOf(view: DataView, start: number, end: number): number {
  let hash = end - start;
  let at = start;
  for (; at + 4 <= end; at += 4) hash = mix(hash, view.getInt32(at, true));
  return at < end ? mix(hash, lastWord(view, at, end)) : hash;
}

/** Numbers distinct ranges of bytes from 0, in the order in which they come, with no string made of any. */
export class TextIndex {
  count = 0;
  /** Each text after its length in four bytes, which is also how Parquet lays out a dictionary. */
  readonly texts = new Bytes();
  /** Where each text's length stands in `texts`. */
  offsets = new Int32Array(32);
  private hashes = new Int32Array(32);
  /** Open addressing: a text's number plus one, or 0 where there is none. */
  private slots = new Int32Array(128);

  /** The text's number. One that is new gets the number that `count` had. */
  add(source: Bytes, start: number, end: number, hash = hashOf(source.view, start, end)): number {
    const found = this.find(source, start, end, hash);
    return found >= 0 ? found : this.insert(~found, source, start, end, hash);
  }

  /** The text's number or, if it has none, a negative one: the complement of the slot where it belongs. */
  find(source: Bytes, start: number, end: number, hash = hashOf(source.view, start, end)): number {
    const { slots, hashes } = this;
    const mask = slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const id = (slots[slot] as number) - 1;
      if (id < 0) return ~slot;
      if (hashes[id] === hash && this.equals(id, source.view, start, end)) return id;
    }
  }

  clear(): void {
    this.count = this.texts.used = 0;
    this.slots.fill(0);
  }

  private equals(id: number, view: DataView, start: number, end: number): boolean {
    const own = this.texts.view;
    let at = this.offsets[id] as number;
    if (own.getInt32(at, true) !== end - start) return false;
    let from = start;
    for (at += 4; from + 4 <= end; from += 4, at += 4) {
      if (own.getInt32(at, true) !== view.getInt32(from, true)) return false;
    }
    return from === end || lastWord(own, at, at + end - from) === lastWord(view, from, end);
  }

  private insert(slot: number, source: Bytes, start: number, end: number, hash: number): number {
    const { texts } = this;
    const id = this.count++;
    this.slots[slot] = id + 1;
    this.hashes[id] = hash;
    this.offsets[id] = texts.used;
    texts.addWithLength(source, start, end);
    if (this.count === this.hashes.length) this.grow();
    return id;
  }

  private grow(): void {
    const { count } = this;
    this.offsets = grown(this.offsets, 2 * count);
    this.hashes = grown(this.hashes, 2 * count);
    this.slots = new Int32Array(8 * count);
    const mask = this.slots.length - 1;
    for (let id = 0; id < count; id++) {
      let slot = (this.hashes[id] as number) & mask;
      while (this.slots[slot] !== 0) slot = (slot + 1) & mask;
      this.slots[slot] = id + 1;
    }
  }
}

type Numbers = Uint8Array | Uint16Array | Int32Array | Float64Array;

/** The array itself if it has `length` places, and else a copy with at least twice as many. */
export function grown<T extends Numbers>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, 2 * array.length));
  larger.set(array);
  return larger;
}
