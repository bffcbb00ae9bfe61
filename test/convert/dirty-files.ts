import { diceOf } from '../support/dice.js';

const HEADER = ['id', 'region', 'day', 'note', 'qty', 'amount'];
const WIDTHS = [14, 14, 11, 18, 8, 14];

/** `|` stands for the delimiter. Some look like rows, so that a part which starts inside one is misled. */
const BROKEN_NOTES = [
  'two\nlines',
  '\n',
  'a|b',
  'say "hi"',
  'x\n7|North|01/01/2024|y|1|2\n8|North|01/01/2024|y|1|2\n',
  `x\n${'Total||||1|2\n\n'.repeat(6)}"y`,
];

/** A row's cells, or a line that is written as it stands. */
type Line = string[] | string;

/** The body of a table, with a few kinds of dirt: a file that has them all is always held. */
function dirtyLines(dice: ReturnType<typeof diceOf>, format: string, mark: string, fillDown: boolean) {
  const { below, chance, pick } = dice;
  const often = (odds = 0.25) => (chance(odds) ? pick(0.03, 0.1, 0.3) : 0);
  const [blanks, headers, ragged, bad, gaps, breaks, twins] = Array.from({ length: 7 }, () => often());
  const [phrases, strays, comments] = [often(0.1), often(0.1), often(0.1)];
  const subtotals = often(0.45);
  const count = pick(1 + below(8), 10 + below(50), 10 + below(50), 110 + below(80));
  // Up to these rows, every date and every amount reads two ways.
  const [datesFrom, marksFrom] = [pick(0, 0, below(count), count - 1), pick(0, 0, below(count), count - 1)];
  const monthFirst = chance(0.5);
  const labels = [['Subtotal'], ['', 'North Total'], ['Total'], [], ['', 'North'], ['', '', '', 'Total']];
  const [label, gapsAround, largest] = [pick(...labels), chance(0.3), pick(4, 900)];
  const money = (mills: number, isOpen = false) =>
    (mills / 1000).toFixed(isOpen || mills % 10 ? 3 : 2).replace('.', mark);
  const totals = (cells: string[], [qty, mills]: number[]) => [
    ...[0, 1, 2, 3].map((at) => cells[at] ?? ''),
    `${qty}`,
    money(mills),
  ];

  const lines: Line[] = [];
  const whole = [0, 0];
  let group = [0, 0];
  let rows = count;
  for (let index = 0; index < count; index++) {
    const [qty, mills] = [1 + below(largest), 1000 + 10 * below(100 * largest)];
    const day =
      `${index < datesFrom ? 1 + below(12) : index > datesFrom ? 1 + below(28) : pick(25, 25, 25, 25, 4)}`.padStart(
        2,
        '0',
      );
    const cells = [
      `${chance(twins) ? 1 : index + 1}`,
      fillDown && index > 0 && chance(0.85) ? '' : pick('North', 'Süd', "L'Est"),
      monthFirst ? `03/${day}/2024` : `${day}/03/2024`,
      format === 'csv' && chance(breaks) ? pick(...BROKEN_NOTES) : pick('bolt', 'café', 'Total Care Kit', 'nut'),
      `${qty}`,
      money(mills, index < marksFrom),
    ];
    if (chance(gaps)) cells[pick(0, 1, 2, 3)] = '';
    if (chance(bad)) cells[pick(0, 2, 2)] = pick('x', '31/31/2024', '1.5', 'n/a');
    lines.push(cells);
    for (const sums of [whole, group]) [sums[0], sums[1]] = [sums[0] + qty, sums[1] + mills];
    if (chance(subtotals)) {
      if (gapsAround && chance(0.3)) lines.push('');
      lines.push(totals(label, [group[0] + Number(chance(0.03)), group[1]]));
      if (gapsAround) lines.push('');
      group = [0, 0];
    }
    if (chance(blanks)) lines.push(pick<Line>('', '', ' ', ['', '', '', '', '', '']));
    if (chance(headers)) lines.push(...(chance(0.3) ? ['', 'Orders of March'] : []), HEADER);
    if (chance(comments)) lines.push('#checked');
    const misfits: Line[] = [
      ...(chance(ragged) ? [pick(['a', 'b'], [...cells.slice(0, 4), '', '', 'more'])] : []),
      ...(chance(phrases) ? [pick<Line>('Carried over from before', ['Region: West', '', '', '', '', ''])] : []),
      ...(chance(strays) ? [pick('1|N|25/03/2024|"open||', '1|N|25/03/2024|shut"||')] : []),
    ];
    lines.push(...misfits);
    rows += misfits.length;
  }
  const total = (off = 0, cells = [pick('Total', 'Grand total')]) => totals(cells, [whole[0], whole[1] + off]);
  const endings: Record<string, Line[]> = {
    none: [],
    totals: [total()],
    'totals after a gap': ['', total(0, pick(...labels))],
    'wrong totals': [total(10)],
    average: [total(), totals(['', 'Average'], [2, 2500])],
    notes: [...pick([], [total()]), '', 'Source: the ledger', '* Prices may change'],
    'second table': ['', ['id', 'region', 'day', 'note', 'qty', 'discount'], lines[0], lines[0]],
    footer: [...pick([], [total()]), 'Exported by', ...pick([], ['', '']), 'the shop'],
    'lost footer': [],
    trailer: [`TRL ${rows} ${money(whole[1])}`],
    'wrong trailer': [`TRL ${rows + 1} ${money(whole[1])}`],
  };
  const ending = pick('none', 'none', 'totals', ...Object.keys(endings));
  if (chance(0.05)) lines.unshift(total());
  return { lines: [...lines, ...endings[ending]], ending };
}

