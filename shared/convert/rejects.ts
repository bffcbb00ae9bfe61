import type { Session } from '../engine/engine.js';
import { type ParquetFile, writeParquet } from '../engine/parquet.js';
import { literal } from '../engine/sql.js';
import { misshapenText } from './bad-rows.js';
import type { ConversionContext } from './conversion.js';
import { withLines } from './places.js';
import { causeText, type Examined, slotOf } from './problems.js';

/** Finding lines takes a sort, so bad rows go in slices of about this many cells to keep memory bounded. */
const SLICE_CELLS = 2_000_000;

/** The rows of the rejects table: one for each bad cell and each misshapen row. */
export async function writeRejects(
  session: Session,
  tables: Examined[],
  context: ConversionContext,
): Promise<ParquetFile[]> {
  const files: ParquetFile[] = [];
  for (const table of tables) files.push(...(await rejectsOf(session, table, context)));
  return files;
}

async function rejectsOf(
  session: Session,
  examined: Examined,
  { entity, asset }: ConversionContext,
): Promise<ParquetFile[]> {
  const { bad, scan, table, tally, program } = examined;
  const { sheet, dialect } = table.layout;
  const write = (columns: string, from: string) =>
    writeParquet(
      session,
      `SELECT line::BIGINT AS line, ${sheet ? literal(sheet.name) : 'NULL::VARCHAR'} AS sheet, ${columns},
         ${literal(asset.id)} AS _asset_id, ${literal(asset.key)} AS _source_file FROM ${from}`,
    );
  const files: ParquetFile[] = [];
  if (bad) {
    const causes = tally.causes.map(({ slot: id, code }) => {
      const slot = slotOf(examined, id);
      return `(${id}, '${code}', ${literal(slot.rules.name)}, ${literal(causeText(code, slot))})`;
    });
    const failing = new Set(tally.causes.map(({ slot }) => slot)).size;
    const step = Math.ceil(SLICE_CELLS / ((program.width - program.unpivoted.length + 1) * failing));
    for (let start = 0; start < bad.count; start += step) {
      const slice = `SELECT n, ordinal, problems, ${joined(dialect?.delimiter ?? ',')} AS raw FROM ${bad.rows} WHERE n >= ${start} AND n < ${start + step}`;
      files.push(
        await write(
          'c.attribute, p.value AS value, c.code, c.message, raw',
          `(SELECT n, line, raw, unnest(problems) AS p FROM (${withLines(slice, bad.lines)}))
           JOIN (VALUES ${causes.join(', ')}) c(slot, code, attribute, message) ON p.slot = c.slot AND p.code = c.code ORDER BY n, c.slot`,
        ),
      );
    }
  }
  if (scan.misshapen?.count) {
    const columns = `NULL::VARCHAR AS attribute, NULL::VARCHAR AS value, code, message || coalesce(' (' || advice || ')', '') AS message, ${misshapenText(entity)} AS raw`;
    files.push(await write(columns, scan.misshapen.rows));
  }
  return files;
}

/** The row's cells as one line of CSV. */
function joined(delimiter: string): string {
  const needsQuotes = `contains(cell, ${literal(delimiter)}) OR contains(cell, '"') OR contains(cell, chr(10))`;
  const written = `CASE WHEN ${needsQuotes} THEN '"' || replace(cell, '"', '""') || '"' ELSE coalesce(cell, '') END`;
  return `array_to_string(list_transform(cells, lambda cell: ${written}), ${literal(delimiter)})`;
}
