import { Ledger } from '../../ledger/ledger.js';
import { type Claim, precedenceOf } from '../claim.js';
import type { Pending } from '../commit.js';
import { erase } from '../finish.js';
import { type Prepared, prepare } from '../prepare.js';
import type { Runtime } from '../runtime.js';
import { conclude } from '../work.js';
import { failedExecution, readTicket, routeOf, type Ticket, takeLease } from './hand-over.js';
import { clearScratch, type Load } from './load.js';
import { prepareInParts } from './prepare.js';
import { doStoredJob, type Round, RoundOwed, storedWorkers } from './rounds.js';

/** What an execution asks of a worker. Doing a step twice is the same as doing it once. */
export type Step = { execution: string } & (
  | { kind: 'advance' }
  | { kind: 'job'; round: Round; index: number }
  | { kind: 'abandon' }
);

export interface StepResult {
  /** After `advance`: the jobs to do before the next. With none, the execution is over. */
  round?: Round;
}

export async function doStep(runtime: Runtime, step: Step): Promise<StepResult> {
  const ticket = await readTicket(runtime, step.execution);
  if (!ticket) return {};
  const load: Load = { ...ticket, runtime, route: routeOf(ticket) };
  // With no claim, an undo or a replay has taken the asset, and all that is left is to clear up.
  const claim = await takeLease(runtime, ticket);
  if (step.kind === 'job') {
    if (claim) await doStoredJob(load, step.round, step.index);
    return {};
  }
  try {
    if (claim && step.kind === 'advance') await commit(runtime, ticket, await advance(load, claim));
    // An earlier step may have committed what is now held.
    else if (claim) await commit(runtime, { ...ticket, isResumed: true }, failedExecution(claim));
  } catch (error) {
    if (error instanceof RoundOwed) return { round: error.round };
    throw error;
  }
  await clearUp(load);
  return {};
}

async function advance(load: Load, claim: Claim): Promise<Prepared> {
  return (await prepareInParts(load, storedWorkers(load), precedenceOf(claim))) ?? prepare(load.runtime, claim);
}

async function commit(runtime: Runtime, ticket: Ticket, prepared: Prepared): Promise<void> {
  const claim = await takeLease(runtime, ticket, runtime.worker.leaseMs());
  if (!claim) return;
  const pending: Pending = { ...prepared, claim, commits: [] };
  await conclude(runtime, await runtime.dictionary(), [pending]);
  if (pending.failure) throw pending.failure.error;
}

async function clearUp({ runtime, asset, name }: Load): Promise<void> {
  const record = (await new Ledger(runtime.records).get(asset.id))?.value;
  // A purge may have come while parts were still being written.
  if (record?.purged) await erase(runtime, record);
  await clearScratch(runtime, name);
}
