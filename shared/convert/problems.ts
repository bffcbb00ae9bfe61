import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import type { Place, Problem } from '../model/outcome.js';
import { type CellProblem, cellProblem, type ProblemCode, type RowProblem, wordingOf } from '../model/problems.js';
import { protectsAny } from '../plan/columns.js';
import type { Slot } from '../plan/slots.js';
import { type BadCells, findBadCells } from './bad-cells.js';
import type { Execution, Tally } from './execute.js';
import { columnOf, headerOf, placeIn, placeOf, withLines } from './places.js';

/** A table after its pass, with its bad rows found. */
export interface Examined extends Execution {
  bad?: BadCells;
}

/** A problem with what a hold's message needs beside it. */
export interface Finding extends Problem {
  /** Where it first occurs: the table, then the line. */
  rank: [number, number];
  /** Its first occurrence, in full. */
  first: { place: Place } & (CellProblem | RowProblem);
}

const EXAMPLES = 5;
const LONGEST_EXAMPLE = 200;

export function slotOf({ slots }: Execution, id: number): Slot {
  const slot = slots[id];
  if (!slot) throw new Error(`no slot ${id}`);
  return slot;
}

/** For the provider, where the value itself stands beside it. */
export const causeText = (code: ProblemCode, { rules, reader }: Slot): string =>
  `The value ${wordingOf(code, rules, reader.options).fault}.`;

/** Every problem of the tables, counted by column and cause, in the order in which they first occur. */
export async function findProblems(session: Session, tables: Examined[], entity: Entity): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [index, table] of tables.entries()) {
    findings.push(
      ...(await cellProblems(session, table, index, entity)),
      ...(await shapeProblems(session, table, index, entity)),
    );
  }
  return mergeFindings(findings);
}

/** Those of one column and cause must be in file order. */
export function mergeFindings(findings: Finding[]): Finding[] {
  const merged = new Map<string, Finding>();
  for (const finding of findings) {
    const key = JSON.stringify([finding.attribute, finding.code]);
    const earlier = merged.get(key);
    const examples = [...(earlier?.examples ?? []), ...finding.examples].slice(0, EXAMPLES);
    merged.set(key, { ...(earlier ?? finding), count: (earlier?.count ?? 0) + finding.count, examples });
  }
  return [...merged.values()].sort((a, b) => a.rank[0] - b.rank[0] || a.rank[1] - b.rank[1]);
}

interface Example {
  slot: number;
  code: ProblemCode;
  line: string;
  place: number | null;
  value: string | null;
}

async function examplesIn(session: Session, bad: BadCells | undefined): Promise<Example[]> {
  if (!bad) return [];
  const firsts = `
    SELECT slot, code, unnest(firsts, recursive := true) FROM (
      SELECT p.slot, p.code, min_by({'n': n, 'ordinal': ordinal, 'place': place, 'value': p.value[:${LONGEST_EXAMPLE}]}, n, ${EXAMPLES}) AS firsts
      FROM (SELECT n, ordinal, place, unnest(problems) AS p FROM ${bad.rows}) GROUP BY ALL)`;
  return session.rows<Example>(`${withLines(firsts, bad.lines)} ORDER BY n`);
}

const examplesOf = (cause: Tally['causes'][number], examples: Example[]) =>
  examples.filter(({ slot, code }) => slot === cause.slot && code === cause.code);

/** No format makes a date of 31 February, whose spelling reads well with other figures. */
const isImpossibleDate = (text: string, { reader }: Slot): boolean =>
  reader.moment(
    text.replace(/\d+/g, (figures) => (figures.length === 4 ? '2001' : figures.length > 2 ? figures : '01')),
    'dmy',
  ) !== undefined;

async function cellProblems(session: Session, examined: Examined, index: number, entity: Entity): Promise<Finding[]> {
  const { bad, tally, plan, table } = examined;
  const early = await examplesIn(session, bad);
  // Of a held file only the first bad rows are at hand, and some causes may come later.
  const causes = tally.causes.filter((cause) => examplesOf(cause, early).length < Math.min(cause.count, EXAMPLES));
  const late =
    causes.length > 0 ? await examplesIn(session, await findBadCells(session, examined, entity, { causes })) : [];
  return tally.causes.map((cause) => {
    const { slot: id, code, count } = cause;
    const slot = slotOf(examined, id);
    const own = examplesOf(cause, causes.includes(cause) ? late : early);
    const shown = own.map(({ line, place, value }) => ({
      place: placeOf(table.layout, Number(line), columnOf(slot, place)),
      value,
    }));
    const header = headerOf(slot, plan, own[0]?.place);
    const { name } = slot.rules;
    const value = shown[0]?.value?.trim();
    const cell = { header, value, isImpossibleDate: code === 'not-a-date' && isImpossibleDate(value ?? '', slot) };
    return {
      attribute: name,
      header: slot.source.kind === 'column' ? slot.source.header : null,
      code,
      message: causeText(code, slot),
      count,
      examples: shown,
      rank: [index, Number(own[0]?.line)],
      first: {
        place: placeIn(table.layout, Number(own[0]?.line), columnOf(slot, own[0]?.place)),
        ...cellProblem(code, slot.rules, slot.reader.options, cell),
      },
    };
  });
}

async function shapeProblems(
  session: Session,
  { scan, table }: Examined,
  index: number,
  entity: Entity,
): Promise<Finding[]> {
  if (!scan.misshapen?.count) return [];
  const raw = protectsAny(entity) ? 'NULL::VARCHAR' : `raw[:${LONGEST_EXAMPLE}]`;
  const groups = await session.rows<{
    code: string;
    count: string;
    firsts: { line: string; message: string; advice: string | null; raw: string | null }[];
  }>(`
    SELECT code, count(*) AS count, min_by({'line': line, 'message': message, 'advice': advice, 'raw': ${raw}}, line, ${EXAMPLES}) AS firsts
    FROM ${scan.misshapen.rows} GROUP BY code`);
  return groups.map(({ code, count, firsts }) => {
    const examples = firsts.map(({ line, raw: value }) => ({ place: placeOf(table.layout, Number(line)), value }));
    const problem = { code, message: firsts[0]?.message ?? '', advice: firsts[0]?.advice ?? undefined };
    return {
      attribute: null,
      header: null,
      ...problem,
      count: Number(count),
      examples,
      rank: [index, Number(firsts[0]?.line)],
      first: { place: placeIn(table.layout, Number(firsts[0]?.line)), ...problem },
    };
  });
}
