import { randomUUID } from 'node:crypto';
import { BATCH_SIZE, MAX_RECEIVES } from '../../infra/intake.js';
import { query } from '../../shared/commands/query.js';
import { DictionaryStore } from '../../shared/dictionary/revisions.js';
import { Engine } from '../../shared/engine/engine.js';
import type { Runtime } from '../../shared/ingest/runtime.js';
import type { Task } from '../../shared/ingest/task.js';
import { work } from '../../shared/ingest/work.js';
import { Tables } from '../../shared/table/tables.js';
import { MemoryObjects, MemoryRecords } from '../../test/simulation/memory-stores.js';
import { smallFile } from '../data/spellings.js';
import { PLAIN } from '../loads.js';
import { RoundTrips } from './round-trips.js';

/** Workers that share nothing but DuckDB, stores in memory behind a delay, and a queue with the construct's limits. */
export class Fleet {
  trips: RoundTrips;
  deadLetters = 0;
  redeliveries = 0;
  private readonly queue: { task: Task; receives: number }[] = [];
  private readonly engine = new Engine();
  private readonly landing = new MemoryObjects(Date.now);
  private readonly lake = new MemoryObjects(Date.now);
  private readonly records = new MemoryRecords();
  private readonly workers: Runtime[];
  private files = 0;

  constructor(
    workers: number,
    private readonly delayMs: number,
  ) {
    this.trips = new RoundTrips(delayMs);
    this.workers = Array.from({ length: workers }, () => this.worker());
  }

  /** Drops so many more files at once, and works the queue off. `trips` then has the calls that this took. */
  async deliver(files: number, rows: number): Promise<void> {
    if (this.files === 0) await new DictionaryStore(this.records).save({ 'bench/orders.yaml': JSON.stringify(PLAIN) });
    for (let left = files; left > 0; left--) {
      const { key, version } = this.landing.write(
        `bench/orders/2025-01-01_part${this.files}.csv`,
        smallFile(this.files++, rows),
      );
      this.queue.push({ task: { kind: 'delivery', key, version }, receives: 0 });
    }
    this.trips = new RoundTrips(this.delayMs);
    await Promise.all(this.workers.map((runtime) => this.poll(runtime)));
  }

  /** The table's rows, and how many of them differ. */
  counts(): Promise<{ rows: number; distinct: number }> {
    const sql = 'SELECT count(*)::INTEGER, count(DISTINCT order_id)::INTEGER FROM bench.orders';
    const { lake, engine } = this;
    return query(
      { ...this.workers[0], lake, tables: new Tables({ lake, engine, now: Date.now }) },
      sql,
      {},
      async ({ batches }) => {
        for await (const [[rows, distinct]] of batches) return { rows, distinct };
      },
    );
  }

  close(): Promise<void> {
    return this.engine.close();
  }

  /** A failed message comes back at once, so it uses up its receives sooner than it would on SQS. */
  private async poll(runtime: Runtime): Promise<void> {
    while (this.queue.length > 0) {
      const batch = this.queue.splice(0, BATCH_SIZE);
      const results = await work(
        runtime,
        batch.map(({ task }) => task),
      );
      for (const message of batch.filter((_, at) => results[at].retry)) {
        this.redeliveries++;
        if (++message.receives === MAX_RECEIVES) this.deadLetters++;
        else this.queue.push(message);
      }
    }
  }

  private worker(): Runtime {
    const [landing, lake] = [this.remote('s3', this.landing), this.remote('s3', this.lake)];
    const records = this.remote('dynamodb', this.records);
    const revisions = new DictionaryStore(records);
    const { engine } = this;
    return {
      ...{ landing, lake, records, engine, now: Date.now, listener: {} },
      tables: new Tables({ lake, engine, now: Date.now }),
      dictionary: () => revisions.current(),
      hashKey: () => Promise.reject(new Error('The entity protects nothing')),
      worker: { id: randomUUID(), leaseMs: () => 900_000, crashLimit: 3 },
    };
  }

  private remote<Store extends object>(service: string, store: Store): Store {
    const call = (method: string, args: unknown[]) =>
      this.trips.make(`${service} ${method}`, async () => store[method](...args));
    async function* listing(method: string, args: unknown[]) {
      yield* await call(method, args);
    }
    return new Proxy(store, {
      get: (_, method: string) =>
        method === 'location' || !store[method]
          ? store[method]
          : (...args) => (method.startsWith('list') ? listing : call)(method, args),
    });
  }
}
