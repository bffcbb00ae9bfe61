import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import type { TextTable } from '../layout/layout.js';
import { openTables } from '../layout/open.js';
import type { Column } from '../model/column.js';
import { Hold } from '../model/hold.js';
import { storedColumn } from '../plan/columns.js';
import { driftOf, mappingHold } from '../plan/drift.js';
import { bindExpressions } from '../plan/expressions.js';
import { planTable } from '../plan/mapping.js';
import { type PlannedTable, plannedTable } from '../plan/program.js';
import { hashKeyStatements } from '../plan/sql-values.js';
import type { Choice } from '../values/styles.js';
import { type Account, examine, type TableAccount } from './account.js';
import { footerHold, missingTrailerHold, trailerHold } from './controls.js';
import type { Conversion, ConversionContext, ConversionRequest, Converted, Findings } from './conversion.js';
import { type Execution, execute } from './execute.js';
import { fillDownHold } from './fill-down.js';
import { badRowsHold, emptySnapshotHold } from './judge.js';
import { headerlessHold, hidesHeader, shownFault } from './privacy.js';
import { writeRejects } from './rejects.js';
import { lookupsIn, withSettledStyles } from './settle.js';

/** Turns a delivered file into Parquet for its entity's table, or says why it is held. Any error that it throws is a fault. */
export function convertFile(session: Session, request: ConversionRequest): Promise<Conversion> {
  const { path, entity } = request;
  return withFindings(entity, async (findings) => {
    const tables = await planTables(session, await openTables(session, path, entity), request, findings);
    const columns = await prepareColumns(session, tables, request);
    const { executions, choices } = await withSettledStyles(
      tables,
      entity,
      lookupsIn(session),
      async (choices, evidence) => {
        const executions: Execution[] = [];
        for (const table of tables)
          executions.push(await execute(session, table, { request, columns, choices, evidence }));
        return { executions, choices };
      },
    );
    const { examined, account } = await examine(session, executions, entity, true);
    await judge(session, tables, account, entity, choices, findings);
    const rejects = await writeRejects(session, examined, request);
    return { columns, files: executions.map(({ file }) => file).filter(({ rows }) => rows > 0), rejects };
  });
}

/** `convert` fills in the findings as it goes, so that a hold keeps what was learned before it. */
export async function withFindings(
  entity: Entity,
  convert: (findings: Findings) => Promise<Converted>,
): Promise<Conversion> {
  const findings: Findings = { tables: [], problems: [], badRows: [] };
  try {
    return { findings, ...(await convert(findings)) };
  } catch (error) {
    if (error instanceof Hold) return { findings, hold: error };
    throw shownFault(error, entity);
  }
}

function raise(hold: Hold | undefined): void {
  if (hold) throw hold;
}

export async function planTables(
  session: Session,
  opened: TextTable[],
  { entity, asset }: ConversionContext,
  findings: Partial<Findings> = {},
): Promise<PlannedTable[]> {
  const context = { variables: Object.keys(asset.captures), expressions: await bindExpressions(session, entity) };
  const tables = opened.map((table) => plannedTable(table, planTable(table.layout, entity, context), entity, asset));
  if (tables.some(({ table, plan }) => hidesHeader(table.layout, plan, entity))) throw headerlessHold(entity);
  findings.tables = tables.map(({ table, plan }) => ({ layout: table.layout, plan, skipped: [] }));
  findings.drift = driftOf(
    tables.map(({ plan }) => plan),
    entity,
  );
  for (const { table, plan } of tables) raise(mappingHold(table.layout, plan, entity));
  return tables;
}

/** The columns that the tables give. It readies the session for those that are hashed. */
export async function prepareColumns(
  session: Session,
  tables: PlannedTable[],
  request: ConversionContext,
): Promise<Column[]> {
  const fields = tables.flatMap((table) => table.plan.fields);
  if (fields.some(({ protect }) => protect === 'hash')) await session.run(hashKeyStatements(await request.hashKey()));
  return [...new Map(fields.map((field) => [field.name, storedColumn(field)])).values()];
}

export async function judge(
  session: Session,
  planned: PlannedTable[],
  account: Account,
  entity: Entity,
  choices: Map<string, Choice>,
  findings: Findings,
): Promise<void> {
  const { rows, problems } = account;
  const tables = planned.map((table, index) => ({ ...table, ...(account.tables[index] as TableAccount) }));
  findings.tables = tables.map(({ table, plan, skipped }) => ({ layout: table.layout, plan, skipped }));
  findings.rows = rows;
  findings.problems = problems.map(({ rank: _rank, first: _first, ...problem }) => problem);
  findings.badRows = account.badRows;

  // A file that was cut short often ends in a bad row too, and the cut is the cause to name.
  for (const table of tables) raise(missingTrailerHold(table, entity));
  raise(badRowsHold(rows, problems, entity));
  for (const table of tables) {
    raise(await trailerHold(session, table, entity, choices));
    raise(await footerHold(session, table, entity, choices));
    raise(table.blindFill && fillDownHold(table.blindFill, entity));
  }
  raise(emptySnapshotHold(rows, entity));
}
