import { localRelation, relation } from '../delta/relation.js';
import type { AsOf } from '../delta/snapshot.js';
import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { identifier, literal } from '../engine/sql.js';
import type { Runtime } from '../ingest/runtime.js';
import { type Column, REJECT_COLUMNS, SYSTEM_COLUMNS } from '../model/column.js';
import { UsageError } from '../model/errors.js';
import { escapeRegExp } from '../model/names.js';
import { qualifiedName, type TableName } from '../model/table.js';
import { entityColumns } from '../plan/columns.js';
import { MissingObject } from '../stores/object-store.js';
import { REJECTS_SUFFIX } from '../table/table.js';

export type Queryable = Pick<Runtime, 'lake' | 'engine' | 'tables' | 'dictionary'>;

/** What SQL can name: a table or its rejects, whether or not anything has been loaded. */
export interface View extends TableName {
  source: TableName;
  isRejects: boolean;
}

export async function viewsOf({ tables }: Queryable, entities: Entity[]): Promise<View[]> {
  const declared = entities
    .filter(({ table }) => !table.includes('{'))
    .map(({ provider, table }) => ({ provider, table }));
  const sources = new Map([...declared, ...(await tables.list())].map((name) => [qualifiedName(name), name]));
  return [...sources.values()].flatMap((source) => [
    { ...source, source, isRejects: false },
    { ...source, table: source.table + REJECTS_SUFFIX, source, isRejects: true },
  ]);
}

/** By the text alone, which also finds names in PIVOT, EXPLAIN and `query_table()`. A false match only costs time. */
export function isNamedIn(sql: string, { provider, table }: TableName): boolean {
  const [letter, gap] = [String.raw`[\p{L}\p{N}_]`, String.raw`(?:\s|/\*.*?\*/|--[^\n]*\n)*`];
  const name = `${escapeRegExp(provider)}"?${gap}\\.${gap}"?${escapeRegExp(table)}`;
  return new RegExp(`(?<!${letter})${name}(?!${letter})`, 'isu').test(sql);
}

export interface ViewOptions {
  entities: Entity[];
  asOf?: AsOf;
  /** Without rows, a view serves only to describe its columns, and no data file is fetched. */
  withRows: boolean;
}

export async function createView(
  runtime: Queryable,
  session: Session,
  view: View,
  options: ViewOptions,
): Promise<void> {
  const { entities, asOf, withRows } = options;
  const table = runtime.tables.get(view.source);
  const snapshot = await (view.isRejects ? table.rejectsSnapshot(asOf) : table.snapshot(asOf));
  const owner = view.isRejects || !snapshot ? undefined : (await table.shape())?.entity;
  const entity = entities.find(({ id, provider, table }) =>
    owner ? id === owner : provider === view.provider && table === view.table,
  );
  const columns = view.isRejects ? REJECT_COLUMNS : columnsOf(snapshot?.columns, asOf && snapshot ? undefined : entity);

  const name = `${identifier(view.provider)}.${identifier(view.table)}`;
  const rows = withRows
    ? await relation(session, runtime.lake, columns, snapshot?.files ?? []).catch((error) => {
        if (!asOf || !(error instanceof MissingObject)) throw error;
        throw new UsageError(
          `Version ${snapshot?.version} of ${qualifiedName(view)} can no longer be read: maintenance or a purge has deleted files of it.`,
        );
      })
    : unreadable(view, columns);
  await session.run(`CREATE SCHEMA IF NOT EXISTS ${identifier(view.provider)}; CREATE VIEW ${name} AS FROM ${rows}`);
}

/** Reading it must fail: it is not empty. */
function unreadable(view: View, columns: readonly Column[]): string {
  const message = literal(`To read ${qualifiedName(view)}, write its name in full.`);
  return `(SELECT none.* FROM (SELECT 1 WHERE error(${message})) LEFT JOIN ${localRelation(columns, [])} AS none ON true)`;
}

/** Attributes that no file has brought yet follow those that the table has. */
function columnsOf(stored: Column[] = [], entity: Entity | undefined): Column[] {
  const known = new Set([...stored, ...SYSTEM_COLUMNS].map(({ name }) => name.toLowerCase()));
  const declared = entity ? entityColumns(entity) : [];
  const own = stored.filter(({ name }) => !SYSTEM_COLUMNS.some((system) => system.name === name));
  return [...own, ...declared.filter(({ name }) => !known.has(name.toLowerCase())), ...SYSTEM_COLUMNS];
}
