import { expect, test } from 'vitest';
import { python } from '../support/python.js';
import { bareRecord, columnsFrom, openLake, shapeFor, undoOf } from '../table/lake.js';

// Each value is compared as the text that `query` gives for it.
const PRELUDE = `
import datetime, decimal, json, os, sys
from deltalake import DeltaTable, QueryBuilder
import pyarrow as pa

def text(value):
    if isinstance(value, bool) or value is None: return value
    if isinstance(value, float): return value if abs(value) < float('inf') else json.dumps(value)
    if isinstance(value, datetime.datetime):
        return value.replace(tzinfo=None).isoformat(' ', 'microseconds').rstrip('0').rstrip('.') + '+00'
    return format(value, 'f') if isinstance(value, decimal.Decimal) else str(value)

def finish(result):
    print(json.dumps(result), flush=True)
    os._exit(0)  # Its threads can abort an orderly exit.
`;

const READ = `${PRELUDE}
def read(folder, version):
    table = DeltaTable(folder, version=version)
    rows = table.to_pyarrow_table()
    return {'columns': [[field.name, field.type.type] for field in table.schema().fields],
            'rows': [[text(value) for value in row.values()] for row in rows.to_pylist()]}
finish([read(*request) for request in json.loads(sys.argv[1])])`;

const DELTA_TYPES = { BIGINT: 'long', VARCHAR: 'string', 'TIMESTAMP WITH TIME ZONE': 'timestamp' };
const sorted = (rows) => rows.map((row) => JSON.stringify(row)).sort();

/** Notes what `query` sees after each step, and then has deltalake read those versions. */
function recorder({ table, ask }) {
  const seen = [];
  return {
    async note() {
      for (const [suffix, { version }] of [
        ['', await table.snapshot()],
        ['_rejects', await table.rejectsSnapshot()],
      ]) {
        const { columns, rows } = await ask(`FROM acme.orders${suffix}`);
        const types = columns.map(({ name, type }) => [name, DELTA_TYPES[type] ?? type.toLowerCase()]);
        seen.push({ request: [table.location + suffix, version], columns: types, rows: sorted(rows) });
      }
    },
    async compare() {
      const expected = seen.splice(0);
      const read = await python(READ, JSON.stringify(expected.map(({ request }) => request)));
      expect(
        read.map(({ columns, rows }, index) => ({ request: expected[index].request, columns, rows: sorted(rows) })),
      ).toEqual(expected);
    },
  };
}

test.each(['append', 'replace', 'snapshot', 'merge'])(
  '%s: deltalake agrees after each kind of operation',
  async (load) => {
    const lake = openLake();
    const { table, prepare, clock } = lake;
    const { note, compare } = recorder(lake);
    const shape = shapeFor(load);
    const deliver = async (assetId, options) => {
      await table.commit([await prepare(assetId, options)], shape);
      await note();
    };

    await deliver('a', {
      key: 'k',
      parts: [
        [
          [1, 'one'],
          [2, 'two'],
        ],
        [[2, 'again']],
      ],
      rejected: 2,
    });
    await deliver('b', { rows: [[3, 'three']], rejected: 1, variables: { region: 'south' } });
    await table.maintain({ retentionMs: 0 });
    await note();
    await deliver('c', { key: 'k', rows: [[1, 'corrected']] });
    const columns = columnsFrom({ id: 'integer', note: 'string', größe: 'string' });
    await deliver('d', {
      assetDate: '2024-03-02',
      columns,
      rows: [
        [1, 'wider', 'L'],
        [4, null, null],
      ],
      rejected: 1,
    });
    for (let index = 0; index < 100; index++)
      await table.commit([bareRecord(`e${index}`, { variables: { index } })], shape);
    await note();
    await table.commit([undoOf('d')]);
    await note();
    await compare();

    await table.purge('d');
    clock.time += 1000;
    await table.maintain({ retentionMs: 0 });
    await note();
    const retyped = shapeFor(load, { id: 'decimal(10,2)', note: 'string' });
    const records = (await table.loadRecords()).filter(({ kind }) => kind === 'rows');
    const again = records.map((record) =>
      prepare(record.assetId, {
        ...record,
        revision: 2,
        columns: retyped.attributes,
        rows: record.files.length ? [[1.5, record.assetId]] : undefined,
      }),
    );
    await table.rebuild(await Promise.all(again), retyped);
    await note();
    await compare();
  },
);

test('a checkpoint alone is enough to read the table', async () => {
  const lake = openLake();
  const { note, compare } = recorder(lake);
  await lake.table.commit([await lake.prepare('a', { key: 'k', rows: [[1, 'old']] })], shapeFor());
  await lake.table.commit([await lake.prepare('b', { key: 'k', parts: [[[1, 'new']], [[2, 'new']]] })], shapeFor());
  for (let version = 2; version <= 100; version++) await lake.table.commit([bareRecord(`e${version}`)], shapeFor());
  const entries = Array.from({ length: 100 }, (_, version) => `${String(version).padStart(20, '0')}.json`);
  await note();
  await lake.lake.delete(entries.map((name) => `tables/acme/orders/_delta_log/${name}`));
  await compare();
});

