import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import type { ColumnStats, ParquetFile } from '../engine/parquet.js';
import { Bytes } from '../model/bytes.js';
import type { Column } from '../model/column.js';
import { printValue } from '../model/print.js';
import { State, Vector } from '../model/vector.js';
import { type Chunk, type Encoded, NumberChunk, TextChunk } from './chunks.js';
import {
  type Bound,
  footer,
  MAGIC,
  type PageKind,
  pageHeader,
  physicalType,
  type RowGroup,
  type StoredChunk,
} from './format.js';
import { dataPage } from './pages.js';
import { type Compress, loadZstd } from './zstd.js';

/** A row group is held in memory until it reaches one of these. */
const GROUP = { rows: 262_144, cells: 4_000_000, textBytes: 16 * 2 ** 20 };
/** Smaller pieces of the file are gathered, and written together. */
const WRITE_BYTES = 2 ** 18;

interface Output extends Column {
  /** Its place among the columns. */
  at: number;
  chunk: Chunk;
  /** The one value of a constant column. */
  constant: Encoded | undefined;
}

/** Writes batches of typed vectors to one Parquet file. */
export class ParquetWriter {
  private readonly outputs: Output[];
  private readonly varying: Output[];
  private readonly groups: RowGroup[] = [];
  private readonly groupRows: number;
  /** These two count the row group that is being gathered. */
  private rows = 0;
  private textBytes = 0;
  private descriptor: number | undefined;
  private readonly unwritten = new Bytes();
  private size = 0;

  /**
   * `constants` are the columns with one value in every row, given as a `Vector` would hold it. They take no vector.
   * A file that `isTransient` is read once and removed, so no time is spent on making it small.
   */
  static async open(
    path: string,
    columns: readonly Column[],
    constants: Record<string, string | number | null> = {},
    { isTransient = false } = {},
  ): Promise<ParquetWriter> {
    return new ParquetWriter(path, columns, constants, isTransient ? undefined : await loadZstd());
  }

  private constructor(
    private readonly path: string,
    columns: readonly Column[],
    constants: Record<string, string | number | null>,
    private readonly compress: Compress | undefined,
  ) {
    this.outputs = columns.map(({ name, type }, at) => {
      const chunk = type === 'string' ? new TextChunk() : new NumberChunk(physicalType(type));
      const constant = Object.hasOwn(constants, name) ? encodeConstant(chunk, constants[name] ?? null) : undefined;
      return { name, type, at, chunk, constant };
    });
    this.varying = this.outputs.filter(({ constant }) => !constant);
    this.groupRows = Math.min(GROUP.rows, Math.ceil(GROUP.cells / this.varying.length));
  }

  /**
   * Copies the first `count` of `rows`, which must be strictly ascending, from each column's vector.
   * A column without a vector is null in these rows, unless it is constant.
   */
  append(vectors: readonly (Vector | undefined)[], rows: Int32Array, count: number): void {
    const { varying } = this;
    // A transient file has one batch.
    const expectedRows = this.compress ? this.groupRows : count;
    for (let from = 0, step = count; from < count; ) {
      const to = Math.min(count, from + step, from + this.groupRows - this.rows);
      let textBytes = 0;
      for (const { chunk, at } of varying) textBytes += chunk.offer(vectors[at], rows, from, to);
      // Many rows can share one long text, so a batch may be far larger than the bytes that it came in.
      if (textBytes > GROUP.textBytes / 4 && to - from > 1) {
        step = (to - from) >> 1;
        continue;
      }
      for (const { chunk, at } of varying) chunk.accept(vectors[at], to - from, expectedRows);
      this.rows += to - from;
      this.textBytes += textBytes;
      if (this.rows === this.groupRows || this.textBytes >= GROUP.textBytes) this.writeGroup();
      from = to;
      step = Math.min(count, 2 * step);
    }
  }

