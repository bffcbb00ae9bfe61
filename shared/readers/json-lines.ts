import { Hold } from '../model/hold.js';
import { readBytes } from './bytes.js';
import type { Row } from './cells.js';
import { readArrayElements } from './json-array.js';
import { objectMembers } from './json-object.js';
import { LIMITS } from './limits.js';
import { type Line, readLines } from './lines.js';

/** A blank line has no cells. Neither has a misshapen one, whose `problem` says what is wrong with it. */
export interface JsonRow extends Row {
  text: string;
  problem?: string;
}

export interface JsonLines {
  /** Every key in the file, in the order first seen. */
  header: string[];
  /** From the top at each call, with a marked cell for each key of the header. */
  rows(): AsyncIterable<JsonRow[]>;
}

/** Rows are as wide as the header, so a batch is cut to this many cells however sparse the objects are. */
const BATCH_CELLS = 200_000;

/** Comment lines above the first object do not make it CSV. They are misshapen rows, unless the entity skips them. */
export const looksLikeJson = (start: string): boolean =>
  /^\s*(((#|\/\/|```)[^\n]*\n\s*)*\{\s*["}]|\[\s*(\{|\]\s*$))/.test(start);

/** Reads a UTF-8 file with an object on each line, or one array of objects. It takes a pass to find the keys. */
export async function openJsonLines(path: string): Promise<JsonLines> {
  const start = readBytes(path, 4096).toString().trimStart();
  if (/^\{\s*[\r\n]\s*"/.test(start)) {
    throw new Hold({ kind: 'spread-json' });
  }
  const records = () => (start.startsWith('[') ? readArrayElements(path) : readLines(path));
  const header = await findKeys(records());
  const columns = new Map(header.map((key, column) => [key, column]));
  const batchRows = Math.ceil(BATCH_CELLS / (header.length + 1));

  function toRow({ line, text }: Line): JsonRow {
    const members = membersOf(text);
    if (typeof members === 'string') return { line, text, cells: [], ...(text.trim() && { problem: members }) };
    const cells = new Array<string>(header.length);
    for (let at = 0; at < members.length; at += 2) {
      const key = members[at] as string;
      const column = header[at / 2] === key ? at / 2 : (columns.get(key) as number);
      if (cells[column] !== undefined) return { line, text, cells: [], problem: 'the object has the same key twice' };
      cells[column] = members[at + 1] as string;
    }
    for (let column = 0; column < cells.length; column++) cells[column] ??= '';
    return { line, text, cells };
  }

  return {
    header,
    async *rows() {
      for await (const batch of records()) {
        for (let at = 0; at < batch.length; at += batchRows) yield batch.slice(at, at + batchRows).map(toRow);
      }
    },
  };
}

/** The members of the object, or else what is wrong with the text. */
function membersOf(text: string): string[] | string {
  try {
    return objectMembers(text);
  } catch (error) {
    if (error instanceof SyntaxError) return error.message;
    throw error;
  }
}

async function findKeys(records: AsyncIterable<Line[]>): Promise<string[]> {
  const keys: string[] = [];
  const seen = new Set<string>();
  for await (const batch of records) {
    for (const { line, text } of batch) {
      const members = membersOf(text);
      if (typeof members === 'string') continue;
      for (let at = 0; at < members.length; at += 2) {
        const key = members[at] as string;
        if (keys[at / 2] === key || seen.has(key)) continue;
        // A copy, since a slice would keep its whole piece of the file in memory.
        keys.push(structuredClone(key));
        seen.add(keys.at(-1) as string);
        if (keys.length > LIMITS.columns) throw tooManyKeys(line);
      }
    }
  }
  return keys;
}

const tooManyKeys = (line: number) =>
  new Hold({ kind: 'line-over-limit', limit: 'json-keys', most: LIMITS.columns, line });
