import type { RowProblem } from '../model/problems.js';
import { type OddRow, type OddRowLog, readOddRows, type Stretches } from './odd-rows.js';
import type { RowRules } from './rules.js';
import { Sums } from './sums.js';
import { claimsTotals, type Look, type Match, matchOf, type Signs, sumsUnder, type Usual } from './usual.js';

export const TOTALS_PROBLEMS = {
  'wrong-total': {
    code: 'wrong-total',
    message: 'the row looks like totals, but its figures are not the sums of the rows above',
    advice: 'read.skipRows can leave it out',
  },
  'doubtful-total': {
    code: 'doubtful-total',
    message: 'the row has the sums of the rows above, so it may be totals',
    advice: 'read.skipRows can leave it out; if it is data, list its label under allowed or map',
  },
} satisfies Record<string, RowProblem>;

const NOTE: RowProblem = {
  code: 'below-table',
  message: 'the row looks like a note below the table',
  advice: 'read.skipFooter or read.skipRows can leave it out',
};

const secondTable = (line: number): RowProblem => ({
  code: 'second-table',
  message: `another table seems to start on line ${line} (each table needs a file or a sheet of its own)`,
});

export type Fate = 'data' | 'totals' | 'title' | keyof typeof TOTALS_PROBLEMS;

/** Where the pass was wrong to take an odd row for data or for totals. Plain JSON. */
export interface Corrections {
  fates: [line: number, Fate][];
  /** All rows from this line on have this problem, but for those among `fates`. */
  rest?: { line: number; problem: RowProblem };
}

/** A blank row bears on this many rows, if those before the last are titles. */
export const GAP_REACH = 3;
/** How many sparse rows under totals may be an average, a count and the like. */
export const TOTALS_REACH = 4;
/** How many blocks back a subtotal may reach, unless it covers the whole table. */
const MOST_BLOCKS = 500;
const MOST_TITLES = 120;

/** Whether a table's rows are searched for subtotals. Programs write JSON, and put none in it. */
export const hasSubtotals = ({ settings, isJson }: RowRules): boolean => settings.entity !== undefined && !isJson;

/**
 * Decides what a table's odd rows are, from the logs of its parts. It sees the same however the table was cut.
 * `sparseRows` counts the rows that have figures, a gap and no word for totals.
 */
export function reviewRows(logs: OddRowLog[], rules: RowRules, usual: Usual, sparseRows: number): Corrections {
  const run = (triesSparseRows: boolean) => {
    const review = new Review(rules, usual, triesSparseRows);
    for (const log of logs) for (const row of readOddRows(log, usual.figures)) review.add(row);
    return { corrections: review.finish(), matches: review.sparseMatches };
  };
  const { corrections, matches } = run(true);
  // Among many sparse rows, a few have the sums above them by chance. Firm totals may have an average or the like below.
  const explained = 2 * matches.doubtful + (1 + TOTALS_REACH) * matches.firm;
  return explained === 0 || explained >= sparseRows ? corrections : run(false).corrections;
}

type LookedAt = Pick<OddRow, 'line' | 'wasSkipped'> & { look: Look; afterGap: boolean };

class Review {
  readonly sparseMatches = { firm: 0, doubtful: 0 };
  /** From the top, the blocks of rows that a later subtotal may cover. */
  private readonly blocks: { sums: Sums; startsAtGap: boolean }[];
  /** The rows since the last gap, or the last row that is sparse or odd. */
  private readonly latest: Sums;
  /** The rows whose fate may differ from the pass's guess: by how they match, or whether they claim to be totals. */
  private readonly open: { line: number; wasSkipped: boolean; match?: Match; claims?: boolean }[] = [];
  private readonly fates: Corrections['fates'] = [];
  /** The latest row waits, since a table's last row has rules of its own. */
  private waiting?: LookedAt;
  /** A labelled first row may be the total of those that follow. */
  private top?: LookedAt;
  private hasTotals = false;
  private hasLeftOut = false;
  private dataRows = 0;
  private gapReach = 0;
  private totalsReach = 0;
  /** Where the rows start that are notes unless data follows them. */
  private notesLine?: number;
  /** The notes since the last row of figures. Above a repeat of a header that had titles, they are titles too. */
  private phrases: number[] = [];
  private secondTableLine?: number;

