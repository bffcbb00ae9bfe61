import { DEFAULT_READ, type Unpivot } from '../dictionary/entity.js';
import { matchGlob } from '../dictionary/mask.js';
import { headerKey, snakeCase } from '../model/names.js';
import { readByFormat } from '../values/date-formats.js';
import { DATE_ORDERS, readMoment } from '../values/dates.js';
import type { FileColumn } from './plan.js';

const MONTH_FORMATS = ['%b %Y', '%b-%Y', '%Y-%m', '%m/%Y'];

export function isDateHeader(header: string, formats?: string[]): boolean {
  const { centuryStart } = DEFAULT_READ;
  return (
    DATE_ORDERS.some((order) => !formats && readMoment(header, order, centuryStart)) ||
    (formats ?? []).some((format) => readByFormat(header, format, centuryStart))
  );
}

const matchesHeader = (glob: string, header: string): boolean =>
  matchGlob(glob, header) || matchGlob(glob, snakeCase(header));

/** Picks the columns that become rows, and the formats by which their headers are read. */
export function chooseUnpivoted(
  unpivot: Unpivot,
  unclaimed: FileColumn[],
  declared: string[] | undefined,
): { columns: FileColumn[]; formats?: string[] } {
  const isExcepted = (header: string) =>
    unpivot.except.some((name) => matchesHeader(name, header) || headerKey(name) === headerKey(header));
  const open = unclaimed.filter(({ header }) => !isExcepted(header));
  if (unpivot.columns === 'rest') return { columns: open, formats: declared };
  if (unpivot.columns !== 'dates') {
    return { columns: open.filter(({ header }) => matchesHeader(unpivot.columns, header)), formats: declared };
  }
  const dated = (formats?: string[]) => ({
    columns: open.filter(({ header }) => isDateHeader(header, formats)),
    formats,
  });
  // A workbook's date cells come as ISO text, whatever the formats say.
  const days = dated(declared && [...declared, '%Y-%m-%d']);
  // Among days, a month would be a subtotal.
  return days.columns.length > 0 || declared ? days : dated(MONTH_FORMATS);
}
