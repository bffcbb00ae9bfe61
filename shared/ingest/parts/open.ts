import { truncateSync, writeFileSync } from 'node:fs';
import type { Session } from '../../engine/engine.js';
import type { Layout } from '../../layout/layout.js';
import { RowSettings } from '../../layout/row-rules.js';
import { findTextLayout, formatOf, layoutOf, readingOf, type TextLayout } from '../../layout/text-layout.js';
import { textTable } from '../../layout/text-table.js';
import { NeedsWholeFile } from '../../layout/tidy-table.js';
import type { ByteSource } from '../../readers/bytes.js';
import type { Row } from '../../readers/cells.js';
import { decodeText, encodingOf } from '../../readers/decode.js';
import { readRange, wholeLines, wholeText } from '../../readers/delimited.js';
import { gunzipped } from '../../readers/gzip.js';
import { identify } from '../../readers/identify.js';
import { LIMITS, MiB } from '../../readers/limits.js';
import { isCompoundFile, isGzip, isZip } from '../../readers/signatures.js';
import type { RoutedLoad, Span } from './load.js';
import { fetchSpan, readSpan, type StoredText, storePieces } from './stored-text.js';

/** What is found once, at the ends of a file, and holds for all of its parts. */
export interface Opened {
  text: StoredText;
  /** All of the text but a byte-order mark and a final Ctrl-Z. */
  rows: Span;
  found: TextLayout;
  layout: Layout;
  sample: Row[];
}

const SIGNATURE_BYTES = 2048;
const HEAD_BYTES = LIMITS.rowBytes + MiB;
const TAIL_BYTES = 1024;

/** Throws NeedsWholeFile for anything but delimited or fixed-width text. `size` is the original's. */
export function openLargeFile(load: RoutedLoad, size: number): Promise<Opened> {
  const settings = new RowSettings(load.route.entity);
  return load.runtime.engine.session(async (session) => {
    const { text, encoding, gzip } = await asStoredText(load, session, size);
    const head = await fetchHead(load, session, text);
    const format = formatOf(head, settings);
    if (format === 'jsonl') throw new NeedsWholeFile();

    const found = await findTextLayout(head, format, settings);
    const layout = { ...layoutOf(found, encoding), ...(gzip && { gzip }) };
    const { sample } = await textTable(session, layout, head, readingOf(found, settings));
    const tailStart = Math.max(0, text.size - TAIL_BYTES);
    const tail = wholeText(await fetchSpan(load, session, text, { start: tailStart, end: text.size }));
    return { text, rows: { start: head.start, end: tailStart + tail.end }, found, layout, sample };
  });
}

/** Plain UTF-8 is read where it lies. Other text takes one streaming pass. */
async function asStoredText(load: RoutedLoad, session: Session, size: number) {
  const original: ByteSource = (start = 0) => readSpan(load, { size }, { start, end: size });
  const gzip = isGzip(await signatureOf(original));
  const content: ByteSource = gzip ? () => gunzipped(original, size) : original;
  const signature = await signatureOf(content);
  if (isGzip(signature) || isZip(signature) || isCompoundFile(signature)) throw new NeedsWholeFile();
  const path = session.path('signature');
  writeFileSync(path, signature);
  const declared = load.route.entity.read.encoding;
  if ((await identify(path, declared)) !== 'text') throw new NeedsWholeFile();

  const encoding = encodingOf(path, declared);
  if (!gzip && encoding === 'utf-8') return { text: { size }, encoding, gzip };
  const chunks = encoding === 'utf-8' ? content() : decodeText(content, encoding);
  return { text: await storePieces(load, session, chunks), encoding, gzip };
}

async function signatureOf(source: ByteSource): Promise<Buffer> {
  let start = Buffer.alloc(0);
  for await (const chunk of source()) {
    start = Buffer.concat([start, chunk]);
    if (start.length >= SIGNATURE_BYTES) break;
  }
  return start.subarray(0, SIGNATURE_BYTES);
}

async function fetchHead(load: RoutedLoad, session: Session, text: StoredText) {
  const path = await fetchSpan(load, session, text, { start: 0, end: HEAD_BYTES });
  if (text.size > HEAD_BYTES) truncateSync(path, wholeLines(readRange(path, 0, HEAD_BYTES)).length || HEAD_BYTES);
  return wholeText(path);
}
