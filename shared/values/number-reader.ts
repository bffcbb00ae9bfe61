import { stateOf } from '../model/problems.js';
import { NULL, VALUE } from '../model/vector.js';
import { KINDS } from '../readers/cells.js';
import { type Cells, mayBeReplaced, StyledReader } from './column-reader.js';
import {
  COMMA,
  EMPTY,
  LONG_POINT,
  LONG_WHOLE,
  POINT,
  POWERS_OF_TEN,
  TWO_WAY_COMMA,
  TWO_WAY_POINT,
  WHOLE,
} from './numerals.js';

const OTHER_STYLE = stateOf('other-style');
const TOO_MANY_DECIMALS = stateOf('too-many-decimals');
const SPACE = 32;

/** Gives the numerals of a column its style, and fits them to its type. The caller has scanned them. */
export class NumberReader extends StyledReader {
  protected override readUsual(cells: Cells): void {
    const { block, numerals, base, offsets, count } = cells;
    const { digits, forms, currencies } = numerals;
    const { kinds } = block;
    const { states, numbers } = this.vector;
    const { misses, tally, firstRows, readsEmpty } = this;
    const { reader, style, refusesGuesses } = this.settings;
    const { impliedDecimals = 0, round = false, type } = reader.rules;
    const isDouble = type === 'double';
    const scale = reader.digits?.scale ?? 0;
    const limit = Math.min(POWERS_OF_TEN[reader.digits?.precision ?? 38] as number, 2 ** 53);
    const ownForm = style.decimal === '.' ? POINT : COMMA;
    const ownCurrency = style.currency === undefined ? 0 : currencies.indexOf(style.currency);
    const lastForm = impliedDecimals > 0 ? WHOLE : refusesGuesses ? COMMA : isDouble ? LONG_POINT : TWO_WAY_COMMA;
    const checksSpelling = this.replaced !== undefined;
    let missCount = 0;
    let problems = 0;
    for (let row = 0; row < count; row++) {
      const cell = base + (offsets[row] as number);
      const packed = forms[cell] as number;
      const form = packed & 15;
      if (form === EMPTY && !readsEmpty) {
        states[row] = NULL;
        continue;
      }
      const currency = packed >> 8;
      const hasOtherCurrency = currency !== 0 && ownCurrency !== 0 && currency !== ownCurrency;
      if (form === EMPTY || form > lastForm || hasOtherCurrency || (checksSpelling && this.isListed(cells, cell))) {
        misses[missCount++] = row;
        continue;
      }
      let decimals = ((packed >> 4) & 15) + impliedDecimals;
      let state = VALUE;
      // Cells of one kind give the same clue. Those of kind 0 give none.
      let kind = currency << 3;
      if (form !== WHOLE && kinds[cell] === KINDS.text) {
        kind |= form;
        if (form === TWO_WAY_POINT || form === TWO_WAY_COMMA) decimals = form - 2 === ownForm ? 3 : 0;
        else if (form !== LONG_WHOLE && (form === LONG_POINT ? POINT : form) !== ownForm) state = OTHER_STYLE;
      }
      let value = digits[cell] as number;
      let fits = decimals <= 22;
      if (isDouble) value /= POWERS_OF_TEN[decimals] as number;
      else {
        if (decimals <= scale) value *= POWERS_OF_TEN[scale - decimals] as number;
        else {
          const unit = POWERS_OF_TEN[decimals - scale] as number;
          const rest = value % unit;
          value = (value - rest) / unit + (2 * Math.abs(rest) >= unit ? Math.sign(rest) : 0);
          if (rest !== 0 && !round) {
            fits &&= state === VALUE && form <= COMMA;
            state = TOO_MANY_DECIMALS;
            kind = 0;
          }
        }
        fits &&= Math.abs(value) < limit;
      }
      if (!fits) {
        misses[missCount++] = row;
        continue;
      }
      states[row] = state;
      numbers[row] = value;
      if (state !== VALUE) problems++;
      if (kind !== 0 && (tally[kind] as number)++ === 0) firstRows[kind] = row;
    }
    this.missCount = missCount;
    this.problems = problems;
    this.countTally(cells, currencies.length << 3);
  }

  private isListed({ block }: Cells, cell: number): boolean {
    const { buffer } = block.bytes;
    let [start, end] = [block.starts[cell] as number, block.ends[cell] as number];
    while (buffer[start] === SPACE) start++;
    while (buffer[end - 1] === SPACE) end--;
    return mayBeReplaced(this.replaced, buffer, start, end);
  }

  /** Long ids are seldom the same twice, and say nothing of a style. */
  protected override readMissed(cells: Cells, row: number, cell: number): void {
    const { reader } = this.settings;
    const isLong = cells.numerals.forms[cell] === LONG_WHOLE && reader.rules.type !== 'double';
    const text = isLong && !reader.rules.impliedDecimals && !this.replaced ? cells.block.text(cell) : '';
    if (!/^-?\d+$/.test(text)) super.readMissed(cells, row, cell);
    else this.set(row, reader.fitUnits(BigInt(text + '0'.repeat(reader.digits?.scale ?? 0))));
  }
}
