import pMap from 'p-map';
import { newAsset } from '../ingest/landing.js';
import type { Runtime } from '../ingest/runtime.js';
import { intentOf, type Task } from '../ingest/task.js';
import { Ledger } from '../ledger/ledger.js';
import { tasksIn } from './messages.js';
import { type Message, Queue } from './queue.js';
import type { Resources } from './resources.js';

const LISTED = 100;
const PRUNED_AT_ONCE = 2000;
const HIDE_SECONDS = 300;
const UNREADABLE = '(a message that is neither a notification from S3 nor a task)';

/** The messages that the workers gave up on. */
export class DeadLetters {
  private readonly queue: Queue;

  constructor(
    private readonly resources: Resources,
    private readonly runtime: Runtime,
  ) {
    this.queue = new Queue(resources.deadLetterQueueUrl);
  }

  /** `names` are the keys of up to a hundred of them. */
  async list(): Promise<{ count: number; names: string[] }> {
    const { count, messages } = await this.borrow(LISTED);
    await this.queue.showAfter(messages, () => 0);
    return { count, names: await this.namesOf(messages) };
  }

  /** Moves them back to the workers' queue, and says how many there were. */
  async redrive(): Promise<number> {
    const work = new Queue(this.resources.queueUrl);
    let moved = 0;
    for (;;) {
      const messages = await this.queue.receive(HIDE_SECONDS);
      if (messages.length === 0) return moved;
      await work.send(messages.map(({ body }) => body));
      await this.queue.delete(messages);
      moved += messages.length;
    }
  }

  /** Deletes those whose work has been done since, so that their alarm ends by itself. Gives the names of some others. */
  async prune(): Promise<string[]> {
    const { messages } = await this.borrow(PRUNED_AT_ONCE);
    const done = await pMap(messages, (message) => this.isDone(message), { concurrency: 8 });
    const owed = messages.filter((_, index) => !done[index]);
    await this.queue.delete(messages.filter((_, index) => done[index]));
    await this.queue.showAfter(owed, () => 0);
    return this.namesOf(owed.slice(0, LISTED));
  }

  /** SQS shows a message only by hiding it from others. */
  private async borrow(limit: number): Promise<{ count: number; messages: Message[] }> {
    const { waiting, hidden } = await this.queue.size();
    const messages: Message[] = [];
    while (messages.length < Math.min(waiting, limit)) {
      const more = await this.queue.receive(HIDE_SECONDS);
      if (more.length === 0) break;
      messages.push(...more);
    }
    return { count: waiting + hidden, messages };
  }

  private tasksOf({ body }: Message): Task[] | undefined {
    try {
      return tasksIn(body, this.resources);
    } catch {
      return undefined;
    }
  }

  private async assetOf(task: Task) {
    const id = task.kind === 'delivery' ? (await newAsset(this.runtime, task)).id : task.assetId;
    return (await new Ledger(this.runtime.records).get(id))?.value;
  }

  private async isDone(message: Message): Promise<boolean> {
    const tasks = this.tasksOf(message);
    for (const task of tasks ?? []) {
      const asset = await this.assetOf(task);
      if (!asset || intentOf(task, asset)) return false;
    }
    return tasks !== undefined;
  }

  private async namesOf(messages: Message[]): Promise<string[]> {
    const nameOf = async (task: Task | undefined) => {
      if (!task) return UNREADABLE;
      return task.kind === 'delivery' ? task.key : ((await this.assetOf(task))?.key ?? task.assetId);
    };
    const tasks = messages.flatMap((message) => this.tasksOf(message) ?? [undefined]);
    return [...new Set(await pMap(tasks, nameOf, { concurrency: 8 }))].sort();
  }
}
