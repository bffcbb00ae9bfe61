import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, test } from 'vitest';

/** From the top down. A folder imports only from the rows below its own. */
const LAYERS = [
  ['cli', 'functions', 'infra'],
  ['shared/index.ts'],
  ['shared/api'],
  ['shared/aws'],
  ['shared/commands'],
  ['shared/ingest', 'shared/infer', 'shared/report'],
  ['shared/exports'],
  ['shared/table', 'shared/convert'],
  ['shared/plan'],
  ['shared/rows'],
  ['shared/layout'],
  ['shared/values'],
  ['shared/routing', 'shared/readers', 'shared/parquet', 'shared/delta', 'shared/ledger'],
  ['shared/dictionary'],
  ['shared/stores', 'shared/engine'],
  ['shared/model'],
];

const root = new URL('..', import.meta.url);
const folderOf = (file: string) => LAYERS.flat().find((folder) => file === folder || file.startsWith(`${folder}/`));
const rowOf = (file: string) => LAYERS.findIndex((row) => row.includes(folderOf(file)));

const sources = ['cli', 'functions', 'infra', 'shared'].flatMap((top) =>
  readdirSync(new URL(top, root), { recursive: true })
    .map((name) => `${top}/${name.replaceAll('\\', '/')}`)
    .filter((file) => file.endsWith('.ts')),
);

const imports = sources.flatMap((file) =>
  [...readFileSync(new URL(file, root), 'utf8').matchAll(/(?:\bfrom |\bimport[ (])\s*'([^']+)'/g)].map(([, name]) => ({
    file,
    local: name.startsWith('.'),
    target: name.startsWith('.') ? posix.join(posix.dirname(file), name).replace(/\.js$/, '.ts') : name,
  })),
);

const named = (found) => found.map(({ file, target }) => `${file} imports ${target}`);

test('every source file lies in a layer', () => {
  expect(sources.filter((file) => !folderOf(file))).toEqual([]);
});

test('a folder imports only from the layers below its own', () => {
  const across = imports.filter(
    ({ file, local, target }) => local && target.endsWith('.ts') && folderOf(file) !== folderOf(target),
  );
  expect(across).not.toEqual([]);
  expect(named(across.filter(({ file, target }) => rowOf(target) <= rowOf(file)))).toEqual([]);
});

test.each([
  ['CDK', /^(aws-cdk-lib|constructs|cdk-nag)(\/|$)/, /^infra\//],
  [
    'the AWS SDK',
    /^@(aws-sdk|smithy|aws-lambda-powertools|aws)\//,
    /^(functions\/|shared\/(aws\/|stores\/(s3|dynamo)))/,
  ],
])('%s is imported only where it belongs', (_, packages, allowed) => {
  const uses = imports.filter(({ target }) => packages.test(target));
  expect(uses).not.toEqual([]);
  expect(named(uses.filter(({ file }) => !allowed.test(file)))).toEqual([]);
});
