import { expect, test } from 'vitest';
import { maintain } from '../../shared/commands/maintain.js';
import { rebuild } from '../../shared/commands/rebuild.js';
import { show } from '../../shared/commands/show.js';
import { healingTasks } from '../../shared/commands/sweep.js';
import { undoTasks } from '../../shared/commands/undo.js';
import { work } from '../../shared/ingest/work.js';
import { LEASE_MS } from '../simulation/faults.js';
import { all, ORDERS, rowsOf, zipOf } from './workspace.js';
import { worldWith } from './world.js';

const ZIP = 'all_2024-03-01.zip';

test('a correction that is resumed under a newer dictionary still marks what it superseded', async () => {
  const { world, tasks, define, land, mortal, hasVersion } = await worldWith({ a: 'id\n1\n' });
  await work(world.runtime(), tasks);
  const correction = land('a_2024-03-01.csv', 'id\n2\n');
  await work(
    mortal(() => hasVersion(1)),
    [correction],
  );
  await define(ORDERS);
  world.time += LEASE_MS + 1;
  await work(world.runtime(), [correction]);
  expect((await show(world.runtime(), correction.key)).versions).toMatchObject([{ status: 'superseded' }]);
});

test("an undo holds against a stalled worker that brings the table's first file", async () => {
  const { world, tasks, stalling, outcomeOf } = await worldWith({ a: 'id,qty\n1,1\n' }, ORDERS);
  const undo = async () => {
    world.time += LEASE_MS + 1;
    await work(world.runtime(), await undoTasks(world.runtime(), tasks[0].key));
  };
  await work(stalling(undo), tasks);
  expect(await rowsOf(world.runtime())).toEqual([]);
  expect(await outcomeOf(tasks[0])).toMatchObject({ status: 'undone' });
});

test('two workers that each heal one member of a corrected zip withdraw what it left out', async () => {
  const { world, define, land, stalling } = await worldWith({}, ORDERS);
  await work(world.runtime(), [land(ZIP, await zipOf({ 'a_2024-03-01.csv': '1,1' }))]);
  await work(world.runtime(), [land(ZIP, await zipOf({ 'b_2024-03-01.csv': '2,-', 'c_2024-03-01.csv': '3,-' }))]);
  await define(`read: { nulls: ["-"] }\n${ORDERS}`);
  const [first, second] = await healingTasks(world.runtime());
  await work(
    stalling(() => work(world.runtime(), [second])),
    [first],
  );
  expect(await rowsOf(world.runtime())).toEqual(['2 null', '3 null']);
});

test('a corrected zip withdraws nothing while a member is still to be judged', async () => {
  const { world, land } = await worldWith({}, ORDERS);
  await work(world.runtime(), [land(ZIP, await zipOf({ 'a_2024-03-01.csv': '1,1' }))]);
  const correction = land(ZIP, await zipOf({ 'b_2024-03-01.csv': '2,x' }));
  let starts = 0;
  await work(world.runtime(), [correction], { hasTime: () => starts++ === 0 });
  expect(await rowsOf(world.runtime())).toEqual(['1 1']);
});

test('after a rebuild that died just past its commit, holds heal and upkeep brings the rest up', async () => {
  const entity = (load) => `load: ${load}\nexports: [{ path: all.csv, columns: [id] }]\n${ORDERS}`;
  const { world, tasks, define, land, mortal, hasVersion, outcomeOf } = await worldWith(
    { a: 'id,qty\n1,1\n', b: 'id,qty\n2,2\n' },
    entity('append'),
  );
  await work(world.runtime(), tasks);
  await define(entity('replace'));
  const waiting = land('c_2024-03-02.csv', 'id,qty\n3,3\n');
  await work(world.runtime(), [waiting]);
  expect(await healingTasks(world.runtime())).toEqual([]);
  const dying = mortal(() => hasVersion(1));
  await expect(rebuild(dying, 'acme/orders')).rejects.toThrow('dead');

  await all(maintain(world.runtime()));
  expect(await outcomeOf(tasks[0])).toMatchObject({ status: 'superseded' });
  expect(String(await world.lake.read('exports/acme/orders/all.csv')).match(/\d/g)).toEqual(['2']);
  await work(world.runtime(), await healingTasks(world.runtime()));
  expect(await outcomeOf(waiting)).toMatchObject({ status: 'loaded' });
});
