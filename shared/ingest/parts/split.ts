import type { Search, Stretch } from './boundaries.js';
import type { Workers } from './jobs.js';
import { type Load, type Span, spansOf } from './load.js';
import type { Opened } from './open.js';
import type { Part } from './part.js';

/** What has been found in a span, by where its first row was taken to start. Undefined where nothing could be read. */
type Found = Map<number, Stretch | undefined>;

/**
 * Cuts a file between rows. Only a reading from the top can tell a line end from a line break in quotes, so each
 * worker guesses where its first row starts. A guess is proved if the rows before it end there, and else made again.
 */
export async function splitIntoParts(load: Load, workers: Workers, opened: Opened): Promise<Part[]> {
  const { rows } = opened;
  const spans = spansOf(load, rows.end).map((span) => ({ span, found: new Map() as Found }));
  let searches = spans.map(({ span, found }, index) => {
    const search: Search =
      index === 0 ? { ...span, start: rows.start, exact: true, line: 1 } : { ...span, exact: false };
    return { found, search };
  });
  for (;;) {
    const stretches = await workers.map(
      'findStretch',
      opened,
      searches.map(({ search }) => search),
    );
    for (const [index, { found, search }] of searches.entries()) {
      const stretch = stretches[index];
      if (stretch || search.exact) found.set(stretch?.start ?? search.start, stretch);
    }
    const chain = link(spans, rows.start);
    if (chain.searches.length === 0) return withLongEnd(chain.proved);
    searches = chain.searches;
  }
}

/** Follows the stretches from the top. Past a gap it goes on by guesses, so that one round can close many gaps. */
function link(spans: { span: Span; found: Found }[], top: number) {
  const proved: (Stretch & { line: number })[] = [];
  const searches: { found: Found; search: Search }[] = [];
  let at: number | undefined = top;
  let line = 1;
  for (const { span, found } of spans) {
    if (at !== undefined && at >= span.end) continue;
    const stretch: Stretch | undefined = at === undefined ? undefined : found.get(at);
    const isProved = searches.length === 0;
    if (stretch && isProved) {
      proved.push({ ...stretch, line });
      line += stretch.lines;
    } else if (at !== undefined && (isProved || !found.has(at))) {
      searches.push({ found, search: { start: at, end: span.end, exact: true, line: isProved ? line : undefined } });
    }
    at = (stretch ?? [...found.values()].findLast(Boolean))?.end;
  }
  return { proved, searches };
}

/** The last part has to have all the rows that may be a footer, a trailer or totals. */
function withLongEnd(stretches: (Stretch & { line: number })[]): Part[] {
  const last = Math.max(
    0,
    stretches.findLastIndex(({ isLong }) => isLong),
  );
  const fileEnd = stretches.at(-1)?.end ?? 0;
  return stretches.slice(0, last + 1).map(({ start, end, line }, index) => ({
    start,
    end: index === last ? fileEnd : end,
    line,
    isLast: index === last,
  }));
}
