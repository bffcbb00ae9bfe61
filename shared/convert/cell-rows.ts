import { appendFileSync, createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Row } from '../readers/cells.js';
import type { Sorted } from '../rows/classifier.js';
import type { Sink } from './part.js';

/** A part's rows as they stand in the file. Plain JSON. */
export interface CellRows {
  rows: number;
  /** Has the first rows, if there are any, each as a line of JSON. */
  path?: string;
  misshapenRows: number;
  /** The first of those. */
  misshapen: { line: number; code: string; text: string }[];
}

const LISTED_MISSHAPEN = 100;
const BATCH_ROWS = 1000;

/** Node's reader of lines takes Unicode's line and paragraph separators for line ends. */
const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16)}`;

export function cellRowsSink(path: string, keptRows: number): Sink<CellRows> {
  const output: CellRows = { rows: 0, misshapenRows: 0, misshapen: [] };
  return {
    add({ block, rows, count, misshapen }: Sorted) {
      const kept = rows.subarray(0, Math.max(0, Math.min(count, keptRows - output.rows)));
      const lines = Array.from(
        kept,
        (row) => `${JSON.stringify({ line: block.lines[row], cells: block.cellsOf(row) })}\n`,
      );
      if (lines.length > 0) output.path = path;
      if (lines.length > 0) appendFileSync(path, lines.join('').replace(/[\u2028\u2029]/g, escaped));
      for (const { row, problem } of misshapen.slice(0, LISTED_MISSHAPEN - output.misshapen.length)) {
        output.misshapen.push({ line: row.line, code: problem.code, text: row.text.slice(0, 2000) });
      }
      output.rows += count;
      output.misshapenRows += misshapen.length;
    },
    finish: () => output,
  };
}

/** The rows that the parts kept, in batches. */
export async function* readCellRows(parts: CellRows[]): AsyncGenerator<Row[]> {
  for (const { path } of parts) {
    if (path === undefined) continue;
    const input = createReadStream(path);
    try {
      let batch: Row[] = [];
      for await (const line of createInterface({ input })) {
        if (batch.push(JSON.parse(line)) < BATCH_ROWS) continue;
        yield batch;
        batch = [];
      }
      yield batch;
    } finally {
      input.destroy();
    }
  }
}
