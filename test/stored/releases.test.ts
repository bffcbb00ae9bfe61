import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import ExcelJS from 'exceljs';
import { expect, test } from 'vitest';
import { cliWorkspace, jsonLines } from '../support/cli.js';

// What a release stored must open in every later one, so a fixture is never written again: add one beside it.
function openFixture(version) {
  const workspace = cliWorkspace();
  const archive = fileURLToPath(new URL(`../fixtures/workspace-${version}.tar.gz`, import.meta.url));
  execFileSync('tar', ['-xzf', archive, '-C', workspace.folder]);
  const rows = (sql) => workspace.query(sql).map((row) => Object.values(row).join(' '));
  return { ...workspace, rows, orders: () => rows('SELECT id, amount::VARCHAR FROM acme.orders ORDER BY id') };
}

test('a workspace of 0.1.0 shows its tables and its ledger', () => {
  const { landfall, orders, rows } = openFixture('0.1.0');
  expect(orders()).toEqual(['1 10.50', '3 30.00']);
  expect(rows('SELECT line, attribute, value FROM acme.orders_rejects')).toEqual(['3 amount ten']);
  expect(rows('SELECT part, units FROM acme.stock ORDER BY part')).toEqual(['bolt 7', 'nut 2']);
  // This table is past its first checkpoint.
  expect(rows('SELECT count(*), sum(n) FROM acme.ticks')).toEqual(['103 5356']);
  expect(JSON.parse(landfall('status', '--json').stdout).held).toMatchObject([{ key: 'acme/orders/o_2024-03-03.csv' }]);
  expect(JSON.parse(landfall('show', 'acme/orders/o_2024-03-01.csv', '--json').stdout)).toMatchObject({
    outcome: { status: 'loaded', rows: { read: 2, rejected: 1 } },
    findings: { problems: [{ attribute: 'amount' }] },
    versions: [{ status: 'superseded' }],
  });
});

test('a hold of 0.1.0, which has no stored cause, is reported', async () => {
  const { folder, landfall } = openFixture('0.1.0');
  expect(landfall('report', 'acme/orders/o_2024-03-03.csv', '--out', 'report.xlsx').status).toBe(0);
  const { worksheets } = await new ExcelJS.Workbook().xlsx.readFile(join(folder, 'report.xlsx'));
  expect(worksheets[0].getColumn(1).values).toEqual(expect.arrayContaining(['Why', 'What to do', 'Missing columns']));
});

test('a workspace of 0.1.0 takes corrections, and keeps its hashes, rejects and exports in step', () => {
  const { folder, write, run, orders, rows } = openFixture('0.1.0');
  const hashBefore = rows('SELECT card FROM acme.orders WHERE id = 1');
  write({
    'landing/acme/orders/o_2024-03-01.csv': 'id,amount,card\n1,10.50,A-1\n2,10.00,A-2\n',
    'landing/acme/orders/again_2024-03-02.csv': 'id,amount,card\n3,30.00,A-3\n',
    'landing/acme/ticks/t1_2024-03-01.csv': 'n\n1001\n',
  });
  expect(
    run()
      .map(({ status }) => status)
      .sort(),
  ).toEqual(['duplicate', 'loaded', 'loaded']);
  expect(orders()).toEqual(['1 10.50', '2 10.00', '3 30.00']);
  expect(rows('SELECT card FROM acme.orders WHERE id = 1')).toEqual(hashBefore);
  expect(rows('SELECT line FROM acme.orders_rejects')).toEqual([]);
  expect(rows('SELECT count(*), sum(n) FROM acme.ticks')).toEqual(['103 6356']);
  const exported = readFileSync(join(folder, 'lake/exports/acme/orders/all.csv'), 'utf8');
  expect(exported.trim().split(/\r?\n/)).toEqual(['id,amount', '1,10.50', '2,10.00', '3,30.00']);
});

test('a workspace of 0.1.0 heals, replays and undoes from its archive', () => {
  const { folder, write, run, landfall, orders, rows } = openFixture('0.1.0');
  const entity = readFileSync(join(folder, 'dictionary/acme/orders.yaml'), 'utf8');
  write({ 'dictionary/acme/orders.yaml': entity.replace('required: true', 'required: true, aliases: [Ident]') });
  expect(run()).toMatchObject([{ key: 'acme/orders/o_2024-03-03.csv', status: 'loaded' }]);
  expect(jsonLines(landfall('replay', 'acme/orders/o_2024-03-04.csv', '--json').stdout)).toMatchObject([
    { status: 'loaded' },
  ]);
  expect(landfall('undo', 'acme/orders/o_2024-03-01.csv').status).toBe(0);
  expect(orders()).toEqual(['1 9.00', '3 30.00', '4 40.00', '5 50.00']);
  expect(landfall('undo', 'acme/stock/all_2024-03-02.zip').status).toBe(0);
  expect(rows('SELECT part, units FROM acme.stock ORDER BY part')).toEqual(['bolt 1', 'nut 2']);
});

test('a table of 0.1.0 takes a new file, which has a profile beside older ones that have none', () => {
  const { write, run, landfall, orders, rows } = openFixture('0.1.0');
  write({ 'landing/acme/orders/o_2024-03-09.csv': 'id,amount,card\n8,80.00,A-1\n9,ninety,A-9\n' });
  expect(run()).toMatchObject([{ status: 'loaded', rows: { loaded: 1, rejected: 1 } }]);
  expect(orders()).toEqual(['1 10.50', '3 30.00', '8 80.00']);
  expect(rows('SELECT count(DISTINCT card) FROM acme.orders WHERE id IN (1, 8)')).toEqual(['1']);
  expect(rows('SELECT value FROM acme.orders_rejects ORDER BY value')).toEqual(['ninety', 'ten']);
  expect(landfall('show', 'acme/orders/o_2024-03-09.csv').stdout).toContain('Profile');
  expect(landfall('show', 'acme/orders/o_2024-03-01.csv')).toMatchObject({
    status: 0,
    stdout: expect.not.stringContaining('Profile'),
  });
});

test('a keyed table of 0.1.0 merges new, late and corrected files, and gives them up again', () => {
  const { write, run, landfall, rows } = openFixture('0.1.0');
  const stock = () => rows('SELECT part, units FROM acme.stock ORDER BY part');
  const deliver = (name, body) => {
    write({ [`landing/acme/stock/${name}`]: `part,units\n${body}\n` });
    expect(run()).toMatchObject([{ status: 'loaded' }]);
    return stock();
  };
  expect(deliver('s_2024-03-05.csv', 'nut,20\ncog,3')).toEqual(['bolt 7', 'cog 3', 'nut 20']);
  expect(deliver('s_2024-02-01.csv', 'bolt,99\npin,4')).toEqual(['bolt 7', 'cog 3', 'nut 20', 'pin 4']);
  expect(deliver('s_2024-03-05.csv', 'bolt,8')).toEqual(['bolt 8', 'nut 2', 'pin 4']);
  expect(landfall('undo', 'acme/stock/s_2024-02-01.csv').status).toBe(0);
  expect(stock()).toEqual(['bolt 8', 'nut 2']);
});
