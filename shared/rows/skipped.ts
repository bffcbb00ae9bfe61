import type { Skipped, SkipReason } from '../layout/layout.js';

const MOST_RUNS = 10_000;

/** The lines that are not data, as runs. Past a limit, lines add to the count of the last run with their reason. */
export class SkippedRuns {
  private readonly runs: Skipped[] = [];
  private readonly lastRuns = new Map<SkipReason, Skipped>();

  add(row: { line: number; span?: number; text: string }, reason: SkipReason): void {
    const last = this.lastRuns.get(reason);
    const count = row.span ?? 1;
    if (last && (last.line + last.count === row.line || this.runs.length >= MOST_RUNS)) {
      last.count += count;
      return;
    }
    // A slice would keep the whole row in memory.
    const run = { line: row.line, count, reason, text: Array.from(row.text.slice(0, 400)).slice(0, 200).join('') };
    this.runs.push(run);
    this.lastRuns.set(reason, run);
  }

  /** Adds those of the next part of the table. */
  addRuns(runs: Skipped[]): void {
    for (const { line, count, reason, text } of runs) this.add({ line, span: count, text }, reason);
  }

  list(): Skipped[] {
    return this.runs.toSorted((a, b) => a.line - b.line);
  }
}
