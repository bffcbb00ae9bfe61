import { readFileSync, statSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { parse } from 'csv-parse/sync';
import ExcelJS from 'exceljs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { status } from '../../shared/commands/status.js';
import { undoTasks } from '../../shared/commands/undo.js';
import { pathFor } from '../../shared/exports/paths.js';
import { refreshExports } from '../../shared/exports/refresh.js';
import { collect, ordersWorkspace } from './workspace.js';

const ATTRIBUTES = 'attributes: { id: integer, item: string }\n';
const BY_ITEM = `${ATTRIBUTES}exports: [{ path: "{item}.csv", columns: [id] }]`;
const day = (number, rows) => ({ [`o_2024-03-0${number}.csv`]: `id,item\n${rows.join('\n')}\n` });
const writtenAt = (space, path) => statSync(space.exportPath(path), { bigint: true }).ctimeNs;

describe('contents', () => {
  test('rows are ordered by asset date, key and place, however they arrive', async () => {
    const space = ordersWorkspace(BY_ITEM);
    await space.deliver(day(2, ['9,bolt', '3,bolt', '4,nut']));
    await space.deliver({ ...day(1, ['7,bolt', '5,bolt']), 'a_2024-03-02.csv': 'id,item\n8,bolt\n' });
    expect(space.texts()).toEqual({ 'bolt.csv': 'id\n7\n5\n8\n9\n3\n', 'nut.csv': 'id\n4\n' });
  });

  test('a correction, an undo and a purge are followed, and a path without rows has no file', async () => {
    const space = ordersWorkspace(BY_ITEM);
    await space.deliver({ ...day(1, ['1,bolt', '2,nut']), ...day(2, ['5,cog']) });
    await space.deliver(day(1, ['1,bolt', '3,washer']));
    expect(space.exported()).toEqual(['bolt.csv', 'cog.csv', 'washer.csv']);
    await collect(space.house.submit(await undoTasks(space.runtime, 'acme/orders/o_2024-03-01.csv')));
    expect(space.exported()).toEqual(['bolt.csv', 'cog.csv', 'nut.csv']);
    await collect(space.house.submit(await undoTasks(space.runtime, 'acme/orders/o_2024-03-02.csv', { purge: true })));
    expect(space.texts()).toEqual({ 'bolt.csv': 'id\n1\n', 'nut.csv': 'id\n2\n' });
  });

  test('a merge rewrites only the paths whose rows changed, and leaves deleted rows out', async () => {
    const space = ordersWorkspace(`
      deleteWhen: "item = 'gone'"
      attributes: { id: { type: integer, key: true }, item: string }
      exports: [{ path: "{item}.csv", columns: [id] }, { path: all/changes.csv, columns: [id, _is_deleted] }]`);
    await space.deliver(day(1, ['1,bolt', '2,nut', '3,nut']));
    const before = writtenAt(space, 'bolt.csv');
    await space.deliver(day(2, ['2,gone']));
    expect(space.texts()).toEqual({
      'all/changes.csv': 'id,_is_deleted\n1,false\n3,false\n2,true\n',
      'bolt.csv': 'id\n1\n',
      'nut.csv': 'id\n3\n',
    });
    expect(writtenAt(space, 'bolt.csv')).toBe(before);
  });

  test('a delivery reads only the data files of the paths that it touches', async () => {
    const space = ordersWorkspace(BY_ITEM);
    await space.deliver({ ...day(1, ['1,bolt']), ...day(2, ['2,nut']) });
    const old = (await space.runtime.tables.get({ provider: 'acme', table: 'orders' }).snapshot()).files;
    const fetched = vi.spyOn(space.runtime.lake, 'localPath');
    await space.deliver(day(3, ['3,cog']));
    expect(space.exported()).toContain('cog.csv');
    expect(fetched.mock.calls.filter(([key]) => old.some((file) => file.key === key))).toEqual([]);
  });

  test('a changed or removed entry is followed without a new file', async () => {
    const space = ordersWorkspace(BY_ITEM);
    await space.deliver(day(1, ['1,bolt']));
    space.define(`${ATTRIBUTES}exports: [{ path: all.csv, delimiter: ";" }]`);
    await space.deliver();
    expect(space.texts()).toEqual({ 'all.csv': 'id;item\n1;bolt\n' });
    space.define(ATTRIBUTES);
    await space.deliver();
    expect(space.exported()).toEqual([]);
  });

  test('several tables get a folder each, unless the path tells them apart', async () => {
    const space = ordersWorkspace(`
      mask: "{region}_{date}.csv"
      table: "orders_{region}"
      attributes: { id: integer, region: string }
      exports: [{ path: all.csv, columns: [id] }, { path: "{region}.csv", columns: [id] }]`);
    await space.deliver({ 'north_2024-03-01.csv': 'id\n1\n', 'south_2024-03-01.csv': 'id\n2\n' });
    expect(space.exported()).toEqual(['north.csv', 'orders_north/all.csv', 'orders_south/all.csv', 'south.csv']);
  });
});

describe('formats', () => {
  const FILE = `id,note,amount,share,day,at
9007199254740993,=1+1,12345678901234567.10,0.5,2024-02-13,2024-02-13T10:00:00.123456+02:00
-5,-7,-2.50,,1899-12-31,2024-02-13T10:00:00Z
3,00742 _x0041_,,,,
`;
  async function exportedAs(entry) {
    const space = ordersWorkspace(`
      attributes: { id: integer, note: string, amount: "decimal(20,2)", share: "decimal(2,2)", day: date, at: timestamp }
      exports: [${entry}]`);
    await space.deliver({ 'o_2024-03-01.csv': FILE });
    return space.exportPath(space.exported()[0]);
  }

  test('CSV keeps formulas inert and negative numbers as they are', async () => {
    expect(parse(readFileSync(await exportedAs('{ path: a.csv, dateFormat: "%d.%m.%Y" }')))).toEqual([
      ['id', 'note', 'amount', 'share', 'day', 'at'],
      ['9007199254740993', "'=1+1", '12345678901234567.10', '0.50', '13.02.2024', '2024-02-13T08:00:00.123456Z'],
      ['-5', '-7', '-2.50', '', '31.12.1899', '2024-02-13T10:00:00Z'],
      ['3', '00742 _x0041_', '', '', '', ''],
    ]);
  });

  test('a null in the only column is no blank line', async () => {
    const text = readFileSync(await exportedAs('{ path: a.csv, columns: [amount] }'), 'utf8');
    expect(text).toBe('amount\n12345678901234567.10\n-2.50\n""\n');
  });

  test('JSON Lines keeps every digit', async () => {
    const [first] = readFileSync(await exportedAs('{ path: a.jsonl }'), 'utf8').split('\n');
    expect(first).toBe(
      '{"id":9007199254740993,"note":"=1+1","amount":12345678901234567.10,"share":0.5,"day":"2024-02-13","at":"2024-02-13T08:00:00.123456Z"}',
    );
  });

  test('Parquet keeps the types', async () => {
    const path = await exportedAs('{ path: a.parquet, columns: [note, amount, day] }');
    const connection = await (await DuckDBInstance.create()).connect();
    const result = await connection.runAndReadAll(`FROM '${path}' LIMIT 1`);
    expect(result.columnTypes().map(String)).toEqual(['VARCHAR', 'DECIMAL(20,2)', 'DATE']);
    expect(result.getRowsJson()).toEqual([['=1+1', '12345678901234567.10', '2024-02-13']]);
  });

  test('xlsx has typed cells, and text wherever a typed cell would change the value', async () => {
    const workbook = await new ExcelJS.Workbook().xlsx.readFile(await exportedAs('{ path: a.xlsx }'));
    const rows = workbook.worksheets[0].getRows(2, 3).map((row) => Array.from(row.values).slice(1));
    expect(rows).toEqual([
      ['9007199254740993', '=1+1', '12345678901234567.10', 0.5, new Date('2024-02-13'), '2024-02-13T08:00:00.123456Z'],
      [-5, '-7', -2.5, undefined, '1899-12-31', new Date('2024-02-13T10:00:00Z')],
      [3, '00742 _x0041_'],
    ]);
  });

  test('a file that is too large is reported and removed, and the load stands', async () => {
    const space = ordersWorkspace(`${ATTRIBUTES}exports: [{ path: a.xlsx }, { path: a.csv, columns: [id] }]`);
    await space.deliver(day(1, ['1,bolt']));
    const [outcome] = await space.deliver(day(2, [`2,${'x'.repeat(40_000)}`]));
    expect(outcome.status).toBe('loaded');
    expect(space.failures[0]).toMatchObject({
      path: 'exports/acme/orders/a.xlsx',
      message: expect.stringContaining('32767 characters'),
    });
    expect(space.texts()).toEqual({ 'a.csv': 'id\n1\n2\n' });
    expect(space.failures).toMatchObject((await status(space.runtime)).failedExports);
    await space.deliver(day(2, ['2,nut']));
    expect(space.exported()).toEqual(['a.csv', 'a.xlsx']);
    expect((await status(space.runtime)).failedExports).toEqual([]);
  });
});

describe('paths', () => {
  test('values that would share a path get one each, and the first keeps its own', async () => {
    const space = ordersWorkspace(`
      attributes: { id: integer, a: string, b: string }
      exports: [{ path: "{a}_{b}.csv", columns: [id] }]`);
    await space.deliver({ 'o_2024-03-01.csv': 'id,a,b\n0,x_y,z\n' });
    const long = 'é'.repeat(300);
    const pairs = ['x,y_z', 'X_Y,z', ',z', '_null,z', `${long}1,z`, `${long}2,z`, '../..,z', '..%2F..,z'];
    await space.deliver({ 'o_2024-03-02.csv': `id,a,b\n${pairs.map((pair, i) => `${i + 1},${pair}\n`).join('')}` });
    expect(new Set(space.exported().map((path) => path.toLowerCase())).size).toBe(9);
    expect(Object.values(space.texts()).sort()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8].map((id) => `id\n${id}\n`));
    expect(space.texts()['x_y_z.csv']).toBe('id\n0\n');
  });

  test('any value makes one harmless name', () => {
    const awkward = fc.constantFrom(
      '.',
      '..',
      '/',
      '\\',
      ' ',
      '%',
      '~',
      'con',
      '.csv',
      '\0',
      'é'.repeat(90),
      '😀',
      'a',
    );
    const value = fc.option(fc.string({ unit: awkward, maxLength: 5 }));
    const isHarmless = (a, b) => {
      const names = pathFor('{a}/{b}.csv', [a, b]).split('/');
      expect(names).toHaveLength(2);
      expect(names[0]).not.toMatch(/\.csv$/);
      for (const name of names) {
        expect(name).not.toMatch(/^$|^[. ]|[. ]$|[\\\0]|^con(\.csv)?$/);
        expect(Buffer.byteLength(name)).toBeLessThanOrEqual(200);
      }
    };
    fc.assert(fc.property(value, value, isHarmless), { seed: 1, numRuns: 1000 });
  });
});

