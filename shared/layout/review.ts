import type { Row } from '../readers/cells.js';
import type { RowProblem, SourceBatches, SourceRow } from '../readers/source-row.js';
import { DECIMAL_MARKS } from '../values/numbers.js';
import { BelowTable, isMarkedNote, NOTE, secondTable } from './below-table.js';
import { RunningSums, type Sum } from './column-sums.js';
import type { RowRules } from './row-rules.js';
import {
  claimsTotals,
  DOUBTFUL_TOTAL,
  type Match,
  type Signs,
  Totals,
  type TotalsVerdict,
  WRONG_TOTAL,
} from './totals.js';

/** How many blocks back a subtotal may reach, unless it covers the whole table. */
const MOST_BLOCKS = 500;
const MOST_TITLES = 120;

/** The rows that would pass for data, and that only the rows around them give away. */
export interface Findings {
  byLine: Map<number, TotalsVerdict | 'title'>;
  /** All rows from this line on have this problem. */
  rest?: { line: number; problem: RowProblem };
}

/** Reads a whole table, cell by cell, for subtotals, notes and further tables. It is slow, so it needs a suspicion. */
export async function reviewRows(
  batches: SourceBatches,
  rules: RowRules,
  { sample, endLine }: { sample: Row[]; endLine: number },
): Promise<Findings> {
  const review = new Review(rules, sample);
  for await (const rows of batches) for (const row of rows) if (row.line < endLine) review.add(row);
  return review.finish();
}

class Review {
  private readonly matches = new Map<number, Match>();
  private readonly totals: Totals;
  private readonly below: BelowTable;
  private readonly running: RunningSums[];
  /** For each decimal mark, the sums before the table and before each block that a later subtotal may cover. */
  private readonly starts: Sum[][][];
  /** The lines of labelled rows that match no block, and whether each is surely no data. */
  private readonly unmatched = new Map<number, boolean>();
  /** A labelled first row may be the total of those that follow. */
  private top?: { line: number; signs: Signs };
  private dataRows = 0;
  private afterGap = false;
  private afterTotals = false;
  /** Where the rows start that are notes unless data follows them. */
  private notesLine?: number;
  /** The notes since the last row of figures. Above a repeat of a header that had titles, they are titles too. */
  private phrases: number[] = [];
  private readonly titles: number[] = [];
  private secondTableLine?: number;

  constructor(
    private readonly rules: RowRules,
    sample: Row[],
  ) {
    this.totals = new Totals(rules, sample);
    this.below = new BelowTable(rules, sample);
    this.running = DECIMAL_MARKS.map((mark) => new RunningSums(mark, rules.frame.width));
    this.starts = [this.running.map((sums) => sums.snapshot())];
  }

  add(row: SourceRow): void {
    if (this.secondTableLine || row.line < this.rules.frame.dataLine) return;
    const skipped = this.rules.skipReason(row);
    if (skipped) {
      this.afterGap ||= skipped === 'blank';
      if (skipped === 'repeated-header') this.passTitles();
      return;
    }
    const afterGap = this.afterGap;
    const isNote = this.below.isNote(row);
    this.phrases = isNote ? [...this.phrases.slice(-MOST_TITLES), row.line] : [];
    // A title may lie between the gap and the next table.
    this.afterGap &&= row.cells.filter(Boolean).length === 1;
    if (this.dataRows > 0 && this.below.isAnotherHeader(row, afterGap))
      this.secondTableLine = this.notesLine ?? row.line;
    else if (isNote) this.notesLine ??= afterGap || this.afterTotals || isMarkedNote(row) ? row.line : undefined;
    else if (this.rules.settings.entity) this.addFigures(row, afterGap);
    else this.dataRows++;
  }

  private passTitles(): void {
    const [headerLine = 1] = this.rules.frame.headerLines;
    const titles = this.phrases.splice(0);
    if (titles.length === 0 || titles.length >= headerLine) return;
    this.titles.push(...titles);
    this.notesLine = undefined;
  }

  private addFigures(row: SourceRow, afterGap: boolean): void {
    const { line } = row;
    const signs = this.totals.signsOf(row);
    const match = signs && this.dataRows > 0 ? this.closeBlock(signs) : undefined;
    const labelled = signs?.label === 'bare' || signs?.label === 'worded';
    if (match) this.matches.set(line, match);
    else if (labelled) this.unmatched.set(line, claimsTotals(signs));
    if (labelled && this.dataRows === 0) this.top ??= { line, signs };
    // Such as an average or a count under the totals.
    this.notesLine = signs && !match && !labelled && this.afterTotals ? (this.notesLine ?? line) : undefined;
    this.afterTotals = match === 'firm' || this.notesLine !== undefined;
    if (match || (signs && claimsTotals(signs)) || this.top?.line === line) return;
    if (afterGap) this.startBlock();
    for (const sums of this.running) sums.add(row.cells);
    this.dataRows++;
  }

  /** Tries the latest block and, for a row that is no ordinary one with a gap in it, ever more blocks before that. */
  private closeBlock(signs: Signs): Match | undefined {
    const { starts } = this;
    const earliest = signs.label === 'other' ? starts.length - 1 : 0;
    for (let index = starts.length - 1; index >= earliest; index--) {
      const match = this.matchSince(starts[index] ?? [], signs);
      if (!match) continue;
      starts.length = index + 1;
      this.startBlock();
      return match;
    }
    if (claimsTotals(signs)) this.startBlock();
    return undefined;
  }

  private startBlock(): void {
    if (this.starts.length >= MOST_BLOCKS) this.starts.splice(1, 1);
    this.starts.push(this.running.map((sums) => sums.snapshot()));
  }

  private matchSince(start: Sum[][], signs: Signs): Match | undefined {
    for (const [index, running] of this.running.entries()) {
      if (!signs.marks.includes(running.mark)) continue;
      const match = this.totals.match(signs, running.since(start[index] ?? [], signs.figures), running.mark);
      if (match) return match;
    }
    return undefined;
  }

  /** A table that surely has totals tips the balance for its other rows that could be either. */
  finish(): Findings {
    const { matches, top, notesLine, secondTableLine } = this;
    const topMatch = top && this.matchSince(this.starts[0] ?? [], top.signs);
    if (topMatch === 'firm' && top) matches.set(top.line, topMatch);
    const hasTotals = Array.from(matches.values()).includes('firm');
    const byLine = new Map<number, TotalsVerdict | 'title'>(this.titles.map((line) => [line, 'title']));
    for (const [line, claims] of this.unmatched) if (claims || hasTotals) byLine.set(line, WRONG_TOTAL);
    for (const [line, match] of matches)
      byLine.set(line, hasTotals && match !== 'doubtful' ? 'totals' : DOUBTFUL_TOTAL);
    if (secondTableLine) return { byLine, rest: { line: secondTableLine, problem: secondTable(secondTableLine) } };
    return { byLine, rest: notesLine ? { line: notesLine, problem: NOTE } : undefined };
  }
}
