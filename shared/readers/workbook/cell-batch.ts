import type { Bytes } from '../../model/bytes.js';

/**
 * The filled cells of some rows of a sheet, from the top down and from left to right. Empty cells and rows are left
 * out, so a cell in the last column costs what any other does. It is valid only until the next batch is asked for.
 */
export interface CellBatch {
  /** Has each cell's text as UTF-8, with no mark. The taker may append to it. */
  bytes: Bytes;
  rows: number;
  /** For each row, its number in the sheet, from 1. */
  lines: Float64Array;
  /** Row `r` has the cells from `firstCells[r]` up to `firstCells[r + 1]`. */
  firstCells: Int32Array;
  /** For each cell: its column from 0, its range in `bytes`, which other cells may share, and a `Kind`. */
  columns: Uint16Array;
  starts: Int32Array;
  ends: Int32Array;
  kinds: Uint8Array;
}
