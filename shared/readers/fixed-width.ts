import { Ascii } from '../model/bytes.js';
import type { RowProblem } from '../model/problems.js';
import type { Splitter } from './text.js';

/** Counted in characters from 1, with both ends included. */
export type Position = readonly [first: number, last: number];

export interface FixedField {
  name: string;
  position: Position;
  /** Whether it is a number or a date, and whether its last digit must stand in its last place. */
  isTyped: boolean;
  fillsItsPlaces: boolean;
}

const SURROGATE = /[\ud800-\udfff]/;

const lastOf = (positions: readonly Position[]) => positions.reduce((most, [, last]) => Math.max(most, last), 0);

/**
 * Cuts a line into one cell for each position. Anything but spaces past the last position becomes one more cell,
 * which makes the row misshapen. A short line leaves cells empty, since many exporters drop trailing spaces.
 */
export function lineCutter(positions: readonly Position[]): (text: string) => string[] {
  const width = lastOf(positions);
  return (text) => {
    const characters = SURROGATE.test(text) ? Array.from(text) : undefined;
    const cut = (start: number, end?: number) => characters?.slice(start, end).join('') ?? text.slice(start, end);
    const cells = positions.map(([first, last]) => cut(first - 1, last));
    if (text.length > width && /[^ ]/.test(cut(width))) cells.push(cut(width));
    return cells;
  };
}

/** A line may lose its trailing spaces, but a value that is aligned to the right has none to lose. */
function isCutShort({ isTyped, fillsItsPlaces, position: [first, last] }: FixedField, cell: string): boolean {
  if (!isTyped || cell.trim() === '' || cell.length > last - first) return false;
  return fillsItsPlaces || /^( |[-+]?0\d)/.test(cell);
}

export function fixedWidthSplitter(fields: FixedField[], dataLine: number, comment?: string): Splitter {
  const positions = fields.map(({ position }) => position);
  const cut = lineCutter(positions);
  const length = lastOf(positions);
  const firsts = Int32Array.from(positions, ([first]) => first - 1);
  const lasts = Int32Array.from(positions, ([, last]) => last);
  const commentByte = Buffer.from(comment ?? '')[0];
  /** By length, whether a line would end inside a number or a date. */
  const endsInValue = new Uint8Array(length + 1);
  for (const { isTyped, position } of fields) if (isTyped) endsInValue.fill(1, ...position);
  /** Where each character of the line in hand starts, if they are not all one byte. */
  const offsets = new Int32Array(length + 1);

  const problemOf = (cells: string[]): RowProblem | undefined => {
    if (cells.length > fields.length)
      return { code: 'too-many-fields', message: `the line has text past position ${length}` };
    const broken = fields.find((field, index) => isCutShort(field, cells[index] ?? ''));
    return broken && { code: 'too-few-fields', message: `the line ends in the middle of ${broken.name}` };
  };

  return (window, block, toLine) => {
    const { starts, ends, capacity, width } = block;
    while (!block.isFull && window.at < window.end && window.line < toLine) {
      const { buffer, view } = window.bytes;
      const { at: start, line } = window;
      let end = start;
      let bits = 0;
      for (;;) {
        const word = view.getInt32(end, true);
        if (((word - 0x0e0e0e0e) & ~word & 0x80808080) === 0) {
          bits |= word;
          end += 4;
        } else if (buffer[end] === Ascii.lineFeed || buffer[end] === Ascii.carriageReturn) break;
        else bits |= buffer[end++] as number;
      }
      const isAscii = (bits & 0x80808080) === 0;
      let characters = Math.min(end - start, length);
      let past = start + characters;
      if (!isAscii) {
        for (characters = 0, past = start; past < end && characters < length; characters++) {
          offsets[characters] = past++;
          while (((buffer[past] as number) & 0xc0) === 0x80) past++;
        }
        offsets[characters] = past;
      }
      while (past < end && buffer[past] === 32) past++;

      if (past < end || end === start || endsInValue[characters] || line < dataLine || buffer[start] === commentByte) {
        const text = window.bytes.text(start, end);
        const cells = cut(text);
        const problem = problemOf(cells);
        const isApart = text === '' || line < dataLine || (comment !== undefined && text.startsWith(comment));
        if (problem || isApart) block.addMisfit({ line, text, cells, problem });
        else block.addRow(line, cells, start, end);
      } else {
        const row = block.startRow(line, start, end);
        for (let column = 0, cell = row; column < width; column++, cell += capacity) {
          const first = Math.min(firsts[column] as number, characters);
          const last = Math.min(lasts[column] as number, characters);
          starts[cell] = isAscii ? start + first : (offsets[first] as number);
          ends[cell] = isAscii ? start + last : (offsets[last] as number);
        }
      }
      window.pass(end);
    }
  };
}
