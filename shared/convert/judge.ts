import type { Entity } from '../dictionary/entity.js';
import { Hold } from '../model/errors.js';
import type { RowCounts } from '../model/outcome.js';
import { counted, figure, HEALS, listed } from '../model/wording.js';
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

/** The settings under which the good rows would load, if there are any. */
function leniency(rows: RowCounts, entity: Entity): string | undefined {
  if (rows.loaded === 0) return undefined;
  const settings = [
    ...(entity.badRows === 'hold' ? ['badRows to reject'] : []),
    ...(isPastLimit(rows, entity) ? [`maxBadRows to ${badCount(rows)} or more`] : []),
  ];
  return `set ${listed(settings)} to load the good rows`;
}

export function badRowsHold(rows: RowCounts, findings: Finding[], entity: Entity): Hold | undefined {
  if (!hasTooManyBadRows(rows, entity)) return undefined;
  const bad = badCount(rows);
  const { badRows, maxBadRows, file } = entity;
  const limit =
    badRows === 'hold'
      ? ''
      : `, more than maxBadRows allows (${'count' in maxBadRows ? figure(maxBadRows.count) : `${maxBadRows.percent}%`})`;
  const told = findings.slice(0, CAUSES_TOLD);
  const causes = told.map(
    ({ sentence, count }) => sentence + (count > 1 ? ` (and ${figure(count - 1)} more like it)` : ''),
  );
  const untold = findings.length - told.length;
  if (untold > 0) causes.push(`and ${counted(untold, 'other kind')} of problem`);
  const remedy = told.find((finding) => finding.remedy)?.remedy;
  const changes = [remedy, leniency(rows, entity)].filter(Boolean).join(', or ');
  const outlook = remedy && findings.length > 1 ? 'the file is then tried again by itself.' : HEALS;
  return new Hold(
    'bad-rows',
    `${figure(bad)} of its ${counted(rows.read, 'row')} ${bad === 1 ? 'is' : 'are'} bad${limit}: ${causes.join('; ')}. ` +
      `Ask the provider for a corrected file${changes ? `, or in ${file} ${changes}; ${outlook}` : '.'}`,
  );
}

export function emptySnapshotHold(rows: RowCounts, entity: Entity): Hold | undefined {
  if (rows.loaded + rows.filtered > 0 || entity.load !== 'snapshot' || entity.allowEmpty) return undefined;
  return new Hold(
    'empty-file',
    `it has no ${rows.read > 0 ? 'good ' : ''}rows, and as a snapshot it would empty the table. If that is meant, set allowEmpty in ${entity.file}; ${HEALS}`,
  );
}
