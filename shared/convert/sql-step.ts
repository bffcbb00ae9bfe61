import { rmSync, statSync } from 'node:fs';
import type { Session } from '../engine/engine.js';
import { identifier, literal, pathList } from '../engine/sql.js';
import { grown } from '../model/bytes.js';
import type { Column } from '../model/column.js';
import type { Vector } from '../model/vector.js';
import { ParquetWriter } from '../parquet/writer.js';
import { storedColumn } from '../plan/columns.js';
import { withInput } from '../plan/expression-text.js';
import { isCondition, type Slot } from '../plan/slots.js';
import { Block } from '../readers/block.js';
import { Kind } from '../readers/cells.js';
import { delimitedSplitter } from '../readers/delimited.js';
import { LIMITS } from '../readers/limits.js';
import { fileReader, TextWindow } from '../readers/text.js';
import type { Cells } from '../values/column-reader.js';
import { Numerals } from '../values/numerals.js';

/** The values of a slot that an expression reads. */
export interface Input {
  slot: Slot;
  vector: Vector;
  stored(): Vector;
}

export interface Result {
  slot: Slot;
  cells: Cells;
  /** Marks the rows on which the expression failed, if there are any. */
  failed?: Uint8Array;
}

const CSV = { delimiter: ',', quote: '"', escape: '"' };

/** Past this, a double no longer has every whole number. */
const MOST_EXACT_DOUBLE = '9007199254740992';

/**
 * Has DuckDB work out expressions that do not read each other, for one batch of rows at a time. Their inputs go as
 * Parquet. Their results come back as cells, so that they are stored exactly or are bad by the same rules as any other.
 */
export class SqlStep {
  private readonly inputs: { column: Column; vector(): Vector }[] = [];
  private readonly query: string;
  private readonly paths: { inputs: string; results: string };
  private rows = new Int32Array(0);
  private writer?: ParquetWriter;
  private numerals?: Numerals;
  private window?: TextWindow;

  constructor(
    private readonly session: Session,
    assetDate: string,
    private readonly slots: Slot[],
    inputsOf: (slot: Slot) => Input[],
  ) {
    this.paths = { inputs: session.path('inputs.parquet'), results: session.path('results.csv') };
    let rows = `SELECT *, DATE ${literal(assetDate)} AS _asset_date FROM read_parquet(${pathList([this.paths.inputs])}, hive_partitioning = false)`;
    for (const slot of slots) {
      const seesSecrets = isCondition(slot) || Boolean(slot.rules.protect);
      const columns = new Map(
        inputsOf(slot).map((input) => [input.slot, this.columnOf(input, seesSecrets || input.slot === slot.input)]),
      );
      // A name can mean another value in each expression, so each has a layer of its own.
      const named = [...columns].filter(([{ rules }]) => slot.expression?.reads.includes(rules.name));
      const names = named.map(([{ rules }]) => identifier(rules.name));
      const sql = withInput(slot.expression?.sql ?? '', (slot.input && columns.get(slot.input)) ?? '');
      // The struct tells a failure, which makes it null, from a result that is null.
      rows = `SELECT *${names.length > 0 ? ` EXCLUDE (${names})` : ''}, TRY({'v': (${sql}\n)}) AS _r${slot.id}
        FROM (SELECT ${['*', ...named.map(([, column], at) => `${column} AS ${names[at]}`)]} FROM (${rows}))`;
    }
    const results = slots.map((slot) => resultColumns(slot, LIMITS.rowBytes / slots.length));
    this.query = `COPY (SELECT ${results} FROM (${rows})) TO ${literal(this.paths.results)} (FORMAT csv, HEADER false, USE_TMP_FILE false)`;
  }

  private columnOf(input: Input, isClear: boolean): string {
    const { id, rules } = input.slot;
    const isStored = !isClear && Boolean(rules.protect);
    const name = `_${isStored ? 's' : 'v'}${id}`;
    if (!this.inputs.some(({ column }) => column.name === name)) {
      const { type } = isStored ? storedColumn(rules) : rules;
      this.inputs.push({ column: { name, type }, vector: () => (isStored ? input.stored() : input.vector) });
    }
    return name;
  }

