import { Bytes, isDigit, mix } from '../model/bytes.js';
import { headerKey } from '../model/names.js';
import type { Block } from '../readers/block.js';
import { KINDS } from '../readers/cells.js';
import { type Numerals, POWERS_OF_TEN, TWO_WAY_COMMA, UNKNOWN, WHOLE, WORD } from '../values/numerals.js';
import { BARE, SILENT } from './labels.js';
import type { RowRules } from './rules.js';
import type { Sums } from './sums.js';
import type { Onlooker, Usual } from './usual.js';

/** A row is surely data, or data that is sparse unless its figures are sums, or has to be decoded and looked at. */
export const [ORDINARY, SPARSE, SUSPECT] = [0, 1, 2];

/**
 * Tells from their bytes which rows of a block are surely ordinary. It decides nothing about the others: it only saves
 * decoding, and so may suspect too many rows but never too few.
 */
export class Screen {
  readonly verdicts: Uint8Array;
  /** For each column, its place among those that are summed, or -1. */
  private readonly sumOf: Int32Array;
  private readonly isFull: Uint8Array;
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
    verdicts.fill(ORDINARY, 0, rows);
    for (const column of usual.figures) this.numerals.scanColumn(column);
    if (!rules.isJson) {
      for (let column = 0; column < width; column++) {
        if (this.sumOf[column] === -1) this.screenText(block, column);
        else this.screenFigures(block, column);
      }
      for (const column of this.nameColumns) this.screenNames(block, column * capacity);
      const countsCells = usual.full.length < 2;
      for (let row = 0; row < rows; row++) {
        if (verdicts[row] === SPARSE) verdicts[row] = this.isBare(block, row) ? SUSPECT : this.screenSparse(block, row);
        else if (countsCells && this.isBare(block, row)) verdicts[row] = SUSPECT;
      }
    }
    const { skipRows, read } = rules.settings;
    // The splitters of text set comments apart themselves.
    const comment = (block.textStarts[0] as number) < 0 ? read.comment : undefined;
    for (let row = 0; row < rows && (skipRows || comment); row++) {
      const text = block.textOf(row);
      if (skipRows?.test(text) || (comment && text.startsWith(comment))) verdicts[row] = SUSPECT;
    }
  }

  private screenFigures(block: Block, column: number): void {
    const { verdicts } = this;
    const { forms } = this.numerals;
    const isFull = this.isFull[column] === 1;
    for (let row = 0, cell = column * block.capacity; row < block.rows; row++, cell++) {
      const form = (forms[cell] as number) & 15;
      if (form >= WHOLE && form < UNKNOWN) continue;
      if (block.isBlank(cell)) {
        if (isFull) verdicts[row] = Math.max(verdicts[row] as number, SPARSE);
      } else if (this.says(block, cell, false) !== SILENT) verdicts[row] = SUSPECT;
    }
  }

  private screenText(block: Block, column: number): void {
    const { verdicts } = this;
    const { starts, ends, bytes } = block;
    const { buffer, view } = bytes;
    const isFull = this.isFull[column] === 1;
    const hasDates = this.usual.kinds[column] === 'date';
    const { labels } = this.onlooker;
    for (let row = 0, cell = column * block.capacity; row < block.rows; row++, cell++) {
      const start = starts[cell] as number;
      const end = ends[cell] as number;
      if (start === end || ((buffer[end - 1] as number) <= 32 && block.isBlank(cell))) {
        if (isFull) verdicts[row] = Math.max(verdicts[row] as number, SPARSE);
      } else if (hasDates) {
        const isFigures = isDigit(buffer[start]) && (isDigit(buffer[end - 1]) || isDigit(buffer[end - 2]));
        if (!isFigures && this.says(block, cell, false) !== SILENT) verdicts[row] = SUSPECT;
      } else if (labels.mayStartAt(view, start) && !isDigit(buffer[end - 1]) && this.says(block, cell, true) >= BARE) {
        verdicts[row] = SUSPECT;
      }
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
      if (this.names.has(nameHash(bytes, start, end))) this.verdicts[row] = SUSPECT;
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
    let [hasFigures, hasWord] = [false, false];
    for (let column = 0, cell = row; column < block.width; column++, cell += block.capacity) {
      if (block.isBlank(cell)) continue;
      const form = this.sumOf[column] === -1 ? WORD : (forms[cell] as number) & 15;
      if (form === UNKNOWN || (form === WORD && this.says(block, cell, false) !== SILENT)) return SUSPECT;
      hasFigures ||= form !== WORD;
      hasWord ||= form === WORD ? isSurelyWord(block, cell) : column === 0;
    }
    return !hasFigures ? ORDINARY : hasWord ? SPARSE : SUSPECT;
  }

  /** False if a sparse row's first figure is not the sum of these rows. */
  mayEqual(row: number, sums: Sums): boolean {
    const { digits, forms, block } = this.numerals;
    for (let index = 0; index < sums.columns.length; index++) {
      const cell = (sums.columns[index] as number) * block.capacity + row;
      const form = (forms[cell] as number) & 15;
      const whole = digits[cell] as number;
      if (form < WHOLE || form >= UNKNOWN || whole === 0) continue;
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
        (packed & 15) >= WHOLE &&
        (packed & 15) <= TWO_WAY_COMMA
      );
    });
  }
}

/** False for all that may stand for no value, such as `n/a`, `tbd` or a dash. */
function isSurelyWord({ bytes, starts, ends, kinds }: Block, cell: number): boolean {
  let start = starts[cell] as number;
  let end = ends[cell] as number;
  while (bytes.buffer[start] === 32) start++;
  while (bytes.buffer[end - 1] === 32) end--;
  const first = bytes.buffer[start] as number;
  if (kinds[cell] === KINDS.error) return false;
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
