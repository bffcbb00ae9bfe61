import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { openWorkspace } from '../../shared/commands/workspace.js';
import { count } from '../data/cache.js';
import { smallFile, smallOrders } from '../data/spellings.js';
import { PLAIN } from '../loads.js';
import { BASELINE, BUILD, checkTotals, landfall, measure } from '../processes.js';
import { atLeast, atMost, type Case, spent, time } from '../report.js';
import { landingPath, makeWorkspace, median, SCRATCH, TABLE } from '../runs.js';

/** A worker on folder stores that takes small files one at a time, and times each and its commit. */
function warmWorker(name: string, rows: number) {
  const folder = join(SCRATCH, name);
  makeWorkspace(folder, PLAIN);
  const { runtime, submit, close } = openWorkspace(folder);
  const totals = { rows: 0, quantity: 0, cents: 0 };
  const times = { files: [] as number[], commits: [] as number[] };
  const timed = async <T>(list: number[], work: () => Promise<T>) => {
    const started = performance.now();
    return work().finally(() => list.push((performance.now() - started) / 1000));
  };
  const table = runtime.tables.get({ provider: 'bench', table: 'orders' });
  const commit = table.commit.bind(table);
  table.commit = (...args) => timed(times.commits, () => commit(...args));
  return {
    folder,
    times,
    async takeFile() {
      const index = times.files.length;
      const key = `bench/orders/2025-01-0${index < 4850 ? 1 : 2}_part${index}.csv`;
      writeFileSync(landingPath(folder, key), smallFile(index, rows));
      for (const order of smallOrders(index, rows)) count(totals, order);
      await timed(times.files, async () => {
        for await (const _ of submit([{ kind: 'delivery', key }]));
      });
    },
    finish: () => close().then(() => checkTotals(join(folder, TABLE), totals)),
  };
}

/** The median time of each build for a warm file. They take turns, through the library, which all versions have. */
async function warmLibraries(builds: string[]): Promise<number[]> {
  const totals = { rows: 0, quantity: 0, cents: 0 };
  const workers = await Promise.all(
    builds.map(async (build, at) => {
      const folder = join(SCRATCH, `library-${at}`);
      makeWorkspace(folder, PLAIN);
      const library = await import(new URL('index.js', pathToFileURL(build)).href);
      return { folder, client: await library.openWorkspace(folder), times: [] as number[] };
    }),
  );
  for (let index = 0; index < 150; index++) {
    const path = join(SCRATCH, `2025-01-01_part${index}.csv`);
    writeFileSync(path, smallFile(index, 1000));
    for (const order of smallOrders(index, 1000)) count(totals, order);
    for (const { client, times } of workers) {
      const started = performance.now();
      await client.ingest([path], { to: 'bench/orders' });
      times.push((performance.now() - started) / 1000);
    }
  }
  for (const { client, folder } of workers) await client.close().then(() => checkTotals(join(folder, TABLE), totals));
  return workers.map(({ times }) => median(times.slice(50)));
}

export const warm: Case = {
  async report() {
    const worker = warmWorker('warm', 1000);
    for (let file = 0; file < 150; file++) await worker.takeFile();
    await worker.finish();
    const seconds = median(worker.times.files.slice(50));
    const result = atMost(seconds * 1000, 'ms', { must: 40, aim: 15 });
    const rows = [['CSV, 1,000 rows, on folder stores', 'median of files 51 to 150', ...result]];
    if (BASELINE) {
      const [own, earlier] = await warmLibraries([BUILD, BASELINE]);
      const against = atLeast(earlier / own, 'times as fast', { must: 3, aim: 6 });
      rows.push(['The same through `ingest`, against the baseline', `${time(own)}, and ${time(earlier)}`, ...against]);
    }
    return { 'Warm workers': rows };
  },
};

export const history: Case = {
  async report() {
    const [old, young] = [warmWorker('old', 10), warmWorker('young', 10)];
    for (let file = 0; file < 5050; file++) {
      await old.takeFile();
      if (file >= 4950) await young.takeFile();
    }
    await Promise.all([old.finish(), young.finish()]);
    const [late, early] = [old, young].map(({ times }) => median(times.commits.slice(-100)));
    const result = atMost(late / early, 'times the time', { must: 1.5 });

    const overAll = (...args: string[]) => landfall(...args, '--dir', old.folder);
    const commands = {
      '`run` with nothing new, after 5,000 files': overAll('run'),
      '`status`, after 5,000 files': overAll('status'),
      '`query` for a sum over 5,000 files': overAll('query', 'SELECT sum(amount) FROM bench.orders'),
      '`replay` of the last 200 of them': overAll('replay', '--entity', 'bench/orders', '--from', '2025-01-02'),
    };
    const others = [];
    for (const [label, command] of Object.entries(commands)) others.push([label, spent(await measure(command))]);
    return {
      'Warm workers': [['Commit near the 5,000th file', `${time(late)}, and ${time(early)} near the 50th`, ...result]],
      'Other commands': others,
    };
  },
};
