import type { LoadMode } from '../dictionary/entity.js';
import type { Standing } from '../model/table.js';
import { choose, linksOf, newestMoments, seriesOf, type Verdict } from './choice.js';
import type { Fact } from './fact.js';

/** What new facts would do to a table. */
export interface Turn {
  /** For the new facts' assets, and for the others whose verdict changes. */
  verdicts: Map<string, Verdict>;
  leaving: Fact[];
  entering: Fact[];
}

const showsRows = (fact: Fact, verdict: Verdict | undefined) => fact.kind === 'rows' && verdict?.status === 'loaded';

/** The choice among a table's facts, kept current by choosing again only among those that new facts can affect. */
export class FactBook {
  private readonly facts = new Map<string, Fact>();
  private readonly verdicts = new Map<string, Verdict>();
  /** The facts that share each link, and for a snapshot the shown ones of each series. */
  private readonly groups = new Map<string, Set<Fact>>();
  /** The facts whose rows the table shows, by asset. */
  readonly shown = new Map<string, Fact>();
  readonly shownWithRejects = new Map<string, Fact>();

  constructor(
    readonly load: LoadMode,
    facts: Fact[],
  ) {
    this.add(facts);
  }

  standing(assetId: string): Standing | undefined {
    const [fact, verdict] = [this.facts.get(assetId), this.verdicts.get(assetId)];
    return fact && verdict && { ...verdict, generation: fact.generation, revision: fact.revision };
  }

  /** The facts that it could be a duplicate of, or that could be its duplicates. */
  twinsOf(fact: Fact): Fact[] {
    return [...(this.groups.get(linksOf(fact, this.load).content ?? '') ?? [])];
  }

  duplicatesOf(original: Fact): Fact[] {
    return this.twinsOf(original).filter(({ assetId }) => {
      const verdict = this.verdicts.get(assetId);
      return verdict?.status === 'duplicate' && verdict.relatedTo === original.assetId;
    });
  }

  /** Each of these facts takes the place of its asset's earlier one. Nothing changes until `add`. */
  consider(facts: Fact[]): Turn {
    const fresh = new Map(facts.map((fact) => [fact.assetId, fact]));
    const chooseAmong = (known: Iterable<Fact>) => {
      const among = [...[...known].filter(({ assetId }) => !fresh.has(assetId)), ...facts];
      return this.turnOf(among, choose(among, this.load));
    };
    const turn = chooseAmong(
      this.linkedTo([...facts, ...facts.flatMap(({ assetId }) => this.facts.get(assetId) ?? [])]),
    );
    return this.load === 'snapshot' && mayGoBack(turn) ? chooseAmong(this.facts.values()) : turn;
  }

  add(facts: Fact[]): void {
    const { verdicts, leaving, entering } = this.consider(facts);
    for (const fact of facts) {
      const earlier = this.facts.get(fact.assetId);
      if (earlier) for (const link of this.links(earlier)) this.group(link).delete(earlier);
      for (const link of this.links(fact)) this.group(link).add(fact);
      this.facts.set(fact.assetId, fact);
    }
    for (const [assetId, verdict] of verdicts) this.verdicts.set(assetId, verdict);
    for (const fact of leaving) {
      this.shown.delete(fact.assetId);
      this.shownWithRejects.delete(fact.assetId);
      if (this.load === 'snapshot') this.group(seriesOf(fact)).delete(fact);
    }
    for (const fact of entering) {
      this.shown.set(fact.assetId, fact);
      if (fact.rejects.length > 0) this.shownWithRejects.set(fact.assetId, fact);
      if (this.load === 'snapshot') this.group(seriesOf(fact)).add(fact);
    }
  }

  private turnOf(facts: Fact[], verdicts: Map<string, Verdict>): Turn {
    const turn: Turn = { verdicts: new Map(), leaving: [], entering: [] };
    for (const fact of facts) {
      const { assetId } = fact;
      const [before, after] = [this.verdicts.get(assetId), verdicts.get(assetId) as Verdict];
      const isSame = before?.status === after.status && before.relatedTo === after.relatedTo;
      if (isSame && this.facts.get(assetId) === fact) continue;
      turn.verdicts.set(assetId, after);
      const shown = this.shown.get(assetId);
      if (shown) turn.leaving.push(shown);
      if (showsRows(fact, after)) turn.entering.push(fact);
    }
    return turn;
  }

  private linkedTo(seeds: Fact[]): Set<Fact> {
    const reached = new Set(seeds);
    const followed = new Set<string>();
    for (const fact of reached) {
      for (const link of [...this.links(fact), seriesOf(fact)]) {
        if (!followed.has(link)) for (const other of this.groups.get(link) ?? []) reached.add(other);
        followed.add(link);
      }
    }
    return reached;
  }

  private links(fact: Fact): string[] {
    return Object.values(linksOf(fact, this.load)).filter((link) => link !== undefined);
  }

  private group(link: string): Set<Fact> {
    const group = this.groups.get(link) ?? new Set();
    this.groups.set(link, group);
    return group;
  }
}

/** Whether a snapshot may have lost its newest date, so that any older one could take its place. */
function mayGoBack({ leaving, entering }: Turn): boolean {
  const newest = newestMoments(entering);
  return [...newestMoments(leaving)].some(([series, moment]) => moment > (newest.get(series) ?? ''));
}
