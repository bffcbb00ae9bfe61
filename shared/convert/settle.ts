import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';
import { columnsOf, type PlannedTable, sampleOf } from '../plan/program.js';
import type { Slot } from '../plan/slots.js';
import type { Family } from '../values/reader.js';
import { type Choice, type Clue, chooseStyles, clueIn, Evidence, presumesPoint } from '../values/styles.js';
import { ambiguityHold, type FindCell, findCell } from './ambiguity.js';

/** The passes over a table's rows that settling its styles may take. Other workers make those of a large file. */
export interface Lookups {
  survey(table: PlannedTable, family: Family): Promise<Clue[]>;
  find: FindCell;
}

export const lookupsIn = (session: Session): Lookups => ({
  survey: (table, family) => surveyCells(session, table, family),
  find: (table, column, cell) => findCell(session, table, column, cell),
});

const styledSlots = ({ slots }: PlannedTable) => slots.filter(({ expression, reader }) => !expression && reader.family);

/** Enough cells to guess from, where one of them shows the style. */
const FIRST_CELLS = 32;

/**
 * Runs `pass` under the styles that the whole file bears out. They are guessed from the sample, and the pass itself
 * proves them: a cell that speaks for another style misses the quick path, and so leaves a clue. Only where the sample
 * leaves doubt, or the pass raises some, is the file surveyed. Throws an `ambiguous-values` hold if doubt remains.
 */
export async function withSettledStyles<T>(
  tables: PlannedTable[],
  entity: Entity,
  lookups: Lookups,
  pass: (choices: Map<string, Choice>, evidence: Evidence) => Promise<T>,
): Promise<T> {
  const columns = new Map(
    tables
      .flatMap(styledSlots)
      .flatMap(({ rules, reader }) => (reader.family ? [[rules.name, reader.family] as const] : [])),
  );
  const presumePoint = tables.every(({ table }) => presumesPoint(table.layout));
  const evidence = new Evidence();
  const choose = () => chooseStyles(columns, evidence, { options: entity.read, presumePoint });
  const addSamples = (most: number, wanted: (slot: Slot) => boolean) => {
    for (const table of tables) {
      for (const slot of styledSlots(table).filter(wanted)) {
        const cells = sampleOf(slot, table, slot.source.kind === 'unpivot-name' ? Number.POSITIVE_INFINITY : most);
        for (const cell of new Set(cells)) evidence.add(clueIn(cell, slot.reader));
      }
    }
  };
  addSamples(FIRST_CELLS, () => true);
  const guessed = choose();
  addSamples(10_000, ({ rules }) => guessed.get(rules.name)?.ambiguity !== undefined);

  const surveyed = new Set<Family>();
  let last: { choices: Map<string, Choice>; result: T } | undefined;
  for (;;) {
    const choices = choose();
    const changed = ([column, now]: [string, Choice]) =>
      last !== undefined && overturns(now, last.choices.get(column), evidence.of(column).length);
    const doubted = [...choices].find(
      (entry) => !surveyed.has(entry[1].family) && (entry[1].ambiguity || entry[1].contested || changed(entry)),
    );
    if (doubted) {
      surveyed.add(doubted[1].family);
      for (const table of tables) await survey(lookups, table, doubted[1].family, evidence);
      continue;
    }
    for (const [column, choice] of choices)
      if (choice.ambiguity) throw await ambiguityHold(lookups.find, tables, entity, column, choice);
    if (last && ![...choices].some(changed)) return last.result;
    last = { choices, result: await pass(choices, evidence) };
  }
}

function overturns(now: Choice, before: Choice | undefined, clues: number): boolean {
  // With no style shown, the quick path took only cells that need none; with no clue, so did the full reading.
  if (!before || (!before.settled && clues === 0)) return false;
  const [a, b] = [now.style, before.style];
  const otherCurrency = a.currency !== b.currency && (b.currency !== undefined || now.contested);
  return a.decimal !== b.decimal || a.order !== b.order || otherCurrency || (before.settled && !now.settled);
}

/** Cells that agree in this much give the same clue, so only one of them need be read. */
const LIKENESS: Record<Family, string> = {
  number: `translate(cell, '23456789', '11111111')`,
  date: `coalesce(nullif(regexp_extract(cell, ${literal(String.raw`^\D*\d+\D+\d+\D+\d+`)}), ''), cell)`,
};

const slotsOfFamily = (planned: PlannedTable, family: Family) =>
  styledSlots(planned).filter(({ reader }) => reader.family === family);

/** Counts the clues of every cell of a family's columns. */
async function survey(lookups: Lookups, planned: PlannedTable, family: Family, evidence: Evidence): Promise<void> {
  const slots = slotsOfFamily(planned, family);
  for (const slot of slots.filter((each) => columnsOf(each, planned.plan).length === 0)) {
    for (const cell of sampleOf(slot, planned, Number.POSITIVE_INFINITY)) evidence.add(clueIn(cell, slot.reader, 1));
  }
  for (const clue of await lookups.survey(planned, family)) evidence.add(clue);
}

export async function surveyCells(session: Session, planned: PlannedTable, family: Family): Promise<Clue[]> {
  const slots = slotsOfFamily(planned, family);
  const cells = slots.flatMap((slot) => columnsOf(slot, planned.plan).map((index) => ({ slot, index })));
  if (cells.length === 0) return [];
  return planned.table.read(async ({ rows }) => {
    const clues = new Evidence();
    const note = session.callable((text) => {
      const [id, count, cell] = JSON.parse(text ?? '') as [number, number, string];
      const slot = planned.slots[id];
      if (slot) clues.add(clueIn(cell, slot.reader, count));
      return null;
    });
    // The least and the greatest of a group, since either may be a spelling of null or have a bad time.
    await session.run(`
      SELECT count(${note('json_array(slot, cells, least)::VARCHAR')}), count(${note('json_array(slot, 0, greatest)::VARCHAR')}) FROM (
        SELECT slot, count(*) AS cells, min(cell) AS least, max(cell) AS greatest FROM (
          SELECT unnest([${cells.map(({ slot }) => slot.id)}]) AS slot, unnest([${cells.map(({ index }) => `c${index}`)}]) AS cell FROM ${rows}
        ) WHERE cell IS NOT NULL GROUP BY slot, ${LIKENESS[family]})`);
    return slots.flatMap(({ rules }) => clues.of(rules.name));
  });
}
