import type { Entity } from '../dictionary/entity.js';
import type { Session } from '../engine/engine.js';
import { placeIn, presumesPoint } from '../layout/layout.js';
import { openTables } from '../layout/open.js';
import { RowSettings } from '../layout/row-settings.js';
import type { Column } from '../model/column.js';
import { Hold } from '../model/hold.js';
import { protectsAny, storedColumn } from '../plan/columns.js';
import { driftOf, mappingHold } from '../plan/drift.js';
import { bindExpressions } from '../plan/expressions.js';
import { planTable } from '../plan/mapping.js';
import type { Plan } from '../plan/plan.js';
import { firstCells, type Slot, slotsOf, variablesOf } from '../plan/slots.js';
import { unmarked } from '../readers/cells.js';
import {
  type ColumnProfile,
  comparePrinted,
  describeSample,
  joinSamples,
  joinSketches,
  type Profile,
  type SampledRow,
  sampleSize,
} from '../values/profile.js';
import { type Choice, type Clue, chooseStyles, clueIn, Evidence, separatorOf } from '../values/styles.js';
import { loadZone } from '../values/zone.js';
import { mergeFindings, mostBadRows } from './bad-rows.js';
import type { Conversion, ConversionContext, ConversionRequest, Converted, Findings } from './conversion.js';
import { addRows, judge, type ReadTable } from './judge.js';
import { Pass, withAllColumns } from './pass.js';
import { checkHeaderMayShow, HIDDEN, shownFault, shownSkipped } from './privacy.js';
import { type LocalOptions, localRunner } from './threads.js';
import { sampleKey, type TypedTask } from './typed-rows.js';

/** A pass for each of the tables of a file on this machine. */
export async function openPasses(
  session: Session,
  path: string,
  entity: Entity | undefined,
  options: LocalOptions = {},
) {
  const settings = new RowSettings(entity);
  const passes: Pass[] = [];
  for (const table of await openTables(session, path, settings)) {
    passes.push(await Pass.open(table, settings, localRunner(session, table.source, options)));
  }
  return passes;
}

/** Turns a delivered file into Parquet for its entity's table, or says why it is held. Any error that it throws is a fault. */
export function convertFile(session: Session, request: ConversionRequest): Promise<Conversion> {
  return convertTables(session, request, () => openPasses(session, request.path, request.entity, request));
}

/** As `convertFile`, wherever the passes run. */
export async function convertTables(
  session: Session,
  context: ConversionContext,
  open: () => Promise<Pass[]>,
): Promise<Conversion> {
  // They are filled in on the way, so that a hold keeps what was learned before it.
  const findings: Findings = { tables: [], problems: [], badRows: [] };
  try {
    const passes = await open();
    return { findings, ...(await withAllColumns(() => convert(session, passes, context, findings))) };
  } catch (error) {
    if (error instanceof Hold) return { findings, hold: error };
    throw shownFault(error, context.entity);
  }
}

interface Planned {
  pass: Pass;
  plan: Plan;
  slots: Slot[];
}

async function convert(
  session: Session,
  passes: Pass[],
  context: ConversionContext,
  findings: Findings,
): Promise<Converted> {
  const { entity, asset, keptRows } = context;
  const planned = await planTables(session, passes, context, findings);
  const fields = planned.flatMap(({ plan }) => plan.fields);
  const columns = [...new Map(fields.map((field) => [field.name, storedColumn(field)])).values()];
  const { timeZone } = entity.read;
  const zone =
    timeZone !== 'UTC' && fields.some(({ type }) => type === 'timestamp')
      ? await loadZone(session, timeZone)
      : undefined;

  const { tables, choices } = await readInSettledStyles(planned, context, async (styles) => {
    const tables: ReadTable[] = [];
    for (const [table, { pass, plan, slots }] of planned.entries()) {
      const task: TypedTask = { kind: 'typed', table, plan, columns, styles, asset, zone, keptRows };
      const { outputs: accounts, skipped, ending } = await pass.run(task);
      tables.push({ pass, task, slots, accounts, skipped, ending });
    }
    return tables;
  });

  const accounts = tables.flatMap((table) => table.accounts);
  const problems = mergeFindings(accounts.flatMap((account) => account.problems));
  const rows = addRows(accounts.map((account) => account.rows));
  findings.tables = tables.map(({ pass, task, skipped }) => ({
    layout: pass.table.layout,
    plan: task.plan,
    skipped: shownSkipped(skipped, entity),
  }));
  findings.rows = rows;
  findings.problems = problems.map(({ rank: _rank, first: _first, ...problem }) => problem);
  for (const { pass, accounts } of tables) {
    for (const { badRows } of accounts) {
      const room = mostBadRows(pass.table.layout.width) - findings.badRows.length;
      if (room > 0) findings.badRows = findings.badRows.concat((await pass.load(badRows)).slice(0, room));
    }
  }
  const hold = await judge(session, tables, { rows, problems }, context);
  // The columns of a held file may have changed places, and its values are in no table.
  const showsValues = !(hold && protectsAny(entity));
  if (keptRows === undefined) findings.profile = await profileOf(tables, columns, choices, showsValues);
  if (hold) throw hold;
  return {
    columns,
    files: accounts.flatMap(({ file }) => file ?? []),
    rejects: accounts.flatMap(({ rejects }) => rejects ?? []),
  };
}

