import { Bytes, grown, hashOf, lastWord, mix, TextIndex } from '../model/bytes.js';
import { stateOf } from '../model/problems.js';
import { NULL, VALUE, Vector } from '../model/vector.js';
import type { Block } from '../readers/block.js';
import { KINDS } from '../readers/cells.js';
import type { Numerals } from './numerals.js';
import { isValue, type Reading, type Style, type ValueReader } from './reader.js';
import { type Clue, clueIn } from './styles.js';

/** The cells that a column reads in one block: number `base + offsets[row]` for each of `count` rows. */
export interface Cells {
  block: Block;
  numerals: Numerals;
  base: number;
  offsets: Int32Array;
  count: number;
}

/** The full reading of a cell, kept for the next cell with the same bytes. */
export interface Known {
  reading: Reading;
  clue: Clue | undefined;
}

export interface ColumnSettings {
  reader: ValueReader;
  style: Style;
  /** Whether a cell that reads two ways is bad, since no evidence covers it. */
  refusesGuesses?(cell: string): boolean;
  /** Where a row's cell stands. Left out if no clues are wanted. */
  placeOf?(row: number): Pick<Clue, 'line' | 'column'>;
}

const MOST_KNOWN = 32_768;
const LONGEST_KNOWN = 200;
const NO_BYTES = new Bytes(0);
const NO_ROWS = new Int32Array(0);

/**
 * Reads a column's cells into a vector. A subclass has a loop over the bytes for the usual spellings of its type. Every
 * cell that the loop misses goes to the full reading, so an odd cell costs time and never correctness.
 */
export class ColumnReader {
  readonly vector: Vector;
  /** How many cells of the last block had a problem. */
  problems = 0;
  /** What the cells so far show of the column's style. Several may say the same. */
  readonly clues: Clue[] = [];
  protected misses = NO_ROWS;
  protected missCount = 0;
  /** By first byte, a bit for each length that a spelling under `nulls` or `map` has. */
  protected readonly replaced: Int32Array | undefined;
  protected readonly readsEmpty: boolean;
  private index?: TextIndex;
  private known: Known[] = [];
  private cluesByKind?: Map<string, Clue>;

  constructor(protected readonly settings: ColumnSettings) {
    const { rules, replacements } = settings.reader;
    this.vector = new Vector(rules.type === 'string', NO_BYTES);
    this.readsEmpty = Boolean(replacements.get(''));
    for (const spelling of replacements.keys()) {
      const bytes = Buffer.from(spelling);
      this.replaced ??= new Int32Array(256);
      if (bytes.length > 0) (this.replaced[bytes[0] as number] as number) |= 1 << bytes.length;
    }
  }

  read(cells: Cells): void {
    const { block, base, offsets, count } = cells;
    this.vector.bytes = block.bytes;
    this.vector.reset(count);
    this.misses = grown(this.misses, count);
    this.missCount = this.problems = 0;
    this.readUsual(cells);
    for (let miss = 0; miss < this.missCount; miss++) {
      const row = this.misses[miss] as number;
      this.readMissed(cells, row, base + (offsets[row] as number));
    }
  }

  protected readUsual({ count }: Cells): void {
    for (let row = 0; row < count; row++) this.misses[row] = row;
    this.missCount = count;
  }

  protected readMissed({ block }: Cells, row: number, cell: number): void {
    const [start, end] = [block.starts[cell] as number, block.ends[cell] as number];
    let known: Known;
    if (end - start > LONGEST_KNOWN) known = this.readInFull(block.cell(cell), row);
    else {
      const id = this.idOf(block.bytes, start, end, block.kinds[cell] as number);
      known = this.known[id] ?? this.readInFull(block.cell(cell), row);
      this.known[id] = known;
    }
    if (known.clue) this.count(known.clue, block, cell, row);
    this.set(row, known.reading);
  }

