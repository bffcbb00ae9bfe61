import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LocalDurableTestRunner } from '@aws/durable-execution-sdk-js-testing';
import { afterAll, beforeAll } from 'vitest';
import { largeFileExecution } from '../../shared/aws/durable-function.js';
import { loadFindings } from '../../shared/ingest/findings.js';
import { doStep, type Step } from '../../shared/ingest/parts/steps.js';
import { originalKey } from '../../shared/ledger/archive.js';
import { lastOutcomeOf } from '../../shared/ledger/asset.js';
import { Ledger } from '../../shared/ledger/ledger.js';
import { openTestWorkspace } from '../operations/workspace.js';

export const KEY = 'acme/orders/orders_2024-03-01.csv';
export const LEASE_MS = 7 * 3_600_000;

export function useDurableRunner() {
  beforeAll(() => LocalDurableTestRunner.setupTestEnvironment({ skipTime: true }));
  afterAll(() => LocalDurableTestRunner.teardownTestEnvironment());
}

/** Runs the durable function on the SDK's local runner, with `part` as the part function. */
export function runExecution(execution: string, part: (step: Step) => Promise<unknown>, concurrency = 8) {
  const handlerFunction = largeFileExecution({ partFunction: 'part', concurrency });
  return new LocalDurableTestRunner({ handlerFunction }).registerFunction('part', part).run({ payload: { execution } });
}

/** A workspace that hands files over as a deployment does. With no `partBytes`, it is an ordinary one. */
export function openLargeWorkspace(yaml: string, partBytes?: number) {
  const workspace = openTestWorkspace({ 'dictionary/acme/orders.yaml': yaml, 'lake/secrets/hash-key': 'key' });
  const { runtime } = workspace;
  const started: string[] = [];
  const steps: Step[] = [];
  if (partBytes)
    runtime.largeFiles = {
      fromBytes: 4 * partBytes,
      atOnce: 2,
      leaseMs: LEASE_MS,
      start: async (name) => void started.push(name),
    };
  const asset = async (key = KEY) => (await new Ledger(runtime.records).ofKey(key)).at(-1);

  async function step(request: Step) {
    steps.push(request);
    return doStep(runtime, request);
  }

  return {
    ...workspace,
    started,
    steps,
    step,
    asset,
    outcome: async (key = KEY) => lastOutcomeOf(await asset(key)),
    /** Runs the executions that have been started, and gives how each ended. */
    async execute(part = step) {
      const statuses: string[] = [];
      for (const name of started.splice(0)) {
        const ended = await runExecution(name, part);
        statuses.push(ended.getStatus() === 'SUCCEEDED' ? 'SUCCEEDED' : ended.getError().errorMessage);
      }
      return statuses;
    },
    /** The steps of the next execution, with no runner, which is quicker. It can stop before a kind of job, to go on later. */
    async takeSteps(execution = started.shift(), before?: string) {
      for (;;) {
        const { round } = await step({ kind: 'advance', execution });
        if (!round || round.kind === before) return { execution, round };
        for (let index = 0; index < round.jobs; index++) await step({ kind: 'job', execution, round, index });
      }
    },
    filesIn: (folder: string) =>
      readdirSync(join(workspace.folder, 'lake'), { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && entry.parentPath.includes(`/lake/${folder}`))
        .map(({ name }) => name),
    result: async (key = KEY) => resultOf(runtime, await asset(key)),
  };
}

/** All that became of an asset, but for its id and the time. */
async function resultOf(runtime, asset) {
  const table = runtime.tables.get({ provider: 'acme', table: 'orders' });
  const [record] = await table.loadRecords();
  const read = (folder: string, files: { path: string }[] = [], others: string, order = '') =>
    runtime.engine.session((session) => {
      const paths = files.map(({ path }) => `'${folder}/${path}'`);
      return files.length === 0
        ? []
        : session.rows(`SELECT * EXCLUDE (${others}) FROM read_parquet([${paths}]) ${order}`);
    });
  return {
    outcome: { ...lastOutcomeOf(asset), assetId: undefined },
    hash: asset.hash,
    original: (await runtime.lake.read(originalKey(asset.id)))?.toString('latin1'),
    findings: (await loadFindings(runtime.lake, asset.id, asset.verdict))?.findings,
    columns: record?.columns,
    rows: await read(table.location, record?.files, '_asset_id, _loaded_at'),
    rejects: await read(`${table.location}_rejects`, record?.rejects, '_asset_id', 'ORDER BY ALL'),
  };
}
