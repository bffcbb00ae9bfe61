import type { Skipped } from '../layout/layout.js';
import type { NewColumn } from '../layout/table.js';
import type { RowProblem } from '../model/problems.js';
import type { Block } from '../readers/block.js';
import { LIMITS } from '../readers/limits.js';
import type { SourceRow } from '../readers/source-row.js';
import { Numerals } from '../values/numerals.js';
import { endingOf, joinTails, type Tail, tailLength } from './ending.js';
import { type OddRowLog, OddRowWriter, Stretches } from './odd-rows.js';
import { type Corrections, type Fate, GAP_REACH, hasSubtotals, TOTALS_PROBLEMS, TOTALS_REACH } from './review.js';
import type { RowRules } from './rules.js';
import { Screen, Seen } from './screen.js';
import { SkippedRuns } from './skipped.js';
import { claimsTotals, type Look, matchOf, Onlooker, type Usual } from './usual.js';

/** What only the whole table could tell a part. Plain JSON. */
export interface Hindsight {
  /** The line from which rows are a footer or a trailer. Null if there are none. */
  endLine?: number | null;
  corrections?: Corrections;
}

/** A row of data that does not fit its table. */
export interface Misshapen {
  /** How many of the block's rows of data are above it. */
  position: number;
  row: SourceRow;
  problem: RowProblem;
}

/** A block with its rows of data picked out. */
export interface Sorted {
  block: Block;
  numerals: Numerals;
  /** The first `count` are the block's well-shaped rows of data. */
  rows: Int32Array;
  count: number;
  misshapen: Misshapen[];
}

/** What the classifier learned of a part. Plain JSON. */
export interface RowAccount {
  skipped: Skipped[];
  oddRows: OddRowLog;
  sparseRows: number;
  tail: Tail;
  /** The first line that it took for a footer or a trailer. */
  droppedFrom?: number;
  newColumns: NewColumn[];
}

/**
 * Sorts the rows of a part into data, misshapen rows and those that are skipped. Where the rows around decide, it
 * guesses, and logs the row with the sums above it. The review then reads the logs of all parts, and corrects it.
 */
export class Classifier {
  readonly newColumns = new Map<NewColumn[0], number>();
  private readonly sorted: Sorted;
  private readonly onlooker: Onlooker;
  private readonly screen: Screen;
  private readonly skipped = new SkippedRuns();
  private readonly oddRows: OddRowWriter;
  private readonly stretches: Stretches;
  private readonly fates: Map<number, Fate>;
  /** The lines that need a look whatever their bytes show, from the last to the first. */
  private readonly listedLines: number[];
  private tail: Tail = { rows: [] };
  private endLine: number;
  private droppedFrom?: number;
  private sparseRows = 0;
  /** The block's rows from this one on are not in the sums yet. */
  private unsummed = 0;
  /** The line of the block's last row of data, if that needs a look. */
  private lastLine = 0;
  private followsBlank = false;
  /** For how many more rows a blank row, totals, or the unseen end of the part above may matter. */
  private gapReach = 0;
  private totalsReach = 0;
  private unknownReach: number;
  /** Whether the latest stretch has all the rows since the last gap, or the last row that is sparse or odd. */
  private isAnchored: boolean;

  constructor(
    private readonly rules: RowRules,
    private readonly usual: Usual,
    block: Block,
    private readonly hindsight: Hindsight,
    isTop: boolean,
    newPath: () => string,
  ) {
    const numerals = new Numerals(block);
    this.sorted = { block, numerals, rows: new Int32Array(block.capacity), count: 0, misshapen: [] };
    this.onlooker = new Onlooker(rules, usual);
    this.screen = new Screen(rules, usual, this.onlooker, numerals);
    this.oddRows = new OddRowWriter(newPath);
    this.stretches = new Stretches(usual.figures);
    this.fates = new Map(hindsight.corrections?.fates);
    this.listedLines = [...this.fates.keys(), ...Object.keys(usual.loneGaps).map(Number)].sort((a, b) => b - a);
    this.endLine = hindsight.endLine ?? Infinity;
    this.unknownReach = isTop || rules.isJson ? 0 : Math.max(GAP_REACH, TOTALS_REACH);
    this.isAnchored = isTop;
  }

