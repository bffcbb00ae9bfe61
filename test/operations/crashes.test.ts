import { expect, test } from 'vitest';
import { work } from '../../shared/ingest/work.js';
import { LEASE_MS } from '../simulation/faults.js';
import { worldWith } from './world.js';

test('a file that kills its workers is held, and its batch loads', async () => {
  const { world, tasks, mortal, outcomeOf } = await worldWith({ a: 'id\n1\n', poison: 'id\n2\n', z: 'id\n3\n' });
  for (let delivery = 0; delivery < 5; delivery++) {
    await work(
      mortal((name, key) => name === 'stream' && key.includes('poison')),
      tasks,
    );
    world.time += LEASE_MS + 1;
  }
  expect(await Promise.all(tasks.map(outcomeOf))).toMatchObject([
    { status: 'loaded' },
    { status: 'held', code: 'too-large' },
    { status: 'loaded' },
  ]);
});

test('a live lease is retried, not acknowledged', async () => {
  const { world, tasks, mortal } = await worldWith({ a: 'id\n1\n' });
  await work(
    mortal((name) => name === 'stream'),
    tasks,
  );
  expect(await work(world.runtime(), tasks)).toMatchObject([{ retry: { reason: 'busy' } }]);
});

test('rows that a crashed worker committed are found even if the dictionary now holds the file', async () => {
  const { world, tasks, define, mortal, outcomeOf } = await worldWith({ a: 'id\n7\n' });
  await work(
    mortal(() => world.lake.objects.has('tables/acme/orders/_delta_log/00000000000000000000.json')),
    tasks,
  );
  await define('attributes: { id: { type: integer, max: 5 } }');
  world.time += LEASE_MS + 1;
  await work(world.runtime(), tasks);
  expect(await outcomeOf(tasks[0])).toMatchObject({ status: 'loaded', rows: { loaded: 1 } });
});

test('files that there is no time for are owed, and not counted as crashes', async () => {
  const { world, tasks } = await worldWith({ a: 'id\n1\n' });
  expect(await work(world.runtime(), tasks, { hasTime: () => false })).toMatchObject([
    { retry: { reason: 'no-time' } },
  ]);
  expect(await work(world.runtime(), tasks)).toMatchObject([{ outcomes: [{ status: 'loaded' }] }]);
});

test('a version that was deleted before it was read is held, not forgotten', async () => {
  const { world, tasks } = await worldWith({ a: 'id\n1\n' });
  await world.landing.delete([tasks[0].key]);
  expect(await work(world.runtime(), tasks)).toMatchObject([{ outcomes: [{ status: 'held', code: 'unreadable' }] }]);
});
