import { rmSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import type { Session } from '../../engine/engine.js';
import { originalKey } from '../../ledger/archive.js';
import { Hold } from '../../model/hold.js';
import { writeChunks } from '../../readers/bytes.js';
import { type Load, type Span, scratchKey } from './load.js';

/** Bytes in the lake that any worker can read any span of: the archived original, or else pieces made from it. */
export interface StoredText {
  size: number;
  pieceBytes?: number;
}

/** What one worker can expand and upload in its 15 minutes, with time to spare. */
const MOST_STREAMED_BYTES = 40 * 2 ** 30;

const pieceKey = ({ name }: Load, index: number) => scratchKey(name, `text/${index}`);

export async function* readSpan(load: Load, { size, pieceBytes }: StoredText, span: Span): AsyncGenerator<Buffer> {
  const length = pieceBytes ?? size;
  const end = Math.min(span.end, size);
  for (let at = span.start; at < end; ) {
    const index = Math.floor(at / length);
    const range = { start: at % length, end: Math.min(end - index * length, length) };
    yield* await load.runtime.lake.stream(pieceBytes ? pieceKey(load, index) : originalKey(load.asset.id), { range });
    at += range.end - range.start;
  }
}

/** The path of a copy in the session's folder. */
export async function fetchSpan(load: Load, session: Session, text: StoredText, span: Span): Promise<string> {
  const path = session.path('span');
  await writeChunks(path, readSpan(load, text, span));
  return path;
}

/** Stores a stream in pieces. One is uploaded while the next is written, so the disk holds two at most. */
export async function storePieces(
  load: Load,
  session: Session,
  chunks: AsyncIterable<Buffer | string>,
): Promise<StoredText> {
  const { partBytes: pieceBytes, runtime } = load;
  let [size, path] = [0, session.path('piece')];
  let uploading: Promise<unknown> = Promise.resolve();
  async function endPiece() {
    await uploading;
    const written = path;
    uploading = runtime.lake
      .upload(pieceKey(load, Math.ceil(size / pieceBytes) - 1), written)
      .then(() => rmSync(written));
    // It is awaited later, and must not count as unhandled until then.
    uploading.catch(() => undefined);
    path = session.path('piece');
  }
  try {
    for await (const chunk of chunks) {
      for (let rest = typeof chunk === 'string' ? Buffer.from(chunk) : chunk; rest.length > 0; ) {
        const bytes = rest.subarray(0, pieceBytes - (size % pieceBytes));
        await appendFile(path, bytes);
        size += bytes.length;
        rest = rest.subarray(bytes.length);
        if (size % pieceBytes === 0) await endPiece();
      }
      if (size > MOST_STREAMED_BYTES) throw tooMuchToStream();
    }
    if (size % pieceBytes > 0) await endPiece();
  } finally {
    await uploading;
  }
  return { size, pieceBytes };
}

const tooMuchToStream = () => new Hold({ kind: 'over-limit', limit: 'streamed-bytes', most: MOST_STREAMED_BYTES });
