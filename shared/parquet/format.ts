import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { serializeTCompactProtocol, ThriftStruct } from 'hyparquet-writer/src/thrift.js';
import { FILE_METADATA } from '../engine/parquet.js';
import { type Column, type ColumnType, decimalDigits } from '../model/column.js';

// Parquet's page headers and footer. The numbers of fields and of choices are those of `parquet.thrift`.

export const BOOLEAN = 0;
export const INT32 = 1;
export const INT64 = 2;
export const DOUBLE = 5;
export const BYTE_ARRAY = 6;
export const FIXED_LEN_BYTE_ARRAY = 7;
/** The bytes of a decimal with more than 18 digits. */
export const FIXED_LENGTH = 16;

const CONVERTED = { UTF8: 0, DECIMAL: 5, DATE: 6, TIMESTAMP_MICROS: 10, INT_64: 18 };
const ENCODING = { PLAIN: 0, RLE: 3, RLE_DICTIONARY: 8 };
const CODEC = { UNCOMPRESSED: 0, ZSTD: 6 };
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

function serialize(...fields: Field[]): ByteWriter {
  const writer = new ByteWriter(64);
  serializeTCompactProtocol(writer, item(...fields) as object as Record<string, unknown>);
  return writer;
}

/** The same as DuckDB chooses, so that a table's files agree whichever wrote them. */
export function physicalType(type: ColumnType): number {
  const precision = decimalDigits(type)?.precision;
  if (precision) return precision <= 9 ? INT32 : precision <= 18 ? INT64 : FIXED_LEN_BYTE_ARRAY;
  return type === 'string'
    ? BYTE_ARRAY
    : type === 'double'
      ? DOUBLE
      : type === 'boolean'
        ? BOOLEAN
        : type === 'date'
          ? INT32
          : INT64;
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

function schemaElement({ name, type }: Column): ThriftStruct {
  const physical = physicalType(type);
  const length = physical === FIXED_LEN_BYTE_ARRAY ? FIXED_LENGTH : undefined;
  return item(i32(1, physical), i32(2, length), i32(3, OPTIONAL), binary(4, name), ...annotations(type));
}

export function dictionaryPageHeader(size: number, storedSize: number, entries: number): Uint8Array {
  const page = struct(7, i32(1, entries), i32(2, ENCODING.PLAIN));
  return serialize(i32(1, PAGE.DICTIONARY), i32(2, size), i32(3, storedSize), page).getBytes();
}

export function dataPageHeader(size: number, storedSize: number, rows: number, hasDictionary: boolean): Uint8Array {
  const encoding = hasDictionary ? ENCODING.RLE_DICTIONARY : ENCODING.PLAIN;
  const page = struct(5, i32(1, rows), i32(2, encoding), i32(3, ENCODING.RLE), i32(4, ENCODING.RLE));
  return serialize(i32(1, PAGE.DATA), i32(2, size), i32(3, storedSize), page).getBytes();
}

/** One column of one row group, as it lies in the file. It has a dictionary if its data does not come first. */
export interface StoredChunk {
  start: number;
  dataStart: number;
  end: number;
  isCompressed: boolean;
  /** With its headers, before compression. */
  size: number;
  nulls: number;
  nans: number;
  min: Uint8Array | string | undefined;
  max: Uint8Array | string | undefined;
}

export interface RowGroup {
  rows: number;
  chunks: StoredChunk[];
}

function columnChunk(chunk: StoredChunk, { name, type }: Column, rows: number): ThriftStruct {
  const hasDictionary = chunk.dataStart > chunk.start;
  const nans = type === 'double' ? chunk.nans : undefined;
  const metadata = struct(
    3,
    i32(1, physicalType(type)),
    list(2, hasDictionary ? Object.values(ENCODING) : [ENCODING.PLAIN, ENCODING.RLE]),
    list(3, [Buffer.from(name)]),
    i32(4, chunk.isCompressed ? CODEC.ZSTD : CODEC.UNCOMPRESSED),
    i64(5, rows),
    i64(6, chunk.size),
    i64(7, chunk.end - chunk.start),
    i64(9, chunk.dataStart),
    i64(11, hasDictionary ? chunk.start : undefined),
    struct(12, i64(3, chunk.nulls), binary(5, chunk.max), binary(6, chunk.min), i64(9, nans)),
  );
  return item(i64(2, 0), metadata);
}

/** All that follows the last row group. */
export function footer(columns: readonly Column[], groups: RowGroup[]): Uint8Array {
  const rowGroup = ({ rows, chunks }: RowGroup) =>
    item(
      list(
        1,
        chunks.map((chunk, at) => columnChunk(chunk, columns[at] as Column, rows)),
      ),
      i64(
        2,
        chunks.reduce((sum, { size }) => sum + size, 0),
      ),
      i64(3, rows),
    );
  // Readers trust a column's bounds only if the file says that they follow the order of its type.
  const typeOrder = item(struct(1));
  const writer = serialize(
    i32(1, 1),
    list(2, [item(binary(4, 'schema'), i32(5, columns.length)), ...columns.map(schemaElement)]),
    i64(
      3,
      groups.reduce((sum, { rows }) => sum + rows, 0),
    ),
    list(4, groups.map(rowGroup)),
    list(
      5,
      Object.entries(FILE_METADATA).map(([key, value]) => item(binary(1, key), binary(2, value))),
    ),
    binary(6, 'landfall version 1'),
    list(
      7,
      columns.map(() => typeOrder),
    ),
  );
  writer.appendUint32(writer.offset);
  writer.appendBytes(MAGIC);
  return writer.getBytes();
}
