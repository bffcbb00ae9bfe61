import { setTimeout as sleep } from 'node:timers/promises';
import { isLeased } from '../ingest/claim.js';
import { newAsset } from '../ingest/landing.js';
import type { Runtime } from '../ingest/runtime.js';
import { intentOf, type Task } from '../ingest/task.js';
import { expandZips } from '../ingest/zip-members.js';
import { type Asset, lastOutcomeOf } from '../ledger/asset.js';
import { Ledger } from '../ledger/ledger.js';
import type { Outcome } from '../model/outcome.js';

/** A local workspace or a deployment, as the command and the library see it. */
export interface Lakehouse {
  runtime: Runtime;
  /** Has the tasks done, here or by the deployment's workers, and gives their outcomes as they come. */
  submit(tasks: Task[]): AsyncIterable<Outcome>;
  /** Only a deployment has a queue. `names` are the keys or asset ids of the first hundred. */
  deadLetters?: { list(): Promise<{ count: number; names: string[] }>; redrive(): Promise<number> };
  close(): Promise<void>;
}

const POLL_MS = 500;
const LOOKAHEAD = 50;
/** Longer than a worker may take over one file and a sweep to resume it. */
const PATIENCE_MS = 45 * 60_000;

/** Watches the ledger while other workers do the tasks. */
export async function* awaitOutcomes(runtime: Runtime, tasks: Task[]): AsyncIterable<Outcome> {
  const ledger = new Ledger(runtime.records);
  const waiting = new Set(tasks);
  const ids = new Map<Task, string>();
  for (const task of tasks) ids.set(task, task.kind === 'delivery' ? (await newAsset(runtime, task)).id : task.assetId);

  let lastNews = runtime.now();

  async function finished(task: Task): Promise<Asset | undefined> {
    const asset = (await ledger.get(ids.get(task) ?? ''))?.value;
    // An execution may take hours, and has its own deadline.
    if (asset?.attempt?.lease?.execution && isLeased(runtime, asset.attempt)) lastNews = runtime.now();
    return asset?.verdict && !intentOf(task, asset) ? asset : undefined;
  }

  while (waiting.size > 0) {
    const next = [...waiting].slice(0, LOOKAHEAD);
    const assets = await Promise.all(next.map(finished));
    for (const [index, task] of next.entries()) {
      const asset = assets[index];
      if (!asset) continue;
      waiting.delete(task);
      lastNews = runtime.now();
      runtime.listener.progress?.({ done: tasks.length - waiting.size, total: tasks.length, key: asset.key });
      for (const settled of task.kind === 'delivery' ? await expandZips(runtime, [asset]) : [asset]) {
        const outcome = lastOutcomeOf(settled);
        if (outcome && outcome.status !== 'unpacked') yield outcome;
      }
    }
    if (runtime.now() - lastNews > PATIENCE_MS) {
      throw new Error(`${waiting.size} files are still not done. They stay queued; "landfall status" shows why.`);
    }
    if (!assets.some(Boolean)) await sleep(POLL_MS);
  }
}
