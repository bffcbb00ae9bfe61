import { headerlessHold, hidesHeader, shownSkipped } from '../../convert/privacy.js';
import type { Entity } from '../../dictionary/entity.js';
import type { Session } from '../../engine/engine.js';
import { writeParquet } from '../../engine/parquet.js';
import { literal, pathList } from '../../engine/sql.js';
import type { LocalFile } from '../../infer/local-files.js';
import { nameFor } from '../../infer/trial.js';
import type { Layout } from '../../layout/layout.js';
import { openTables } from '../../layout/open.js';
import { counted, listed, quoted } from '../../model/wording.js';
import { protectsAny } from '../../plan/columns.js';
import { bindExpressions } from '../../plan/expressions.js';
import { planTable } from '../../plan/mapping.js';
import type { Plan } from '../../plan/plan.js';
import { HIDDEN, secretColumns } from '../../plan/secrecy.js';
import { CELL_MARKS } from '../../readers/cells.js';
import { noFindings, type Preview, streamRows } from './shown.js';

const MARK = literal(`^[${Object.values(CELL_MARKS).join('')}]`);

function hiddenColumns(layout: Layout, plan: Plan, entity: Entity): Set<number> {
  if (hidesHeader(layout, plan, entity)) throw headerlessHold(entity);
  // A load would hold this file, since a protected column may be among the unknown ones.
  const lacksSecret = plan.fields.some(({ protect, source }) => protect && source.kind === 'missing');
  const unknown = protectsAny(entity) && lacksSecret ? plan.unknown : [];
  return new Set([...secretColumns(plan, entity), ...unknown.map(({ index }) => index)]);
}

function cellList({ width, markedCells }: Layout, hidden: Set<number>): string[] {
  return Array.from({ length: width }, (_, index) => {
    if (hidden.has(index)) return literal(HIDDEN);
    return `coalesce(${markedCells ? `regexp_replace(c${index}, ${MARK}, '')` : `c${index}`}, '')`;
  });
}

/** The cells of the well-shaped rows. Of several sheets, those with the first one's header are shown. */
export async function textPreview(
  session: Session,
  file: LocalFile,
  entity: Entity | undefined,
  limit: number,
): Promise<Omit<Preview, 'file'>> {
  const tables = await openTables(session, file.path, entity);
  const headerOf = (layout?: Layout) => JSON.stringify(layout?.header ?? layout?.width);
  const shown = tables.filter(({ layout }) => headerOf(layout) === headerOf(tables[0]?.layout));
  const variables = entity ? Object.keys(nameFor(entity, file).captures) : [];
  const context = entity && { variables, expressions: await bindExpressions(session, entity) };
  const findings = noFindings();
  const rows = { read: 0, loaded: 0, rejected: 0, filtered: 0 };
  const queries: string[] = [];
  for (const table of shown) {
    const { layout } = table;
    const plan = entity && context && planTable(layout, entity, context);
    const hidden = entity && plan ? hiddenColumns(layout, plan, entity) : new Set<number>();
    // A scan may have to start again, so no row is shown before all have been read.
    const { scan, copy } = await table.read(async (scan) => ({
      scan,
      copy: await writeParquet(session, `FROM ${scan.rows}`),
    }));
    findings.tables.push({ layout, plan, skipped: entity ? shownSkipped(scan.skipped, entity) : scan.skipped });
    rows.loaded += copy.rows;
    rows.rejected += scan.misshapen?.count ?? 0;
    queries.push(`SELECT ${cellList(layout, hidden)} FROM read_parquet(${pathList([copy.path])})`);
  }
  findings.rows = { ...rows, read: rows.loaded + rows.rejected };
  const others = tables.filter((table) => !shown.includes(table)).map(({ layout }) => quoted(layout.sheet?.name ?? ''));
  const notes = [
    rows.rejected > 0 && `Left out for not fitting the columns: ${counted(rows.rejected, 'row')}.`,
    others.length > 0 && `Sheets with other columns are not shown: ${listed(others)}.`,
  ].flatMap((note) => note || []);
  return { notes, findings, header: tables[0]?.layout.header ?? null, rows: streamRows(session, queries, limit) };
}
