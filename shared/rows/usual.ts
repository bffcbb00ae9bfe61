import { agreement, type CellKind, columnKinds, commonest, kindOf } from '../layout/cell-kinds.js';
import { filledIn } from '../layout/header-guess.js';
import { ALL_ROWS, type OpenTable, openRange } from '../layout/table.js';
import { headerKey } from '../model/names.js';
import { type Row, unmarked } from '../readers/cells.js';
import { extentOf, isBlankCell, type SourceRow } from '../readers/source-row.js';
import { DECIMAL_MARKS } from '../values/numbers.js';
import { tailLength } from './ending.js';
import { Labels, Says } from './labels.js';
import type { RowRules } from './rules.js';
import { isFigure, numberIn, type Sums } from './sums.js';

/** What a table's first rows show of its ordinary ones. Plain JSON. */
export interface Usual {
  kinds: CellKind[];
  /** The columns that are summed: those of numbers, and those that are empty so far. */
  figures: number[];
  /** The columns that no ordinary row leaves empty. */
  full: number[];
  /** By line, how many further columns only this row leaves empty. No row is its own measure. */
  loneGaps: Record<number, number>;
  /** How many cells most rows fill. */
  filled: number;
}

const KIND_ROWS = 20;
const SAMPLE = { rows: 100, leastRows: 12, cells: 200_000, cellLength: 2000, lines: 10_000 };

/** A table's first well-shaped rows. They suggest styles and show what is usual, but settle nothing. */
export async function sampleOf(table: OpenTable, rules: RowRules): Promise<Row[]> {
  const { width, dataLine } = rules.frame;
  const wanted = Math.max(SAMPLE.leastRows, Math.min(SAMPLE.rows, Math.floor(SAMPLE.cells / width)));
  const closing = tailLength(rules.settings);
  const range = { ...ALL_ROWS, toLine: dataLine + SAMPLE.lines };
  const { blocks } = await openRange(table, rules.settings, { rows: 127, cells: SAMPLE.cells, bytes: 65_536 }, range);
  const sample: Row[] = [];
  for await (const block of blocks) {
    for (let index = 0; index < block.rows; index++) {
      const row = block.row(index);
      if (rules.skipReason(row) || rules.settings.trailer?.test(row.text)) continue;
      const cells = row.cells.map((cell) =>
        cell.length > SAMPLE.cellLength ? cell.slice(0, SAMPLE.cellLength) : cell,
      );
      if (sample.push({ line: row.line, cells }) >= wanted + closing) return sample.slice(0, wanted);
    }
  }
  // The last rows of a short table may be its footer.
  return sample.slice(0, Math.max(1, sample.length - rules.settings.read.skipFooter));
}

const labelsOf = ({ settings }: RowRules): Labels =>
  new Labels(
    new Set(settings.entity?.attributes.flatMap(({ allowed = [], map = {} }) => [...allowed, ...Object.keys(map)])),
  );

export function usualIn(sample: Row[], rules: RowRules): Usual {
  const labels = labelsOf(rules);
  const saysOf = ({ cells }: Row) => labels.of(cells.find((cell) => labels.of(cell) !== Says.nothing) ?? '');
  const hasFigures = sample.filter(({ cells }) => cells.some(isFigure));
  const rows = (hasFigures.length > 0 ? hasFigures : sample).map((row) => ({ ...row, says: saysOf(row) }));
  // The few rows under a short table's totals, such as an average, are no more ordinary than they.
  const end = rows.findIndex(({ says }, index) => says >= Says.bare && index >= Math.max(rows.length - 4, 2));
  const hasLabel = ({ cells }: Row) => isFigure(cells[0] ?? '') || cells.some(isWord);
  const unlabelled = rows.filter(
    (row, index) => row.says === Says.nothing && hasLabel(row) && (end < 0 || index < end),
  );
  const ordinary = unlabelled.length > 0 ? unlabelled : rows;
  const first = ordinary.slice(0, KIND_ROWS).map(({ cells }) => cells);
  const kinds = columnKinds(first);
  const usual: Usual = {
    kinds,
    figures: [],
    full: [],
    loneGaps: {},
    filled: commonest(sample.map(({ cells }) => filledIn(cells)).toReversed()),
  };
  for (let column = 0; column < rules.frame.width; column++) {
    const kind = kinds[column] ?? 'empty';
    const values =
      kind === 'text' ? first.map((cells) => cells[column] ?? '').filter((cell) => !isBlankCell(cell)) : [];
    if (kind !== 'date' && 2 * values.filter(isFigure).length >= values.length) usual.figures.push(column);
    const [gap, another] = ordinary.filter(({ cells }) => isBlankCell(cells[column] ?? ''));
    if (!gap && ordinary.length > 0) usual.full.push(column);
    else if (gap && !another && ordinary.length > 1) usual.loneGaps[gap.line] = (usual.loneGaps[gap.line] ?? 0) + 1;
  }
  return usual;
}

