import { GetBucketVersioningCommand, GetObjectCommand, S3Client } from '@aws-sdk/client-s3';
import type { CloudFormationCustomResourceEvent } from 'aws-lambda';
import { clientConfig } from '../shared/aws/clients.js';
import type { DictionaryAsset } from '../shared/aws/resources.js';
import { healingTasks } from '../shared/commands/sweep.js';
import { DictionaryStore } from '../shared/dictionary/revisions.js';
import { deployFiles } from '../shared/dictionary/sync.js';
import { messageOf, UsageError } from '../shared/model/errors.js';
import { isRollback, respond } from './support/custom-resource.js';
import { logger } from './support/telemetry.js';
import { asHandler, enqueue, runtime } from './support/worker.js';

interface Properties {
  Bucket: string;
  Key: string;
  LandingBucket: string;
}

const s3 = new S3Client(clientConfig());

async function deploy(event: CloudFormationCustomResourceEvent<Properties>): Promise<void> {
  const { Bucket, Key, LandingBucket } = event.ResourceProperties;
  const rollback = await isRollback(event);
  const { Status } = await s3.send(new GetBucketVersioningCommand({ Bucket: LandingBucket }));
  // A rollback that fails leaves the stack stuck.
  if (Status !== 'Enabled' && !rollback) {
    throw new UsageError(
      `Enable versioning on ${LandingBucket}. Without it, a file that is overwritten could be lost.`,
    );
  }
  const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key }));
  const { files, synced } = JSON.parse((await Body?.transformToString()) ?? '') as DictionaryAsset;
  const stored = await deployFiles(new DictionaryStore(runtime.records), files, { synced, rollback });
  const keptAsPushed = stored.files.filter(({ changedIn }) => changedIn === 'store').map(({ path }) => path);
  logger.info('dictionary deployed', { revision: stored.revision, keptAsPushed });
  // This function may not read the lake.
  await enqueue(await healingTasks(runtime, { opensTables: false }));
}

/** The custom resource. Deleting it leaves the stored dictionary with the data. No file is read here, so errors are shown. */
export const handler = asHandler(async (event: CloudFormationCustomResourceEvent<Properties>) => {
  const deployed = event.RequestType === 'Delete' ? Promise.resolve() : deploy(event);
  await respond(event, await deployed.then(() => undefined, messageOf));
});
