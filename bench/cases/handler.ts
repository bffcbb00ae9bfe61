import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { startMoto } from '../../scripts/moto.mjs';
import { signerOf } from '../../test/aws/support/iam.js';
import { costRow, type Invocation, ROUND_TRIP_MS } from '../cost.js';
import { smallFile } from '../data/spellings.js';
import * as loads from '../loads.js';
import { checkTotals } from '../processes.js';
import { type Case, megabytes, type Tables, time } from '../report.js';
import { RoundTrips } from '../stores/round-trips.js';

const LOADS = [
  ...[loads.clean, loads.german, loads.titled, loads.totalled, loads.badRows, loads.gzipped, loads.windows1252],
  ...[loads.fixedWidth, loads.wide, loads.unpivot, loads.rules, loads.subtotalled, loads.jsonLines, loads.xlsx],
];

/** Hands the queued messages to the handler as one batch, and watches its calls. */
async function invoke(aws, delayMs: number) {
  const lambda = aws.functions.ingest;
  await lambda.invoke({ Records: [] });
  const cpuOf = ({ userCPUTime, systemCPUTime }) => (userCPUTime + systemCPUTime) / 1e6;
  const [records, trips, before] = [await aws.receive(), new RoundTrips(delayMs), cpuOf(lambda.usage)];
  let bytes = 0;
  aws.intercept = async (call, pass) => {
    const answer = await trips.make(`${signerOf(call).service} ${call.method}`, pass);
    bytes += call.body.length + answer.body.length;
    return answer;
  };
  const started = performance.now();
  if ((await aws.deliver(records)).length > 0) throw new Error(`A message failed: ${aws.lastTrouble}`);
  const seconds = (performance.now() - started) / 1000;
  aws.intercept = undefined;
  aws.calls.length = 0;
  const s3Reads = trips.count('s3 GET') + trips.count('s3 HEAD');
  const invocation: Invocation = {
    memoryMb: aws.template.one('AWS::Lambda::Function', 'FunctionsIngest').MemorySize,
    cpuSeconds: cpuOf(lambda.usage) - before,
    isParallel: false,
    bytes,
    inSeries: trips.inSeries,
    calls: { s3Reads, s3Writes: trips.count('s3') - s3Reads, dynamo: trips.count('dynamodb') },
  };
  return { invocation, trips, seconds, peakBytes: peakBytesOf(lambda.usage.pid) };
}

/** `maxRSS` would start from the size of the benchmark's own process, of which the handler's is a fork. */
const peakBytesOf = (pid: number): number =>
  1024 * Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);

async function largeFiles(aws): Promise<Tables> {
  const tables = { 'Through the handler': [], Cost: [] };
  for (const load of LOADS) {
    const { path, totals } = await load.input();
    const body = readFileSync(path);
    await aws.put(`bench/${load.name}/2025-01-01_${basename(path)}`, body);
    aws.functions.ingest.kill();
    const { invocation, trips, seconds, peakBytes } = await invoke(aws, 0);
    await checkTotals(`s3://${aws.resources.lakeBucket}/tables/bench/${load.name}`, totals);
    const times = [time(invocation.cpuSeconds), megabytes(peakBytes), time(seconds), time(trips.openSeconds)];
    tables['Through the handler'].push([
      basename(path) + (load === loads.rules ? ', every rule' : ''),
      megabytes(body.length),
      ...times,
    ]);
    if (load === loads.clean)
      tables.Cost.push(costRow('1 GB of clean CSV', 1e9 / body.length, { ...invocation, isParallel: true }));
  }
  return tables;
}

async function smallFiles(aws): Promise<Tables> {
  let files = 0;
  const batchOf = async (size: number) => {
    for (let left = size; left > 0; left--)
      await aws.put(`bench/small/2025-01-01_part${files}.csv`, smallFile(files++, 1000));
    return invoke(aws, ROUND_TRIP_MS);
  };
  for (let warming = 0; warming < 3; warming++) await batchOf(10);
  const tables = { 'Round trips': [], Cost: [] };
  for (const size of [1, 10]) {
    const { invocation, trips } = await batchOf(size);
    const [s3, dynamo] = [trips.count('s3'), trips.count('dynamodb')];
    const counts = [s3, dynamo, trips.calls.length - s3 - dynamo, trips.inSeries];
    tables['Round trips'].push([`${size} × 1,000 rows`, ...counts.map(String)]);
    tables.Cost.push(costRow(`1,000 files of 1,000 rows, ${size} to a batch`, 1000 / size, invocation));
  }
  return tables;
}

/** The built handler, in the stack that the construct makes, on moto. */
export const handler: Case = {
  async report() {
    const moto = await startMoto();
    process.env.LANDFALL_TEST_MOTO = moto.endpoint;
    await import('../../test/support/offline.js');
    const aws = new (await import('../../test/aws/support/deployment.js')).Deployment();
    try {
      const entities = [...LOADS, loads.small].map(({ name, entity }) => [
        `bench/${name}.yaml`,
        JSON.stringify(entity),
      ]);
      await aws.create(Object.fromEntries(entities));
      await aws.deployDictionary();
      await aws.drain();
      const [small, large] = [await smallFiles(aws), await largeFiles(aws)];
      return { ...small, ...large, Cost: [...large.Cost, ...small.Cost] };
    } finally {
      aws.close();
      moto.stop();
    }
  },
};
