import { Ledger } from '../../ledger/ledger.js';
import { isLeased } from '../claim.js';
import type { LargeFiles, Runtime } from '../runtime.js';

interface Turn {
  format: 1;
  assetId: string;
}

/**
 * Whether the asset, which the caller has leased, may have one of the few executions that run at once. A turn ends
 * with its asset's lease, so nobody has to give it back.
 */
export async function takeTurn(runtime: Runtime, { atOnce }: LargeFiles, assetId: string): Promise<boolean> {
  const { records } = runtime;
  const isUnderWay = async (id: string) => isLeased(runtime, (await new Ledger(records).get(id))?.value.attempt);
  const keys = Array.from({ length: atOnce }, (_, index) => ({ partition: 'large-files', sort: String(index) }));
  const turns = await Promise.all(keys.map(async (key) => ({ key, stored: await records.get<Turn>(key) })));
  const own = turns.filter(({ stored }) => stored?.value.assetId === assetId);
  for (const { key, stored } of own.length > 0 ? own : turns) {
    if (stored && own.length === 0 && (await isUnderWay(stored.value.assetId))) continue;
    if (await records.put(key, { format: 1, assetId } satisfies Turn, { expected: stored?.version ?? 0 })) return true;
  }
  return false;
}
