import { LIMITS } from '../limits.js';
import { tooLarge } from './holds.js';

/** Lines count from 1 and columns from 0. Both ends are included. */
export interface Range {
  top: number;
  left: number;
  bottom: number;
  right: number;
}

export class MergedRanges {
  private readonly ranges: Range[] = [];
  private columns = 0;

  add(range: Range): void {
    const right = Math.min(range.right, LIMITS.columns - 1);
    this.columns += Math.max(1, right - range.left + 1);
    if (this.columns > LIMITS.mergedColumns) throw tooLarge('millions of merged cells');
    this.ranges.push({ ...range, right });
  }

  /** For one reading of the sheet. There is none if nothing is merged. */
  cover(): Cover | undefined {
    return this.ranges.length > 0 ? new Cover(this.ranges) : undefined;
  }
}

/**
 * Tells which cells lie in a range and are not its first. Some programs store the value in each, where it would count
 * many times, or leave older values there that nobody sees.
 */
export class Cover {
  private readonly waiting: Range[];
  /** For each column: the last line that a range covers, and the latest line on which one has its first cell. */
  private readonly coveredTo = new Float64Array(LIMITS.columns);
  private readonly startsOn = new Float64Array(LIMITS.columns);
  private line = 0;

  constructor(ranges: Range[]) {
    this.waiting = ranges.toSorted((a, b) => b.top - a.top);
  }

  /** Lines must come from the top down. */
  moveTo(line: number): void {
    const { waiting, coveredTo } = this;
    this.line = line;
    for (let range = waiting.at(-1); range && range.top <= line; range = waiting.at(-1)) {
      waiting.pop();
      for (let column = range.left; column <= range.right; column++) {
        coveredTo[column] = Math.max(coveredTo[column] as number, range.bottom);
      }
      this.startsOn[range.left] = range.top;
    }
  }

  hides(column: number): boolean {
    return (this.coveredTo[column] as number) >= this.line && this.startsOn[column] !== this.line;
  }
}
