import fc from 'fast-check';

export const LOADS = ['append', 'replace', 'snapshot', 'merge'];

const DATES = ['2024-03-01', '2024-03-02', '2024-03-03'];

const content = fc.array(fc.array(fc.integer({ min: 1, max: 7 }), { minLength: 1, maxLength: 4 }), { maxLength: 2 });

const upload = fc.record({
  name: fc.constantFrom('a', 'b'),
  assetDate: fc.constantFrom(...DATES),
  hour: fc.constantFrom(undefined, undefined, '06:00:00'),
  region: fc.constantFrom('north', 'north', 'south'),
  bytes: fc.nat(3),
  isWithdrawal: fc.nat(7).map((n) => n === 3),
  later: fc.constantFrom([], [], [], ['undone'], ['rows'], ['undone', 'rows']),
});

/** Load records as the tests' `prepare` takes them. Equal bytes give equal rows, and a replay changes their notes. */
export const histories = (most: number) =>
  fc
    .tuple(
      fc.array(content, { minLength: 4, maxLength: 4 }),
      fc.array(upload, { minLength: 2, maxLength: most, size: 'max' }),
      fc.nat(3),
    )
    .map(([contents, uploads, dating]) =>
      uploads.flatMap(({ name, assetDate, hour, region, bytes, isWithdrawal, later }, index) => {
        const dated = dating > 0;
        const kind = isWithdrawal && dated ? 'withdrawal' : 'rows';
        return ['rows', ...later].map((step, generation) => {
          let place = 0;
          const parts = contents[bytes].map((ids) => ids.map((id) => [id, `${generation}:${place++}`]));
          const hasRows = step === 'rows' && kind === 'rows';
          const assetId = `u${String(index).padStart(2, '0')}`;
          return {
            assetId,
            order: assetId,
            kind: step === 'undone' ? step : kind,
            key: dated ? `${name}_${region}_${assetDate}_${hour}` : `${name}_${region}`,
            hash: `h${bytes}`,
            assetDate,
            assetTime: dated ? hour : undefined,
            dated,
            variables: { region },
            generation,
            parts: hasRows ? parts : [],
            rejected: hasRows ? bytes % 3 : 0,
          };
        });
      }),
    );

/** The same histories, dealt in any order into batches. */
export const deals = (most: number) =>
  histories(most).chain((records) =>
    fc
      .tuple(fc.shuffledSubarray(records, { minLength: records.length }), fc.infiniteStream(fc.nat(2)))
      .map(([shuffled, cuts]) => {
        const batches = [[]];
        for (const record of shuffled) {
          if (batches.at(-1).length > 0 && cuts.next().value > 0) batches.push([]);
          batches.at(-1).push(record);
        }
        return batches;
      }),
  );

export function latestOfEach(records) {
  const sorted = records.toSorted((a, b) => a.generation - b.generation);
  return [...new Map(sorted.map((record) => [record.assetId, record])).values()].sort((a, b) =>
    a.order.localeCompare(b.order),
  );
}

const when = (record) => `${record.assetDate}${record.assetTime ?? ''}`;
const sameRegion = (a, b) => a.variables.region === b.variables.region;

/** The rules told as a story: files come one by one, in upload order, to a list of those that count. */
export function expectedStatuses(records, load: string) {
  const statuses = {};
  let current = [];
  const drop = (test) => {
    for (const old of current.filter(test)) statuses[old.assetId] = 'superseded';
    current = current.filter((old) => !test(old));
  };
  const story = latestOfEach(records);
  let displacing = [];
  for (const record of story) {
    statuses[record.assetId] = record.kind === 'undone' ? 'undone' : 'loaded';
    if (record.kind === 'undone') continue;
    const sameTime = (old) =>
      load === 'append' ? !record.dated || old.assetDate === record.assetDate : when(old) === when(record);
    const sameBytes = (old) =>
      [old, record].every(({ kind }) => kind === 'rows') &&
      old.hash === record.hash &&
      sameRegion(old, record) &&
      sameTime(old);
    const sameSlot = (old) =>
      old.key === record.key && (record.dated || (load === 'snapshot' && old.assetDate === record.assetDate));
    const twin = current.find(sameBytes);
    const ended = current.find((old) => sameSlot(old) && old !== twin);
    drop((old) => old === ended);
    // A duplicate that ended its own key's rows loads if its original then changes places with another file.
    displacing = displacing.filter(({ duplicate }) => !sameSlot(duplicate) || sameBytes(duplicate));
    const hasMoved = story.some((old) => old.order < record.order && old.key !== record.key && sameBytes(old));
    const partner = hasMoved && displacing.find(({ original }) => original === ended)?.duplicate;
    if (partner) {
      statuses[partner.assetId] = 'loaded';
      current = story.filter((old) => old === partner || current.includes(old));
    }
    if (ended && twin) displacing.push({ duplicate: record, original: twin });
    if (twin) statuses[record.assetId] = 'duplicate';
    if (twin || record.kind === 'withdrawal') continue;
    const sameDay = (old) => load === 'replace' && old.assetDate === record.assetDate && sameRegion(old, record);
    const isOutdated = current.some((old) => sameDay(old) && when(old) > when(record));
    current.push(record);
    drop((old) => (isOutdated ? old === record : old !== record && sameDay(old)));
  }
  const all = current;
  if (load === 'snapshot') drop((old) => all.some((other) => sameRegion(old, other) && when(other) > when(old)));
  return { statuses, shown: current };
}

/** As `[asset, id, note]`, by asset and then in file order. */
export function expectedRows(shown, load: string) {
  const rowsOf = (record) => record.parts.flat().map(([id, note]) => [record.assetId, String(id), note]);
  const rows = new Map(shown.map((record) => [record, rowsOf(record)]));
  if (load !== 'merge') return [...rows.values()].flat();
  const byAge = shown.toSorted((a, b) => (when(a) === when(b) ? 0 : when(a) < when(b) ? -1 : 1));
  const last = new Map(byAge.flatMap((record) => rows.get(record)).map((row) => [row[1], row]));
  return [...rows.values()].flat().filter((row) => last.get(row[1]) === row);
}
