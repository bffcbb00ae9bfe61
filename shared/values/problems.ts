import type { ReadOptions } from '../dictionary/entity.js';
import { decimalDigits } from '../model/column.js';
import { counted, listed, quoted } from '../model/wording.js';
import type { Rules } from '../plan/plan.js';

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
} satisfies Record<string, (rules: Rules, options: ReadOptions) => Wording>;

export type ProblemCode = keyof typeof WORDINGS;

export const wordingOf = (code: ProblemCode, rules: Rules, options: ReadOptions): Wording =>
  WORDINGS[code](rules, options);
