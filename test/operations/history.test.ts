import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { show } from '../../shared/commands/show.js';
import { status } from '../../shared/commands/status.js';
import { ORDERS, openTestWorkspace } from './workspace.js';

const KEY = 'acme/orders/o_2024-03-01.csv';
const FILE = `landing/${KEY}`;

describe('run', () => {
  test('archives the original, and does nothing the second time', async () => {
    const workspace = openTestWorkspace({ [FILE]: 'id,qty\n1,5\n' });
    expect(await workspace.run()).toMatchObject([
      { key: KEY, status: 'loaded', table: 'acme.orders', rows: { read: 1, loaded: 1, rejected: 0, filtered: 0 } },
    ]);
    expect(await workspace.run()).toEqual([]);
    expect(readFileSync((await show(workspace.runtime, KEY)).original, 'utf8')).toBe('id,qty\n1,5\n');
  });

  test('takes a file whose permissions changed for the same delivery, so an undo stands', async () => {
    const workspace = openTestWorkspace({ [FILE]: 'id,qty\n1,5\n' });
    await workspace.run();
    await workspace.undo(KEY);
    chmodSync(join(workspace.folder, FILE), 0o600);
    expect(await workspace.run()).toEqual([]);
    expect(await workspace.rows()).toEqual([]);
  });

  test('takes an older file that is moved into place for a correction', async () => {
    const workspace = openTestWorkspace({ 'old.csv': 'id,qty\n1,4\n' });
    await workspace.deliver({ [KEY]: 'id,qty\n1,5\n' });
    cpSync(join(workspace.folder, 'old.csv'), join(workspace.folder, FILE), { preserveTimestamps: true });
    await workspace.run();
    expect(await workspace.rows()).toEqual(['1 4']);
  });
});

describe('holds', () => {
  test('a file that matched no entity loads when one is added, and other edits leave a hold alone', async () => {
    const workspace = openTestWorkspace({ 'landing/acme/parts/p_2024-03-01.csv': 'id\n7\n', [FILE]: 'id,qty\n1,x\n' });
    expect((await workspace.run()).map(({ code }) => code).sort()).toEqual(['bad-rows', 'no-entity']);
    workspace.write({ 'dictionary/acme/parts.yaml': 'attributes: { id: integer }' });
    expect(await workspace.run()).toMatchObject([{ entity: 'acme/parts', status: 'loaded' }]);
  });

  test('a correction closes a hold, and undoing the correction opens it again', async () => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [KEY]: 'id,qty\n1,x\n' });
    await workspace.deliver({ [KEY]: 'id,qty\n1,5\n' });
    expect((await status(workspace.runtime)).held).toEqual([]);
    await workspace.undo(KEY);
    expect((await status(workspace.runtime)).held).toMatchObject([{ key: KEY, code: 'bad-rows' }]);
  });

  test('a dismissed file does not heal, but can be replayed by name', async () => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [KEY]: 'id,qty\n1,-\n' });
    expect(await workspace.undo(KEY)).toMatchObject([{ status: 'undone' }]);
    workspace.define(`read: { nulls: ["-"] }\n${ORDERS}`);
    expect(await workspace.run()).toEqual([]);
    expect(await workspace.replay({ entity: 'acme/orders' })).toEqual([]);
    expect(await workspace.replay({ keys: [KEY] })).toMatchObject([{ status: 'loaded' }]);
    expect(await workspace.rows()).toEqual(['1 null']);
  });
});

describe('replay', () => {
  test('selects by date range, from the archive alone', async () => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [KEY]: 'id,qty\n1,\n', 'acme/orders/o_2024-03-02.csv': 'id,qty\n2,\n' });
    rmSync(join(workspace.folder, 'landing'), { recursive: true });
    workspace.define('attributes: { id: integer, qty: { type: integer, default: 9 } }');
    expect(await workspace.replay({ from: '2024-03-02', to: '2024-03-02' })).toHaveLength(1);
    expect(await workspace.rows()).toEqual(['1 null', '2 9']);
  });

  test('that is held keeps the rows that were loaded', async () => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [KEY]: 'id,qty\n1,5\n' });
    workspace.define('attributes: { id: integer, qty: { type: integer, max: 4 } }');
    expect(await workspace.replay({ keys: [KEY] })).toMatchObject([{ status: 'held', code: 'bad-rows' }]);
    expect(await workspace.rows()).toEqual(['1 5']);
    expect(await show(workspace.runtime, KEY)).toMatchObject({
      outcome: { status: 'loaded' },
      heldReplay: { code: 'bad-rows' },
    });
  });

  test('moves an asset whose table was renamed, and back', async () => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [KEY]: 'id,qty\n1,5\n' });
    workspace.define(`table: sales\n${ORDERS}`);
    expect(await workspace.replay({ entity: 'acme/orders' })).toMatchObject([
      { status: 'loaded', table: 'acme.sales' },
    ]);
    expect([await workspace.rows('sales'), await workspace.rows()]).toEqual([['1 5'], []]);
    workspace.define(ORDERS);
    await workspace.replay({ entity: 'acme/orders' });
    expect([await workspace.rows('sales'), await workspace.rows()]).toEqual([[], ['1 5']]);
  });

  test('as a dry run shows what would change, and changes nothing', async () => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [KEY]: 'id,qty\n1,\n2,3\n', 'acme/orders/o_2024-03-02.csv': 'id,qty\n3,50\n' });
    const forecasts = await workspace.dryRun(
      'attributes: { id: integer, qty: { type: integer, default: 9, max: 10 } }',
    );
    expect(forecasts).toMatchObject([
      { status: 'loaded', changes: { added: 1, removed: 1, unchanged: 1, columns: ['qty'] } },
      { status: 'held', code: 'bad-rows', before: { status: 'loaded' } },
    ]);
    expect(await workspace.rows()).toEqual(['1 null', '2 3', '3 50']);
  });
});

