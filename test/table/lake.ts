import { onTestFinished } from 'vitest';
import { query } from '../../shared/commands/query.js';
import { Engine } from '../../shared/engine/engine.js';
import { writeParquet } from '../../shared/engine/parquet.js';
import { identifier, literal, sqlType } from '../../shared/engine/sql.js';
import { FolderObjects } from '../../shared/stores/folder-objects.js';
import { Tables } from '../../shared/table/tables.js';
import { scratchFolder } from '../support/scratch.js';

export const ORDERS = { provider: 'acme', table: 'orders' };

export const columnsFrom = (types: Record<string, string>) =>
  Object.entries(types).map(([name, type]) => ({ name, type }));

export const shapeFor = (load = 'append', types: Record<string, string> = { id: 'integer', note: 'string' }) => ({
  entity: 'acme/orders',
  load,
  key: load === 'merge' ? [Object.keys(types)[0]] : [],
  attributes: columnsFrom(types),
});

/** A load record with no files. Assets are uploaded in the order of their ids. */
export const bareRecord = (assetId: string, fields = {}) => ({
  format: 1,
  kind: 'rows',
  assetId,
  key: `${assetId}.csv`,
  order: assetId,
  hash: assetId,
  assetDate: '2024-03-01',
  dated: true,
  variables: {},
  generation: 0,
  revision: 1,
  columns: [],
  files: [],
  rejects: [],
  ...fields,
});

export const undoOf = (assetId: string, generation = 1) =>
  bareRecord(assetId, { kind: 'undone', generation, hash: '' });

/** Rows are arrays of values, or a query. */
function selectOf(rows, columns) {
  if (typeof rows === 'string') return rows;
  const cell = (value, { type }) => `${value === null ? 'NULL' : literal(String(value))}::${sqlType(type)}`;
  const values = rows.map((row) => `(${row.map((value, index) => cell(value, columns[index]))})`);
  return `FROM (VALUES ${values}) AS t(${columns.map(({ name }) => identifier(name))})`;
}

/** A lake in a scratch folder, with a clock that moves only when told to. */
export function openLake(shared?: Engine, folder = scratchFolder()) {
  const engine = shared ?? new Engine({ folders: [folder] });
  if (!shared) onTestFinished(() => engine.close());
  const lake = new FolderObjects(folder);
  const clock = { time: Date.now() };
  const newTables = (store = lake) => new Tables({ lake: store, engine, now: () => clock.time });
  const newWorker = (store = lake) => newTables(store).get(ORDERS);
  const table = newWorker();
  const entities = [];

  /** Stores an asset's `parts` (or `rows`) and as many `rejected` rows, and gives its load record. */
  async function prepare(assetId: string, options = {}) {
    const { rows, parts = rows ? [rows] : [], rejected = 0, by = table, ...fields } = options;
    const record = bareRecord(assetId, { columns: shapeFor().attributes, ...fields });
    const [id, key] = [literal(assetId), literal(record.key)];
    return engine.session(async (session) => {
      const files = [];
      for (const part of parts) {
        const system = `NULL::VARCHAR AS _extra, ${id} AS _asset_id, DATE '${record.assetDate}' AS _asset_date,
          ${key} AS _source_file, TIMESTAMPTZ '2024-04-01 00:00:00.000123' AS _loaded_at, true AS _passed_validation,
          false AS _is_deleted`;
        files.push(await writeParquet(session, `SELECT *, ${system} FROM (${selectOf(part, record.columns)})`));
      }
      const rejects = `SELECT range + 2 AS line, NULL::VARCHAR AS sheet, 'id' AS attribute, 'bad ' || ${id} AS value,
        'bad-integer' AS code, 'no integer' AS message, 'x' AS raw, ${id} AS _asset_id, ${key} AS _source_file
        FROM range(${rejected})`;
      return { ...record, ...(await by.store(files, rejected ? [await writeParquet(session, rejects)] : [], assetId)) };
    });
  }

  /** As a process that has not seen the lake before. */
  function ask(sql: string, asOf?, store = lake) {
    const runtime = { lake: store, engine, tables: newTables(store), dictionary: async () => ({ entities }) };
    return query(runtime, sql, { asOf }, async ({ columns, batches }) => {
      const rows = [];
      for await (const batch of batches) rows.push(...batch);
      return { columns, rows };
    });
  }
  const rows = async (sql: string, asOf?) => (await ask(sql, asOf)).rows;

  return { folder, lake, engine, clock, table, entities, newTables, newWorker, prepare, ask, rows };
}

/** A store that passes each call through `around`. Listings are left alone. */
export function intercepted(store, around: (method: string, args: unknown[], call: () => unknown) => unknown) {
  return new Proxy(store, {
    get(target, method: string) {
      const call = (...args) => target[method](...args);
      return ['location', 'list'].includes(method)
        ? call
        : async (...args) => around(method, args, () => call(...args));
    },
  });
}
