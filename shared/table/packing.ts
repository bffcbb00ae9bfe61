import type { Add } from '../delta/actions.js';
import { rowsOf } from '../delta/statistics.js';

/** Four row groups. A merge or a correction rewrites whole files, so they stay modest. */
export const FILE_ROWS = 491_520;
const FILE_BYTES = 128 * 2 ** 20;
const MOST_INPUTS = 1000;

/** As a share of a full file. */
const fill = (files: Add[]) =>
  files.reduce(
    (sum, file) => sum + Math.max((rowsOf(file) ?? 0) / FILE_ROWS, file.size / FILE_BYTES, 1 / MOST_INPUTS),
    0,
  );

export const isSmall = (files: Add[]): boolean => fill(files) < 0.25;

/** Groups neighbours into what makes one file each. The files of a unit stay together and in order. */
export function pack(units: Add[][]): Add[][] {
  const bins: Add[][] = [];
  let room = 0;
  for (const unit of units) {
    if (fill(unit) > room) {
      bins.push([]);
      room = 1;
    }
    bins.at(-1)?.push(...unit);
    room -= fill(unit);
  }
  return bins;
}
