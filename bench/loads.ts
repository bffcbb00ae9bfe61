import type { Input } from './data/cache.js';
import * as inputs from './data/inputs.js';
import { ATTRIBUTES, COLUMNS, COUNTRIES } from './data/orders.js';
import { WIDTHS } from './data/spellings.js';

/** A file, and the entity that takes it. JSON is YAML too. */
export interface Load {
  name: string;
  input(): Promise<Input>;
  entity: object;
}

export const PLAIN = { attributes: ATTRIBUTES };

function withRules(rules: Record<string, object>) {
  const names = new Set([...COLUMNS, ...Object.keys(rules)]);
  return Object.fromEntries([...names].map((name) => [name, { type: ATTRIBUTES[name], ...rules[name] }]));
}

const endOf = (column: number) => WIDTHS.slice(0, column + 1).reduce((sum, width) => sum + Math.abs(width), 0);
const POSITIONS = Object.fromEntries(COLUMNS.map((name, at) => [name, { position: [endOf(at - 1) + 1, endOf(at)] }]));

const RULES = {
  order_id: { required: true, min: 1 },
  customer: { maxLength: 40, nulls: ['unknown'] },
  country: { allowed: COUNTRIES },
  sku: { pattern: '^[A-Z]-[0-9]{5}$' },
  status: { map: { void: 'cancelled', paid: 'open' }, allowed: ['shipped', 'open', 'returned', 'cancelled'] },
  ordered_on: { min: '2020-01-01', max: '2030-12-31' },
  shipped_at: { default: '2099-01-01 00:00:00', nulls: ['-'] },
  quantity: { min: 1, max: 999 },
  list_total: { type: 'decimal(16,2)', expression: 'quantity * amount' },
};
const where = "country <> 'XX'";

const EXPRESSIONS = {
  list_total: RULES.list_total,
  net: { type: 'decimal(12,2)', expression: 'round(amount / 1.19, 2)' },
  market: { type: 'string', expression: "lower(country) || '-' || left(sku, 1)" },
  days_to_ship: { type: 'integer', expression: "date_diff('day', ordered_on, shipped_at::date)" },
  size: { type: 'string', expression: "CASE WHEN weight_kg > 20 THEN 'heavy' ELSE 'light' END" },
};

const load = (name: string, input: Load['input'], entity: object = {}): Load => ({
  name,
  input,
  entity: { ...PLAIN, ...entity },
});

export const clean = load('clean', inputs.clean);
export const small = load('small', inputs.small);
export const tenfold = load('tenfold', inputs.tenfold);
export const german = load('german', inputs.german);
export const titled = load('title', inputs.titled);
export const totalled = load('totals', inputs.totalled);
export const subtotalled = load('subtotals', inputs.subtotalled);
export const quoted = load('quoted', inputs.quoted);
export const badValues = load('bad_values', inputs.badValues, { badRows: 'reject' });
export const badRows = load('bad_rows', inputs.badRows, { badRows: 'reject' });
export const allHeld = load('all_held', inputs.allBad, { badRows: 'hold' });
export const allRejected = load('all_rejected', inputs.allBad, { badRows: 'reject', maxBadRows: '100%' });
export const gzipped = load('gzip', inputs.gzipped);
export const windows1252 = load('windows_1252', inputs.windows1252, { read: { encoding: 'windows-1252' } });
export const fixedWidth = load('fixed_width', inputs.fixedWidth, { attributes: withRules(POSITIONS) });
export const rules = load('rules', inputs.clean, { attributes: withRules(RULES), where });
export const expressions = load('expressions', inputs.clean, { attributes: withRules(EXPRESSIONS), where });
export const jsonLines = load('json_lines', inputs.jsonLines);
export const crlf = load('crlf', inputs.crlf);
export const dayFirst = load('day_first', inputs.dayFirst);
export const timeZone = load('time_zone', inputs.localTimes, { read: { timeZone: 'Europe/Berlin' } });
export const offsets = load('offsets', inputs.offsets);
export const freeText = load('free_text', inputs.freeText, { attributes: { ...ATTRIBUTES, note: 'string' } });
export const uuids = load('uuids', inputs.uuids, {
  attributes: { ...ATTRIBUTES, order_id: 'string', customer_id: 'string' },
});
export const xlsx = load('xlsx', inputs.xlsx);
export const millionXlsx = load('million_xlsx', inputs.millionXlsx);
export const mergeBase = load('merge', inputs.mergeBase, { attributes: withRules({ order_id: { key: true } }) });

const sideBySide = (names: string[]) => ({
  attributes: Object.fromEntries(names.map((name) => [name, ATTRIBUTES[name.replace(/_\d+$/, '')]])),
});

export const wide = load('wide', inputs.wide, sideBySide(inputs.WIDE_COLUMNS));
export const sparse = load('sparse', inputs.sparse, sideBySide(inputs.SPARSE_COLUMNS));

export const unpivot = load('unpivot', inputs.pivoted, {
  attributes: { customer_id: 'integer', country: 'string', sku: 'string', sold_on: 'date', quantity: 'integer' },
  unpivot: { columns: 'dates', name: 'sold_on', value: 'quantity' },
});
