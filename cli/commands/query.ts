import { InvalidArgumentError } from 'commander';
import type { AsOf } from '../../shared/delta/snapshot.js';
import { calendarDate, define, dirOption, formatOption, jsonFormatOption, stackOption } from '../define.js';
import { lookAt, type Place } from '../open.js';
import { type Format, printRows } from '../terminal/rows.js';

function versionOrTime(text: string): AsOf {
  if (/^\d+$/.test(text)) return { version: Number(text) };
  const [, day, clock = '00:00', offset = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(?:Z| UTC|([+-]\d\d(?::\d\d)?))?)?$/.exec(text) ?? [];
  const time = day ? Date.parse(`${calendarDate(day)}T${clock}${offset.length === 3 ? `${offset}:00` : offset}`) : NaN;
  if (Number.isNaN(time)) throw new InvalidArgumentError('Give a table version, or a time such as 2024-03-01T06:00Z.');
  return { time };
}

export const query = define('query', 'Run DuckDB SQL over the tables', [
  'query "SELECT store, sum(amount) FROM acme.orders GROUP BY store"',
  'query "FROM acme.orders_rejects" --format csv > rejects.csv',
  'query "SELECT count(*) FROM acme.orders" --as-of 2024-03-01T06:00Z',
])
  .argument('<sql>', 'a query, in quotes; tables are named provider.table')
  .addOption(formatOption())
  .addOption(jsonFormatOption())
  .option('--as-of <version|time>', 'read the tables as they were then; a time with no offset is UTC', versionOrTime)
  .addOption(dirOption())
  .addOption(stackOption())
  .action((sql: string, options: Place & { format: Format; asOf?: AsOf }) =>
    lookAt(options, async ({ runtime }) => {
      const { query } = await import('../../shared/commands/query.js');
      await query(runtime, sql, { asOf: options.asOf }, (rows) => printRows(rows, options.format));
    }),
  );