const EDGES = {
  string: ['', 'a', `${'x'.repeat(300)}y`, `${'é'.repeat(200)}😀`, `a${'😀'.repeat(100)}`, 'say "\\n"'],
  integer: ['-9223372036854775808', '9007199254740993', '9223372036854775807', '0'],
  double: ['NaN', '-Infinity', 'Infinity', '0.1', '1.7976931348623157e308', '5e-324', '-3'],
  'decimal(38,2)': [`${'9'.repeat(36)}.99`, '123456789012345678901234567890123456.78', `-${'9'.repeat(36)}.99`, '0.01'],
  'decimal(4,4)': ['-0.0001', '0.9999'],
  timestamp: [
    '2024-03-01 10:00:00.000999',
    '1969-12-31 23:59:59.999999',
    '9999-12-31 23:59:59.999999',
    '0001-01-01 00:00:00',
  ],
  date: ['0001-01-01', '9999-12-31', '1969-12-31'],
  boolean: ['true', 'false'],
};

const FILTER = `${PRELUDE}
import pyarrow.compute as pc, pyarrow.dataset as ds
table = DeltaTable(sys.argv[1])
everything = table.to_pyarrow_table()
dataset, engine = table.to_pyarrow_dataset(), QueryBuilder().register('t', table)
wrong, checks = [], 0
def check(label, found, expected):
    global checks
    checks += 1
    if found != expected: wrong.append([label, found, expected])

for name in sys.argv[2:]:
    column, field = everything[name], ds.field(name)
    check(f'{name} is null', dataset.to_table(filter=field.is_null()).num_rows, column.null_count)
    for value in column.drop_null().unique():
        if value.as_py() != value.as_py(): continue
        for sign, compare in [('=', pc.equal), ('>=', pc.greater_equal), ('<=', pc.less_equal)]:
            expected = pc.sum(compare(column, value)).as_py()
            check(f'pyarrow {name} {sign} {value}', dataset.to_table(filter=compare(field, value)).num_rows, expected)
        quoted = str(value.as_py()).lower() if column.type == pa.bool_() else str(value.as_py())
        kind = table.schema().fields[everything.column_names.index(name)].type.type.replace('long', 'bigint')
        typed = f"arrow_cast('{quoted}', 'Timestamp(Microsecond, Some(\\"UTC\\"))')" if kind == 'timestamp' else f"CAST('{quoted}' AS {kind})"
        found = pa.table(engine.execute(f'SELECT * FROM t WHERE {name} = {typed}').read_all()).num_rows
        check(f'datafusion {name} = {value}', found, pc.sum(pc.equal(column, value)).as_py())
finish({'wrong': wrong, 'checks': checks})`;

test('filters that use the statistics lose no row, at the edges of every type', async () => {
  const lake = openLake();
  const { note, compare } = recorder(lake);
  const shape = shapeFor('append', Object.fromEntries(Object.keys(EDGES).map((type, index) => [`c${index}`, type])));
  const row = (index) => Object.values(EDGES).map((values) => values[index] ?? null);
  const files = [
    ...[0, 1, 2, 3, 4, 5, 6, 7].map((index) => [row(index)]),
    [row(0), row(3), row(7)],
    [row(1), row(2), row(4)],
  ];
  for (const [index, rows] of files.entries()) {
    await lake.table.commit([await lake.prepare(`a${index}`, { columns: shape.attributes, rows })], shape);
  }
  await note();
  await compare();
  const { wrong, checks } = await python(FILTER, lake.table.location, ...shape.attributes.map(({ name }) => name));
  expect(wrong).toEqual([]);
  expect(checks).toBeGreaterThan(100);
});

test('filters lose no row of a wide table whose columns have changed', async () => {
  const { table, prepare } = openLake();
  const names = Array.from({ length: 40 }, (_, index) => `c${index}`);
  const deliver = async (assetId, revision, order) => {
    const shape = shapeFor('append', Object.fromEntries(order.map((name) => [name, 'integer'])));
    await table.commit(
      [await prepare(assetId, { revision, columns: shape.attributes, rows: [order.map(() => revision)] })],
      shape,
    );
  };
  await deliver('a', 1, names);
  await deliver('b', 2, ['added', ...names.toReversed()]);
  await deliver('c', 1, names);
  expect(await python(FILTER, table.location, 'added', 'c0', 'c31', 'c39')).toEqual({ wrong: [], checks: 32 });
});

test.each(['append', 'merge'])(
  "%s: corrections and undo find their rows after another tool's compaction",
  async (load) => {
    const lake = openLake();
    const { table, prepare, rows, newWorker } = lake;
    const { note, compare } = recorder(lake);
    const records = [
      await prepare('a', {
        key: 'k',
        rows: [
          [1, 'first'],
          [2, 'first'],
        ],
        rejected: 1,
      }),
      await prepare('b', { rows: [[3, 'other']], rejected: 1 }),
    ];
    await table.commit(records, shapeFor(load));
    const compact = `${PRELUDE}
tables = [DeltaTable(sys.argv[1] + suffix) for suffix in ['', '_rejects']]
removed = [table.optimize.compact()['numFilesRemoved'] for table in tables]
for table in tables: table.create_checkpoint()
finish(removed)`;
    expect(await python(compact, table.location)).toEqual([2, 2]);

    await newWorker().commit([await prepare('c', { key: 'k', rows: [[1, 'corrected']] })], shapeFor(load));
    expect((await rows('SELECT note FROM acme.orders ORDER BY id')).flat()).toEqual(['corrected', 'other']);
    expect(await rows('SELECT value FROM acme.orders_rejects')).toEqual([['bad b']]);
    await table.commit([undoOf('c')]);
    expect((await rows('SELECT note FROM acme.orders ORDER BY id')).flat()).toEqual(['first', 'first', 'other']);
    await table.commit([undoOf('b')]);
    await table.purge('b');
    await note();
    await compare();
  },
);
