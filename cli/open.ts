import type { Lakehouse } from '../shared/commands/lakehouse.js';
import type { Progress } from '../shared/convert/threads.js';
import { Engine } from '../shared/engine/engine.js';
import type { Listener } from '../shared/ingest/runtime.js';
import { UsageError } from '../shared/model/errors.js';
import { counted, figure, sizeInWords } from '../shared/model/wording.js';
import { remark, setProgress, withProgress } from './terminal/output.js';

export interface Place {
  dir?: string;
  stack?: string;
}

let filesDone = '';

const amountRead = ({ rows, bytes, ofBytes }: Progress): string =>
  bytes === undefined || ofBytes === undefined
    ? counted(rows, 'row')
    : `${sizeInWords(bytes)} of ${sizeInWords(ofBytes)}`;

const listener: Listener = {
  progress({ done, total, key }) {
    filesDone = total > 1 ? `${figure(done)} of ${figure(total)} done: ` : '';
    setProgress(() => filesDone + key);
  },
  reading: (key, progress) => setProgress(() => `${filesDone}${amountRead(progress)} read, ${key}`),
  exportFailed: ({ entity, path, message }) => remark(`The export ${path} of ${entity} was not written: ${message}`),
};

export async function open({ dir, stack }: Place, { readOnly = false } = {}): Promise<Lakehouse> {
  if (dir !== undefined && stack !== undefined) throw new UsageError('Give either --dir or --stack, not both.');
  if (stack === undefined) {
    const { openWorkspace } = await import('../shared/commands/workspace.js');
    return openWorkspace(dir ?? '.', { readOnly, listener });
  }
  const { openDeployment } = await import('../shared/aws/deployment.js');
  const deployment = await openDeployment(stack);
  Object.assign(deployment.runtime.listener, listener);
  return deployment;
}

type Use = <T>(place: Place, work: (lakehouse: Lakehouse) => Promise<T>) => Promise<T>;

const using =
  (readOnly: boolean): Use =>
  (place, work) =>
    withProgress('Working', async () => {
      const lakehouse = await open(place, { readOnly });
      try {
        return await work(lakehouse);
      } finally {
        await lakehouse.close();
      }
    });

export const workOn = using(false);
export const lookAt = using(true);

/** For the commands that need no workspace. */
export async function withEngine<T>(work: (engine: Engine) => Promise<T>): Promise<T> {
  const engine = new Engine();
  try {
    return await withProgress('Reading', () => work(engine));
  } finally {
    await engine.close();
  }
}
