import { Bytes, isDigit, mix } from '../model/bytes.js';
import { headerKey } from '../model/names.js';
import type { Block } from '../readers/block.js';
import { Kind } from '../readers/cells.js';
import { Form, type Numerals, POWERS_OF_TEN } from '../values/numerals.js';
import { FIRST_PAIRS, Says } from './labels.js';
import type { RowRules } from './rules.js';
import type { Sums } from './sums.js';
import type { Onlooker, Usual } from './usual.js';

/** A row is surely data, or data that is sparse unless its figures are sums, or has to be decoded and looked at. */
export enum Seen {
  ordinary,
  sparse,
  suspect,
}

/**
 * Tells from their bytes which rows of a block are surely ordinary. It decides nothing about the others: it only saves
 * decoding, and so may suspect too many rows but never too few.
 */
export class Screen {
  readonly verdicts: Uint8Array;
  /** For each column, its place among those that are summed, or -1. */
  private readonly sumOf: Int32Array;
  private readonly isFull: Uint8Array;
  private readonly listed: Int32Array;
  /** The columns in which a header would show first, and what its names there would hash to. */
  private readonly nameColumns: number[];
  private readonly names: Set<number>;
  private readonly nameStarts = new Uint8Array(256);

  constructor(
    private readonly rules: RowRules,
    private readonly usual: Usual,
    private readonly onlooker: Onlooker,
    private readonly numerals: Numerals,
  ) {
    const { width, header, headerRows } = rules.frame;
    this.verdicts = new Uint8Array(numerals.block.capacity);
    this.listed = new Int32Array(numerals.block.capacity + 1);
    this.sumOf = new Int32Array(width).fill(-1);
    for (const [index, column] of usual.figures.entries()) this.sumOf[column] = index;
    this.isFull = new Uint8Array(width);
    for (const column of usual.full) this.isFull[column] = 1;

    const firstNames = headerRows.map((names) => Math.max(0, names.findIndex(Boolean)));
    const names = [
      ...(header ?? []),
      ...(headerRows.at(-1) ?? []),
      ...firstNames.map((at, row) => headerRows[row]?.[at]),
    ];
    const bytes = new Bytes();
    this.nameColumns = names.length > 0 ? [...new Set([0, ...firstNames])].filter((column) => column < width) : [];
    this.names = new Set(names.flatMap((name) => (name ? nameHash(bytes, bytes.addText(name), bytes.used) : [])));
    const firsts = new Set(names.map((name) => headerKey(name ?? '')[0]));
    for (let byte = 0; byte < 256; byte++) {
      const first = byte < 128 ? headerKey(String.fromCharCode(byte)) : '';
      this.nameStarts[byte] = first === '' || firsts.has(first) ? 1 : 0;
    }
  }

  /** Sets the verdicts, and scans the columns of figures. */
  screen(block: Block): void {
    const { verdicts, rules, usual } = this;
    const { rows, capacity, width } = block;
    verdicts.fill(Seen.ordinary, 0, rows);
    for (const column of usual.figures) this.numerals.scanColumn(column);
    if (!rules.isJson) {
      for (let column = 0; column < width; column++) this.screenColumn(block, column);
      for (const column of this.nameColumns) this.screenNames(block, column * capacity);
      if (usual.full.length < 2) this.screenBare(block);
      for (
        let row = verdicts.indexOf(Seen.sparse);
        row >= 0 && row < rows;
        row = verdicts.indexOf(Seen.sparse, row + 1)
      ) {
        verdicts[row] = this.isBare(block, row) ? Seen.suspect : this.screenSparse(block, row);
      }
    }
    const { skipRows, read } = rules.settings;
    // The splitters of text set comments apart themselves.
    const comment = (block.textStarts[0] as number) < 0 ? read.comment : undefined;
    if (skipRows || comment) this.screenSettings(block, skipRows, comment);
  }

  private screenSettings(block: Block, skipRows?: RegExp, comment?: string): void {
    for (let row = 0; row < block.rows; row++) {
      const text = block.textOf(row);
      if (skipRows?.test(text) || (comment && text.startsWith(comment))) this.verdicts[row] = Seen.suspect;
    }
  }