describe('workers', () => {
  /** Starts a refresh of the table as it is, whose first upload waits and then perhaps takes the worker down. */
  async function stalled(crashes) {
    const space = ordersWorkspace(ATTRIBUTES);
    await space.deliver(day(1, ['1,bolt', '2,nut']));
    space.define(BY_ITEM);
    const { entities, revision } = await space.runtime.dictionary();
    const request = { ...space.runtime, entity: entities[0], revision, table: { provider: 'acme', table: 'orders' } };
    const lake = Object.create(request.lake);
    let resume: () => void;
    const resumed = new Promise((resolve) => (resume = resolve));
    let finished: Promise<unknown>;
    const uploads = [];
    await new Promise((reached, failed) => {
      lake.upload = async (key, path) => {
        reached();
        uploads.push(resumed.then(() => request.lake.upload(key, path)));
        await resumed.then(() => Promise.all(uploads));
        if (crashes) throw new Error('crashed');
      };
      finished = refreshExports({ ...request, lake });
      finished.catch(failed);
    });
    return { space, request, resume: () => resume() ?? finished };
  }

  test('a stalled worker repairs what it has overwritten', async () => {
    const { space, resume } = await stalled(false);
    await space.deliver(day(1, ['3,bolt']));
    await resume();
    expect(space.texts()).toEqual({ 'bolt.csv': 'id\n3\n' });
  });

  test('the next worker repairs what a stalled one overwrote before it crashed', async () => {
    const { space, request, resume } = await stalled(true);
    await space.deliver(day(1, ['3,bolt']));
    await expect(resume()).rejects.toThrow('crashed');
    expect(space.texts()['bolt.csv']).toBe('id\n1\n');
    await refreshExports(request);
    expect(space.texts()).toEqual({ 'bolt.csv': 'id\n3\n' });
  });

  test('a worker with an older dictionary does not bring its settings back', async () => {
    const { space, resume } = await stalled(false);
    space.define(`${ATTRIBUTES}exports: [{ path: all.csv, columns: [id] }]`);
    await space.deliver();
    await resume();
    expect(space.texts()).toEqual({ 'all.csv': 'id\n1\n2\n' });
  });
});
