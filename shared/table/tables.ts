import pMap from 'p-map';
import { qualifiedName, type TableName } from '../model/table.js';
import type { Services } from './edit.js';
import { NAMES_FOLDER, Table } from './table.js';

const LOOKUPS = 16;

/** A lake's tables. Each remembers its log, so a warm worker reads only what is new. */
export class Tables {
  private readonly open = new Map<string, Table>();

  constructor(private readonly services: Services) {}

  get(name: TableName): Table {
    const table = this.open.get(qualifiedName(name)) ?? new Table(this.services, name);
    this.open.set(qualifiedName(name), table);
    return table;
  }

  /** The tables that exist, without their rejects tables. */
  async list(provider?: string): Promise<TableName[]> {
    const names: TableName[] = [];
    for await (const { key } of this.services.lake.list(
      NAMES_FOLDER + (provider === undefined ? '' : `${provider}/`),
    )) {
      const [provider, table] = key.slice(NAMES_FOLDER.length).split('/');
      if (provider && table) names.push({ provider, table });
    }
    const exist = await pMap(names, (name) => this.get(name).exists(), { concurrency: LOOKUPS });
    return names.filter((_, index) => exist[index]);
  }
}
