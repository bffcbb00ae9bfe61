// Loads a file of 4 GB in parts of the default size, one step at a time, and prints what each kind of step took.
// It needs 10 GB of disk. Run: npx vitest run --project gigabytes
import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ATTRIBUTES, COLUMNS, orders } from '../../bench/data/orders.js';
import { csvLine, plainCells } from '../../bench/data/spellings.js';
import { query } from '../../shared/commands/query.js';
import { all } from '../operations/workspace.js';
import { KEY, openLargeWorkspace, runExecution, useDurableRunner } from './support.js';

const BLOCK_ROWS = 500_000;
const BLOCKS = 84;

useDurableRunner();

test('a file of several gigabytes', async () => {
  const workspace = openLargeWorkspace(JSON.stringify({ attributes: ATTRIBUTES, badRows: 'reject' }), 256 * 2 ** 20);
  const path = join(workspace.folder, 'landing', KEY);
  workspace.write({ [`landing/${KEY}`]: csvLine(COLUMNS) });
  let cents = 0;
  const block = Array.from(orders(BLOCK_ROWS), (order, index) => {
    cents += order.cents;
    const cells = plainCells(order);
    return Buffer.from(csvLine(index % 1000 === 999 ? cells.with(2, 'Two,\nlines') : cells));
  });
  const bytes = Buffer.concat(block.splice(0));
  for (let count = 0; count < BLOCKS; count++) appendFileSync(path, bytes);
  appendFileSync(path, csvLine(COLUMNS.map((_, index) => (index === 0 ? 'bad' : ''))));

  const took: Record<string, { steps: number; seconds: number; cpuSeconds: number; peakMiB: number }> = {};
  async function measured(step) {
    const [start, cpu] = [performance.now(), process.cpuUsage()];
    took[step.round?.kind ?? step.kind] ??= { steps: 0, seconds: 0, cpuSeconds: 0, peakMiB: 0 };
    const kind = took[step.round?.kind ?? step.kind];
    const result = await workspace.step(step);
    const { user, system } = process.cpuUsage(cpu);
    kind.steps++;
    kind.seconds += Math.round(performance.now() - start) / 1000;
    kind.cpuSeconds += Math.round((user + system) / 1000) / 1000;
    kind.peakMiB = Math.round(process.resourceUsage().maxRSS / 1024);
    return result;
  }
  expect(await workspace.run()).toEqual([]);
  const start = performance.now();
  expect((await runExecution(workspace.started[0], measured, 1)).getStatus()).toBe('SUCCEEDED');
  console.log(`${statSync(path).size} bytes in ${Math.round((performance.now() - start) / 1000)} s`, took);

  const rowsOf = (sql: string) =>
    query(workspace.runtime, sql, {}, async ({ batches }) => (await all(batches)).flat(2).map(Number));
  const rows = BLOCKS * BLOCK_ROWS;
  expect(await rowsOf('SELECT count(*), sum(amount) * 100 FROM acme.orders')).toEqual([rows, BLOCKS * cents]);
  expect(await rowsOf('SELECT line FROM acme.orders_rejects')).toEqual([rows + rows / 1000 + 2]);
});
