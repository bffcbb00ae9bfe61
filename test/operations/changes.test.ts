import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { maintain } from '../../shared/commands/maintain.js';
import { show } from '../../shared/commands/show.js';
import { status } from '../../shared/commands/status.js';
import { all, ORDERS, openTestWorkspace, workspaceAt } from './workspace.js';

const [KEY, COPY] = ['acme/orders/east_2024-03-01.csv', 'acme/orders/east_2024-03-01_again.csv'];
const file = (row) => `id,qty\n${row}\n`;
const STRICTER = 'attributes: { id: integer, qty: { type: integer, max: 5 } }';

test.each([
  ['stricter', STRICTER],
  ['of another shape', 'attributes: { id: integer, qty: string }'],
])('a file that is sent again is a duplicate, though the dictionary is now %s', async (_, yaml) => {
  const workspace = openTestWorkspace();
  const [{ assetId }] = await workspace.deliver({ [KEY]: file('1,9') });
  workspace.define(yaml);
  const duplicate = { status: 'duplicate', relatedTo: assetId };
  expect(await workspace.deliver({ [KEY]: file('1,9'), [COPY]: file('1,9') })).toMatchObject([duplicate, duplicate]);
  expect(await workspace.deliver({ 'acme/orders/east_2024-03-02.csv': file('1,9') })).toMatchObject([
    { status: 'held' },
  ]);
  expect(await workspace.rows()).toEqual(['1 9']);
  await workspace.undo(KEY);
  expect((await show(workspace.runtime, COPY)).outcome.status).toBe('undone');
});

test('bytes that were corrected away are held if they come back and no longer pass', async () => {
  const workspace = openTestWorkspace();
  await workspace.deliver({ [KEY]: file('1,9') });
  await workspace.deliver({ [KEY]: file('1,2') });
  workspace.define(STRICTER);
  expect(await workspace.deliver({ [KEY]: file('1,9') })).toMatchObject([{ status: 'held', code: 'bad-rows' }]);
  expect(await workspace.rows()).toEqual(['1 2']);
  workspace.define(ORDERS);
  expect(await workspace.run()).toMatchObject([{ status: 'loaded' }]);
  expect(await workspace.rows()).toEqual(['1 9']);
});

test('duplicates stay duplicates when a replay gives their original new mask variables', async () => {
  const workspace = openTestWorkspace();
  await workspace.deliver({ [KEY]: file('1,1') });
  await workspace.deliver({ [KEY]: file('1,1'), [COPY]: file('1,1') });
  workspace.define(`mask: "{region}_{date}*.csv"\n${ORDERS}`);
  expect(await workspace.replay({ entity: 'acme/orders' })).toMatchObject([{ status: 'loaded' }]);
  expect(await workspace.rows()).toEqual(['1 1']);
});

test('a key that is replayed into another table leaves no corrected rows behind', async () => {
  const workspace = openTestWorkspace();
  await workspace.deliver({ [KEY]: file('1,1') });
  await workspace.deliver({ [KEY]: file('1,2') });
  workspace.define(`table: sales\n${ORDERS}`);
  await workspace.replay({ keys: [KEY] });
  expect([await workspace.rows(), await workspace.rows('sales')]).toEqual([[], ['1 2']]);
});

test('a hidden file that a rebuild cannot convert is held, and heals', async () => {
  const workspace = openTestWorkspace({ 'dictionary/acme/orders.yaml': `load: snapshot\n${ORDERS}` });
  await workspace.deliver({ [KEY]: file('1,9'), 'acme/orders/east_2024-03-02.csv': file('2,2') });
  workspace.define(STRICTER);
  await workspace.rebuild();
  expect((await status(workspace.runtime)).held).toMatchObject([{ key: KEY, code: 'bad-rows' }]);
  workspace.define(ORDERS);
  await workspace.run();
  expect(await workspace.rows()).toEqual(['1 9', '2 2']);
});

test('files can leave a table whose protocol was raised, as its message advises', async () => {
  const workspace = openTestWorkspace();
  await workspace.deliver({ [KEY]: file('1,1') });
  const raised = JSON.stringify({ protocol: { minReaderVersion: 3, minWriterVersion: 7 } });
  workspace.write({ 'lake/tables/acme/orders/_delta_log/00000000000000000001.json': raised });
  await expect(workspace.deliver({ [COPY]: file('2,2') })).rejects.toThrow('new table name');
  workspace.define(`table: sales\n${ORDERS}`);
  await workspace.run();
  await workspace.replay({ entity: 'acme/orders' });
  expect(await workspace.rows('sales')).toEqual(['1 1', '2 2']);
  await workspace.undo(KEY);
  expect(await workspace.rows('sales')).toEqual(['2 2']);
  await expect(all(maintain(workspace.runtime))).rejects.toThrow('another tool');
});

test('the ledger follows a table that was deleted and replayed', async () => {
  const before = openTestWorkspace();
  for (const row of ['1,1', '1,2', '1,3']) await before.deliver({ [KEY]: file(row) });
  rmSync(`${before.folder}/lake/tables`, { recursive: true });
  const workspace = workspaceAt(before.folder);
  await workspace.replay({ entity: 'acme/orders' });
  await workspace.deliver({ [KEY]: file('1,4') });
  expect((await show(workspace.runtime, KEY)).versions.map(({ status }) => status)).toEqual(
    Array(3).fill('superseded'),
  );
});

test('a purge takes every unshown asset that has the same bytes', async () => {
  const workspace = openTestWorkspace();
  for (const row of ['1,777', '1,2', '1,777']) await workspace.deliver({ [KEY]: file(row) });
  for (const _ of [1, 2]) await workspace.deliver({ [COPY]: file('x,777') });
  await workspace.undo(KEY, { purge: true });
  await workspace.undo(COPY, { purge: true });
  expect(await all(workspace.runtime.lake.list('originals/'))).toHaveLength(1);
  expect(await workspace.rows()).toEqual(['1 2']);
});

test('exports follow their rows into a renamed table', async () => {
  const exporting = `exports: [{ path: all.csv, columns: [id] }]\n${ORDERS}`;
  const workspace = openTestWorkspace({ 'dictionary/acme/orders.yaml': exporting });
  await workspace.deliver({ [KEY]: file('1,1') });
  for (const table of ['sales', 'orders']) {
    workspace.define(`table: ${table}\n${exporting}`);
    await workspace.replay({ entity: 'acme/orders' });
    await workspace.run();
    const { lake } = workspace.runtime;
    expect(await all(lake.list('exports/'))).toMatchObject([{ key: 'exports/acme/orders/all.csv' }]);
    expect(String(await lake.read('exports/acme/orders/all.csv')).match(/\d/g)).toEqual(['1']);
  }
});

test('a correction that is a duplicate still counts in a renamed table', async () => {
  const workspace = openTestWorkspace();
  await workspace.deliver({ [KEY]: file('1,1'), [COPY]: file('2,2') });
  await workspace.deliver({ [KEY]: 'id,qty\n', [COPY]: 'id,qty\n' });
  workspace.define(`table: sales\n${ORDERS}`);
  await workspace.replay({ entity: 'acme/orders' });
  expect([await workspace.rows(), await workspace.rows('sales')]).toEqual([[], []]);
});
