import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CACHE, type Input, type Totals } from './data/cache.js';
import type { Load } from './loads.js';
import { BUILD, checkTotals, duckdb, measure, peer, type Usage } from './processes.js';

/** One process to time. */
export interface Run {
  name: string;
  /** For those too slow to repeat. */
  once?: boolean;
  /** The exit status that it must have, if not 0. */
  status?: number;
  /** Sets it up in an empty folder, off the clock. */
  prepare(folder: string): Promise<{ command: string[]; output?: { path: string; totals: Totals } }>;
}

export interface Result extends Usage {
  parquetBytes: number;
}

export const SCRATCH = join(CACHE, `scratch-${process.pid}`);
export const TABLE = 'lake/tables/bench/orders';

function place(path: string): string {
  fs.mkdirSync(dirname(path), { recursive: true });
  return path;
}

export function makeWorkspace(folder: string, entity: object, name = 'orders'): void {
  fs.writeFileSync(place(join(folder, `dictionary/bench/${name}.yaml`)), JSON.stringify(entity));
}

export const landingPath = (folder: string, key: string): string => place(join(folder, 'landing', key));

export function land(folder: string, { path }: Input, day = '2025-01-01'): void {
  fs.linkSync(path, landingPath(folder, `bench/orders/${day}_${basename(path)}`));
}

export const ours = ({ name, input, entity }: Load, build = BUILD): Run => ({
  name: build === BUILD ? name : `${name} by the baseline`,
  async prepare(folder) {
    const command = [process.execPath, build, 'run', '--dir', folder];
    makeWorkspace(folder, entity);
    // The dictionary is checked and stored once, as by a deploy, and not for each file.
    await measure(command);
    const file = await input();
    land(folder, file);
    return { command, output: { path: join(folder, TABLE), totals: file.totals } };
  },
});

const toParquet = (name: string, { input }: Load, command: (source: string, target: string) => string[]): Run => ({
  name,
  async prepare(folder) {
    const [{ path: source, totals }, path] = [await input(), join(folder, 'out.parquet')];
    return { command: command(source, path), output: { path, totals } };
  },
});

/** `script` is a function of peers/convert.py. */
export const theirs = (script: string, load: Load): Run =>
  toParquet(`${load.name} by ${script}`, load, (source, target) => peer(script, source, target));

export const oneLiner = (load: Load, reader = 'read_csv'): Run =>
  toParquet(`${load.name} by duckdb`, load, (source, target) =>
    duckdb(`COPY (FROM ${reader}('${source}')) TO '${target}' (COMPRESSION zstd)`),
  );

export const median = (figures: number[]): number => figures.toSorted((a, b) => a - b)[(figures.length - 1) >> 1];

function parquetBytes(path: string): number {
  const stats = fs.statSync(path);
  if (stats.isFile()) return path.endsWith('.parquet') ? stats.size : 0;
  return fs.readdirSync(path).reduce((sum, name) => sum + parquetBytes(join(path, name)), 0);
}

/** Takes the runs in turn, `repeat` times over, so that a slow spell of the machine falls on all alike. */
export async function timeRuns(runs: Run[], repeat: number): Promise<Map<string, Result>> {
  const samples = new Map(runs.map(({ name }) => [name, [] as Result[]]));
  const folder = join(SCRATCH, 'run');
  for (let round = 0; round < repeat; round++) {
    for (const { name, once, status, prepare } of new Map(runs.map((run) => [run.name, run])).values()) {
      if (once && round > 0) continue;
      fs.mkdirSync(folder, { recursive: true });
      const { command, output } = await prepare(folder);
      const usage = await measure(command, status);
      console.error(`${name}: ${usage.seconds.toFixed(2)} s, ${usage.cpuSeconds.toFixed(2)} s of CPU`);
      samples.get(name).push({ ...usage, parquetBytes: output ? parquetBytes(output.path) : 0 });
      if (output && round === 0) await checkTotals(output.path, output.totals);
      fs.rmSync(folder, { recursive: true });
    }
  }
  const summary = (usages: Result[]): Result => ({
    parquetBytes: usages[0].parquetBytes,
    seconds: median(usages.map(({ seconds }) => seconds)),
    cpuSeconds: median(usages.map(({ cpuSeconds }) => cpuSeconds)),
    peakBytes: Math.max(...usages.map(({ peakBytes }) => peakBytes)),
  });
  return new Map([...samples].map(([name, usages]) => [name, summary(usages)]));
}
