import { resolve } from 'node:path';
import { run } from '../commands/run.js';
import { openWorkspace as openFolder } from '../commands/workspace.js';
import { readDictionaryFolder, writeDictionaryFile } from '../dictionary/folder.js';
import { parseDictionary } from '../dictionary/parse.js';
import { DictionaryStore } from '../dictionary/revisions.js';
import type { Listener } from '../ingest/runtime.js';
import { clientOf, collect, type YamlHome } from './client.js';
import type { Client, Workspace } from './types.js';

const listener: Listener = {
  exportFailed: ({ entity, path, message }) =>
    process.emitWarning(`The export ${path} of ${entity} was not written: ${message}`),
};

/** Opens a folder that has a `dictionary/` in it. */
export async function openWorkspace(folder: string): Promise<Workspace> {
  const lakehouse = openFolder(folder, { listener });
  const dictionary = resolve(folder, 'dictionary');
  const home: YamlHome = {
    files: async () => readDictionaryFolder(dictionary),
    put: async (path, yaml) => writeDictionaryFile(dictionary, path, yaml),
  };
  const reader = { ...lakehouse.runtime, dictionary: async () => parseDictionary(await home.files()) };
  return { ...clientOf(lakehouse, home, reader), run: () => collect(run(lakehouse.runtime)) };
}

/** Opens a deployment by the name of its stack, with the AWS SDK's usual credentials and region. */
export async function openDeployment(stack: string): Promise<Client> {
  const lakehouse = await (await import('../aws/deployment.js')).openDeployment(stack);
  const store = new DictionaryStore(lakehouse.runtime.records);
  return clientOf(lakehouse, {
    files: () => store.files(),
    put: (path, yaml) => store.update((files) => ({ ...files, [path]: yaml })),
  });
}
