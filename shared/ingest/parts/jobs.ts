import { archiveByCopy, hashBlocks } from './archive.js';
import { findStretch } from './boundaries.js';
import { findCarry, findTotalledColumns } from './carry.js';
import { convertPart, findInPart, surveyPart } from './convert-part.js';
import type { Load } from './load.js';
import { openLargeFile } from './open.js';

/** Each takes the load, what all the jobs of a round share, and its own item. Those and its result are plain JSON. */
const JOBS = {
  archiveByCopy,
  hashBlocks,
  openLargeFile,
  findStretch,
  findTotalledColumns,
  findCarry,
  surveyPart,
  findInPart,
  convertPart,
};

export type JobKind = keyof typeof JOBS;

type Arguments<Kind extends JobKind> = [...Parameters<(typeof JOBS)[Kind]>, null, null];

/** Those who do the jobs of a load. */
export interface Workers {
  /** Does one job for each item. If jobs throw a Hold, it throws the first item's. */
  map<Kind extends JobKind>(
    kind: Kind,
    shared: Arguments<Kind>[1],
    items: Arguments<Kind>[2][],
  ): Promise<Awaited<ReturnType<(typeof JOBS)[Kind]>>[]>;
}

export function doJob<Result>(load: Load, kind: JobKind, shared: unknown, item: unknown): Promise<Result> {
  return (JOBS[kind] as (load: Load, shared: unknown, item: unknown) => Promise<Result>)(load, shared, item);
}

/** This process does the jobs, one after another. */
export function workingAlone(load: Load): Workers {
  async function map<Result>(kind: JobKind, shared: unknown, items: unknown[]): Promise<Result[]> {
    const results: Result[] = [];
    for (const item of items) results.push(await doJob(load, kind, shared, item));
    return results;
  }
  return { map };
}