const isWord = (cell: string): boolean => kindOf(cell) !== 'empty' && !isFigure(cell);

/** `Total` and nothing else, `Total` among other words, no words at all, or other words. */
export const LABELS = ['bare', 'worded', 'none', 'other'] as const;

/** What speaks for a row being totals, before anything is added up. */
export interface Signs {
  label: (typeof LABELS)[number];
  /** In how many columns it leaves out what all ordinary rows have, has a word among numbers or dates, or says `Subtotal`. */
  oddities: number;
  /** Whether it has several cells of text, as a record would. */
  isDescribed: boolean;
  /** Whether it has a number in a column that is not summed. */
  hasStrayFigure: boolean;
}

/** All that one row shows by itself of not being data. */
export interface Look {
  /** For each of the table's sums, the row's figure. */
  figures: (number | undefined)[];
  /** Missing for a row that is data whatever its figures add up to. */
  signs?: Signs;
  /** It has figures, and leaves empty a column that the ordinary rows fill. */
  isSparse: boolean;
  /** It has one cell, in a table of several columns. */
  isSingle: boolean;
  /** That cell is a phrase, in a table whose rows have more. A marked note, such as `* End`, needs no gap above it. */
  isNote: boolean;
  isMarkedNote: boolean;
  /** It has labels where the table has values: some of the header's names or, after a gap, any. */
  isHeader: boolean;
  isHeaderAfterGap: boolean;
}

/** Compares single rows with the usual ones. */
export class Onlooker {
  readonly labels: Labels;
  private readonly names: Set<string>;
  private readonly isSummed: boolean[] = [];

  constructor(
    private readonly rules: RowRules,
    private readonly usual: Usual,
  ) {
    this.labels = labelsOf(rules);
    this.names = new Set(rules.frame.header?.filter((name) => kindOf(name) === 'text').map(headerKey));
    for (const column of usual.figures) this.isSummed[column] = true;
  }

