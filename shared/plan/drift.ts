import type { Entity } from '../dictionary/entity.js';
import type { Layout } from '../layout/layout.js';
import { Hold } from '../model/errors.js';
import type { Drift } from '../model/outcome.js';
import { HEALS, listed, quoted } from '../model/wording.js';
import type { Field, FileColumn, Plan } from './plan.js';
import { suggestAliases } from './suggestions.js';

const missingFields = (plan: Plan): Field[] => plan.fields.filter(({ source }) => source.kind === 'missing');

export function driftOf(plans: Plan[], entity: Entity): Drift {
  const missing = [...new Set(plans.flatMap((plan) => missingFields(plan).map(({ name }) => name)))];
  const unknown = [...new Set(plans.flatMap((plan) => plan.unknown.map(({ header }) => header)))];
  const suggestions = suggestAliases(
    entity.attributes.filter(({ name }) => missing.includes(name)),
    unknown,
  );
  return { missing, unknown, ...(suggestions.length > 0 && { suggestions }) };
}

/** Why a table's columns keep it from loading, if they do. */
export function mappingHold(layout: Layout, plan: Plan, entity: Entity): Hold | undefined {
  const subject = layout.sheet ? `sheet ${quoted(layout.sheet.name)}` : 'it';
  return (
    duplicateHold(subject, plan, entity) ?? missingHold(subject, plan, entity) ?? unknownHold(subject, plan, entity)
  );
}

const headersOf = (columns: FileColumn[]): string => listed(columns.map(({ header }) => quoted(header)));

function duplicateHold(subject: string, plan: Plan, entity: Entity): Hold | undefined {
  const origins = new Map<string, string>();
  const described = ({ header, index }: FileColumn) => `${quoted(header)} (column ${index + 1})`;
  const claims = [
    ...plan.fields.map(({ name, source }) => ({
      // Readers of a table take Amount and amount for one column.
      target: `the table's column ${name.toLowerCase()}`,
      origin: source.kind === 'column' ? described(source) : `the attribute ${name}`,
    })),
    ...plan.unpivoted.map((column) => ({
      target: `the rows for ${JSON.stringify(column.header)}`,
      origin: described(column),
    })),
  ];
  for (const { target, origin } of claims) {
    const earlier = origins.get(target);
    if (earlier) {
      return new Hold(
        'duplicate-column',
        `${subject} has two sources for ${target}: ${earlier} and ${origin}. Ask the provider to rename or remove one, ` +
          `or tell them apart with aliases or patterns in ${entity.file}.`,
      );
    }
    origins.set(target, origin);
  }
  return undefined;
}

/** Why nulls cannot stand in for a missing column. */
interface Reason {
  why: string;
  /** What would let them. */
  otherwise?: string;
  /** What would find the column, where an alias would not. */
  instead?: string;
}

function reasonToHold(field: Field, plan: Plan, entity: Entity): Reason | undefined {
  const { unpivot, missingColumns, newColumns } = entity;
  const wouldStillHold = newColumns === 'hold' && plan.unknown.length > 0;
  const fill = `set missingColumns to fill${wouldStillHold ? ' and declare the new columns' : ''}`;
  if (unpivot && [unpivot.name, unpivot.value].includes(field.name)) {
    const instead =
      unpivot.columns === 'dates'
        ? `give ${unpivot.name} the formats of the headers (such as %b-%y for Jan-24)`
        : 'change unpivot.columns';
    return { why: `since no header fits unpivot.columns (${unpivot.columns})`, instead };
  }
  if (field.key) return { why: 'which is part of the key' };
  if (field.required) return { why: 'which is required' };
  if (field.protect && plan.unknown.length > 0 && (newColumns === 'add' || newColumns === 'rescue')) {
    return { why: 'which is protected, and might be stored in the clear under another name' };
  }
  if (missingColumns === 'hold') return { why: 'and missingColumns is hold', otherwise: fill };
  if (missingColumns === 'fill') return undefined;
  if (plan.unknown.length > 0) return { why: 'which may have been renamed', otherwise: fill };
  return entity.load === 'merge'
    ? { why: 'and a merge would put nulls over earlier values', otherwise: fill }
    : undefined;
}

function missingHold(subject: string, plan: Plan, entity: Entity): Hold | undefined {
  const missing = missingFields(plan);
  const reasons = missing.flatMap((field) => {
    const reason = reasonToHold(field, plan, entity);
    return reason ? [{ name: field.name, ...reason }] : [];
  });
  const first = reasons.find(({ otherwise }) => !otherwise) ?? reasons[0];
  if (!first) return undefined;
  const others = missing.map(({ name }) => name).filter((name) => name !== first.name);
  const aliases = (driftOf([plan], entity).suggestions ?? []).map(
    ({ header, attribute }) => `${quoted(header)} to the aliases of ${attribute}`,
  );
  const finding = first.instead ?? `add ${aliases.length > 0 ? listed(aliases) : 'the right header as an alias'}`;
  const changes = [plan.unknown.length > 0 && finding, first.otherwise].filter(Boolean).join(', or ');
  return new Hold(
    'missing-column',
    `${subject} has no column for ${first.name}, ${first.why}.` +
      (others.length > 0 ? ` Also missing: ${listed(others)}.` : '') +
      (plan.unknown.length > 0 ? ` Headers that match nothing: ${headersOf(plan.unknown)}.` : '') +
      ` Ask the provider for the column${changes ? `, or in ${entity.file} ${changes}; ${HEALS}` : '.'}`,
  );
}

function unknownHold(subject: string, plan: Plan, entity: Entity): Hold | undefined {
  if (entity.newColumns !== 'hold' || plan.unknown.length === 0) return undefined;
  return new Hold(
    'unknown-column',
    `${subject} has columns that the dictionary does not know: ${headersOf(plan.unknown)}. Declare them as attributes, ` +
      `exclude them with a pattern, or change newColumns in ${entity.file}; ${HEALS}`,
  );
}
