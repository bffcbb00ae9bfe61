import type { Entity } from '../dictionary/entity.js';
import { Hold } from '../model/hold.js';
import { unmarked } from '../readers/cells.js';
import { LIMITS } from '../readers/limits.js';
import { extentOf, padded, type SourceRow } from '../readers/source-row.js';
import { commonest } from './cell-kinds.js';
import type { ExpectedNames } from './expected-names.js';
import { isRule, isUnitsRow } from './header-extras.js';
import { adjoins, guessHeader, UsualRow } from './header-guess.js';
import { joinHeader, namedHeader, strayLines } from './header-names.js';
import type { Layout } from './layout.js';

/** Where a table lies among a file's rows. Plain JSON: with it, any part of the file can be read on its own. */
export interface Frame {
  header: string[] | null;
  headerLines: number[];
  /** The cells of any row of units or dashes and of those lines, trimmed, by which a repeat is known. */
  headerRows: string[][];
  width: number;
  /** Earlier lines are titles or the header. */
  dataLine: number;
  /** Lines above the header that look like data, and so cannot be dropped as titles. */
  strayLines: number[];
  /** Whether there are titles that start with `#`. */
  hashComments: boolean;
  ragged?: Layout['ragged'];
  /** Set if the header and most rows have this many fields, and the last are empty so far. */
  fieldCount?: number;
}

/** The first rows of a table that are neither blank nor skipped by a setting. */
export interface Head {
  rows: SourceRow[];
  /** True for a sheet, whose rows have no field counts. */
  grid: boolean;
}

export const headless = (width: number): Frame => ({
  header: null,
  headerLines: [],
  headerRows: [],
  width,
  dataLine: 1,
  strayLines: [],
  hashComments: false,
});

export const emptyFile = (): Hold => new Hold({ kind: 'empty-file' });

export function findFrame(head: Head, entity: Entity | undefined, names: ExpectedNames): Frame {
  const frame = entity?.read.header === 'none' ? withoutHeader(head, names) : withHeader(head, entity, names);
  if (frame.width <= LIMITS.columns) return frame;
  throw new Hold({ kind: 'over-limit', limit: 'columns', most: LIMITS.columns });
}

function withHeader(head: Head, entity: Entity | undefined, names: ExpectedNames): Frame {
  const { rows, grid } = head;
  const declared = entity?.read.header;
  if (rows.length === 0) throw emptyFile();
  if (Array.isArray(declared)) return framed(declaredHeader(rows, declared), head);
  const named = namedHeader(rows, grid, names);
  if (named) {
    const frame = framed(named.rows, head);
    return { ...frame, strayLines: strayLines(head.rows, head.grid, frame) };
  }
  const { header, first } = guessHeader(rows, grid);
  if (entity && (header.length === 0 || !mayBeRenamed(entity, names))) throw noHeader(entity, names, rows[0]);
  if (header.length === 0) {
    return { ...headless(widthInOrder({ rows: rows.slice(first), grid }, names)), dataLine: rows[first]?.line ?? 1 };
  }
  const frame = framed(header, head);
  return entity ? { ...frame, strayLines: strayLines(head.rows, head.grid, frame) } : frame;
}

/** With no entity to say otherwise, a header that most rows disagree with is the misfit, and not they. */
export function withRaggedRows(frame: Frame, rows: SourceRow[]): Frame {
  const body = rows.filter(({ line }) => line >= frame.dataLine).map(({ cells }) => cells);
  if (!frame.header || body.length < 2) return frame;
  const misfits = body.filter((cells) => cells.length < frame.width || extentOf(cells) > frame.width);
  if (2 * misfits.length <= body.length) return frame;
  const width = misfits.reduce((widest, cells) => Math.max(widest, extentOf(cells)), frame.width);
  if (width === frame.width) return { ...frame, ragged: 'short' };
  return { ...frame, ragged: 'long', width, header: padded(frame.header ?? [], width) };
}

/** A header with no expected name goes on only if none is expected, or if mapping will hold it and suggest aliases. */
function mayBeRenamed({ missingColumns, newColumns, attributes }: Entity, names: ExpectedNames): boolean {
  if (names.attributes.length === 0) return true;
  return missingColumns !== 'fill' && newColumns === 'rescue' && !attributes.some(({ protect }) => protect);
}

function noHeader(entity: Entity, names: ExpectedNames, first: SourceRow | undefined): Hold {
  const expected = names.attributes.map(({ name }) => name);
  const secret = [...entity.attributes, ...entity.patterns].some(({ protect }) => protect);
  const start = first && !secret ? { line: first.line, text: first.text.slice(0, 120) } : undefined;
  return new Hold({ kind: 'no-header', expected, first: start, file: entity.file });
}

function declaredHeader(rows: SourceRow[], lines: number[]): SourceRow[] {
  const header = rows.filter(({ line }) => lines.includes(line));
  if (header.length > 0) return header;
  throw new Hold({ kind: 'header-not-there', lines });
}

export const trimmedCells = (cells: string[]): string[] =>
  cells.slice(0, extentOf(cells)).map((cell) => unmarked(cell).trim());

function framed(header: SourceRow[], { rows, grid }: Head): Frame {
  const last = header.at(-1);
  const extra = last && extraRow(last, { rows, grid });
  const lowest = extra ?? last;
  const dataLine = lowest ? lowest.line + (lowest.span ?? 1) : 1;
  const names = joinHeader(header);
  const body = rows.filter(({ line }) => line >= dataLine).map(({ cells }) => cells);
  // Columns past the last name are real only if the header and most rows have fields for them.
  const count = last?.cells.length;
  const regular = grid || commonest(body.map((cells) => cells.length)) === count;
  const aligned = regular ? body.filter((cells) => grid || cells.length === count) : [];
  const width = Math.max(names.length, ...aligned.map(extentOf));
  return {
    header: padded(names, width),
    headerLines: header.map(({ line }) => line),
    headerRows: [...(extra ? [extra] : []), ...header].map(({ cells }) => trimmedCells(cells)),
    width,
    ...(regular && !grid && { fieldCount: count }),
    dataLine,
    strayLines: [],
    hashComments: rows.some((row) => row.line < dataLine && !header.includes(row) && row.text.startsWith('#')),
  };
}

/** A row of units or dashes under the header names nothing, and is no data. */
function extraRow(header: SourceRow, { rows, grid }: Head): SourceRow | undefined {
  const [next, ...rest] = rows.slice(rows.indexOf(header) + 1);
  if (!next || !adjoins(header, next)) return undefined;
  return isRule(next) || isUnitsRow(next, new UsualRow(rest, grid).kinds) ? next : undefined;
}

/** A provider may start to send a header. If it has the attributes in their order, it changes nothing. */
function withoutHeader(head: Head, names: ExpectedNames): Frame {
  const frame = headless(widthInOrder(head, names));
  const [first] = head.rows;
  if (!first || !names.areInOrder(first.cells)) return frame;
  return { ...frame, headerRows: [trimmedCells(first.cells)], dataLine: first.line + (first.span ?? 1) };
}

/** With no header, a table is as wide as its attributes, unless its rows say otherwise. */
function widthInOrder({ rows, grid }: Head, names: ExpectedNames): number {
  const expected = names.attributes.length;
  const lists = rows.map(({ cells }) => cells);
  if (grid || lists.length === 0) return Math.max(expected, 1, ...lists.map(extentOf));
  const count = commonest(lists.map((cells) => cells.length));
  const extents = lists.filter((cells) => cells.length === count).map(extentOf);
  if (expected === 0) return Math.max(...extents);
  return Math.max(expected, commonest(extents));
}
