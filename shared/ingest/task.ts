import { type Asset, generationOf, type Intent, statusOf } from '../ledger/asset.js';
import type { Outcome } from '../model/outcome.js';

export interface Delivery {
  kind: 'delivery';
  key: string;
  /** The current one, if the event names none. */
  version?: string;
  /** What a listing already told, which saves asking again. */
  landed?: { size: number; modifiedAt: number; rank: number };
}

/** Asks that an asset be judged once more after `turns`, under at least this generation and dictionary revision. */
export interface Replay {
  kind: 'replay';
  assetId: string;
  turns: number;
  generation: number;
  revision: number;
}

export interface Undo {
  kind: 'undo';
  assetId: string;
  generation: number;
  purge: boolean;
}

/** Plain JSON, to be sent through a queue. Doing a task twice is the same as doing it once. */
export type Task = Delivery | Replay | Undo | { kind: 'resume'; assetId: string };

export interface TaskResult {
  task: Task;
  /** Of the assets that this call settled: none if the task had been done before, several for a zip. */
  outcomes: Outcome[];
  /** Set if the task is still owed: another worker has it, time ran short, other large files come first, or something failed. */
  retry?: { reason: 'busy' | 'no-time' | 'no-turn' } | { reason: 'fault'; error: unknown; assetId?: string };
}

export function replayTask(asset: Asset, revision: number, generation = generationOf(asset)): Replay {
  return { kind: 'replay', assetId: asset.id, turns: asset.turns, generation, revision };
}

/** What the task still wants of the asset, if anything. An attempt that was left unfinished is owed in any case. */
export function intentOf(task: Task, asset: Asset): Intent | undefined {
  const owed = asset.attempt?.intent;
  const generation = Math.max(generationOf(asset), owed?.generation ?? 0);
  if (task.kind === 'delivery' || task.kind === 'resume' || task.generation < generation) return owed;

  const isUndone = owed ? owed.kind === 'undo' : statusOf(asset) === 'undone';
  if (task.kind === 'undo') {
    const isDone = !owed && isUndone && (asset.purged || !task.purge);
    if (isDone) return undefined;
    const purge = task.purge || (owed?.kind === 'undo' && owed.purge);
    return { kind: 'undo', generation: isUndone ? generation : generation + 1, purge };
  }

  if (asset.purged || (owed?.kind === 'undo' && owed.purge)) return owed;
  if (task.generation === generation) {
    const isDone = asset.turns > task.turns && (asset.verdict?.revision ?? 0) >= task.revision;
    if (isUndone || isDone) return owed;
  }
  return { kind: 'load', generation: task.generation };
}
