import { DAY_MS } from '../dictionary/calendar.js';
import { literal } from '../engine/sql.js';
import { LOCAL_TIME } from '../values/reader.js';

// Only DuckDB applies time zones. Node has rules of its own, of another year, and one column must not mix the two.

const DAY_MICROS = DAY_MS * 1000;

/** The zone's offsets, in microseconds, a day before and a day after its clocks show a TIMESTAMP. */
export function offsetsAround(clock: string, zone: string): string[] {
  return [-DAY_MICROS, DAY_MICROS].map((shift) => {
    const micros = `epoch_us(${clock}) + ${shift}`;
    return `(${micros} - epoch_us(timezone(${literal(zone)}, make_timestamp(${micros}))))`;
  });
}

/** Turns a reading that is a local time into one in UTC, or into a problem's code. Others stay as they are. */
export function inUtc(reading: string, zone: string): string {
  const clock = `try_cast(${reading}[2:] AS TIMESTAMP)`;
  const [early, late] = offsetsAround(clock, zone).map((offset) => `epoch_us(${clock}) - ${offset}`);
  const shows = (micros?: string) => `timezone(${literal(zone)}, make_timestamptz(${micros})) = ${clock}`;
  const instant = `make_timestamp(epoch_us(timezone(${literal(zone)}, ${clock})))`;
  return `CASE
    WHEN NOT prefix(${reading}, '${LOCAL_TIME}') OR ${reading} IS NULL THEN ${reading}
    WHEN year(${instant}) NOT BETWEEN 1 AND 9999 THEN 'out-of-range'
    WHEN ${early} = ${late} THEN ${instant}::VARCHAR
    WHEN ${shows(early)} AND ${shows(late)} THEN 'repeated-time'
    WHEN ${shows(early)} OR ${shows(late)} THEN ${instant}::VARCHAR
    ELSE 'skipped-time' END`;
}
