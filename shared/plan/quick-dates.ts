import { literal } from '../engine/sql.js';
import { escapeRegExp } from '../model/names.js';
import { CELL_MARKS } from '../readers/cells.js';
import { formatsInOrder, isSerialFormat, plainFormat } from '../values/date-formats.js';
import type { DateOrder } from '../values/dates.js';
import type { ValueReader } from '../values/reader.js';
import type { Spelling } from './spelling.js';
import { offsetsAround } from './sql-zones.js';

/** The directives that DuckDB reads as the full reading does, given text of these shapes. */
const SHAPES: Record<string, string> = {
  Y: String.raw`[12]\d{3}`,
  y: String.raw`\d\d`,
  ...Object.fromEntries([...'mdHI'].map((letter) => [letter, String.raw`\d\d?`])),
  M: String.raw`\d\d`,
  S: String.raw`\d\d`,
  f: String.raw`\d{1,6}`,
  p: '[AP]M',
  b: '[A-Za-z]{3}',
  B: '[A-Za-z]{3,9}',
  z: String.raw`[-+](?:0\d|1[0-4])(?::?[0-5]\d)?`,
};

/** Where DuckDB's `%y` begins. */
const DUCKDB_CENTURY_START = 1969;

const YEAR_FIRST = ['%Y-%m-%d', '%Y/%m/%d', '%Y.%m.%d', '%Y%m%d'];
const IN_WORDS = ['%d %b %Y', '%d-%b-%Y', '%d-%b-%y', '%d%b%Y', '%b %d, %Y', '%d %B %Y', '%B %d, %Y'];
const TIMES = ['%H:%M:%S', '%H:%M:%S.%f', '%H:%M'].flatMap((clock) =>
  ['', 'Z', '%z'].flatMap((zone) => [` ${clock}${zone}`, `T${clock}${zone}`]),
);
const TWELVE_HOUR_TIMES = [' %I:%M:%S %p', ' %I:%M %p'];

const inOrder = (order: DateOrder | undefined) =>
  order && order !== 'ymd'
    ? [...'/.-'].flatMap((mark) =>
        ['%Y', '%y'].map((year) => (order === 'dmy' ? ['%d', '%m', year] : ['%m', '%d', year]).join(mark)),
      )
    : [];

function patternOf(format: string): string {
  return format.replace(/%(.)|[^%]+/g, (piece, letter: string | undefined, at: number) => {
    if (!letter) return escapeRegExp(piece);
    const packed = /%[YymdHIMS]/.test(`${format.slice(Math.max(0, at - 2), at)} ${format.slice(at + 2, at + 4)}`);
    return (packed ? SHAPES[letter]?.replace(/\?$/, '') : SHAPES[letter]) ?? '';
  });
}

const patterns = new Map<string, RegExp>();

function commonest(formats: string[], cells: string[], end: string): string | undefined {
  let best: { format?: string; count: number } = { count: 0 };
  for (const format of formats) {
    const pattern = patterns.get(format + end) ?? new RegExp(`^${patternOf(format)}${end}`);
    patterns.set(format + end, pattern);
    const count = cells.filter((cell) => pattern.test(cell)).length;
    if (count === cells.length) return format;
    if (count > best.count) best = { format, count };
  }
  return best.format;
}

function commonFormat(cells: string[], reader: ValueReader, order: DateOrder | undefined): string | undefined {
  const usable = (format: string) =>
    [...format.matchAll(/%(.)/g)].every(([, letter = '']) => SHAPES[letter]) &&
    (!format.includes('%y') || reader.centuryStart === DUCKDB_CENTURY_START) &&
    format.includes('%I') === format.includes('%p');
  const typed = reader.marked && cells.filter((cell) => cell.startsWith(CELL_MARKS.date)).length * 2 > cells.length;
  const declared = reader.rules.formats?.map(plainFormat);
  if (declared && !typed) {
    // A cell takes the first format that fits, so a later one is safe only if its punctuation sets it apart.
    const open = formatsInOrder(declared, order ?? 'ymd');
    const apart = open.filter((format, at) =>
      open.slice(0, at).every((earlier) => !isSerialFormat(earlier) && marksOf(earlier) !== marksOf(format)),
    );
    return commonest(
      apart.filter((format) => usable(format) && !isSerialFormat(format)),
      cells,
      '$',
    );
  }
  const days = typed ? [`${CELL_MARKS.date}%Y-%m-%d`] : [...YEAR_FIRST, ...inOrder(order), ...IN_WORDS];
  const day = commonest(days.filter(usable), cells, String.raw`(?!\d)`);
  return (
    day &&
    commonest(
      ['', ...TIMES, ...TWELVE_HOUR_TIMES].map((time) => day + time),
      cells,
      '$',
    )
  );
}

const marksOf = (format: string) => format.replace(/%.|[\p{L}\p{N}\s]/gu, '');

/** The quick path for dates or timestamps like `cells`. With no order, it takes only those that need none. */
export function dateSpelling(cells: string[], reader: ValueReader, order: DateOrder | undefined): Spelling | undefined {
  const format = commonFormat(cells, reader, order);
  if (!format) return undefined;
  const hasOffset = /%z|%[MSf]Z$/.test(format);
  const hasTime = /%[HIMSf]/.test(format);
  if (reader.rules.type === 'date' && hasOffset) return undefined;
  const parsed = (cell: string) => `try_strptime(${cell}, ${literal(format)})`;
  // With punctuation between figures, DuckDB errs only by taking short years and words such as "epoch".
  const punctuated = /^[^%]?(%[YmdHMS][-/.:T ])+%[YmdHMS]Z?$/.test(format);
  const guard: Spelling['guard'] = (cell, quick) =>
    punctuated
      ? `${quick} BETWEEN '1000-01-01' AND '9999-12-30' AND ${cell} < ':'`
      : `${quick} IS NOT NULL AND regexp_full_match(${cell}, ${literal(patternOf(format))})`;

  if (reader.rules.type === 'date') {
    const atMidnight = (quick: string) => (hasTime ? ` AND ${quick}::DATE = ${quick}` : '');
    return {
      value: parsed,
      guard: (cell, quick) => guard(cell, quick) + atMidnight(quick),
      finish: (quick) => `${quick}::DATE`,
    };
  }
  const { timeZone } = reader.options;
  if (hasOffset || timeZone === 'UTC')
    return { value: parsed, guard, finish: (quick) => `make_timestamptz(epoch_us(${quick}))` };
  // Times within a day of a change of clocks are left to the full reading, which knows of gaps and repeats.
  return {
    value: parsed,
    guard: (cell, quick) => `CASE WHEN ${guard(cell, quick)} THEN ${offsetsAround(quick, timeZone).join(' = ')} END`,
    finish: (quick) => `timezone(${literal(timeZone)}, ${quick})`,
  };
}
