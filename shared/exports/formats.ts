import { posix } from 'node:path';
import type { Session } from '../engine/engine.js';
import { METADATA_OPTION } from '../engine/parquet.js';
import { identifier, literal } from '../engine/sql.js';
import type { Column } from '../model/column.js';
import { asText, type Selection } from './source.js';
import { writeWorkbook } from './workbook.js';

export const formatOf = ({ path }: Selection): string => posix.extname(path);

/** A spreadsheet runs text that starts with one of these signs. A number, or a dash alone, is safe as it is. */
const inert = (text: string) => `
  CASE WHEN ascii(${text}) IN (9, 13, 32, 43, 45, 61, 64) AND regexp_matches(${text}, '^\\s*[-+=@].|^[\\t\\r]', 's')
    AND NOT regexp_full_match(${text}, '[-+]?[0-9]+([.,][0-9]+)*') THEN '''' || ${text} ELSE ${text} END`;

function csvValue(value: string, column: Column, isAlone: boolean): string {
  const text = column.type === 'string' ? inert(value) : asText(value, column);
  // A null alone would be a blank line, which readers skip. The empty text is written as "".
  return isAlone ? `coalesce(${text}, '')` : text;
}

/** The columns as the file has them: `dateFormat` makes text of dates. */
function writtenColumns(selection: Selection): Column[] {
  const spellsDates = selection.dateFormat && formatOf(selection) !== '.parquet';
  return selection.columns.map((column) =>
    spellsDates && column.type === 'date' ? { ...column, type: 'string' } : column,
  );
}

/** SQL for each value to write, from `c0`, `c1` and so on. It is planned once for all of a selection's files. */
export function formattedValues(selection: Selection): string[] {
  const { columns, dateFormat = '' } = selection;
  const format = formatOf(selection);
  return writtenColumns(selection).map((column, index) => {
    const value = column === columns[index] ? `c${index}` : `strftime(c${index}, ${literal(dateFormat)})`;
    if (format === '.csv') return csvValue(value, column, columns.length === 1);
    return format === '.xlsx' || (format === '.jsonl' && column.type === 'timestamp') ? asText(value, column) : value;
  });
}

/** Writes a file in the session's folder. `rows` can follow FROM, and has the formatted values as `v0`, `v1` and so on. */
export async function writeFile(session: Session, selection: Selection, rows: string): Promise<string> {
  const format = formatOf(selection);
  const path = session.path(`export${format}`);
  const query = `SELECT ${selection.columns.map(({ name }, index) => `v${index} AS ${identifier(name)}`)} FROM ${rows}`;
  const csv = `csv, HEADER, DELIMITER ${literal(selection.delimiter ?? ',')}`;
  const options = { '.parquet': `parquet, COMPRESSION zstd, ${METADATA_OPTION}`, '.jsonl': 'json' }[format] ?? csv;
  if (format === '.xlsx') await writeWorkbook(session, query, writtenColumns(selection), path);
  else await session.run(`COPY (${query}) TO ${literal(path)} (FORMAT ${options})`);
  return path;
}