  constructor(
    private readonly rules: RowRules,
    private readonly usual: Usual,
    private readonly triesSparseRows: boolean,
  ) {
    this.blocks = [{ sums: new Sums(usual.figures), startsAtGap: false }];
    this.latest = new Sums(usual.figures);
  }

  add({ line, above, followsBlank, isRepeatedHeader, look, wasSkipped }: OddRow): void {
    const hasRows = above.sums.some(({ rows }) => rows > 0);
    if (this.waiting && (hasRows || look)) this.addFigures(this.waiting);
    if (this.secondTableLine) return;
    if (hasRows) this.addOrdinary(above);
    if (followsBlank) this.gapReach = GAP_REACH;
    if (isRepeatedHeader) this.passTitles();
    if (!look) return;

    const afterGap = this.gapReach > 0;
    this.gapReach = look.isSingle ? this.gapReach - 1 : 0;
    this.phrases = look.isNote ? [...this.phrases.slice(-MOST_TITLES), line] : [];
    if (this.dataRows > 0 && (afterGap ? look.isHeaderAfterGap : look.isHeader)) {
      this.secondTableLine = this.notesLine ?? line;
    } else if (look.isNote) {
      this.notesLine ??= afterGap || this.totalsReach > 0 || look.isMarkedNote ? line : undefined;
      this.latest.clear();
    } else this.waiting = { line, wasSkipped, look, afterGap };
  }

  private get block() {
    return this.blocks.at(-1) as (typeof this.blocks)[number];
  }

  private addOrdinary({ sums, hasGap, hasSparse }: Stretches): void {
    sums.forEach((stretch, index) => {
      if (index === 1 && hasGap) this.startBlock(true);
      if (index === 2 && hasSparse) this.latest.clear();
      this.block.sums.add(stretch);
      this.latest.add(stretch);
      this.dataRows += stretch.rows;
    });
    this.phrases = [];
    this.notesLine = undefined;
    this.gapReach = this.totalsReach = 0;
  }

  private passTitles(): void {
    const [headerLine = 1] = this.rules.frame.headerLines;
    const titles = this.phrases.splice(0);
    if (titles.length === 0 || titles.length >= headerLine) return;
    for (const line of titles) this.fates.push([line, 'title']);
    this.notesLine = undefined;
  }

  private addFigures(row: LookedAt): void {
    const { line, wasSkipped, look, afterGap } = row;
    this.waiting = undefined;
    const signs = hasSubtotals(this.rules) ? look.signs : undefined;
    const match = signs && this.dataRows > 0 ? this.closeBlock(look, signs) : undefined;
    const isSparse = signs?.label === 'other';
    const isLabelled = signs?.label === 'bare' || signs?.label === 'worded';
    const claims = signs && claimsTotals(signs);
    this.hasTotals ||= match === 'firm' && !isSparse;
    if (match && isSparse) this.sparseMatches[match === 'firm' ? 'firm' : 'doubtful']++;
    if (isLabelled && this.dataRows === 0 && !this.top) this.top = row;
    else if (match || isLabelled) {
      if (!(match === 'firm' && wasSkipped && !isSparse)) this.open.push({ line, wasSkipped, match, claims });
    } else if (wasSkipped) this.fates.push([line, 'data']);

    // Such as an average or a count under the totals.
    const isUnderTotals = signs && !match && !isLabelled && this.totalsReach > 1;
    this.notesLine = isUnderTotals ? (this.notesLine ?? line) : undefined;
    this.totalsReach = match === 'firm' ? TOTALS_REACH + 1 : isUnderTotals ? this.totalsReach - 1 : 0;
    if (match || claims || this.top === row) this.hasLeftOut = true;
    else {
      if (afterGap) this.startBlock(true);
      this.block.sums.addFigures(look.figures);
      this.latest.addFigures(look.figures);
      this.dataRows++;
    }
    if (signs || look.isSparse) this.latest.clear();
  }

