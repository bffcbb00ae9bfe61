import type { Session } from '../engine/engine.js';
import { type Row, unmarked } from '../readers/cells.js';
import { extentOf, isBlankCell, type RowProblem, type SourceRow } from '../readers/source-row.js';
import { DECIMAL_MARKS, type DecimalMark } from '../values/numbers.js';
import { type CellKind, columnKinds, kindOf } from './cell-kinds.js';
import { addSums, columnSums, numberIn, type Sum, type SumsAbove } from './column-sums.js';
import type { RowRules } from './row-rules.js';
import { isEmphatic, isFigure, type Label, labelOf, mentionsTotals } from './total-labels.js';

/** Workbooks add in binary, and keep 15 digits. */
const TOLERANCE = 1e-13;

export const WRONG_TOTAL: RowProblem = {
  code: 'wrong-total',
  message: 'the row looks like totals, but its figures are not the sums of the rows above',
  advice: 'read.skipRows can leave it out',
};

export const DOUBTFUL_TOTAL: RowProblem = {
  code: 'doubtful-total',
  message: 'the row has the sums of the rows above, so it may be totals',
  advice: 'read.skipRows can leave it out; if it is data, list its label under allowed or map',
};

export type TotalsVerdict = 'totals' | RowProblem;

/** How far beyond chance it is that a row's figures are sums. `likely` is enough for a table's last row. */
export type Match = 'firm' | 'likely' | 'doubtful';

/** What speaks for a row being totals, before anything is added up. */
export interface Signs {
  cells: string[];
  /** The columns in which the row has a number. */
  figures: number[];
  /** The decimal marks by which all of those can be read, the likelier first. */
  marks: DecimalMark[];
  label: Label;
  /** In how many columns it leaves out what all ordinary rows have, has a word among numbers or dates, or says `Subtotal`. */
  oddities: number;
}

/** Tells totals from data, by how a row differs from the table's first ones and by its figures. */
export class Totals {
  /** What the entity lists as values of its columns, and so is no label. */
  private readonly values: Set<string>;
  private readonly kinds: CellKind[];
  /** The columns that no ordinary row leaves empty. */
  private readonly full: number[];

  constructor(
    private readonly rules: RowRules,
    sample: Row[],
  ) {
    const attributes = rules.settings.entity?.attributes ?? [];
    this.values = new Set(attributes.flatMap(({ allowed = [], map = {} }) => [...allowed, ...Object.keys(map)]));
    const rows = sample.map(({ cells }) => cells).filter((cells) => cells.some(isFigure));
    const labels = rows.map(labelOf);
    // The few rows under a short table's totals, such as an average, are no more ordinary than they.
    const end = labels.indexOf('bare', Math.max(rows.length - 4, 2));
    const unlabelled = rows.filter((_, index) => labels[index] === 'other' && (end < 0 || index < end));
    const ordinary = unlabelled.length > 0 ? unlabelled : rows;
    this.kinds = columnKinds(ordinary.slice(0, 20));
    this.full = this.kinds.flatMap((_, index) =>
      ordinary.some((cells) => isBlankCell(cells[index] ?? '')) ? [] : index,
    );
  }

  /** Nothing for a row that is data whatever its figures add up to. */
  signsOf(row: SourceRow): Signs | undefined {
    const { frame, settings } = this.rules;
    if (row.problem || row.line < frame.dataLine || extentOf(row.cells) > frame.width) return undefined;
    const cells = this.rules.cellsOf(row);
    const gaps = this.full.filter((index) => isBlankCell(cells[index] ?? '')).length;
    if (gaps === 0 && !cells.some(mentionsTotals)) return undefined;
    const label = labelOf(cells);
    const isListed = (cell: string) =>
      (label === 'other' || mentionsTotals(cell)) && this.values.has(unmarked(cell).trim());
    if (cells.some(isListed)) return undefined;
    const figures = cells.flatMap((cell, index) => (isFigure(cell) ? index : []));
    const isStrayWord = (kind: CellKind, index: number) =>
      (kind === 'number' || kind === 'date') && kindOf(cells[index] ?? '') === 'text';
    const marks = marksOf(
      figures.map((index) => cells[index] ?? ''),
      settings.read.decimal,
    );
    const signs = {
      cells,
      figures,
      marks,
      label,
      oddities: gaps + this.kinds.filter(isStrayWord).length + cells.filter(isEmphatic).length,
    };
    // "Total Care Kit" is an item. With no entity, rows are only being looked at, and a doubtful one is better shown.
    const unusual = signs.label === 'bare' || (signs.oddities > 0 && settings.entity);
    return figures.length > 0 && unusual ? signs : undefined;
  }

