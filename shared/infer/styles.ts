import { DEFAULT_READ } from '../dictionary/entity.js';
import type { ColumnType } from '../model/column.js';
import { familyOf } from '../values/reader.js';
import type { TypeGuess } from '../values/type-guess.js';
import type { SampledColumn } from './columns.js';
import type { Draft } from './draft.js';

export type TypedColumn = SampledColumn & { type: ColumnType };

type Example = 'twoWayNumber' | 'twoWayDate' | 'shortYear' | 'localTime';

function exampleIn(columns: TypedColumn[], kind: Example, where = (_: TypeGuess) => true): string | undefined {
  for (const { name, guesses } of columns) {
    const example = guesses.find((guess) => guess[kind] && where(guess))?.[kind];
    if (example) return `"${example}" in ${name}`;
  }
  return undefined;
}

/** The styles that some column can only be read in. */
function shown<T>(columns: TypedColumn[], possible: (guess: TypeGuess) => T[]): T[] {
  const lists = columns.flatMap(({ guesses }) => guesses.map(possible));
  return [...new Set(lists.filter((list) => list.length === 1).flat())];
}

function draftDecimal(draft: Draft, columns: TypedColumn[], isCommaSeparated: boolean): void {
  const [mark, rival] = shown(columns, ({ marks }) => [...marks.keys()]);
  const example = exampleIn(columns, 'twoWayNumber', ({ marks }) => marks.size > 1);
  if (mark && !rival && (mark === ',' || !isCommaSeparated)) draft.read.decimal = mark;
  if (mark || !example || isCommaSeparated) return;
  draft.questions.push({
    text: `Is the decimal mark a point or a comma? Values such as ${example} read both ways.`,
    answer: ['read', 'decimal: "."'],
  });
}

function draftDates(draft: Draft, columns: TypedColumn[]): void {
  const [order, rival] = shown(columns, ({ orders }) => orders);
  const twoWay = exampleIn(columns, 'twoWayDate', ({ orders }) => orders.length > 1);
  const fitsAll = order && columns.every(({ guesses }) => guesses.every(({ orders }) => orders.includes(order)));
  if (fitsAll && !rival && order !== 'ymd') draft.read.dateOrder = order;
  else if (twoWay) {
    draft.questions.push({
      text: `Does the day come first (dmy) or the month (mdy)? Dates such as ${twoWay} read both ways.`,
      answer: ['read', 'dateOrder: dmy'],
    });
  }
  const shortYear = exampleIn(columns, 'shortYear');
  const { centuryStart } = DEFAULT_READ;
  if (shortYear) {
    draft.questions.push({
      text: `Which century is ${shortYear} in? Two digits mean ${centuryStart} to ${centuryStart + 99} unless this is set.`,
      answer: ['read', `centuryStart: ${centuryStart}`],
    });
  }
  const localTime = exampleIn(columns, 'localTime');
  if (localTime) {
    draft.questions.push({
      text: `Which time zone is ${localTime} in? It is taken as UTC unless this is set.`,
      answer: ['read', 'timeZone: Europe/Berlin'],
    });
  }
}

/** Sets the decimal mark and date order that the samples show, so that a later file need not. Asks for the rest. */
export function draftStyles(draft: Draft, columns: TypedColumn[], isCommaSeparated: boolean): void {
  draftDecimal(
    draft,
    columns.filter(({ type }) => familyOf(type) === 'number'),
    isCommaSeparated,
  );
  draftDates(
    draft,
    columns.filter(({ type }) => familyOf(type) === 'date'),
  );
}
