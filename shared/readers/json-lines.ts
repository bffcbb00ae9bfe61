import { Ascii, Bytes, isDigit, lastWord, TextIndex } from '../model/bytes.js';
import { Hold } from '../model/hold.js';
import type { Block } from './block.js';
import { Kind } from './cells.js';
import { findByteOrControl } from './delimited.js';
import { objectMembers } from './json-object.js';
import { LIMITS } from './limits.js';
import type { SourceRow } from './source-row.js';
import { lineEnd, type Splitter } from './text.js';

/** The bytes of `true`, `fals` and `null`. */
const [TRUE, FALS, NULL] = [0x65757274, 0x736c6166, 0x6c6c756e];

/** Comment lines above the first object do not make it CSV. They are misshapen rows, unless the entity skips them. */
export const looksLikeJson = (start: string): boolean =>
  /^\s*(((#|\/\/|```)[^\n]*\n\s*)*\{\s*["}]|\[\s*(\{|\]\s*$))/.test(start);

/** Whether a JSON text is one array, and not an object on each line. */
export function isJsonArray(start: string): boolean {
  if (/^\s*\{\s*[\r\n]\s*"/.test(start)) throw new Hold({ kind: 'spread-json' });
  return /^\s*\[/.test(start);
}

/** Puts JSON objects into a block whose columns are the keys that are known so far. */
export class JsonObjects {
  /** A key's number is its column. */
  private readonly keys = new TextIndex();
  private readonly columns: Map<string, number>;
  /** For each column, the last object that had its key. */
  private readonly seenIn: Float64Array;
  /** For each column, the one whose key came next the last time. The last place has the first key's. */
  private readonly successors: Int32Array;
  private objects = 0;

  constructor(header: string[]) {
    const bytes = new Bytes();
    // As it stands between quotes, where it needs no escape but those that JSON demands.
    for (const key of header) this.keys.add(bytes, bytes.addText(JSON.stringify(key).slice(1, -1)), bytes.used);
    this.columns = new Map(header.map((key, column) => [key, column]));
    this.seenIn = new Float64Array(header.length);
    this.successors = new Int32Array(header.length + 1);
  }

  /** Adds the object that the block's bytes have from `start` to `end`, or a misfit if they have anything else. */
  add(block: Block, line: number, start: number, end: number): void {
    if (this.addUsual(block, start) === end) block.startRow(line, start, end);
    else this.addAny(block, line, start, end);
  }

  /** A splitter for an object on each line. */
  readonly split: Splitter = (window, block, toLine) => {
    while (!block.isFull && window.at < window.end && window.line < toLine) {
      const { at, line } = window;
      let end = this.addUsual(block, at);
      const { buffer } = window.bytes;
      if (buffer[end] === Ascii.lineFeed || buffer[end] === Ascii.carriageReturn) block.startRow(line, at, end);
      else {
        end = lineEnd(buffer, at);
        if (end - at <= LIMITS.rowBytes) this.addAny(block, line, at, end);
      }
      window.pass(end);
    }
  };

  /** Fills the next row from a flat object with known keys, and gives where that ends, or -1. This is the hot loop. */
  private addUsual(block: Block, start: number): number {
    const { starts, ends, kinds, capacity, width, rows: row, bytes } = block;
    const { seenIn, successors } = this;
    const object = ++this.objects;
    let { buffer, view } = bytes;
    if (buffer[start] !== Ascii.openBrace || width === 0) return -1;
    let at = start;
    let column = width;
    let filled = 0;
    do {
      if (buffer[++at] === Ascii.space) at++;
      if (buffer[at++] !== Ascii.quote) return -1;
      const previous = column;
      column = successors[previous] as number;
      let length = this.keyAt(view, at, column);
      if (length < 0 || buffer[at + length] !== Ascii.quote) {
        length = findByteOrControl(view, at, 0x22222222) - at;
        column = buffer[at + length] === Ascii.quote ? this.keys.find(bytes, at, at + length) : -1;
        if (column < 0) return -1;
        successors[previous] = column;
      }
      at += length + 1;
      if (seenIn[column] === object || buffer[at++] !== Ascii.colon) return -1;
      seenIn[column] = object;
      filled++;
      if (buffer[at] === Ascii.space) at++;

      const cell = column * capacity + row;
      const first = buffer[at] as number;
      let from = at;
      let to = at;
      let kind: number = Kind.text;
      if (first === Ascii.quote) {
        from = ++at;
        at = endOfPlainString(view, at);
        to = at++;
        if (buffer[to] !== Ascii.quote) {
          at = this.addEscaped(bytes, from);
          if (at < 0) return -1;
          [from, to, buffer, view] = [this.escapedStart, bytes.used, bytes.buffer, bytes.view];
        }
      } else if (first === Ascii.minus || isDigit(first)) {
        kind = Kind.number;
        to = at = endOfNumber(buffer, at);
        if (at < 0) return -1;
      } else {
        const word = view.getInt32(at, true);
        if (word === TRUE || word === NULL) at += 4;
        else if (word === FALS && buffer[at + 4] === 101) at += 5;
        else return -1;
        if (word !== NULL) to = at;
      }
      starts[cell] = from;
      ends[cell] = to;
      kinds[cell] = kind;
    } while (buffer[at] === Ascii.comma);
    if (buffer[at] !== Ascii.closeBrace) return -1;
    for (let absent = 0; filled < width; absent++) {
      if (seenIn[absent] === object) continue;
      const cell = absent * capacity + row;
      starts[cell] = ends[cell] = kinds[cell] = 0;
      filled++;
    }
    return at + 1;
  }

  /** The length of a column's key if the bytes start with it, and else -1. */
  private keyAt(view: DataView, start: number, column: number): number {
    const own = this.keys.texts.view;
    const offset = (this.keys.offsets[column] as number) + 4;
    const length = own.getInt32(offset - 4, true);
    let at = 0;
    // A key has no line end, so the comparison stops within the window.
    for (; at + 4 <= length; at += 4)
      if (own.getInt32(offset + at, true) !== view.getInt32(start + at, true)) return -1;
    return at === length || lastWord(own, offset + at, offset + length) === lastWord(view, start + at, start + length)
      ? length
      : -1;
  }

  private escapedStart = 0;

  /** Appends the value of a string that has escapes, and gives where the string ends, or -1. */
  private addEscaped(bytes: Bytes, start: number): number {
    const { buffer } = bytes;
    let end = start;
    for (; buffer[end] !== Ascii.quote; end++) {
      if (buffer[end] === Ascii.backslash) end++;
      if ((buffer[end] as number) < Ascii.space) return -1;
    }
    try {
      const text: string = JSON.parse(bytes.text(start - 1, end + 1));
      if (/\p{Surrogate}/u.test(text)) return -1;
      this.escapedStart = bytes.addText(text);
      return end + 1;
    } catch {
      return -1;
    }
  }

  private addAny(block: Block, line: number, start: number, end: number): void {
    const text = block.bytes.text(start, end);
    const found = text.trim() === '' ? {} : this.cellsOf(text);
    if (Array.isArray(found)) block.addRow(line, found, start, end);
    else block.addMisfit({ line, text, cells: [], ...found });
  }

  /** An object's cells, or why it has none. */
  private cellsOf(text: string): string[] | Pick<SourceRow, 'problem' | 'newColumns'> {
    const notJson = (message: string) => ({ problem: { code: 'not-json', message } });
    let members: string[];
    try {
      members = objectMembers(text);
    } catch (error) {
      if (error instanceof SyntaxError) return notJson(error.message);
      throw error;
    }
    const cells: string[] = [];
    const newColumns: string[] = [];
    let hasTwins = false;
    for (let at = 0; at < members.length; at += 2) {
      const column = this.columns.get(members[at] as string);
      if (column === undefined) newColumns.push(members[at] as string);
      else {
        hasTwins ||= cells[column] !== undefined;
        cells[column] = members[at + 1] as string;
      }
    }
    if (newColumns.length > 0) return { newColumns };
    return hasTwins ? notJson('the object has the same key twice') : cells;
  }
}

/** The first quote, backslash or line end. */
function endOfPlainString(view: DataView, from: number): number {
  for (let at = from; ; at += 4) {
    const word = view.getInt32(at, true);
    const [quotes, slashes] = [word ^ 0x22222222, word ^ 0x5c5c5c5c];
    const zeros = ((quotes - 0x01010101) & ~quotes) | ((slashes - 0x01010101) & ~slashes);
    const found = (zeros | ((word - 0x0e0e0e0e) & ~word)) & 0x80808080;
    if (found !== 0) return at + ((31 - Math.clz32(found & -found)) >> 3);
  }
}

/** -1 if it is not written as JSON demands. */
function endOfNumber(buffer: Buffer, start: number): number {
  let at = buffer[start] === Ascii.minus ? start + 1 : start;
  if (!isDigit(buffer[at])) return -1;
  if (buffer[at++] !== Ascii.zero) while (isDigit(buffer[at])) at++;
  if (buffer[at] === Ascii.point) {
    if (!isDigit(buffer[++at])) return -1;
    while (isDigit(buffer[at])) at++;
  }
  if (((buffer[at] as number) | 32) !== 101) return at;
  at += buffer[at + 1] === Ascii.minus || buffer[at + 1] === 43 ? 2 : 1;
  if (!isDigit(buffer[at])) return -1;
  while (isDigit(buffer[at])) at++;
  return at;
}
