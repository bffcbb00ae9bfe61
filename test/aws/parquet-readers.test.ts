import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { everyType, GROUP_ROWS, hugeCells, longColumns, type Sample, write } from '../parquet/samples.js';
import { python } from '../support/python.js';

// Values are compared as a vector holds them. The script lists what differs, and which bounds leave a value out.
const COMPARE = `
import decimal, json, sys
import pyarrow as pa, pyarrow.parquet as pq

decimal.getcontext().prec = 80

def held(column):
    if pa.types.is_decimal(column.type):
        return [None if value is None else int(value.scaleb(column.type.scale)) for value in column.to_pylist()]
    if pa.types.is_date(column.type): column = column.cast(pa.int32())
    if pa.types.is_timestamp(column.type) or pa.types.is_boolean(column.type): column = column.cast(pa.int64())
    return column.to_pylist()

def bounds(statistics):
    raw = [statistics.min_raw, statistics.max_raw]
    if statistics.physical_type == 'BYTE_ARRAY': return [bound.decode() for bound in raw]
    if statistics.physical_type == 'FIXED_LEN_BYTE_ARRAY': return [int.from_bytes(bound, 'big', signed=True) for bound in raw]
    return raw

file, expected = pq.ParquetFile(sys.argv[1]), json.load(open(sys.argv[2], encoding='utf-8'))
groups = [file.read_row_group(group) for group in range(file.num_row_groups)]
wrong = []
for at, field in enumerate(file.schema_arrow):
    parse = str if field.type == pa.string() else float if field.type == pa.float64() else int
    found = []
    for group, table in enumerate(groups):
        table.column(at).validate(full=True)
        values, statistics = held(table.column(at)), file.metadata.row_group(group).column(at).statistics
        found += values
        filled = [value for value in values if value is not None]
        if statistics.null_count != len(values) - len(filled): wrong.append(f'nulls of {field.name}')
        if statistics.has_min_max != bool(filled): wrong.append(f'presence of bounds of {field.name}')
        elif filled:
            (low, high), least, most = bounds(statistics), min(filled), max(filled)
            is_cut = parse is str and max(len(least.encode()), len(most.encode())) > 256
            if not (low <= least and most <= high if is_cut else (low, high) == (least, most)): wrong.append(f'bounds of {field.name}')
    if repr(found) != repr([None if text is None else parse(text) for text in expected[at]]): wrong.append(f'values of {field.name}')
print(json.dumps({'types': [str(field.type) for field in file.schema_arrow], 'groups': len(groups), 'wrong': wrong}))`;

const ARROW_TYPES = { integer: 'int64', boolean: 'bool', date: 'date32[day]', timestamp: 'timestamp[us, tz=UTC]' };
const arrowType = ({ type }: Sample) => ARROW_TYPES[type] ?? type.replace('decimal', 'decimal128').replace(',', ', ');
const asText = (value) => (value === null ? null : Object.is(value, -0) ? '-0' : String(value));

test.each([
  ['one row of every type', () => everyType(1, 1), 1],
  ['a few rows of every type', () => everyType(67, 2), 1],
  ['many rows of every type', () => everyType(5000, 3), 1],
  ['a full row group', () => longColumns(GROUP_ROWS), 1],
  ['one row more than a row group', () => longColumns(GROUP_ROWS + 1), 2],
  ['cells of 16 MiB', hugeCells, 3],
])('pyarrow reads %s, within their bounds', async (_, make, groups) => {
  const samples = make();
  const { path } = await write(samples);
  writeFileSync(`${path}.json`, JSON.stringify(samples.map(({ values }) => values.map(asText))));
  expect(await python(COMPARE, path, `${path}.json`)).toEqual({ types: samples.map(arrowType), groups, wrong: [] });
});
