import { textCell } from '../cells.js';
import type { CellBatch } from './cell-batch.js';
import { damaged } from './holds.js';
import type { NumberKind } from './number-formats.js';
import { RowCollector } from './row-collector.js';
import { RichText, type SharedStrings } from './shared-strings.js';
import { errorCell, formattedCell, isoCell, NO_RESULT, numeralCell, parseNumeral } from './values.js';
import { columnOf, type SheetSurvey } from './xlsx-survey.js';
import { scanDocument, type XmlCursor } from './xml.js';
import { unescapeXlsx } from './xml-text.js';

/** How nearly all cells are written. One match is far cheaper than stepping through their four tags. */
const PLAIN_CELL = /<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="(\w+)")?><v>([-+.\dEe]+)<\/v><\/c>/y;

/** What the cells of all sheets refer to. */
export interface SheetContext {
  strings: SharedStrings;
  /** By style number. */
  kinds: NumberKind[];
  from1904: boolean;
  fileBytes: number;
}

/** The sheet's declared `dimension` is often false, and is not looked at. */
export async function* readSheet(
  chunks: AsyncIterable<Buffer>,
  context: SheetContext,
  survey: SheetSurvey,
): AsyncGenerator<CellBatch> {
  const rows = new RowCollector(context.fileBytes, survey.merges);
  const scanner = new SheetScanner(rows, context, survey.zerosAreStandIns);
  for await (const xml of scanDocument(chunks)) {
    while (scanner.fill(xml)) yield* rows.take();
  }
  yield* rows.take();
}

class SheetScanner {
  private readonly inline = new RichText();
  private inData = false;
  private line = 0;
  private column = -1;
  private type = '';
  private style = '';
  private value: string | undefined;
  private hasFormula = false;
  private isInline = false;

  constructor(
    private readonly rows: RowCollector,
    private readonly context: SheetContext,
    private readonly zerosAreStandIns: boolean,
  ) {}

  /** True when a batch is full, and false when the chunk is used up. */
  fill(xml: XmlCursor): boolean {
    while (xml.next()) {
      const { name } = xml;
      if (!this.inData) this.inData = name === 'sheetData' && !xml.closes;
      else if (name === 'c') {
        if (xml.opens) this.startCell(xml.keyword('r'), xml.keyword('s'), xml.keyword('t'));
        if (!xml.closes) continue;
        this.rows.set(this.column, this.cell());
        this.takePlainCells(xml);
      } else if (name === 'v') this.value = xml.opens ? '' : xml.text();
      else if (name === 'f') this.hasFormula = true;
      else if (name === 'is') this.isInline = true;
      else if (name === 'row') {
        if (xml.opens) this.startRow(xml);
        if (!xml.closes) this.takePlainCells(xml);
        else {
          this.rows.endRow(this.line);
          if (this.rows.isFull) return true;
        }
      } else if (name === 'sheetData') this.inData = false;
      else if (this.isInline) this.inline.visit(xml);
    }
    return false;
  }

  private startRow(xml: XmlCursor): void {
    const number = xml.keyword('r');
    this.line = number === '' ? this.line + 1 : Number(number);
    this.column = -1;
    if (!Number.isSafeInteger(this.line)) throw damaged('a row has no valid number');
  }

  private takePlainCells(xml: XmlCursor): void {
    for (let match = xml.take(PLAIN_CELL); match; match = xml.take(PLAIN_CELL)) {
      this.startCell(match[1] as string, match[2] ?? '', match[3] ?? '');
      this.value = match[4];
      this.rows.set(this.column, this.cell());
    }
  }

  private startCell(reference: string, style: string, type: string): void {
    const column = columnOf(reference);
    this.column = column < 0 ? this.column + 1 : column;
    this.type = type;
    this.style = style;
    this.value = undefined;
    this.hasFormula = false;
    this.isInline = false;
  }

  private cell(): string {
    const { type, value } = this;
    if (this.isInline) return textCell(this.inline.take());
    if (value === undefined) return this.hasFormula ? NO_RESULT : '';
    if (type === 'str' || type === 'inlineStr') return textCell(unescapeXlsx(value));
    if (value === '') return this.hasFormula ? NO_RESULT : '';
    switch (type) {
      case '':
      case 'n':
        return this.hasFormula && this.zerosAreStandIns ? NO_RESULT : this.number(value);
      case 's':
        return this.context.strings.cell(Number(value));
      case 'b':
        return BOOLEANS.get(value.trim().toLowerCase()) ?? errorCell(value);
      case 'd':
        return isoCell(value);
      case 'e':
        return errorCell(value);
      default:
        throw damaged(`a cell in row ${this.line} is of an unknown type`);
    }
  }

  private number(text: string): string {
    const { kinds } = this.context;
    const style = this.style === '' ? 0 : Number(this.style);
    if (style > 0 && kinds.length === 0) throw damaged('the styles that tell its dates from its numbers are missing');
    const kind = kinds[style] ?? 'number';
    if (kind === 'number') return numeralCell(text);
    const value = parseNumeral(text);
    return Number.isNaN(value) ? errorCell(text) : formattedCell(value, kind, this.context.from1904);
  }
}

const BOOLEANS = new Map(Object.entries({ 0: 'false', 1: 'true', false: 'false', true: 'true' }));
