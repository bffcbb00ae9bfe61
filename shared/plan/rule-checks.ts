import type { Entity } from '../dictionary/entity.js';
import { messageOf } from '../model/errors.js';
import { compilePattern, constantOf } from '../values/checks.js';
import { formatPattern, isSerialFormat } from '../values/date-formats.js';
import { ValueReader } from '../values/reader.js';

export interface EntityProblem {
  /** The keys that lead to the setting in the entity's YAML. */
  path: (string | number)[];
  message: string;
}

/** DuckDB's message without its class, and without the query that it quotes. */
export const firstLine = (error: unknown): string =>
  messageOf(error)
    .replace(/^[\w ]+ Error: /, '')
    .split('\n')[0] ?? '';

/** Formats that cannot be read by, patterns that are not RE2, and values that are not of their attribute's type. */
export async function ruleProblems(entity: Entity): Promise<EntityProblem[]> {
  const problems: EntityProblem[] = [];
  const check = async (path: EntityProblem['path'], test: () => unknown) => {
    try {
      await test();
    } catch (error) {
      problems.push({ path, message: firstLine(error) });
    }
  };
  const checkFormats = (path: EntityProblem['path'], formats: string[] = []) =>
    check([...path, 'formats'], () => formats.filter((format) => !isSerialFormat(format)).map(formatPattern));

  for (const [index, { formats }] of entity.patterns.entries()) await checkFormats(['patterns', index], formats);
  for (const attribute of entity.attributes) {
    const { name, formats, pattern, min, max, allowed = [], map = {} } = attribute;
    const path = ['attributes', name];
    await checkFormats(path, formats);
    if (pattern !== undefined) await check([...path, 'pattern'], () => compilePattern(pattern));
    const reader = new ValueReader(attribute, entity.read);
    const given = { default: [attribute.default], min: [min], max: [max], allowed, map: Object.values(map) };
    for (const [key, texts] of Object.entries(given)) {
      await check([...path, key], () => texts.map((text) => typeof text === 'string' && constantOf(text, reader)));
    }
  }
  return problems;
}
