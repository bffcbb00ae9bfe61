import { define, dirOption, jsonOption } from '../define.js';
import { type Place, workOn } from '../open.js';
import { say } from '../terminal/output.js';
import { printOutcomes } from '../views/outcomes.js';

export const run = define('run', 'Ingest what is new in landing/, and retry fixed holds', [
  'run',
  'run --dir feeds --json',
])
  .addOption(dirOption())
  .addOption(jsonOption())
  .action((options: Place & { json?: boolean }) =>
    workOn(options, async ({ runtime }) => {
      const { run } = await import('../../shared/commands/run.js');
      const count = await printOutcomes(run(runtime), options.json);
      if (count === 0 && !options.json) await say('Nothing new in landing/. "landfall status" shows what came before.');
    }),
  );
