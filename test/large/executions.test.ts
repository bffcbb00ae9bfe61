import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { abandonedTasks } from '../../shared/commands/sweep.js';
import { work } from '../../shared/ingest/work.js';
import { originalKey } from '../../shared/ledger/archive.js';
import { outcomeOf } from '../../shared/ledger/asset.js';
import { ORDERS } from '../operations/workspace.js';
import { KEY, LEASE_MS, openLargeWorkspace, useDurableRunner } from './support.js';

useDurableRunner();

const PART_BYTES = 100;
const orders = (header = 'id,qty', count = 90) =>
  [header, ...Array.from({ length: count }, (_, id) => `${id},1`), ''].join('\n');

async function handedOver(body: string | Buffer = orders()) {
  const workspace = openLargeWorkspace(ORDERS, PART_BYTES);
  expect(await workspace.deliver({ [KEY]: body })).toEqual([]);
  expect(workspace.started).toHaveLength(1);
  return workspace;
}

const isPart = (step, index) => step.kind === 'job' && step.round.kind === 'convertPart' && step.index === index;

test('a small file stays with its worker, and a gzip counts for more than its size', async () => {
  const workspace = openLargeWorkspace(ORDERS, PART_BYTES);
  const delivered = await workspace.deliver({ [KEY]: orders('id,qty', 40), [`${KEY}.gz`]: gzipSync(orders()) });
  expect(delivered).toMatchObject([{ key: KEY, status: 'loaded' }]);
  expect(workspace.started).toHaveLength(1);
});

test('a failed part is retried, a throttled one for longer, and no other is done twice', async () => {
  const workspace = await handedOver();
  const failures = [Array(2).fill('Task timed out'), Array(6).fill('Rate Exceeded.')];
  const statuses = await workspace.execute((step) => {
    const failure = failures.find((_, index) => isPart(step, index))?.pop();
    return failure ? Promise.reject(new Error(failure)) : workspace.step(step);
  });
  expect(statuses).toEqual(['SUCCEEDED']);
  expect(failures.flat()).toEqual([]);
  expect(workspace.steps.filter((step) => isPart(step, 2))).toHaveLength(1);
  expect(await workspace.rows()).toHaveLength(90);
});

test('every step may be done twice', async () => {
  const workspace = await handedOver();
  expect(await workspace.execute((step) => workspace.step(step).then(() => workspace.step(step)))).toEqual([
    'SUCCEEDED',
  ]);
  expect(await workspace.rows()).toHaveLength(90);
  expect(await workspace.asset()).toMatchObject({ turns: 1 });
});

test('a part that keeps failing fails the execution and holds the file, and a replay loads it', async () => {
  const workspace = await handedOver();
  const statuses = await workspace.execute((step) =>
    isPart(step, 1) ? Promise.reject(new Error('Broken')) : workspace.step(step),
  );
  expect(statuses).toEqual(['Broken']);
  expect(await workspace.outcome()).toMatchObject({ status: 'held', code: 'too-large' });

  await workspace.replay({ keys: [KEY] });
  await workspace.takeSteps();
  expect(await workspace.rows()).toHaveLength(90);
});

test('a commit whose announcement keeps failing stands', async () => {
  const workspace = await handedOver();
  const { execution } = await workspace.takeSteps(undefined, 'convertPart');
  workspace.runtime.listener.settled = () => Promise.reject(new Error('Unheard'));
  await expect(workspace.takeSteps(execution)).rejects.toThrow('Unheard');
  workspace.runtime.listener.settled = undefined;
  await workspace.step({ kind: 'abandon', execution });
  expect(await workspace.rows()).toHaveLength(90);
  expect(outcomeOf(await workspace.asset())).toMatchObject({ status: 'loaded', rows: { loaded: 90 } });
});

test('an execution that is never heard of again ends as a held file when its lease does', async () => {
  const workspace = await handedOver();
  workspace.runtime.now = () => Date.now() + LEASE_MS - 60_000;
  expect(await abandonedTasks(workspace.runtime)).toEqual([]);
  workspace.runtime.now = () => Date.now() + LEASE_MS;
  expect(await workspace.run()).toMatchObject([{ status: 'held', code: 'too-large' }]);

  await workspace.takeSteps();
  expect(await workspace.outcome()).toMatchObject({ status: 'held' });
  expect(workspace.filesIn('parts')).toEqual([]);
});

test('a redelivery is acknowledged while the execution runs, and after it', async () => {
  const workspace = await handedOver();
  const task = { kind: 'delivery', key: KEY } as const;
  const { execution } = await workspace.takeSteps(undefined, 'convertPart');
  expect(await work(workspace.runtime, [task])).toEqual([{ task, outcomes: [] }]);
  await workspace.takeSteps(execution);
  expect(await work(workspace.runtime, [task])).toEqual([{ task, outcomes: [] }]);
  expect(workspace.started).toEqual([]);
  expect(await workspace.rows()).toHaveLength(90);
});