  /** `mayFollowGap` is false where it surely follows no blank row. */
  look(row: SourceRow, mayFollowGap: boolean): Look {
    const { usual, rules } = this;
    const { cells } = row;
    const figures: Look['figures'] = [];
    for (const column of usual.figures) {
      const cell = cells[column];
      for (const mark of DECIMAL_MARKS) figures.push(cell ? numberIn(cell, mark) : undefined);
    }
    const isGap = (column: number) => isBlankCell(cells[column] ?? '');
    const gaps = usual.full.filter(isGap).length + (usual.loneGaps[row.line] ?? 0);
    const hasFigures = figures.some((figure) => figure !== undefined);
    const isSingle = rules.frame.width > 1 && filledIn(cells) === 1;
    const isNote = isSingle && !rules.isJson && this.isPhrase(cells);
    const fits = !row.problem && extentOf(cells) <= rules.frame.width;
    const startsLikeHeader = !rules.isJson && this.names.has(headerKey(unmarked(cells[0] ?? '').slice(0, 500)));
    return {
      figures,
      signs: fits && !isNote ? this.signsOf(cells, figures, gaps) : undefined,
      isSparse: fits && hasFigures && gaps > 0,
      isSingle,
      isNote,
      isMarkedNote: isNote && /^[\s,;"]*([*†]|\p{L}+:\s|end of )/iu.test(row.text),
      isHeader: startsLikeHeader && this.isHeader(cells, false),
      isHeaderAfterGap: mayFollowGap && this.isHeader(cells, true),
    };
  }

  /** With no entity, notes are shown like any other row. */
  private isPhrase(cells: string[]): boolean {
    if (!this.rules.settings.entity || this.usual.filled < 2) return false;
    const text = unmarked(cells.find((cell) => !isBlankCell(cell)) ?? '').trim();
    return kindOf(text) === 'text' && /^[*†]|:|\S\s+\S+\s+\S/.test(text.slice(0, 1000));
  }

  private isHeader(cells: string[], afterGap: boolean): boolean {
    const { entity } = this.rules.settings;
    const { agree, differ } = agreement(cells, this.usual.kinds);
    // With no entity, the header of a table of text may itself be data.
    if (agree > 0 || (differ === 0 && !entity)) return false;
    const keys = new Set(cells.map((cell) => headerKey(unmarked(cell))).filter(Boolean));
    const shared = Array.from(keys).filter((key) => this.names.has(key)).length;
    if (shared > 1 && (afterGap || 2 * shared > keys.size)) return true;
    return afterGap && keys.size > 1 && keys.size === filledIn(cells) && differ > 1 && entity !== undefined;
  }

  private signsOf(cells: string[], figures: Look['figures'], gaps: number): Signs | undefined {
    const { labels, usual } = this;
    let [says, words, texts, strays, emphatic, hasStrayFigure, isListed] = [Says.nothing, 0, 0, 0, 0, false, false];
    let saysAmongValues = false;
    for (let column = 0, index = 0; column < this.rules.frame.width; column++) {
      const sum = this.isSummed[column] ? 2 * index++ : -1;
      const cell = cells[column];
      const kind =
        !cell || figures[sum] !== undefined || figures[sum < 0 ? sum : sum + 1] !== undefined ? 'empty' : kindOf(cell);
      if (!cell || kind === 'empty') continue;
      const said = kind === 'text' ? labels.of(unmarked(cell)) : Says.nothing;
      const isStray = kind === 'text' && (usual.kinds[column] === 'number' || usual.kinds[column] === 'date');
      says = Math.max(says, said);
      words++;
      if (kind === 'text') texts++;
      if (isStray) strays++;
      if (said === Says.emphatic) emphatic++;
      saysAmongValues ||= isStray && said !== Says.nothing;
      hasStrayFigure ||= kind === 'number' && Boolean(numberIn(cell, '.') ?? numberIn(cell, ','));
      isListed ||= labels.values.has(unmarked(cell).trim());
    }
    const hasFigures = figures.some((figure) => figure !== undefined) || (hasStrayFigure && says !== Says.nothing);
    // "Total Care Kit" is an item. With no entity, rows are only being looked at, and a doubtful one is better shown.
    const isUnusual = says >= Says.bare || ((gaps > 0 || saysAmongValues) && this.rules.settings.entity);
    if (!hasFigures || !isUnusual || (says === Says.nothing && isListed)) return undefined;
    const startsWithFigure = this.isSummed[0] && (figures[0] ?? figures[1]) !== undefined;
    const label =
      says >= Says.bare ? 'bare' : says !== Says.nothing ? 'worded' : words > 0 || startsWithFigure ? 'other' : 'none';
    return { label, oddities: gaps + strays + emphatic, isDescribed: texts > 1, hasStrayFigure };
  }
}

/** How far beyond chance it is that a row's figures are sums. `likely` is enough for a table's last row. */
export type Match = 'firm' | 'likely' | 'doubtful';

/** Such a row is no data, even if it does not add up. */
export const claimsTotals = ({ label, oddities }: Signs): boolean => label === 'bare' && oddities > 0;

/** For each decimal mark that reads all of a row's figures, the numbers of the sums that they stand under. */
export function sumsUnder({ figures, signs }: Look): number[][] {
  const stated: number[] = [];
  for (let sum = 0; sum < figures.length; sum += 2)
    if ((figures[sum] ?? figures[sum + 1]) !== undefined) stated.push(sum);
  const byMark = signs?.hasStrayFigure ? [] : [stated, stated.map((sum) => sum + 1)];
  return byMark.filter((sums) => sums.every((sum) => figures[sum] !== undefined));
}

const isTelling = (figure: number): boolean => !Number.isInteger(figure) || Math.abs(figure) >= 100;

/** What a row is if it covers the rows that have these sums. */
export function matchOf(look: Look, sums: Sums, candidates = sumsUnder(look)): Match | undefined {
  const { figures, signs } = look;
  const stated = candidates.find((each) => each.every((sum) => sums.equals(sum, figures[sum] as number)));
  if (!signs || !stated) return undefined;
  const { label, oddities } = signs;
  // Sums match by chance where a row repeats the only figure above it, or has a 2 under two 1s.
  const real = stated.filter((sum) => sums.terms(sum) > 1);
  const telling = real.filter((sum) => isTelling(figures[sum] as number));
  if (label === 'none') return real.length > 0 && real.length + telling.length + oddities >= 3 ? 'firm' : undefined;
  if (label === 'other') {
    if (!telling.some((sum) => sums.terms(sum) > 2)) return undefined;
    return real.length > 1 ? 'firm' : 'doubtful';
  }
  if (claimsTotals(signs) || telling.length > 0 || real.length + oddities > 1) return 'firm';
  return oddities === 0 && signs.isDescribed && real.length === 0 ? undefined : 'likely';
}
