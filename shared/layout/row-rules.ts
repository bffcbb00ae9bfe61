import { DEFAULT_READ, type Entity, type ReadOptions } from '../dictionary/entity.js';
import { compileRegex } from '../dictionary/regex.js';
import { Hold } from '../model/hold.js';
import { unmarked } from '../readers/cells.js';
import { extentOf, padded, type RowProblem, type SourceRow } from '../readers/source-row.js';
import { type Frame, trimmedCells } from './header.js';
import type { SkipReason } from './layout.js';

/** What an entity's settings say of single rows, whatever the layout. */
export class RowSettings {
  readonly read: ReadOptions;
  readonly trailer?: RegExp;
  private readonly skipRows?: RegExp;

  constructor(readonly entity: Entity | undefined) {
    this.read = entity?.read ?? DEFAULT_READ;
    if (entity?.trailer) this.trailer = compileRegex(entity.trailer.regex);
    if (this.read.skipRows) this.skipRows = compileRegex(this.read.skipRows);
  }

  skipReason(row: SourceRow): SkipReason | undefined {
    if (!row.plain) {
      if (this.read.comment && row.text.startsWith(this.read.comment)) return 'comment';
      if (!row.problem && extentOf(row.cells) === 0) return 'blank';
    }
    return this.skipRows?.test(row.text) ? 'skip-rows' : undefined;
  }

  /** Whether a row is evidence of the layout. */
  counts = (row: SourceRow): boolean => !this.skipReason(row) && !this.trailer?.test(row.text);
}

const MOST_NAMES = 100;

const ABOVE_HEADER: RowProblem = {
  code: 'above-header',
  message: 'the row is above the header but looks like data',
  advice: 'if it is a title, set read.header or read.skipRows',
};

/** What a row is, in a table whose frame is known. */
export class RowRules {
  /** The header's names, where a row of them in another order would put values into the wrong columns. */
  readonly names: Set<string>;

  constructor(
    readonly settings: RowSettings,
    readonly frame: Frame,
    /** Whether rows may leave out trailing empty cells. */
    private readonly pads = settings.read.shortRows === 'pad' || frame.ragged !== undefined,
  ) {
    const names = frame.headerRows.at(-1) ?? [];
    const telling = settings.entity && names.length <= MOST_NAMES && names.every((name) => /\p{L}/u.test(name));
    this.names = new Set(telling && names.length > 1 ? names : []);
  }

  /** Why a row is not data, judged without its neighbours. */
  skipReason(row: SourceRow): SkipReason | 'header' | undefined {
    const { frame } = this;
    if (row.line < frame.dataLine) {
      if (frame.headerLines.includes(row.line)) return 'header';
      return frame.strayLines.includes(row.line) ? undefined : (this.settings.skipReason(row) ?? 'title');
    }
    const reason = this.settings.skipReason(row);
    if (reason || row.plain) return reason;
    if (this.repeatsHeader(row.cells)) return 'repeated-header';
    if (this.reordersHeader(row.cells)) {
      throw new Hold({ kind: 'reordered-header', line: row.line });
    }
    return frame.hashComments && row.text.startsWith('# ') && this.misfit(row) ? 'comment' : undefined;
  }

  misfit(row: SourceRow): RowProblem | undefined {
    const { width, dataLine, header } = this.frame;
    if (row.line < dataLine) return ABOVE_HEADER;
    if (row.plain || row.problem) return row.problem;
    const { cells } = row;
    const count = cells.length > width ? Math.max(extentOf(cells), width) : cells.length;
    if (count === width || (count < width && this.pads)) return undefined;
    const counts = `the row has ${count} ${count === 1 ? 'field' : 'fields'} where ${header ? 'the header has' : 'there should be'} ${width}`;
    return count > width
      ? { code: 'too-many-fields', message: counts }
      : {
          code: 'too-few-fields',
          message: counts,
          advice: 'read.shortRows: pad allows for empty ones left off the end',
        };
  }

  /** Exactly as many as the table has. */
  cellsOf({ cells }: SourceRow): string[] {
    return padded(cells, this.frame.width);
  }

  startsLikeHeader(row: SourceRow): boolean {
    return !row.plain && unmarked(row.cells[0] ?? '').trim() === this.frame.header?.[0];
  }

  private reordersHeader(cells: string[]): boolean {
    const { names } = this;
    if (!names.has(unmarked(cells[0] ?? '').trim()) || extentOf(cells) !== names.size) return false;
    return new Set(trimmedCells(cells).filter((cell) => names.has(cell))).size === names.size;
  }

  private repeatsHeader(cells: string[]): boolean {
    return this.frame.headerRows.some(
      (names) =>
        sameName(cells[names.length - 1], names.at(-1), names.length) &&
        extentOf(cells) === names.length &&
        names.every((name, index) => sameName(cells[index], name, names.length)),
    );
  }
}

/** In a table of one column, a name in other letters is more likely a value. */
function sameName(cell = '', name = '', width: number): boolean {
  if (cell.length < name.length) return false;
  const text = unmarked(cell).trim();
  // Where exports are joined, the next one's byte-order mark keeps its first quote from opening a field.
  const bare = cell.startsWith('\ufeff"') ? text.slice(1, -1) : text;
  return bare === name || (width > 1 && bare.length === name.length && bare.toLowerCase() === name.toLowerCase());
}

/** The letter cases in which a repeat of the header is looked for among rows that are not decoded. */
export const letterCases = (name: string): string[] => [
  ...new Set([
    name,
    name.toUpperCase(),
    name.toLowerCase(),
    name.toLowerCase().replace(/(?<!\p{L})\p{L}/gu, (first) => first.toUpperCase()),
  ]),
];
