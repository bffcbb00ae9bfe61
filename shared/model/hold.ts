import { holdMessage } from './hold-wording.js';
import type { Drift, Place, RowCounts } from './outcome.js';
import type { CellProblem, RowProblem } from './problems.js';
import { shortened } from './wording.js';

// In every cause, `file` is the YAML file of the entity, and `entity` is its id.

/** The key leads to no entity, table or date. */
type KeyCause =
  | { kind: 'several-entities'; entities: string[] }
  | { kind: 'no-mask-fits'; provider?: string; tried: { entity: string; pattern: string }[] }
  /** With no `provider`, the folder stands where a provider's should. `likely` is a known name close to it. */
  | { kind: 'unknown-folder'; folder: string; provider?: string; likely?: string; file: string }
  | { kind: 'name-misfit'; entity: string; provider: string; selector: 'mask' | 'regex'; pattern: string; file: string }
  | { kind: 'no-table'; entity: string; fault: TableNameFault; file: string }
  /** `masks` would find a date in the key. */
  | { kind: 'undated'; masks: string[]; file: string }
  | { kind: 'several-dates'; dates: string[]; file: string }
  | { kind: 'impossible-date'; date: string; isCaptured: boolean; file: string }
  | { kind: 'impossible-time'; time: string; file: string }
  | { kind: 'outside-validity'; date: string; setting: 'validFrom' | 'validTo'; limit: string; file: string }
  | { kind: 'future-date'; date: string; uploadedOn: string; mostDays: number; file: string };

/** A variable that gives no part of a name, or a name that is unsafe or, if `taken` says how, in use. */
export type TableNameFault = { variable: string } | { table: string; taken?: string };

/** The bytes give no rows. */
type ContentCause =
  | { kind: 'no-original'; why: 'cold-storage' | 'deleted' | 'not-archived'; blocksRebuild?: boolean }
  /** `what` names the format, as in "a PDF document", and `fix` is the sentence that goes with that format. */
  | { kind: 'not-read'; what: string; fix: string }
  /** `member` is the encrypted file of a zip. With none, it is an Office file. */
  | { kind: 'password'; member?: string }
  /** `reason` is the reader's or its library's own account. A zip with no `member` has a damaged list of contents. */
  | { kind: 'damaged'; container: 'gzip' | 'zip' | 'workbook'; reason: string; member?: string }
  | { kind: 'zero-bytes' }
  | { kind: 'zip-as-table' }
  | { kind: 'same-member-name'; member: string }
  | { kind: 'empty-zip' }
  | { kind: 'spread-json' }
  | { kind: 'broken-json-array'; reason: string }
  | { kind: 'bad-bytes'; line: number; encoding: string }
  | { kind: 'wide-text'; encoding: string }
  | { kind: 'over-limit'; limit: Limit; most: number }
  | { kind: 'line-over-limit'; limit: 'row-bytes' | 'json-keys'; most: number; line: number }
  | { kind: 'expands-too-far'; mostBytes: number; mostRatio: number }
  /** `what` follows "a workbook with". */
  | { kind: 'large-workbook'; what: string }
  | { kind: 'crashes'; crashes: number }
  | { kind: 'execution-failed' };

export type Limit =
  'columns' | 'gzip-nesting' | 'zip-nesting' | 'zip-members' | 'file-bytes' | 'streamed-bytes' | 'undivided-bytes';

/** `count` says how many there are, since a stored cause keeps only the first. */
export interface SheetList {
  sheets: { name: string; hidden?: boolean }[];
  count: number;
}

/** No table is found among the rows. */
type LayoutCause =
  | { kind: 'empty-file' }
  | ({ kind: 'only-hidden-sheets' } & SheetList)
  | ({ kind: 'no-sheet-fits'; mask: string; file?: string } & SheetList)
  | ({ kind: 'several-sheets'; file: string } & SheetList)
  | { kind: 'unreadable-start'; line: number; problem: RowProblem }
  | { kind: 'reordered-header'; line: number }
  /** `first` is the start of the first row, unless the entity protects anything. */
  | { kind: 'no-header'; expected: string[]; first?: { line: number; text: string }; file: string }
  | { kind: 'header-not-there'; lines: number[] }
  /** No header matches, in an entity that protects values. The headers may be a row of data, so none is kept. */
  | { kind: 'headerless'; file: string };

