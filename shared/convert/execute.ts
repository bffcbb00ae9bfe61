import type { Session } from '../engine/engine.js';
import { type ParquetFile, writeParquet } from '../engine/parquet.js';
import type { Scan } from '../layout/layout.js';
import { type Column, SYSTEM_COLUMNS } from '../model/column.js';
import type { ProblemCode } from '../model/problems.js';
import { checkedRows } from '../plan/compile.js';
import { type PlannedTable, type Program, programFor } from '../plan/program.js';
import { KEYLESS, storedRows } from '../plan/sql-output.js';
import type { Choice, Evidence } from '../values/styles.js';
import type { ConversionContext } from './conversion.js';

/** What one pass counted among the well-shaped rows. Plain JSON; the tallies of a file's parts add up. */
export interface Tally {
  loaded: number;
  rejected: number;
  filtered: number;
  flagged: number;
  causes: { slot: number; code: ProblemCode; count: number }[];
}

/** One table after its pass, with nothing judged yet. */
export interface Execution extends PlannedTable {
  program: Program;
  scan: Scan;
  file: ParquetFile;
  tally: Tally;
}

export interface Pass {
  request: ConversionContext;
  columns: Column[];
  choices: Map<string, Choice>;
  /** Takes the clues of the cells that miss the quick path. */
  evidence: Evidence;
}

/** Reads, checks and writes a table in one pass. */
export function execute(
  session: Session,
  planned: PlannedTable,
  { request, columns, choices, evidence }: Pass,
): Promise<Execution> {
  const program = programFor(session, planned, choices, evidence);
  const flagsBadRows = request.entity.badRows === 'flag';
  return planned.table.read(async (scan) => {
    const counts = { rejected: 0, filtered: 0, flagged: 0 };
    const byCause = new Map<string, number>();
    const filtered = session.callable(() => {
      counts.filtered++;
      return null;
    });
    const bad = session.callable((text) => {
      const causes = text?.split(' ') ?? [];
      for (const cause of causes) if (cause !== KEYLESS) byCause.set(cause, (byCause.get(cause) ?? 0) + 1);
      const kept = flagsBadRows && !causes.includes(KEYLESS);
      counts[kept ? 'flagged' : 'rejected']++;
      return kept ? '' : null;
    });
    const query = storedRows(program, checkedRows(program, scan.rows), {
      columns,
      asset: request.asset,
      flagsBadRows,
      filtered,
      bad,
    });
    const file = await writeParquet(session, query, columns.length + SYSTEM_COLUMNS.length);
    const causes = [...byCause].map(([cause, count]) => {
      const [slot, code] = cause.split(':');
      return { slot: Number(slot), code: code as ProblemCode, count };
    });
    causes.sort((a, b) => a.slot - b.slot || a.code.localeCompare(b.code));
    return { ...planned, program, scan, file, tally: { ...counts, loaded: file.rows, causes } };
  });
}
