// Builds dist/lambda, the one asset that all the functions deploy: a bundle for each handler, and DuckDB for arm64.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ES_BUNDLE, root } from './bundling.mjs';

const BINDING = '@duckdb/node-bindings-linux-arm64';

const asset = join(root, 'dist/lambda');

/** npm fetches another platform's package when told to, and checks it against this project's lock file. */
function fetchBinding() {
  const locked = JSON.parse(fs.readFileSync(join(root, 'package-lock.json'), 'utf8')).packages[
    `node_modules/${BINDING}`
  ];
  const cache = join(root, '.cache', `duckdb-arm64-${locked.version}`);
  const receipt = join(cache, 'complete');
  if (!fs.existsSync(receipt)) {
    const manifest = { optionalDependencies: { [BINDING]: locked.version } };
    const lock = { lockfileVersion: 3, packages: { '': manifest, [`node_modules/${BINDING}`]: locked } };
    fs.mkdirSync(cache, { recursive: true });
    fs.writeFileSync(join(cache, 'package.json'), JSON.stringify(manifest));
    fs.writeFileSync(join(cache, 'package-lock.json'), JSON.stringify(lock));
    const platform = '--os=linux --cpu=arm64 --libc=glibc';
    // As a step of `npm pack --dry-run` or `npm install --global`, npm would inherit those settings.
    const settings =
      '--prefix=. --global=false --dry-run=false --include=optional --ignore-scripts --no-audit --no-fund';
    execSync(`npm ci ${platform} ${settings}`, { cwd: cache, stdio: ['ignore', 2, 2] });
    // npm passes over an optional package that it could not fetch.
    fs.accessSync(join(cache, 'node_modules', BINDING, 'duckdb.node'));
    fs.writeFileSync(receipt, '');
  }
  return join(cache, 'node_modules', BINDING);
}

const binding = fetchBinding();
fs.rmSync(asset, { recursive: true, force: true });
fs.cpSync(binding, join(asset, 'node_modules', BINDING), { recursive: true });

fs.writeFileSync(join(asset, 'package.json'), JSON.stringify({ imports: { '#thread': './thread.mjs' } }));

await build({
  ...ES_BUNDLE,
  entryPoints: ['functions/*.ts', 'shared/convert/thread.ts'],
  entryNames: '[name]',
  outdir: asset,
  outExtension: { '.js': '.mjs' },
  // Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  // On another platform Node looks further up, and so tests find the host's binding in the project's node_modules.
  // Lambda's Node has zstd of its own, and never asks for the other package.
  external: ['@duckdb/node-bindings-*', '@bokuweb/zstd-wasm'],
});