/** A column of the file, with its index from 0, or an attribute that has another source. */
export type ColumnSource = { header: string; index: number } | { attribute: string };

/** Why nulls cannot stand in for a missing column. For the last three, `missingColumns: fill` would let them. */
export type MissingReason = 'unpivot' | 'key' | 'required' | 'protected' | 'setting' | 'renamed' | 'merge';

/** The table's columns do not fit the entity. */
type MappingCause =
  | {
      kind: 'duplicate-column';
      /** A column of the entity's table, or a header that is unpivoted. */
      target: { column: string } | { unpivoted: string };
      sources: [ColumnSource, ColumnSource];
      file: string;
    }
  | {
      kind: 'missing-column';
      attribute: string;
      reason: MissingReason;
      alsoMissing: string[];
      /** The headers that match nothing. */
      unknown: string[];
      suggestions: NonNullable<Drift['suggestions']>;
      holdsNewColumns: boolean;
      /** The entity's settings, if the reason is `unpivot`. */
      unpivot?: { name: string; columns: string };
      file: string;
    }
  | { kind: 'unknown-columns'; headers: string[]; file: string };

/** A cell as it may be shown. */
export interface Example {
  value: string;
  place?: Place;
}

/** The first occurrence of a problem, and how many there are in all. */
export type FirstProblem = { place: Place; count: number } & (CellProblem | RowProblem);

/** The rows were read, and do not pass. */
type RowsCause =
  | {
      kind: 'ambiguous-values';
      family: 'date' | 'number';
      attribute: string;
      /** Missing if the values are not the cells of one column. */
      header?: string;
      /** Set if the values are unpivoted headers. */
      inHeaders?: boolean;
      example: Example;
      /** Two cells that contradict each other, or none if no cell shows a style. */
      conflict: Example[];
      /** Set if the date may also have its year first: what stands between its parts. */
      yearFirstSeparator?: string;
      file: string;
    }
  | {
      kind: 'bad-rows';
      rows: RowCounts;
      /** Whether the entity has `badRows: hold`, so that one bad row is too many. */
      holdsAny: boolean;
      /** The entity's `maxBadRows`, if the bad rows are more than it allows. */
      exceeded?: { count: number } | { percent: number };
      /** The first three by place, of `kinds` in all. */
      problems: FirstProblem[];
      kinds: number;
      file: string;
    }
  /** Rows that look like totals but do not add up, or that add up but may be data. */
  | { kind: 'doubted-totals'; problems: FirstProblem[]; file: string }
  | { kind: 'footer-is-data'; place: Place; file: string }
  /** `fillDown` would fill a cell of the row at `filled` from the misshapen row above it. */
  | { kind: 'blind-fill'; filled: Place; misshapen: Place; file: string }
  /** `read` counts the rows, which are all bad if there are any. */
  | { kind: 'empty-snapshot'; read: number; file: string }
  | { kind: 'no-trailer'; regex: string; file: string }
  | { kind: 'trailer-mismatch'; place: Place; mismatch: TrailerMismatch; file: string }
  | { kind: 'trailer-overflow' };

export type TrailerMismatch =
  | { figure: 'rows'; stated: string; rows: number }
  /** `isPartial` says that the sum leaves out values that cannot be read. */
  | { figure: 'sum'; attribute: string; stated: string; sum: string; isPartial: boolean }
  | { figure: 'protected-sum' | 'not-a-number'; attribute: string };

/** The file is sound, but its table cannot take it. */
type TableCause =
  | { kind: 'table-conflict'; entity: string; conflicts: string[] }
  | { kind: 'table-taken'; entity: string; owner: string }
  | { kind: 'key-moved'; table: string };

