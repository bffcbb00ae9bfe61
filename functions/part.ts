import { doStep, type Step } from '../shared/ingest/parts/steps.js';
import { logger } from './support/telemetry.js';
import { asHandler, runtime } from './support/worker.js';

export const handler = asHandler((step: Step) => {
  const job = step.kind === 'job' && { job: step.round.kind, index: step.index, of: step.round.jobs };
  logger.info('step', { execution: step.execution, step: step.kind, ...job });
  return doStep(runtime, step);
});
