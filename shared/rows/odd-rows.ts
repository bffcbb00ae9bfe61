import { appendFileSync, closeSync, openSync, readSync } from 'node:fs';
import { Sums } from './sums.js';
import { LABELS, type Look } from './usual.js';

/**
 * The ordinary rows between two odd ones, in three stretches: up to the last blank row that they go on after, from
 * there through the last sparse row, and from there on. The first two are empty where there is no such row.
 */
export class Stretches {
  readonly sums: [beforeGap: Sums, beforeSparse: Sums, latest: Sums];
  hasGap = false;
  hasSparse = false;

  constructor(columns: number[]) {
    this.sums = [new Sums(columns), new Sums(columns), new Sums(columns)];
  }

  get latest(): Sums {
    return this.sums[2];
  }

  endAtSparseRow(): void {
    this.moveUp(2);
    this.hasSparse = true;
  }

  endAtGap(): void {
    this.moveUp(2);
    this.moveUp(1);
    this.hasGap = true;
  }

  clear(): void {
    for (const sums of this.sums) sums.clear();
    this.hasGap = this.hasSparse = false;
  }

  private moveUp(from: 1 | 2): void {
    this.sums[from === 2 ? 1 : 0].add(this.sums[from]);
    this.sums[from].clear();
  }
}

/** A row that only the rows around it can give away, or a repeated header, or the end of a part. */
export interface OddRow {
  line: number;
  above: Stretches;
  followsBlank: boolean;
  isRepeatedHeader: boolean;
  look?: Look;
  /** Whether the pass took it for totals. */
  wasSkipped: boolean;
}

/** The odd rows of one part as numbers: in a file if there are many, and the last of them here. Plain JSON. */
export interface OddRowLog {
  path?: string;
  rest: number[];
}

const BUFFERED = 16_384;
const LOOK_FLAGS = ['isSparse', 'isSingle', 'isNote', 'isMarkedNote', 'isHeader', 'isHeaderAfterGap'] as const;
/** Stands for a figure that is not there. JSON has no NaN. */
const NONE = Number.MAX_VALUE;

const bitsOf = (...flags: (boolean | undefined)[]) => flags.reduce((bits, flag, at) => bits | (flag ? 1 << at : 0), 0);

/** A file may have millions of subtotals, so they are not kept in memory. */
export class OddRowWriter {
  private readonly log: OddRowLog = { rest: [] };

  constructor(private readonly newPath: () => string) {}

  add({ line, above, followsBlank, isRepeatedHeader, look, wasSkipped }: OddRow): void {
    const { rest } = this.log;
    const start = rest.length;
    const signs = look?.signs;
    const { hasGap, hasSparse } = above;
    rest.push(0, line, bitsOf(hasGap, hasSparse, followsBlank, isRepeatedHeader, wasSkipped, look !== undefined));
    for (const { rows, values } of above.sums) {
      rest.push(rows);
      for (let at = 0; rows > 0 && at < values.length; at++) rest.push(values[at] as number);
    }
    if (look) {
      rest.push(bitsOf(...LOOK_FLAGS.map((flag) => look[flag]), signs?.isDescribed, signs?.hasStrayFigure));
      rest.push(signs ? LABELS.indexOf(signs.label) : -1, signs?.oddities ?? 0);
      for (const figure of look.figures) rest.push(figure ?? NONE);
    }
    rest[start] = rest.length - start;
    if (rest.length < BUFFERED) return;
    this.log.path ??= this.newPath();
    appendFileSync(this.log.path, new Uint8Array(Float64Array.from(rest).buffer));
    rest.length = 0;
  }

  finish(): OddRowLog {
    return this.log;
  }
}

/** Each row's stretches are valid only until the next is asked for. */
export function* readOddRows({ path, rest }: OddRowLog, columns: number[]): Generator<OddRow> {
  const above = new Stretches(columns);
  function* decodeAll(numbers: Float64Array) {
    let at = 0;
    for (; at < numbers.length && at + (numbers[at] as number) <= numbers.length; at += numbers[at] as number) {
      yield decode(numbers, at + 1, above);
    }
    return at;
  }
  if (path !== undefined) {
    const numbers = new Float64Array(4 * BUFFERED + 2 * 26 * columns.length);
    const file = openSync(path, 'r');
    try {
      for (let position = 0, taken = 1; taken > 0; position += 8 * taken) {
        taken = yield* decodeAll(numbers.subarray(0, readSync(file, numbers, 0, numbers.byteLength, position) / 8));
      }
    } finally {
      closeSync(file);
    }
  }
  yield* decodeAll(Float64Array.from(rest));
}

function decode(numbers: Float64Array, start: number, above: Stretches): OddRow {
  let at = start;
  const next = () => numbers[at++] as number;
  const [line, bits] = [next(), next()];
  const has = (flags: number, bit: number) => (flags & (1 << bit)) !== 0;
  above.clear();
  [above.hasGap, above.hasSparse] = [has(bits, 0), has(bits, 1)];
  for (const sums of above.sums) {
    sums.rows = next();
    for (let index = 0; sums.rows > 0 && index < sums.values.length; index++) sums.values[index] = next();
  }
  const row: OddRow = {
    line,
    above,
    followsBlank: has(bits, 2),
    isRepeatedHeader: has(bits, 3),
    wasSkipped: has(bits, 4),
  };
  if (!has(bits, 5)) return row;
  const [flags, label, oddities] = [next(), LABELS[next()], next()];
  const signs = label && { label, oddities, isDescribed: has(flags, 6), hasStrayFigure: has(flags, 7) };
  const look = { signs, figures: [] as Look['figures'] } as Look;
  for (const [bit, flag] of LOOK_FLAGS.entries()) look[flag] = has(flags, bit);
  for (let left = 2 * above.latest.columns.length; left > 0; left--)
    look.figures.push(numbers[at] === NONE ? void at++ : next());
  row.look = look;
  return row;
}
