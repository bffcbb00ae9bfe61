import type { LoadMode } from '../dictionary/entity.js';
import type { Standing } from '../model/table.js';
import type { Fact } from './fact.js';
import { Swaps } from './swaps.js';

export type Verdict = Pick<Standing, 'status' | 'relatedTo'>;

export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

const WINS_TIE = { copy: 0, rows: 1, withdrawal: 1, undone: 2 };

/** Whether a fact counts in place of another of the same asset. */
export function outranks(fact: Fact, other: Fact | undefined): boolean {
  if (!other) return true;
  return (
    (fact.generation - other.generation ||
      fact.revision - other.revision ||
      WINS_TIE[fact.kind] - WINS_TIE[other.kind]) > 0
  );
}

/** The asset date and time, as text that sorts. */
export const momentOf = (fact: Fact): string => `${fact.assetDate} ${fact.assetTime ?? ''}`;

export const seriesOf = (fact: Fact): string =>
  JSON.stringify(Object.entries(fact.variables).sort(([a], [b]) => compareText(a, b)));

/** What a fact competes for. Facts that share none of these do not affect each other, but for a snapshot's date. */
export function linksOf(fact: Fact, load: LoadMode): { key?: string; content?: string; day?: string } {
  if (fact.kind === 'undone') return {};
  // A snapshot that comes again under its name on the same day is the whole of the data once more, not a further part.
  const reused = load === 'snapshot' ? `reused ${fact.assetDate} ${fact.key}` : undefined;
  const key = fact.dated ? `key ${fact.key}` : reused;
  if (fact.kind === 'withdrawal') return { key };
  const series = seriesOf(fact);
  // Where later files override earlier ones, the same bytes at a later hour are news: they change the data back.
  const when = load !== 'append' ? momentOf(fact) : fact.dated ? fact.assetDate : '';
  const day = load === 'replace' ? `day ${fact.assetDate} ${series}` : undefined;
  return { key, day, content: `content ${fact.hash} ${when} ${series}` };
}

/** What becomes of each asset, given the one fact that counts for each. A merge then chooses among the loaded rows. */
export function choose(facts: Fact[], load: LoadMode): Map<string, Verdict> {
  const verdicts = new Map<string, Verdict>();
  const holders = new Map<string | undefined, Fact>();
  const isLoaded = (fact: Fact) => verdicts.get(fact.assetId)?.status === 'loaded';
  const holderOf = (link: string | undefined) => {
    const holder = holders.get(link);
    return holder && isLoaded(holder) ? holder : undefined;
  };
  const settle = (fact: Fact | undefined, status: Verdict['status'], by: Fact) =>
    fact && verdicts.set(fact.assetId, { status, relatedTo: by.assetId });
  const markLoaded = (fact: Fact) => {
    verdicts.set(fact.assetId, { status: 'loaded' });
    for (const link of Object.values(linksOf(fact, load))) if (link) holders.set(link, fact);
  };
  const swaps = new Swaps();

  for (const fact of facts.toSorted((a, b) => compareText(a.order, b.order))) {
    verdicts.set(fact.assetId, { status: fact.kind === 'undone' ? 'undone' : 'loaded' });
    const links = linksOf(fact, load);
    const [original, corrected, rival] = [links.content, links.key, links.day].map(holderOf);
    if (fact.kind === 'copy' && !original) {
      verdicts.set(fact.assetId, { status: 'undone' });
      continue;
    }
    if (corrected !== original) settle(corrected, 'superseded', fact);
    const partner = swaps.completedBy(fact, links, original, corrected);
    if (partner) markLoaded(partner);
    if (original) settle(fact, 'duplicate', original);
    else if (rival && isLoaded(rival) && momentOf(rival) > momentOf(fact)) settle(fact, 'superseded', rival);
    else if (fact.kind === 'rows') {
      settle(rival, 'superseded', fact);
      markLoaded(fact);
    }
  }

  if (load === 'snapshot') {
    const current = facts.filter((fact) => fact.kind === 'rows' && isLoaded(fact));
    const newest = newestMoments(current);
    for (const fact of current) {
      if (momentOf(fact) !== newest.get(seriesOf(fact))) verdicts.set(fact.assetId, { status: 'superseded' });
    }
  }
  return verdicts;
}

/** By series. */
export function newestMoments(facts: Fact[]): Map<string, string> {
  const newest = new Map<string, string>();
  for (const fact of facts) {
    const series = seriesOf(fact);
    if (momentOf(fact) > (newest.get(series) ?? '')) newest.set(series, momentOf(fact));
  }
  return newest;
}