  /** The result is valid until the block has other rows. */
  sort(): Sorted {
    const { sorted, screen } = this;
    const { block } = sorted;
    sorted.numerals.clear();
    sorted.count = this.unsummed = 0;
    sorted.misshapen = [];
    screen.screen(block);
    this.lookAtEnd();
    this.suspectListed();
    let from = 0;
    for (const { index, row } of block.misfits) {
      this.takeRows(from, index);
      this.sumUpTo(index);
      this.take(row, false);
      from = index;
    }
    this.takeRows(from, block.rows);
    this.sumUpTo(block.rows);
    return sorted;
  }

  private takeRows(from: number, to: number): void {
    const { sorted } = this;
    for (let row = from; row < to; row++) {
      if (this.gapReach + this.unknownReach === 0) {
        const next = listOrdinary(this.screen.verdicts, row, to, sorted.rows, sorted.count);
        sorted.count += next - row;
        row = next;
      }
      if (row < to && this.takeUnusual(row)) sorted.rows[sorted.count++] = row;
    }
  }

  finish(): RowAccount {
    this.log(0, {});
    const { sparseRows, tail, droppedFrom } = this;
    const [skipped, oddRows] = [this.skipped.list(), this.oddRows.finish()];
    return { skipped, oddRows, sparseRows, tail, droppedFrom, newColumns: [...this.newColumns] };
  }

  /** Keeps the block's last rows, guesses at the footer if they end the table, and finds the last row of data. */
  private lookAtEnd(): void {
    const { block } = this.sorted;
    const { rules, screen } = this;
    const wanted = tailLength(rules.settings);
    // The screen does not see the gaps that only one row of the sample has.
    const endsAsUsual =
      screen.verdicts[block.rows - 1] === Seen.ordinary &&
      !this.usual.loneGaps[block.lines[block.rows - 1] as number] &&
      block.misfits.at(-1)?.index !== block.rows;
    this.lastLine = 0;
    if (wanted === 0 && endsAsUsual && !rules.isJson) return;
    const last: { row: SourceRow; index: number }[] = [];
    for (let row = block.rows - 1, misfit = block.misfits.length - 1; last.length <= wanted && row + misfit > -2; ) {
      const index = (block.misfits[misfit]?.index ?? -1) > row ? -1 : row--;
      const found = index < 0 ? (block.misfits[misfit--]?.row as SourceRow) : block.row(index);
      if (!rules.skipReason(found)) last.unshift({ row: found, index });
    }
    const rows = last.map(({ row, index }) => ({
      line: row.line,
      span: row.span,
      text: row.text,
      cells: index < 0 ? undefined : row.cells,
    }));
    this.tail = joinTails(this.tail, { rows }, rules.settings);
    if (block.isLast && this.hindsight.endLine === undefined)
      this.endLine = endingOf(this.tail, rules.settings).skipped[0]?.line ?? Infinity;
    const data = last.findLast(({ row }) => row.line < this.endLine);
    this.lastLine = data?.row.line ?? 0;
    if (data && data.index >= 0) screen.verdicts[data.index] = Seen.suspect;
  }

  private suspectListed(): void {
    const { lines, rows } = this.sorted.block;
    const { listedLines } = this;
    const allFrom = Math.min(this.endLine, this.hindsight.corrections?.rest?.line ?? Infinity);
    if (rows === 0 || (lines[rows - 1] as number) < Math.min(allFrom, listedLines.at(-1) ?? Infinity)) return;
    for (let row = 0; row < rows; row++) {
      const line = lines[row] as number;
      while ((listedLines.at(-1) ?? Infinity) < line) listedLines.pop();
      if (line >= allFrom || line === listedLines.at(-1)) this.screen.verdicts[row] = Seen.suspect;
    }
  }

  private sumUpTo(row: number): void {
    if (row === this.unsummed) return;
    this.stretches.latest.addRows(this.sorted.numerals, this.unsummed, row);
    this.unsummed = row;
    this.totalsReach = 0;
  }

  /** Whether one of the block's rows is data. */
  private takeUnusual(row: number): boolean {
    const { screen, stretches } = this;
    const verdict = screen.verdicts[row];
    this.sumUpTo(row);
    if (verdict === Seen.ordinary && this.unknownReach === 0 && screen.hasValue(row)) {
      stretches.endAtGap();
      [this.gapReach, this.followsBlank, this.isAnchored] = [0, false, true];
      return true;
    }
    const isWary = this.gapReach + this.unknownReach + this.totalsReach > 0;
    if (verdict === Seen.sparse && !isWary && this.isAnchored && !screen.mayEqual(row, stretches.latest)) {
      this.sumUpTo(row + 1);
      stretches.endAtSparseRow();
      this.sparseRows++;
      return true;
    }
    this.unsummed = row + 1;
    return this.take(this.sorted.block.row(row), true);
  }

