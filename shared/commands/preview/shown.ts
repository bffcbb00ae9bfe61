import type { Findings } from '../../convert/conversion.js';
import type { ColumnType } from '../../model/column.js';
import type { Hold } from '../../model/hold.js';

export type Cells = (string | null)[];

/** What would become of one file. */
export interface Preview {
  /** As it was given. A zip's member is `zip/member`. */
  file: string;
  /** If set, there are no rows. */
  hold?: Pick<Hold, 'code' | 'message' | 'cause'>;
  /** Sentences for a person. */
  notes: string[];
  assetDate?: string;
  findings: Findings;
  header: string[] | null;
  /** Missing for cells before conversion. */
  types?: ColumnType[];
  /** In batches. They can be read only until the call that was given this preview returns. */
  rows: AsyncIterable<Cells[]>;
}

export const noFindings = (): Findings => ({ tables: [], problems: [], badRows: [] });

export function heldPreview({ code, message, cause }: Hold, findings = noFindings()): Omit<Preview, 'file'> {
  return { hold: { code, message, cause }, notes: [], findings, header: null, rows: (async function* () {})() };
}
