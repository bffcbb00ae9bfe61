import { randomBytes } from 'node:crypto';
import type { Asset } from '../../ledger/asset.js';
import type { Destination, Route } from '../../routing/route-types.js';
import type { LargeFiles, Runtime } from '../runtime.js';

/** What all the workers of one preparation of a large file have to agree on. Plain JSON. */
export interface LoadTerms {
  /** No other load has it. */
  name: string;
  asset: Asset;
  loadedAt: string;
  partBytes: number;
}

export interface Load extends LoadTerms {
  runtime: Runtime;
  route: Route;
}

/** A load whose key leads to a table. */
export type RoutedLoad = Load & { route: Destination };

/** A larger file has larger parts. A dozen rounds of this many jobs stay below 3,000 durable operations. */
export const MOST_PARTS = 200;

export const newLoad = ({ now }: Runtime, { fromBytes }: LargeFiles, asset: Asset): LoadTerms => ({
  name: `${asset.id}-${randomBytes(8).toString('hex')}`,
  asset,
  loadedAt: new Date(now()).toISOString(),
  partBytes: Math.ceil(fromBytes / 4),
});

/** Where in the lake the workers of a load leave things for each other. */
export const scratchKey = (load: string, key = ''): string => `parts/${load}/${key}`;

export async function clearScratch({ lake }: Runtime, load: string): Promise<void> {
  const keys: string[] = [];
  for await (const { key } of lake.list(scratchKey(load))) keys.push(key);
  await lake.delete(keys);
}

/** `end` is not included. */
export interface Span {
  start: number;
  end: number;
}

/** Cuts the bytes from 0 to `size` into spans that start at multiples of `unit`. */
export function spansOf({ partBytes }: Load, size: number, unit = 1): Span[] {
  const length = Math.ceil(Math.max(partBytes, size / MOST_PARTS) / unit) * unit;
  return Array.from({ length: Math.ceil(size / length) }, (_, index) => ({
    start: index * length,
    end: Math.min((index + 1) * length, size),
  }));
}
