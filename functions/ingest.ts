import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { tasksIn } from '../shared/aws/messages.js';
import { redactError } from '../shared/aws/redact.js';
import type { Task, TaskResult } from '../shared/ingest/task.js';
import { work } from '../shared/ingest/work.js';
import { resources } from './support/environment.js';
import { logger, reportFailure } from './support/telemetry.js';
import { asHandler, queue, runtime } from './support/worker.js';

/** A file that is started too late is cut short, and that would count as a crash against it. */
const START_FILES_WHILE_MS_LEFT = 10 * 60_000;
const FIRST_WAIT_SECONDS = 30;
const LONGEST_WAIT_SECONDS = 900;
/** Half of the receives that make a dead letter. */
const RENEW_AT_RECEIVES = 6;
/** A large file asks for its turn this often, over about the time between two sweeps. The next sweep then takes over. */
const TURN = { receives: 8, waitSeconds: () => 30 + Math.floor(Math.random() * 150) };

export const handler = asHandler(async ({ Records }: SQSEvent, context): Promise<SQSBatchResponse> => {
  // If this worker dies, its messages should come back as its leases end, and not after the queue's 90 minutes.
  const shortened = showAfter(Records, () => Math.ceil(context.getRemainingTimeInMillis() / 1000) + 60);

  const asked = new Map(Records.map((record) => [record, understand(record)]));
  // A message may come twice, and the second would find the first one's lease.
  const distinct = new Map([...asked.values()].flatMap((tasks) => tasks ?? []).map((task) => [identity(task), task]));
  const results = await work(runtime, [...distinct.values()], {
    hasTime: () => context.getRemainingTimeInMillis() > START_FILES_WHILE_MS_LEFT,
    started: (key) => logger.info('started', { key }),
  });
  results.forEach(report);
  // After an internal error DuckDB refuses all further work, and this worker may live for hours.
  if (results.some(({ retry }) => retry?.reason === 'fault')) await runtime.engine.close();

  const owed = new Map(results.filter(needsRedelivery).map(({ task, retry }) => [identity(task), retry?.reason]));
  const waits = new Map<SQSRecord, number>();
  const unstarted: SQSRecord[] = [];
  for (const [record, tasks] of asked) {
    const reasons = tasks?.flatMap((task) => owed.get(identity(task)) ?? []) ?? ['fault'];
    if (reasons.some((reason) => reason !== 'no-turn'))
      waits.set(record, reasons.includes('no-time') ? 0 : backOff(record));
    else if (reasons.length > 0 && receivesOf(record) < TURN.receives) waits.set(record, TURN.waitSeconds());
    if (reasons.length > 0 && reasons.every((reason) => reason === 'no-time')) unstarted.push(record);
  }
  await shortened;
  for (const record of await renew(unstarted)) waits.delete(record);
  await showAfter([...waits.keys()], (record) => waits.get(record) ?? 0);
  return { batchItemFailures: [...waits.keys()].map(({ messageId }) => ({ itemIdentifier: messageId })) };
});

const identity = (task: Task) => JSON.stringify(task);

function understand({ body, messageId }: SQSRecord): Task[] | undefined {
  try {
    return tasksIn(body, resources);
  } catch {
    reportFailure('message', { messageId, fault: { kind: 'NotUnderstood' } });
    return undefined;
  }
}

/** Each sweep asks again for an unfinished attempt, so keeping those messages too would only pile them up. */
const needsRedelivery = ({ task, retry }: TaskResult) =>
  retry !== undefined && (task.kind !== 'resume' || retry.reason === 'no-time' || retry.reason === 'no-turn');

const receivesOf = ({ attributes }: SQSRecord) => Number(attributes.ApproximateReceiveCount);

const backOff = (record: SQSRecord) =>
  Math.min(FIRST_WAIT_SECONDS * 2 ** (receivesOf(record) - 1), LONGEST_WAIT_SECONDS);

/**
 * SQS counts a wait behind slow files as a failure, so a message that has waited often is replaced by a copy. Doing so
 * each time would soon reach the 16 hops at which Lambda stops a function that feeds its own queue.
 */
async function renew(unstarted: SQSRecord[]): Promise<SQSRecord[]> {
  const worn = unstarted.filter((record) => receivesOf(record) >= RENEW_AT_RECEIVES);
  return queue.send(worn.map(({ body }) => body)).then(
    () => worn,
    () => [],
  );
}

function report({ task, retry }: TaskResult): void {
  const subject = task.kind === 'delivery' ? { key: task.key } : { assetId: task.assetId };
  if (retry?.reason === 'fault') {
    reportFailure(task.kind, { assetId: retry.assetId, ...subject, fault: redactError(retry.error) });
  } else if (retry) logger.info('postponed', { ...subject, reason: retry.reason });
}

/** If this fails the messages only come back later, so it is no reason to fail the batch. */
const showAfter = (records: SQSRecord[], seconds: (record: SQSRecord) => number) =>
  queue.showAfter(records, seconds).catch((error) => logger.warn('wait not set', { fault: redactError(error) }));
