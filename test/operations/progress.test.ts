import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { convertFile } from '../../shared/convert/convert.js';
import { engine, workbook } from '../convert/support.js';
import { entityFrom } from '../support/entity.js';
import { ORDERS, openTestWorkspace } from './workspace.js';

const ROWS = Array.from({ length: 3000 }, (_, id) => [id, 1]);
const TEXT = `id,qty\n${ROWS.join('\n')}\n`;
const ALL_READ = { rows: ROWS.length, bytes: TEXT.length, ofBytes: TEXT.length };

function watchedWorkspace() {
  const workspace = openTestWorkspace();
  const reports = [];
  workspace.runtime.listener.reading = (key, progress) => reports.push({ key, ...progress });
  return { ...workspace, reports };
}

test('run, replay and rebuild tell how many bytes and rows of a text they have read', async () => {
  const { deliver, define, replay, rebuild, reports } = watchedWorkspace();
  const key = 'acme/orders/o_2024-03-01.csv';
  const replayChanged = () => {
    define(`${ORDERS}\nnewColumns: ignore`);
    return replay({ keys: [key] });
  };
  for (const command of [() => deliver({ [key]: TEXT }), replayChanged, rebuild]) {
    reports.length = 0;
    await command();
    expect(reports[0].rows).toBeLessThan(ROWS.length);
    expect(reports.at(-1)).toEqual({ key, ...ALL_READ });
  }
});

test('a workbook is told in rows', async () => {
  const { deliver, reports } = watchedWorkspace();
  const key = 'acme/orders/o_2024-03-01.xlsx';
  await deliver({ [key]: await workbook({ Orders: [['id', 'qty'], ...ROWS] }) });
  expect(reports.at(-1)).toEqual({ key, rows: ROWS.length });
});

test('the progress of threads adds up', async () => {
  const reports = [];
  await engine.session((session) => {
    const path = session.path('delivered');
    writeFileSync(path, TEXT);
    return convertFile(session, {
      path,
      entity: entityFrom(ORDERS),
      asset: { id: 'a', key: 'o.csv', date: '2024-03-01', captures: {}, loadedAt: '2024-03-01T00:00:00Z' },
      hashKey: async () => Buffer.alloc(32),
      cutting: { threads: 3, blockSize: { rows: 99, cells: 999, bytes: 500 } },
      progress: (progress) => reports.push(progress),
    });
  });
  const bytes = reports.map((report) => report.bytes);
  expect(bytes).toEqual(bytes.toSorted((a, b) => a - b));
  expect(reports.at(-1)).toEqual(ALL_READ);
});
