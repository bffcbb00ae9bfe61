import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { run } from '../../shared/commands/run.js';
import { openWorkspace } from '../../shared/commands/workspace.js';
import { scratchFolder, writeFiles } from '../support/scratch.js';

export async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

/** A workspace with the one entity acme/orders. */
export function ordersWorkspace(yaml) {
  const folder = scratchFolder({ 'dictionary/acme/orders.yaml': yaml });
  const failures = [];
  const house = openWorkspace(folder, { listener: { exportFailed: (failure) => failures.push(failure) } });
  onTestFinished(() => house.close());
  const exportPath = (path = '') => join(folder, 'lake/exports/acme/orders', path);
  const exported = () =>
    (existsSync(exportPath()) ? readdirSync(exportPath(), { recursive: true }) : [])
      .filter((path) => statSync(exportPath(path)).isFile())
      .sort();
  return {
    folder,
    house,
    runtime: house.runtime,
    failures,
    exportPath,
    exported,
    texts: () => Object.fromEntries(exported().map((path) => [path, readFileSync(exportPath(path), 'utf8')])),
    define: (text) => writeFiles(folder, { 'dictionary/acme/orders.yaml': text }),
    deliver(files = {}) {
      writeFiles(join(folder, 'landing/acme/orders'), files);
      return collect(run(house.runtime));
    },
  };
}
