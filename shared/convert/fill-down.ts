import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { Hold } from '../model/hold.js';
import type { Place } from '../model/outcome.js';
import { filledDownColumns, isFilled } from '../plan/compile.js';
import { anyOf } from '../plan/sql-readings.js';
import type { Execution } from './execute.js';
import { placeIn, withLines } from './places.js';

/** The places where `fillDown` would reach past a misshapen row, which may be the one that starts a new group. */
export interface BlindFill {
  misshapen: Place;
  filled: Place;
}

export async function findBlindFill(
  session: Session,
  { scan, slots, table }: Execution,
): Promise<BlindFill | undefined> {
  const gaps = filledDownColumns(slots).map((index) => `(${isFilled(`c${index}`)}) IS NOT TRUE`);
  if (gaps.length === 0 || !scan.misshapen?.count) return undefined;
  const rows = `SELECT row_number() OVER () - 1 AS ordinal, ${anyOf(gaps)} AS has_gap FROM ${scan.rows}`;
  const [found] = await session.rows<Record<keyof BlindFill, string>>(`
    SELECT m.line AS misshapen, n.line AS filled
    FROM (SELECT line FROM ${scan.misshapen.rows}) m ASOF JOIN (${withLines(rows, await scan.lines())}) n ON m.line < n.line
    WHERE has_gap ORDER BY misshapen LIMIT 1`);
  const place = (line: string) => placeIn(table.layout, Number(line));
  return found && { misshapen: place(found.misshapen), filled: place(found.filled) };
}

export const fillDownHold = ({ misshapen, filled }: BlindFill, entity: Entity): Hold =>
  new Hold({ kind: 'blind-fill', filled, misshapen, file: entity.file });
