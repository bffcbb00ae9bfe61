import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { machineMemory, type Session } from '../engine/engine.js';
import type { RowSource } from '../layout/table.js';
import type { BlockSize } from '../readers/block.js';
import { MiB } from '../readers/limits.js';
import { countLines, type TextExtent } from '../readers/text.js';
import { type Job, type Part, runPart, Workplace } from './part.js';
import type { Runner, Span } from './pass.js';

/** How a file is cut. The result is the same however that is, which the tests hold by setting these. */
export interface Cutting {
  partBytes?: number;
  threads?: number;
  blockSize?: BlockSize;
}

/** How far the reading of a file has come. Only text knows its size beforehand. */
export interface Progress {
  rows: number;
  bytes?: number;
  ofBytes?: number;
}

export interface LocalOptions {
  cutting?: Cutting;
  hashKey?(): Promise<Uint8Array | undefined>;
  progress?(progress: Progress): void;
}

export type Call = { span: Span } | { job: Job; part: Part; hashKey?: Uint8Array; prefix: string };

/** What a thread is sent, and what it sends back. */
export type Request = Call & { path: string; text: TextExtent };
export type Reply = { result: unknown } | { error: Error; fields: object } | { bytes: number; rows: number };

/** Starting a thread and warming it up takes as long as reading this much. */
const LEAST_THREAD_BYTES = 12 * MiB;
/** A part makes one Parquet file, and is read again whole if it guessed wrong. */
const MOST_PART_BYTES = 256 * MiB;
const THREAD_MEMORY = 256 * MiB;
const IDLE_MS = 30_000;

function threadsFor(bytes: number): number {
  const wanted = Math.floor(bytes / LEAST_THREAD_BYTES);
  if (wanted < 2) return 1;
  return Math.max(1, Math.min(wanted, availableParallelism(), Math.floor(machineMemory() / THREAD_MEMORY)));
}

/** A thread waits a while for the next file, since it is faster once it is warm. It never keeps the process alive. */
const idle = new Map<Worker, NodeJS.Timeout>();

function takeThread(): Worker {
  for (const [worker, timer] of idle) {
    clearTimeout(timer);
    idle.delete(worker);
    return worker;
  }
  // package.json says where the build puts thread.ts. Options such as --input-type are not for it.
  const worker = new Worker(createRequire(import.meta.url).resolve('#thread'), { execArgv: [] });
  // A call that is under way hears of the failure. Otherwise the next starts another thread.
  worker.on('error', () => idle.delete(worker));
  return worker;
}

function release(worker: Worker): void {
  worker.unref();
  idle.set(worker, setTimeout(() => idle.delete(worker) && worker.terminate(), IDLE_MS).unref());
}

/** Starts the threads that a file of this size would get, so that they are ready when it has been fetched. */
export function startThreads(bytes: number): void {
  for (const worker of Array.from({ length: threadsFor(bytes) - 1 }, takeThread)) release(worker);
}

function callThread(request: Request, progress: (bytes: number, rows: number) => void): Promise<unknown> {
  const worker = takeThread();
  return new Promise((resolve, reject) => {
    const listen = (reply: Reply) => {
      if ('bytes' in reply) return progress(reply.bytes, reply.rows);
      worker.off('message', listen).off('error', reject);
      release(worker);
      if ('error' in reply) reject(Object.assign(reply.error, reply.fields));
      else resolve(reply.result);
    };
    worker.on('message', listen).once('error', reject).ref();
    worker.postMessage(request);
  });
}

/** Reads a table in this process: a large text on all cores, and anything else with no thread. */
export function localRunner(
  session: Session,
  source: RowSource,
  { cutting = {}, hashKey, progress }: LocalOptions,
): Runner {
  const file = 'text' in source && source.path !== undefined ? { ...source, path: source.path } : undefined;
  const size = file ? file.text.end - file.text.start : 0;
  const threads = cutting.threads ?? threadsFor(size);
  const count = cutting.partBytes
    ? Math.ceil(size / cutting.partBytes)
    : threads * Math.ceil(size / threads / MOST_PART_BYTES);
  const cuts = Array.from(
    { length: Math.max(0, count - 1) },
    (_, at) => (file?.text.start ?? 0) + Math.floor((size * (at + 1)) / count),
  );
  let done: Progress = { rows: 0 };
  const addProgress = (bytes: number, rows: number) => {
    done = { rows: done.rows + rows, ...(file && { bytes: Math.min(size, (done.bytes ?? 0) + bytes), ofBytes: size }) };
    progress?.(done);
  };

  function doHere(call: Call): Promise<unknown> {
    if ('span' in call) return countLines((file as NonNullable<typeof file>).read, call.span.start, call.span.end);
    const workplace = new Workplace(source, session, (name) => session.path(name), call.hashKey);
    workplace.progress = addProgress;
    return runPart(call.job, call.part, workplace);
  }

  /** This thread takes its share. Even after a failure it waits for the others, which write to the session's folder. */
  async function share<Result>(calls: Call[]): Promise<Result[]> {
    const results: Result[] = [];
    let next = 0;
    const work = async (perform: (call: Call) => Promise<unknown>, first: number) => {
      for (let index = first; index < calls.length; index = next++) {
        results[index] = (await perform(calls[index] as Call).catch((error: unknown) => {
          next = calls.length;
          throw error;
        })) as Result;
      }
    };
    const inThread = (call: Call) =>
      callThread({ ...call, path: file?.path ?? '', text: file?.text as TextExtent }, addProgress);
    next = file ? Math.min(threads, calls.length) : 1;
    const others = Array.from({ length: next - 1 }, (_, thread) => work(inThread, thread + 1));
    const failure = (await Promise.allSettled([...others, work(doHere, 0)])).find(
      ({ status }) => status === 'rejected',
    );
    if (failure) throw (failure as PromiseRejectedResult).reason;
    return results;
  }

  return {
    cuts,
    blockSize: cutting.blockSize,
    countLines: (spans) => share(spans.map((span) => ({ span }))),
    async run(job, parts) {
      const key = await hashKeyFor(job, hashKey);
      done = { rows: 0 };
      return share(parts.map((part) => ({ job, part, hashKey: key, prefix: session.path('part-') })));
    },
    fetch: async (path) => path,
  };
}

/** The key is asked for only by a plan that hashes. */
export async function hashKeyFor({ task }: Job, hashKey: LocalOptions['hashKey']): Promise<Uint8Array | undefined> {
  return task.kind === 'typed' && task.plan.fields.some(({ protect }) => protect === 'hash') ? hashKey?.() : undefined;
}