describe('undo', () => {
  test('brings back the version that a correction replaced, and a replay redoes it', async () => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [KEY]: 'id,qty\n1,5\n' });
    await workspace.deliver({ [KEY]: 'id,qty\n1,6\n' });
    await workspace.undo(KEY);
    expect(await workspace.rows()).toEqual(['1 5']);
    expect((await show(workspace.runtime, KEY)).versions).toMatchObject([{ status: 'loaded' }]);
    await workspace.replay({ keys: [KEY] });
    expect(await workspace.rows()).toEqual(['1 6']);
  });

  test('with purge leaves the values of neither the asset nor its duplicate in the lake', async () => {
    const workspace = openTestWorkspace();
    workspace.define('badRows: reject\nmaxBadRows: 1\nattributes: { id: integer, qty: integer, note: string }');
    const secret = 'id,qty,note\n1,5,hush-hush\n2,hush-hush,x\n';
    await workspace.deliver({
      [KEY]: secret,
      'acme/orders/p_2024-03-01.csv': secret,
      'acme/orders/o_2024-03-02.csv': 'id,qty,note\n3,1,y\n',
    });
    expect(await workspace.undo(KEY, { purge: true })).toMatchObject([{ status: 'undone' }, { status: 'undone' }]);
    expect(await workspace.rows()).toEqual(['3 1']);
    const lake = join(workspace.folder, 'lake');
    const paths = readdirSync(lake, { recursive: true }).map((name) => join(lake, name));
    expect(paths.filter((path) => statSync(path).isFile() && readFileSync(path).includes('hush'))).toEqual([]);
    await expect(workspace.replay({ keys: [KEY] })).rejects.toThrow(/purged/);
  });
});

describe('rebuild', () => {
  const RETYPED = 'attributes: { id: integer, qty: "decimal(6,1)" }';

  test('changes a type, keeps corrections, and releases the files that waited', async () => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [KEY]: 'id,qty\n1,5\n' });
    await workspace.deliver({ [KEY]: 'id,qty\n1,6\n' });
    workspace.define(RETYPED);
    const waiting = await workspace.deliver({ 'acme/orders/o_2024-03-02.csv': 'id,qty\n2,2.5\n' });
    expect(waiting).toMatchObject([
      { code: 'needs-rebuild', message: expect.stringContaining('landfall rebuild acme/orders') },
    ]);
    expect(await workspace.rebuild()).toMatchObject({ tables: [{ table: 'acme.orders', assets: 2 }], blocked: [] });
    expect(await workspace.rows()).toEqual(['1 6.0', '2 2.5']);
    await workspace.undo(KEY);
    expect(await workspace.rows()).toEqual(['1 5.0', '2 2.5']);
  });

  test('leaves the table as it is while a loaded file would be held', async () => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [KEY]: 'id,qty\n1,1234567\n' });
    workspace.define(RETYPED);
    expect(await workspace.rebuild()).toMatchObject({ tables: [], blocked: [{ key: KEY, code: 'bad-rows' }] });
    expect(await workspace.rows()).toEqual(['1 1234567']);
  });
});

test("a snapshot dated by arrival shows each key's last delivery of the day", async () => {
  const workspace = openTestWorkspace({
    'dictionary/acme/orders.yaml': `assetDate: arrival\nload: snapshot\n${ORDERS}`,
  });
  await workspace.deliver({ 'acme/orders/latest.csv': 'id,qty\n1,1\n' });
  await workspace.deliver({ 'acme/orders/latest.csv': 'id,qty\n1,2\n' });
  expect(await workspace.rows()).toEqual(['1 2']);
  await workspace.undo('acme/orders/latest.csv');
  expect(await workspace.rows()).toEqual(['1 1']);
});

describe('files that were named the wrong way round', () => {
  const [A, B, C] = ['a', 'b', 'c'].map((name) => `acme/orders/${name}_2024-03-01.csv`);
  const [ONE, TWO, THREE] = [1, 2, 3].map((id) => `id,qty\n${id},${id}\n`);

  test.each([
    ['two that change places both load', { [A]: TWO, [B]: ONE }, ['1 1', '2 2', '3 3']],
    ['three that change places all load', { [A]: TWO, [B]: THREE, [C]: ONE }, ['1 1', '2 2', '3 3']],
    ['a duplicate stays one when its original gets new rows', { [A]: TWO, [B]: 'id,qty\n2,9\n' }, ['2 9', '3 3']],
  ])('%s', async (_, resent, rows) => {
    const workspace = openTestWorkspace();
    await workspace.deliver({ [A]: ONE, [B]: TWO, [C]: THREE });
    for (const [key, text] of Object.entries(resent)) await workspace.deliver({ [key]: text });
    expect(await workspace.rows()).toEqual(rows);
    expect((await show(workspace.runtime, A)).outcome.status).toBe(rows.length === 3 ? 'loaded' : 'duplicate');
  });
});