  private screenBare(block: Block): void {
    for (let row = 0; row < block.rows; row++) if (this.isBare(block, row)) this.verdicts[row] = Seen.suspect;
  }

  private screenColumn(block: Block, column: number): void {
    const { listed, verdicts } = this;
    const base = column * block.capacity;
    const isFull = this.isFull[column] === 1;
    const isText = this.sumOf[column] === -1 && this.usual.kinds[column] !== 'date';
    const count =
      this.sumOf[column] === -1
        ? (isText ? listTexts : listNonDates)(block, base, +isFull, listed)
        : listNonNumbers(this.numerals.forms, base, block.rows, +isFull, listed);
    for (let at = 0; at < count; at++) {
      const row = listed[at] as number;
      if (!block.isBlank(base + row)) {
        if (this.says(block, base + row, isText) >= (isText ? Says.bare : Says.worded)) verdicts[row] = Seen.suspect;
      } else if (isFull && verdicts[row] === Seen.ordinary) verdicts[row] = Seen.sparse;
    }
  }

  private says({ bytes, starts, ends }: Block, cell: number, firstWordOnly: boolean): number {
    return this.onlooker.labels.in(bytes, starts[cell] as number, ends[cell] as number, firstWordOnly);
  }

  private screenNames({ bytes, starts, ends, rows }: Block, base: number): void {
    const { buffer } = bytes;
    for (let row = 0; row < rows; row++) {
      let start = starts[base + row] as number;
      const end = ends[base + row] as number;
      while (start < end && buffer[start] === 32) start++;
      if (start === end || !this.nameStarts[buffer[start] as number]) continue;
      if (this.names.has(nameHash(bytes, start, end))) this.verdicts[row] = Seen.suspect;
    }
  }

  /** Whether a row is blank, or has only what may be a note. */
  private isBare(block: Block, row: number): boolean {
    let only = -1;
    for (let column = 0, cell = row; column < block.width; column++, cell += block.capacity) {
      if (block.isBlank(cell)) continue;
      if (only >= 0) return false;
      only = cell;
    }
    if (only < 0) return true;
    if (this.usual.filled < 2) return false;
    const { buffer } = block.bytes;
    for (let at = block.starts[only] as number; at < (block.ends[only] as number); at++) {
      const byte = buffer[at] as number;
      if (byte <= 32 || byte === 42 || byte === 58 || byte >= 128) return true;
    }
    return false;
  }

  /** A row with a gap is merely sparse if it has figures, and a word that is no label. */
  private screenSparse(block: Block, row: number): number {
    const { forms } = this.numerals;
    let hasFigures = false;
    let hasWord = false;
    for (let column = 0, cell = row; column < block.width; column++, cell += block.capacity) {
      if (block.isBlank(cell)) continue;
      const form = this.sumOf[column] === -1 ? Form.word : (forms[cell] as number) & 15;
      if (form === Form.unknown || (form === Form.word && this.says(block, cell, false) !== Says.nothing))
        return Seen.suspect;
      hasFigures ||= form !== Form.word;
      hasWord ||= form === Form.word ? isSurelyWord(block, cell) : column === 0;
    }
    return !hasFigures ? Seen.ordinary : hasWord ? Seen.sparse : Seen.suspect;
  }

  /** False if a sparse row's first figure is not the sum of these rows. */
  mayEqual(row: number, sums: Sums): boolean {
    const { digits, forms, block } = this.numerals;
    for (let index = 0; index < sums.columns.length; index++) {
      const cell = (sums.columns[index] as number) * block.capacity + row;
      const form = (forms[cell] as number) & 15;
      const whole = digits[cell] as number;
      if (form < Form.whole || form >= Form.unknown || whole === 0) continue;
      const value = whole / (POWERS_OF_TEN[((forms[cell] as number) >> 4) & 15] as number);
      const equals = (sum: number) => sums.equals(sum, value) || sums.equals(sum, whole);
      return equals(2 * index) || equals(2 * index + 1);
    }
    return false;
  }