  private idOf(bytes: Bytes, start: number, end: number, kind: number): number {
    this.index ??= new TextIndex();
    if (this.index.count === MOST_KNOWN) {
      this.index.clear();
      this.known = [];
    }
    return this.index.add(bytes, start, end, hashOf(bytes.view, start, end) ^ kind);
  }

  protected readInFull(cell: string, row: number): Known {
    const { reader, style, refusesGuesses } = this.settings;
    const reading = refusesGuesses?.(cell) ? ({ problem: 'two-readings' } as const) : reader.read(cell, style);
    const isUnreadable = !isValue(reading) && (!reading || /^not-a-/.test(reading.problem));
    return { reading, clue: isUnreadable ? undefined : this.clueOf(cell, row) };
  }

  /** The column's clue of this cell's kind, whose count the caller raises. */
  protected clueOf(cell: string, row: number): Clue | undefined {
    const { reader, placeOf } = this.settings;
    const found = placeOf && clueIn(cell, reader);
    if (!found) return undefined;
    const kind = `${found.readings}${found.currency ?? ''}`;
    this.cluesByKind ??= new Map();
    const clue = this.cluesByKind.get(kind) ?? { ...found, ...placeOf(row) };
    if (!this.cluesByKind.has(kind)) this.clues.push(clue);
    this.cluesByKind.set(kind, clue);
    return clue;
  }

  /** A missed cell is read after the block's others, though it may lie above the first of its kind among them. */
  protected count(clue: Clue, block: Block, cell: number, row: number): void {
    clue.count++;
    if (clue.line >= (block.lines[0] as number)) this.keepFirst(clue, block, cell, row);
  }

  protected keepFirst(clue: Clue, block: Block, cell: number, row: number): void {
    const place = this.settings.placeOf?.(row);
    if (place && (place.line - clue.line || (place.column ?? 0) - (clue.column ?? 0)) < 0)
      Object.assign(clue, place, { example: block.cell(cell) });
  }

  protected set(row: number, reading: Reading): void {
    if (typeof reading === 'string') this.vector.setText(row, reading);
    else if (isValue(reading)) this.vector.setNumber(row, reading);
    else if (reading === null) this.vector.states[row] = NULL;
    else {
      this.vector.states[row] = stateOf(reading.problem);
      this.problems++;
    }
  }
}

/** Whether `nulls` or `map` may have this trimmed text. */
export const mayBeReplaced = (replaced: Int32Array | undefined, buffer: Buffer, start: number, end: number): boolean =>
  replaced !== undefined && ((replaced[buffer[start] as number] as number) & (1 << (end - start))) !== 0;

/** The bytes of `true` and `fals`, in lower case. */
const [TRUE, FALS, LOWER_CASE] = [0x65757274, 0x736c6166, 0x20202020];

export class BooleanReader extends ColumnReader {
  protected override readUsual({ block, base, offsets, count }: Cells): void {
    const { starts, ends, kinds } = block;
    const { buffer, view } = block.bytes;
    const { states, numbers } = this.vector;
    const { misses } = this;
    const isPlain = this.replaced === undefined;
    let missCount = 0;
    for (let row = 0; row < count; row++) {
      const cell = base + (offsets[row] as number);
      const start = starts[cell] as number;
      const length = (ends[cell] as number) - start;
      const word = view.getInt32(start, true) | LOWER_CASE;
      const isTrue = length === 4 && word === TRUE;
      const isFalse = length === 5 && word === FALS && ((buffer[start + 4] as number) | 32) === 101;
      states[row] = length === 0 ? NULL : VALUE;
      numbers[row] = isTrue ? 1 : 0;
      if (!(isPlain && (isTrue || isFalse || length === 0)) || kinds[cell] === KINDS.error) misses[missCount++] = row;
    }
    this.missCount = missCount;
  }
}

const SPACE = 32;
const HIGH_BITS = 0x80808080 | 0;

