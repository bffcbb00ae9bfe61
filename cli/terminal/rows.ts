import { counted } from '../../shared/model/wording.js';
import { say, write } from './output.js';
import { printTable } from './table.js';
import { printable } from './text.js';

export type Format = 'table' | 'csv' | 'json';

export interface Rows {
  /** The type is DuckDB's or the dictionary's. */
  columns: { name: string; type: string }[];
  /** JSON values, with exact numbers as text. */
  batches: AsyncIterable<unknown[][]>;
}

const isNumeric = (type: string) =>
  /^(u?(tiny|small|big|huge)?int|u?integer|bignum|float|double|decimal\([\d, ]+\))$/i.test(type);

const textOf = (value: unknown) => (typeof value === 'object' ? JSON.stringify(value) : String(value));

async function* mapRows<T>(batches: Rows['batches'], change: (row: unknown[]) => T): AsyncIterable<T[]> {
  for await (const batch of batches) yield batch.map(change);
}

export function printRowTable({ columns, batches }: Rows, nullText: string): Promise<number> {
  return printTable(
    columns.map(({ name, type }) => ({ name, alignRight: isNumeric(type) })),
    mapRows(batches, (row) => row.map((value) => (value === null ? nullText : textOf(value)))),
  );
}

/** A null is an empty field, and the empty text is quoted. */
function csvField(value: unknown): string {
  if (value === null) return '';
  const text = textOf(value);
  return /[",\r\n]|^$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const csvLine = (row: unknown[]): string => `${row.map(csvField).join(',')}\n`;

export async function printCsvRows(batches: Rows['batches']): Promise<number> {
  let count = 0;
  for await (const lines of mapRows(batches, csvLine)) {
    count += lines.length;
    if (!(await write(lines.join('')))) break;
  }
  return count;
}

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/** Digits go out as they came, never through a double. NaN and the infinities stay text, since JSON lacks them. */
export function jsonWriter(type: string): (value: unknown) => string {
  const isBare = isNumeric(type) ? (text: string) => JSON_NUMBER.test(text) : () => /^boolean$/i.test(type);
  return (value) => (typeof value === 'string' && isBare(value) ? value : JSON.stringify(value));
}

/** The items of a JSON array, without its brackets. */
export async function printJsonItems(
  batches: Rows['batches'],
  jsonOf: (row: unknown[]) => string,
  lineBreak: string,
): Promise<void> {
  let comma = '';
  for await (const items of mapRows(batches, (row) => lineBreak + printable(jsonOf(row)))) {
    if (items.length === 0) continue;
    if (!(await write(comma + items.join(',')))) return;
    comma = ',';
  }
}

export async function printRows(rows: Rows, format: Format): Promise<void> {
  const names = rows.columns.map(({ name }) => name);
  if (format === 'table') {
    await say(`(${counted(await printRowTable(rows, 'NULL'), 'row')})`);
  } else if (format === 'csv') {
    await write(csvLine(names));
    await printCsvRows(rows.batches);
  } else {
    const keys = names.map((name) => `${JSON.stringify(name)}:`);
    const writers = rows.columns.map(({ type }) => jsonWriter(type));
    await write('[');
    await printJsonItems(
      rows.batches,
      (row) => `{${writers.map((json, at) => keys[at] + json(row[at])).join(',')}}`,
      '\n',
    );
    await write('\n]\n');
  }
}
