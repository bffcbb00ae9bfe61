import { randomOf } from '../simulation/faults.js';

/** Seeded choices. */
export function diceOf(seed: number) {
  const { below, chance, pick } = randomOf(seed);
  return { below, chance, pick: <T>(...items: T[]): T => pick(items) };
}

/** In the environment, SEED chooses other seeds, and RUNS that many times more. */
export const seeds = (count: number) =>
  Array.from({ length: count * Number(process.env.RUNS ?? 1) }, (_, at) => Number(process.env.SEED ?? 1) + at);
