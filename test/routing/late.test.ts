import { afterEach, expect, test, vi } from 'vitest';
import { findLate } from '../../shared/commands/late.js';
import { DictionaryStore } from '../../shared/dictionary/revisions.js';
import { assetIdOf } from '../../shared/ledger/identity.js';
import { Ledger } from '../../shared/ledger/ledger.js';
import { FolderRecords } from '../../shared/stores/folder-records.js';
import { scratchFolder } from '../support/scratch.js';

afterEach(() => vi.restoreAllMocks());

const at = (time: string) => Date.parse(`2024-${time.replace(' ', 'T')}Z`);

/** An entity whose `expect` was first stored at `since`. Times are `MM-DD HH:MM` in 2024, UTC. */
async function feed(yaml: string, since = '03-04 00:00') {
  const records = new FolderRecords(scratchFolder());
  const store = new DictionaryStore(records);
  vi.spyOn(Date, 'now').mockReturnValue(at(since));
  await store.save({ 'acme/orders.yaml': yaml });
  vi.restoreAllMocks();
  const late = (now: string) => findLate({ records, dictionary: () => store.current(), now: () => at(now) });
  async function deliver(date: string, uploaded: string, state = 'loaded', key = `acme/orders/o_2024-${date}.csv`) {
    const source = { key, version: uploaded };
    const precedence = { generation: 0, revision: 1 };
    const verdict = {
      ...precedence,
      kind: state === 'held' ? 'held' : 'prepared',
      entity: 'acme/orders',
      assetDate: `2024-${date}`,
    };
    const progress = {
      pending: { attempt: { intent: { kind: 'load', generation: 0 }, crashes: 0 } },
      held: { verdict },
    }[state] ?? {
      verdict,
      prepared: verdict,
      standings: { 'acme.orders': { ...precedence, status: state, version: 1 } },
    };
    const asset = {
      format: 1,
      id: assetIdOf(key, source),
      key,
      source,
      uploadedAt: at(uploaded),
      standings: {},
      ...progress,
    };
    await new Ledger(records).put(asset, 0);
  }
  return { store, deliver, late, dates: async (now: string) => (await late(now)).map(({ date }) => date.slice(5)) };
}

const WEEKDAYS = 'expect: { schedule: "0 6 * * 1-5", timeZone: Europe/Berlin, within: 2h }';
const DAILY = 'expect: { schedule: "0 6 * * *" }';

test('a delivery is late once `within` has passed, until it arrives', async () => {
  const { late, dates, deliver } = await feed(WEEKDAYS);
  expect(await dates('03-04 06:59')).toEqual([]);
  expect(await late('03-04 07:00')).toEqual([
    {
      entity: 'acme/orders',
      date: '2024-03-04',
      dueAt: at('03-04 05:00'),
      message:
        'acme/orders is late: a delivery was due on 2024-03-04 06:00 (Europe/Berlin), and no file dated 2024-03-02 to 2024-03-04 has arrived. Ask the provider for it.',
    },
  ]);
  await deliver('03-05', '03-05 04:00');
  expect(await dates('03-05 12:00')).toEqual(['03-04']);
  await deliver('03-04', '03-05 13:00');
  expect(await dates('03-05 14:00')).toEqual([]);
  expect(await dates('03-10 14:00')).toEqual(['03-06', '03-07', '03-08']);
});

test('nothing is late from before it was expected, or outside validity', async () => {
  const fresh = await feed(DAILY, '03-04 12:00');
  expect(await fresh.dates('03-05 12:00')).toEqual(['03-05']);
  await fresh.store.save({ 'acme/orders.yaml': `${DAILY}\n# edited later` });
  expect(await fresh.dates('03-05 12:00')).toEqual(['03-05']);
  await fresh.deliver('03-02', '03-04 13:00');
  expect(await fresh.dates('03-05 12:00')).toEqual(['03-03', '03-04', '03-05']);
  const bounded = await feed(`${DAILY}\nvalidFrom: 2024-03-02\nvalidTo: 2024-03-03`);
  expect(await bounded.dates('03-06 12:00')).toEqual(['03-02', '03-03']);
});

