import { ALL_BAD_ROWS } from '../data/inputs.js';
import * as loads from '../loads.js';
import { BASELINE, landfall } from '../processes.js';
import { atMost, type Case, megabytes, type Targets } from '../report.js';
import { oneLiner, ours, type Run, theirs } from '../runs.js';
import { comparison, faster, within, withinFastest } from './comparison.js';

/** Node 20 has no zstd of its own, and may take this much longer against other programs. */
const ALLOWANCE = process.versions.node.startsWith('20.') ? 1.3 : 1;
const times = (must: number | undefined, aim: number): Targets => ({
  must: must && must * ALLOWANCE,
  aim: aim * ALLOWANCE,
});
const asFast = (must: number, aim: number): Targets => ({ must: must / ALLOWANCE, aim: aim / ALLOWANCE });

const MEMORY = { must: 400, aim: 200 };

const clean = ours(loads.clean);

const againstClean = (work: string, run: Run, targets: Targets, memory?: Targets) =>
  comparison(work, run, [within('clean CSV', clean, targets)], memory);

const variant = (work: string, load: loads.Load) => againstClean(work, ours(load), { must: 1.4, aim: 1.1 });

/** For files whose size or cells are too unlike the clean one's to be compared with it. */
const shape = (work: string, load: loads.Load) =>
  comparison(work, ours(load), [within('DuckDB', oneLiner(load), times(undefined, 0.9))]);

const allHeld: Run = {
  name: loads.allHeld.name,
  status: 1,
  prepare: async (folder) => ({ command: (await ours(loads.allHeld).prepare(folder)).command }),
};

const allRejected: Run = {
  name: loads.allRejected.name,
  async prepare(folder) {
    const { command, output } = await ours(loads.allRejected).prepare(folder);
    return { command, output: { path: `${output.path}_rejects`, totals: { ...output.totals, rows: ALL_BAD_ROWS } } };
  },
};

const look = (command: string) =>
  againstClean(
    `\`${command}\` of the clean CSV`,
    { name: command, prepare: async () => ({ command: landfall(command, (await loads.clean.input()).path) }) },
    { must: 1.5, aim: 1 },
  );

const SIZED = {
  'Clean CSV': loads.clean,
  '1,000 rows': loads.small,
  '500 columns': loads.wide,
  Unpivot: loads.unpivot,
  'Long free text': loads.freeText,
  UUIDs: loads.uuids,
  'Mostly empty columns': loads.sparse,
};

const size: Case = {
  runs: Object.values(SIZED).flatMap((load) => [
    ours(load),
    ...(BASELINE ? [{ ...ours(load, BASELINE), once: true }] : []),
  ]),
  report: (resultOf) => ({
    'Parquet size': Object.entries(SIZED).map(([work, load]) => {
      const own = resultOf(ours(load)).parquetBytes;
      if (!BASELINE) return [work, megabytes(own), '', '', '', ''];
      const earlier = resultOf(ours(load, BASELINE)).parquetBytes;
      return [
        work,
        megabytes(own),
        megabytes(earlier),
        ...atMost(own / earlier, 'times the size', { must: 1.05, aim: 0.9 }),
      ];
    }),
  }),
};

/** One file each, from a cold process. */
export const FILE_CASES: Record<string, Case> = {
  csv: comparison(
    'Clean CSV, 2 million rows',
    clean,
    [
      withinFastest(
        {
          DuckDB: oneLiner(loads.clean),
          Polars: theirs('polars', loads.clean),
          pyarrow: theirs('pyarrow', loads.clean),
        },
        times(0.9, 0.5),
      ),
      faster('pandas', theirs('pandas', loads.clean), asFast(4, 7)),
    ],
    MEMORY,
  ),
  german: comparison('With `;`, `31.12.2024` and `1.234,56`', ours(loads.german), [
    faster('pandas', theirs('pandas_german', loads.german), asFast(7, 12)),
  ]),
  title: variant('With a title', loads.titled),
  totals: variant('With a totals row', loads.totalled),
  subtotals: variant('With a subtotal every 50 rows', loads.subtotalled),
  'bad-values': variant('0.1% of rows rejected for a bad value', loads.badValues),
  'bad-rows': variant('The same, a quarter of them cut short instead', loads.badRows),
  'windows-1252': variant('windows-1252', loads.windows1252),
  'fixed-width': variant('Fixed width', loads.fixedWidth),
  wide: variant('500 columns, as many cells', loads.wide),
  quoted: variant('All fields quoted', loads.quoted),
  crlf: variant('CRLF', loads.crlf),
  'day-first': variant('Dates as `31/12/2024`', loads.dayFirst),
  'time-zone': variant('Times in Europe/Berlin', loads.timeZone),
  offsets: variant('Times with an offset', loads.offsets),
  gzip: againstClean('gzip', ours(loads.gzipped), { must: 2, aim: 1.2 }),
  unpivot: againstClean(
    'Unpivot, as many cells, to 20 million rows',
    ours(loads.unpivot),
    { must: 2, aim: 1.2 },
    MEMORY,
  ),
  expressions: againstClean('Five expressions and a `where`', ours(loads.expressions), { must: 2.5, aim: 1.6 }),
  rules: againstClean('Every attribute rule, an expression and a `where`', ours(loads.rules), { must: 2.5, aim: 1.6 }),
  'all-held': againstClean('A million bad rows, held', allHeld, { must: 3, aim: 1.5 }),
  'all-rejected': againstClean('A million bad rows, rejected', allRejected, { must: 3, aim: 1.5 }),
  'free-text': shape('200,000 rows with long free text', loads.freeText),
  uuids: shape('Two columns of UUIDs', loads.uuids),
  sparse: shape('A million rows with 84 more columns, 98% empty', loads.sparse),
  jsonl: comparison('JSON Lines, 2 million rows', ours(loads.jsonLines), [
    within('DuckDB', oneLiner(loads.jsonLines, 'read_json'), times(1.25, 0.8)),
  ]),
  xlsx: comparison('xlsx, 200,000 rows', ours(loads.xlsx), [
    within('fastexcel', theirs('fastexcel', loads.xlsx), times(0.8, 0.5)),
    faster('pandas with openpyxl', { ...theirs('pandas_openpyxl', loads.xlsx), once: true }, { must: 3 }),
  ]),
  'million-xlsx': comparison('xlsx, a million rows', { ...ours(loads.millionXlsx), once: true }, [], { must: 500 }),
  infer: look('infer'),
  preview: look('preview'),
  cold: comparison('CSV, 1,000 rows', ours(loads.small), [
    within('pandas', theirs('pandas', loads.small), { must: 1, aim: 0.5 }),
  ]),
  tenfold: againstClean('CSV, 20 million rows', { ...ours(loads.tenfold), once: true }, { must: 11 }, MEMORY),
  size,
};
