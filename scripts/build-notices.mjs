// Writes dist/THIRD-PARTY-NOTICES.txt: the licence of every package that the command, library or Lambdas bundle.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { ES_BUNDLE, root } from './bundling.mjs';

process.chdir(root);

const { metafile } = await build({
  ...ES_BUNDLE,
  entryPoints: ['cli/main.ts', 'shared/index.ts', 'infra/index.ts', 'functions/*.ts'],
  outdir: 'dist',
  write: false,
  metafile: true,
  splitting: true,
  external: ['aws-cdk-lib', 'constructs', '@duckdb/node-bindings-*', '@bokuweb/zstd-wasm'],
});

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
  if (!license && files.length === 0) throw new Error(`${name} states no licence, so it may not be bundled.`);
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
}

const folders = Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const notices = [...new Set([...new Set(folders)].map(noticeOf))].sort();

mkdirSync('dist', { recursive: true });
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  `${["Landfall's built files include these packages.", ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`,
);
