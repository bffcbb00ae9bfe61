import { define, dirOption, jsonOption, stackOption } from '../define.js';
import { lookAt, type Place } from '../open.js';
import { printJson } from '../terminal/output.js';
import { printStatus } from '../views/status.js';

export const status = define('status', 'Show what arrived, is held or is late', [
  'status',
  'status --stack Ingest --json',
])
  .addOption(dirOption())
  .addOption(stackOption())
  .addOption(jsonOption('one JSON object'))
  .action((options: Place & { json?: boolean }) =>
    lookAt(options, async ({ runtime, deadLetters }) => {
      const { status } = await import('../../shared/commands/status.js');
      const [found, dead] = await Promise.all([status(runtime), deadLetters?.list()]);
      const report = { ...found, deadLetters: dead };
      await (options.json ? printJson(report) : printStatus(report));
    }),
  );
