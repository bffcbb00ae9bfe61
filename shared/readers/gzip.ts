import { renameSync, rmSync, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { hasErrorCode, messageOf } from '../model/errors.js';
import { Hold } from '../model/hold.js';
import { type ByteSource, CHUNK_BYTES, fileSource, inflated, readBytes, writeChunks } from './bytes.js';
import { checkExpansion, LIMITS } from './limits.js';
import { isGzip } from './signatures.js';

/** Writes the content of a gzip file to `target`. A file that was gzipped twice is expanded twice. */
export async function expandGzip(path: string, target: string): Promise<void> {
  const size = statSync(path).size;
  const inner = `${target}.inner`;
  try {
    await writeChunks(target, gunzipped(fileSource(path), size));
    for (let depth = 1; isGzip(readBytes(target, 3)); depth++) {
      if (depth > LIMITS.nesting) {
        throw new Hold({ kind: 'over-limit', limit: 'gzip-nesting', most: LIMITS.nesting });
      }
      renameSync(target, inner);
      await writeChunks(target, gunzipped(fileSource(inner), size));
    }
  } catch (error) {
    rmSync(target, { force: true });
    throw error;
  } finally {
    rmSync(inner, { force: true });
  }
}

/** Undoes one layer of gzip. Errors of the source go through as they are. */
export async function* gunzipped(source: ByteSource, deliveredBytes: number): AsyncGenerator<Buffer> {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  let expanded = 0;
  try {
    for await (const chunk of inflated(Readable.from(source(), { objectMode: false }), gunzip)) {
      expanded += chunk.length;
      // Judged by the input used so far, so that a large bomb is refused as soon as a small one.
      checkExpansion(Math.min(gunzip.bytesWritten, deliveredBytes), expanded);
      yield chunk;
    }
  } catch (error) {
    throw hasErrorCode(error, 'Z_DATA_ERROR', 'Z_BUF_ERROR') ? damaged(messageOf(error)) : error;
  }
  // zlib takes a zero byte after a member for padding, and would drop whatever follows it.
  for await (const rest of source(gunzip.bytesWritten)) {
    if (!rest.equals(Buffer.alloc(rest.length))) throw damaged('there is more data after its end');
  }
}

const damaged = (reason: string) => new Hold({ kind: 'damaged', container: 'gzip', reason });
