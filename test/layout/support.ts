import { writeFileSync } from 'node:fs';
import { afterAll } from 'vitest';
import { Engine } from '../../shared/engine/engine.js';
import { openTables } from '../../shared/layout/open.js';
import { Hold } from '../../shared/model/hold.js';
import { entityFrom } from '../support/entity.js';

export const engine = new Engine();
afterAll(() => engine.close());

export const ORDERS = 'attributes: { id: integer, item: string, day: date, amount: "decimal(12,2)" }\n';

export function fileIn(session, body) {
  const path = session.path('delivered');
  writeFileSync(path, body);
  return path;
}

/** All that a scan says, as plain values. */
export async function contentsOf(session, scan) {
  const all = async (sql) => (await session.connection.runAndReadAll(sql)).getRowsJson();
  const rows = (await all(`FROM ${scan.rows}`)).map((cells) => cells.map((cell) => cell ?? ''));
  const starts = new Map((await all(`FROM ${await scan.lines()}`)).map((entry) => entry.map(Number)));
  let line = 0;
  const misshapen = scan.misshapen ? await all(`SELECT line::INT, code, raw FROM ${scan.misshapen.rows}`) : [];
  return {
    rows,
    lines: rows.map((_, ordinal) => {
      line = starts.get(ordinal) ?? line + 1;
      return line;
    }),
    misshapen,
    skipped: scan.skipped.map(({ line, count, reason }) => [line, count, reason]),
    footer: scan.footer,
    trailer: scan.trailer,
  };
}

export function readAll(body, yaml?) {
  return engine.session(async (session) => {
    const tables = await openTables(session, fileIn(session, body), yaml === undefined ? undefined : entityFrom(yaml));
    const read = [];
    for (const table of tables) {
      const scans = [];
      const contents = await table.read((scan) => {
        scans.push(scan.rows);
        return contentsOf(session, scan);
      });
      read.push({ ...table.layout, ...contents, sample: table.sample, scans });
    }
    return read;
  });
}

/** The file's first table, or its hold. */
export async function read(body, yaml?) {
  try {
    return (await readAll(body, yaml))[0];
  } catch (error) {
    if (!(error instanceof Hold)) throw error;
    return { code: error.code, message: error.message };
  }
}

/** An xlsx of the given sheets. One whose name starts with `_` is hidden. */
export async function workbookOf(sheets) {
  const { default: ExcelJS } = await import('exceljs');
  const workbook = new ExcelJS.Workbook();
  for (const [name, rows] of Object.entries(sheets)) {
    workbook.addWorksheet(name, { state: name.startsWith('_') ? 'hidden' : 'visible' }).addRows(rows);
  }
  return Buffer.from(await workbook.xlsx.writeBuffer());
}
