import { createHash } from 'node:crypto';
import pMap from 'p-map';
import { NeedsWholeFile } from '../../layout/open.js';
import { type Cause, Hold } from '../../model/hold.js';
import { readJson, STORE_CALLS } from '../../stores/object-store.js';
import { doJob } from './jobs.js';
import { type JobKind, type Load, scratchKey, type Workers } from './load.js';

/** Jobs that can run side by side. It names them and no more, so it holds nothing of the file. */
export interface Round {
  kind: JobKind;
  id: string;
  jobs: number;
}

interface Orders {
  shared: unknown;
  items: unknown[];
}

interface Result<Value> {
  value: Value;
  needsWholeFile?: boolean;
  hold?: Cause;
}

/** Stops a preparation at the first round that has not been done. */
export class RoundOwed extends Error {
  constructor(readonly round: Round) {
    super(`The ${round.kind} jobs are owed`);
  }
}

const keyOf = ({ name }: Load, round: Round, item: number | 'orders') =>
  scratchKey(name, `rounds/${round.id}/${item}.json`);

/**
 * Answers from the results that other workers have stored, and else throws RoundOwed. Run from the top after each
 * round, a preparation asks the same again and gets one round further, so it needs no state of its own.
 */
export function storedWorkers(load: Load): Workers {
  const { lake } = load.runtime;
  async function map<Value>(kind: JobKind, shared: unknown, items: unknown[]): Promise<Value[]> {
    const orders = JSON.stringify({ shared, items } satisfies Orders);
    const id = `${kind}-${createHash('sha256').update(orders).digest('hex').slice(0, 32)}`;
    const round = { kind, id, jobs: items.length };
    const read = async (index: number) => {
      const result = await readJson<Result<Value>>(lake, keyOf(load, round, index));
      if (!result) throw new RoundOwed(round);
      return result;
    };
    const results = await pMap(items.keys(), read, { concurrency: STORE_CALLS }).catch(async (error: unknown) => {
      if (error instanceof RoundOwed) await lake.put(keyOf(load, round, 'orders'), orders);
      throw error;
    });
    const hold = results.find((result) => result.hold)?.hold;
    if (hold) throw new Hold(hold);
    if (results.some((result) => result.needsWholeFile)) throw new NeedsWholeFile();
    return results.map(({ value }) => value);
  }
  return { map };
}

/** A job may be done twice. The first result stays, since later rounds build on it. */
export async function doStoredJob(load: Load, round: Round, index: number): Promise<void> {
  const { lake } = load.runtime;
  const orders = await readJson<Orders>(lake, keyOf(load, round, 'orders'));
  if (!orders) throw new Error(`The orders of ${round.id} are not in the lake`);
  const result = await doJob(load, round.kind, orders.shared, orders.items[index]).then(
    (value) => ({ value }),
    (error: unknown) => {
      if (error instanceof NeedsWholeFile) return { needsWholeFile: true };
      if (error instanceof Hold) return { hold: error.cause };
      throw error;
    },
  );
  await lake.create(keyOf(load, round, index), JSON.stringify(result));
}
