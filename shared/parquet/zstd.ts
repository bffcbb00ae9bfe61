import zlib from 'node:zlib';

export type Compress = (bytes: Uint8Array) => Uint8Array;

const LEVEL = 1;
/** zstd's number for the parameter `ZSTD_c_compressionLevel`. */
const LEVEL_PARAMETER = 100;

/** zstd takes long to start, and would save next to nothing on fewer bytes. */
const FEWEST_BYTES = 256;

let loaded: Promise<Compress> | undefined;

/** Node's own zstd. Node 20 has none, and gets a WebAssembly build. */
export function loadZstd(): Promise<Compress> {
  loaded ??= load().then((compress) => (bytes) => (bytes.length < FEWEST_BYTES ? rawFrame(bytes) : compress(bytes)));
  return loaded;
}

const BLOCK_BYTES = 2 ** 17;

/** A zstd frame that holds bytes as they are (RFC 8878, section 3.1.1). */
function rawFrame(bytes: Uint8Array): Uint8Array {
  const blocks = Math.max(1, Math.ceil(bytes.length / BLOCK_BYTES));
  const sizeBytes = bytes.length < 256 ? 1 : 4;
  const frame = Buffer.allocUnsafe(5 + sizeBytes + 3 * blocks + bytes.length);
  frame.writeUInt32LE(0xfd2fb528);
  // The frame is a single segment, and its size follows.
  frame[4] = sizeBytes === 1 ? 0x20 : 0xa0;
  let at = frame.writeUIntLE(bytes.length, 5, sizeBytes);
  for (let block = 0; block < blocks; block++) {
    const part = bytes.subarray(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES);
    at = frame.writeUIntLE((part.length << 3) | (block === blocks - 1 ? 1 : 0), at, 3);
    frame.set(part, at);
    at += part.length;
  }
  return frame;
}

async function load(): Promise<Compress> {
  const native = (zlib as { zstdCompressSync?: (bytes: Uint8Array, options: object) => Buffer }).zstdCompressSync;
  if (native) {
    const params = { [LEVEL_PARAMETER]: LEVEL };
    // One chunk that is large enough for any result spares joining several.
    return (bytes) => native(bytes, { params, pledgedSrcSize: bytes.length, chunkSize: bytes.length + 1024 });
  }
  const wasm = await import('@bokuweb/zstd-wasm');
  await wasm.init();
  return (bytes) => wasm.compress(bytes, LEVEL);
}
