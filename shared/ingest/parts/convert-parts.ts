import { pMapIterable } from 'p-map';
import { type Account, joinAccounts } from '../../convert/account.js';
import type { Conversion, Converted, Findings } from '../../convert/conversion.js';
import { judge, planTables, prepareColumns, withFindings } from '../../convert/convert.js';
import { type Lookups, withSettledStyles } from '../../convert/settle.js';
import type { TextTable } from '../../layout/layout.js';
import type { PlannedTable } from '../../plan/program.js';
import { withCarry } from './carry.js';
import { accountOf, type ConvertedPart, tableOfLoad } from './convert-part.js';
import type { Workers } from './jobs.js';
import type { RoutedLoad } from './load.js';
import type { Opened } from './open.js';
import { contextOf } from './part.js';
import { splitIntoParts } from './split.js';

const ACCOUNTS_AT_ONCE = 8;

/** As `convertFile`, but the files that it gives are stored already. `size` is the original's. */
export async function convertInParts(load: RoutedLoad, workers: Workers, size: number): Promise<Conversion> {
  const written: ConvertedPart[] = [];
  const conversion = await withFindings(load.route.entity, async (findings) => {
    const [opened] = await workers.map('openLargeFile', size, [null]);
    return convert(load, workers, opened as Opened, findings, written);
  });
  // Of a file that is held, or from a pass under a style that later rows overturned.
  const kept = new Set(conversion.hold ? [] : [...conversion.files, ...conversion.rejects].map(({ path }) => path));
  const unused = (kind: 'files' | 'rejects') =>
    written.flatMap((part) => part[kind]).filter(({ path }) => !kept.has(path));
  await tableOfLoad(load).discard({ files: unused('files'), rejects: unused('rejects') });
  return conversion;
}

function convert(
  load: RoutedLoad,
  workers: Workers,
  opened: Opened,
  findings: Findings,
  written: ConvertedPart[],
): Promise<Converted> {
  const request = contextOf(load);
  const { entity } = request;
  const read = () => Promise.reject(new Error("A large file's rows can only be read part by part"));
  const table: TextTable = { layout: opened.layout, sample: opened.sample, read };
  return load.runtime.engine.session(async (session) => {
    const tables = await planTables(session, [table], request, findings);
    const columns = await prepareColumns(session, tables, request);
    const parts = await withCarry(
      workers,
      opened,
      tables[0] as PlannedTable,
      await splitIntoParts(load, workers, opened),
    );
    const lookups: Lookups = {
      survey: async (_, family) => (await workers.map('surveyPart', { opened, family }, parts)).flat(),
      find: async (_, column, cell) => (await workers.map('findInPart', { opened, column, cell }, parts)).find(Boolean),
    };
    const { converted, choices } = await withSettledStyles(tables, entity, lookups, async (choices, evidence) => {
      const converted = await workers.map('convertPart', { opened, choices: [...choices] }, parts);
      written.push(...converted);
      for (const clue of converted.flatMap(({ clues }) => clues)) evidence.add(clue);
      return { converted, choices };
    });

    let whole: Account | undefined;
    const accounts = pMapIterable(converted, (part) => accountOf(load, part), { concurrency: ACCOUNTS_AT_ONCE });
    for await (const account of accounts) whole = whole ? joinAccounts(whole, account, opened.layout.width) : account;
    await judge(session, tables, whole as Account, entity, choices, findings);
    return {
      columns,
      files: converted.flatMap(({ files }) => files),
      rejects: converted.flatMap(({ rejects }) => rejects),
    };
  });
}