test('it looks back a week, and always at the last due day', async () => {
  expect(await (await feed(DAILY)).dates('06-20 12:00')).toHaveLength(7);
  expect(await (await feed('expect: { schedule: "0 6 1 * *" }')).dates('06-20 12:00')).toEqual(['06-01']);
});

test('held and pending files have arrived, and undone ones have not', async () => {
  const { dates, deliver } = await feed(DAILY);
  await deliver('03-04', '03-04 05:00', 'held');
  await deliver('03-05', '03-05 05:00', 'undone');
  await deliver('03-06', '03-06 05:00', 'pending');
  expect(await dates('03-06 12:00')).toEqual(['03-05']);
});

test('files dated the business day before are recognized from the first one on', async () => {
  const { dates, deliver } = await feed(WEEKDAYS, '03-07 00:00');
  await deliver('03-06', '03-07 04:30');
  expect(await dates('03-07 12:00')).toEqual([]);
  await deliver('03-07', '03-08 04:30');
  await deliver('03-08', '03-11 04:30');
  expect(await dates('03-12 12:00')).toEqual(['03-12']);
});

test('a monthly file dated the month before is recognized', async () => {
  const { dates, deliver } = await feed('expect: { schedule: "0 6 5 * *" }', '02-01 00:00');
  await deliver('01-01', '02-04 10:00');
  await deliver('02-01', '03-05 05:00');
  await deliver('03-01', '04-03 05:00');
  expect(await dates('04-20 12:00')).toEqual([]);
  expect(await dates('05-05 12:00')).toEqual(['05-05']);
});

test("yesterday's file, sent late, does not pass for today's; `lag` says that it should", async () => {
  for (const [yaml, expected] of [
    [DAILY, ['03-05']],
    ['expect: { schedule: "0 6 * * *", lag: 1 }', []],
  ]) {
    const { dates, deliver } = await feed(yaml, '03-05 00:00');
    await deliver('03-04', '03-05 09:00');
    expect(await dates('03-05 12:00')).toEqual(expected);
  }
});

test('with assetDate: arrival, an upload answers the nearest due time', async () => {
  const { dates, deliver } = await feed(`${DAILY}\nassetDate: arrival`);
  await deliver('03-03', '03-03 23:00', 'loaded', 'acme/orders/latest.csv');
  await deliver('03-05', '03-05 10:00', 'duplicate', 'acme/orders/latest.csv');
  expect(await dates('03-06 12:00')).toEqual(['03-06']);
});

test('several due times in a day need as many files, and a correction is not one', async () => {
  const { late, deliver } = await feed('expect: { schedule: "0 6,18 * * *" }');
  await deliver('03-04', '03-04 05:00', 'superseded');
  await deliver('03-04', '03-04 17:00');
  expect(await late('03-04 20:00')).toMatchObject([
    { dueAt: at('03-04 18:00'), message: expect.stringContaining('only 1 of') },
  ]);
  await deliver('03-04', '03-04 21:00', 'loaded', 'acme/orders/pm_2024-03-04.csv');
  expect(await late('03-04 22:00')).toEqual([]);
});

test('a time that the clocks skip or repeat is due once', async () => {
  const yaml = 'expect: { schedule: "30 2 * * *", timeZone: Europe/Berlin }';
  const spring = await (await feed(yaml, '03-30 00:00')).late('04-01 12:00');
  expect(spring.map(({ dueAt }) => dueAt)).toEqual(['03-30 01:30', '03-31 01:00', '04-01 00:30'].map(at));
  const autumn = await feed(yaml, '10-26 00:00');
  await autumn.deliver('10-27', '10-27 00:20');
  expect(await autumn.dates('10-28 12:00')).toEqual(['10-26', '10-28']);
});

test('a schedule of every five minutes is followed through a change of the clocks', async () => {
  const { dates } = await feed('expect: { schedule: "*/5 * * * *", timeZone: Europe/Berlin }');
  expect((await dates('10-27 12:00')).at(-1)).toBe('10-27');
});
