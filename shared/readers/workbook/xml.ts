import { isUtf8 } from 'node:buffer';
import { Ascii, Bytes } from '../../model/bytes.js';
import { sizeInWords } from '../../model/wording.js';
import { LIMITS } from '../limits.js';
import { damaged, tooLarge } from './holds.js';
import { xmlText } from './xml-text.js';

/** How far past a tag the bytes are turned into a string, so that the next tags find theirs in it too. */
const WINDOW_BYTES = 2048;

/**
 * Steps from tag to tag of XML that arrives in chunks. It works on bytes and makes a string only of what is asked for.
 * Names come without their namespace prefix.
 */
export class XmlCursor {
  name = '';
  /** `<a/>` both opens and closes. */
  opens = false;
  closes = false;
  /** How many elements are open after this tag. */
  depth = 0;
  /** The latest chunk, after what was left of the one before. A zero byte follows it, at which loops stop. */
  readonly source = new Bytes();

  /** The used part of `source`. */
  private bytes: Buffer = Buffer.alloc(0);
  /** The bytes around the tag, one to a character: slicing this is far cheaper than decoding. */
  private window = '';
  private windowStart = 0;
  private validity: boolean | undefined;
  private passed = 0;
  private textStart = 0;
  private tagStart = 0;
  private nameStart = 0;
  private tagEnd = 0;
  private textIsPlain = true;
  /** For each attribute: where its name starts and ends, then its value. */
  private readonly spans: number[] = [];
  private spanCount = 0;

  /** Where the tag starts, in bytes from the start of the XML. */
  get offset(): number {
    return this.passed + this.tagStart;
  }

  /** Where in `source` the bytes that are not yet read start. */
  get position(): number {
    return this.tagEnd;
  }

  /** The namespace prefix of an opening tag, with its colon. Empty if it has none. */
  get prefix(): string {
    return this.slice(this.tagStart + 1, this.nameStart);
  }

  /** Whether `source` is valid UTF-8 up to its last tag. After that, the chunk may end within a character. */
  get isUtf8(): boolean {
    this.validity ??= isUtf8(this.bytes.subarray(0, this.bytes.lastIndexOf(Ascii.less) + 1));
    return this.validity;
  }

  add(chunk: Buffer): void {
    const { source, tagEnd } = this;
    if (source.used - tagEnd > LIMITS.rowBytes) throw tooLarge(`a cell of more than ${sizeInWords(LIMITS.rowBytes)}`);
    source.buffer.copyWithin(0, tagEnd, source.used);
    source.used -= tagEnd;
    source.reserve(chunk.length + 1);
    source.used += chunk.copy(source.buffer, source.used);
    source.buffer[source.used] = 0;
    this.bytes = source.buffer.subarray(0, source.used);
    this.passed += tagEnd;
    this.tagEnd = this.windowStart = 0;
    this.window = '';
    this.validity = undefined;
  }

  /** Steps over what the caller has read from `source` itself, in which `opened` more elements open than close. */
  skipTo(position: number, opened = 0): void {
    this.tagEnd = position;
    this.depth += opened;
  }

  /** Moves to the next tag. False if that needs another chunk. */
  next(): boolean {
    const { bytes } = this;
    const end = bytes.length;
    let plain = true;
    for (let at = this.tagEnd; at < end - 1; at++) {
      const byte = bytes[at] as number;
      if (byte !== Ascii.less) {
        if (byte > 0x7f || byte === Ascii.ampersand || byte === 0x0d) plain = false;
      } else if (bytes[at + 1] === Ascii.bang || bytes[at + 1] === Ascii.question) {
        plain = false;
        at = this.endOfAside(at);
      } else {
        this.textIsPlain = plain;
        return this.readTag(at);
      }
    }
    return false;
  }

  /** The text between the last tag and this one. */
  text(): string {
    const { textStart, tagStart } = this;
    return this.textIsPlain ? this.slice(textStart, tagStart) : xmlText(this.bytes, textStart, tagStart);
  }

