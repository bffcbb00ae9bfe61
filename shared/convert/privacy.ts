import type { Entity } from '../dictionary/entity.js';
import type { Layout, Skipped } from '../layout/layout.js';
import { messageOf, UsageError } from '../model/errors.js';
import { Hold } from '../model/hold.js';
import { protectsAny } from '../plan/columns.js';
import type { Plan } from '../plan/plan.js';
import { HIDDEN } from '../plan/secrecy.js';

export const shownSkipped = (skipped: Skipped[], entity: Entity): Skipped[] =>
  protectsAny(entity) ? skipped.map((run) => ({ ...run, text: run.text && HIDDEN })) : skipped;

/** A header that matches nothing may be the first row of a file that came without one. */
export function hidesHeader(layout: Layout, plan: Plan, entity: Entity): boolean {
  const wouldBeHeld = entity.attributes.length > 0 || entity.newColumns === 'hold';
  return protectsAny(entity) && wouldBeHeld && layout.header !== null && plan.unknown.length === layout.width;
}

export function headerlessHold(entity: Entity): Hold {
  return new Hold({ kind: 'headerless', file: entity.file });
}

/** DuckDB quotes the data that it fails on. Errors of these classes are about the machine, and quote none. */
const HARMLESS = /^(Out of Memory|IO|Permission|INTERRUPT) Error/;

/** A fault as it may be logged. */
export function shownFault(error: unknown, entity: Entity): unknown {
  const kind = /^[\w ]+ Error(?=:)/.exec(messageOf(error))?.[0];
  if (!protectsAny(entity) || error instanceof UsageError || !kind || HARMLESS.test(kind)) return error;
  return new Error(`${kind} in DuckDB; its text is withheld, since ${entity.id} has protected values`);
}
