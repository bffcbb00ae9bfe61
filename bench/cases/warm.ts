import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openWorkspace } from '../../shared/commands/workspace.js';
import { count } from '../data/cache.js';
import { clean } from '../data/inputs.js';
import { smallFile, smallOrders } from '../data/spellings.js';
import { PLAIN } from '../loads.js';
import { checkTotals, landfall, measure } from '../processes.js';
import { atMost, type Case, spent, time } from '../report.js';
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

export const warm: Case = {
  async report() {
    const worker = warmWorker('warm', 1000);
    for (let file = 0; file < 150; file++) await worker.takeFile();
    await worker.finish();
    const seconds = median(worker.times.files.slice(50));
    const result = atMost(seconds * 1000, 'ms', { must: 40, aim: 15 });
    return { 'Warm workers': [['CSV, 1,000 rows, on folder stores', 'median of files 51 to 150', ...result]] };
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

    const { path } = await clean();
    const overAll = (...args: string[]) => landfall(...args, '--dir', old.folder);
    const commands = {
      '`run` with nothing new, after 5,000 files': overAll('run'),
      '`status`, after 5,000 files': overAll('status'),
      '`query` for a sum over 5,000 files': overAll('query', 'SELECT sum(amount) FROM bench.orders'),
      '`replay` of the last 200 of them': overAll('replay', '--entity', 'bench/orders', '--from', '2025-01-02'),
      '`preview` of the clean CSV': landfall('preview', path),
      '`infer` from the clean CSV': landfall('infer', path),
    };
    const others = [];
    for (const [label, command] of Object.entries(commands)) others.push([label, spent(await measure(command))]);
    return {
      'Warm workers': [['Commit near the 5,000th file', `${time(late)}, and ${time(early)} near the 50th`, ...result]],
      'Other commands': others,
    };
  },
};
