import type { Maintained } from '../../shared/commands/maintain.js';
import { counted, figure } from '../../shared/model/wording.js';
import { define, dirOption, jsonOption, stackOption } from '../define.js';
import { type Place, workOn } from '../open.js';
import { printJson, say } from '../terminal/output.js';

function maintainedText({ table, compacted, written, deleted, deletedBytes }: Maintained): string {
  const done = [
    compacted > 0 && `compacted ${counted(compacted, 'file')} into ${figure(written)}`,
    deleted > 0 && `removed ${counted(deleted, 'unreferenced file')} (${counted(deletedBytes, 'byte')})`,
  ];
  return `${table}: ${done.filter(Boolean).join(' and ') || 'nothing to do'}.`;
}

export const maintain = define('maintain', 'Compact small files, and remove old unreferenced ones', [
  'maintain',
  'maintain --stack Ingest',
])
  .addOption(dirOption())
  .addOption(stackOption())
  .addOption(jsonOption('one line of JSON for each table'))
  .action((options: Place & { json?: boolean }) =>
    workOn(options, async ({ runtime }) => {
      const { maintain } = await import('../../shared/commands/maintain.js');
      let tables = 0;
      for await (const result of maintain(runtime)) {
        tables++;
        await (options.json ? printJson(result) : say(maintainedText(result)));
      }
      if (tables === 0 && !options.json) await say('There are no tables yet.');
    }),
  );
