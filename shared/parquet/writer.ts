import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import type { ColumnStats, ParquetFile } from '../engine/parquet.js';
import { Bytes } from '../model/bytes.js';
import type { Column } from '../model/column.js';
import { printValue } from '../model/print.js';
import { VALUE, Vector } from '../model/vector.js';
import { type Bound, type Chunk, type Encoded, NumberChunk, putNumber, TextChunk, widthOf } from './chunks.js';
import {
  BOOLEAN,
  BYTE_ARRAY,
  dataPageHeader,
  dictionaryPageHeader,
  footer,
  MAGIC,
  physicalType,
  type RowGroup,
  type StoredChunk,
} from './format.js';
import { dataPage } from './pages.js';
import { type Compress, loadZstd } from './zstd.js';

/** A row group is held in memory until it reaches one of these. */
const GROUP = { rows: 131_072, cells: 2_500_000, textBytes: 16 * 2 ** 20 };
/** Rows are taken this many at a time, so that a dictionary is dropped soon after it overflows. */
const STEP_ROWS = 2048;
/** zstd would save nothing on a smaller chunk, and takes long to start. */
const FEWEST_COMPRESSED_BYTES = 128;
const WRITE_BYTES = 2 ** 18;

/** A column of the file, with its figures so far. */
interface Output extends Column {
  physical: number;
  chunk: Chunk;
  /** The one value of a constant column. */
  constant: Encoded | undefined;
  nulls: number;
  /** The bounds of each row group that has a value. */
  bounds: (Bound | undefined)[];
}

/** Writes batches of typed vectors to one Parquet file. */
export class ParquetWriter {
  private readonly outputs: Output[];
  private readonly groups: RowGroup[] = [];
  private readonly groupRows: number;
  /** These two count the row group that is being gathered. */
  private rows = 0;
  private textBytes = 0;
  private descriptor: number | undefined;
  private readonly unwritten = new Bytes();
  private size = 0;

  /** `constants` are the columns with one value in every row, given as a `Vector` would hold it. They take no vector. */
  static async open(
    path: string,
    columns: readonly Column[],
    constants: Record<string, string | number | null> = {},
  ): Promise<ParquetWriter> {
    return new ParquetWriter(path, columns, constants, await loadZstd());
  }

  private constructor(
    private readonly path: string,
    columns: readonly Column[],
    constants: Record<string, string | number | null>,
    private readonly compress: Compress,
  ) {
    this.groupRows = Math.min(GROUP.rows, Math.ceil(GROUP.cells / columns.length));
    this.outputs = columns.map(({ name, type }) => {
      const physical = physicalType(type);
      const chunk = physical === BYTE_ARRAY ? new TextChunk() : new NumberChunk(physical);
      const constant = Object.hasOwn(constants, name) ? encodeConstant(chunk, constants[name] ?? null) : undefined;
      return { name, type, physical, chunk, constant, nulls: 0, bounds: [] };
    });
  }

  /**
   * Copies the first `count` of `rows` from each column's vector.
   * A column without a vector is null in these rows, unless it is constant.
   */
  append(vectors: readonly (Vector | undefined)[], rows: Int32Array, count: number): void {
    const { outputs } = this;
    for (let from = 0, step = STEP_ROWS; from < count; ) {
      const to = Math.min(count, from + step, from + this.groupRows - this.rows);
      // Many rows can share one long text, so a batch may be far larger than the bytes that it came in.
      const textBytes = textBytesOf(vectors, rows, from, to);
      if (textBytes > GROUP.textBytes / 4 && to - from > 1) {
        step = (to - from) >> 1;
        continue;
      }
      for (let at = 0; at < outputs.length; at++) {
        const { chunk, constant } = outputs[at] as Output;
        if (!constant) chunk.append(vectors[at], rows, from, to);
      }
      this.rows += to - from;
      this.textBytes += textBytes;
      if (this.rows === this.groupRows || this.textBytes >= GROUP.textBytes) this.writeGroup();
      from = to;
      step = Math.min(STEP_ROWS, 2 * step);
    }
  }

