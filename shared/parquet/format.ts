import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js';
import { FILE_METADATA } from '../engine/parquet.js';
import { type Column, type ColumnType, decimalDigits } from '../model/column.js';

// Parquet's page headers and footer. The numbers of fields and of choices are those of `parquet.thrift`.

export const BOOLEAN = 0;
const INT32 = 1;
export const INT64 = 2;
export const DOUBLE = 5;
export const BYTE_ARRAY = 6;
const FIXED_LEN_BYTE_ARRAY = 7;
/** The bytes of a decimal with more than 18 digits. */
const FIXED_LENGTH = 16;

const CONVERTED = { UTF8: 0, DECIMAL: 5, DATE: 6, TIMESTAMP_MICROS: 10, INT_64: 18 };
const ENCODING = { PLAIN: 0, RLE: 3, RLE_DICTIONARY: 8 };
const CODECS = { UNCOMPRESSED: 0, ZSTD: 6 };
type Codec = keyof typeof CODECS;
const PAGE = { DATA: 0, DICTIONARY: 2 };
const OPTIONAL = 1;

export const MAGIC = Buffer.from('PAR1');

type Field = ThriftStruct['fields'][number];

// Each of these is a field of a struct, with its type's number in Thrift's compact protocol.
const flag = (id: number, value: boolean): Field => [id, value ? 1 : 2, value];
const i32 = (id: number, value: number | undefined): Field => [id, 5, value];
const i64 = (id: number, value: number | undefined): Field => [id, 6, value === undefined ? value : BigInt(value)];
const binary = (id: number, value: Uint8Array | string | undefined): Field => [id, 8, value];
const list = (id: number, values: Field[2][]): Field => [id, 9, values];
const struct = (id: number, ...fields: Field[]): Field => [id, 12, new ThriftStruct(fields)];
const item = (...fields: Field[]) => new ThriftStruct(fields);

/** A struct whose fields are made only when it is written, so that a wide file's footer is never all in memory. */
const lazyItem = (fields: () => Field[]) =>
  new ThriftStruct({ [Symbol.iterator]: () => fields().values() } as Iterable<Field> as Field[]);

function serialize(...fields: Field[]): ByteWriter {
  const writer = new ByteWriter(64);
  serializeTCompactProtocol(writer, item(...fields) as object as Record<string, unknown>);
  return writer;
}

const PHYSICAL_TYPES: Partial<Record<ColumnType, number>> = {
  string: BYTE_ARRAY,
  integer: INT64,
  double: DOUBLE,
  boolean: BOOLEAN,
  date: INT32,
  timestamp: INT64,
};

/** The same as DuckDB chooses, so that a table's files agree whichever wrote them. */
export function physicalType(type: ColumnType): number {
  const precision = decimalDigits(type)?.precision ?? 0;
  return PHYSICAL_TYPES[type] ?? (precision <= 9 ? INT32 : precision <= 18 ? INT64 : FIXED_LEN_BYTE_ARRAY);
}

/** The bytes that a number takes in the plain encoding. A boolean takes one until it is packed into a page. */
export const widthOf = (physical: number): number =>
  physical === BOOLEAN ? 1 : physical === INT32 ? 4 : physical === FIXED_LEN_BYTE_ARRAY ? FIXED_LENGTH : 8;

/** Writes any number in the plain encoding, slowly. */
export function putNumber(view: DataView, at: number, value: number | bigint, physical: number): void {
  if (physical === BOOLEAN) view.setUint8(at, Number(value));
  else if (physical === INT32) view.setInt32(at, Number(value), true);
  else if (physical === DOUBLE) view.setFloat64(at, Number(value), true);
  else if (physical === INT64) view.setBigInt64(at, BigInt(value), true);
  else {
    // Unlike the others, a long decimal is big-endian.
    view.setBigInt64(at, BigInt(value) >> 64n);
    view.setBigInt64(at + 8, BigInt(value));
  }
}

function annotations(type: ColumnType): Field[] {
  if (type === 'string') return [i32(6, CONVERTED.UTF8)];
  if (type === 'integer') return [i32(6, CONVERTED.INT_64)];
  if (type === 'date') return [i32(6, CONVERTED.DATE)];
  if (type === 'timestamp') {
    const [inUtc, inMicroseconds] = [flag(1, true), struct(2, struct(2))];
    return [i32(6, CONVERTED.TIMESTAMP_MICROS), struct(10, struct(8, inUtc, inMicroseconds))];
  }
  const digits = decimalDigits(type);
  if (!digits) return [];
  const { scale, precision } = digits;
  return [
    i32(6, CONVERTED.DECIMAL),
    i32(7, scale),
    i32(8, precision),
    struct(10, struct(5, i32(1, scale), i32(2, precision))),
  ];
}

