import zlib from 'node:zlib';

export type Compress = (bytes: Uint8Array) => Uint8Array;

const LEVEL = 1;
/** zstd's number for the parameter `ZSTD_c_compressionLevel`. */
const LEVEL_PARAMETER = 100;

let loaded: Promise<Compress> | undefined;

/** Node's own zstd. Node 20 has none, and gets a WebAssembly build. */
export function loadZstd(): Promise<Compress> {
  loaded ??= load();
  return loaded;
}

async function load(): Promise<Compress> {
  const native = (zlib as { zstdCompressSync?: (bytes: Uint8Array, options: object) => Buffer }).zstdCompressSync;
  if (native) {
    const params = { [LEVEL_PARAMETER]: LEVEL };
    return (bytes) => native(bytes, { params, pledgedSrcSize: bytes.length, chunkSize: (bytes.length >> 1) + 1024 });
  }
  const wasm = await import('@bokuweb/zstd-wasm');
  await wasm.init();
  return (bytes) => wasm.compress(bytes, LEVEL);
}
