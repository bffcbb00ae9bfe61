import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';
import type { Layout, TextTable } from '../layout/layout.js';
import { CELL_MARKS } from '../readers/cells.js';
import { Profile } from './profile.js';

/** One table of one sample, with a profile of each column. */
export interface Sample {
  layout: Layout;
  profiles: Profile[];
}

/** Eight digits could be a date. */
const PLAIN_NUMBER = literal(`${CELL_MARKS.number}?-?[1-9](\\d{0,6}|\\d{8,})(\\.\\d+)?`);
const CLOCK = literal(':[0-5]\\d:[0-5]\\d');

/** Cells of one shape say the same of their column's type, so a million of them come back as a few. */
const SHAPE = `
  CASE WHEN regexp_full_match(cell, ${PLAIN_NUMBER}) THEN concat_ws(chr(0), strpos(cell, '.'), strlen(cell), strpos(cell, '-'), ascii(cell) = 1)
  ELSE regexp_replace(cell, ${CLOCK}, ':') END`;

export async function eachValue(session: Session, query: string, take: (row: unknown[]) => void): Promise<void> {
  for await (const rows of (await session.connection.stream(query)).yieldRows()) rows.forEach(take);
}

export async function profileTable(session: Session, table: TextTable): Promise<Sample> {
  const { layout, sample } = table;
  const profiles = Array.from({ length: layout.width }, (_, index) => {
    const found = new Profile(layout.markedCells);
    for (const { cells } of sample) found.add(cells[index] ?? '');
    return found;
  });
  const open = profiles.flatMap(({ isText }, index) => (isText ? [] : index));
  // Even with no column left open, the whole file is read, for its encoding.
  const columns = open.length > 0 ? open : [0];
  await table.read(({ rows }) =>
    session.run(`
      CREATE OR REPLACE TEMP TABLE cells AS
      SELECT place, max(cell)
      FROM (SELECT unnest([${columns}]) AS place, unnest([${columns.map((index) => `c${index}`)}]) AS cell FROM ${rows})
      WHERE cell IS NOT NULL
      GROUP BY place, ${SHAPE}`),
  );
  await eachValue(session, 'FROM cells', ([place, cell]) => profiles[place as number]?.add(cell as string));
  return { layout, profiles };
}
