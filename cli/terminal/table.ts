import { figure } from '../../shared/model/wording.js';
import { screenWidth, write } from './output.js';
import { printable, widthOf } from './text.js';

export interface Heading {
  name: string;
  alignRight?: boolean;
}

const GAP = '  ';
/** Columns are sized to this many rows at a time, so that a table of any length can stream. */
const PAGE_ROWS = 1000;
/** A longer cell pushes its own row along, instead of padding all the others. */
const WIDEST = 120;

interface SizedColumn extends Heading {
  index: number;
  width: number;
}

function lineOf(cells: string[], columns: SizedColumn[]): string {
  const padded = columns.map(({ index, width, alignRight }) => {
    const cell = cells[index] ?? '';
    const padding = ' '.repeat(Math.max(0, width - widthOf(cell)));
    return alignRight ? padding + cell : cell + padding;
  });
  return `${padded.join(GAP).trimEnd()}\n`;
}

function headerOf(columns: SizedColumn[]): string {
  const placed = columns.map((column, index) => ({ ...column, index }));
  const names = columns.map(({ name }) => name);
  const rules = columns.map(({ width }) => '-'.repeat(width));
  return lineOf(names, placed) + lineOf(rules, placed);
}

/** Groups of neighbouring columns that each fit the room. */
function panelsOf(columns: SizedColumn[], room: number): SizedColumn[][] {
  const panels: SizedColumn[][] = [];
  let used = 0;
  for (const column of columns) {
    const panel = panels.at(-1);
    used += GAP.length + column.width;
    if (panel && used <= room) panel.push(column);
    else {
      panels.push([{ ...column, width: Math.min(column.width, room) }]);
      used = column.width;
    }
  }
  return panels;
}

async function* pagesOf(batches: AsyncIterable<string[][]> | Iterable<string[][]>): AsyncIterable<string[][]> {
  let page: string[][] = [];
  for await (const batch of batches) {
    for (const row of batch) {
      if (page.length === PAGE_ROWS) {
        yield page;
        page = [];
      }
      page.push(row.map(printable));
    }
  }
  yield page;
}

/**
 * Prints aligned rows and gives their number. No cell is cut: a table that is wider than the terminal goes on below in
 * further panels, whose rows are numbered.
 */
export async function printTable(
  headings: Heading[],
  batches: AsyncIterable<string[][]> | Iterable<string[][]>,
): Promise<number> {
  const columns = headings.map(({ name, alignRight }, index) => {
    const shown = printable(name);
    return { name: shown, alignRight, index, width: Math.max(1, widthOf(shown)) };
  });
  let count = 0;
  for await (const page of pagesOf(batches)) {
    for (const column of columns) {
      for (const row of page) column.width = Math.max(column.width, Math.min(WIDEST, widthOf(row[column.index] ?? '')));
    }
    let text: string;
    if (panelsOf(columns, screenWidth()).length <= 1) {
      const fitted = panelsOf(columns, screenWidth()).flat();
      text = (count === 0 ? headerOf(fitted) : '') + page.map((row) => lineOf(row, fitted)).join('');
    } else {
      const numbers = { name: '#', alignRight: true, index: columns.length, width: figure(count + page.length).length };
      for (const [index, row] of page.entries()) row[numbers.index] = figure(count + index + 1);
      const panels = panelsOf(columns, screenWidth() - numbers.width - GAP.length).map((panel) => [numbers, ...panel]);
      const blocks = panels.map((panel) => headerOf(panel) + page.map((row) => lineOf(row, panel)).join(''));
      text = (count === 0 ? '' : '\n') + blocks.join('\n');
    }
    count += page.length;
    if (!(await write(text))) break;
  }
  return count;
}