async function planTables(
  session: Session,
  passes: Pass[],
  { entity, asset }: ConversionContext,
  findings: Findings,
): Promise<Planned[]> {
  const context = { variables: Object.keys(asset.captures), expressions: await bindExpressions(session, entity) };
  const planned: Planned[] = [];
  let hold: Hold | undefined;
  for (const pass of passes) {
    const { layout } = pass.table;
    let plan = planTable(layout, entity, context);
    if (mappingHold(layout, plan, entity)) {
      // A key that the first objects lack may come later.
      if (layout.format === 'jsonl') await pass.run({ kind: 'cells', keptRows: 0 });
      else plan = planTable(layout, entity, { ...context, blank: await blankColumns(pass, plan) });
    }
    hold ??= mappingHold(layout, plan, entity);
    checkHeaderMayShow(layout, plan, entity);
    planned.push({ pass, plan, slots: slotsOf(plan, entity, { marked: layout.markedCells, assetDate: asset.date }) });
  }
  findings.tables = planned.map(({ pass, plan }) => ({ layout: pass.table.layout, plan, skipped: [] }));
  findings.drift = driftOf(
    planned.map(({ plan }) => plan),
    entity,
  );
  if (hold) throw hold;
  return planned;
}

/** The unknown columns that have no header, and no value in any row. They are no reason to hold a file. */
async function blankColumns(pass: Pass, { unknown }: Plan): Promise<number[]> {
  const { layout, sample } = pass.table;
  const nameless = unknown
    .map(({ index }) => index)
    .filter((index) => layout.header && !layout.header[index] && !sample.some(({ cells }) => cells[index]?.trim()));
  if (nameless.length === 0) return [];
  const { outputs } = await pass.run({ kind: 'survey' });
  return nameless.filter((index) => outputs.every(({ telling }) => telling[index]?.length === 0));
}

/** Enough cells to guess from, where one of them shows the style. */
const FIRST_CELLS = 16;

const styledSlots = (slots: Slot[]) => slots.filter(({ expression, reader }) => !expression && reader.family);

/**
 * Reads the tables under the styles that their first rows suggest, and again if the whole file bears out others. Throws
 * an `ambiguous-values` hold if it leaves doubt.
 */
async function readInSettledStyles(
  planned: Planned[],
  { entity, asset }: ConversionContext,
  read: (styles: TypedTask['styles']) => Promise<ReadTable[]>,
): Promise<{ tables: ReadTable[]; choices: Map<string, Choice> }> {
  const slots = planned.flatMap((table) => styledSlots(table.slots));
  const families = new Map(
    slots.flatMap(({ rules, reader }) => (reader.family ? [[rules.name, reader.family] as const] : [])),
  );
  const hints = { options: entity.read, presumePoint: planned.every(({ pass }) => presumesPoint(pass.table.layout)) };
  const stylesOf = (choices: Map<string, Choice>) =>
    Object.fromEntries([...choices].map(([name, { style }]) => [name, style]));

  const first = new Evidence();
  const guessFrom = (most: number, isWanted: (slot: Slot) => boolean) => {
    for (const { pass, plan, slots } of planned) {
      const variables = variablesOf(plan, pass.table.layout, asset);
      for (const slot of styledSlots(slots).filter(isWanted)) {
        const { source, rules, reader } = slot;
        const cells =
          source.kind === 'variable'
            ? [variables.get(source.name) ?? '']
            : firstCells(slot, plan, pass.table.sample, most);
        first.add(
          rules.name,
          [...new Set(cells)].flatMap((cell) => clueIn(cell, reader) ?? []).map((clue) => ({ ...clue, count: 1 })),
        );
      }
    }
    return chooseStyles(families, first, hints);
  };
  const early = guessFrom(FIRST_CELLS, () => true);
  const guessed = guessFrom(10_000, ({ rules }) => early.get(rules.name)?.ambiguity !== undefined);

  const tables = await read(stylesOf(guessed));
  const evidence = new Evidence();
  const failing = new Set<string | null>();
  for (const [table, { accounts }] of tables.entries()) {
    for (const [name, clues] of accounts.flatMap((account) => account.clues))
      evidence.add(
        name,
        clues.map((clue) => ({ ...clue, table })),
      );
    for (const { attribute } of accounts.flatMap(({ problems }) => problems)) failing.add(attribute);
  }
  const choices = chooseStyles(families, evidence, hints);
  for (const [name, choice] of choices) if (choice.ambiguity) throw ambiguityHold(planned, name, choice, entity);
  const isOverturned = ([name, { style }]: [string, Choice]) => {
    const [guess, clues] = [guessed.get(name)?.style, evidence.of(name)];
    const takesOtherCurrency =
      guess?.currency !== style.currency &&
      clues.some(({ currency }) => currency && currency !== (guess?.currency ?? style.currency));
    const isOther = guess?.decimal !== style.decimal || guess.order !== style.order;
    return takesOtherCurrency || (isOther && (clues.length > 0 || failing.has(name)));
  };
  return { tables: [...choices].some(isOverturned) ? await read(stylesOf(choices)) : tables, choices };
}