test('files beyond the limit wait for an execution to end', async () => {
  const workspace = openLargeWorkspace(ORDERS, PART_BYTES);
  const tasks = [1, 2, 3].map((day) => ({ kind: 'delivery', key: `acme/orders/o_2024-03-0${day}.csv` }) as const);
  workspace.write(Object.fromEntries(tasks.map(({ key }) => [`landing/${key}`, orders()])));
  const waiting = async () => (await work(workspace.runtime, tasks)).flatMap(({ retry }) => retry?.reason ?? []);
  expect(await waiting()).toEqual(['no-turn']);
  expect(await waiting()).toEqual(['no-turn']);
  await workspace.takeSteps();
  expect(await waiting()).toEqual([]);
  expect(workspace.started).toHaveLength(2);
});

test('a start that seemed to fail is made again, and the file loads once', async () => {
  const workspace = openLargeWorkspace(ORDERS, PART_BYTES);
  const { largeFiles } = workspace.runtime;
  const { start } = largeFiles;
  largeFiles.start = (name) => start(name).then(() => Promise.reject(new Error('No answer')));
  await expect(workspace.deliver({ [KEY]: orders() })).rejects.toThrow('No answer');
  largeFiles.start = start;
  await workspace.run();
  expect(workspace.started).toHaveLength(2);
  await workspace.takeSteps();
  await workspace.takeSteps();
  expect(await workspace.asset()).toMatchObject({ turns: 1 });
  expect(await workspace.rows()).toHaveLength(90);
});

test('a held file heals from the archive, also if the fix comes while it is being judged', async () => {
  const workspace = await handedOver(orders('nr,count'));
  const { execution } = await workspace.takeSteps(undefined, 'storeAsText');
  workspace.define('attributes: { id: { type: integer, aliases: [nr] }, qty: { type: integer, aliases: [count] } }');
  await workspace.run();
  await workspace.takeSteps(execution);
  expect(await workspace.outcome()).toMatchObject({ status: 'held', code: 'missing-column' });

  await workspace.runtime.landing.delete([KEY]);
  await workspace.run();
  await workspace.takeSteps();
  expect(await workspace.rows()).toHaveLength(90);
});

test('a replay under a newer dictionary takes the file from a running execution', async () => {
  const workspace = await handedOver();
  const { execution } = await workspace.takeSteps(undefined, 'convertPart');
  workspace.define(`${ORDERS}\nwhere: id < 10`);
  await workspace.replay({ keys: [KEY] });
  await workspace.takeSteps();
  await workspace.takeSteps(execution);
  expect(await workspace.rows()).toHaveLength(10);
});

test('a purge does not wait for the execution, and what that writes afterwards is erased', async () => {
  const workspace = await handedOver();
  const { execution, round } = await workspace.takeSteps(undefined, 'convertPart');
  const { id: assetId } = await workspace.asset();
  const table = workspace.runtime.tables.get({ provider: 'acme', table: 'orders' });
  const store = table.store.bind(table);
  table.store = async (...files) => {
    expect(await workspace.undo(KEY, { purge: true })).toMatchObject([{ status: 'undone' }]);
    return store(...files);
  };
  for (const index of [0, 1]) await workspace.step({ kind: 'job', execution, round, index });
  const parquet = () => workspace.filesIn('tables').filter((name) => name.endsWith(`${assetId}.parquet`));
  expect(parquet()).toHaveLength(1);
  await workspace.takeSteps(execution);
  expect(await workspace.outcome()).toMatchObject({ status: 'undone' });
  expect([...parquet(), ...['parts', 'originals'].flatMap(workspace.filesIn)]).toEqual([]);
});

test('it is one asset to a duplicate, a correction, an undo and a rebuild', async () => {
  const workspace = await handedOver();
  await workspace.takeSteps();
  const { largeFiles } = workspace.runtime;
  workspace.runtime.largeFiles = undefined;
  expect(await workspace.deliver({ 'acme/orders/again_2024-03-01.csv': orders() })).toMatchObject([
    { status: 'duplicate' },
  ]);
  workspace.runtime.largeFiles = largeFiles;

  await workspace.deliver({ [KEY]: orders('id,qty', 95) });
  await workspace.takeSteps();
  expect(await workspace.rows()).toHaveLength(95);
  await workspace.undo(KEY);
  expect(await workspace.rows()).toHaveLength(90);

  workspace.define('attributes: { id: integer, qty: "decimal(4,1)" }');
  expect((await workspace.rebuild()).blocked).toEqual([]);
  expect((await workspace.rows())[89]).toBe('89 1.0');
  expect(workspace.filesIn('parts')).toEqual([]);
});

test('a file with no entity is archived and held, and one that has gone says so', async () => {
  const workspace = openLargeWorkspace(ORDERS, PART_BYTES);
  const stranger = 'acme/other/x_2024-03-01.csv';
  await workspace.deliver({ [KEY]: orders(), [stranger]: orders() });
  await workspace.runtime.landing.delete([KEY]);
  while (workspace.started.length > 0) await workspace.takeSteps();
  expect(await workspace.outcome()).toMatchObject({ status: 'held', code: 'unreadable' });
  expect(await workspace.outcome(stranger)).toMatchObject({ status: 'held', code: 'no-entity' });
  expect(String(await workspace.runtime.lake.read(originalKey((await workspace.asset(stranger)).id)))).toBe(orders());
});
