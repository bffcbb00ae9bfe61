import { createHash } from 'node:crypto';
import { literal, sqlType } from '../engine/sql.js';
import type { ColumnType } from '../model/column.js';
import { UsageError } from '../model/errors.js';
import type { ProblemCode } from '../model/problems.js';
import { LOCAL_TIME, type Reading, type ValueReader } from '../values/reader.js';
import type { Slot } from './slots.js';

/** The names of a slot's columns. No attribute starts with `_`. */
export const valueColumn = ({ id }: Slot): string => `_v${id}`;
export const problemColumn = ({ id }: Slot): string => `_e${id}`;
export const answerColumn = ({ id }: Slot): string => `_a${id}`;

/**
 * A reading as it goes back to SQL. For text, that is the value. For other types it is text to cast, `#` for null, or
 * a problem's code, which alone starts in lower case.
 */
export function answerFor(reading: Reading, type: ColumnType): string | null {
  if (type === 'string') return typeof reading === 'string' ? reading : null;
  return typeof reading === 'string' ? reading.toUpperCase() : (reading?.problem ?? '#');
}

export function castExact(text: string, type: ColumnType): string {
  // A cast to TIMESTAMPTZ goes through ICU, at three times the cost.
  if (type === 'timestamp') return `make_timestamptz(epoch_us(try_cast(${text} AS TIMESTAMP)))`;
  return `try_cast(${text} AS ${sqlType(type)})`;
}

/** A value that the dictionary gives, as SQL of the reader's type. */
export function constant(text: string, reader: ValueReader): string {
  const { name, type } = reader.rules;
  const reading = reader.constant(text);
  if (typeof reading !== 'string') throw new UsageError(`"${text}" is not a value of ${name}'s type, ${type}`);
  if (type === 'string') return literal(reading);
  if (!reading.startsWith(LOCAL_TIME)) return castExact(literal(reading), type);
  return `timezone(${literal(reader.options.timeZone)}, TIMESTAMP ${literal(reading.slice(1))})`;
}

/** The WHEN clauses of the slot's checks on its value, each giving a problem's code. */
export function checksOf(slot: Slot): string[] {
  const { key, required, allowed, min, max, pattern, maxLength, type } = slot.rules;
  const value = valueColumn(slot);
  const text = type === 'string' ? value : `${value}::VARCHAR`;
  const given = (written: string) => constant(written, slot.reader);
  const failures: [ProblemCode, string | false | undefined][] = [
    ['required', (key || required) && `${value} IS NULL`],
    [
      'not-allowed',
      allowed && (allowed.length > 0 ? `${value} NOT IN (${allowed.map(given).join(', ')})` : `${value} IS NOT NULL`),
    ],
    ['below-min', min !== undefined && `${value} < ${given(min)}`],
    ['above-max', max !== undefined && `${value} > ${given(max)}`],
    ['pattern-mismatch', pattern !== undefined && `NOT regexp_matches(${text}, ${literal(pattern)})`],
    ['too-long', maxLength !== undefined && `length(${text}) > ${maxLength}`],
  ];
  return failures.flatMap(([code, test]) => (test ? `WHEN ${test} THEN '${code}'` : []));
}

const SHA_256_BLOCK = 64;

/** Statements that give a session the two padded keys of HMAC, so that no query, and no error that quotes one, has them. */
export function hashKeyStatements(key: Buffer): string {
  const block = Buffer.alloc(SHA_256_BLOCK);
  (key.length > SHA_256_BLOCK ? createHash('sha256').update(key).digest() : key).copy(block);
  const padded = (pad: number) => `unhex('${Buffer.from(block.map((byte) => byte ^ pad)).toString('hex')}')`;
  return `SET VARIABLE inner_key = ${padded(0x36)}; SET VARIABLE outer_key = ${padded(0x5c)}`;
}

/** The slot's value as the table may hold it. */
export function protectedValue(slot: Slot): string {
  const value = valueColumn(slot);
  if (slot.rules.protect === 'redact') return `CASE WHEN ${value} IS NOT NULL THEN '[redacted]' END`;
  if (slot.rules.protect !== 'hash') return value;
  const inner = `sha256(getvariable('inner_key') || encode(${value}::VARCHAR))`;
  return `sha256(getvariable('outer_key') || unhex(${inner}))`;
}
