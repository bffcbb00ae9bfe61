export interface TableName {
  provider: string;
  table: string;
}

export const qualifiedName = ({ provider, table }: TableName): string => `${provider}.${table}`;

/** What a table makes of an asset. */
export interface Standing {
  status: 'loaded' | 'duplicate' | 'superseded' | 'undone';
  /** The asset that it duplicates, or was superseded by. */
  relatedTo?: string;
  /** Of the load record that counts. */
  generation: number;
  revision: number;
}
