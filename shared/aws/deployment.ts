import { GetParameterCommand, SSMClient } from '@aws-sdk/client-ssm';
import { awaitOutcomes, type Lakehouse } from '../commands/lakehouse.js';
import { messageOf, UsageError } from '../model/errors.js';
import { clientConfig, isNamed } from './clients.js';
import { DeadLetters } from './dead-letters.js';
import { messageFor } from './messages.js';
import { Queue } from './queue.js';
import { parameterName, parseResources, type Resources } from './resources.js';
import { deployedRuntime } from './runtime.js';

const LEASE_MS = 15 * 60_000;

async function findResources(name: string): Promise<Resources> {
  const client = new SSMClient(clientConfig());
  const region = await client.config.region().catch(() => {
    throw new UsageError('No AWS region is set. Set AWS_REGION, or AWS_PROFILE to a profile that has one.');
  });
  try {
    const { Parameter } = await client.send(new GetParameterCommand({ Name: parameterName(name) }));
    return parseResources(Parameter?.Value ?? '');
  } catch (error) {
    if (isNamed(error, 'CredentialsProviderError')) {
      throw new UsageError(`There are no AWS credentials (${messageOf(error)}). Sign in, or set AWS_PROFILE.`);
    }
    if (!isNamed(error, 'ParameterNotFound', 'ValidationException')) throw error;
    throw new UsageError(
      `This account has no Landfall deployment "${name}" in ${region}. Check the stack's name, AWS_PROFILE and AWS_REGION.`,
    );
  }
}

/** The deployment with this name, which is its stack's unless the construct was given another. */
export async function openDeployment(name: string): Promise<Lakehouse> {
  const resources = await findResources(name);
  const runtime = deployedRuntime(resources, {
    leaseMs: () => LEASE_MS,
    catalogFailed: (reason) => process.emitWarning(`The Glue catalog was not updated: ${reason}.`),
  });
  return {
    runtime,
    async *submit(tasks) {
      // S3 tells the workers of a delivery by itself.
      const unannounced = tasks.filter(({ kind }) => kind !== 'delivery');
      await new Queue(resources.queueUrl).send(unannounced.map(messageFor));
      yield* awaitOutcomes(runtime, tasks);
    },
    deadLetters: new DeadLetters(resources, runtime),
    close: () => runtime.engine.close(),
  };
}
