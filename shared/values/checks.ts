import { Bytes, TextIndex } from '../model/bytes.js';
import { UsageError } from '../model/errors.js';
import { type ProblemCode, stateOf } from '../model/problems.js';
import { State, type Vector } from '../model/vector.js';
import { isValue, type Value, type ValueReader } from './reader.js';

/** A value that the dictionary gives, in the reader's type. */
export function constantOf(text: string, reader: ValueReader): Value {
  const reading = reader.constant(text);
  if (isValue(reading)) return reading;
  throw new UsageError(`"${text}" is not a value of ${reader.rules.name}'s type, ${reader.rules.type}`);
}

/** RE2 takes time in proportion to the text, whatever the pattern. Throws if the pattern is not valid. */
export async function compilePattern(source: string): Promise<{ test(text: string): boolean }> {
  return (await import('re2js')).RE2JS.compile(source);
}

/** Whether a row's value breaks a rule. */
type Test = (vector: Vector, row: number) => boolean;

const MOST_VERDICTS = 131_072;
const LONGEST_REMEMBERED = 64;

/** Gives a vector's rows their default, and notes in `problems` the first rule that each breaks. Says if any does. */
export type Checks = (vector: Vector, count: number, problems: Uint8Array, skipped?: Uint8Array) => boolean;

/** Nothing for an attribute that has no default and no rule. */
export async function checksOf(reader: ValueReader): Promise<Checks | undefined> {
  const { key, required, allowed, min, max, pattern, maxLength, default: fallback } = reader.rules;
  const given = (text: string) => constantOf(text, reader);
  const all: [ProblemCode, Test | false | undefined][] = [
    ['not-allowed', allowed && isNotAmong(allowed.map(given))],
    ['below-min', min !== undefined && isPast(given(min), -1)],
    ['above-max', max !== undefined && isPast(given(max), 1)],
    ['pattern-mismatch', pattern !== undefined && mismatches(await compilePattern(pattern))],
    ['too-long', maxLength !== undefined && isLongerThan(maxLength)],
  ];
  const tests = all.flatMap(([code, test]) => (test ? { problem: stateOf(code), test } : []));
  const value = fallback === undefined ? undefined : given(fallback);
  const missing = key || required ? stateOf('required') : 0;
  if (tests.length === 0 && value === undefined && !missing) return undefined;

  return (vector, count, problems, skipped) => {
    const { states } = vector;
    const range = typeof value === 'string' ? [vector.bytes.addText(value), vector.bytes.used] : [];
    let isBroken = false;
    for (let row = 0; row < count && (missing || value !== undefined); row++) {
      if (states[row] !== State.null || skipped?.[row]) continue;
      if (typeof value === 'string') vector.setRange(row, range[0] as number, range[1] as number);
      else if (value !== undefined) vector.setNumber(row, value);
      else [problems[row], isBroken] = [missing, true];
    }
    for (const { problem, test } of tests) {
      for (let row = 0; row < count; row++) {
        if (states[row] === State.value && problems[row] === 0 && test(vector, row))
          [problems[row], isBroken] = [problem, true];
      }
    }
    return isBroken;
  };
}

function isNotAmong(values: Value[]): Test {
  const [index, bytes] = [new TextIndex(), new Bytes()];
  for (const value of values) if (typeof value === 'string') index.add(bytes, bytes.addText(value), bytes.used);
  const nearest = new Set(values.map(Number));
  const exact = new Set(values.map((value) => (typeof value === 'bigint' ? value : undefined)));
  return (vector, row) => {
    const { starts, ends, hashes, numbers } = vector;
    if (vector.isText) return index.find(vector.bytes, starts[row] as number, ends[row] as number, hashes[row]) < 0;
    if (!nearest.has(numbers[row] as number)) return true;
    return Math.abs(numbers[row] as number) >= 2 ** 53 && !exact.has(undefined) && !exact.has(BigInt(vector.get(row)));
  };
}

function isPast(limit: Value, side: 1 | -1): Test {
  const nearest = Number(limit);
  return (vector, row) => {
    const value = vector.numbers[row] as number;
    if (value !== nearest) return side * value > side * nearest;
    return side > 0 ? vector.get(row) > limit : vector.get(row) < limit;
  };
}

function mismatches(pattern: { test(text: string): boolean }): Test {
  const index = new TextIndex();
  const verdicts = new Uint8Array(MOST_VERDICTS);
  return ({ bytes, starts, ends, hashes }, row) => {
    const [start, end] = [starts[row] as number, ends[row] as number];
    if (end - start > LONGEST_REMEMBERED) return !pattern.test(bytes.text(start, end));
    if (index.count === MOST_VERDICTS) index.clear();
    const known = index.count;
    const id = index.add(bytes, start, end, hashes[row]);
    if (id === known) verdicts[id] = pattern.test(bytes.text(start, end)) ? 0 : 1;
    return verdicts[id] === 1;
  };
}

/** In code points. */
function isLongerThan(most: number): Test {
  return ({ bytes, starts, ends }, row) => {
    let length = (ends[row] as number) - (starts[row] as number);
    for (let at = starts[row] as number; length > most && at < (ends[row] as number); at++) {
      if (((bytes.buffer[at] as number) & 0xc0) === 0x80) length--;
    }
    return length > most;
  };
}