  /** Whether a decoded row is well-shaped data. */
  private take(row: SourceRow, fits: boolean): boolean {
    const { rules, sorted } = this;
    const { line } = row;
    const reason = rules.skipReason(row);
    if (reason) {
      if (reason !== 'header') this.skipped.add(row, reason);
      if (reason !== 'blank' && rules.settings.trailer?.test(row.text))
        this.tail.skippedTrailer = { line, text: row.text };
      if (reason === 'repeated-header') this.log(line, { isRepeatedHeader: true });
      if (reason === 'blank' && line >= rules.frame.dataLine && !rules.isJson)
        [this.gapReach, this.followsBlank] = [GAP_REACH, true];
      return false;
    }
    if (line >= this.endLine) {
      this.droppedFrom ??= line;
      return false;
    }
    const newColumns = fits ? undefined : rules.newColumns(row);
    for (const column of newColumns ?? []) {
      if (!this.newColumns.has(column) && this.newColumns.size <= LIMITS.columns) this.newColumns.set(column, line);
    }
    if (newColumns) return false;

    const { rest } = this.hindsight.corrections ?? {};
    const isRest = rest !== undefined && line >= rest.line;
    const guess = line < rules.frame.dataLine || isRest ? 'data' : this.guess(row);
    const fate = this.fates.get(line) ?? guess;
    if (fate === 'totals' || fate === 'title') {
      this.skipped.add(row, fate);
      return false;
    }
    const problem =
      fate !== 'data' ? TOTALS_PROBLEMS[fate] : isRest ? rest.problem : fits ? undefined : rules.misfit(row);
    if (problem) sorted.misshapen.push({ position: sorted.count, row, problem });
    else if (!fits) throw new Error(`Line ${line} was set apart, though nothing is wrong with it`);
    return !problem;
  }

  private guess(row: SourceRow): Fate {
    const { stretches, rules } = this;
    const isWary = this.gapReach + this.unknownReach > 0;
    const look = this.onlooker.look(row, isWary);
    const { signs } = look;
    const isOther = signs?.label === 'other';
    const isOdd = look.isNote || (signs !== undefined && !isOther);
    const isLast = row.line === this.lastLine;
    const matches = signs !== undefined && matchOf(look, stretches.latest) !== undefined;
    // Where some of the rows above are not in the latest stretch, only the review can tell whether it has their sums.
    const mayMatch = isOther && (matches || !this.isAnchored);
    const mayMatter = mayMatch || (isOther && (isLast || this.totalsReach > 0));
    const seemsTotals = hasSubtotals(rules) && signs && !isOther && (matches || claimsTotals(signs));
    const endsInTotals = isLast && this.sorted.block.isLast && signs && !isOther && (matches || signs.label === 'bare');
    const wasSkipped = Boolean(seemsTotals || endsInTotals);
    const isMarker = look.isNote || look.isSparse || signs !== undefined;
    if (look.isSparse && !isOdd) this.sparseRows++;
    if (isOdd || look.isHeader || isWary || mayMatter) {
      this.log(row.line, { look, wasSkipped });
      this.isAnchored = isMarker;
    } else {
      stretches.latest.addFigures(look.figures);
      if (isMarker) stretches.endAtSparseRow();
      this.isAnchored ||= isMarker;
    }
    this.gapReach = look.isSingle ? Math.max(this.gapReach - 1, 0) : 0;
    this.unknownReach = Math.max(this.unknownReach - 1, 0);
    this.totalsReach = isOdd || mayMatch ? TOTALS_REACH : Math.max(this.totalsReach - 1, 0);
    return wasSkipped ? 'totals' : 'data';
  }

  private log(line: number, row: { look?: Look; wasSkipped?: boolean; isRepeatedHeader?: boolean }): void {
    const { stretches: above, followsBlank } = this;
    const { look, wasSkipped = false, isRepeatedHeader = false } = row;
    if (!this.hindsight.corrections)
      this.oddRows.add({ line, above, followsBlank, isRepeatedHeader, look, wasSkipped });
    above.clear();
    this.followsBlank = this.isAnchored = false;
  }
}

/** Lists rows, from the list's place `at` on, up to the first that is not ordinary, and gives that one's number. */
function listOrdinary(verdicts: Uint8Array, from: number, to: number, list: Int32Array, at: number): number {
  let row = from;
  for (; row < to && verdicts[row] === Seen.ordinary; row++) list[at + row - from] = row;
  return row;
}