  attribute(name: string): string | undefined {
    const span = this.find(name);
    return span < 0 ? undefined : xmlText(this.bytes, this.spans[span + 2] as number, this.spans[span + 3] as number);
  }

  /** An attribute that is a number or a keyword, and so needs no decoding. Empty if there is none. */
  keyword(name: string): string {
    const span = this.find(name);
    return span < 0 ? '' : this.slice(this.spans[span + 2] as number, this.spans[span + 3] as number);
  }

  private slice(start: number, end: number): string {
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }

  private find(name: string): number {
    const { spans, bytes } = this;
    for (let span = 0; span < this.spanCount; span += 4) {
      const start = spans[span] as number;
      if ((spans[span + 1] as number) - start !== name.length || bytes[start] !== name.charCodeAt(0)) continue;
      if (name.length === 1 || this.window.startsWith(name, start - this.windowStart)) return span;
    }
    return -1;
  }

  private readTag(tagStart: number): boolean {
    const { bytes, spans } = this;
    const end = bytes.length;
    const opens = bytes[tagStart + 1] !== Ascii.slash;
    let at = tagStart + (opens ? 1 : 2);
    let nameStart = at;
    for (; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte === Ascii.greater || byte <= Ascii.space || byte === Ascii.slash) break;
      if (byte === Ascii.colon) nameStart = at + 1;
    }
    const nameEnd = at;
    let count = 0;
    for (let wordStart = at, wordEnd = at; at < end; at++) {
      const byte = bytes[at] as number;
      if (byte === Ascii.greater) break;
      if (byte === Ascii.quote || byte === Ascii.apostrophe) {
        spans[count++] = wordStart;
        spans[count++] = wordEnd;
        spans[count++] = ++at;
        while (at < end && bytes[at] !== byte) at++;
        spans[count++] = at;
      } else if (byte > Ascii.space && byte !== Ascii.equals && byte !== Ascii.colon) {
        if (wordEnd !== at) wordStart = at;
        wordEnd = at + 1;
      }
    }
    if (at >= end) return false;

    if (at >= this.windowStart + this.window.length) {
      this.windowStart = this.tagEnd;
      this.window = bytes.toString('latin1', this.tagEnd, at + WINDOW_BYTES);
    }
    this.name = this.slice(nameStart, nameEnd);
    this.nameStart = nameStart;
    this.opens = opens;
    this.closes = !opens || bytes[at - 1] === Ascii.slash;
    this.depth += opens ? (this.closes ? 0 : 1) : -1;
    this.spanCount = count;
    this.textStart = this.tagEnd;
    this.tagStart = tagStart;
    this.tagEnd = at + 1;
    return true;
  }

  /** The last byte of the comment, CDATA or instruction at `start`, or the end of the chunk if it goes on. */
  private endOfAside(start: number): number {
    const { bytes } = this;
    const opening = bytes.toString('latin1', start, start + 9);
    let close = opening[1] === '?' ? '?>' : '>';
    if (opening === '<![CDATA[') close = ']]>';
    else if (opening.startsWith('<!--')) close = '-->';
    const found = bytes.indexOf(close, start + 2);
    return found < 0 ? bytes.length : found + close.length - 1;
  }
}

/** Yields one cursor again after each chunk. The caller runs `next()` until it is false. */
export async function* scanXml(chunks: AsyncIterable<Buffer>): AsyncGenerator<XmlCursor> {
  const xml = new XmlCursor();
  for await (const chunk of chunks) {
    xml.add(chunk);
    yield xml;
  }
}

/** Like `scanXml`, for a document that must be complete. */
export async function* scanDocument(chunks: AsyncIterable<Buffer>): AsyncGenerator<XmlCursor> {
  let last: XmlCursor | undefined;
  for await (last of scanXml(chunks)) yield last;
  if (!last?.closes || last.depth !== 0) throw damaged('a part of it is cut short or is not XML');
}
