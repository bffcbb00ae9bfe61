import { statSync } from 'node:fs';
import { escapeRegExp } from '../model/names.js';
import { readBytes } from '../readers/bytes.js';
import type { Draft } from './draft.js';
import type { SampleFile } from './survey.js';

// The lines that mainframes and banks put around their data: a header record and a trailer.

const END_BYTES = 4096;
const HEADER_RECORD = /^"?(HDR|HEADER|H)(?![a-z_])\D{0,20}(?=\d[\d./-]{5})/i;
const CERTAIN = /^"?(?:TRL|TLR|TRAILER|FTR|FOOTER|EOF)(?![a-z])/i;
/** These could also start a row of data. */
const POSSIBLE = /^"?(?:T|TR|Z|9+(?!\d)|END|(?:total |row ?|record ?)?(?:count|records|rows))(?![a-z])/i;
const FIGURE = /-?\d+(?:\.\d+)?/g;

/** The last line of a text file, if it starts like a trailer. */
function trailerCandidate(path: string): { line: string; label: string; isCertain: boolean } | undefined {
  const tail = readBytes(path, END_BYTES, Math.max(0, statSync(path).size - END_BYTES)).toString();
  const [line = '', before] = tail
    .split(/[\r\n]/)
    .filter((text) => /[^\s\p{Cc}]/u.test(text))
    .reverse();
  const label = (CERTAIN.exec(line) ?? POSSIBLE.exec(line))?.[0];
  if (!label || before === undefined || before.startsWith(label)) return undefined;
  return { line: line.trim(), label, isCertain: CERTAIN.test(line) };
}

/** A regex for the first line, if it is a header record: a label, then a date or a serial number. */
function headerRecord(path: string): string | undefined {
  const [line = '', next = ''] = readBytes(path, END_BYTES, 0)
    .toString()
    .trimStart()
    .split(/[\r\n]+/);
  const [start, label = ''] = HEADER_RECORD.exec(line) ?? [];
  const isCertain = label.toUpperCase() === 'HDR' || trailerCandidate(path);
  return start && isCertain && !next.startsWith(start) ? `^${escapeRegExp(start)}\\d` : undefined;
}

/** Fields that touch show as one figure, which may open with the count, padded with zeros. */
function unknownFigure(figure: string, totals: Map<string, number>): string {
  const [count] = (totals.has('rows') && new RegExp(`^0+${totals.get('rows')}(?=\\d{4})`).exec(figure)) || [];
  if (count) totals.delete('rows');
  return `${count ? `(?<rows>\\d{${count.length}})` : ''}-?[\\d.]+`;
}

/** A regex for lines like this one. A figure that equals one of `totals` becomes a group of that name. */
function trailerRegex(line: string, label: string, totals: Map<string, number>): string {
  const unused = new Map(totals);
  const rest = line.slice(label.length);
  const figures = rest.match(FIGURE) ?? [];
  const pieces = rest.split(FIGURE).map((text, index) => {
    const figure = figures[index];
    const name = [...unused].find(([, total]) => total === Number(figure))?.[0];
    if (name) unused.delete(name);
    const pattern = name === 'rows' ? '\\d+' : '-?[\\d.]+';
    const sign = index > 0 && /^[{}A-R](?![A-Za-z])/.test(text) ? '[{}A-R]?' : '';
    const literal = sign + escapeRegExp(text.slice(sign ? 1 : 0)).replace(/ +/g, ' +');
    if (figure === undefined) return literal;
    return literal + (name ? `(?<${name}>${pattern})` : unknownFigure(figure, unused));
  });
  return `^\\s*${escapeRegExp(label)}${pieces.join('')}\\s*$`;
}

interface Trailer {
  /** `names` has the attribute of each of the file's columns that is a number. */
  regex(names?: (string | undefined)[], isHeaderless?: boolean): string;
}

async function findTrailer(file: SampleFile, read: Draft['read']): Promise<Trailer | undefined> {
  const candidate = trailerCandidate(file.path);
  if (!candidate) return undefined;
  const { line, label, isCertain } = candidate;
  const settings = { trailer: { regex: trailerRegex(line, label, new Map()) } };
  const found = await file.read({ settings, read }, async ([pass]) => {
    const { outputs, ending } = await pass.run({ kind: 'survey', addsUp: true });
    const { width, dialect, headerLines } = pass.table.layout;
    return {
      count: outputs.reduce((sum, { rows }) => sum + rows, 0),
      sumOf: (column: number) =>
        Number(outputs.reduce((sum, { sums }) => sum + (sums[column] ?? Number.NaN), 0).toPrecision(15)),
      isShort: line.split(dialect?.delimiter ?? ',').length < width,
      isMatched: Boolean(ending.trailer),
      headerLines: headerLines.length,
    };
  });
  const hasCount = line.match(FIGURE)?.some((figure) => Number(figure) === found.count);
  if (!found.isMatched || !(isCertain || (hasCount && found.isShort))) return undefined;
  return {
    regex(names = [], isHeaderless = false) {
      const sums = names.flatMap((name, index) =>
        name && name !== 'rows' ? [[name, found.sumOf(index)] as const] : [],
      );
      const rows = found.count + (isHeaderless ? found.headerLines : 0);
      return trailerRegex(line, label, new Map([['rows', rows], ...sums]));
    },
  };
}

/** `reading` opens the samples without those lines. */
export async function findControlRecords(file: SampleFile): Promise<{ reading: Partial<Draft>; trailer?: Trailer }> {
  if (!(await file.read({}, ([{ table }]) => table.layout.format === 'csv'))) return { reading: {} };
  const read = { skipRows: headerRecord(file.path) };
  const trailer = await findTrailer(file, read);
  return { reading: { read, settings: trailer && { trailer: { regex: trailer.regex() } } }, trailer };
}
