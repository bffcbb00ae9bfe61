import { CELL_MARKS, isMarked, unmarked } from '../readers/cells.js';
import { DECIMAL_MARKS, type DecimalMark, readNumber, scientific } from '../values/numbers.js';
import {
  COMMA,
  EMPTY,
  LONG_POINT,
  type Numerals,
  POINT,
  POWERS_OF_TEN,
  TWO_WAY_COMMA,
  TWO_WAY_POINT,
  UNKNOWN,
  WORD,
} from '../values/numerals.js';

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
const [LOST, SIZE, TERMS, STRIDE] = [1, 2, 3, 4];
const TENTHS = POWERS_OF_TEN.map((power) => 1 / power);

/**
 * The sums of some rows. Sum number `2 * n` is that of the table's `n`th column of figures where the point is the
 * decimal mark, and the next is that where the comma is. So no sum depends on a style.
 */
export class Sums {
  readonly values: Float64Array;
  rows = 0;

  constructor(readonly columns: readonly number[]) {
    this.values = new Float64Array(2 * STRIDE * columns.length);
  }

  clear(): void {
    if (this.rows > 0) this.values.fill(0);
    this.rows = 0;
  }

  total(sum: number): number {
    return (this.values[sum * STRIDE] as number) + (this.values[sum * STRIDE + LOST] as number);
  }

  terms(sum: number): number {
    return this.values[sum * STRIDE + TERMS] as number;
  }

  equals(sum: number, figure: number): boolean {
    return Math.abs(this.total(sum) - figure) <= TOLERANCE * (this.values[sum * STRIDE + SIZE] as number);
  }

  add({ values: other, rows }: Sums): void {
    if (rows === 0) return;
    this.rows += rows;
    for (let at = 0; at < other.length; at += STRIDE) {
      this.addTo(at / STRIDE, other[at] as number, other[at + SIZE] as number, other[at + TERMS] as number);
      (this.values[at + LOST] as number) += other[at + LOST] as number;
    }
  }

  /** Adds one row, given a value or nothing for each sum. */
  addFigures(figures: readonly (number | undefined)[]): void {
    this.rows++;
    figures.forEach((figure, sum) => void (figure && this.addTo(sum, figure, Math.abs(figure), 1)));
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
    const { digits, forms } = numerals;
    let [point, pointSize, pointTerms, comma, commaSize, commaTerms] = [0, 0, 0, 0, 0, 0];
    for (let cell = from; cell < to; cell++) {
      const packed = forms[cell] as number;
      const form = packed & 15;
      if (form === EMPTY || form === WORD) continue;
      const whole = digits[cell] as number;
      let byPoint = whole * (TENTHS[(packed >> 4) & 15] as number);
      let byComma = byPoint;
      if (form === POINT || form === LONG_POINT) byComma = numerals.block.kinds[cell] ? byPoint : 0;
      else if (form === COMMA) byPoint = 0;
      else if (form === TWO_WAY_POINT) byComma = whole;
      else if (form === TWO_WAY_COMMA) byPoint = whole;
      else if (form === UNKNOWN) {
        byPoint = numberIn(numerals.block.cell(cell), '.') ?? 0;
        byComma = numberIn(numerals.block.cell(cell), ',') ?? 0;
      }
      point += byPoint;
      pointSize += Math.abs(byPoint);
      pointTerms += byPoint === 0 ? 0 : 1;
      comma += byComma;
      commaSize += Math.abs(byComma);
      commaTerms += byComma === 0 ? 0 : 1;
    }
    this.addTo(sum, point, pointSize, pointTerms);
    this.addTo(sum + 1, comma, commaSize, commaTerms);
  }

  private addTo(sum: number, term: number, size: number, terms: number): void {
    const { values } = this;
    const at = sum * STRIDE;
    const before = values[at] as number;
    const after = before + term;
    const taken = after - before;
    values[at] = after;
    (values[at + LOST] as number) += before - (after - taken) + (term - taken);
    (values[at + SIZE] as number) += size;
    (values[at + TERMS] as number) += terms;
  }
}
