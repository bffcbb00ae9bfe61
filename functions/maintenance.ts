import { maintain } from '../shared/commands/maintain.js';
import { logger } from './support/telemetry.js';
import { asHandler, runtime } from './support/worker.js';

export const handler = asHandler(async () => {
  for await (const table of maintain(runtime)) logger.info('maintained', { ...table });
});
