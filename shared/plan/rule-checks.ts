import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { literal } from '../engine/sql.js';
import { messageOf } from '../model/errors.js';
import { formatPattern, isSerialFormat } from '../values/date-formats.js';
import { ValueReader } from '../values/reader.js';
import { constant } from './sql-values.js';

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

/** Formats that cannot be read by, patterns that DuckDB cannot run, and values that are not of their attribute's type. */
export async function ruleProblems(session: Session, entity: Entity): Promise<EntityProblem[]> {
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
    if (pattern !== undefined)
      await check([...path, 'pattern'], () => session.run(`SELECT regexp_matches('', ${literal(pattern)})`));
    const reader = new ValueReader(attribute, entity.read, false);
    const given = { default: [attribute.default], min: [min], max: [max], allowed, map: Object.values(map) };
    for (const [key, texts] of Object.entries(given)) {
      await check([...path, key], () => texts.map((text) => typeof text === 'string' && constant(text, reader)));
    }
  }
  return problems;
}
