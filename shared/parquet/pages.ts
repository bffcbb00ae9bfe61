import { Bytes } from '../model/bytes.js';
import { type Encoded, zeroBytes } from './chunks.js';
import type { Dictionary } from './dictionary.js';

// The body of a data page says which rows have a value, and then gives those values or their places in a dictionary.
// Both the flags and the places are written in runs: a number that repeats, or groups of eight packed into bits.

/** An id that repeats less often than this is packed like any other. */
const SHORTEST_RUN = 16;

/** Pages are laid out one at a time, so they share this. */
const page = new Bytes();

/** The body of a chunk's one data page. It is valid until the next call. */
export function dataPage({ states, count, plain, dictionary }: Encoded, rows: number, isBoolean: boolean): Uint8Array {
  page.used = 0;
  page.reserve(64 + (rows >> 2) + (dictionary ? 3 * count : plain.length));
  page.used = 4;
  if (count === 0 || count === rows) repeatedRun(count === 0 ? 0 : 1, 1, rows);
  else {
    startPackedRun(rows);
    packFlags(states, rows, 0);
  }
  page.view.setInt32(0, page.used - 4, true);
  if (isBoolean) packFlags(plain, count, 0xff);
  else if (dictionary) writeIds(dictionary, count);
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

function repeatedRun(value: number, width: number, count: number): void {
  varint(2 * count);
  page.view.setInt32(page.used, value, true);
  page.used += (width + 7) >> 3;
}

const startPackedRun = (count: number) => varint(2 * ((count + 7) >> 3) + 1);

/** A bit for each byte, set where it is zero and then flipped by `flip`. A constant's single byte stands for all. */
function packFlags(bytes: Uint8Array, count: number, flip: number): void {
  const { buffer, used } = page;
  page.used += (count + 7) >> 3;
  if (bytes.length === 1) {
    buffer.fill((bytes[0] === 0 ? 0xff : 0) ^ flip, used, page.used);
    return;
  }
  putFlags(new DataView(bytes.buffer), count, flip, buffer, used);
  if (count % 8 > 0) (buffer[page.used - 1] as number) &= (1 << (count % 8)) - 1;
}

function putFlags(view: DataView, count: number, flip: number, target: Buffer, start: number): void {
  for (let i = 0, at = start; i < count; i += 8) {
    // The product moves the flags of four bytes side by side into the top four bits.
    const low = Math.imul(zeroBytes(view.getInt32(i, true)), 0x00204081) >>> 28;
    const high = Math.imul(zeroBytes(view.getInt32(i + 4, true)), 0x00204081) >>> 28;
    target[at++] = (low | (high << 4)) ^ flip;
  }
}

/** The first place from `from` on, in steps of eight, where an id is repeated often enough. `count` if there is none. */
function findRun(ids: Int32Array, from: number, count: number): number {
  for (let at = from; at + SHORTEST_RUN <= count; at += 8) {
    if (ids[at + SHORTEST_RUN - 1] === ids[at] && endOfRun(ids, at, at + SHORTEST_RUN) === at + SHORTEST_RUN) return at;
  }
  return count;
}

function endOfRun(ids: Int32Array, from: number, to: number): number {
  let end = from;
  while (end < to && ids[end] === ids[from]) end++;
  return end;
}

function writeIds({ ids, size }: Dictionary, count: number): void {
  const needed = Math.max(1, 32 - Math.clz32(size - 1));
  // zstd gives common bytes short codes, which works best if no small id straddles two bytes.
  const width = needed > 8 ? needed : 1 << (32 - Math.clz32(needed - 1));
  page.buffer[page.used++] = width;
  if (size === 1) {
    repeatedRun(0, width, count);
    return;
  }
  // Only the last packed run may end in a group of fewer than eight, so repeats are looked for where a group ends.
  for (let written = 0; written < count; ) {
    const run = findRun(ids, written, count);
    packIds(ids, written, run, width);
    written = endOfRun(ids, run, count);
    if (written > run) repeatedRun(ids[run] as number, width, written - run);
  }
}

function packIds(ids: Int32Array, from: number, to: number, width: number): void {
  if (from === to) return;
  startPackedRun(to - from);
  const { buffer, view, used } = page;
  page.used += ((to - from + 7) >> 3) * width;
  if ((to - from) % 8 > 0) buffer.fill(0, page.used - width, page.used);
  putIds(ids, from, to, width, view, used);
}

function putIds(ids: Int32Array, from: number, to: number, width: number, view: DataView, start: number): void {
  for (let i = from, at = start, bits = 0, held = 0; i < to; i++) {
    bits |= (ids[i] as number) << held;
    view.setInt32(at, bits, true);
    held += width;
    at += held >> 3;
    bits >>= held & 24;
    held &= 7;
  }
}
