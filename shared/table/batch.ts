import pMap from 'p-map';
import { commitInfoOf } from '../delta/actions.js';
import { newMetadata, withColumns } from '../delta/schema.js';
import { SYSTEM_COLUMNS } from '../model/column.js';
import { UsageError } from '../model/errors.js';
import type { Hold } from '../model/hold.js';
import { STORE_CALLS } from '../stores/object-store.js';
import { Admission, refusal } from './admission.js';
import { outranks } from './choice.js';
import { asCopy, followers } from './duplicates.js';
import { type Edit, indexedStats, isSwept, type TableView } from './edit.js';
import type { Fact, Shape } from './fact.js';
import { FactBook } from './fact-book.js';
import { merge } from './merge.js';
import { storedShape } from './stored-shape.js';
import { addAsset, preparedPaths, removeAssets } from './whole-assets.js';

export interface Planned {
  /** The assets whose standing the caller must hear of. */
  assetIds: string[];
  refused: Map<string, Hold>;
}

/** Plans the version that takes in a batch of facts. */
export async function planCommit(edit: Edit, given: Fact[], shape: Shape | undefined): Promise<Planned> {
  const { delta, memory } = edit.table;
  const stored = storedShape(delta.metadata);
  const admission = new Admission(stored, edit.columns);
  const book = stored ? memory.book(delta) : new FactBook(shape?.load ?? 'append', [...memory.facts.values()]);
  const refused = new Map<string, Hold>();
  const [admitted, known]: [Fact[], string[]] = [[], []];
  for (const fact of bestOfEach(given)) {
    const earlier = memory.facts.get(fact.assetId);
    if (!outranks(fact, earlier)) known.push(fact.assetId);
    else if (fact.kind === 'undone' || fact.kind === 'withdrawal') admitted.push(fact);
    else if (!shape) throw new Error(`The rows of ${fact.key} came with no shape.`);
    else {
      const conflicts = fact.kind === 'rows' ? admission.admit(fact, shape) : undefined;
      if (conflicts?.length) refused.set(fact.assetId, refusal(conflicts, shape, stored?.entity));
      if (conflicts?.length === 0) admitted.push(fact);
      else if (shape.entity === stored?.entity) admitted.push(...asCopy(book, fact, earlier));
    }
  }
  // A refused file may be the member that was to replace what its zip withdraws.
  const fresh = admitted.filter(({ kind }) => kind !== 'withdrawal' || refused.size === 0);
  // An undo starts the log if it must: a slower worker may yet bring the rows that it takes out.
  if (!delta.metadata && fresh.length > 0)
    edit.setMetadata(withColumns(newMetadata(Math.floor(edit.table.services.now())), SYSTEM_COLUMNS));
  admission.applyTo(edit);

  const freshIds = new Set(fresh.map(({ assetId }) => assetId));
  const following = fresh.flatMap((fact) => {
    const earlier = memory.facts.get(fact.assetId);
    return earlier ? followers(book, earlier, fact).filter(({ assetId }) => !freshIds.has(assetId)) : [];
  });
  const changed = fresh.length > 0 ? await takeIn(edit, book, [...fresh, ...following], fresh) : [];
  return { assetIds: [...known, ...changed, ...(await affectedBefore(edit.table, given))], refused };
}

