import type { Asset, Precedence } from '../ledger/asset.js';
import type { TableName } from '../model/table.js';
import type { Destination } from '../routing/route-types.js';
import type { Fact } from '../table/fact.js';

export interface TableFact {
  table: TableName;
  fact: Fact;
}

type Identity = Pick<Asset, 'id' | 'key' | 'order'>;

/** A fact that brings no rows. */
export function emptyFact(
  kind: Fact['kind'],
  { id, key, order }: Identity,
  { generation, revision }: Precedence,
): Fact {
  const nothing = { hash: '', assetDate: '', dated: true, variables: {}, columns: [], files: [], rejects: [] };
  return { format: 1, kind, assetId: id, key, order, generation, revision, ...nothing };
}

/** A fact with all that its key says, and as yet no rows. */
export function routedFact(
  kind: Fact['kind'],
  asset: Identity & { hash: string },
  { entity, assetDate, assetTime, variables }: Destination,
  at: Precedence,
): Fact {
  const dated = entity.assetDate === 'key';
  return { ...emptyFact(kind, asset, at), hash: asset.hash, assetDate, assetTime, dated, variables };
}
