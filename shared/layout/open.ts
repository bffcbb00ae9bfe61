import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { Hold } from '../model/hold.js';
import { decodeFile, encodingOf } from '../readers/decode.js';
import { wholeText } from '../readers/delimited.js';
import { expandGzip } from '../readers/gzip.js';
import { identify } from '../readers/identify.js';
import { type JsonRow, openJsonLines } from '../readers/json-lines.js';
import type { SourceBatches } from '../readers/source-row.js';
import { cellTable } from './cell-table.js';
import { emptyFile, headless } from './header.js';
import type { TextTable } from './layout.js';
import { RowRules, RowSettings } from './row-rules.js';
import { sheetTables } from './sheets.js';
import { findTextLayout, formatOf, layoutOf, readingOf } from './text-layout.js';
import { textTable } from './text-table.js';

/** Finds the tables in a delivered file of any format, or throws a Hold. The entity is evidence, and has the settings. */
export async function openTables(session: Session, path: string, entity: Entity | undefined): Promise<TextTable[]> {
  const settings = new RowSettings(entity);
  const kind = await identify(path, settings.read.encoding);
  if (kind === 'gzip') {
    const expanded = session.path('expanded');
    await expandGzip(path, expanded);
    const tables = await openTables(session, expanded, entity);
    return tables.map((table) => ({ ...table, layout: { ...table.layout, gzip: true } }));
  }
  if (kind === 'zip') throw new Hold({ kind: 'zip-as-table' });
  if (kind === 'text') return [await openText(session, path, settings)];
  const { openWorkbook } = await import('../readers/workbook/open.js');
  return sheetTables(session, (await openWorkbook(path)).sheets, settings);
}

async function openText(session: Session, original: string, settings: RowSettings): Promise<TextTable> {
  const encoding = encodingOf(original, settings.read.encoding);
  const path = encoding === 'utf-8' ? original : session.path('decoded');
  if (path !== original) await decodeFile(original, path, encoding);
  const text = wholeText(path);
  const format = formatOf(text, settings);
  if (format === 'jsonl') {
    const { header, rows } = await openJsonLines(path);
    if (header.length === 0) throw emptyFile();
    const layout = { format, encoding, header, headerLines: [], width: header.length, markedCells: true };
    return cellTable(session, layout, new RowRules(settings, { ...headless(header.length), header }), () =>
      jsonRows(rows()),
    );
  }
  const found = await findTextLayout(text, format, settings);
  return textTable(session, layoutOf(found, encoding), text, readingOf(found, settings));
}

async function* jsonRows(batches: AsyncIterable<JsonRow[]>): SourceBatches {
  for await (const rows of batches) {
    yield rows.map(({ line, text, cells, problem }) => ({
      line,
      text,
      cells,
      problem: problem ? { code: 'not-json', message: problem } : undefined,
      // An object whose values are all null is still a row.
      plain: cells.length > 0,
    }));
  }
}
