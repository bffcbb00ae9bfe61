import { mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Context } from 'aws-lambda';
import { messageFor } from '../../shared/aws/messages.js';
import { Queue } from '../../shared/aws/queue.js';
import { redactError } from '../../shared/aws/redact.js';
import { deployedRuntime } from '../../shared/aws/runtime.js';
import type { Task } from '../../shared/ingest/task.js';
import { resources } from './environment.js';
import { logger, reportFailure, reportOutcome } from './telemetry.js';

/** Lambda's and DynamoDB's callers may disagree a little about the time. */
const LEASE_MARGIN_MS = 30_000;
/** DuckDB's share of the memory. The readers and the buffers of uploads need the rest. */
const ENGINE_SHARE = 0.6;

// The disk outlives a worker that timed out or ran out of memory, with all that it left there.
const scratch = join(tmpdir(), 'landfall-worker');
rmSync(scratch, { recursive: true, force: true });
mkdirSync(scratch);
process.env.TMPDIR = scratch;

let deadline = 0;

export const queue = new Queue(resources.queueUrl);

export const enqueue = (tasks: Task[]): Promise<void> => queue.send(tasks.map(messageFor));

export const runtime = deployedRuntime(resources, {
  leaseMs: () => deadline - Date.now() + LEASE_MARGIN_MS,
  memoryLimit: `${Math.floor(Number(process.env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE) * ENGINE_SHARE)}MiB`,
  catalogFailed: (detail) => reportFailure('catalog', { fault: { kind: 'NotRegistered', detail } }),
  listener: {
    settled: async (announcements) => announcements.forEach(reportOutcome),
    // An export's path is made of cells, and so may its message be.
    exportFailed: ({ entity }) => reportFailure('export', { entity }),
  },
});

/** What every handler needs around it. */
export function asHandler<Event, Result>(handle: (event: Event, context: Context) => Promise<Result>) {
  return async (event: Event, context: Context): Promise<Result> => {
    deadline = Date.now() + context.getRemainingTimeInMillis();
    logger.addContext(context);
    try {
      return await handle(event, context);
    } catch (error) {
      const fault = redactError(error);
      reportFailure('invocation', { fault });
      // Lambda logs the message of what is thrown.
      throw new Error(fault.kind);
    }
  };
}
