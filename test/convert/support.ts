import { writeFileSync } from 'node:fs';
import { afterAll } from 'vitest';
import { convertFile } from '../../shared/convert/convert.js';
import type { Cutting } from '../../shared/convert/threads.js';
import { Engine } from '../../shared/engine/engine.js';
import { pathList } from '../../shared/engine/sql.js';
import { entityFrom } from '../support/entity.js';

export const engine = new Engine();
afterAll(() => engine.close());

export const HASH_KEY = Buffer.from('a key that only the tests know');

/** Converts one file. `rows` has the table's own columns as text, `full` every column by name. */
export function convert(
  yaml: string,
  content: string | Uint8Array,
  captures: Record<string, string> = {},
  cutting?: Cutting,
) {
  return engine.session(async (session) => {
    const path = session.path('delivered');
    writeFileSync(path, content);
    const asset = {
      id: 'a1',
      key: 'acme/orders/o.csv',
      date: '2024-03-01',
      captures,
      loadedAt: '2024-03-02T08:00:00Z',
    };
    const conversion = await convertFile(session, {
      path,
      entity: entityFrom(yaml),
      asset,
      hashKey: async () => HASH_KEY,
      cutting,
    });
    const read = async (files) =>
      files?.length
        ? session.rows(`SELECT COLUMNS(*)::VARCHAR FROM read_parquet(${pathList(files.map((file) => file.path))})`)
        : [];
    const full = await read(conversion.files);
    return {
      conversion,
      ...conversion.findings,
      counts: conversion.findings.rows,
      code: conversion.hold?.code,
      message: conversion.hold?.message,
      columns: conversion.columns,
      full,
      rows: full.map((row) => conversion.columns.map(({ name }) => row[name])),
      rejects: await read(conversion.rejects),
    };
  });
}

export const csvCell = (cell: string) => `"${cell.replaceAll('"', '""')}"`;

/** What one attribute makes of each cell: its value, or `!` and the problem's code. A hold gives its code. */
export async function readCells(attribute: string, cells: string[], { read = '{}', delimiter = ',' } = {}) {
  const yaml = `badRows: flag\nmaxBadRows: 100%\nread: ${read}\nattributes:\n  n: integer\n  v: ${attribute}\n`;
  const lines = [`n${delimiter}v`, ...cells.map((cell, index) => `${index}${delimiter}${csvCell(cell)}`)];
  const { code, rows, rejects } = await convert(yaml, `${lines.join('\n')}\n`);
  const problems = new Map(rejects.map((reject) => [String(Number.parseInt(reject.raw, 10)), `!${reject.code}`]));
  return code ?? rows.map(([n, value]) => problems.get(n) ?? value);
}

/** As `readCells`, for pairs of a cell and what is expected of it. */
export async function readPairs(attribute: string, pairs: [string, string | null][], options = {}) {
  const values = await readCells(
    attribute,
    pairs.map(([cell]) => cell),
    options,
  );
  return typeof values === 'string' ? values : pairs.map(([cell], index) => [cell, values[index]]);
}

export async function workbook(sheets: Record<string, unknown[][]>) {
  const { default: ExcelJS } = await import('exceljs');
  const book = new ExcelJS.Workbook();
  for (const [name, rows] of Object.entries(sheets)) book.addWorksheet(name).addRows(rows);
  return Buffer.from(await book.xlsx.writeBuffer());
}
