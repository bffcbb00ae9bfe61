import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { scratchFolder, writeFiles } from '../support/scratch.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const { devDependencies } = JSON.parse(fs.readFileSync(join(root, 'package.json'), 'utf8'));
const consumerFile = (name: string) => fs.readFileSync(new URL(`consumer/${name}`, import.meta.url));

const ELF_MACHINE_OFFSET = 18;
const ELF_AARCH64 = 183;

/** As a user's shell would: without this checkout's tools on the PATH. */
function shell(cwd: string, command: string, ...args: string[]) {
  const PATH = process.env.PATH.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':');
  const env = { ...process.env, PATH, NODE_PATH: '', npm_config_local_prefix: undefined };
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  expect(status, `${command} ${args.join(' ')}\n${stdout}\n${stderr}`).toBe(0);
  return stdout;
}

const install = (folder: string, ...packages: string[]) =>
  shell(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages);

function tarball() {
  const folder = scratchFolder();
  shell(root, 'npm', 'pack', '--pack-destination', folder);
  return join(folder, fs.readdirSync(folder)[0]);
}

/** A repository of the files as they are now, committed or not. */
function gitUrl() {
  const folder = scratchFolder();
  const files = shell(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const file of files.filter((name) => name && fs.existsSync(join(root, name)))) {
    fs.cpSync(join(root, file), join(folder, file));
  }
  const git = (...args: string[]) =>
    shell(folder, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args);
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--no-gpg-sign', '--message', 'Snapshot');
  return `git+${pathToFileURL(folder)}`;
}

function checkCommand(folder: string) {
  const landfall = (...args: string[]) => shell(folder, 'npx', '--no', 'landfall', ...args);
  landfall('init');
  expect(landfall('run')).toContain('4 files: 4 loaded.');
  expect(landfall('query', 'SELECT sum(amount) AS total FROM acme.orders', '--format', 'csv')).toBe('total\n2894.85\n');

  // Large enough for a second thread, which has a bundle of its own.
  writeFiles(folder, {
    'dictionary/acme/notes.yaml': 'attributes: { id: integer, note: string }',
    'landing/acme/notes/2024-03-01.csv': `id,note\n${`7,${'x'.repeat(100)}\n`.repeat(300_000)}`,
  });
  expect(landfall('run')).toContain('loaded 300,000 rows');
}

function checkContents(folder: string) {
  const installed = fs.readdirSync(join(folder, 'node_modules')).filter((name) => !name.startsWith('.'));
  expect(installed.sort()).toEqual(['@bokuweb', '@duckdb', 'detect-libc', 'landfall']);
  const schema = shell(folder, 'node', '--print', "JSON.stringify(require('landfall/entity.schema.json'))");
  expect(JSON.parse(schema).properties).toHaveProperty('attributes');
  const notices = fs.readFileSync(join(folder, 'node_modules/landfall/dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const name of ['commander', 'exceljs', '@aws-sdk/client-s3', '@aws-lambda-powertools/logger']) {
    expect(notices).toContain(`\n${name} `);
  }
}

function compileAndRun(folder: string, source: string, ...options: string[]) {
  writeFiles(folder, { [source]: consumerFile(source) });
  shell(folder, 'npx', '--no', '--', 'tsc', '--strict', '--module', 'nodenext', '--types', 'node', ...options, source);
  return shell(folder, 'node', source.replace(/ts$/, 'js'));
}

function checkSynthesis(folder: string) {
  const out = join(folder, 'cdk.out');
  const { Resources } = JSON.parse(fs.readFileSync(join(out, 'Feeds.template.json'), 'utf8'));
  const functions = Object.values(Resources).filter(({ Properties }) => Properties?.Architectures?.[0] === 'arm64');
  expect(functions.length).toBeGreaterThan(1);
  for (const { Properties } of functions) {
    const asset = join(out, `asset.${Properties.Code.S3Key.replace('.zip', '')}`);
    const binding = join(asset, 'node_modules/@duckdb/node-bindings-linux-arm64');
    for (const binary of ['duckdb.node', 'libduckdb.so']) {
      expect(fs.readFileSync(join(binding, binary)).readUInt16LE(ELF_MACHINE_OFFSET)).toBe(ELF_AARCH64);
    }
    expect(fs.existsSync(join(asset, Properties.Handler.replace(/\.\w+$/, '.mjs')))).toBe(true);
  }
}

test.each([
  ["npm pack's tarball", tarball],
  ['a git URL', gitUrl],
])('installed from %s, the command, the library and the construct work', (_, source) => {
  const folder = scratchFolder({ 'package.json': '{ "private": true }' });
  const pinned = (...names: string[]) => names.map((name) => `${name}@${devDependencies[name]}`);

  install(folder, source());
  checkContents(folder);
  checkCommand(folder);

  install(folder, ...pinned('typescript', '@types/node'));
  expect(JSON.parse(compileAndRun(folder, 'library.mts'))).toEqual({
    header: ['sku', 'weight'],
    statuses: ['loaded'],
    rows: [{ sku: '00742', weight: '1.50' }],
  });

  install(folder, ...pinned('aws-cdk-lib', 'constructs'));
  compileAndRun(folder, 'app.cts', '--skipLibCheck');
  checkSynthesis(folder);
  const imported = "import { Landfall } from 'landfall/cdk'; console.log(typeof Landfall)";
  expect(shell(folder, 'node', '--input-type=module', '--eval', imported)).toBe('function\n');
});
