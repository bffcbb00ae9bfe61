import { DAY_MS } from '../dictionary/calendar.js';
import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';

/** A time zone's changes of clocks, in milliseconds. `offsets[i]` holds until `changes[i]`. Plain JSON. */
export interface ZoneRules {
  changes: number[];
  offsets: number[];
}

/** No zone changed its clocks before the first year. From `regular` on, all do so by the calendar alone. */
const YEARS = { first: 1840, regular: 2101, end: 2130 };
/** No two changes were this close. */
const STEP_MS = 4 * DAY_MS;
const END_OF_RULES = Date.UTC(YEARS.end - 1);

const loaded = new Map<string, ZoneRules>();

/** The rules are DuckDB's. Node has its own, of another year, and expressions and queries must not disagree with a load. */
export async function loadZone(session: Session, name: string): Promise<ZoneRules> {
  const known = loaded.get(name);
  if (known) return known;
  const offset = (ms: string) => `epoch_ms(timezone(${literal(name)}, make_timestamptz(${ms} * 1000))) - ${ms}`;
  /** The steps within these spans at whose end the offset is another. */
  const search = (starts: number[], span: number, step: number) =>
    session.rows<{ start: string; before: string; after: string }>(`
      SELECT ms - ${step} AS start, lag(ahead) OVER (PARTITION BY origin ORDER BY ms) AS before, ahead AS after
      FROM (SELECT origin, origin + n AS ms, ${offset('(origin + n)')} AS ahead
        FROM unnest([${starts}]::BIGINT[]) a(origin), generate_series(0, ${span}, ${step}) b(n))
      QUALIFY before <> after ORDER BY ms`);
  const first = Date.UTC(YEARS.first);
  let [starts, span] = [[first], Date.UTC(YEARS.end) - first];
  let found: Awaited<ReturnType<typeof search>> = [];
  for (const step of [STEP_MS, STEP_MS / 16, 3_600_000, 300_000, 15_000, 1000]) {
    found = await search(starts, span, step);
    [starts, span] = [found.map(({ start }) => Number(start)), step];
  }
  const [earliest] = await session.rows<{ ahead: string }>(`SELECT ${offset(`(${first})::BIGINT`)} AS ahead`);
  const rules = {
    changes: starts.map((start) => start + span),
    offsets: [earliest?.ahead, ...found.map(({ after }) => after)].map(Number),
  };
  loaded.set(name, rules);
  return rules;
}

/** Times are what the zone's clocks show, and offsets are east of UTC, both in milliseconds. */
export class Zone {
  constructor(private readonly rules: ZoneRules) {}

  offsetAt(wallClock: number): number | 'skipped-time' | 'repeated-time' {
    const { changes, offsets } = this.rules;
    const clock = wallClock < END_OF_RULES ? wallClock : inRegularYear(wallClock);
    const period = this.periodOf(clock);
    const offset = offsets[period] as number;
    if (period > 0 && clock - offset < (changes[period - 1] as number)) return 'skipped-time';
    const showsAgain =
      period < changes.length && clock - (offsets[period + 1] as number) >= (changes[period] as number);
    return showsAgain ? 'repeated-time' : offset;
  }

  /** Takes a skipped time by the clocks before the change, and a repeated one by those after it. */
  offsetNear(wallClock: number): number {
    const offset = this.offsetAt(wallClock);
    return typeof offset === 'number'
      ? offset
      : this.offsetNear(wallClock + (offset === 'skipped-time' ? -1 : 1) * DAY_MS);
  }

  /** The first period whose clocks had not yet passed this time when it ended. */
  private periodOf(clock: number): number {
    const { changes, offsets } = this.rules;
    let low = 0;
    let high = changes.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (clock - (offsets[middle] as number) < (changes[middle] as number)) high = middle;
      else low = middle + 1;
    }
    return low;
  }
}

/** The same time in a year that has the same calendar, and that the rules cover. */
function inRegularYear(clock: number): number {
  const calendarOf = (year: number) => `${new Date(Date.UTC(year)).getUTCDay()} ${Date.UTC(year + 1) - Date.UTC(year)}`;
  const year = new Date(clock).getUTCFullYear();
  let regular = YEARS.regular;
  while (calendarOf(regular) !== calendarOf(year)) regular++;
  return clock - Date.UTC(year) + Date.UTC(regular);
}
