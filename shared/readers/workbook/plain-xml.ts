// Parts for reading the usual spellings of xlsx straight from a cursor's bytes. What they do not match is left to the
// cursor, so they need never report an error. Every loop stops at the zero byte that follows a chunk.
import { Ascii } from '../../model/bytes.js';
import type { XmlCursor } from './xml.js';

/** Longer texts are left to the cursor, which knows the limits. */
const MOST_TEXT_BYTES = 128 * 1024;

/** Some bytes of markup, which are compared four at a time. */
export class Literal {
  readonly length: number;
  private readonly word: number;
  private readonly mask: number;
  private readonly rest: Literal | undefined;

  /** The names in `markup` get the namespace prefix. */
  constructor(markup: string, prefix?: string) {
    const text = prefix ? markup.replace(/<\/?/g, (opening) => opening + prefix) : markup;
    this.length = text.length;
    this.word = Buffer.from(text.padEnd(4, '\0'), 'latin1').readInt32LE(0);
    this.mask = (-1 >>> (32 - 8 * Math.min(text.length, 4))) | 0;
    this.rest = text.length > 4 ? new Literal(text.slice(4)) : undefined;
  }

  isAt(view: DataView, start: number): boolean {
    let at = start;
    for (let part: Literal | undefined = this; part !== undefined; part = part.rest, at += 4) {
      if ((view.getInt32(at, true) & part.mask) !== part.word) return false;
    }
    return true;
  }
}

/** Where the `>` of a tag is, from a place outside its attributes' quotes. It is -1 if the chunk ends first. */
export function endOfTag(bytes: Buffer, start: number): number {
  for (let at = start, quote = 0; ; at++) {
    const byte = bytes[at] as number;
    if (byte > Ascii.greater) continue;
    if (byte === 0) return -1;
    if (quote !== 0) quote = byte === quote ? 0 : quote;
    else if (byte === Ascii.greater) return at;
    else if (byte === Ascii.quote || byte === Ascii.apostrophe) quote = byte;
  }
}

/** Finds texts whose bytes stand for themselves: valid UTF-8 with no entity, escape or carriage return. */
export class PlainText {
  /** The text that was read last. Its characters are counted as in a string. */
  start = 0;
  end = 0;
  characters = 0;

  private readonly open: Literal;
  private readonly openKeepingSpace: Literal;
  private readonly close: Literal;

  constructor(prefix: string) {
    this.open = new Literal('<t>', prefix);
    this.openKeepingSpace = new Literal('<t xml:space="preserve">', prefix);
    this.close = new Literal('</t>', prefix);
  }

  /** Reads a `t` element, and gives where it ends, or -1. */
  readElement(xml: XmlCursor, at: number): number {
    const { view } = xml.source;
    const open = this.open.isAt(view, at) ? this.open : this.openKeepingSpace;
    if (open !== this.open && !open.isAt(view, at)) return -1;
    const end = this.read(xml, at + open.length);
    return end >= 0 && this.close.isAt(view, end) ? end + this.close.length : -1;
  }

  /** Reads up to the next `<`, and gives where that is, or -1. */
  read(xml: XmlCursor, start: number): number {
    const bytes = xml.source.buffer;
    let isAscii = true;
    let surplus = 0;
    let at = start;
    for (let byte = bytes[at] as number; byte !== Ascii.less; byte = bytes[++at] as number) {
      if (byte > 0x7f) {
        isAscii = false;
        // Only a character's first byte counts, and that of four bytes counts as a pair of surrogates.
        surplus += byte < 0xc0 ? 1 : byte >= 0xf0 ? -1 : 0;
      } else if (byte <= Ascii.ampersand) {
        if (byte === Ascii.ampersand || byte === Ascii.carriageReturn || byte === 0) return -1;
      } else if (byte === Ascii.underscore && bytes[at + 1] === Ascii.x) return -1;
    }
    if (at - start > MOST_TEXT_BYTES || !(isAscii || xml.isUtf8)) return -1;
    this.start = start;
    this.end = at;
    this.characters = at - start - surplus;
    return at;
  }
}
