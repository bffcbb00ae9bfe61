import { randomUUID } from 'node:crypto';
import { type Account, examine } from '../../convert/account.js';
import { findCell } from '../../convert/ambiguity.js';
import { prepareColumns } from '../../convert/convert.js';
import { execute } from '../../convert/execute.js';
import { writeRejects } from '../../convert/rejects.js';
import { surveyCells } from '../../convert/settle.js';
import { readJson } from '../../stores/object-store.js';
import type { DataFile } from '../../table/load-record.js';
import type { Family } from '../../values/reader.js';
import { type Choice, type Clue, Evidence } from '../../values/styles.js';
import { type Load, type RoutedLoad, scratchKey } from './load.js';
import type { Opened } from './open.js';
import { contextOf, type Part, withPart } from './part.js';

export interface ConvertedPart {
  /** In the table's folder, where no reader sees them yet. */
  files: DataFile[];
  rejects: DataFile[];
  clues: Clue[];
  /** The key of its account. Accounts can be too large to hold all at once. */
  account: string;
}

export const tableOfLoad = ({ runtime, route }: RoutedLoad) =>
  runtime.tables.get({ provider: route.entity.provider, table: route.table });

export const surveyPart = (load: RoutedLoad, { opened, family }: { opened: Opened; family: Family }, part: Part) =>
  withPart(load, opened, part, (session, planned) => surveyCells(session, planned, family));

export const findInPart = (load: RoutedLoad, asked: { opened: Opened; column: string; cell: string }, part: Part) =>
  withPart(load, asked.opened, part, (session, planned) => findCell(session, planned, asked.column, asked.cell));

/** Converts a part and stores its rows and rejects. It judges nothing: that takes the whole file. */
export function convertPart(
  load: RoutedLoad,
  { opened, choices }: { opened: Opened; choices: [column: string, Choice][] },
  part: Part,
): Promise<ConvertedPart> {
  return withPart(load, opened, part, async (session, planned) => {
    const request = contextOf(load);
    const evidence = new Evidence();
    const columns = await prepareColumns(session, [planned], request);
    const execution = await execute(session, planned, { request, columns, choices: new Map(choices), evidence });
    const clues = choices.flatMap(([column]) => evidence.of(column));
    const { examined, account, isHeld } = await examine(session, [execution], request.entity);

    const key = scratchKey(load.name, `accounts/${randomUUID()}.json`);
    await load.runtime.lake.put(key, JSON.stringify(account));
    if (isHeld) return { files: [], rejects: [], clues, account: key };
    const files = execution.file.rows > 0 ? [execution.file] : [];
    const stored = await tableOfLoad(load).store(files, await writeRejects(session, examined, request), load.asset.id);
    return { ...stored, clues, account: key };
  });
}

export async function accountOf({ runtime }: Load, part: ConvertedPart): Promise<Account> {
  const account = await readJson<Account>(runtime.lake, part.account);
  if (!account) throw new Error(`${part.account} is not in the lake`);
  return account;
}
