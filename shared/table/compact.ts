import { type Add, inPartOrder, partOf } from '../delta/actions.js';
import { Edit, isSwept } from './edit.js';
import type { Journal } from './journal.js';
import { isSmall, pack } from './packing.js';
import { contentsOf } from './whole-assets.js';

/** Writes small files together. Each new file is committed alone, and only if its inputs are still current. */
export async function compact(table: Journal): Promise<{ compacted: number; written: number }> {
  const counts = { compacted: 0, written: 0 };
  const draft = new Edit(table);
  const { delta, log, services } = table;
  for (const files of pack((await unitsOf(draft)).filter(isSmall))) {
    const areCurrent = () => files.every(({ path }) => delta.files.has(path));
    if (files.length < 2 || !areCurrent()) continue;
    const written = await services.engine
      .session(async (session) => draft.write(session, `FROM ${await draft.read(session, files)}`))
      .catch(async (error) => {
        await table.refresh();
        if (areCurrent()) throw error;
      });
    if (!written) continue;

    await table.transact('OPTIMIZE', async (edit) => {
      edit.changesData = false;
      if (areCurrent() && !isSwept(table, written.file)) edit.replace(files, written);
    });
    const { path } = written.file;
    if (delta.files.has(path) || delta.removed.has(path)) {
      counts.compacted += files.length;
      counts.written++;
    } else await log.lake.delete([log.fileKey(path)]);
  }
  return counts;
}

/** An asset's parts move only together, since its row order across files rests on their numbers. */
async function unitsOf(edit: Edit): Promise<Add[][]> {
  const units = new Map<string | Add, Add[]>();
  for (const file of edit.remaining()) {
    const unit = partOf(file) === undefined ? file : [...(await contentsOf(edit, file))].join();
    units.set(unit, [...(units.get(unit) ?? []), file]);
  }
  return Array.from(units.values(), inPartOrder);
}
