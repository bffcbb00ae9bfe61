import type { Usage } from './processes.js';
import type { Result, Run } from './runs.js';

export type Row = string[];

const HEADERS = {
  'Through the command': ['Work', 'Landfall', 'Against', 'Result', 'Must', 'Aim'],
  'Parquet size': ['Work', 'Landfall', 'Baseline', 'Result', 'Must', 'Aim'],
  'Warm workers': ['Work', 'Measured', 'Result', 'Must', 'Aim'],
  'Other commands': ['Command', 'Time'],
  'Through the handler': ['File', 'Size', 'CPU time', 'Peak memory', 'Elapsed', 'With a call open'],
  'Round trips': ['Batch', 'S3', 'DynamoDB', 'Other', 'One after another'],
  Cost: ['Work', 'Modelled time', 'Lambda', 'Requests'],
};

export type Tables = Partial<Record<keyof typeof HEADERS, Row[]>>;

export interface Case {
  /** Timed in turn with those of the other cases. */
  runs?: Run[];
  /** Takes any measurements of its own, and gives its rows. */
  report(usageOf: (run: Run) => Result): Tables | Promise<Tables>;
}

export const figure = (value: number): string => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });
export const time = (seconds: number): string =>
  seconds < 1 ? `${figure(seconds * 1000)} ms` : `${figure(seconds)} s`;
export const megabytes = (bytes: number): string => `${figure(bytes / 1e6)} MB`;
export const spent = (usage: Usage): string =>
  `${time(usage.seconds)} (${time(usage.cpuSeconds)} CPU, ${megabytes(usage.peakBytes)})`;

export interface Targets {
  must?: number;
  aim?: number;
}

export const verdict = (target: string, isMet: boolean): string => `${target}: ${isMet ? 'met' : '**missed**'}`;

/** The cells Result, Must and Aim. */
export function atMost(value: number, unit: string, { must, aim }: Targets): Row {
  const cell = (limit?: number) => (limit ? verdict(`≤ ${figure(limit)}`, value <= limit) : '');
  return [`${figure(value)} ${unit}`, cell(must), cell(aim)];
}

export function atLeast(value: number, unit: string, { must, aim }: Targets): Row {
  const cell = (limit?: number) => (limit ? verdict(`≥ ${figure(limit)}`, value >= limit) : '');
  return [`${figure(value)} ${unit}`, cell(must), cell(aim)];
}

export function markdown(parts: Tables[]): string {
  const line = (cells: Row) => `| ${cells.join(' | ')} |\n`;
  return Object.entries(HEADERS)
    .map(([title, header]) => {
      const rows = parts.flatMap((part) => part[title] ?? []);
      return rows.length > 0
        ? `\n### ${title}\n\n${[header, header.map(() => '---'), ...rows].map(line).join('')}`
        : '';
    })
    .join('');
}
