import pMap from 'p-map';
import { localRelation } from '../delta/relation.js';
import type { Session } from '../engine/engine.js';
import { identifier, literal } from '../engine/sql.js';
import type { Column } from '../model/column.js';
import { STORE_CALLS } from '../stores/object-store.js';
import { ASSET_ID, type Edit } from './edit.js';
import type { LoadRecord } from './load-record.js';
import { compareText, momentOf } from './resolve-statuses.js';

/** Of two assets' rows with one key, that of the greater stays. */
export const precedence = (a: LoadRecord, b: LoadRecord): number =>
  compareText(momentOf(a), momentOf(b)) || compareText(a.order, b.order);

/** From 1, in order of precedence. Two load records of one asset may tie. */
export function ranksOf(records: LoadRecord[]): Map<LoadRecord, number> {
  const sorted = records.toSorted(precedence);
  let rank = 0;
  return new Map(
    sorted.map((record, index) => {
      if (index === 0 || precedence(sorted[index - 1] as LoadRecord, record) < 0) rank++;
      return [record, rank];
    }),
  );
}

/** A relation of `_asset_id` and `_rank`. */
export function rankTable(records: LoadRecord[], ranks: Map<LoadRecord, number>): string {
  const ids = records.map(({ assetId }) => literal(assetId));
  return `(SELECT unnest([${ids}]::VARCHAR[]) AS _asset_id, unnest([${records.map((record) => ranks.get(record))}]::BIGINT[]) AS _rank)`;
}

/** A table's files as SQL relations for one merge, which fetches each file once. */
export class MergeRows {
  readonly keyColumns: Column[];
  /** The key's columns, as a list in SQL. */
  readonly key: string;
  private readonly fetched = new Map<string, string>();

  constructor(
    readonly edit: Edit,
    readonly session: Session,
  ) {
    const { key } = edit;
    this.keyColumns = edit.columns.filter(({ name }) => key.includes(name));
    this.key = key.map(identifier).join(', ');
  }

  /** The key, `_asset_id`, `_file` and `_row`. */
  keysOf(files: { path: string }[]): Promise<string> {
    return this.of(files, [...this.keyColumns, ...ASSET_ID]);
  }

  /** With `_file` and `_row`. */
  async of(files: { path: string }[], columns = this.edit.columns): Promise<string> {
    const { log } = this.edit.table;
    const fetch = async ({ path }: { path: string }) => {
      const local = this.fetched.get(path) ?? (await log.lake.localPath(log.fileKey(path), this.session.folder));
      this.fetched.set(path, local);
      return local;
    };
    return localRelation(columns, await pMap(files, fetch, { concurrency: STORE_CALLS }), true);
  }
}
