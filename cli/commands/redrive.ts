import { UsageError } from '../../shared/model/errors.js';
import { counted } from '../../shared/model/wording.js';
import { define, jsonOption, stackOption } from '../define.js';
import { type Place, workOn } from '../open.js';
import { printJson, say } from '../terminal/output.js';

export const redrive = define('redrive', "Give a deployment's dead letters back to its workers", [
  'status --stack Ingest',
  'redrive --stack Ingest',
])
  .addOption(stackOption())
  .addOption(jsonOption('their number as JSON'))
  .action(async ({ stack, json }: Place & { json?: boolean }) => {
    if (!stack)
      throw new UsageError('Only a deployment has dead letters: give --stack. Locally, "landfall run" retries.');
    const moved = (await workOn({ stack }, async ({ deadLetters }) => deadLetters?.redrive())) ?? 0;
    const text = moved === 0 ? 'There are no dead letters.' : `${counted(moved, 'message')} went back to the queue.`;
    await (json ? printJson({ moved }) : say(text));
  });