  /** Whether a row has a plain number where the table has numbers, and so is no header. */
  hasValue(row: number): boolean {
    const { forms, block } = this.numerals;
    return this.usual.figures.some((column) => {
      const packed = forms[column * block.capacity + row] as number;
      return (
        this.usual.kinds[column] === 'number' &&
        packed < 256 &&
        (packed & 15) >= Form.whole &&
        (packed & 15) <= Form.typed
      );
    });
  }
}

// These three list the rows in which a column's cell may be a label or, if `isFull` is 1, is empty, and count them.

function listNonNumbers(forms: Uint16Array, base: number, rows: number, isFull: number, listed: Int32Array): number {
  const wanted = (1 << Form.unknown) | (1 << Form.word) | (isFull << Form.empty);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    listed[count] = row;
    count += (wanted >> ((forms[base + row] as number) & 15)) & 1;
  }
  return count;
}

function listTexts({ starts, ends, bytes, rows }: Block, base: number, isFull: number, listed: Int32Array): number {
  const { view } = bytes;
  const pairs = FIRST_PAIRS;
  let count = 0;
  for (let row = 0; row < rows; row++) {
    const start = starts[base + row] as number;
    const end = ends[base + row] as number;
    listed[count] = row;
    // A label that stands alone does not end in a digit.
    if (start === end) count += isFull;
    else if (pairs[view.getUint16(start, true)] === 1 && !isDigit(view.getUint8(end - 1))) count++;
  }
  return count;
}

function listNonDates({ starts, ends, bytes, rows }: Block, base: number, isFull: number, listed: Int32Array): number {
  const { buffer } = bytes;
  let count = 0;
  for (let row = 0; row < rows; row++) {
    const start = starts[base + row] as number;
    const end = ends[base + row] as number;
    listed[count] = row;
    if (start === end) count += isFull;
    else if (end - start < 2 || !isDigit(buffer[start]) || !(isDigit(buffer[end - 1]) || isDigit(buffer[end - 2])))
      count++;
  }
  return count;
}

/** False for all that may stand for no value, such as `n/a`, `tbd` or a dash. */
function isSurelyWord({ bytes, starts, ends, kinds }: Block, cell: number): boolean {
  let start = starts[cell] as number;
  let end = ends[cell] as number;
  while (bytes.buffer[start] === 32) start++;
  while (bytes.buffer[end - 1] === 32) end--;
  const first = bytes.buffer[start] as number;
  if (kinds[cell] === Kind.error) return false;
  if (first >= 128) return first > 0xc2 && (first < 0xe1 || (first > 0xe3 && first < 0xef));
  const letter = String.fromCharCode(first | 32);
  return isDigit(first) || (letter >= 'a' && letter <= 'z' && (end - start > 7 || !'nuti'.includes(letter)));
}

const HASHED_BYTES = 200;
/** By code point, its part in `headerKey` as a number, 0 if it has none, and -1 until that is known. */
let folded: Int32Array | undefined;

/** The same for all that have the same `headerKey`. */
function nameHash({ buffer }: Bytes, start: number, end: number): number {
  folded ??= new Int32Array(0x10000).fill(-1);
  let hash = 0;
  for (let at = start; at < end && at < start + HASHED_BYTES; ) {
    const lead = buffer[at] as number;
    const size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    let code = size === 1 ? lead : lead & (0x7f >> size);
    for (let next = 1; next < size; next++) code = (code << 6) | ((buffer[at + next] as number) & 0x3f);
    at += size;
    if (size === 4) continue;
    if (folded[code] === -1) {
      // Accents may come apart from their letters, and ß may come as ss.
      const key = headerKey(String.fromCharCode(code)).normalize('NFD').replace(/\p{M}/gu, '').replace('ς', 'σ');
      folded[code] = key.length > 1 ? (key.charCodeAt(1) << 16) | key.charCodeAt(0) : key.charCodeAt(0) || 0;
    }
    for (let key = folded[code] as number; key !== 0; key >>>= 16) hash = mix(hash, key & 0xffff);
  }
  return hash;
}