  /** Completes the file. With no rows, there is none. */
  close(): ParquetFile | undefined {
    const { path, outputs, groups } = this;
    try {
      if (this.rows > 0) this.writeGroup();
      if (groups.length === 0) return undefined;
      this.write(footer(outputs, groups));
      this.flush();
    } catch (error) {
      this.abort();
      throw error;
    }
    this.release();
    const stats = Object.fromEntries(outputs.map((output) => [output.name, statsOf(output)]));
    return { path, size: this.size, rows: groups.reduce((sum, { rows }) => sum + rows, 0), stats };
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

  private writeChunk(output: Output): StoredChunk {
    const { rows, size: start } = this;
    const { constant, physical } = output;
    const encoded = constant ? { ...constant, count: constant.count * rows } : output.chunk.take();
    const { count, values, ids, entries, nans, min, max } = encoded;
    const data = dataPage(encoded, rows, physical === BOOLEAN);
    const isCompressed = data.length + (ids ? values.length : 0) >= FEWEST_COMPRESSED_BYTES;
    let size = 0;
    const writePage = (body: Uint8Array, headerOf: (storedSize: number) => Uint8Array) => {
      const stored = isCompressed ? this.compress(body) : body;
      const header = headerOf(stored.length);
      this.write(header);
      this.write(stored);
      size += header.length + body.length;
    };
    if (ids) writePage(values, (storedSize) => dictionaryPageHeader(values.length, storedSize, entries));
    const dataStart = this.size;
    writePage(data, (storedSize) => dataPageHeader(data.length, storedSize, rows, ids !== undefined));

    const nulls = rows - count;
    output.nulls += nulls;
    if (count > 0) output.bounds.push(min, max);
    const [low, high] =
      min === undefined || max === undefined ? [] : [plainBound(min, physical), plainBound(max, physical)];
    return { start, dataStart, end: this.size, isCompressed, size, nulls, nans, min: low, max: high };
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
  if (typeof value === 'string') vector.setText(0, value);
  else if (value !== null) vector.setNumber(0, value);
  chunk.append(value === null ? undefined : vector, Int32Array.of(0), 0, 1);
  const encoded = chunk.take();
  return encoded.values.length > 1 ? { ...encoded, ids: Uint16Array.of(0), entries: 1 } : encoded;
}

function textBytesOf(vectors: readonly (Vector | undefined)[], rows: Int32Array, from: number, to: number): number {
  let sum = 0;
  for (const vector of vectors) {
    if (!vector?.isText) continue;
    const { states, starts, ends } = vector;
    for (let i = from; i < to; i++) {
      const row = rows[i] as number;
      if (states[row] === VALUE) sum += (ends[row] as number) - (starts[row] as number);
    }
  }
  return sum;
}

const boundBytes = new Bytes();

function plainBound(bound: Bound, physical: number): Uint8Array {
  if (typeof bound === 'string') return Buffer.from(bound);
  putNumber(boundBytes.view, 0, bound, physical);
  return new Uint8Array(boundBytes.buffer.subarray(0, widthOf(physical)));
}

function statsOf({ type, nulls, bounds }: Output): ColumnStats {
  if (bounds.length === 0 || bounds.includes(undefined)) return { nulls };
  const isBelow = (a: Bound, b: Bound) =>
    typeof a === 'string' ? Buffer.compare(Buffer.from(a), Buffer.from(b as string)) < 0 : a < (b as number);
  const known = bounds as Bound[];
  const min = known.reduce((least, bound) => (isBelow(bound, least) ? bound : least));
  const max = known.reduceRight((most, bound) => (isBelow(most, bound) ? bound : most));
  return { nulls, min: printValue(min, type), max: printValue(max, type) };
}
