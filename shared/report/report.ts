import type { Findings } from '../convert/conversion.js';
import { addRowSheets } from './row-sheets.js';
import { addSummarySheet } from './summary-sheet.js';
import type { Reported } from './wording.js';

/** Writes the workbook that tells a provider what became of a file, and what to correct. */
export async function writeReport(outcome: Reported, findings: Findings | undefined, path: string): Promise<void> {
  const { default: ExcelJS } = await import('exceljs');
  const workbook = new ExcelJS.Workbook();
  workbook.creator = workbook.lastModifiedBy = 'Landfall';
  const found = findings ?? { tables: [], problems: [], badRows: [] };
  addSummarySheet(workbook, outcome, found);
  addRowSheets(workbook, found);
  await workbook.xlsx.writeFile(path);
}
