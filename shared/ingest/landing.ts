import type { Asset } from '../ledger/asset.js';
import { assetIdOf, type Source, uploadOrder } from '../ledger/identity.js';
import type { ObjectInfo, ObjectStore } from '../stores/object-store.js';
import type { Runtime } from './runtime.js';
import type { Delivery } from './task.js';

export type ListedDelivery = Required<Delivery>;

/** S3 times uploads to the second, so the versions of a key that share a time are ranked by their listed order. */
function ranked(newestFirst: ObjectInfo[]): ListedDelivery[] {
  return newestFirst.map(({ key, version, size, modifiedAt }, index) => {
    const rank = newestFirst.length - 1 - index;
    return { kind: 'delivery', key, version, landed: { size, modifiedAt, rank } };
  });
}

/** Every kept version in the landing zone. */
export async function* listDeliveries(
  landing: ObjectStore,
  prefix = '',
  after?: string,
): AsyncIterable<ListedDelivery> {
  let ties: ObjectInfo[] = [];
  for await (const object of landing.listVersions(prefix, after)) {
    if (ties[0] && (ties[0].key !== object.key || ties[0].modifiedAt !== object.modifiedAt)) {
      yield* ranked(ties);
      ties = [];
    }
    ties.push(object);
  }
  yield* ranked(ties);
}

async function locate({ landing, now }: Runtime, { key, version, landed }: Delivery): Promise<ListedDelivery> {
  if (version && landed) return { kind: 'delivery', key, version, landed };
  for await (const listed of listDeliveries(landing, key)) {
    if (listed.key !== key) break;
    if (version === undefined || listed.version === version) return listed;
  }
  // It has been deleted since. It still gets a record, which will say so.
  return { kind: 'delivery', key, version: version ?? '', landed: { size: 0, modifiedAt: now(), rank: 0 } };
}

/** An asset that is owed its first attempt. */
export function owedAsset(key: string, source: Source, upload: Pick<Asset, 'size' | 'uploadedAt' | 'order'>): Asset {
  const attempt = { intent: { kind: 'load', generation: 0 }, crashes: 0 } as const;
  return {
    format: 1,
    id: assetIdOf(key, source),
    key,
    source,
    ...upload,
    attempt,
    turns: 0,
    tables: [],
    standings: {},
  };
}

export async function newAsset(runtime: Runtime, delivery: Delivery): Promise<Asset> {
  const { key, version, landed } = await locate(runtime, delivery);
  const order = uploadOrder(key, landed.modifiedAt, landed.rank);
  return owedAsset(key, { key, version }, { size: landed.size, uploadedAt: landed.modifiedAt, order });
}
