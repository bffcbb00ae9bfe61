import { headerKey } from '../model/names.js';
import { type Row, unmarked } from '../readers/cells.js';
import { isBlankCell, type RowProblem, type SourceRow } from '../readers/source-row.js';
import { agreement, type CellKind, columnKinds, commonest, kindOf } from './cell-kinds.js';
import { filledIn } from './header-guess.js';
import type { RowRules } from './row-rules.js';

export const NOTE: RowProblem = {
  code: 'below-table',
  message: 'the row looks like a note below the table',
  advice: 'read.skipFooter or read.skipRows can leave it out',
};

export const secondTable = (line: number): RowProblem => ({
  code: 'second-table',
  message: `another table seems to start on line ${line} (each table needs a file or a sheet of its own)`,
});

/** Such a note needs no gap above it. */
export const isMarkedNote = ({ text }: SourceRow): boolean => /^[\s,;"]*([*†]|\p{L}+:\s|end of )/iu.test(text);

/** Knows what people put under a table: notes, and other tables. */
export class BelowTable {
  private readonly kinds: CellKind[];
  private readonly usuallyFilled: number;
  private readonly names: Set<string>;

  constructor(
    private readonly rules: RowRules,
    sample: Row[],
  ) {
    const rows = sample.map(({ cells }) => cells);
    this.kinds = columnKinds(rows.slice(0, 20));
    this.usuallyFilled = commonest(rows.map(filledIn).toReversed());
    this.names = new Set(rules.frame.header?.filter((name) => kindOf(name) === 'text').map(headerKey));
  }

  /** One phrase, in a table whose rows have more. With no entity, notes are shown like any other row. */
  isNote({ cells }: SourceRow): boolean {
    if (!this.rules.settings.entity || filledIn(cells) !== 1 || this.usuallyFilled < 2) return false;
    const text = unmarked(cells.find((cell) => !isBlankCell(cell)) ?? '').trim();
    return kindOf(text) === 'text' && /^[*†]|:|\S+\s+\S+\s+\S/.test(text);
  }

  /** Labels where the table has values: with some of the header's names or, after a gap, with any. */
  isAnotherHeader({ cells }: SourceRow, afterGap: boolean): boolean {
    const { agree, differ } = agreement(cells, this.kinds);
    if (agree > 0 || (!afterGap && !this.names.has(headerKey(unmarked(cells[0] ?? ''))))) return false;
    const keys = new Set(cells.map((cell) => headerKey(unmarked(cell))).filter(Boolean));
    const shared = Array.from(keys).filter((key) => this.names.has(key)).length;
    // With no entity, the header of a table of text may itself be data.
    if (differ === 0 && !this.rules.settings.entity) return false;
    if (shared > 1 && (afterGap || 2 * shared > keys.size)) return true;
    const distinct = keys.size > 1 && keys.size === filledIn(cells);
    return afterGap && distinct && differ > 1 && this.rules.settings.entity !== undefined;
  }
}
