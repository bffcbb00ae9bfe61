import { Hold } from '../model/hold.js';
import { checkUtf8, openingRows, readRange, type TextRange, wholeLines } from '../readers/delimited.js';
import { CR, type Dialect, LF } from '../readers/delimited-fields.js';
import { type DelimitedRow, Tokenizer } from '../readers/delimited-tokenizer.js';
import { LIMITS, rowTooLong } from '../readers/limits.js';
import { inferDialect } from './dialect.js';
import { blankOrHeader, failOn } from './direct.js';
import { ExpectedNames } from './expected-names.js';
import { emptyFile, type Frame, findFrame, withRaggedRows } from './header.js';
import { type CsvStyle, nativeStyle } from './row-file.js';
import { letterCases, RowRules, type RowSettings } from './row-rules.js';
import { SMALL_BYTES, type TextReading } from './text-reading.js';
import { closingRows, SAMPLE_ROWS, typedText } from './tidy.js';

const HEAD_ROWS = 120;
const SEP_LINE = /^"?sep=([^\r\n"])"?\1*(\r\n?|\n)/i;

/** All that must be known to read any part of a delimited file. Plain JSON. */
export interface DelimitedLayout {
  dialect: Dialect;
  newline: CsvStyle['newline'];
  frame: Frame;
}

export const headRowCount = ({ read }: RowSettings): number =>
  HEAD_ROWS + (Array.isArray(read.header) ? Math.max(...read.header) : 0);

/** Whole lines from the top of a file: enough of them to find its layout. */
export async function openingBytes(text: TextRange, settings: RowSettings): Promise<{ bytes: Buffer; whole: boolean }> {
  const wanted = headRowCount(settings) - HEAD_ROWS + 12;
  for (let size = SMALL_BYTES; ; size *= 4) {
    const whole = text.start + size >= text.end;
    const read = readRange(text.path, text.start, Math.min(text.start + size, text.end));
    const bytes = whole ? read : wholeLines(read);
    if (whole || size > LIMITS.rowBytes || hasLines(bytes, wanted)) {
      if (!whole && bytes.length === 0) throw rowTooLong(1);
      await checkUtf8(text.path, bytes);
      return { bytes, whole };
    }
  }
}

function hasLines(bytes: Buffer, count: number): boolean {
  const end = bytes.includes(LF) ? LF : CR;
  let at = 0;
  for (let seen = 0; seen < count && at >= 0; seen++) at = bytes.indexOf(end, at + 1);
  return at >= 0;
}

/** That of the last line here, since titles are often added by another program. */
export const newlineOf = (bytes: Buffer): CsvStyle['newline'] =>
  bytes[bytes.lastIndexOf(LF) - 1] === CR ? '\r\n' : '\n';

export async function findDelimitedLayout(text: TextRange, settings: RowSettings): Promise<DelimitedLayout> {
  const { read, entity, counts } = settings;
  const opening = await openingBytes(text, settings);
  const sep = SEP_LINE.exec(opening.bytes.toString('utf8', 0, 1024));
  const bytes = opening.bytes.subarray(sep ? Buffer.byteLength(sep[0]) : 0);
  const line = sep ? 2 : 1;
  const names = new ExpectedNames(entity);
  const dialect = inferDialect({ ...opening, bytes, line, read, names, counts }, read.delimiter ?? sep?.[1]);
  const all = openingRows(new Tokenizer(dialect, read.comment), bytes, line, opening.whole);
  if (opening.whole && all.every((row) => settings.skipReason(row) === 'blank')) throw emptyFile();
  const head: DelimitedRow[] = [];
  for (const row of all) if (counts(row) && head.push(row) >= headRowCount(settings)) break;
  const rows = head.filter(({ problem }) => !problem);
  const [first] = head;
  if (first?.problem && !rows.some(({ cells }) => names.hits(cells) > 0) && read.header === 'auto') {
    throw new Hold({ kind: 'unreadable-start', line: first.line, problem: first.problem });
  }
  const found = findFrame({ rows, grid: false }, entity, names);
  const frame = entity ? found : withRaggedRows(found, all.filter(counts));
  return { dialect, newline: newlineOf(bytes), frame: { ...frame, dataLine: Math.max(frame.dataLine, line) } };
}

export function delimitedReading({ dialect, newline, frame }: DelimitedLayout, settings: RowSettings): TextReading {
  const { comment, skipRows } = settings.read;
  const doubled = dialect.escape === dialect.quote;
  const needles = [
    comment && `\n${comment}`,
    frame.hashComments && '\n# ',
    !doubled && (dialect.escape || dialect.quote),
  ];
  // DuckDB can miss a delimiter of several bytes that follows a part of one.
  const direct = !skipRows && Buffer.byteLength(dialect.delimiter) === 1;
  const rules = new RowRules(settings, frame);
  const tokenizer = new Tokenizer(dialect, comment, {
    ...frame,
    headerRows: [
      ...frame.headerRows,
      ...Array.from(
        new Set([...rules.names, ...frame.headerRows.flatMap(([name = '']) => letterCases(name))].filter(Boolean)),
        (name) => [name],
      ),
    ],
    trustsQuotes: settings.read.quote !== undefined,
  });
  const style = nativeStyle(dialect, newline);
  const runs = { width: frame.width, newline, fromLine: frame.dataLine + 2 * SAMPLE_ROWS, keep: closingRows(rules) };
  return {
    rules,
    tokenizer,
    style,
    takeRun: direct && style && Buffer.byteLength(dialect.escape) <= 1 ? tokenizer.runs(runs) : undefined,
    columns: typedText(frame.width),
    needles: direct ? needles.flatMap((needle) => needle || []) : undefined,
    sourceRows: (rows) => rows,
    store: (file, row, cells) => file.addRow(row, cells),
    guard: (relation) => failOn(relation, blankOrHeader(frame, rules.names)),
    cut: (relation) => relation,
  };
}
