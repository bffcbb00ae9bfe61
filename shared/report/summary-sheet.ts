import { posix } from 'node:path';
import type { Workbook, Worksheet } from 'exceljs';
import type { Findings } from '../convert/conversion.js';
import type { Problem } from '../model/outcome.js';
import { figure, shortened } from '../model/wording.js';
import { addRow, type Cell, PAGE } from './cells.js';
import { badRowCount, columnName, type Reported, sentence, summaryLines } from './wording.js';

const EXAMPLE_LENGTH = 60;

const example = ({ place, value }: Problem['examples'][number]) =>
  value ? `${place}: ${shortened(value, EXAMPLE_LENGTH)}` : place;

const addWideRow = (sheet: Worksheet, cells: Cell[]) => addRow(sheet, cells, { wide: true });

export function addSummarySheet(workbook: Workbook, outcome: Reported, findings: Findings): void {
  const sheet = workbook.addWorksheet('Summary', { views: [{ showGridLines: false }], pageSetup: PAGE });
  sheet.columns = [24, 50, 10, 44].map((width) => ({ width }));
  addWideRow(sheet, [[`Delivery report for ${posix.basename(outcome.key)}`, 'title']]);
  sheet.addRow([]);
  for (const [label, text] of summaryLines(outcome, findings)) {
    addWideRow(sheet, [
      [label, 'label'],
      [text, 'plain'],
    ]);
  }
  if (!findings.problems.length) return;

  sheet.addRow([]);
  addRow(
    sheet,
    ['Column', 'Problem', 'Times', 'Examples'].map((text): Cell => [text, 'heading']),
  );
  for (const { header, attribute, message, count, examples } of findings.problems) {
    addRow(sheet, [
      [columnName(header, attribute), 'label'],
      [sentence(message), 'plain'],
      [count, 'number'],
      [examples.map(example).join('\n'), 'plain'],
    ]);
  }
  const listed = findings.badRows.length;
  if (!listed) return;
  const which = listed < badRowCount(findings) ? `The first ${figure(listed)} rows` : 'The rows';
  sheet.addRow([]);
  addWideRow(sheet, [[`${which} with problems follow this sheet, with the cells to correct in red.`, 'plain']]);
}
