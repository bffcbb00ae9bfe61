import * as z from 'zod';
import type { Task } from '../ingest/task.js';
import { decodeKey } from '../stores/s3-listing.js';
import type { Resources } from './resources.js';

const notification = z.object({
  eventName: z.string(),
  s3: z.object({
    bucket: z.object({ name: z.string() }),
    object: z.object({ key: z.string(), versionId: z.string().nullish() }),
  }),
});

const isTask = (task: unknown) => typeof (task as Partial<Task> | undefined)?.kind === 'string';

const message = z.union([
  z.object({ Records: z.array(notification) }),
  // S3 sends this once, when the notification is set up.
  z.object({ Event: z.literal('s3:TestEvent') }),
  z.object({ format: z.literal(1), task: z.custom<Task>(isTask) }),
]);

export const messageFor = (task: Task): string => JSON.stringify({ format: 1, task });

/** What a message on the queue asks for: it is S3's notification, or a task. Throws if it is neither. */
export function tasksIn(body: string, { landingBucket, landingPrefix }: Resources): Task[] {
  const parsed = message.parse(JSON.parse(body));
  if ('task' in parsed) return [parsed.task];
  if ('Event' in parsed) return [];
  return parsed.Records.flatMap(({ eventName, s3: { bucket, object } }): Task[] => {
    const key = decodeKey(object.key);
    const landed = eventName.startsWith('ObjectCreated:') && bucket.name === landingBucket;
    if (!landed || !key.startsWith(landingPrefix) || key === landingPrefix) return [];
    const version = object.versionId && object.versionId !== 'null' ? object.versionId : undefined;
    return [{ kind: 'delivery', key: key.slice(landingPrefix.length), version }];
  });
}
