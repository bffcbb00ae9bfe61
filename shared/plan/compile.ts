import { literal } from '../engine/sql.js';
import { SPACES } from '../values/text.js';
import { Layers } from './layers.js';
import type { Program } from './program.js';
import type { Slot } from './slots.js';
import { addExpressions } from './sql-expressions.js';
import { addReadings } from './sql-readings.js';

/**
 * The query of a table's rows after any unpivot, in file order. It has the raw cells `_c0`…, each slot's value and
 * problem, and `_filtered` if there is a `where`. `numbered` adds `_ordinal`, which makes the scan serial.
 */
export function checkedRows(program: Program, rows: string, numbered = false): string {
  const { slots, unpivoted } = program;
  const query = new Layers(cellsQuery(program, rows, numbered));
  const cellSlots = slots.filter((slot) => !slot.expression);
  const isUnpivoted = ({ source }: Slot) => source.kind.startsWith('unpivot');
  addReadings(
    query,
    program,
    cellSlots.filter((slot) => !isUnpivoted(slot)),
  );
  if (unpivoted.length > 0) {
    const places = `unnest([${unpivoted.map(({ index }) => index).join(', ')}]) AS _at`;
    query.add(['unnest(_cells) AS _cell', places], '* EXCLUDE (_cells)');
    query.sql = `SELECT * FROM (${query.sql}) WHERE ${isFilled('_cell')}`;
    addReadings(query, program, cellSlots.filter(isUnpivoted));
  }
  addExpressions(query, program);
  return query.sql;
}

export const filledDownColumns = (slots: Slot[]): number[] =>
  slots.flatMap(({ rules, source }) => (rules.fillDown && source.kind === 'column' ? source.index : []));

export const isFilled = (cell: string) =>
  `CASE WHEN ${cell} BETWEEN '!' AND '~' THEN true ELSE regexp_matches(${cell}, ${literal(`[^${SPACES}]`)}) END`;

function cellsQuery({ width, unpivoted, slots, cellsAbove }: Program, rows: string, numbered: boolean): string {
  const packed = new Set(unpivoted.map(({ index }) => index));
  const columns = Array.from({ length: width }, (_, index) =>
    packed.has(index) ? [] : `c${index} AS _c${index}`,
  ).flat();
  if (packed.size > 0) columns.push(`[${unpivoted.map(({ index }) => `c${index}`).join(', ')}] AS _cells`);
  if (numbered) columns.push('row_number() OVER () - 1 AS _ordinal');
  for (const { id, rules, source } of slots) {
    if (!rules.fillDown || source.kind !== 'column') continue;
    const cell = `c${source.index}`;
    const last = `last_value(CASE WHEN ${isFilled(cell)} THEN ${cell} END IGNORE NULLS) OVER (ROWS UNBOUNDED PRECEDING)`;
    const above = cellsAbove?.[source.index];
    columns.push(`${above === undefined ? last : `coalesce(${last}, ${literal(above)})`} AS _f${id}`);
  }
  return `SELECT ${columns.join(', ')} FROM ${rows}`;
}
