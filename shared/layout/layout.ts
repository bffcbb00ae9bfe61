import type { Format } from '../dictionary/entity.js';
import type { Row } from '../readers/cells.js';
import type { Dialect } from '../readers/delimited-fields.js';

export type { Dialect };

/** What one table of a file looks like. Plain JSON, stored with the asset. */
export interface Layout {
  format: Format;
  gzip?: boolean;
  encoding?: string;
  dialect?: Dialect;
  /** With the variables that `read.sheet` takes from its name. */
  sheet?: { name: string; variables: Record<string, string> };
  /** One name a column, trimmed and unmarked, with several rows joined. Null: the attributes bind in order. */
  header: string[] | null;
  headerLines: number[];
  width: number;
  /** Only with no entity: most rows have fewer, or more, fields than the header, and are shown all the same. */
  ragged?: 'short' | 'long';
  /** Whether cells carry the marks of readers/cells.ts. */
  markedCells: boolean;
}

export type SkipReason =
  'title' | 'blank' | 'comment' | 'repeated-header' | 'totals' | 'skip-rows' | 'footer' | 'trailer' | 'end-mark';

/** A run of neighbouring lines that are not data. */
export interface Skipped {
  line: number;
  count: number;
  reason: SkipReason;
  /** The start of the first of them. */
  text: string;
}

/** The data rows of one table, ready for SQL. Each relation is something that can follow FROM. */
export interface Scan {
  /** A relation of the well-shaped rows in file order: VARCHAR columns `c0` to `c<width - 1>`, NULL where empty. */
  rows: string;
  /**
   * A relation `(ordinal BIGINT, line BIGINT)` for an ASOF join: the row at `ordinal`, from 0, starts on `line`, and
   * those after it take one line each until the next entry. It may cost a pass over the file, unless the caller
   * knows the `count` of the rows.
   */
  lines(count?: number): Promise<string>;
  /** Rows that are data but do not fit, as a relation of `line` BIGINT, and `code`, `message`, `advice` and `raw`. */
  misshapen?: { count: number; rows: string };
  skipped: Skipped[];
  /** The rows dropped by `skipFooter` that have as many cells as the table. */
  footer: Row[];
  /** The named groups of the line that `trailer.regex` matched. */
  trailer?: { line: number; groups: Record<string, string> };
}

/** A text file has one of these, and a workbook one for each sheet that is read. */
export interface TextTable {
  layout: Layout;
  /** The first well-shaped data rows. They suggest styles, but only the whole file settles them. */
  sample: Row[];
  /**
   * Runs `work` on the rows. A file that looks regular is first offered straight to DuckDB; if SQL over `rows` then
   * fails on an irregular row, `work` is run again on a tidied copy. So `work` must let errors through, and must read
   * all of `rows` before it trusts the rest of the scan.
   */
  read<T>(work: (scan: Scan) => Promise<T>): Promise<T>;
}
