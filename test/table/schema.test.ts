import { expect, test } from 'vitest';
import { columnsFrom, openLake, shapeFor, undoOf } from './lake.js';

const BASE = { id: 'integer', note: 'string' };
const ownNames = ({ columns }) => columns.map(({ name }) => name).filter((name) => !name.startsWith('_'));

test('two workers add different columns at once', async () => {
  const { table, newWorker, prepare, rows } = openLake();
  await table.commit([await prepare('a', { rows: [[1, 'x']] })], shapeFor());
  const records = [
    await prepare('b', { columns: columnsFrom({ ...BASE, colour: 'string' }), rows: [[2, 'x', 'red']] }),
    await prepare('c', { columns: columnsFrom({ ...BASE, size: 'string' }), rows: [[3, 'x', 'L']] }),
  ];
  await Promise.all(records.map((record) => newWorker().commit([record], shapeFor())));
  await table.maintain({ retentionMs: 0 });
  expect(await rows('SELECT colour, size FROM acme.orders ORDER BY id')).toEqual([
    [null, null],
    ['red', null],
    [null, 'L'],
  ]);
});

test('a new attribute takes its place, and a load record from before it still fits', async () => {
  const { table, prepare, rows } = openLake();
  await table.commit([await prepare('a', { rows: [[1, 'x']] })], shapeFor());
  const wider = shapeFor('append', { id: 'integer', qty: 'integer', note: 'string' });
  await table.commit([await prepare('b', { revision: 2, columns: wider.attributes, rows: [[2, 5, 'y']] })], wider);
  const late = await table.commit([await prepare('c', { rows: [[3, 'z']] })], shapeFor());
  expect(ownNames(late)).toEqual(['id', 'qty', 'note']);
  expect(await table.shape()).toEqual(wider);
  expect(await rows('SELECT qty, note FROM acme.orders ORDER BY id')).toEqual([
    [null, 'x'],
    ['5', 'y'],
    [null, 'z'],
  ]);
});

test.each([
  ['a type', shapeFor('append', { id: 'string', note: 'string' }), 'the type of id changes from integer to string'],
  ['a removed attribute', shapeFor('append', { id: 'integer' }), 'note is renamed or removed'],
  ['the load mode', shapeFor('merge'), 'landfall rebuild acme/orders'],
  ["an added column's type", shapeFor('append', { ...BASE, size: 'integer' }), 'size changes from string to integer'],
  ['letter case', shapeFor('append', { ...BASE, Size: 'string' }), 'size is now spelled Size'],
  ['the entity', { ...shapeFor(), entity: 'acme/sales' }, 'belongs to acme/orders'],
])('a change of %s is refused', async (_, shape, reason) => {
  const { table, prepare } = openLake();
  await table.commit([await prepare('a', { columns: columnsFrom({ ...BASE, size: 'string' }) })], shapeFor());
  const result = await table.commit([await prepare('b', { revision: 2, columns: shape.attributes })], shape);
  expect(result.refused.get('b').message).toContain(reason);
  expect(result).toMatchObject({ version: 0, standings: new Map() });
});

test('a rebuild catches up, then swaps everything in one version', async () => {
  const { table, newWorker, prepare, rows } = openLake();
  const old = (assetId, fields = {}) => prepare(assetId, { rows: [[1, assetId]], ...fields });
  await table.commit(
    [await old('a', { rejected: 1 }), await old('b', { hash: 'a' }), await old('c'), await old('d')],
    shapeFor(),
  );
  await table.commit([undoOf('d')]);

  const shape = shapeFor('merge', { code: 'string', note: 'string' });
  const again = (assetId, fields = {}) => old(assetId, { revision: 2, columns: shape.attributes, ...fields });
  const records = [await again('a'), await again('d')];
  expect(await table.rebuild(records, shape)).toEqual({ missing: ['b', 'c'] });
  records.push(await again('b', { hash: 'a' }), await again('c'));
  expect(await table.rebuild(records, shape)).toMatchObject({ version: 2 });
  await newWorker().rebuild(records, shape);

  expect(await rows('SELECT code, note FROM acme.orders')).toEqual([['1', 'c']]);
  expect(await rows('FROM acme.orders_rejects')).toEqual([]);
  expect(await rows('SELECT sum(id)::INTEGER FROM acme.orders', { version: 1 })).toEqual([[2]]);
  expect([...(await table.commit([await old('e')], shapeFor())).refused.keys()]).toEqual(['e']);
});

test('a table whose protocol another tool raised is left alone', async () => {
  const { lake, table, prepare, rows } = openLake();
  await table.commit([await prepare('a', { rows: [[1, 'x']] })], shapeFor());
  const raise = (version, protocol) =>
    lake.create(
      `tables/acme/orders/_delta_log/${String(version).padStart(20, '0')}.json`,
      JSON.stringify({ protocol }),
    );

  await raise(1, { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ['rowTracking'] });
  await expect(table.commit([await prepare('b')], shapeFor())).rejects.toThrow('reader 1, writer 7');
  await expect(table.maintain({ retentionMs: 0 })).rejects.toThrow('reader 1, writer 7');
  expect(await rows('SELECT note FROM acme.orders')).toEqual([['x']]);
  expect(await raise(2, { minReaderVersion: 3, minWriterVersion: 7 })).toBe(true);
  await expect(rows('FROM acme.orders')).rejects.toThrow('reader 3');
});
