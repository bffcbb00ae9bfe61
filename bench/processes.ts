import { deepStrictEqual } from 'node:assert';
import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { condaPrograms } from '../scripts/conda.mjs';
import type { Totals } from './data/cache.js';

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  peakBytes: number;
}

export const PEERS = ['pandas', 'pyarrow', 'polars', 'openpyxl', 'fastexcel', 'deltalake'];

export const fromRoot = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** A build is named by its `cli.js`, or by the checkout that has it. */
const buildAt = (path: string) => resolve(path, path.endsWith('.js') ? '' : 'dist/cli.js');

export const BUILD = buildAt(process.env.LANDFALL ?? fromRoot(''));
/** An earlier build to compare with. The targets against it are meant for version 0.1.0. */
export const BASELINE = process.env.BASELINE ? buildAt(process.env.BASELINE) : undefined;

const python = () => join(condaPrograms('bench', ['python=3.11', ...PEERS]), 'python');

export const landfall = (...args: string[]): string[] => [process.execPath, BUILD, ...args];
export const duckdb = (sql: string): string[] => [process.execPath, fromRoot('bench/peers/duckdb.mjs'), sql];
export const peer = (...args: string[]): string[] => [python(), fromRoot('bench/peers/convert.py'), ...args];

async function pythonJson(...args: string[]) {
  // Some machines pin OpenBLAS to a slow kernel, which would count against the peers.
  const { OPENBLAS_CORETYPE: _core, OPENBLAS_L2_SIZE: _cache, ...env } = process.env;
  return JSON.parse((await promisify(execFile)(python(), args, { env })).stdout);
}

/** It fails unless the command exits with `status`. */
export const measure = (command: string[], status = 0): Promise<Usage> =>
  pythonJson(fromRoot('bench/peers/measure.py'), String(status), ...command);

/** `output` is a Parquet file or a Delta table. */
export async function checkTotals(output: string, expected: Totals): Promise<void> {
  deepStrictEqual(
    { output, ...(await pythonJson(fromRoot('bench/peers/totals.py'), output)) },
    { output, ...expected },
  );
}

export function peerVersions(): Promise<string[]> {
  const print = 'print(json.dumps([f"{name} {metadata.version(name)}" for name in sys.argv[1:]]))';
  return pythonJson('-c', `import json, sys; from importlib import metadata; ${print}`, ...PEERS);
}