/** A file such as providers send, and its entity. */
export function dirtyFile(seed: number) {
  const dice = diceOf(seed);
  const { below, chance, pick } = dice;
  const format = pick('csv', 'csv', 'csv', 'csv', 'fixed-width', 'jsonl');
  const delimiter = pick(',', ';', '\t');
  const fillDown = chance(0.4);
  const { lines, ending } = dirtyLines(dice, format, delimiter === ',' ? '.' : pick('.', ','), fillDown);
  const lateKeysFrom = below(2 * lines.length);
  const quoted = (cell: string) => (/["|\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const written = {
    csv: (cells: string[]) => cells.map(quoted).join('|'),
    'fixed-width': (cells: string[]) =>
      cells.map((cell, at) => (at > 3 ? cell.padStart(WIDTHS[at] ?? 0) : cell.padEnd(WIDTHS[at]))).join(''),
    jsonl: (cells: string[], index: number) =>
      JSON.stringify({
        ...Object.fromEntries(cells.flatMap((cell, at) => (cell ? [[HEADER[at] ?? 'other', cell]] : []))),
        ...(index >= lateKeysFrom && chance(0.3) && { [pick('late', 'later', 'last')]: index }),
      }),
  }[format];
  const top = format === 'jsonl' ? [] : [...pick([], ['Orders of March', '']), HEADER];
  const text = [...top, ...lines]
    .map((line, index) => (typeof line === 'string' ? line : written(line, index)))
    .join('\n')
    .concat(pick('', '\n', '\n', '\n\n\n', '\n\x1a'))
    .replaceAll('|', delimiter)
    .replaceAll('\n', pick('\n', '\n', '\r\n', '\r\n', '\r'));

  const unpivots = format !== 'fixed-width' && chance(0.2);
  const columns = [
    { type: 'integer', key: chance(0.3) },
    { type: 'string', fillDown },
    { type: 'date' },
    { type: 'string', protect: chance(0.1) ? 'hash' : undefined },
    { type: 'integer' },
    { type: 'decimal(14,3)' },
  ].map((rules, at) => {
    const first = WIDTHS.slice(0, at).reduce((sum, width) => sum + width, 1);
    return [HEADER[at], format === 'fixed-width' ? { ...rules, position: [first, first + WIDTHS[at] - 1] } : rules];
  });
  const badRows = pick('reject', 'reject', 'flag', 'flag', 'hold');
  const entity = {
    read: {
      format: format === 'fixed-width' ? format : undefined,
      comment: '#',
      skipFooter: ending.endsWith('footer') ? 2 : 0,
      shortRows: format === 'csv' && chance(0.15) ? 'pad' : undefined,
    },
    attributes: unpivots
      ? { ...Object.fromEntries(columns.slice(0, 4)), measure: 'string', figure: 'decimal(14,3)' }
      : Object.fromEntries(columns),
    unpivot: unpivots ? { columns: 'rest', name: 'measure', value: 'figure' } : undefined,
    newColumns: pick('rescue', 'add'),
    badRows,
    maxBadRows: badRows === 'hold' ? undefined : pick('100%', '100%', '100%', '12%'),
    trailer: ending.endsWith('trailer')
      ? { regex: String.raw`^TRL (?<rows>\d+) (${unpivots ? '' : '?<amount>'}\S+)$` }
      : undefined,
  };
  return { text, yaml: JSON.stringify(entity) };
}

/** A short table in which odd rows crowd each other, and often have sums, so that every cut falls beside one. */
export function oddRowsFile(seed: number) {
  const { below, chance, pick } = diceOf(seed);
  const [oddness, largest] = [pick(0.15, 0.3, 0.6), pick(3, 500)];
  const labels = Array.from({ length: 1 + below(3) }, () =>
    pick('Total,', 'Subtotal,', 'North Total,', 'North,', ',', 'Total,Süd', 'Average,', ',Total', 'n/a,-', '7,'),
  );
  const others = Array.from({ length: 1 + below(4) }, () =>
    pick(
      '',
      '',
      ',,,',
      'item,region,qty,price',
      'item,region,qty,tax',
      'a,b,c,d',
      'Stock of March',
      'North,,,',
      'Note: none,,,',
      'a,b',
      'nut,West,,',
    ),
  );
  const lines = [...pick([], ['Stock of March']), 'item,region,qty,price'];
  const figures: number[][] = [];
  let groupStart = 0;
  const addRow = (label = 'bolt,West') => {
    figures.push([1 + below(largest), 1 + below(largest)]);
    lines.push(`${label},${figures.at(-1)}`);
  };
  for (let left = pick(0, 3, 3, 105); left > 0; left--) addRow();
  for (let left = 3 + below(30); left > 0; left--) {
    if (!chance(oddness)) addRow();
    else if (chance(0.4)) lines.push(pick(...others));
    else if (chance(0.2)) addRow(pick(...labels));
    else {
      const covered = figures.slice(pick(groupStart, groupStart, groupStart, 0));
      const sums = [0, 1].map((at) => covered.reduce((sum, row) => sum + row[at], 0));
      lines.push(`${pick(...labels)},${chance(0.2) ? '' : sums[0]},${sums[1]}`);
      groupStart = figures.length;
    }
  }
  const entity = {
    read: { skipFooter: pick(0, 0, 0, 1), shortRows: pick(undefined, 'pad') },
    attributes: { item: 'string', region: { type: 'string', fillDown: chance(0.3) }, qty: 'integer', price: 'double' },
    badRows: 'reject',
    maxBadRows: '100%',
  };
  return { text: lines.join('\n') + pick('', '\n', '\n\n'), yaml: JSON.stringify(entity) };
}
