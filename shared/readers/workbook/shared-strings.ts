import { Bytes, grown } from '../../model/bytes.js';
import { Kind } from '../cells.js';
import { LIMITS } from '../limits.js';
import { damaged, tooLarge } from './holds.js';
import { Literal, PlainText } from './plain-xml.js';
import { LONG_TEXT, type RowCollector } from './row-collector.js';
import { scanDocument, type XmlCursor } from './xml.js';
import { unescapeXlsx } from './xml-text.js';

/** Gathers the runs of a shared or inline string, without the phonetic guides that Japanese Excel adds. */
export class RichText {
  private text = '';
  private inGuide = false;

  visit(xml: XmlCursor): void {
    if (xml.name === 't') {
      if (!xml.opens && !this.inGuide) this.text += unescapeXlsx(xml.text());
      if (this.text.length > LIMITS.rowBytes) throw tooLarge('a cell of many millions of characters');
    } else if (xml.name === 'rPh') this.inGuide = !xml.closes;
  }

  take(): string {
    const { text } = this;
    this.text = '';
    this.inGuide = false;
    return text;
  }
}

/** The texts that cells refer to by number, end to end as UTF-8. */
export class SharedStrings {
  private readonly bytes: Bytes;
  /** Two numbers for each text: where it starts, and how many characters it has. It ends where the next one starts. */
  private entries = new Int32Array(1024);
  private count = 0;
  private characters = 0;

  /** Room for the whole part saves copying as the texts grow, and what is never written takes no memory. */
  constructor(partBytes: number) {
    this.bytes = new Bytes(Math.min(partBytes, LIMITS.sharedStringCharacters));
  }

  async load(chunks: AsyncIterable<Buffer>): Promise<void> {
    const rich = new RichText();
    let usual: UsualItem | undefined;
    for await (const xml of scanDocument(chunks)) {
      while (xml.next()) {
        if (xml.name !== 'si') rich.visit(xml);
        else if (xml.opens) usual ??= usualItem(xml.prefix);
        if (xml.name !== 'si' || !xml.closes) continue;
        const text = rich.take();
        this.bytes.addText(text);
        this.endText(text.length);
        if (usual) this.takePlainTexts(xml, usual);
      }
    }
  }

  /** Adds the text with this number to the row, unless it is empty. */
  put(index: number, rows: RowCollector, column: number): void {
    if (index >>> 0 !== index || index >= this.count) throw damaged('a cell refers to a text that is not there');
    const start = this.entries[2 * index] as number;
    const characters = this.entries[2 * index + 1] as number;
    const end = this.entries[2 * index + 2] as number;
    if (characters > LONG_TEXT) this.putLong(start, end, characters, rows, column);
    else if (end > start)
      rows.add(column, Kind.text, rows.bytes.add(this.bytes, start, end), rows.bytes.used, characters);
  }

  /** Apart from `put`, where the closure would cost an allocation for every cell. */
  private putLong(start: number, end: number, characters: number, rows: RowCollector, column: number): void {
    rows.addLong(column, Kind.text, start, characters, () => rows.bytes.add(this.bytes, start, end));
  }

  /** Copies the items that follow, for as long as each is one text that needs no decoding. */
  private takePlainTexts(xml: XmlCursor, { open, close, text }: UsualItem): void {
    const { source } = xml;
    let at = xml.position;
    while (open.isAt(source.view, at)) {
      const end = text.readElement(xml, at + open.length);
      if (end < 0 || !close.isAt(source.view, end)) break;
      this.bytes.add(source, text.start, text.end);
      this.endText(text.characters);
      at = end + close.length;
    }
    xml.skipTo(at);
  }

  private endText(characters: number): void {
    // Even an empty text takes up its entry.
    this.characters += Math.max(characters, 4);
    if (this.characters > LIMITS.sharedStringCharacters) {
      throw tooLarge(`more than ${LIMITS.sharedStringCharacters / 1e6} million characters of distinct text`);
    }
    const next = 2 * ++this.count;
    this.entries = grown(this.entries, next + 1);
    this.entries[next - 1] = characters;
    this.entries[next] = this.bytes.used;
  }
}

interface UsualItem {
  open: Literal;
  close: Literal;
  text: PlainText;
}

const usualItem = (prefix: string): UsualItem => ({
  open: new Literal('<si>', prefix),
  close: new Literal('</si>', prefix),
  text: new PlainText(prefix),
});
