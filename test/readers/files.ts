import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import * as SheetJS from '@e965/xlsx';
import yazl from 'yazl';
import { Hold } from '../../shared/model/hold.js';
// Loaded now, so that it copies SheetJS's built-in formats before the tests' own writing adds to them.
import '../../shared/readers/workbook/binary.js';
import { openWorkbook } from '../../shared/readers/workbook/open.js';
import { scratchFolder } from '../support/scratch.js';

export const fileOf = (body) => join(scratchFolder({ file: body }), 'file');

/** `members` is an object, or a list of pairs where names repeat. */
export function zipOf(members, options = {}) {
  const zip = new yazl.ZipFile();
  for (const [name, body] of Array.isArray(members) ? members : Object.entries(members)) {
    zip.addBuffer(Buffer.from(body), name, { mtime: new Date(2024, 0), ...options });
  }
  zip.end();
  return buffer(zip.outputStream);
}

const relationships = (list) =>
  `<Relationships>${list.map(([type, target], id) => `<Relationship Id="r${id}" Type="http://x/${type}" Target="${target}"/>`).join('')}</Relationships>`;

/** One sheet of the given XML, ahead of the parts that it refers to. Style n has the nth of `formats`, from 1. */
export function xlsxOf(data, { after = '', strings = '', formats = [], settings = '', sheet } = {}) {
  const codes = formats.map((code, n) =>
    typeof code === 'string' ? `<numFmt numFmtId="${164 + n}" formatCode='${code}'/>` : '',
  );
  const styles = formats.map((code, n) => `<xf numFmtId="${typeof code === 'string' ? 164 + n : code}"/>`);
  return zipOf({
    'xl/data.xml': sheet ?? `<worksheet><dimension ref="A1"/><sheetData>${data}</sheetData>${after}</worksheet>`,
    'xl/texts.xml': `<sst>${strings}</sst>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/workbook.xml': `<workbook>${settings}<sheets><sheet name="Data" r:id="r0"/><sheet name="Chart" r:id="r3"/></sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships([
      ['worksheet', '/xl/data.xml'],
      ['sharedStrings', 'texts.xml'],
      ['styles', 'styles.xml'],
      ['chartsheet', 'chart.xml'],
    ]),
    '_rels/.rels': relationships([['officeDocument', 'xl/workbook.xml']]),
  });
}

export const odsOf = (tables, styles = '') =>
  zipOf({
    'META-INF/manifest.xml': '<manifest/>',
    'content.xml': `<o:document-content><o:automatic-styles>${styles}</o:automatic-styles><o:body><o:spreadsheet>${tables}</o:spreadsheet></o:body></o:document-content>`,
  });

export function writtenBySheetJs(bookType, rows, { sheet = {}, book = {} } = {}) {
  const Sheets = { Data: { ...SheetJS.utils.aoa_to_sheet(rows), ...sheet } };
  return SheetJS.write({ SheetNames: ['Data'], Sheets, ...book }, { bookType, type: 'buffer', bookSST: true });
}

export async function collect(batches) {
  const all = [];
  for await (const batch of batches) for (const row of batch) all.push(row);
  return all;
}

export const rowsOf = async (body) => collect((await openWorkbook(fileOf(await body))).sheets[0].rows());

export const cellsOf = async (body) => (await rowsOf(body)).map((row) => row.cells);

/** A hold as `code: message`. Any other error goes through. */
export const orHold = (promise) =>
  promise.catch((error) => {
    if (error instanceof Hold) return `${error.code}: ${error.message}`;
    throw error;
  });

export const number = (text) => `\u0001${text}`;
export const date = (text) => `\u0002${text}`;
export const error = (text) => `\u0003${text}`;
