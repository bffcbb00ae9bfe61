// What runs in each thread that threads.ts starts. It is bundled by itself.
import { type MessagePort, parentPort } from 'node:worker_threads';
import { Engine } from '../engine/engine.js';
import { MiB } from '../readers/limits.js';
import { countLines, fileReader } from '../readers/text.js';
import { runPart, Workplace } from './part.js';
import type { Reply, Request } from './threads.js';

const port = parentPort as MessagePort;
const send = (reply: Reply) => port.postMessage(reply);
const REPORTED_BYTES = 8 * MiB;

async function perform(request: Request): Promise<unknown> {
  const read = fileReader(request.path);
  if ('span' in request) return countLines(read, request.span.start, request.span.end);
  const { job, part, text, hashKey, prefix } = request;
  const engine = new Engine();
  const unreported = { bytes: 0, rows: 0 };
  let files = 0;
  try {
    return await engine.session((session) => {
      const workplace = new Workplace({ text, read }, session, (name) => `${prefix}${++files}-${name}`, hashKey);
      workplace.progress = (bytes, rows) => {
        unreported.bytes += bytes;
        unreported.rows += rows;
        if (unreported.bytes < REPORTED_BYTES) return;
        send(unreported);
        unreported.bytes = unreported.rows = 0;
      };
      return runPart(job, part, workplace);
    });
  } finally {
    send(unreported);
    await engine.close();
  }
}

port.on('message', (request: Request) =>
  perform(request).then(
    (result) => send({ result }),
    // An error's own fields, such as its code, do not travel with it.
    (error: Error) => send({ error, fields: { ...error } }),
  ),
);
