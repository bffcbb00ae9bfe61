import type { Session } from './engine.js';
import { literal } from './sql.js';

export interface ColumnStats {
  nulls: number;
  /** Bounds as DuckDB prints them. Missing where they are not known. */
  min?: string;
  max?: string;
}

export interface ParquetFile {
  path: string;
  size: number;
  rows: number;
  stats: Record<string, ColumnStats>;
}

/** Spark 3 refuses dates before 1582 and timestamps before 1900, unless a file says that it uses Spark 3's calendar. */
export const FILE_METADATA = { 'org.apache.spark.version': '3.5.0' };

const metadata = Object.entries(FILE_METADATA).map(([key, value]) => `${literal(key)}: ${literal(value)}`);
/** For `COPY` to a Parquet file. */
export const METADATA_OPTION = `KV_METADATA {${metadata}}`;

// Against DuckDB's defaults, these and the small dictionary save about a quarter of the time.
const WRITE_OPTIONS = 'COMPRESSION zstd, COMPRESSION_LEVEL 1, WRITE_BLOOM_FILTER false';
/** A column with more distinct values than this share of its rows is written plain. */
const DICTIONARY_SHARE = 1 / 30;

interface Entry<T> {
  key: string;
  value: T;
}

interface CopyResult {
  count: string;
  file_size_bytes: string;
  column_statistics: Entry<Entry<string>[]>[];
}

// Each thread holds a whole row group in memory, so a wide table gets short ones.
const GROUP_CELLS = 2_500_000;
const GROUP_ROWS = { least: 2048, most: 122_880 };

/** Writes a query's rows, in its order, to a new file in the session's folder. `width` is its count of columns. */
export async function writeParquet(session: Session, query: string, width = 1): Promise<ParquetFile> {
  const path = session.path('rows.parquet');
  const groupRows = Math.min(GROUP_ROWS.most, Math.max(GROUP_ROWS.least, Math.floor(GROUP_CELLS / width)));
  const sizes = `ROW_GROUP_SIZE ${groupRows}, DICTIONARY_SIZE_LIMIT ${Math.round(groupRows * DICTIONARY_SHARE)}`;
  const [result] = await session.rows<CopyResult>(
    `COPY (${query}) TO ${literal(path)} (FORMAT parquet, ${WRITE_OPTIONS}, ${sizes}, ${METADATA_OPTION}, RETURN_STATS)`,
  );
  if (!result) throw new Error('DuckDB returned no statistics for a Parquet file');
  const stats = result.column_statistics.map(({ key, value }) => {
    const figures = Object.fromEntries(value.map((entry) => [entry.key, entry.value]));
    const name = key.replace(/^"(.*)"$/s, '$1').replaceAll('""', '"');
    // DuckDB's bounds leave NaN out.
    const bounds = figures.has_nan === 'true' ? {} : { min: figures.min, max: figures.max };
    return [name, { nulls: Number(figures.null_count), ...bounds }] as const;
  });
  return { path, size: Number(result.file_size_bytes), rows: Number(result.count), stats: Object.fromEntries(stats) };
}
