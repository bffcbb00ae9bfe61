import { DeadLetters } from '../shared/aws/dead-letters.js';
import { noticeLate } from '../shared/aws/late-notices.js';
import { redactError } from '../shared/aws/redact.js';
import { LOG_MESSAGES } from '../shared/aws/signals.js';
import { openHolds } from '../shared/commands/holds.js';
import { findLate } from '../shared/commands/late.js';
import { sweep, sweepExports } from '../shared/commands/sweep.js';
import { resources } from './support/environment.js';
import { logger, measure, reportFailure } from './support/telemetry.js';
import { asHandler, enqueue, queue, runtime } from './support/worker.js';

/** A younger object is left to its notification. */
const GRACE_MS = 5 * 60_000;
const BACKLOG_MESSAGES = 100;

/** The quick ones come first, and none depends on another. */
const steps = {
  async late() {
    const late = await findLate(runtime);
    for (const { entity, date } of late) logger.warn(LOG_MESSAGES.late, { entity, assetDate: date });
    measure({ LateNow: late.length });
    await noticeLate(resources, runtime.records, late);
  },

  async holds() {
    measure({ HeldNow: (await openHolds(runtime, await runtime.dictionary())).length });
  },

  async owed() {
    // During a backlog, most of what seems to be owed is only waiting its turn.
    const { waiting } = await queue.size();
    const tasks = waiting > BACKLOG_MESSAGES ? [] : await sweep(runtime, { graceMs: GRACE_MS });
    await enqueue(tasks);
    logger.info('swept', { waiting, queued: tasks.length });
  },

  async deadLetters() {
    for (const name of await new DeadLetters(resources, runtime).prune())
      logger.warn(LOG_MESSAGES.deadLetter, { name });
  },

  async exports() {
    await sweepExports(runtime, await runtime.dictionary());
  },
};

export const handler = asHandler(async () => {
  for (const [name, step] of Object.entries(steps)) {
    await step().catch((error: unknown) => reportFailure(`sweep.${name}`, { fault: redactError(error) }));
  }
});
