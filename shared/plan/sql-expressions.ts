import { identifier, literal } from '../engine/sql.js';
import { CELL_MARKS } from '../readers/cells.js';
import { familyOf } from '../values/reader.js';
import { withInput } from './expression-text.js';
import type { Layers } from './layers.js';
import type { Program } from './program.js';
import { inputsOf, isCondition, type Slot } from './slots.js';
import { addReadings, anyOf, failureClauses, isSpoilt, isUnreadable } from './sql-readings.js';
import { problemColumn, protectedValue, valueColumn } from './sql-values.js';

/** Expressions go in rounds, each after all that it reads. */
export function addExpressions(query: Layers, program: Program): void {
  let waiting = program.slots.filter((slot) => slot.expression);
  while (waiting.length > 0) {
    const pending = new Set(waiting);
    const ready = waiting.filter((slot) => !inputsOf(slot, program.slots).some((input) => pending.has(input)));
    // One name means one thing in a round, so a field that reads its own column goes alone, as do those that see secrets.
    const view = (slot: Slot) =>
      slot.input && slot.expression?.reads.includes(slot.rules.name) ? slot : seesSecrets(slot);
    const [first] = ready;
    if (!first) throw new Error('the expressions depend on each other');
    const round = ready.filter((slot) => view(slot) === view(first));
    addRound(query, program, round);
    waiting = waiting.filter((slot) => !round.includes(slot));
  }
}

const seesSecrets = (slot: Slot) => isCondition(slot) || Boolean(slot.rules.protect);

function addRound(query: Layers, program: Program, round: Slot[]): void {
  const names = new Map([['_asset_date', `DATE ${literal(program.assetDate)}`]]);
  for (const slot of round) {
    for (const input of inputsOf(slot, program.slots).filter(({ rules }) =>
      slot.expression?.reads.includes(rules.name),
    )) {
      names.set(identifier(input.rules.name), seesSecrets(slot) ? valueColumn(input) : protectedValue(input));
    }
  }
  query.add([...names].map(([name, value]) => `${value} AS ${name}`));
  const results = round.flatMap((slot) => {
    const sql = withInput(slot.expression?.sql ?? '', slot.input ? valueColumn(slot.input) : '');
    // The struct tells a failure, which makes it null, from a result that is null.
    return [`TRY({'v': (${sql}\n)}) AS _u${slot.id}`, `${isSpoilt(inputsOf(slot, program.slots))} AS _b${slot.id}`];
  });
  query.add(results, `* EXCLUDE (${[...names.keys()].join(', ')})`);
  query.add(round.map((slot) => `${usableResult(slot)} AS _r${slot.id}`));
  query.add(
    round.flatMap((slot) =>
      isCondition(slot) ? conditionColumns(slot, program) : `${resultText(slot)} AS _t${slot.id}`,
    ),
  );
  addReadings(
    query,
    program,
    round.filter((slot) => !isCondition(slot)),
  );
}

/** Past this, a double no longer has every whole number. */
const MOST_EXACT_DOUBLE = '9007199254740992';

/** Makes a failure of a division by zero, and of a double that has lost digits which its attribute would seem to have. */
function usableResult({ id, rules }: Slot): string {
  const size = `abs(try_cast(_u${id}.v AS DOUBLE))`;
  const isExact = familyOf(rules.type) === 'number' && rules.type !== 'double';
  const isUsable = isExact ? `${size} < ${MOST_EXACT_DOUBLE}` : `isfinite(${size})`;
  return `CASE WHEN typeof(_u${id}.v) <> 'DOUBLE' OR (${isUsable}) IS NOT FALSE THEN _u${id} END`;
}

function conditionColumns(slot: Slot, program: Program): string[] {
  const result = `_r${slot.id}.v`;
  const problem = `CASE ${failureClauses(slot).join(' ')} END AS ${problemColumn(slot)}`;
  if (slot.role === 'deleteWhen')
    return [problem, `coalesce(${result} AND NOT _b${slot.id}, false) AS ${valueColumn(slot)}`];
  // A value that only breaks a rule can still rule its row out. One that could not be read decides nothing.
  const unknown = inputsOf(slot, program.slots).flatMap((input) => [
    isUnreadable(input, program),
    ...(input.expression ? [`_b${input.id}`, `_r${input.id} IS NULL`] : []),
  ]);
  const filtered = `NOT ${anyOf([...unknown, `_r${slot.id} IS NULL`])} AND NOT coalesce(${result}, _b${slot.id})`;
  return [problem, `${filtered} AS _filtered`];
}

/** An expression's result as a cell, so that it is stored exactly or is bad by the same rules as any other. */
function resultText({ id, rules }: Slot): string {
  const [result, type] = [`_r${id}.v`, `typeof(_r${id}.v)`];
  if (rules.type === 'string') return `${result}::VARCHAR`;
  const { text, date, number } = CELL_MARKS;
  const mark = `CASE WHEN ${type} = 'VARCHAR' THEN '${text}' WHEN ${type} = 'DATE' OR prefix(${type}, 'TIMESTAMP') THEN '${date}' ELSE '${number}' END`;
  // Division gives a double, whose digits past the 15th are noise: 3.3 / 3 is 1.1.
  const double = `try_cast(${result} AS DOUBLE)`;
  const rounded = `CASE WHEN ${type} = 'DOUBLE' AND abs(${double}) < 1e12 THEN printf('%.15g', ${double}) ELSE ${result}::VARCHAR END`;
  return `(${mark}) || ${rules.type === 'double' ? `${result}::VARCHAR` : rounded}`;
}
