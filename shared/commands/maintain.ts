import type { Runtime } from '../ingest/runtime.js';
import { reconcile, syncCatalog, syncExports } from '../ingest/sync.js';
import { qualifiedName } from '../model/table.js';
import type { Maintained as Counts } from '../table/table.js';

const DEFAULT_RETENTION_MS = 7 * 24 * 3_600_000;

export type Maintained = { table: string } & Counts;

/**
 * Compacts each table, removes its unreferenced files, and brings up whatever follows it. One table's fault is thrown
 * after the others are done.
 */
export async function* maintain(
  runtime: Runtime,
  { retentionMs = DEFAULT_RETENTION_MS } = {},
): AsyncIterable<Maintained> {
  const names = await runtime.tables.list();
  const dictionary = await runtime.dictionary();
  const faults: unknown[] = [];
  for (const [done, name] of names.entries()) {
    runtime.listener.progress?.({ done, total: names.length, key: qualifiedName(name) });
    try {
      const table = runtime.tables.get(name);
      const counts = await table.maintain({ retentionMs });
      // This also puts back an entry that someone has removed from the catalog.
      const columns = (await table.snapshot())?.columns;
      if (columns) await syncCatalog(runtime, dictionary, name, { columns, mayHaveRejects: true });
      const entity = (await table.shape())?.entity;
      if (entity) {
        await reconcile(runtime, name, entity);
        await syncExports(runtime, dictionary, name, entity);
      }
      yield { table: qualifiedName(name), ...counts };
    } catch (error) {
      faults.push(error);
    }
  }
  if (faults.length > 0) throw faults[0];
}
