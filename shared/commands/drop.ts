import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Runtime } from '../ingest/runtime.js';
import type { Delivery } from '../ingest/task.js';
import { UsageError } from '../model/errors.js';
import { entityNamed } from './replay.js';

/** Puts local files in the landing zone, below `provider/entity` or a folder of that, and gives their deliveries. */
export async function drop(runtime: Runtime, paths: string[], to: string): Promise<Delivery[]> {
  const folders = to.split('/').filter(Boolean);
  if (folders.some((folder) => folder === '.' || folder === '..')) throw new UsageError(`"${to}" is not an entity.`);
  entityNamed(await runtime.dictionary(), folders.slice(0, 2).join('/'));
  const names = new Set<string>();
  for (const path of paths) {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new UsageError(`There is no file ${path}.`);
    if (names.has(basename(path)))
      throw new UsageError(`Two files are named ${basename(path)}: one would replace the other.`);
    names.add(basename(path));
  }

  const deliveries: Delivery[] = [];
  for (const path of paths) {
    const key = [...folders, basename(path)].join('/');
    await runtime.landing.upload(key, path);
    deliveries.push({ kind: 'delivery', key, version: (await runtime.landing.head(key))?.version });
  }
  return deliveries;
}
