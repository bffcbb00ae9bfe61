import { Bytes } from '../model/bytes.js';
import { VALUE } from '../model/vector.js';
import type { Encoded } from './chunks.js';
import type { Dictionary } from './dictionary.js';

// The body of a data page says which rows have a value, and then gives those values or their places in a dictionary.
// Both the flags and the places are written as one run: a number that repeats, or groups of eight packed into bits.

/** Pages are laid out one at a time, so they share this. */
const page = new Bytes();

/** The body of a chunk's one data page. It is valid until the next call. */
export function dataPage({ states, count, plain, dictionary }: Encoded, rows: number, isBoolean: boolean): Uint8Array {
  page.used = 0;
  page.reserve(64 + (rows >> 2) + (dictionary ? 3 * count : plain.length));
  page.used = 4;
  if (count === 0 || count === rows) repeatedRun(count === 0 ? 0 : 1, rows);
  else {
    startPackedRun(rows);
    packFlags(states, rows, VALUE);
  }
  page.view.setInt32(0, page.used - 4, true);
  if (isBoolean) packFlags(plain, count, 1);
  else if (dictionary) packIds(dictionary, count);
  else {
    page.buffer.set(plain, page.used);
    page.used += plain.length;
  }
  return page.buffer.subarray(0, page.used);
}

function varint(value: number): void {
  let rest = value;
  for (; rest > 127; rest >>>= 7) page.buffer[page.used++] = rest | 128;
  page.buffer[page.used++] = rest;
}

function repeatedRun(bit: number, count: number): void {
  varint(2 * count);
  page.buffer[page.used++] = bit;
}

const startPackedRun = (count: number) => varint(2 * Math.ceil(count / 8) + 1);

/** A bit for each byte, set where it equals `wanted`. A constant has a single byte, which stands for all. */
function packFlags(bytes: Uint8Array, count: number, wanted: number): void {
  const { buffer, used } = page;
  page.used += Math.ceil(count / 8);
  if (bytes.length === 1) {
    buffer.fill(bytes[0] === wanted ? 0xff : 0, used, page.used);
    return;
  }
  for (let i = 0, at = used; i < count; at++) {
    let bits = 0;
    // Subtracting one makes only zero negative, which spares a branch that could not be predicted.
    for (let bit = 0; bit < 8 && i < count; bit++) bits |= ((((bytes[i++] as number) ^ wanted) - 1) >>> 31) << bit;
    buffer[at] = bits;
  }
}

function packIds({ ids, size }: Dictionary, count: number): void {
  const needed = Math.max(1, 32 - Math.clz32(size - 1));
  // zstd gives common bytes short codes, which works best if no small id straddles two bytes.
  const width = needed > 8 ? needed : 1 << (32 - Math.clz32(needed - 1));
  page.buffer[page.used++] = width;
  if (size === 1) {
    repeatedRun(0, count);
    return;
  }
  startPackedRun(count);
  const { buffer, view, used } = page;
  page.used += Math.ceil(count / 8) * width;
  buffer.fill(0, page.used - width, page.used);
  for (let i = 0, at = used, bits = 0, held = 0; i < count; i++) {
    bits |= (ids[i] as number) << held;
    view.setInt32(at, bits, true);
    held += width;
    at += held >> 3;
    bits >>= held & 24;
    held &= 7;
  }
}
