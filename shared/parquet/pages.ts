import { Bytes } from '../model/bytes.js';
import { VALUE } from '../model/vector.js';
import type { Encoded } from './chunks.js';

// The body of a data page says which rows have a value, and then gives those values or their places in a dictionary.
// The first and the last are runs: one number many times over, or groups of eight numbers packed into bits.

/** Pages are laid out one at a time, so they share this. */
const page = new Bytes();

/** The body of a chunk's one data page. It is valid until the next call. */
export function dataPage(
  { states, count, values, ids, entries }: Encoded,
  rows: number,
  isBoolean: boolean,
): Uint8Array {
  page.used = 0;
  page.reserve((32 + rows / 8 + (ids || isBoolean ? 2 * count + 16 : values.length)) >>> 0);
  page.used = 4;
  if (count === 0 || count === rows) repeated(count === 0 ? 0 : 1, rows);
  else {
    varint(2 * Math.ceil(rows / 8) + 1);
    packFlags(states, rows, VALUE);
  }
  page.view.setInt32(0, page.used - 4, true);
  if (isBoolean) packFlags(values, count, 1);
  else if (ids) packIds(ids, count, entries);
  else {
    page.buffer.set(values, page.used);
    page.used += values.length;
  }
  return page.buffer.subarray(0, page.used);
}

function varint(value: number): void {
  let rest = value;
  for (; rest > 127; rest >>>= 7) page.buffer[page.used++] = rest | 128;
  page.buffer[page.used++] = rest;
}

function repeated(value: number, count: number): void {
  varint(2 * count);
  page.buffer[page.used++] = value;
}

/** A bit for each byte, set where it equals `wanted`. A single byte stands for all. */
function packFlags(bytes: Uint8Array, count: number, wanted: number): void {
  const { buffer, used } = page;
  page.used += Math.ceil(count / 8);
  if (bytes.length === 1) {
    buffer.fill(bytes[0] === wanted ? 0xff : 0, used, page.used);
    return;
  }
  for (let i = 0, at = used; i < count; at++) {
    let bits = 0;
    // Subtracting one sets the sign only of zero, which spares a branch that could not be predicted.
    for (let bit = 0; bit < 8 && i < count; bit++) bits |= ((((bytes[i++] as number) ^ wanted) - 1) >>> 31) << bit;
    buffer[at] = bits;
  }
}

function packIds(ids: Uint16Array, count: number, entries: number): void {
  let width = 1;
  while (entries > 1 << width) width *= 2;
  page.buffer[page.used++] = width;
  if (entries === 1) {
    repeated(0, count);
    return;
  }
  const groups = Math.ceil(count / 8);
  varint(2 * groups + 1);
  const { buffer, view, used } = page;
  page.used += groups * width;
  buffer.fill(0, page.used - width, page.used);
  for (let i = 0, at = used; i < count; at += 4) {
    let bits = 0;
    for (let bit = 0; bit < 32 && i < count; bit += width) bits |= (ids[i++] as number) << bit;
    view.setInt32(at, bits, true);
  }
}
