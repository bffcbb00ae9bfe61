import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics } from '@aws-lambda-powertools/metrics';
import { redactOutcome } from '../../shared/aws/redact.js';
import { LOG_MESSAGES, METRIC_NAMESPACE, METRIC_UNITS, type MetricName } from '../../shared/aws/signals.js';
import type { Announcement } from '../../shared/ingest/runtime.js';
import type { Status } from '../../shared/model/outcome.js';
import { resources } from './environment.js';

const FILE_METRICS: Partial<Record<Status, MetricName>> = {
  loaded: 'FilesLoaded',
  held: 'FilesHeld',
  duplicate: 'FilesDuplicate',
  ignored: 'FilesIgnored',
};

/** Give it nothing that could quote a file: see redact.ts. */
export const logger = new Logger({ serviceName: resources.name });
const metrics = new Metrics({ namespace: METRIC_NAMESPACE, serviceName: resources.name });

/** Written at once, as a worker may be stopped at any moment. */
export function measure(values: Partial<Record<MetricName, number>>): void {
  for (const [name, value] of Object.entries(values)) {
    if (value !== undefined) metrics.addMetric(name, METRIC_UNITS[name as MetricName], value);
  }
  metrics.publishStoredMetrics();
}

export function reportOutcome({ outcome, bytes, latencyMs }: Announcement): void {
  const { status, rows, drift } = outcome;
  logger[status === 'held' ? 'warn' : 'info'](LOG_MESSAGES.outcome, { ...redactOutcome(outcome), bytes, latencyMs });
  const files = FILE_METRICS[status];
  if (!files) return;
  measure({
    [files]: 1,
    ...(status === 'loaded' && {
      FilesWithDrift: drift?.missing.length || drift?.unknown.length ? 1 : 0,
      RowsLoaded: rows?.loaded,
      RowsRejected: rows?.rejected,
      RowsFiltered: rows?.filtered,
      BytesLoaded: bytes,
      LandingToVisible: latencyMs,
    }),
  });
}

export function reportFailure(step: string, facts: object): void {
  logger.error(LOG_MESSAGES.failure, { step, ...facts });
  measure({ Failures: 1 });
}
