import type { RowProblem } from '../model/problems.js';
import { type Dialect, type FieldReader, UNCLOSED_QUOTE } from './delimited-fields.js';
import { extentOf, type SourceRow } from './source-row.js';
import { afterLineEnd, lineEnd } from './text.js';

/** What is known of the table once its layout is found. */
export interface KnownTable {
  width: number;
  dataLine: number;
  /** Whether a field that keeps to RFC 4180 is taken as it is, even if it reads like several rows. */
  trustsQuotes?: boolean;
}

type RowInBytes = SourceRow & { bytes: Buffer; start: number; span: number };

const JOINED_ROWS: RowProblem = {
  code: 'unclosed-quote',
  message: 'a quote opens a field that takes in the next lines, though each looks like a row',
  advice: `set read.quote to '"' if they are one value, or to '' if nothing is quoted`,
};

/** Two unrelated quotes, such as inch or ditto marks, can pass for one field of several lines. */
export function strayQuoteProblem(
  row: RowInBytes,
  table: KnownTable,
  { delimiter }: Dialect,
  reader: FieldReader,
): RowProblem | undefined {
  if (row.line < table.dataLine) return row.line + row.span > table.dataLine ? UNCLOSED_QUOTE : undefined;
  const fits = (cells: string[]) => cells.length >= table.width && extentOf(cells) <= table.width;
  if (fits(row.cells)) {
    const roomy = !table.trustsQuotes && table.width > 1 && row.text.split(delimiter).length >= 2 * table.width - 1;
    return roomy && row.cells.some((_, index) => holdsRows(row.cells, index, delimiter)) ? JOINED_ROWS : undefined;
  }
  const second = afterLineEnd(row.bytes, lineEnd(row.bytes, row.start));
  return fits(reader.read(row.bytes.subarray(0, lineEnd(row.bytes, second)), second).cells)
    ? UNCLOSED_QUOTE
    : undefined;
}

const isFigure = (cell = ''): boolean => /^[-+]?\d[\d.,:/-]*$/.test(cell);

/** The field starts with the rest of a row and ends with the start of one, with figures where this row has them. */
function holdsRows(cells: string[], index: number, delimiter: string): boolean {
  const lines = (cells[index] ?? '').split(/\r\n?|\n/).map((line) => line.split(delimiter));
  const [first = [], last = []] = [lines[0], lines.at(-1)];
  if (lines.length < 2 || first.length !== cells.length - index || last.length !== index + 1) return false;
  if (lines.slice(1, -1).some((line) => line.length < cells.length && line.join('') !== '')) return false;
  const own = cells.toSpliced(index, 1);
  const others = [...last.slice(0, -1), ...first.slice(1)];
  const alike = own.every((cell, at) => !cell || !others[at] || isFigure(cell) === isFigure(others[at]));
  const figures = own.some((cell, at) => isFigure(cell) && isFigure(others[at]));
  // Prose and addresses have a space after each comma.
  const prose = [...first.slice(1), ...last.slice(1)].some((cell) => cell.startsWith(' '));
  return alike && !prose && (figures || cells.length > 3);
}
