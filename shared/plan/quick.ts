import { literal } from '../engine/sql.js';
import { CELL_MARKS } from '../readers/cells.js';
import { PLAIN_STYLE, type Style, type ValueReader } from '../values/reader.js';
import { SPACES } from '../values/text.js';
import { dateSpelling } from './quick-dates.js';
import { numberSpelling } from './quick-numbers.js';
import type { Spelling } from './spelling.js';

/** Past this many, a lookup in JavaScript beats a comparison with each. */
const MOST_CASES = 32;

/** The quick path for a column whose first cells are `sample`. `style` is left out while the file has not shown it. */
export function quickSpelling(sample: string[], reader: ValueReader, style: Style | undefined): Spelling | undefined {
  const padded = !reader.keepsSpaces && sample.filter((cell) => /^ | $/.test(cell)).length * 8 > sample.length;
  const cells = padded ? sample.map((cell) => cell.trim()) : sample;
  const spelling = reader.family
    ? figureSpelling(cells, reader, style)
    : reader.rules.type === 'boolean'
      ? booleanSpelling(cells, reader)
      : textSpelling(reader);
  return spelling && { ...spelling, padded };
}

function figureSpelling(sample: string[], reader: ValueReader, style: Style | undefined): Spelling | undefined {
  const { replacements } = reader;
  const cells = sample.filter((cell) => /\d/.test(cell) && !replacements.has(cell));
  const spelling =
    reader.family === 'number' ? numberSpelling(cells, reader, style) : dateSpelling(cells, reader, style?.order);
  const taken = [...replacements.keys()].filter((key) => /\d/.test(key));
  if (!spelling || taken.length === 0) return spelling;
  const marks = reader.marked ? ['', CELL_MARKS.number, CELL_MARKS.date] : [''];
  const list = marks.flatMap((mark) => taken.map((key) => literal(mark + key))).join(', ');
  // Some guards let spaces through, which would hide such a spelling.
  const untaken = (cell: string) =>
    `${cell} NOT IN (${list}) AND ${cell}[-1] > ' ' AND ${cell} NOT BETWEEN chr(9) AND '!'`;
  return { ...spelling, guard: (cell, value) => `${spelling.guard(cell, value)} AND ${untaken(cell)}` };
}

function booleanSpelling(cells: string[], reader: ValueReader): Spelling | undefined {
  const cases = [...new Set(cells)].slice(0, MOST_CASES).flatMap((cell) => {
    const reading = reader.read(cell, PLAIN_STYLE);
    return typeof reading === 'string' ? `WHEN ${literal(cell)} THEN ${reading}` : [];
  });
  if (cases.length === 0) return undefined;
  return { value: (cell) => `CASE ${cell} ${cases.join(' ')} END`, guard: (_, value) => `${value} IS NOT NULL` };
}

const TRIMMED = literal(String.raw`(?s)[^\x00-\x1f${SPACES}](?:.*[^${SPACES}])?`);
/** Text of only these Latin, Cyrillic and Han characters is in NFC as it stands. */
const COMPOSED = literal(String.raw`[ -\x{2ff}\x{400}-\x{482}\x{4e00}-\x{9fff}]*`);

/** Takes text that has no space to trim at either end. Trimming every cell would cost four times as much. */
function textSpelling(reader: ValueReader): Spelling | undefined {
  const { replacements, keepsSpaces } = reader;
  if (replacements.size > MOST_CASES) return undefined;
  const cases = [...replacements].map(
    ([from, to]) => `WHEN ${literal(from)} THEN ${to === null ? 'NULL' : literal(to.normalize('NFC'))}`,
  );
  const replaced = (text: string) => (cases.length > 0 ? `CASE ${text} ${cases.join(' ')} ELSE ${text} END` : text);
  const ends = (cell: string) => (keepsSpaces ? `${cell} >= ' '` : `${cell} >= '!' AND ${cell}[-1] > ' '`);
  return {
    value: (cell) => cell,
    shortcut: (cell) => `WHEN strlen(${cell}) = length(${cell}) AND ${ends(cell)} THEN ${replaced(cell)}`,
    // DuckDB's nfc_normalize drops all from a NUL on.
    guard: (cell) =>
      `${keepsSpaces ? ends(cell) : `regexp_full_match(${cell}, ${TRIMMED})`} AND NOT contains(${cell}, chr(0))`,
    finish: (text) =>
      replaced(`CASE WHEN regexp_full_match(${text}, ${COMPOSED}) THEN ${text} ELSE nfc_normalize(${text}) END`),
  };
}
