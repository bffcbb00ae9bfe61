import type { Skipped } from '../layout/layout.js';
import type { RowSettings } from '../layout/row-settings.js';
import type { Row } from '../readers/cells.js';
import type { SourceRow } from '../readers/source-row.js';

/** The last rows of a table or of a part of it. Plain JSON. */
export interface Tail {
  /** As many as may be a footer or a trailer. `cells` are missing for one that is misshapen. */
  rows: { line: number; span?: number; text: string; cells?: string[] }[];
  /** A trailer counts even if `skipRows` or `comment` also matches it. */
  skippedTrailer?: Pick<SourceRow, 'line' | 'text'>;
}

/** What `skipFooter` and `trailer` take from the end of a table. */
export interface Ending {
  skipped: Skipped[];
  /** The rows of the footer that have as many cells as the table. */
  footer: Row[];
  /** With the named groups of `trailer.regex`. */
  trailer?: { line: number; groups: Record<string, string> };
}

export const tailLength = ({ read, trailer }: RowSettings): number => read.skipFooter + (trailer ? 1 : 0);

export const joinTails = (upper: Tail, lower: Tail, settings: RowSettings): Tail => ({
  rows: tailLength(settings) > 0 ? [...upper.rows, ...lower.rows].slice(-tailLength(settings)) : [],
  skippedTrailer: lower.skippedTrailer ?? upper.skippedTrailer,
});

export function endingOf({ rows, skippedTrailer }: Tail, { read, trailer: pattern }: RowSettings): Ending {
  const footer = rows.slice(Math.max(rows.length - read.skipFooter, 0));
  const last = rows[rows.length - footer.length - 1];
  const matched = [...(last ? [last] : []), ...footer].findLast(({ text }) => pattern?.test(text));
  const trailer = matched ?? (skippedTrailer && skippedTrailer.line > (last?.line ?? 0) ? skippedTrailer : undefined);
  const dropped = last && matched === last ? [last, ...footer] : footer;
  return {
    skipped: dropped.map((row) => ({ ...row, count: row.span ?? 1, reason: row === matched ? 'trailer' : 'footer' })),
    footer: footer.flatMap(({ line, cells }) => (cells && line !== matched?.line ? { line, cells } : [])),
    trailer: trailer && { line: trailer.line, groups: { ...pattern?.exec(trailer.text)?.groups } },
  };
}
