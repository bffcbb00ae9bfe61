import type { Style, Worksheet } from 'exceljs';
import { cellText } from '../exports/cell-text.js';
import { shortened } from '../model/wording.js';

/** Enough to recognize a value by, and far below what a cell holds. */
const SHOWN_LENGTH = 2000;
const LINE_SPACING = 1.35;
const ROW_PADDING = 4;
const MAX_ROW_POINTS = 409;

const solid = (argb: string): Style['fill'] => ({ type: 'pattern', pattern: 'solid', fgColor: { argb } });
const font = { name: 'Calibri', size: 11 };

// The text format keeps 00742 and =1+1 as they are, also after the provider has edited the cell.
const plain: Partial<Style> = { font, numFmt: '@', alignment: { vertical: 'top', horizontal: 'left', wrapText: true } };

const bad = { ...plain, font: { ...font, bold: true, color: { argb: 'FF9C0006' } }, fill: solid('FFFFC7CE') };

const STYLES = {
  plain,
  number: { ...plain, numFmt: '0' },
  title: { ...plain, font: { ...font, size: 15, bold: true } },
  label: { ...plain, font: { ...font, bold: true } },
  heading: { ...plain, font: { ...font, bold: true, color: { argb: 'FFFFFFFF' } }, fill: solid('FF1F3864') },
  bad,
  /** Runs on over the empty cells beside it. */
  badLine: { ...bad, alignment: { vertical: 'top' } },
} satisfies Record<string, Partial<Style>>;

export const PAGE: Partial<Worksheet['pageSetup']> = { orientation: 'landscape', fitToPage: true, fitToHeight: 0 };

export type Cell = [value: string | number, style: keyof typeof STYLES];

/** With `wide`, the last cell reaches to the sheet's last column. */
export function addRow(sheet: Worksheet, cells: Cell[], { wide = false } = {}): void {
  const row = sheet.addRow([]);
  let height = 0;
  cells.forEach(([value, style], index) => {
    const cell = row.getCell(index + 1);
    cell.style = STYLES[style];
    if (value === '') return;
    cell.value = typeof value === 'string' ? cellText(shortened(value, SHOWN_LENGTH)) : value;
    const columns = sheet.columns.slice(index, wide && index === cells.length - 1 ? undefined : index + 1);
    const width = columns.reduce((sum, column) => sum + (column.width ?? 0), 0);
    height = Math.max(height, heightOf(cell.text, STYLES[style], width));
  });
  // Not every spreadsheet fits a row to its text on opening, and none does for merged cells.
  row.height = Math.min(MAX_ROW_POINTS, height + ROW_PADDING);
  if (wide) sheet.mergeCells(row.number, cells.length, row.number, sheet.columns.length);
}

function heightOf(text: string, style: Partial<Style>, width: number): number {
  const size = style.font?.size ?? font.size;
  const lines = text.split('\n').map((line) => Math.ceil((line.length * size) / font.size / width) || 1);
  return (style.alignment?.wrapText ? lines.reduce((sum, count) => sum + count) : 1) * size * LINE_SPACING;
}
