import { literal, sqlType } from '../engine/sql.js';
import { decimalDigits } from '../model/column.js';
import { escapeRegExp } from '../model/names.js';
import { CELL_MARKS } from '../readers/cells.js';
import type { Style, ValueReader } from '../values/reader.js';
import type { Spelling } from './spelling.js';

/** DuckDB's casts are exact up to here; longer figures are left to the full reading. */
const MOST_DIGITS = 38;

const most = (cells: string[], test: (cell: string) => boolean) => cells.filter(test).length >= 0.98 * cells.length;

/** The quick path for numbers like `cells`. With no style, it takes only whole numbers. */
export function numberSpelling(cells: string[], reader: ValueReader, style: Style | undefined): Spelling {
  const { type, impliedDecimals } = reader.rules;
  const cast = (text: string) => `try_cast(${text} AS ${sqlType(type)})`;
  const { precision = 19, scale = 0 } = decimalDigits(type) ?? {};
  const typed = reader.marked && cells.filter((cell) => cell.startsWith(CELL_MARKS.number)).length * 2 > cells.length;
  const body = (cell: string) => (typed ? `${cell}[2:]` : cell);
  const guarded = (pattern: string, value: Spelling['value']): Spelling => ({
    value,
    guard: (cell, quick) =>
      `${quick} IS NOT NULL AND regexp_full_match(${cell}, ${literal((typed ? CELL_MARKS.number : '') + pattern)})`,
  });

  if (impliedDecimals) {
    const unit = `0.${'1'.padStart(impliedDecimals, '0')}`;
    const value = (cell: string) =>
      impliedDecimals <= scale
        ? cast(`try_cast(${body(cell)} AS DECIMAL(18,0))::DECIMAL(38,0) * ${unit}`)
        : cast('NULL');
    return guarded(String.raw`[-+]?\d{1,18}`, value);
  }
  if (typed)
    return guarded(String.raw`-?\d{1,${MOST_DIGITS}}${fractionPattern(reader, '.')}`, (cell) => cast(body(cell)));

  const point = style?.decimal === '.';
  if (type === 'double' && point && most(cells, (cell) => /^-?[\d.]+(e[-+]?\d+)?$/i.test(cell))) {
    // The cast also takes inf, nan, 1_000 and +-1.
    return {
      value: cast,
      guard: (cell, quick) => `isfinite(${quick}) AND ${cell} >= '-' AND NOT contains(${cell}, '_')`,
    };
  }
  const printed = new RegExp(String.raw`^-?(0|[1-9]\d*)${scale ? String.raw`\.\d{${scale}}` : ''}$`);
  if (type !== 'double' && (point || scale === 0) && scale < precision && most(cells, (cell) => printed.test(cell))) {
    // Printing a number back is cheaper than any pattern.
    return { value: cast, guard: (cell, quick) => `${quick}::VARCHAR = ${cell}` };
  }
  if (!style) return guarded(String.raw`[-+]?\d{1,${MOST_DIGITS}}`, cast);
  const { pattern, plain } = writtenForm(cells, reader, style);
  return guarded(pattern, (cell) => cast(plain(cell)));
}

function fractionPattern({ rules }: ValueReader, mark: string): string {
  const scale = decimalDigits(rules.type)?.scale ?? 0;
  // DuckDB rounds a decimal as the full reading does, by the first digit that it drops.
  const any = rules.type === 'double' || (rules.round && scale > 0);
  return `(?:${escapeRegExp(mark)}${any ? String.raw`\d{1,18}` : scale ? String.raw`\d{1,${scale}}0{0,18}` : '0{1,18}'})?`;
}

/** A pattern for the marks, currency and signs that `cells` use, and the SQL that takes them away. */
function writtenForm(cells: string[], reader: ValueReader, { decimal, currency }: Style) {
  const seen = (test: RegExp) => cells.some((cell) => test.test(cell));
  const groupMarks = [decimal === '.' ? ',' : '.', ' ', '\u00a0', '\u202f', "'", '’'];
  const group = groupMarks.find((mark) => seen(new RegExp(String.raw`\d${escapeRegExp(mark)}\d{3}`)));
  const grouped = group ? String.raw`[1-9]\d{0,2}(?:${escapeRegExp(group)}\d{3})+|` : '';
  const figures = String.raw`(?:${grouped}\d{1,${MOST_DIGITS}})${fractionPattern(reader, decimal)}`;

  const sign = currency && escapeRegExp(currency);
  const find = (source: string) => cells.map((cell) => new RegExp(source).exec(cell)?.[0]).find(Boolean);
  const before = sign && find(String.raw`${sign}[ \u00a0]?(?=-?\d)`);
  const after = sign && !before && find(String.raw`(?<=\d)[ \u00a0]?${sign}`);
  const optional = (text: string | false | undefined) => (text ? `(?:${escapeRegExp(text)})?` : '');
  const amount = `${optional(before)}${figures}${optional(after)}`;
  const [bracketed, trailing] = [seen(/\)$/), seen(/-$/)];
  const forms = [
    `-?${amount}`,
    before && `${escapeRegExp(before)}-${figures}`,
    bracketed && String.raw`\(${amount}\)`,
    trailing && `${amount}-`,
  ];

  const plain = (cell: string) => {
    const signs = [
      bracketed ? `WHEN suffix(${cell}, ')') THEN '-' || ${cell}[2:-2]` : '',
      trailing ? `WHEN suffix(${cell}, '-') THEN '-' || ${cell}[:-2]` : '',
    ].join(' ');
    let text = signs.trim() ? `CASE ${signs} ELSE ${cell} END` : cell;
    for (const mark of [before, after, group]) if (mark) text = `replace(${text}, ${literal(mark)}, '')`;
    return decimal === ',' ? `replace(${text}, ',', '.')` : text;
  };
  return { pattern: `(?:${forms.filter(Boolean).join('|')})`, plain };
}
