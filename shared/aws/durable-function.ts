import {
  type DurableContext,
  NestingType,
  type RetryDecision,
  withDurableExecution,
  withRetry,
} from '@aws/durable-execution-sdk-js';
import type { Step, StepResult } from '../ingest/parts/steps.js';
import type { ExecutionSettings } from './executions.js';

const TRIES = 4;
/** With the longest wait, about half an hour: other large files may be using all of a small account's concurrency. */
const THROTTLED_TRIES = 32;
const LONGEST_WAIT_SECONDS = 60;
/** A file takes five to fifteen. More would be a fault, and would never end. */
const MOST_ROUNDS = 64;

const isThrottled = (error: unknown): boolean =>
  error instanceof Error &&
  (/TooManyRequests|Rate Exceeded/i.test(`${error.name} ${error.message}`) || isThrottled(error.cause));

const retryStrategy = (error: Error, tries: number): RetryDecision => ({
  shouldRetry: tries < (isThrottled(error) ? THROTTLED_TRIES : TRIES),
  delay: { seconds: Math.min(4 ** tries, LONGEST_WAIT_SECONDS) },
});

/**
 * The durable function. It knows nothing of files: it asks a worker what is to be done next, has as many workers do
 * it, and asks again. So its checkpoints hold names and numbers, and never a cell.
 */
export function largeFileExecution({ partFunction, concurrency }: ExecutionSettings) {
  const call = (context: DurableContext, name: string, step: Step) =>
    withRetry(context, name, () => context.invoke<Step, StepResult>(name, partFunction, step), {
      retryStrategy,
      wrapWithRunInChildContext: false,
    });

  return withDurableExecution(async ({ execution }: { execution: string }, context: DurableContext) => {
    try {
      for (let rounds = 0; rounds < MOST_ROUNDS; rounds++) {
        const { round } = await call(context, 'advance', { kind: 'advance', execution });
        if (!round) return;
        const done = await context.map(
          round.kind,
          Array.from({ length: round.jobs }, (_, index) => index),
          (branch, index) => call(branch, `${round.kind}-${index}`, { kind: 'job', execution, round, index }),
          { maxConcurrency: concurrency, nesting: NestingType.FLAT },
        );
        done.throwIfError();
      }
      throw new Error(`The file was not done after ${MOST_ROUNDS} rounds`);
    } catch (error) {
      await call(context, 'abandon', { kind: 'abandon', execution });
      throw error;
    }
  });
}
