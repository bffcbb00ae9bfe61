import { randomBytes } from 'node:crypto';

// A data file's name says when it was made and for which asset, so that upkeep need not trust the store's clock or
// open the file.

const NAME = /^(\d{13})-[0-9a-f]{16}(?:-([\w-]+))?\.parquet$/;

export function newFileName(now: number, assetId?: string): string {
  const time = String(Math.floor(now)).padStart(13, '0');
  return `${time}-${randomBytes(8).toString('hex')}${assetId === undefined ? '' : `-${assetId}`}.parquet`;
}

/** Undefined for another tool's file. */
export function madeAt(name: string): number | undefined {
  const time = NAME.exec(name)?.[1];
  return time === undefined ? undefined : Number(time);
}

/** Undefined for a file that was written from others. */
export const preparedFor = (name: string): string | undefined => NAME.exec(name)?.[2];