function ambiguityHold(planned: Planned[], attribute: string, { family, ambiguity }: Choice, entity: Entity): Hold {
  const { rules, source } = styledSlots(planned.flatMap(({ slots }) => slots)).find(
    ({ rules }) => rules.name === attribute,
  ) as Slot;
  const { clue, conflict } = ambiguity as NonNullable<Choice['ambiguity']>;
  const hasPlace = source.kind === 'column' || source.kind === 'unpivot-value';
  const shown = ({ example, table = 0, line, column }: Clue) => ({
    value: rules.protect ? HIDDEN : unmarked(example).trim(),
    place: hasPlace ? placeIn((planned[table] as Planned).pass.table.layout, line, column) : undefined,
  });
  return new Hold({
    kind: 'ambiguous-values',
    family,
    attribute,
    header: source.kind === 'column' ? source.header : undefined,
    inHeaders: source.kind === 'unpivot-name',
    example: shown(clue),
    conflict: conflict.slice(0, 2).map(shown),
    yearFirstSeparator: /^..[^-]/.test(clue.readings) ? separatorOf(clue) : undefined,
    file: entity.file,
  });
}

async function profileOf(
  tables: ReadTable[],
  columns: Column[],
  choices: Map<string, Choice>,
  showsValues: boolean,
): Promise<Profile> {
  const accounts = tables.flatMap((table) => table.accounts);
  const files = accounts.flatMap(({ file }) => file ?? []);
  const rescued = new Map<string, number>();
  for (const [header, filled] of accounts.flatMap((account) => account.rescued))
    rescued.set(header, (rescued.get(header) ?? 0) + filled);
  const size = sampleSize(columns.length + rescued.size);
  let sample: SampledRow[] = [];
  for (const { pass, accounts } of tables) {
    for (const account of accounts) sample = joinSamples([...sample, ...(await pass.load(account.sample))], size);
  }
  const secrets = new Set(
    tables.flatMap(({ task }) => task.plan.fields.flatMap(({ name, protect }) => (protect ? name : []))),
  );
  const sampled = (key: string) =>
    describeSample(sample.map(([, cells]) => (Object.hasOwn(cells, key) ? (cells[key] as string) : '')));

  const ofColumn = ({ name, type }: Column): ColumnProfile => {
    const stats = files.flatMap((file) => file.stats[name] ?? []);
    const filled = files.reduce((sum, file) => sum + file.rows - (file.stats[name]?.nulls ?? file.rows), 0);
    const { family, style, settled } = choices.get(name) ?? {};
    const written = {
      ...(settled && (family === 'date' ? { dateOrder: style?.order } : { decimal: style?.decimal })),
      currency: style?.currency,
    };
    if (!showsValues || secrets.has(name)) return { name, type, filled, ...written };
    const bounds = stats.flatMap(({ min, max }) => (min === undefined || max === undefined ? [] : [min, max]));
    bounds.sort((a, b) => comparePrinted(a, b, type));
    return { name, type, filled, min: bounds[0], max: bounds.at(-1), ...written, ...sampled(name) };
  };
  const ofRescued = ([name, filled]: [string, number]): ColumnProfile => ({
    name,
    type: 'string',
    isRescued: true,
    filled,
    ...(showsValues && sampled(sampleKey(name, true))),
  });
  return {
    format: 1,
    rows: files.reduce((sum, file) => sum + file.rows, 0),
    sampled: sample.length,
    columns: [...columns.map(ofColumn), ...[...rescued].map(ofRescued)],
    // A row's hash has no key, so it would confirm a guess at a secret that has slipped to another column.
    sketch: showsValues ? joinSketches(accounts.flatMap(({ sketch }) => sketch)) : [],
  };
}
