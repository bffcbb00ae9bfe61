import { CELL_MARKS, isMarked, unmarked } from '../readers/cells.js';
import { DECIMAL_MARKS, type DecimalMark, readNumber, scientific } from '../values/numbers.js';
import { Form, type Numerals, POWERS_OF_TEN } from '../values/numerals.js';

export function numberIn(cell: string, mark: DecimalMark): number | undefined {
  let value: number | undefined;
  if (cell.startsWith(CELL_MARKS.number)) value = Number(unmarked(cell));
  else if (/^-?\d{1,15}$/.test(cell) || (mark === '.' && /^-?\d+\.\d+$/.test(cell))) value = Number(cell);
  else if (!isMarked(cell) && /\d/.test(cell) && (mark === '.' || !/^-?\d+\.\d\d?$/.test(cell))) {
    const amount = readNumber(cell.trim(), mark);
    value = amount && Number(scientific(amount));
  }
  return value !== undefined && Math.abs(value) < 1e300 ? value : undefined;
}

export const isFigure = (cell: string): boolean => DECIMAL_MARKS.some((mark) => numberIn(cell, mark) !== undefined);

/** Workbooks add in binary, and keep 15 digits. */
const TOLERANCE = 1e-13;
/** Rounding errors stay far below the tolerance in a plain sum of this many values. Longer ones are compensated. */
const PLAIN_TERMS = 256;
/** A sum, what adding in binary has lost of it, the sum of the magnitudes, and how many values are not zero. */
enum At {
  lost = 1,
  size,
  terms,
  nextSum,
}

/** By a numeral's form and decimals, what its digits are worth if the point is the decimal mark, and if the comma is. */
const WORTH = Float64Array.from({ length: 512 }, (_, at) => {
  const [form, own, mark] = [(at >> 1) & 15, 1 / (POWERS_OF_TEN[at >> 5] as number), at & 1];
  if (form === Form.whole || form === Form.typed || form === Form.longWhole) return own;
  if (form === Form.twoWayPoint + mark || form === Form.point + mark || (form === Form.longPoint && mark === 0))
    return own;
  return form === Form.twoWayComma - mark ? 1 : 0;
});

/** What `sumNumerals` found: the sum, its size and its terms under the point, and then under the comma. */
const found = new Float64Array(6);

/** Says whether it left out any cell that only the full reading can tell. */
function sumNumerals(digits: Float64Array, forms: Uint16Array, from: number, to: number): boolean {
  const worth = WORTH;
  let point = 0;
  let pointSize = 0;
  let pointTerms = 0;
  let comma = 0;
  let commaSize = 0;
  let commaTerms = 0;
  let seen = 0;
  for (let cell = from; cell < to; cell++) {
    const packed = (forms[cell] as number) & 255;
    const byPoint = (digits[cell] as number) * (worth[2 * packed] as number);
    const byComma = (digits[cell] as number) * (worth[2 * packed + 1] as number);
    point += byPoint;
    pointSize += Math.abs(byPoint);
    pointTerms += +(byPoint !== 0);
    comma += byComma;
    commaSize += Math.abs(byComma);
    commaTerms += +(byComma !== 0);
    seen |= 1 << (packed & 15);
  }
  found[0] = point;
  found[1] = pointSize;
  found[2] = pointTerms;
  found[3] = comma;
  found[4] = commaSize;
  found[5] = commaTerms;
  return (seen & (1 << Form.unknown)) !== 0;
}

/**
 * The sums of some rows. Sum number `2 * n` is that of the table's `n`th column of figures where the point is the
 * decimal mark, and the next is that where the comma is. So no sum depends on a style.
 */
export class Sums {
  readonly values: Float64Array;
  rows = 0;

  constructor(readonly columns: readonly number[]) {
    this.values = new Float64Array(2 * At.nextSum * columns.length);
  }

  clear(): void {
    if (this.rows > 0) this.values.fill(0);
    this.rows = 0;
  }

  total(sum: number): number {
    return (this.values[sum * At.nextSum] as number) + (this.values[sum * At.nextSum + At.lost] as number);
  }

  terms(sum: number): number {
    return this.values[sum * At.nextSum + At.terms] as number;
  }

  equals(sum: number, figure: number): boolean {
    return Math.abs(this.total(sum) - figure) <= TOLERANCE * (this.values[sum * At.nextSum + At.size] as number);
  }

  add({ values: other, rows }: Sums): void {
    if (rows === 0) return;
    this.rows += rows;
    for (let at = 0, sum = 0; at < other.length; at += At.nextSum, sum++) {
      this.addTo(sum, other[at] as number, other[at + At.size] as number, other[at + At.terms] as number);
      (this.values[at + At.lost] as number) += other[at + At.lost] as number;
    }
  }

  /** Adds one row, given a value or nothing for each sum. */
  addFigures(figures: readonly (number | undefined)[]): void {
    this.rows++;
    for (let sum = 0; sum < figures.length; sum++) {
      const figure = figures[sum];
      if (figure) this.addTo(sum, figure, Math.abs(figure), 1);
    }
  }

  /** Adds rows of a block whose columns of figures have been scanned. */
  addRows(numerals: Numerals, from: number, to: number): void {
    this.rows += to - from;
    for (let index = 0; index < this.columns.length; index++) {
      const base = (this.columns[index] as number) * numerals.block.capacity;
      for (let row = from; row < to; row += PLAIN_TERMS) {
        this.addCells(numerals, 2 * index, base + row, base + Math.min(to, row + PLAIN_TERMS));
      }
    }
  }

  private addCells(numerals: Numerals, sum: number, from: number, to: number): void {
    const hasUnknown = sumNumerals(numerals.digits, numerals.forms, from, to);
    this.addTo(sum, found[0] as number, found[1] as number, found[2] as number);
    this.addTo(sum + 1, found[3] as number, found[4] as number, found[5] as number);
    if (hasUnknown) this.addUnknown(numerals, sum, from, to);
  }

  private addUnknown({ forms, block }: Numerals, sum: number, from: number, to: number): void {
    for (let cell = from; cell < to; cell++) {
      for (let mark = 0; mark < 2 && forms[cell] === Form.unknown; mark++) {
        const figure = numberIn(block.cell(cell), DECIMAL_MARKS[mark] as DecimalMark);
        if (figure) this.addTo(sum + mark, figure, Math.abs(figure), 1);
      }
    }
  }

  private addTo(sum: number, term: number, size: number, terms: number): void {
    const { values } = this;
    const at = sum * At.nextSum;
    const before = values[at] as number;
    const after = before + term;
    const taken = after - before;
    values[at] = after;
    (values[at + At.lost] as number) += before - (after - taken) + (term - taken);
    (values[at + At.size] as number) += size;
    (values[at + At.terms] as number) += terms;
  }
}
