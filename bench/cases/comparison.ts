import { atLeast, atMost, type Case, type Row, spent, type Targets } from '../report.js';
import type { Run } from '../runs.js';

export interface Rival {
  /** By label. The fastest of them counts. */
  runs: Record<string, Run>;
  /** Of Landfall's time to the rival's. */
  judge(ratio: number): Row;
}

export const faster = (label: string, run: Run, targets: Targets): Rival => ({
  runs: { [label]: run },
  judge: (ratio) => atLeast(1 / ratio, 'times as fast', targets),
});

export const withinFastest = (runs: Record<string, Run>, targets: Targets): Rival => ({
  runs,
  judge: (ratio) => atMost(ratio, 'times the time', targets),
});

export const within = (label: string, run: Run, targets: Targets): Rival => withinFastest({ [label]: run }, targets);

/** `memory` is in megabytes. */
export const comparison = (work: string, own: Run, rivals: Rival[], memory?: Targets): Case => ({
  runs: [own, ...rivals.flatMap(({ runs }) => Object.values(runs))],
  report(usageOf) {
    const usage = usageOf(own);
    const results = rivals.flatMap(({ runs, judge }) =>
      Object.entries(runs)
        .map(([label, run]) => ({ label, ...usageOf(run) }))
        .sort((a, b) => a.seconds - b.seconds)
        .map((rival, place) => {
          const [result, ...verdicts] = judge(usage.seconds / rival.seconds);
          return [`${rival.label}: ${spent(rival)}`, result, ...(place === 0 ? verdicts : ['', ''])];
        }),
    );
    if (memory) results.push(['', ...atMost(usage.peakBytes / 1e6, 'MB', memory)]);
    if (results.length === 0) results.push(['', '', '', '']);
    const rows = results.map((result, at) => (at === 0 ? [work, spent(usage), ...result] : ['', '', ...result]));
    return { 'Through the command': rows };
  },
});
