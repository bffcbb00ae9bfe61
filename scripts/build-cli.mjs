// Bundles the command and the library, which share their code. Usage: node scripts/build-cli.mjs [FOLDER]
import { chmodSync, cpSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { ES_BUNDLE, root } from './bundling.mjs';

const out = resolve(process.argv[2] ?? join(root, 'dist'));

for (const folder of ['chunks', 'example']) rmSync(join(out, folder), { recursive: true, force: true });
for (const folder of ['example/dictionary', 'example/landing']) {
  cpSync(join(root, folder), join(out, folder), { recursive: true });
}

await build({
  ...ES_BUNDLE,
  entryPoints: { cli: 'cli/main.ts', index: 'shared/index.ts', 'chunks/thread': 'shared/convert/thread.ts' },
  outdir: out,
  // Each `await import()` becomes a file of its own, so a command parses only the code that it runs.
  splitting: true,
  chunkNames: 'chunks/[name]-[hash]',
  // Only the native and WebAssembly parts stay outside: loading DuckDB's many small JavaScript files takes over 100 ms.
  external: ['@duckdb/node-bindings', '@bokuweb/zstd-wasm'],
});
chmodSync(join(out, 'cli.js'), 0o755);