function schemaElement({ name, type }: Column): Field[] {
  const physical = physicalType(type);
  const length = physical === FIXED_LEN_BYTE_ARRAY ? FIXED_LENGTH : undefined;
  return [i32(1, physical), i32(2, length), i32(3, OPTIONAL), binary(4, Buffer.from(name)), ...annotations(type)];
}

/** A data page has plain values, or the ids of values in the dictionary page before it. */
export type PageKind = 'dictionary' | 'plain' | 'ids';

/** `count` is that of a dictionary's entries, or of a data page's rows. */
export function pageHeader(kind: PageKind, count: number, size: number, storedSize: number): Uint8Array {
  const common = [i32(1, count), i32(2, kind === 'ids' ? ENCODING.RLE_DICTIONARY : ENCODING.PLAIN)];
  const [type, details] =
    kind === 'dictionary'
      ? [PAGE.DICTIONARY, struct(7, ...common)]
      : [PAGE.DATA, struct(5, ...common, i32(3, ENCODING.RLE), i32(4, ENCODING.RLE))];
  return serialize(i32(1, type), i32(2, size), i32(3, storedSize), details).getBytes();
}

export type Bound = string | number | bigint;

export interface Statistics {
  /** How many rows have a value. */
  count: number;
  nans: number;
  min: Bound | undefined;
  max: Bound | undefined;
}

/** One column of one row group, as it lies in the file. It has a dictionary if its data does not come first. */
export interface StoredChunk extends Statistics {
  start: number;
  dataStart: number;
  end: number;
  /** With its headers, before compression. */
  size: number;
}

export interface RowGroup {
  rows: number;
  chunks: StoredChunk[];
}

const scratch = new DataView(new ArrayBuffer(FIXED_LENGTH));
const scratchBytes = new Uint8Array(scratch.buffer);

function plainBound(bound: Bound, physical: number): Uint8Array {
  if (typeof bound === 'string') return Buffer.from(bound);
  putNumber(scratch, 0, bound, physical);
  return scratchBytes.slice(0, widthOf(physical));
}

function columnChunk(chunk: StoredChunk, { name, type }: Column, rows: number, codec: Codec): Field[] {
  const { count, nans, min, max } = chunk;
  const physical = physicalType(type);
  const hasDictionary = chunk.dataStart > chunk.start;
  const hasBounds = min !== undefined && max !== undefined;
  const bounds = hasBounds ? [binary(5, plainBound(max, physical)), binary(6, plainBound(min, physical))] : [];
  const metadata = struct(
    3,
    i32(1, physical),
    list(2, hasDictionary ? Object.values(ENCODING) : [ENCODING.PLAIN, ENCODING.RLE]),
    list(3, [Buffer.from(name)]),
    i32(4, CODECS[codec]),
    i64(5, rows),
    i64(6, chunk.size),
    i64(7, chunk.end - chunk.start),
    i64(9, chunk.dataStart),
    i64(11, hasDictionary ? chunk.start : undefined),
    struct(12, i64(3, rows - count), ...bounds, i64(9, physical === DOUBLE ? nans : undefined)),
  );
  return [i64(2, 0), metadata];
}

/** All that follows the last row group. */
export function footer(columns: readonly Column[], groups: RowGroup[], codec: Codec): Uint8Array {
  const rowGroup = ({ rows, chunks }: RowGroup) => {
    const items = chunks.map((chunk, at) => lazyItem(() => columnChunk(chunk, columns[at] as Column, rows, codec)));
    const size = chunks.reduce((sum, chunk) => sum + chunk.size, 0);
    return [list(1, items), i64(2, size), i64(3, rows)];
  };
  const schema = columns.map((column) => lazyItem(() => schemaElement(column)));
  const rows = groups.reduce((sum, group) => sum + group.rows, 0);
  const rowGroups = groups.map((group) => lazyItem(() => rowGroup(group)));
  const metadata = Object.entries(FILE_METADATA).map(([key, value]) => item(binary(1, key), binary(2, value)));
  // Readers trust a column's bounds only if the file says that they follow the order of its type.
  const orders = Array(columns.length).fill(item(struct(1)));
  const writer = serialize(
    i32(1, 1),
    list(2, [item(binary(4, 'schema'), i32(5, columns.length)), ...schema]),
    i64(3, rows),
    list(4, rowGroups),
    list(5, metadata),
    binary(6, 'landfall version 1'),
    list(7, orders),
  );
  writer.appendUint32(writer.offset);
  writer.appendBytes(MAGIC);
  return writer.getBytes();
}
