import * as z from 'zod';
import { likelyName, suggestion } from './names.js';
import type { KeyPath, Report } from './problems.js';

type Schema = z.core.$ZodType;

const KINDS: Record<string, string> = {
  string: 'text; put it in quotes if it starts with { or [',
  boolean: 'true or false',
  array: 'a list, such as [a, b]',
  object: 'keys with values, such as { key: value }',
  map: 'keys with values, such as { key: value }',
};

const OTHER_TOOLS_KEYS = new Map(
  Object.entries({
    columns: 'attributes',
    fields: 'attributes',
    schema: 'attributes',
    sep: 'delimiter',
    separator: 'delimiter',
    enum: 'allowed',
  }),
);

function explain(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined) return 'is missing';
  if (issue.code === 'invalid_type' && issue.expected === 'map' && Array.isArray(issue.input)) {
    return 'must be keys with values, not a list: write "name: value" lines with no dashes';
  }
  if (issue.code === 'invalid_type') return `must be ${KINDS[issue.expected] ?? issue.expected}`;
  if (issue.code !== 'invalid_value') return undefined;
  const choices = issue.values.map(String).map((choice) => (choice.length === 1 ? `"${choice}"` : choice));
  return `"${issue.input}" is not a choice${suggestion(String(issue.input), choices)}`;
}

/** Each place in a schema that has known keys; `*` stands for any name or index. */
function* sections(schema: Schema, path: string[] = []): Generator<{ path: string[]; keys: string[] }> {
  if (schema instanceof z.ZodOptional) yield* sections(schema.unwrap(), path);
  else if (schema instanceof z.ZodPipe) yield* sections(schema.out, path);
  else if (schema instanceof z.ZodArray) yield* sections(schema.element, [...path, '*']);
  else if (schema instanceof z.ZodMap) yield* sections(schema.valueType, [...path, '*']);
  else if (schema instanceof z.ZodObject) {
    yield { path, keys: Object.keys(schema.shape) };
    for (const [key, inner] of Object.entries(schema.shape)) yield* sections(inner, [...path, key]);
  }
}

function unknownKey(schema: Schema, path: KeyPath, key: string): string {
  const all = [...sections(schema)];
  const isHere = (steps: string[]) =>
    steps.length === path.length && steps.every((step, index) => step === '*' || step === path[index]);
  const keys = all.find((section) => isHere(section.path))?.keys ?? [];
  const usual = OTHER_TOOLS_KEYS.get(key.toLowerCase());
  if (usual && keys.includes(usual)) return `unknown key; did you mean ${usual}?`;
  const home = all.find((section) => section.keys.includes(key))?.path;
  if (!home || likelyName(key, keys)) return `unknown key${suggestion(key, keys)}`;
  const place = home.length > 0 ? `under ${home.join('.').replaceAll('.*', '')}` : 'at the top level';
  return `unknown key here; it belongs ${place}`;
}

/** The settings, or undefined after reporting all that is wrong with their form. */
export function validate<Settings>(
  schema: z.ZodType<Settings>,
  content: unknown,
  report: Report,
): Settings | undefined {
  const result = schema.safeParse(content, { error: explain });
  for (const issue of result.error?.issues ?? []) {
    const path = issue.path as KeyPath;
    if (issue.code !== 'unrecognized_keys') report(path, issue.message);
    else for (const key of issue.keys) report([...path, key], unknownKey(schema, path, key));
  }
  return result.data;
}
