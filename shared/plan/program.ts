import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';
import type { TextTable } from '../layout/layout.js';
import { CELL_MARKS, unmarked } from '../readers/cells.js';
import { PLAIN_STYLE, type Style } from '../values/reader.js';
import { type Choice, clueIn, type Evidence, needsGuess } from '../values/styles.js';
import type { FileColumn, Plan } from './plan.js';
import { quickSpelling } from './quick.js';
import { type Slot, slotsOf } from './slots.js';
import type { Spelling } from './spelling.js';
import { headerSpelling } from './sql-unpivot.js';
import { answerFor } from './sql-values.js';

/** How a slot's text is read in one pass over one table. */
interface SlotReading {
  quick?: Spelling;
  /** The SQL that gives the full reading's answer for a cell. */
  answer(cell: string): string;
}

/** A plan made ready for one table of one asset. */
export interface Program {
  width: number;
  unpivoted: FileColumn[];
  slots: Slot[];
  readingOf(slot: Slot): SlotReading;
  variables: Map<string, string>;
  assetDate: string;
  cellsAbove?: Record<number, string>;
}

/** One table of an asset, with its plan. */
export interface PlannedTable {
  table: TextTable;
  plan: Plan;
  slots: Slot[];
  /** The values of the mask's and the sheet's variables. */
  variables: Map<string, string>;
  assetDate: string;
  /** For a part of a large file: by column, the cell that `fillDown` brings from the parts above. */
  cellsAbove?: Record<number, string>;
}

export function plannedTable(
  table: TextTable,
  plan: Plan,
  entity: Entity,
  asset: { date: string; captures: Record<string, string> },
): PlannedTable {
  const variables = new Map(Object.entries({ ...asset.captures, ...table.layout.sheet?.variables }));
  // Routing has read {date} already, by the mask's own spelling.
  const dated = plan.fields.some(
    ({ name, type, formats }) => name === 'date' && !formats && (type === 'date' || type === 'timestamp'),
  );
  if (dated && variables.get('date') === asset.captures.date) variables.set('date', asset.date);
  return {
    table,
    plan,
    slots: slotsOf(plan, entity, table.layout.markedCells, asset.date),
    variables,
    assetDate: asset.date,
  };
}

/** The file's columns that a slot reads. */
export function columnsOf({ source, expression }: Slot, plan: Plan): number[] {
  if (expression) return [];
  if (source.kind === 'column') return [source.index];
  return source.kind === 'unpivot-value' ? plan.unpivoted.map(({ index }) => index) : [];
}

/** How DuckDB prints results of each type, where that is not as a number. */
const RESULT_SAMPLES = new Map([
  ['DATE', [`${CELL_MARKS.date}2024-01-31`]],
  ['TIMESTAMP', [`${CELL_MARKS.date}2024-01-31 10:00:00`]],
  ['TIMESTAMP WITH TIME ZONE', [`${CELL_MARKS.date}2024-01-31 10:00:00+00`]],
  ['BOOLEAN', [`${CELL_MARKS.number}true`, `${CELL_MARKS.number}false`]],
]);

/** The first cells of a slot that are not empty. */
export function sampleOf(slot: Slot, { table, plan, variables }: PlannedTable, most: number): string[] {
  const { source, expression, rules } = slot;
  if (expression && rules.type === 'string') return [];
  if (expression) return RESULT_SAMPLES.get(expression.resultType) ?? [`${CELL_MARKS.number}1`];
  if (source.kind === 'variable') return [variables.get(source.name) ?? ''];
  if (source.kind === 'unpivot-name') return plan.unpivoted.slice(0, most).map(({ header }) => header);
  const columns = columnsOf(slot, plan);
  const found: string[] = [];
  for (const { cells } of table.sample) {
    for (const index of columns) {
      const cell = cells[index];
      if (cell && found.push(cell) >= most) return found;
    }
  }
  return found;
}

const SPELLING_SAMPLE = 64;
const REMEMBERED_CELLS = 4096;
const NO_STYLE_READS = new Set<string | null>(['not-a-number', 'not-a-date', '#']);

/** Readies a table for SQL under the chosen styles. Cells that miss the quick path add their clues to `evidence`. */
export function programFor(
  session: Session,
  planned: PlannedTable,
  choices: Map<string, Choice>,
  evidence?: Evidence,
): Program {
  const { table, plan, slots, variables, assetDate, cellsAbove } = planned;
  const readings = new Map<Slot, SlotReading>();

  const makeReading = (slot: Slot): SlotReading => {
    const { reader, source, expression, role } = slot;
    const choice = expression || !reader.family ? undefined : choices.get(slot.rules.name);
    const { decimal = PLAIN_STYLE.decimal, dateOrder: order = PLAIN_STYLE.order } = reader.options;
    const style: Style = choice?.style ?? { decimal, order };
    const answers = new Map<string, string | null>();
    const answerTo = (cell: string) => {
      let answer = answers.get(cell);
      if (answer === undefined) {
        const text = role === 'rescued' && table.layout.markedCells ? unmarked(cell) : cell;
        const isGuess = expression && needsGuess(text, reader, table.layout);
        answer = answerFor(isGuess ? { problem: 'two-readings' } : reader.read(text, style), slot.rules.type);
        if (choice && !NO_STYLE_READS.has(answer)) evidence?.add(clueIn(cell, reader));
        if (answers.size >= REMEMBERED_CELLS) answers.clear();
        answers.set(cell, answer);
      }
      return answer;
    };
    if (!expression && (source.kind === 'variable' || source.kind === 'missing')) {
      const answer = answerTo(sampleOf(slot, planned, 1)[0] ?? '');
      return { answer: () => (answer === null ? 'NULL::VARCHAR' : literal(answer)) };
    }
    const quick =
      source.kind === 'unpivot-name' && !expression
        ? headerSpelling(plan.unpivoted, slot.rules.type, answerTo)
        : quickSpelling(
            sampleOf(slot, planned, SPELLING_SAMPLE),
            reader,
            choice?.settled === false ? undefined : style,
          );
    return { quick, answer: session.callable((cell) => answerTo(cell ?? '')) };
  };
  const readingOf = (slot: Slot) => {
    const reading = readings.get(slot) ?? makeReading(slot);
    readings.set(slot, reading);
    return reading;
  };
  return { width: table.layout.width, unpivoted: plan.unpivoted, slots, readingOf, variables, assetDate, cellsAbove };
}
