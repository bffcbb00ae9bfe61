import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { query } from '../../shared/commands/query.js';
import { UsageError } from '../../shared/model/errors.js';
import { entityFrom } from '../support/entity.js';
import { intercepted, openLake, shapeFor } from './lake.js';

async function withOrders() {
  const opened = openLake();
  opened.entities.push(
    entityFrom('attributes: { id: integer, note: string }'),
    entityFrom('attributes: { sku: string }', 'acme-corp/stock'),
  );
  await opened.table.commit(
    [
      await opened.prepare('a', {
        rows: [
          [1, 'x'],
          [2, 'y'],
        ],
      }),
    ],
    shapeFor(),
  );
  return opened;
}

test('values are exact', async () => {
  const { table, prepare, ask } = openLake();
  const shape = shapeFor('append', { n: 'integer', d: 'decimal(38,2)', t: 'timestamp' });
  const row = ['9223372036854775807', '123456789012345678901234567890123456.70', '2024-03-01 10:00:00.000001+00'];
  await table.commit([await prepare('a', { columns: shape.attributes, rows: [row] })], shape);
  const { columns, rows } = await ask('SELECT n, d, t FROM acme.orders');
  expect(columns.map(({ type }) => type)).toEqual(['BIGINT', 'DECIMAL(38,2)', 'TIMESTAMP WITH TIME ZONE']);
  expect(rows).toEqual([row]);
});

test('an entity with nothing loaded is empty, and a new attribute is null', async () => {
  const { entities, rows } = await withOrders();
  expect(await rows('SELECT sku, _asset_id FROM "acme-corp".stock')).toEqual([]);
  expect(await rows('SELECT line FROM "acme-corp".stock_rejects')).toEqual([]);
  entities[0] = entityFrom('attributes: { id: integer, note: string, qty: integer }');
  expect(await rows('SELECT id, qty FROM ACME . "Orders"')).toEqual([
    ['1', null],
    ['2', null],
  ]);
});

test('the catalog is described without fetching a data file', async () => {
  const { lake, ask } = await withOrders();
  const store = intercepted(lake, (method, _, call) =>
    method === 'localPath' ? Promise.reject(new Error('fetched')) : call(),
  );
  const first = async (sql) => (await ask(sql, undefined, store)).rows.map((row) => row[0]);
  expect(await first('show tables;')).toEqual([
    'acme-corp.stock',
    'acme-corp.stock_rejects',
    'acme.orders',
    'acme.orders_rejects',
  ]);
  expect(await first('SHOW ALL TABLES')).toHaveLength(4);
  expect((await first('DESCRIBE acme.orders')).slice(0, 3)).toEqual(['id', 'note', '_extra']);
  expect(await first("SELECT data_type FROM information_schema.columns WHERE column_name = 'id'")).toEqual(['BIGINT']);
  expect(await first('SELECT count(*) FROM acme.orders_rejects')).toEqual(['0']);
  await expect(
    first("SELECT count(*) FROM information_schema.tables, query_table('acme.' || 'orders')"),
  ).rejects.toThrow('name in full');
});

test('PIVOT and EXPLAIN work', async () => {
  const { rows } = await withOrders();
  expect(await rows('PIVOT (SELECT id, note FROM acme.orders) ON note USING max(id)')).toEqual([['1', '2']]);
  expect(String(await rows('EXPLAIN FROM acme.orders'))).toMatch(/parquet/i);
});

test('a large result comes whole, and an error late in it is not swallowed', async () => {
  const { rows } = openLake();
  expect(await rows('FROM range(10000)')).toHaveLength(10000);
  await expect(rows("SELECT CASE WHEN range = 1500000 THEN error('late') END FROM range(2000000)")).rejects.toThrow(
    'late',
  );
});

test('a reader may stop early', async () => {
  const { lake, engine, newTables } = openLake();
  const runtime = { lake, engine, tables: newTables(), dictionary: async () => ({ entities: [] }) };
  const first = await query(runtime, 'FROM range(10000000000)', {}, async ({ batches }) => {
    for await (const batch of batches) return batch[0];
  });
  expect(first).toEqual(['0']);
});

test('nothing can be written', async () => {
  const { folder, rows } = await withOrders();
  const copy = `COPY (SELECT 1) TO '${join(folder, 'out.csv')}'`;
  for (const sql of [
    copy,
    `EXPLAIN ANALYZE ${copy}`,
    `${copy}; SELECT 1`,
    'CREATE TABLE t AS SELECT 1; FROM t',
    `COPY (PIVOT (SELECT 'x' AS a) ON a) TO '${join(folder, 'out.csv')}'`,
    `WITH w AS (${copy}) SELECT 1`,
    'DROP VIEW acme.orders',
    ' ;',
    '-- nothing',
  ]) {
    await expect(rows(sql), sql).rejects.toThrow(UsageError);
  }
  expect(existsSync(join(folder, 'out.csv'))).toBe(false);
});

test.each([
  ['SELEC 1', 'syntax error'],
  ['SELECT nope FROM acme.orders', 'nope'],
  ['SELECT note::INTEGER FROM acme.orders', 'convert'],
  ['FROM orders', 'acme.orders'],
  ['FROM acme.order', 'acme.orders'],
])('%s is a mistake in the call', async (sql, hint) => {
  const error = await (await withOrders()).rows(sql).catch((error) => error);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(hint);
});

test('reading as of a time before the table, or of a version that it lacks', async () => {
  const { clock, rows } = await withOrders();
  expect(await rows('SELECT id FROM acme.orders', { time: clock.time - 1 })).toEqual([]);
  await expect(rows('FROM acme.orders', { version: 1 })).rejects.toThrow('newest is 0');
  await expect(rows('FROM acme.orders, acme.orders_rejects', { version: 0 })).rejects.toThrow('give a time');
});
