import type { DuckDBResult } from '@duckdb/node-api';
import type { AsOf } from '../delta/snapshot.js';
import type { Session } from '../engine/engine.js';
import { messageOf, UsageError } from '../model/errors.js';
import { qualifiedName } from '../model/table.js';
import { createView, isNamedIn, type Queryable, type View, viewsOf } from './query-views.js';

export interface QueryResult {
  /** Types as DuckDB names them. */
  columns: { name: string; type: string }[];
  /** JSON values. 64-bit integers, decimals, dates and timestamps (in UTC) are exact text. */
  batches: AsyncIterable<unknown[][]>;
}

const ASKS_CATALOG =
  /^\s*show\b|\b(information_schema|duckdb_(tables|views|columns|schemas)|show\s+(all\s+)?tables)\b/i;
/** DuckDB's own answer leaves out the provider. */
const SHOW_TABLES = /^\s*show\s+tables\s*;?\s*$/i;
const TABLE_LIST = `SELECT table_schema || '.' || table_name AS name FROM information_schema.tables
  WHERE table_catalog = current_database() ORDER BY name`;
const PIVOT_QUERY = /^(?:[\s(]|--[^\n]*\n)*(?:pivot|select|from|with)\b/i;
/** DuckDB counts such a statement as a SELECT. */
const COPY_IN_WITH = /\b(as|materialized)\s*\([\s(]*copy\b/i;
const MACHINE_FAULT = /^(IO|Out of Memory|INTERNAL|FATAL) Error(?!: No files found)/;
const NAMES_SHOWN = 20;

let catalogs = 0;

/** Runs one read-only statement over the tables that it names. The rows can be read only until `read` returns. */
export async function query<T>(
  runtime: Queryable,
  sql: string,
  { asOf }: { asOf?: AsOf },
  read: (result: QueryResult) => Promise<T>,
): Promise<T> {
  const { entities } = await runtime.dictionary();
  const views = await viewsOf(runtime, entities);
  const named = views.filter((view) => isNamedIn(sql, view));
  if (asOf && 'version' in asOf && named.length > 1) {
    throw new UsageError('Each table numbers its own versions. To read several as they were, give a time.');
  }
  // Sessions share the engine's default catalog, so each query gets its own.
  const catalog = `lake_${++catalogs}`;
  try {
    return await runtime.engine.session(async (session) => {
      await session.run(`ATTACH ':memory:' AS ${catalog}; USE ${catalog}`);
      for (const view of ASKS_CATALOG.test(sql) ? views : named) {
        const isNamed = named.includes(view);
        const withRows = isNamed && !/^\s*describe\b/i.test(sql);
        await createView(runtime, session, view, { entities, asOf: isNamed ? asOf : undefined, withRows });
      }
      const result = await start(session, SHOW_TABLES.test(sql) ? TABLE_LIST : sql).catch((error) => {
        throw explained(error, views);
      });
      const types = result.columnTypes();
      const columns = result.deduplicatedColumnNames().map((name, index) => ({ name, type: String(types[index]) }));
      return read({ columns, batches: batchesOf(result, views) });
    });
  } finally {
    // From another session: one whose result was not read to its end takes no more statements.
    await runtime.engine.session((session) => session.run(`DETACH DATABASE IF EXISTS ${catalog}`));
  }
}

async function start(session: Session, sql: string): Promise<DuckDBResult> {
  const connection = await session.connect();
  const { StatementType } = await import('../engine/duckdb.js');
  const refuse = () => new UsageError('Give one query that only reads, such as SELECT, DESCRIBE or SHOW TABLES.');
  // EXPLAIN ANALYZE runs its statement, so that is what is checked.
  const subject = sql.replace(/^\s*explain(\s+analy[sz]e)?\b/i, '');
  if (!/[^\s;]/.test(subject) || COPY_IN_WITH.test(subject)) throw refuse();
  const statements = await connection.extractStatements(subject);
  if (statements.count !== 1) throw refuse();
  const statement = await statements.prepare(0);
  const isPivot = statement.statementType === StatementType.MULTI && PIVOT_QUERY.test(subject);
  if (statement.statementType !== StatementType.SELECT && !isPivot) throw refuse();
  // A PIVOT is several statements in one, the first of which make types from its columns' values.
  return subject === sql && !isPivot ? statement.stream() : connection.stream(sql);
}

async function* batchesOf(result: DuckDBResult, views: View[]): AsyncIterable<unknown[][]> {
  try {
    yield* result.yieldRowsJson();
  } catch (error) {
    throw explained(error, views);
  }
}

function explained(error: unknown, views: View[]): unknown {
  const message = messageOf(error).replace(/^Failed to extract statements: /, '');
  if (error instanceof UsageError || MACHINE_FAULT.test(message)) return error;
  if (!/^(Catalog|Binder) Error: (Table|Schema|Catalog)\b.* does not exist/.test(message))
    return new UsageError(message);
  const names = views.filter((view) => !view.isRejects).map(qualifiedName);
  const listed = names.slice(0, NAMES_SHOWN).join(', ') + (names.length > NAMES_SHOWN ? ' and more (SHOW TABLES)' : '');
  const advice = names.length > 0 ? `The tables are ${listed}.` : 'There are no tables yet.';
  return new UsageError(`${message.split('\n')[0]}\n${advice}`);
}
