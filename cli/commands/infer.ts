import { counted } from '../../shared/model/wording.js';
import { define } from '../define.js';
import { withEngine } from '../open.js';
import { remark, write } from '../terminal/output.js';
import { printableLines } from '../terminal/text.js';

export const infer = define('infer', 'Draft an entity from sample files', [
  'infer orders_2024-03-01.csv',
  'infer samples/*.xlsx > dictionary/acme/stock.yaml',
])
  .argument('<files...>', 'samples of one feed; more of them give a better draft')
  .action((files: string[]) =>
    withEngine(async (engine) => {
      const { infer } = await import('../../shared/infer/infer.js');
      const { yaml, questions } = await infer(engine, files);
      await write(printableLines(yaml));
      if (questions.length > 0)
        remark(`The draft's comments ask ${counted(questions.length, 'question')} that the samples cannot answer.`);
    }),
  );
