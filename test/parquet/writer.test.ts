import { afterAll, expect, test } from 'vitest';
import { Engine } from '../../shared/engine/engine.js';
import { identifier, literal } from '../../shared/engine/sql.js';
import { printValue } from '../../shared/model/print.js';
import { everyType, type Sample, write } from './samples.js';

const engine = new Engine({ folders: [(await import('node:os')).tmpdir()] });
afterAll(() => engine.close());
const ask = (sql: string) => engine.session((session) => session.rows<Record<string, string>>(sql));

async function expectSameValues(path: string, samples: Sample[]) {
  const rows = await ask(
    `SELECT ${samples.map(({ name }) => `${identifier(name)}::VARCHAR AS ${identifier(name)}`)} FROM ${literal(path)}`,
  );
  for (const { name, type, values } of samples) {
    expect(
      rows.map((row) => row[name]),
      name,
    ).toEqual(values.map((value) => (value === null ? null : printValue(value, type))));
  }
}

test.each([1, 9, 1000, 9000])('DuckDB reads %i rows of every type', async (rows) => {
  const samples = everyType(rows, rows);
  await expectSameValues((await write(samples, { gap: rows % 2 })).path, samples);
});
