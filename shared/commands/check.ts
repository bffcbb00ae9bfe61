import type { Dictionary, DictionaryFiles } from '../dictionary/entity.js';
import { DictionaryReading } from '../dictionary/parse.js';
import type { Engine } from '../engine/engine.js';
import { checkExpressions } from '../plan/expressions.js';

/** All that parsing checks, and what only DuckDB can: expressions, patterns and values. Throws a DictionaryError. */
export async function checkDictionary(files: DictionaryFiles, engine: Engine): Promise<Dictionary> {
  const reading = new DictionaryReading(files);
  // An entity that is wrong already would give the same mistakes again, in DuckDB's words.
  const faulty = new Set(reading.problems.map(({ file }) => file));
  await engine.session(async (session) => {
    for (const entity of reading.entities.filter(({ file }) => !faulty.has(file))) {
      const report = reading.reporter(entity);
      for (const { path, message } of await checkExpressions(session, entity)) report(path, message);
    }
  });
  return reading.dictionary();
}
