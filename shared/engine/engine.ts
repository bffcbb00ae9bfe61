import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { availableParallelism, tmpdir, totalmem } from 'node:os';
import { join, resolve, sep } from 'node:path';
import type { DuckDBConnection, DuckDBInstance } from '@duckdb/node-api';
import { type Callback, Callbacks } from './callbacks.js';
import { escapeGlob, literal } from './sql.js';

export interface EngineOptions {
  /** What SQL may read besides the scratch folder. */
  folders?: string[];
  /** In DuckDB's spelling, such as `1GB`. Past it, DuckDB spills to the scratch folder. */
  memoryLimit?: string;
}

/** One connection and one empty folder. Temporary tables and files end with it. */
export class Session {
  private files = 0;

  constructor(
    readonly connection: DuckDBConnection,
    readonly folder: string,
    private readonly callbacks: Callbacks,
  ) {}

  /** A path in the folder that no other call returns. */
  path(name: string): string {
    return join(this.folder, `${++this.files}-${name}`);
  }

  async run(sql: string): Promise<void> {
    await this.connection.run(sql);
  }

  /** Values are JSON: 64-bit integers, decimals, dates and times come as text. */
  async rows<Row>(sql: string): Promise<Row[]> {
    return (await this.connection.runAndReadAll(sql)).getRowObjectsJson() as Row[];
  }

  /** Lets this session's SQL call `callback`. The result gives the SQL of a call, from the SQL of its argument. */
  callable(callback: Callback): (argument: string) => string {
    return this.callbacks.add(this, callback);
  }
}

/** DuckDB, with no network, no extensions to install and no files but those it is given. It starts on first use. */
export class Engine {
  private started?: Promise<{ instance: DuckDBInstance; scratch: string; callbacks: Callbacks }>;

  constructor(private readonly options: EngineOptions = {}) {}

  async session<T>(work: (session: Session) => Promise<T>): Promise<T> {
    this.started ??= start(this.options);
    const { instance, scratch, callbacks } = await this.started;
    const session = new Session(await instance.connect(), mkdtempSync(join(scratch, 'work-')), callbacks);
    try {
      return await work(session);
    } finally {
      session.connection.closeSync();
      callbacks.forget(session);
      await rm(session.folder, { recursive: true, force: true });
    }
  }

  async close(): Promise<void> {
    const started = await this.started;
    this.started = undefined;
    started?.instance.closeSync();
    if (started) rmSync(started.scratch, { recursive: true, force: true });
  }
}

// The first turns a long IN list into a join, which frees DuckDB to write rows out of order. The second takes time by
// the square of a query's columns.
const DISABLED_OPTIMIZERS = 'in_clause,common_subexpressions';

const GIB = 2 ** 30;

/** DuckDB would take 80% of the machine, which leaves too little for Node and for whatever else runs there. */
function defaultMemoryLimit(): string {
  const machine = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return `${Math.floor(Math.min(machine / 2, Math.max(4, availableParallelism() / 2) * GIB))}B`;
}

async function start({ folders = [], memoryLimit = defaultMemoryLimit() }: EngineOptions) {
  const duckdb = await import('./duckdb.js');
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'landfall-')));
  const instance = await duckdb.DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
    autoload_known_extensions: 'false',
    temp_directory: join(scratch, 'spill'),
    memory_limit: memoryLimit,
    // DuckDB 2.0's asynchronous Parquet writer can deadlock when a COPY fails part-way.
    async_threads: '0',
  });
  const allowed = [scratch, ...folders].map((folder) => resolve(folder) + sep).flatMap((f) => [f, escapeGlob(f)]);
  const connection = await instance.connect();
  await connection.run(`
    SET GLOBAL TimeZone = 'UTC';
    SET disabled_optimizers = '${DISABLED_OPTIMIZERS}';
    SET allowed_directories = [${allowed.map(literal).join(', ')}];
    SET enable_external_access = false;
    SET lock_configuration = true`);
  const callbacks = new Callbacks(duckdb, connection);
  connection.closeSync();
  return { instance, scratch, callbacks };
}