  /** What the row is if `sums`, one for each of its figures, are those of the rows that it would cover. */
  match(signs: Signs, sums: Sum[], mark: DecimalMark): Match | undefined {
    const { cells, figures, label, oddities } = signs;
    const stated = figures.map((column) => numberIn(cells[column] ?? '', mark) ?? Number.NaN);
    const addsUp = ({ sum, size }: Sum, index: number) => Math.abs(sum - (stated[index] ?? 0)) <= TOLERANCE * size;
    if (!sums.every(addsUp)) return undefined;
    // Sums match by chance where a row repeats the only figure above it, or has a 2 under two 1s.
    const real = sums.filter(({ terms }) => terms > 1);
    const telling = sums.filter(({ terms }, index) => terms > 1 && isTelling(stated[index] ?? 0));
    if (label === 'none') return real.length > 0 && real.length + telling.length + oddities >= 3 ? 'firm' : undefined;
    if (label === 'other') {
      if (!telling.some(({ terms }) => terms > 2)) return undefined;
      return real.length > 1 ? 'firm' : 'doubtful';
    }
    if (claimsTotals(signs) || telling.length > 0 || real.length + oddities > 1) return 'firm';
    const described = cells.filter((cell) => kindOf(cell) === 'text').length > 1;
    return oddities === 0 && described && real.length === 0 ? undefined : 'likely';
  }
}

/** Most totals are the last row and cover all the others, which SQL can add up fast. */
export async function judgeLastRow(
  session: Session,
  row: SourceRow,
  rules: RowRules,
  sample: Row[],
  above: { relation(): string },
  sumsAbove: SumsAbove = () => [],
): Promise<TotalsVerdict | undefined> {
  // Studying the sample takes a small file's load noticeably longer, and most last rows give no cause to.
  if (!rules.cellsOf(row).some((cell) => isBlankCell(cell) || mentionsTotals(cell))) return undefined;
  const totals = new Totals(rules, sample);
  const signs = totals.signsOf(row);
  if (!signs) return undefined;
  for (const mark of signs.marks) {
    const own = await columnSums(session, above.relation(), signs.figures, mark);
    const sums = signs.figures.map((column, index) => sumsAbove(column, mark).reduce(addSums, own[index] as Sum));
    const match = totals.match(signs, sums, mark);
    if (match) return match === 'doubtful' ? DOUBTFUL_TOTAL : 'totals';
    // As when the rows were rounded after they were added up.
    const isNear = ({ sum, terms }: Sum, index: number) =>
      terms > 1 &&
      Math.abs(sum - (numberIn(signs.cells[signs.figures[index] ?? 0] ?? '', mark) ?? 0)) <= Math.abs(sum) / 100;
    if (signs.label === 'bare' && rules.settings.entity && sums.every(isNear)) return WRONG_TOTAL;
  }
  return undefined;
}

function marksOf(figures: string[], declared: DecimalMark | undefined): DecimalMark[] {
  const marks = figures.some((cell) => /,\d\d?$/.test(cell)) ? DECIMAL_MARKS.toReversed() : DECIMAL_MARKS;
  return (declared ? [declared] : marks).filter((mark) => figures.every((cell) => numberIn(cell, mark) !== undefined));
}

const isTelling = (figure: number): boolean => !Number.isInteger(figure) || Math.abs(figure) >= 100;

/** Such a row is no data, even if it does not add up. */
export const claimsTotals = ({ label, oddities }: Signs): boolean => label === 'bare' && oddities > 0;