  /** Completes the file. With no rows, there is none. Further rows would start it anew, in the same buffers. */
  close(): ParquetFile | undefined {
    const { path, outputs, groups } = this;
    try {
      if (this.rows > 0) this.writeGroup();
      if (groups.length === 0) return undefined;
      this.write(footer(outputs, groups, this.compress ? 'ZSTD' : 'UNCOMPRESSED'));
      this.flush();
    } catch (error) {
      this.abort();
      throw error;
    }
    this.release();
    const stats = Object.fromEntries(outputs.map((output) => [output.name, statsOf(output, groups)]));
    const file = { path, size: this.size, rows: groups.reduce((sum, { rows }) => sum + rows, 0), stats };
    this.size = groups.length = 0;
    return file;
  }

  /** Removes an unfinished file. After `close`, it does nothing. */
  abort(): void {
    if (this.descriptor === undefined) return;
    this.release();
    rmSync(this.path, { force: true });
  }

  private release(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    closeSync(descriptor as number);
  }

  private writeGroup(): void {
    if (this.size === 0) this.write(MAGIC);
    this.groups.push({ rows: this.rows, chunks: this.outputs.map((output) => this.writeChunk(output)) });
    this.rows = this.textBytes = 0;
  }

  private writeChunk({ type, chunk, constant }: Output): StoredChunk {
    const { rows, size: start } = this;
    const encoded = constant
      ? { ...constant, count: constant.count * rows, nans: constant.nans * rows }
      : chunk.take(this.compress !== undefined);
    const { dictionary, count, nans, min, max } = encoded;
    let size = dictionary ? this.writePage('dictionary', dictionary.values, dictionary.size) : 0;
    const dataStart = this.size;
    size += this.writePage(dictionary ? 'ids' : 'plain', dataPage(encoded, rows, type === 'boolean'), rows);
    return { start, dataStart, end: this.size, size, count, nans, min, max };
  }

  /** Gives the page's size before compression. */
  private writePage(kind: PageKind, body: Uint8Array, count: number): number {
    const stored = this.compress?.(body) ?? body;
    const header = pageHeader(kind, count, body.length, stored.length);
    this.write(header);
    this.write(stored);
    return header.length + body.length;
  }

  private write(bytes: Uint8Array): void {
    const { unwritten } = this;
    this.size += bytes.length;
    if (unwritten.used + bytes.length > WRITE_BYTES) {
      writeFileSync(this.flush(), bytes);
      return;
    }
    unwritten.reserve(bytes.length);
    unwritten.buffer.set(bytes, unwritten.used);
    unwritten.used += bytes.length;
  }

  private flush(): number {
    this.descriptor ??= openSync(this.path, 'w');
    writeFileSync(this.descriptor, this.unwritten.buffer.subarray(0, this.unwritten.used));
    this.unwritten.used = 0;
    return this.descriptor;
  }
}

/** A constant is a dictionary with one entry. Readers take no dictionary of booleans, so those stay plain. */
function encodeConstant(chunk: Chunk, value: string | number | null): Encoded {
  const vector = new Vector(typeof value === 'string', new Bytes(0));
  vector.reset(1);
  if (value === null) vector.states[0] = State.null;
  else if (typeof value === 'string') vector.setText(0, value);
  else vector.setNumber(0, value);
  chunk.offer(vector, Int32Array.of(0), 0, 1);
  chunk.accept(vector, 1, 1);
  const encoded = chunk.take();
  const { plain: values } = encoded;
  return values.length > 1 ? { ...encoded, dictionary: { values, size: 1, ids: Int32Array.of(0) } } : encoded;
}

const isBelow = (a: Bound, b: Bound) =>
  typeof a === 'string' ? Buffer.compare(Buffer.from(a), Buffer.from(b as string)) < 0 : a < (b as number);

function statsOf({ type, at }: Output, groups: RowGroup[]): ColumnStats {
  const chunks = groups.map(({ chunks }) => chunks[at] as StoredChunk).filter(({ count }) => count > 0);
  const nulls = groups.reduce((sum, { rows }) => sum + rows, 0) - chunks.reduce((sum, { count }) => sum + count, 0);
  if (chunks.length === 0 || chunks.some(({ max }) => max === undefined)) return { nulls };
  const min = chunks.map(({ min }) => min as Bound).reduce((a, b) => (isBelow(b, a) ? b : a));
  const max = chunks.map(({ max }) => max as Bound).reduce((a, b) => (isBelow(a, b) ? b : a));
  return { nulls, min: printValue(min, type), max: printValue(max, type) };
}
