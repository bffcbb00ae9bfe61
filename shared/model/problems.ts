import { type ColumnType, decimalDigits } from './column.js';
import { State } from './vector.js';
import { counted, listed, quoted } from './wording.js';

/** Why a row as a whole is bad. */
export interface RowProblem {
  code: string;
  /** Fit to send to the provider. */
  message: string;
  /** A setting that would let the row through. It is not for the provider. */
  advice?: string;
}

/** A problem as the terminal and the rejects table give it. */
export const withAdvice = ({ message, advice }: Pick<RowProblem, 'message' | 'advice'>): string =>
  advice ? `${message} (${advice})` : message;

/** The settings of an attribute that the wording of its problems draws on. */
interface Rules {
  name: string;
  type: ColumnType;
  key?: boolean;
  formats?: string[];
  allowed?: string[];
  pattern?: string;
  maxLength?: number;
  min?: string;
  max?: string;
  impliedDecimals?: number;
  protect?: 'hash' | 'redact';
}

interface Zoned {
  timeZone: string;
}

/** Why a cell is bad, with all that it takes to say so. Make one with `cellProblem`. */
export interface CellProblem extends Zoned {
  code: ProblemCode;
  rules: Rules;
  /** Missing if the value comes from no column of the file. */
  header?: string;
  /** Trimmed, and as it may be shown. */
  value?: string;
  /** Set for a day such as 31 February, which no change to the dictionary would let load. */
  isImpossibleDate?: boolean;
}

/** Leaves out the attribute's other settings, which may name protected values. */
export function cellProblem(
  code: ProblemCode,
  { name, type, key, formats, allowed, pattern, maxLength, min, max, impliedDecimals, protect }: Rules,
  { timeZone }: Zoned,
  cell: Pick<CellProblem, 'header' | 'value' | 'isImpossibleDate'>,
): CellProblem {
  const rules = { name, type, key, formats, pattern, maxLength, min, max, impliedDecimals, protect };
  return { code, rules: protect ? rules : { ...rules, allowed }, timeZone, ...cell };
}

interface Wording {
  /** Follows the value, and is fit to send to the provider. */
  fault: string;
  /** A change to the dictionary that would let such a value load. */
  remedy?: string;
}

const REBUILDS = 'a table with rows then needs landfall rebuild';

const isDate = ({ type }: Rules) => type === 'date' || type === 'timestamp';

const WORDINGS = {
  'not-a-number': ({ name, impliedDecimals }) => ({
    fault: impliedDecimals ? 'is not a number written without a decimal mark' : 'is not a number',
    remedy: `list the value under nulls or map of ${name}`,
  }),
  'too-many-decimals': ({ name, type }) => ({
    fault:
      type === 'integer'
        ? 'is not a whole number'
        : `has more than ${counted(decimalDigits(type)?.scale ?? 6, 'decimal place')}`,
    remedy:
      type === 'timestamp'
        ? `set round on ${name}`
        : `set round on ${name}, or give it a type with more decimals (${REBUILDS})`,
  }),
  'out-of-range': (rules) =>
    isDate(rules)
      ? { fault: 'is outside the years 1 to 9999' }
      : { fault: `is too large for the type ${rules.type}`, remedy: `widen the type of ${rules.name} (${REBUILDS})` },
  'other-style': (rules) =>
    isDate(rules)
      ? { fault: 'has its day and month in another order than expected', remedy: 'check read.dateOrder' }
      : { fault: 'has another decimal mark than expected', remedy: 'check read.decimal' },
  'two-readings': (rules) => ({
    fault: 'reads two ways',
    remedy: `set ${isDate(rules) ? 'read.dateOrder' : 'read.decimal'}, or cast the result in the expression of ${rules.name}`,
  }),
  'other-currency': () => ({ fault: 'is in another currency than the rest of its column' }),
  'not-a-date': ({ name, type, formats }) => ({
    fault: `is not a valid ${type === 'date' ? 'date' : 'date and time'}${formats ? ` of the form ${listed(formats, 'or')}` : ''}`,
    remedy: formats
      ? `add its spelling to the formats of ${name}`
      : `list all spellings of ${name} as its formats (excel reads serial numbers)`,
  }),
  'has-time': ({ name }) => ({
    fault: 'has a time of day, where only a date is expected',
    remedy: `make ${name} a timestamp (${REBUILDS})`,
  }),
  'skipped-time': (_, { timeZone }) => ({
    fault: `is a time that the clocks of ${timeZone} skipped`,
    remedy: 'check read.timeZone',
  }),
  'repeated-time': (_, { timeZone }) => ({
    fault: `is a time that the clocks of ${timeZone} showed twice, so it needs an offset`,
    remedy: 'check read.timeZone',
  }),
  'not-a-boolean': ({ name }) => ({ fault: 'is neither true nor false', remedy: `add it to the map of ${name}` }),
  'error-cell': () => ({ fault: 'is an error, or a formula with no stored result' }),
  required: ({ name, key }) => ({
    fault: 'is empty, but a value is required',
    remedy: key ? undefined : `give ${name} a default`,
  }),
  'not-allowed': ({ name, allowed = [], protect }) => ({
    fault: protect ? 'is not an allowed value' : `is not one of ${listed(allowed.map(quoted), 'or')}`,
    remedy: `add it to allowed or map of ${name}`,
  }),
  'below-min': ({ name, min }) => ({ fault: `is below the minimum of ${min}`, remedy: `lower the min of ${name}` }),
  'above-max': ({ name, max }) => ({ fault: `is above the maximum of ${max}`, remedy: `raise the max of ${name}` }),
  'pattern-mismatch': ({ name, pattern }) => ({
    fault: `does not match the pattern ${pattern}`,
    remedy: `change the pattern of ${name}`,
  }),
  'too-long': ({ name, maxLength = 0 }) => ({
    fault: `is longer than ${counted(maxLength, 'character')}`,
    remedy: `raise the maxLength of ${name}`,
  }),
  'expression-failed': ({ name }) => ({
    fault: 'cannot be computed from this row',
    remedy: `change the expression of ${name}`,
  }),
} satisfies Record<string, (rules: Rules, options: Zoned) => Wording>;

export type ProblemCode = keyof typeof WORDINGS;

export const wordingOf = (code: ProblemCode, rules: Rules, options: Zoned): Wording => WORDINGS[code](rules, options);

const PROBLEM_CODES = Object.keys(WORDINGS) as ProblemCode[];

/** A problem as the state of a row in a Vector. */
export const stateOf = (code: ProblemCode): number => State.null + 1 + PROBLEM_CODES.indexOf(code);

export const problemOf = (state: number): ProblemCode => PROBLEM_CODES[state - State.null - 1] as ProblemCode;
