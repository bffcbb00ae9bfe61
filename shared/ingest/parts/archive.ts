import type { Span } from '../../convert/pass.js';
import { ContentHash, originalKey } from '../../ledger/archive.js';
import { MissingObject } from '../../stores/object-store.js';
import type { Load } from './load.js';

/** Copies the original to the archive within the store, and gives its size. Undefined if it is in neither place. */
export async function archiveByCopy({ runtime: { lake, landing }, asset }: Load): Promise<number | undefined> {
  const key = originalKey(asset.id);
  const archived = await lake.head(key);
  if (archived || asset.hash) return archived?.size;
  try {
    await lake.copy(key, landing, asset.source);
    return (await lake.head(key))?.size;
  } catch (error) {
    if (error instanceof MissingObject) return undefined;
    throw error;
  }
}

export async function hashBlocks({ runtime, asset }: Load, _: null, range: Span): Promise<string[]> {
  const hash = new ContentHash();
  for await (const bytes of await runtime.lake.stream(originalKey(asset.id), { range })) hash.update(bytes);
  return hash.blockHashes();
}
