import { define, dirOption, jsonOption, stackOption } from '../define.js';
import { keyOf } from '../keys.js';
import { lookAt, type Place } from '../open.js';
import { printJson, say } from '../terminal/output.js';
import { assetText } from '../views/asset.js';

export const show = define('show', 'Explain one file: its layout, mapping and problems', [
  'show acme/orders/orders_2024-03-01.csv',
  'show acme/orders/orders_2024-03-01.csv --json',
])
  .argument('<key>', 'a key, for its latest version, or an asset id')
  .addOption(dirOption())
  .addOption(stackOption())
  .addOption(jsonOption('the whole record, plan included, as JSON'))
  .action((key: string, options: Place & { json?: boolean }) =>
    lookAt(options, async ({ runtime }) => {
      const { show } = await import('../../shared/commands/show.js');
      const detail = await show(runtime, keyOf(key, options));
      await (options.json ? printJson(detail) : say(assetText(detail)));
    }),
  );
