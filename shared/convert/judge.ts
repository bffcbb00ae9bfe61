import type { Entity } from '../dictionary/entity.js';
import { Hold } from '../model/hold.js';
import type { RowCounts } from '../model/outcome.js';
import type { Execution } from './execute.js';
import type { Finding } from './problems.js';

export const countRows = (executions: Execution[]): RowCounts =>
  addRows(executions.map(({ tally, scan }) => ({ ...tally, rejected: tally.rejected + (scan.misshapen?.count ?? 0) })));

export function addRows(counts: Omit<RowCounts, 'read'>[]): RowCounts {
  const sum = (kind: keyof Omit<RowCounts, 'read'>) => counts.reduce((total, each) => total + (each[kind] ?? 0), 0);
  const [loaded, rejected, filtered, flagged] = [sum('loaded'), sum('rejected'), sum('filtered'), sum('flagged')];
  return { read: loaded + rejected + filtered, loaded, rejected, filtered, ...(flagged > 0 && { flagged }) };
}

const CAUSES_TOLD = 3;

const badCount = (rows: RowCounts) => rows.rejected + (rows.flagged ?? 0);

// Rounding keeps binary noise from tipping a share that is exactly at the limit.
const isPastLimit = (rows: RowCounts, { maxBadRows }: Entity) =>
  badCount(rows) >
  ('count' in maxBadRows ? maxBadRows.count : Math.floor((maxBadRows.percent * rows.read) / 100 + 1e-9));

export const hasTooManyBadRows = (rows: RowCounts, entity: Entity): boolean =>
  entity.badRows === 'hold' ? badCount(rows) > 0 : isPastLimit(rows, entity);

export function badRowsHold(rows: RowCounts, findings: Finding[], entity: Entity): Hold | undefined {
  if (!hasTooManyBadRows(rows, entity)) return undefined;
  return new Hold({
    kind: 'bad-rows',
    rows,
    holdsAny: entity.badRows === 'hold',
    exceeded: isPastLimit(rows, entity) ? entity.maxBadRows : undefined,
    problems: findings.slice(0, CAUSES_TOLD).map(({ first, count }) => ({ ...first, count })),
    kinds: findings.length,
    file: entity.file,
  });
}

export function emptySnapshotHold(rows: RowCounts, entity: Entity): Hold | undefined {
  if (rows.loaded + rows.filtered > 0 || entity.load !== 'snapshot' || entity.allowEmpty) return undefined;
  return new Hold({ kind: 'empty-snapshot', read: rows.read, file: entity.file });
}
