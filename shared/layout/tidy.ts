import type { Session } from '../engine/engine.js';
import type { Row } from '../readers/cells.js';
import type { SourceRow } from '../readers/source-row.js';
import type { SumsAbove } from './column-sums.js';
import type { Scan } from './layout.js';
import type { Findings } from './review.js';
import { RowFile, textColumns } from './row-file.js';
import type { RowRules } from './row-rules.js';
import { SkippedRuns } from './skipped.js';
import { Suspects } from './suspects.js';
import { judgeLastRow } from './totals.js';

export const SAMPLE_ROWS = 100;

/** Where the well-shaped rows go. */
export interface RowStore {
  /** `cells` are given if the row cannot be taken as it stands. */
  add(row: SourceRow, cells?: string[]): void;
  relation(): string;
}

/** Where rows are only a part of a large file, what they have to know of the rest. */
export interface Surroundings {
  /** Only the last part can end in a footer, a trailer or totals. */
  isLast: boolean;
  sample: Row[];
  sumsAbove: SumsAbove;
}

export const typedText = (width: number): string[] => textColumns(width).map((column) => `${column}: 'VARCHAR'`);

/** Sorts a table's rows, in order, into those that fit, those that do not and those that are not data. */
export class Tidier {
  readonly skipped = new SkippedRuns();
  readonly sample: Row[];
  /** The line after the last row added. */
  nextLine = 1;
  /** How many well-shaped rows there are so far. */
  ordinal = 0;
  /** Set by `finish` if the rows before `endLine` may have subtotals, notes or another table among them. */
  doubt?: { sample: Row[]; endLine: number };
  private readonly suspects: Suspects;
  private readonly lines: RowFile;
  private readonly misshapen: RowFile;
  private misshapenCount = 0;
  private readonly findings?: Findings;
  private expectedLine = 0;
  /** The last rows wait, as they may turn out to be a footer, a trailer or totals. */
  private readonly waiting: SourceRow[] = [];
  /** A trailer counts even if `skipRows` or `comment` also matches it. */
  private skippedTrailer?: SourceRow;

  constructor(
    private readonly session: Session,
    private readonly rules: RowRules,
    private readonly store: RowStore,
    { sample = [], findings }: { sample?: Row[]; findings?: Findings },
  ) {
    this.findings = findings;
    this.suspects = new Suspects(rules);
    for (const row of sample) this.suspects.add({ ...row, text: row.cells.join() });
    this.lines = new RowFile(session);
    this.misshapen = new RowFile(session);
    this.sample = [...sample];
  }

  add(rows: SourceRow[]): void {
    const { rules, waiting } = this;
    for (const row of rows) {
      const reason = rules.skipReason(row);
      this.suspects.add(row, reason);
      if (!reason) waiting.push(row);
      else if (reason !== 'header') this.skipped.add(row, reason);
      if (reason && reason !== 'blank' && rules.settings.trailer?.test(row.text)) this.skippedTrailer = row;
      this.nextLine = row.line + (row.span ?? 1);
    }
    for (const row of waiting.splice(0, waiting.length - closingRows(rules))) this.place(row);
  }

  /** Accounts for rows that went to the store unseen, on the assumption that each takes one line. */
  addUnseen(line: number, count: number): void {
    this.lines.addCells([String(this.ordinal), String(line)]);
    this.ordinal += count;
    this.expectedLine = this.nextLine = line + count;
  }

  async finish(part?: Surroundings): Promise<Scan> {
    const { waiting, findings } = this;
    const endsTable = part?.isLast ?? true;
    const closing = [...waiting];
    const { footer, trailer } = endsTable ? this.takeEnd() : { footer: [], trailer: undefined };
    const last = waiting.at(-1);
    for (const row of waiting.slice(0, -1)) this.place(row);
    const sample = part?.sample ?? this.sample;
    const verdict =
      last && endsTable
        ? await judgeLastRow(this.session, last, this.rules, sample, this.store, part?.sumsAbove)
        : undefined;
    const endLine = (verdict ? last : closing[waiting.length])?.line ?? Infinity;
    if (!findings && this.suspects.warrantReview(sample, endsTable ? waiting : [], endLine))
      this.doubt = { sample, endLine };
    if (last) this.place(last, verdict);
    const problems = ["line: 'BIGINT'", "code: 'VARCHAR'", "message: 'VARCHAR'", "advice: 'VARCHAR'", "raw: 'VARCHAR'"];
    return {
      rows: this.store.relation(),
      lines: async () => this.lines.relation(["ordinal: 'BIGINT'", "line: 'BIGINT'"]),
      misshapen: this.misshapenCount
        ? { count: this.misshapenCount, rows: this.misshapen.relation(problems) }
        : undefined,
      skipped: this.skipped.list(),
      footer,
      trailer,
    };
  }

  private takeEnd(): Pick<Scan, 'footer' | 'trailer'> {
    const { rules, waiting, skippedTrailer } = this;
    const pattern = rules.settings.trailer;
    const ending = waiting.splice(Math.max(waiting.length - rules.settings.read.skipFooter, 0));
    const last = waiting.at(-1);
    let trailer = ending.findLast(({ text }) => pattern?.test(text));
    if (!trailer && last && pattern?.test(last.text)) trailer = waiting.pop();
    if (trailer) this.skipped.add(trailer, 'trailer');
    else if (skippedTrailer && skippedTrailer.line > (last?.line ?? 0)) trailer = skippedTrailer;
    const dropped = ending.filter((row) => row !== trailer);
    for (const row of dropped) this.skipped.add(row, 'footer');
    const footer = dropped
      .filter((row) => !rules.misfit(row))
      .map((row) => ({ line: row.line, cells: rules.cellsOf(row) }));
    return { footer, trailer: trailer && { line: trailer.line, groups: { ...pattern?.exec(trailer.text)?.groups } } };
  }

  private place(row: SourceRow, verdict = this.findings?.byLine.get(row.line)): void {
    if (typeof verdict === 'string') {
      this.skipped.add(row, verdict);
      return;
    }
    const rest = this.findings?.rest;
    const problem = rest && row.line >= rest.line ? rest.problem : (verdict ?? this.rules.misfit(row));
    if (problem) {
      this.misshapenCount++;
      this.misshapen.addCells([String(row.line), problem.code, problem.message, problem.advice ?? '', row.text]);
      return;
    }
    if (row.line !== this.expectedLine) this.lines.addCells([String(this.ordinal), String(row.line)]);
    this.expectedLine = row.line + (row.count ?? 1);
    this.ordinal += row.count ?? 1;
    if (this.sample.length < SAMPLE_ROWS && !row.count)
      this.sample.push({ line: row.line, cells: this.rules.cellsOf(row) });
    this.store.add(row, row.plain ? undefined : this.rules.cellsOf(row));
  }
}

/** How many rows at the end may be something other than data: the footer, the trailer and a totals row. */
export const closingRows = ({ settings }: RowRules): number => settings.read.skipFooter + 2;