/** Plans the version that has only these facts' rows, in a new shape. */
export async function planRebuild(edit: Edit, given: Fact[], shape: Shape): Promise<Planned | { missing: string[] }> {
  const { delta, memory } = edit.table;
  const fresh = new Map(bestOfEach(given).map((fact) => [fact.assetId, fact]));
  const missing: string[] = [];
  for (const [assetId, known] of memory.facts) {
    const fact = fresh.get(assetId);
    if (fact && !outranks(known, fact)) continue;
    if (known.kind !== 'rows') fresh.set(assetId, known);
    else if (fact?.generation !== known.generation) missing.push(assetId);
    else throw new UsageError(`The dictionary changed while ${shape.entity} was being rebuilt. Rebuild it again.`);
  }
  if (missing.length > 0) return { missing };

  const facts = [...fresh.values()];
  const admission = new Admission(undefined, []);
  const revision = facts.reduce(
    (most, fact) => Math.max(most, fact.revision),
    storedShape(delta.metadata)?.revision ?? 0,
  );
  admission.admit({ columns: [], revision }, shape);
  for (const fact of facts.filter(({ kind }) => kind === 'rows')) {
    const conflicts = admission.admit(fact, shape);
    if (conflicts.length > 0)
      throw new UsageError(`${fact.key} does not fit the other files: ${conflicts.join('; ')}.`);
  }
  admission.applyTo(edit);
  edit.remove(edit.remaining());
  Object.assign(edit.note, { movesRejects: true, isRebuild: true });
  return { assetIds: await takeIn(edit, new FactBook(shape.load, []), facts, facts), refused: new Map() };
}

function bestOfEach(facts: Fact[]): Fact[] {
  const best = new Map<string, Fact>();
  for (const fact of facts) if (outranks(fact, best.get(fact.assetId))) best.set(fact.assetId, fact);
  return [...best.values()];
}

/** Returns the assets whose standing changes. `given` are those of the facts that the caller knows of. */
async function takeIn(edit: Edit, book: FactBook, facts: Fact[], given: Fact[]): Promise<string[]> {
  const { table, key } = edit;
  for (const fact of facts) assertStored(table, fact);
  const noted = facts.map((fact) => ({
    ...fact,
    files: fact.files.map((file) => ({ ...file, stats: indexedStats(file.stats, edit.columns, key) })),
  }));
  const turn = book.consider(noted);
  const isNew = new Set(noted);
  await pMap(
    turn.entering.filter((fact) => !isNew.has(fact)),
    (fact) => assertKept(table, fact),
    { concurrency: STORE_CALLS },
  );

  if (book.load === 'merge') await merge(edit, turn, book.shown);
  else {
    await removeAssets(edit, preparedPaths(turn.leaving));
    for (const fact of turn.entering) addAsset(edit, fact.files);
  }

  const givenIds = new Set(given.map(({ assetId }) => assetId));
  const affected = [...turn.verdicts.keys()].filter((assetId) => !givenIds.has(assetId));
  edit.note.facts = noted;
  if (affected.length > 0) edit.note.affected = affected;
  const hasRejects = ({ rejects }: Fact) => rejects.length > 0;
  if (table.delta.version < 0 || turn.leaving.some(hasRejects) || turn.entering.some(hasRejects))
    edit.note.movesRejects = true;
  return [...turn.verdicts.keys()];
}

function assertStored(table: TableView, fact: Fact): void {
  const known = table.memory.facts.get(fact.assetId);
  const kept = new Set(known && [...known.files, ...known.rejects].map(({ path }) => path));
  if ([...fact.files, ...fact.rejects].some((file) => !kept.has(file.path) && isSwept(table, file))) {
    throw new Error(
      `The rows of ${fact.key} waited so long that upkeep may have deleted them. They will be prepared again.`,
    );
  }
}

/** Another tool's VACUUM does not know that the files of hidden assets are needed. */
async function assertKept({ log }: TableView, fact: Fact): Promise<void> {
  for (const { path } of fact.files) {
    if (await log.lake.head(log.fileKey(path))) continue;
    throw new Error(
      `The rows of ${fact.key} should come back, but ${path} was deleted. Run "landfall replay ${fact.assetId}" first.`,
    );
  }
}

/** The others whose standing these assets' earlier facts changed. The worker that committed those may have died. */
async function affectedBefore({ log, memory }: TableView, facts: Fact[]): Promise<string[]> {
  const versions = new Set(facts.flatMap(({ assetId }) => memory.affecting.get(assetId) ?? []));
  const entries = await pMap(versions, (version) => log.read(version), { concurrency: STORE_CALLS });
  return entries.flatMap((actions) => commitInfoOf(actions ?? [])?.landfall?.affected ?? []);
}
