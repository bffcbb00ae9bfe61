import { define, dirOption, jsonOption, stackOption } from '../define.js';
import { type Place, workOn } from '../open.js';
import { printJson, say } from '../terminal/output.js';
import { printable } from '../terminal/text.js';
import { printOutcomes } from '../views/outcomes.js';

export const drop = define('drop', 'Put files in the landing zone', [
  'drop orders_2024-03-01.csv --to acme/orders --wait',
  'drop *.xlsx --to acme/stock/2024/03/01 --stack Ingest',
])
  .argument('<files...>', 'files on this machine')
  .requiredOption('--to <provider/entity>', 'the entity, or a folder below it')
  .option('--wait', 'wait until the files are ingested, and print their outcomes')
  .addOption(dirOption())
  .addOption(stackOption())
  .addOption(jsonOption())
  .action((files: string[], options: Place & { to: string; wait?: boolean; json?: boolean }) =>
    workOn(options, async ({ runtime, submit }) => {
      const { drop } = await import('../../shared/commands/drop.js');
      const deliveries = await drop(runtime, files, options.to);
      if (options.wait) return void (await printOutcomes(submit(deliveries), options.json));
      for (const { key } of deliveries)
        await (options.json ? printJson({ key }) : say(`${printable(key)} has landed.`));
    }),
  );