/** Why a file is held. It is plain JSON, and has no protected value. `sheet` is set if it concerns one sheet. */
export type Cause = (KeyCause | ContentCause | LayoutCause | MappingCause | RowsCause | TableCause) & {
  sheet?: string;
};

export type CauseOf<Kind extends Cause['kind']> = Extract<Cause, { kind: Kind }>;

/** Codes are what outcomes, events and the docs name. Kinds are finer, and private. */
const CODES = {
  'several-entities': 'ambiguous-entity',
  'no-mask-fits': 'no-entity',
  'unknown-folder': 'no-entity',
  'name-misfit': 'no-entity',
  'no-table': 'no-entity',
  undated: 'no-asset-date',
  'several-dates': 'no-asset-date',
  'impossible-date': 'no-asset-date',
  'impossible-time': 'no-asset-date',
  'outside-validity': 'outside-validity',
  'future-date': 'outside-validity',
  'no-original': 'unreadable',
  'not-read': 'unreadable',
  password: 'unreadable',
  damaged: 'unreadable',
  'zero-bytes': 'unreadable',
  'zip-as-table': 'unreadable',
  'same-member-name': 'unreadable',
  'empty-zip': 'empty-file',
  'spread-json': 'unreadable',
  'broken-json-array': 'unreadable',
  'bad-bytes': 'bad-encoding',
  'wide-text': 'bad-encoding',
  'over-limit': 'too-large',
  'line-over-limit': 'too-large',
  'expands-too-far': 'too-large',
  'large-workbook': 'too-large',
  crashes: 'too-large',
  'execution-failed': 'too-large',
  'empty-file': 'empty-file',
  'only-hidden-sheets': 'empty-file',
  'no-sheet-fits': 'ambiguous-sheet',
  'several-sheets': 'ambiguous-sheet',
  'unreadable-start': 'unreadable',
  'reordered-header': 'unreadable',
  'no-header': 'missing-column',
  'header-not-there': 'missing-column',
  headerless: 'missing-column',
  'duplicate-column': 'duplicate-column',
  'missing-column': 'missing-column',
  'unknown-columns': 'unknown-column',
  'ambiguous-values': 'ambiguous-values',
  'bad-rows': 'bad-rows',
  'doubted-totals': 'bad-rows',
  'footer-is-data': 'bad-rows',
  'blind-fill': 'bad-rows',
  'empty-snapshot': 'empty-file',
  'no-trailer': 'control-mismatch',
  'trailer-mismatch': 'control-mismatch',
  'trailer-overflow': 'control-mismatch',
  'table-conflict': 'needs-rebuild',
  'table-taken': 'needs-rebuild',
  'key-moved': 'needs-rebuild',
} as const satisfies Record<Cause['kind'], string>;

export type HoldCode = (typeof CODES)[Cause['kind']];

export const HOLD_CODES: readonly HoldCode[] = [...new Set(Object.values(CODES))];

/** The file cannot load as it is, and trying again will not help. */
export class Hold extends Error {
  readonly code: HoldCode;

  constructor(override readonly cause: Cause) {
    super(holdMessage(cause));
    this.code = CODES[cause.kind];
  }
}

/** For a `catch` that takes a hold as a result, and lets any other error through. */
export function asHold(error: unknown): Hold {
  if (error instanceof Hold) return error;
  throw error;
}

const MOST_STORED_ITEMS = 20;
const LONGEST_STORED_TEXT = 300;

/** A cause that is small enough for a ledger record, whatever the file held: long lists and texts are cut short. */
export function boundedCause(cause: Cause): Cause {
  const cut = (_: string, value: unknown) => {
    if (Array.isArray(value)) return value.slice(0, MOST_STORED_ITEMS);
    return typeof value === 'string' ? shortened(value, LONGEST_STORED_TEXT) : value;
  };
  return JSON.parse(JSON.stringify(cause, cut));
}
