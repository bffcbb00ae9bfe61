import { RowSettings } from '../../layout/row-rules.js';
import { readingOf } from '../../layout/text-layout.js';
import type { TextReading } from '../../layout/text-reading.js';
import { closingRows } from '../../layout/tidy.js';
import { NeedsWholeFile } from '../../layout/tidy-table.js';
import { Hold } from '../../model/hold.js';
import { decodeText } from '../../readers/decode.js';
import { readDelimited, readRange, type TextRange } from '../../readers/delimited.js';
import { lineEnd } from '../../readers/delimited-fields.js';
import type { DelimitedRow, TakeRun } from '../../readers/delimited-tokenizer.js';
import { LIMITS, MiB } from '../../readers/limits.js';
import type { RoutedLoad, Span } from './load.js';
import type { Opened } from './open.js';
import { fetchSpan, readSpan } from './stored-text.js';

/** A span whose rows are to be found: those that start in it. */
export interface Search extends Span {
  /** Whether a row is taken to start at `start`. If not, the first is guessed. */
  exact: boolean;
  /** The line at `start`, where it is known. */
  line?: number;
}

/** Whole rows, as they are if one does start at `start`. */
export interface Stretch extends Span {
  lines: number;
  /** Whether it has as many rows as can end a table. */
  isLong: boolean;
}

/** A reading that starts inside quotes falls into step within a few rows, so a guess starts this far back. */
const RUN_UP_BYTES = 64 * 1024;
/** An empty or misshapen row bears on the two after it, so a part starts at the third of three ordinary ones. */
const ORDINARY_ROWS = { wanted: 3, soughtAmong: 100 };
/** As far as the reader may look to tell where a row ends. */
const LOOKAHEAD_BYTES = 2 * LIMITS.rowBytes + MiB;

/** Undefined if the text cannot be read from there. Only a search that knows its line can name the fault, and throws it. */
export function findStretch(load: RoutedLoad, opened: Opened, search: Search): Promise<Stretch | undefined> {
  const reading = readingOf(opened.found, new RowSettings(load.route.entity));
  const from = search.exact ? search.start : Math.max(opened.rows.start, search.start - RUN_UP_BYTES);
  const fetched = { start: from, end: Math.min(search.end + LOOKAHEAD_BYTES, opened.rows.end) };
  return load.runtime.engine.session(async (session) => {
    const path = await fetchSpan(load, session, opened.text, fetched);
    const range = { path, start: 0, end: fetched.end - from, line: search.line ?? reading.rules.frame.dataLine };
    try {
      const start = search.exact ? 0 : await guessRowStart(range, reading, search.start - from);
      const stretch = await passRows({ ...range, start }, reading, search.end - from);
      if (stretch.end === range.end && fetched.end < opened.rows.end) throw new NeedsWholeFile();
      return { ...stretch, start: from + start, end: from + stretch.end };
    } catch (error) {
      if (!(error instanceof Hold)) throw error;
      if (search.line === undefined) return undefined;
      // The reader counted the lines from the top of its copy.
      if (error.code === 'bad-encoding')
        for await (const _ of decodeText(() => readSpan(load, opened.text, fetched), 'utf-8', search.line));
      throw error;
    }
  });
}

async function guessRowStart(range: TextRange, reading: TextReading, target: number): Promise<number> {
  const start = Math.min(lineEnd(readRange(range.path, 0, target), 0) + 1, target);
  return (await passRows({ ...range, start }, reading, target)).end;
}

/** Reads up to the first row from `target` on at which a part can start. */
async function passRows(range: TextRange, reading: TextReading, target: number): Promise<Omit<Stretch, 'start'>> {
  const { rules, tokenizer, sourceRows } = reading;
  let [batchStart, end, line] = [range.start, range.start, range.line];
  let [dataRows, ordinaryRows, rowsPastTarget] = [0, 0, 0];
  const passed = () => ({ end, lines: line - range.line, isLong: dataRows >= closingRows(rules) });
  // A run of rows is one step, which could pass over the target.
  const takeRun: TakeRun = (bytes, ...place) =>
    batchStart + bytes.length <= target ? reading.takeRun?.(bytes, ...place) : undefined;
  for await (const rows of readDelimited(range, tokenizer, takeRun)) {
    for (const [index, source] of sourceRows(rows).entries()) {
      const { next, span } = rows[index] as DelimitedRow;
      const count = rules.skipReason(source) ? 0 : (source.count ?? 1);
      ordinaryRows = count > 0 && !rules.misfit(source) ? ordinaryRows + count : 0;
      const mayEnd = end >= target && line >= rules.frame.dataLine;
      if (mayEnd && (ordinaryRows >= ORDINARY_ROWS.wanted || ++rowsPastTarget > ORDINARY_ROWS.soughtAmong))
        return passed();
      dataRows += count;
      end = batchStart + next;
      line += span;
    }
    batchStart = end;
  }
  return passed();
}
