import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../shared/model/errors.js';
import { define, dirOption, jsonOption } from '../define.js';
import { reportError } from '../exit.js';
import { open, type Place } from '../open.js';
import { hasReader, remark, withProgress } from '../terminal/output.js';
import { printOutcomes } from '../views/outcomes.js';

/** A file that has not grown for this long is taken to be whole. */
const SETTLE_MS = 2000;
const POLL_MS = 400;
const LONGEST_POLL_MS = 10_000;

/** An editor may empty a file before it writes it, and no delivery should be judged by half a dictionary. */
function isBeingEdited(folder: string): boolean {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).some((name) => {
    const changedAt = statSync(join(folder, name), { throwIfNoEntry: false })?.ctimeMs ?? 0;
    return Math.abs(Date.now() - changedAt) < POLL_MS;
  });
}

export const watch = define('watch', 'Keep ingesting as files land and the dictionary changes', [
  'watch',
  'watch --json >> outcomes.jsonl',
])
  .addOption(dirOption())
  .addOption(jsonOption())
  .action(async ({ dir = '.', json }: Place & { json?: boolean }) => {
    const { runtime, close } = await open({ dir });
    const { run } = await import('../../shared/commands/run.js');
    remark(`Watching ${join(dir, 'landing')}/ and ${join(dir, 'dictionary')}/. Ctrl-C stops.`);
    let trouble: string | undefined;
    for (let pause = 0; hasReader(); await sleep(Math.min(POLL_MS + pause, LONGEST_POLL_MS))) {
      const started = Date.now();
      let count = 0;
      try {
        if (isBeingEdited(join(dir, 'dictionary'))) continue;
        count = await withProgress('Working', () => printOutcomes(run(runtime, { settleMs: SETTLE_MS }), json));
        if (trouble) remark('That is fixed. Files are loading again.');
        trouble = undefined;
      } catch (error) {
        if (messageOf(error) !== trouble) {
          reportError(error);
          remark('Still watching: new files wait until that is fixed.');
        }
        trouble = messageOf(error);
      }
      // Looking through a large landing folder in vain should not keep a core busy.
      pause = count > 0 ? 0 : 4 * (Date.now() - started);
    }
    await close();
  });
