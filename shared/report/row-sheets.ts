import type { Workbook, Worksheet } from 'exceljs';
import type { BadRow, Findings } from '../convert/conversion.js';
import type { Layout } from '../layout/layout.js';
import { LIMITS } from '../readers/limits.js';
import { addRow, type Cell, PAGE } from './cells.js';
import { columnName, sentence } from './wording.js';

/** The line number and the explanation come before the file's own columns. */
const LEADING_WIDTHS = [8, 56];
const [MIN_WIDTH, MAX_WIDTH] = [10, 40];
/** Past this many cells on a sheet, only the first columns and those with problems are shown. */
const MAX_CELLS = 500_000;
const IDENTIFYING_COLUMNS = 5;

/** One sheet for each of the file's tables that has bad rows. */
export function addRowSheets(workbook: Workbook, { tables, badRows }: Findings): void {
  tables.forEach(({ layout }, table) => {
    const rows = badRows.filter((row) => row.table === table);
    if (!rows.length) return;
    const name = tables.length > 1 ? sheetName(table, layout) : 'Rows to correct';
    const views = [{ state: 'frozen' as const, xSplit: 1, ySplit: 1 }];
    fill(workbook.addWorksheet(name, { views, pageSetup: { ...PAGE, printTitlesRow: '1:1' } }), layout, rows);
  });
}

/** The number keeps apart names that are cut to a workbook's 31 characters. */
const sheetName = (table: number, { sheet }: Layout) =>
  `${table + 1} ${sheet?.name ?? ''}`
    .replace(/[*?:/\\[\]'\p{Cc}]/gu, ' ')
    .slice(0, 31)
    .trim();

const isMisshapen = ({ cells, problems }: BadRow) =>
  cells.length === 1 && problems.every(({ cell, attribute }) => cell === undefined && attribute === null);

function shownColumns({ width }: Layout, rows: BadRow[]): number[] {
  const all = Array.from({ length: Math.max(width, 1) }, (_, index) => index);
  const bad = new Set(rows.flatMap(({ problems }) => problems.map(({ cell }) => cell)));
  const shown = width * rows.length > MAX_CELLS ? all.filter((i) => i < IDENTIFYING_COLUMNS || bad.has(i)) : all;
  return shown.slice(0, LIMITS.columns - LEADING_WIDTHS.length);
}

function fill(sheet: Worksheet, layout: Layout, rows: BadRow[]): void {
  const columns = shownColumns(layout, rows);
  const heading = (index: number) => layout.header?.[index] || `Column ${index + 1}`;
  const wellShaped = rows.filter((row) => !isMisshapen(row));
  const widths = columns.map((index) => {
    const longest = Math.max(heading(index).length, ...wellShaped.map(({ cells }) => cells[index]?.length ?? 0));
    return Math.min(MAX_WIDTH, Math.max(MIN_WIDTH, longest + 4));
  });
  sheet.columns = [...LEADING_WIDTHS, ...widths].map((width) => ({ width }));
  const headings = [layout.sheet ? 'Row' : 'Line', 'What is wrong', ...columns.map(heading)];
  addRow(
    sheet,
    headings.map((text): Cell => [text, 'heading']),
  );
  sheet.autoFilter = { from: { row: 1, column: 1 }, to: { row: rows.length + 1, column: headings.length } };

  for (const row of rows) {
    const explanations = row.problems.map(({ cell, attribute, message }) => {
      if (cell === undefined && attribute === null) return sentence(message);
      return `${columnName(cell === undefined ? null : heading(cell), attribute)}: ${sentence(message)}`;
    });
    const bad = new Set(row.problems.map(({ cell }) => cell));
    const usual = isMisshapen(row) ? 'badLine' : 'plain';
    const cells = columns.map((index): Cell => [row.cells[index] ?? '', bad.has(index) ? 'bad' : usual]);
    addRow(sheet, [[row.line, 'number'], [explanations.join('\n'), 'plain'], ...cells]);
  }
}