  /** Tries the latest block and, for a row that is no ordinary one with a gap in it, ever more blocks before that. */
  private closeBlock(look: Look, signs: Signs): Match | undefined {
    const { blocks } = this;
    if (signs.label === 'other') {
      const match = this.triesSparseRows ? matchOf(look, this.latest) : undefined;
      if (match) this.startBlock(false);
      return match;
    }
    const [covered, candidates] = [new Sums(this.usual.figures), sumsUnder(look)];
    for (let index = blocks.length - 1; index >= 0; index--) {
      const block = blocks[index] as (typeof blocks)[number];
      covered.add(block.sums);
      const match = matchOf(look, covered, candidates);
      if (!match) continue;
      blocks.length = index;
      blocks.push({ sums: covered, startsAtGap: false });
      this.startBlock(false);
      return match;
    }
    if (claimsTotals(signs)) this.startBlock(false);
    return undefined;
  }

  /** Of several gaps with no totals between them, only the last starts a block. */
  private startBlock(startsAtGap: boolean): void {
    const { blocks } = this;
    const merge = (index: number) => blocks[index - 1]?.sums.add(blocks.splice(index, 1)[0]?.sums as Sums);
    if (startsAtGap && this.block.startsAtGap) merge(blocks.length - 1);
    else if (blocks.length >= MOST_BLOCKS) merge(1);
    blocks.push({ sums: new Sums(this.usual.figures), startsAtGap });
    this.latest.clear();
  }

  private wholeTable(): Sums {
    const sums = new Sums(this.usual.figures);
    for (const block of this.blocks) sums.add(block.sums);
    return sums;
  }

  /** Most totals are the last row and cover all the others, so less evidence will do there. */
  private fateOfLast({ look }: LookedAt): Fate | undefined {
    const whole = this.wholeTable();
    const match = matchOf(look, whole);
    if (match) return match === 'doubtful' ? 'doubtful-total' : 'totals';
    // As when the rows were rounded after they were added up.
    const isNear = (sum: number) =>
      whole.terms(sum) > 1 &&
      Math.abs(whole.total(sum) - (look.figures[sum] as number)) <= Math.abs(whole.total(sum)) / 100;
    const isLabelled = look.signs?.label === 'bare' && this.rules.settings.entity;
    return isLabelled && sumsUnder(look).some((sums) => sums.every(isNear)) ? 'wrong-total' : undefined;
  }

  /** A table that surely has totals tips the balance for its other rows that could be either. */
  finish(): Corrections {
    const { waiting: last, fates, open } = this;
    const settle = ({ line, wasSkipped }: Pick<OddRow, 'line' | 'wasSkipped'>, fate: Fate) => {
      if (fate !== (wasSkipped ? 'totals' : 'data')) fates.push([line, fate]);
    };
    const lastFate = last?.look.signs && !this.hasLeftOut ? this.fateOfLast(last) : undefined;
    if (last && lastFate) settle({ ...last, wasSkipped: last.wasSkipped && !this.notesLine }, lastFate);
    else if (last) {
      const isSparseTotal = last.look.signs?.label === 'other' && matchOf(last.look, this.wholeTable());
      if (isSparseTotal) open.push({ ...last, match: isSparseTotal });
      else this.addFigures(last);
    }
    const { top, notesLine, secondTableLine } = this;
    if (top) {
      const isTotal = matchOf(top.look, this.wholeTable()) === 'firm';
      this.hasTotals ||= isTotal;
      open.push({ ...top, match: isTotal ? 'firm' : undefined, claims: claimsTotals(top.look.signs as Signs) });
    }
    for (const row of open) {
      if (row.match) settle(row, this.hasTotals && row.match !== 'doubtful' ? 'totals' : 'doubtful-total');
      else settle(row, row.claims || this.hasTotals ? 'wrong-total' : 'data');
    }
    if (secondTableLine) return { fates, rest: { line: secondTableLine, problem: secondTable(secondTableLine) } };
    return { fates, rest: notesLine ? { line: notesLine, problem: NOTE } : undefined };
  }
}
