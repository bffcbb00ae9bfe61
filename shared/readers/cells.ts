import type { CellBatch } from './workbook/cell-batch.js';

/**
 * Where a format knows a cell's kind (workbooks, JSON), the cell as a string starts with one of
 * these marks, so that a number is never read again by a decimal mark, nor a date by a date order.
 */
export const CELL_MARKS = {
  /** Then plain decimal digits with `.` and perhaps `-`, or an exponent for extreme values. */
  number: '\u0001',
  /** Then `YYYY-MM-DD`, `YYYY-MM-DD HH:MM:SS[.fff]` or, for a time alone, `HH:MM:SS[.fff]`. */
  date: '\u0002',
  /** Then what the cell shows, such as `#DIV/0!`. Always a bad value. */
  error: '\u0003',
  /** Before text that would otherwise start with a mark. */
  text: '\u0004',
} as const;

/** A cell's kind where cells are bytes. Each but `text` is the code of its mark. */
export enum Kind {
  text = 0,
  number = 1,
  date = 2,
  error = 3,
}

export const isMarked = (cell: string): boolean => cell.charCodeAt(0) >= 1 && cell.charCodeAt(0) <= 4;

export const textCell = (text: string): string => (isMarked(text) ? CELL_MARKS.text + text : text);

export const unmarked = (cell: string): string => (isMarked(cell) ? cell.slice(1) : cell);

/** Its `Kind`. */
export const kindOf = (cell: string): number =>
  isMarked(cell) && !cell.startsWith(CELL_MARKS.text) ? cell.charCodeAt(0) : Kind.text;

export interface Row {
  /** Where the row starts in the file or sheet, from 1. */
  line: number;
  /** An empty cell is the empty text. */
  cells: string[];
}

/** Rows come in batches, since a promise for each would cost more than reading it. */
export type RowBatches = AsyncIterable<Row[]>;

export interface Sheet {
  name: string;
  hidden: boolean;
  /** From the top at each call. */
  batches(): AsyncIterable<CellBatch>;
  /** The same as strings, with marked cells. Empty rows and trailing empty cells are left out. */
  rows(): RowBatches;
}

export const sheetOf = (name: string, hidden: boolean, batches: Sheet['batches']): Sheet => ({
  name,
  hidden,
  batches,
  async *rows() {
    for await (const batch of batches()) yield rowsIn(batch);
  },
});

/** Decodes a batch into rows of marked strings. */
export const rowsIn = (batch: CellBatch): Row[] => Array.from({ length: batch.rows }, (_, row) => rowIn(batch, row));

export function rowIn({ bytes, lines, firstCells, columns, starts, ends, kinds }: CellBatch, row: number): Row {
  const end = firstCells[row + 1] as number;
  const cells = new Array<string>((columns[end - 1] as number) + 1).fill('');
  for (let cell = firstCells[row] as number; cell < end; cell++) {
    const text = bytes.text(starts[cell] as number, ends[cell] as number);
    const kind = kinds[cell] as number;
    cells[columns[cell] as number] = kind === Kind.text ? textCell(text) : String.fromCharCode(kind) + text;
  }
  return { line: lines[row] as number, cells };
}

export interface Workbook {
  sheets: Sheet[];
}
