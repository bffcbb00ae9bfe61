import { relation } from '../delta/relation.js';
import type { Snapshot } from '../delta/snapshot.js';
import type { Entity, Export } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { identifier, literal } from '../engine/sql.js';
import { type Column, SYSTEM_COLUMNS } from '../model/column.js';
import { entityColumns } from '../plan/columns.js';
import type { ObjectStore } from '../stores/object-store.js';
import type { LoadRecord } from '../table/load-record.js';
import { compareText } from '../table/resolve-statuses.js';
import { digestOf, tableFolder, variablesOf } from './paths.js';

/** One entry of `exports`, with its columns looked up in a table. */
export interface Selection extends Omit<Export, 'columns'> {
  /** Changes with the entry. */
  id: string;
  columns: Column[];
  variables: Column[];
}

export function select(entity: Entity, table: string, tableColumns: Column[], entry: Export): Selection {
  const known: Column[] = [...tableColumns, ...entityColumns(entity)];
  // A column that the table does not have yet is null throughout.
  const column = (name: string): Column => ({ name, type: known.find((c) => c.name === name)?.type ?? 'string' });
  const own = tableColumns.filter(({ name }) => !SYSTEM_COLUMNS.some((system) => system.name === name));
  return {
    ...entry,
    id: digestOf(entry),
    path: tableFolder(entity, table, entry.path) + entry.path,
    columns: entry.columns?.map(column) ?? own.map(({ name }) => column(name)),
    variables: variablesOf(entry.path).map(column),
  };
}

/** A column as text that other programs read without being told how. */
export function asText(value: string, { type }: Column): string {
  if (type === 'timestamp') return `replace(${value}::TIMESTAMP::VARCHAR, ' ', 'T') || 'Z'`;
  // DuckDB prints 0.5 as .5 when the type has no digit before the point.
  if (/^decimal\((\d+),\1\)$/.test(type)) return `replace(${value}::VARCHAR, '.', '0.')`;
  return `${value}::VARCHAR`;
}

function asPathValue(column: Column): string {
  const text = asText(identifier(column.name), column);
  return column.type === 'timestamp' ? `replace(${text}, ':', '-')` : text;
}

/** The data files of one version of a table. */
export class Source {
  /** An asset's files are in its own order. */
  readonly keys: string[];

  constructor(
    readonly session: Session,
    private readonly lake: ObjectStore,
    private readonly head: Snapshot,
    private readonly deliveries: Pick<LoadRecord, 'assetId' | 'order'>[],
  ) {
    this.keys = head.files.map(({ key }) => key);
  }

  /**
   * A query of the rows that a selection takes from some of `keys`, given in their order: its columns as `c0`, `c1` and
   * so on, `path_values` as a JSON list, and the columns that say where a row is from. `_file` indexes `keys`.
   */
  async rows({ columns, variables }: Selection, keys: string[]): Promise<string> {
    const wanted = new Set(keys);
    const files = this.head.files.filter(({ key }) => wanted.has(key));
    const named = [...columns, ...variables];
    const read = [...new Map([...named, ...SYSTEM_COLUMNS].map((column) => [column.name, column])).values()];
    return `
      SELECT ${columns.map(({ name }, index) => `${identifier(name)} AS c${index}`).join(', ')},
        to_json([${variables.map(asPathValue).join(', ')}]::VARCHAR[])::VARCHAR AS path_values,
        _asset_date, _source_file, _asset_id, _file::INTEGER AS _file, _row
      FROM ${await relation(this.session, this.lake, read, files, true)}
      ${named.some(({ name }) => name === '_is_deleted') ? '' : 'WHERE _is_deleted IS NOT TRUE'}`;
  }

  /** A relation `(_asset_id, upload)` that puts the deliveries under a reused key in order. */
  uploads(): string {
    const ids = this.deliveries.toSorted((a, b) => compareText(a.order, b.order)).map(({ assetId }) => assetId);
    return numbered([...new Set(ids)], '_asset_id', 'upload');
  }
}

/** A relation of texts with their indexes. One JSON literal binds much faster than a long list. */
export const numbered = (texts: string[], textName: string, indexName: string): string => `(
  SELECT unnest(list) AS ${textName}, unnest(range(len(list))) AS ${indexName}
  FROM (SELECT from_json(${literal(JSON.stringify(texts))}, '["VARCHAR"]') AS list))`;
