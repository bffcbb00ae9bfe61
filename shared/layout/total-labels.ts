import { unmarked } from '../readers/cells.js';
import { DECIMAL_MARKS } from '../values/numbers.js';
import { kindOf } from './cell-kinds.js';
import { numberIn } from './column-sums.js';

const WORDS =
  '(?:sub|sous|zwischen|tussen|del)?(?:totals?|totale[ns]?|totali|totaal|totalt|totaux|sum|summe|summa|suma|somme|' +
  'somma|soma)|gesamt(?:summe|betrag|ergebnis)?|ergebnis|insgesamt|razem|celkem|toplam|összesen|yhteensä|i alt|' +
  'итого?|всего|разом|σύνολο|[合小総總][計计]|总计|합계|소계';
const BARE_LABEL = new RegExp(
  `^\\P{L}*(?:grand |sub[- ]*|sous[- ]|overall )?(?:${WORDS})(?: g[eé]n[eé]ral| geral)?[^\\p{L}\\d]*$`,
  'iu',
);
const LABEL = new RegExp(`(?<!\\p{L})(?:${WORDS})(?!\\p{L})`, 'iu');

/** `Total` and nothing else, `Total` among other words, no words at all, or other words. */
export type Label = 'bare' | 'worded' | 'none' | 'other';

export const mentionsTotals = (text: string): boolean => LABEL.test(text);

export const isFigure = (cell: string): boolean => DECIMAL_MARKS.some((mark) => numberIn(cell, mark) !== undefined);

export function labelOf(cells: string[]): Label {
  const words = cells.filter((cell) => kindOf(cell) !== 'empty' && !isFigure(cell)).map(unmarked);
  if (words.length === 0) return isFigure(cells[0] ?? '') ? 'other' : 'none';
  if (!words.some(mentionsTotals)) return 'other';
  return words.some((word) => BARE_LABEL.test(word)) ? 'bare' : 'worded';
}

/** Total is also a company and a category. `Subtotal`, `Grand total` and `Total:` are neither. */
export const isEmphatic = (cell: string): boolean => BARE_LABEL.test(cell) && /sub|sous|zwischen|grand|:/i.test(cell);
