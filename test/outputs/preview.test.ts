import { buffer } from 'node:stream/consumers';
import { afterAll, expect, test } from 'vitest';
import yazl from 'yazl';
import { preview } from '../../shared/commands/preview.js';
import { Engine } from '../../shared/engine/engine.js';
import { UsageError } from '../../shared/model/errors.js';
import { entityFrom } from '../support/entity.js';
import { previewsOf } from './previews.js';

const engine = new Engine();
afterAll(() => engine.close());

const ORDERS = 'Export of March\n\nid;amount;day\n007;10,50;13.02.2024\n8;short\n9;;14.02.2024\n';

test('text gives the cells as they are, without misshapen rows', async () => {
  const [shown] = await previewsOf(engine, { 'o.csv': ORDERS }, { text: true });
  expect(shown.header).toEqual(['id', 'amount', 'day']);
  expect(shown.rows).toEqual([
    ['007', '10,50', '13.02.2024'],
    ['9', '', '14.02.2024'],
  ]);
  expect(shown.findings.tables[0].skipped.map(({ reason }) => reason)).toEqual(['title', 'blank']);
  expect(shown.notes).toEqual([expect.stringContaining('1 row')]);
});

test('typed cells lose their marks, and the limit counts rows', async () => {
  const [shown] = await previewsOf(engine, { 'o.jsonl': '{"n":1.5}\n{"n":2}\n{"n":3}\n' }, { text: true, limit: 2 });
  expect(shown.rows).toEqual([['1.5'], ['2']]);
});

test('without an entity, values have the types of the draft', async () => {
  const [shown] = await previewsOf(engine, { 'o.csv': ORDERS.replace('8;short\n', '') });
  expect(shown.types).toEqual(['string', 'decimal(12,2)', 'date']);
  expect(shown.rows[0]).toEqual(['007', '10.50', '2024-02-13']);
});

test('a hold stops neither the next file nor the next member of a zip', async () => {
  const zip = new yazl.ZipFile();
  for (const [name, text] of Object.entries({ 'bad.csv': 'id\nx\n', '.DS_Store': 'x', 'in/good.csv': 'id\n1\n' })) {
    zip.addBuffer(Buffer.from(text), name);
  }
  zip.end();
  const files = { 'empty.csv': '', 'all.zip': await buffer(zip.outputStream) };
  const shown = await previewsOf(engine, files, { entity: entityFrom('attributes: { id: integer }') });
  expect(shown.map(({ file, hold, rows }) => [file, hold?.code ?? rows])).toEqual([
    ['empty.csv', 'empty-file'],
    ['all.zip/bad.csv', 'bad-rows'],
    ['all.zip/in/good.csv', [['1']]],
  ]);
});

test('the name and folders give the date and variables, and a name that does not is noted', async () => {
  const entity = entityFrom('mask: "o_{region}.csv"\nattributes: { id: integer, region: string }');
  const file = 'id\n1\n';
  const shown = await previewsOf(engine, { '2024/03/05/o_eu.csv': file, 'o_us.csv': file, 'x.csv': file }, { entity });
  expect(shown).toMatchObject([
    { assetDate: '2024-03-05', rows: [['1', 'eu']], notes: [] },
    { assetDate: undefined, rows: [['1', 'us']], notes: [expect.stringMatching(/would be held: .*date/)] },
    { rows: [['1', null]], notes: [expect.stringMatching(/would be held: .*mask/)] },
  ]);
});

test.each([true, false])('protected values stay hidden (text: %s)', async (text) => {
  const entity = entityFrom('newColumns: rescue\nattributes: { id: integer, email: { type: string, protect: hash } }');
  const files = {
    'plain.csv': 'For ada@example.com\n\nid,email\n1,ada@example.com\n',
    'renamed.csv': 'id,contact\n1,ada@example.com\n',
    'ragged.csv': 'id,email\n1,ada@example.com\n2,ada@example.com,x\n',
  };
  const shown = await previewsOf(engine, files, { entity, text });
  expect(shown[0].rows).toEqual([['1', '[protected]']]);
  expect(JSON.stringify(shown)).not.toContain('ada@');
});

test('a missing file is a mistake in the call', async () => {
  await expect(preview(engine, ['no-such.csv'], { limit: 1 }, () => {})).rejects.toThrow(UsageError);
});
