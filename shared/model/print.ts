import { type ColumnType, decimalDigits } from './column.js';

const DAY_MILLISECONDS = 86_400_000;
const DAY_MICROSECONDS = 86_400_000_000n;

/**
 * A value from a `Vector`, spelled as DuckDB's `value::VARCHAR` spells it in UTC.
 * Stored hashes of protected values are made from this text, so it must not change.
 */
export function printValue(value: string | number | bigint, type: ColumnType): string {
  switch (type) {
    case 'string':
      return String(value);
    case 'integer':
      return String(BigInt(value));
    case 'boolean':
      return value ? 'true' : 'false';
    case 'double':
      return printDouble(Number(value));
    case 'date':
      return printDate(Number(value));
    case 'timestamp':
      return printTimestamp(BigInt(value));
    default:
      return printDecimal(BigInt(value), type);
  }
}

const padded = (figure: number | bigint, digits = 2) => String(figure).padStart(digits, '0');

function printDouble(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (value < 0 || Object.is(value, -0)) return `-${printDouble(-value)}`;
  if (value === Number.POSITIVE_INFINITY) return 'inf';
  if (value >= 1e16 || (value > 0 && value < 1e-4)) return value.toExponential().replace(/(?<=[+-])\d$/, '0$&');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function printDate(days: number): string {
  const date = new Date(days * DAY_MILLISECONDS);
  const year = date.getUTCFullYear();
  const rest = `${padded(date.getUTCMonth() + 1)}-${padded(date.getUTCDate())}`;
  return year > 0 ? `${padded(year, 4)}-${rest}` : `${padded(1 - year, 4)}-${rest} (BC)`;
}

function printTimestamp(microseconds: bigint): string {
  const inDay = ((microseconds % DAY_MICROSECONDS) + DAY_MICROSECONDS) % DAY_MICROSECONDS;
  const date = printDate(Number((microseconds - inDay) / DAY_MICROSECONDS));
  const seconds = inDay / 1_000_000n;
  const fraction = `.${padded(inDay % 1_000_000n, 6)}`.replace(/\.?0*$/, '');
  return `${date} ${padded(seconds / 3600n)}:${padded((seconds / 60n) % 60n)}:${padded(seconds % 60n)}${fraction}+00`;
}

function printDecimal(units: bigint, type: ColumnType): string {
  const { precision, scale } = decimalDigits(type) as { precision: number; scale: number };
  if (scale === 0) return String(units);
  // A type with no room for a whole digit gets no zero before the point.
  const digits = padded(units < 0n ? -units : units, Math.min(scale + 1, precision));
  return `${units < 0n ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}