/** Text is taken where it lies, unless trimming or composing it could do more than drop plain spaces. */
export class TextReader extends ColumnReader {
  protected override readUsual({ block, base, offsets, count }: Cells): void {
    const { starts, ends, kinds } = block;
    const { buffer, view } = block.bytes;
    const { states, starts: valueStarts, ends: valueEnds, hashes } = this.vector;
    const { misses, replaced, readsEmpty } = this;
    const trims = !this.settings.reader.keepsSpaces;
    let missCount = 0;
    for (let row = 0; row < count; row++) {
      const cell = base + (offsets[row] as number);
      let start = starts[cell] as number;
      let end = ends[cell] as number;
      if (trims) {
        while (start < end && buffer[end - 1] === SPACE) end--;
        while (start < end && buffer[start] === SPACE) start++;
      }
      if (kinds[cell] === KINDS.error || (start === end && readsEmpty)) {
        misses[missCount++] = row;
        continue;
      }
      if (start === end) {
        states[row] = NULL;
        continue;
      }
      let hash = end - start;
      let bits = 0;
      let at = start;
      for (; at + 4 <= end; at += 4) {
        const word = view.getInt32(at, true);
        bits |= word;
        hash = mix(hash, word);
      }
      if (at < end) {
        const word = lastWord(view, at, end);
        bits |= word;
        hash = mix(hash, word);
      }
      states[row] = VALUE;
      valueStarts[row] = start;
      valueEnds[row] = end;
      hashes[row] = hash;
      if (
        (buffer[start] as number) < SPACE ||
        (buffer[end - 1] as number) < SPACE ||
        ((bits & HIGH_BITS) !== 0 && !isClean(buffer, start, end)) ||
        mayBeReplaced(replaced, buffer, start, end)
      )
        misses[missCount++] = row;
    }
    this.missCount = missCount;
  }
}

const [UNSEEN, STABLE, WHITE, UNSTABLE] = [0, 1, 2, 3];
/** By code point, filled in as characters are met. */
const characters = new Uint8Array(0x20000);

function natureOf(code: number): number {
  const character = String.fromCodePoint(code);
  if (/[\s\u0085\u200b]/.test(character) && character.normalize('NFC') === character) return WHITE;
  // Marks and Hangul's letters join the character before them, as do some letters of rare scripts.
  const joins = /[\p{M}\u1100-\u11ff\u{10000}-\u{1efff}]/u.test(character);
  return joins || character.normalize('NFC') !== character ? UNSTABLE : STABLE;
}

/** Whether UTF-8 text is composed as it stands, and has no white space of Unicode's at either end. */
function isClean(buffer: Buffer, start: number, end: number): boolean {
  for (let at = start; at < end; ) {
    const lead = buffer[at] as number;
    const size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (size > 1) {
      let code = lead & (0x7f >> size);
      for (let next = 1; next < size; next++) code = (code << 6) | ((buffer[at + next] as number) & 0x3f);
      if (code >= characters.length) return false;
      if (characters[code] === UNSEEN) characters[code] = natureOf(code);
      const nature = characters[code];
      if (nature === UNSTABLE || (nature === WHITE && (at === start || at + size === end))) return false;
    }
    at += size;
  }
  return true;
}

/** Counts the cells of a loop by their kind. The full reading says what each kind shows, from its first cell. */
export abstract class StyledReader extends ColumnReader {
  protected readonly tally = new Int32Array(256);
  protected readonly firstRows = new Int32Array(256);
  private readonly clueOfKind = new Map<number, Clue | undefined>();

  protected countTally({ block, base, offsets }: Cells, kinds: number): void {
    for (let kind = 1; kind < kinds; kind++) {
      const count = this.tally[kind] as number;
      if (count === 0) continue;
      this.tally[kind] = 0;
      if (!this.clueOfKind.has(kind)) {
        const row = this.firstRows[kind] as number;
        const cell = base + (offsets[row] as number);
        const first = this.clueOf(block.cell(cell), row);
        if (first) this.keepFirst(first, block, cell, row);
        this.clueOfKind.set(kind, first);
      }
      const clue = this.clueOfKind.get(kind);
      if (clue) clue.count += count;
    }
  }
}