  /** The results are valid until the next run. */
  async run(count: number): Promise<Result[]> {
    const { inputs, paths, slots } = this;
    if (this.rows.length < count) this.rows = grown(this.rows, count).map((_, row) => row);
    // The constant is for expressions that read no column.
    const columns: Column[] = [...inputs.map(({ column }) => column), { name: '_row', type: 'boolean' }];
    this.writer ??= await ParquetWriter.open(paths.inputs, columns, { _row: 1 }, { isTransient: true });
    this.writer.append(
      inputs.map(({ vector }) => vector()),
      this.rows,
      count,
    );
    this.writer.close();
    await this.session.run(this.query, 'one');

    const numerals = await this.readResults(count);
    const { block } = numerals;
    for (const path of Object.values(paths)) rmSync(path);
    return slots.map((slot, at) => {
      const base = 2 * at * block.capacity;
      block.kinds.fill(kindOf(slot), base, base + count);
      if (slot.reader.family === 'number') numerals.scanColumn(2 * at);
      let failed: Uint8Array | undefined;
      for (let row = 0, cell = base + block.capacity; row < count; row++, cell++) {
        if (block.starts[cell - block.capacity] === block.ends[cell - block.capacity])
          block.kinds[cell - block.capacity] = Kind.text;
        if (block.starts[cell] === block.ends[cell]) continue;
        failed ??= new Uint8Array(count);
        failed[row] = 1;
      }
      return { slot, cells: { block, numerals, base, offsets: this.rows, count }, failed };
    });
  }

  private async readResults(count: number): Promise<Numerals> {
    const width = 2 * this.slots.length;
    if (!this.numerals || this.numerals.block.capacity < count) {
      this.numerals = new Numerals(new Block(width, { rows: this.rows.length, cells: Infinity, bytes: 0 }, true));
    }
    const { numerals } = this;
    const { size } = statSync(this.paths.results);
    const text = { start: 0, end: size, endMark: false, encoding: 'utf-8' };
    const window = new TextWindow(fileReader(this.paths.results), text, size, this.window?.bytes);
    this.window = window;
    await window.more();
    numerals.clear();
    numerals.block.clear();
    numerals.block.bytes = window.bytes;
    delimitedSplitter(CSV, { width, dataLine: 1, pads: false, trustsQuotes: true })(window, numerals.block, Infinity);
    if (numerals.block.rows !== count) throw new Error(`DuckDB gave ${numerals.block.rows} results for ${count} rows`);
    return numerals;
  }
}

function kindOf({ rules, expression }: Slot): number {
  const type = expression?.resultType ?? '';
  if (rules.type === 'string' || type === 'VARCHAR') return Kind.text;
  return /^(DATE|TIMESTAMP)/.test(type) ? Kind.date : Kind.number;
}

/** The result as text, and a column that is filled where there is none. */
function resultColumns({ id, rules, expression, reader }: Slot, mostBytes: number): string {
  const value = `_r${id}.v`;
  let [text, isUnusable] = [`${value}::VARCHAR`, 'false'];
  const wideScale = /^DECIMAL\((?:19|[23]\d),(\d)\)$/.exec(expression?.resultType ?? '')?.[1];
  if (expression?.resultType === 'DOUBLE') {
    // A division by zero is a failure, and so is a double that has lost digits which its attribute would seem to have.
    const isExact = reader.family === 'number' && rules.type !== 'double';
    isUnusable = `NOT ${isExact ? `abs(${value}) < ${MOST_EXACT_DOUBLE}` : `isfinite(${value})`}`;
    // Division gives a double, whose digits past the 15th are noise: 3.3 / 3 is 1.1.
    if (rules.type !== 'double' && rules.type !== 'string')
      text = `CASE WHEN abs(${value}) < 1e12 THEN printf('%.15g', ${value}) ELSE ${text} END`;
  } else if (wideScale) {
    // A product's type is wider than most of its values, and DuckDB prints a narrow decimal several times as fast.
    text = `coalesce(TRY_CAST(${value} AS DECIMAL(18, ${wideScale}))::VARCHAR, ${text})`;
  } else if (/^(VARCHAR|JSON|BLOB|BIT)/.test(expression?.resultType ?? '')) {
    // All of a row's results have to stay within the limit on a row, once their quotes are doubled.
    isUnusable = `strlen(${text}) + strlen(${text}) - strlen(replace(${text}, '"', '')) > ${mostBytes - 64}`;
    isUnusable = `CASE WHEN strlen(${text}) > 1000 THEN ${isUnusable} END`;
  }
  return `CASE WHEN (${isUnusable}) IS NOT TRUE THEN ${text} END, CASE WHEN _r${id} IS NULL OR ${isUnusable} THEN 'x' END`;
}
