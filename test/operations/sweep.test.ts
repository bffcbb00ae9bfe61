import { expect, test } from 'vitest';
import { sweep } from '../../shared/commands/sweep.js';
import { newAsset } from '../../shared/ingest/landing.js';
import { Ledger } from '../../shared/ledger/ledger.js';
import { World } from '../simulation/world.js';

const HOUR_MS = 3_600_000;

async function landed(keys) {
  const world = new World(undefined, undefined);
  const runtime = world.runtime();
  for (const key of keys) await world.landing.put(key, 'x');
  world.time += 2 * HOUR_MS;
  const record = async (task) =>
    new Ledger(world.records).put({ ...(await newAsset(runtime, task)), attempt: undefined }, 0);
  return { world, record, next: () => sweep(runtime, { limit: 2 }) };
}

const keysOf = (tasks) => tasks.map(({ key }) => key).join('');

test('each sweep goes on where the last one stopped, and keeps the versions of a key together', async () => {
  const { next } = await landed('abbcde');
  expect([await next(), await next(), await next(), await next()].map(keysOf)).toEqual(['abb', 'cd', 'e', 'abb']);
});

test('an object that an early part of a pass found is found again until it has a record', async () => {
  const { next, record } = await landed('abc');
  const [lost, ...others] = [...(await next()), ...(await next())];
  for (const task of others) await record(task);
  expect([...(await next()), ...(await next())]).toEqual([lost]);
});

test('an upload that is dated long before it appeared is found within a day', async () => {
  const { world, next, record } = await landed('abc');
  for (const task of [...(await next()), ...(await next())]) await record(task);
  const pass = async () => keysOf([...(await next()), ...(await next())]);
  await pass();
  world.time -= 2 * HOUR_MS;
  await world.landing.put('d', 'x');
  world.time += 26 * HOUR_MS;
  expect(await pass()).toBe('d');
});
