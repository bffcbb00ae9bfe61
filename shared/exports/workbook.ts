import type { Session } from '../engine/engine.js';
import type { Column } from '../model/column.js';
import { cellText, MAX_CELL_LENGTH } from './cell-text.js';

/** A spreadsheet rounds a number to this many significant digits. */
const DIGITS = 15;
/** Spreadsheets disagree about the days before this one. */
const FIRST_DAY = '1900-03-01';

function numberFormat({ type }: Column): string {
  const scale = Number(/,(\d+)\)$/.exec(type)?.[1] ?? 0);
  if (type === 'string') return '@';
  if (type === 'date') return 'yyyy-mm-dd';
  if (type === 'timestamp') return 'yyyy-mm-dd hh:mm:ss';
  if (type === 'double' || type === 'boolean') return 'General';
  return scale ? `0.${'0'.repeat(scale)}` : '0';
}

/** A value that a typed cell cannot hold exactly stays text. */
function cellValue(text: string | null, { name, type }: Column): string | number | boolean | Date | null {
  if (text === null) return null;
  if (type === 'boolean') return text === 'true';
  if (type === 'double') return Number.isFinite(Number(text)) ? Number(text) : text;
  if (type === 'date' || type === 'timestamp') return text < FIRST_DAY || /\.\d{4}/.test(text) ? text : new Date(text);
  if (type !== 'string') {
    const exact = text.length <= DIGITS || text.replace(/\D/g, '').replace(/^0+|0+$/g, '').length <= DIGITS;
    return exact && Math.abs(Number(text)) < 10 ** DIGITS ? Number(text) : text;
  }
  if (text.length <= MAX_CELL_LENGTH) return cellText(text);
  throw new Error(`a value of ${name} has more than the ${MAX_CELL_LENGTH} characters that a cell holds.`);
}

/** `query` gives the columns as text. */
export async function writeWorkbook(session: Session, query: string, columns: Column[], path: string): Promise<void> {
  const { default: ExcelJS } = await import('exceljs');
  const workbook = new ExcelJS.stream.xlsx.WorkbookWriter({ filename: path, useStyles: true, useSharedStrings: true });
  const sheet = workbook.addWorksheet('Data', { views: [{ state: 'frozen', ySplit: 1 }] });
  const styles = columns.map((column) => ({ numFmt: numberFormat(column) }));
  sheet.columns = columns.map(({ name, type }) => ({
    width: Math.max(name.length + 2, type === 'timestamp' ? 20 : 17),
  }));
  const header = sheet.addRow(columns.map(({ name }) => cellText(name)));
  header.font = { bold: true };
  header.commit();
  const result = await (await session.connect()).stream(query);
  try {
    for await (const batch of result.yieldRows()) {
      for (const texts of batch as (string | null)[][]) {
        const row = sheet.addRow(columns.map((column, index) => cellValue(texts[index] ?? null, column)));
        // exceljs knows a style object that it has seen, and works out any other anew.
        row.eachCell((cell, number) => {
          cell.style = styles[number - 1] ?? {};
        });
        row.commit();
      }
    }
  } finally {
    // The connection takes no other query until this one has been read to its end.
    while ((await result.fetchChunk())?.rowCount);
    await workbook.commit();
  }
}
