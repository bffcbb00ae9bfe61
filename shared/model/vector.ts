import { type Bytes, grown, hashOf } from './bytes.js';

/** A row's state. Each higher one stands for a problem with its cell, and is stored as null. */
export enum State {
  value = 0,
  null = 1,
}

/** The typed values of one column, for a batch of rows. Each array has a place for each row. */
export class Vector {
  states = new Uint8Array(0);
  /**
   * Every type but text: an integer or a double as it is, a decimal in units of its last digit, a boolean as 0 or 1,
   * a date in days since 1970, and a timestamp in microseconds since then.
   */
  numbers = new Float64Array(0);
  /** By row, the whole numbers that a double cannot hold exactly. `numbers` has the nearest. */
  readonly exact = new Map<number, bigint>();
  /** Text is a range of UTF-8 in `bytes`, with its `hashOf`. */
  starts = new Int32Array(0);
  ends = new Int32Array(0);
  hashes = new Int32Array(0);

  constructor(
    readonly isText: boolean,
    public bytes: Bytes,
  ) {}

  /** Readies it for a batch. The states are left as they were. */
  reset(rows: number): void {
    if (this.exact.size > 0) this.exact.clear();
    this.reserve(rows);
  }

  reserve(rows: number): void {
    if (rows <= this.states.length) return;
    this.states = grown(this.states, rows);
    if (!this.isText) this.numbers = grown(this.numbers, rows);
    else {
      this.starts = grown(this.starts, rows);
      this.ends = grown(this.ends, rows);
      this.hashes = grown(this.hashes, rows);
    }
  }

  setNumber(row: number, value: number | bigint): void {
    const nearest = Number(value);
    this.states[row] = State.value;
    this.numbers[row] = nearest;
    if (typeof value === 'bigint' && BigInt(nearest) !== value) this.exact.set(row, value);
  }

  setRange(row: number, start: number, end: number): void {
    this.states[row] = State.value;
    this.starts[row] = start;
    this.ends[row] = end;
    this.hashes[row] = hashOf(this.bytes.view, start, end);
  }

  setText(row: number, text: string): void {
    this.setRange(row, this.bytes.addText(text), this.bytes.used);
  }

  /** Gives a row the text of another. */
  copy(from: number, to: number): void {
    this.states[to] = this.states[from] as number;
    this.starts[to] = this.starts[from] as number;
    this.ends[to] = this.ends[from] as number;
    this.hashes[to] = this.hashes[from] as number;
  }

  /** The value of a row that has one. */
  get(row: number): string | number | bigint {
    if (this.isText) return this.bytes.text(this.starts[row] as number, this.ends[row] as number);
    return this.exact.get(row) ?? (this.numbers[row] as number);
  }
}
