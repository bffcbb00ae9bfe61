import type {
  Cause,
  CauseOf,
  ColumnSource,
  Example,
  FirstProblem,
  Limit,
  MissingReason,
  SheetList,
  TableNameFault,
  TrailerMismatch,
} from './hold.js';
import { withAdvice, wordingOf } from './problems.js';
import { counted, figure, listed, placeText, quoted, sizeInWords } from './wording.js';

// The reader runs the pipeline and can edit the dictionary. The provider's wording is in report/wording.ts.

/** What is wrong, in lower case and with no full stop; then whole sentences on how to fix the file or the dictionary. */
type Wording = [fault: string, advice: string];

const HEALS = 'the file will then load by itself.';
const RESEND = 'Ask the provider to send it again.';
const ASK_FOR_JSON = 'Ask the provider for one object on each line, or one array of objects.';

/** It follows "<key> is held: ". */
export const holdMessage = (cause: Cause): string => wording(cause).join('. ').trimEnd();

/** The start of the message, without the advice. */
export const faultOf = (cause: Cause): string => wording(cause)[0];

export const subjectOf = ({ sheet }: Cause): string => (sheet === undefined ? 'it' : `sheet ${quoted(sheet)}`);

const inSheet = ({ sheet }: Cause, [fault, advice]: Wording): Wording => [
  sheet === undefined ? fault : `in sheet "${sheet}", ${fault}`,
  advice,
];

function few(items: string[], most = 5, count = items.length): string {
  return items.slice(0, most).join(', ') + (count > most ? ` and ${count - most} more` : '');
}

function sheetNames({ sheets, count }: SheetList): string {
  const names = sheets.map(({ name, hidden }) => `"${name}"${hidden ? ' (hidden)' : ''}`);
  return few(names, 20, count);
}

function wording(cause: Cause): Wording {
  switch (cause.kind) {
    case 'several-entities':
      return [
        `its name fits ${cause.entities.length} entities: ${few(cause.entities)}`,
        `Send it to the folder of the right one, such as ${cause.entities[0]}/, or narrow the mask or regex of the others.`,
      ];
    case 'no-mask-fits': {
      const tried = few(cause.tried.map(({ entity, pattern }) => `${entity}: ${pattern}`));
      const home = cause.provider ?? '<provider>';
      return [
        `it is in no entity's folder, and its name fits no mask or regex${tried && ` (${tried})`}`,
        `Send it to ${home}/<entity>/, or set a mask that fits it in dictionary/${home}/<entity>.yaml.`,
      ];
    }
    case 'unknown-folder':
      return [
        `the folder "${cause.folder}" is not ${cause.provider ? `an entity of ${cause.provider}` : 'a provider'}`,
        cause.likely
          ? `If ${cause.likely} is meant, send the file there; if not, add ${cause.file}.`
          : `Add ${cause.file}, or send the file to the right folder.`,
      ];
    case 'name-misfit':
      return [
        `it does not fit the ${cause.selector} of ${cause.entity}, ${cause.pattern}`,
        `Send it under a name that fits, or widen the ${cause.selector} in ${cause.file}. ` +
          `If it is not data, list it under ignore in dictionary/${cause.provider}.yaml.`,
      ];
    case 'no-table':
      return [
        `its name gives ${cause.entity} no table to load: ${tableNameFault(cause.fault)}`,
        `Send it under another name, or change table or the mask in ${cause.file}.`,
      ];
    case 'undated':
      return undated(cause);
    case 'several-dates':
      return [
        `its key has ${cause.dates.length} dates (${cause.dates.join(', ')})`,
        `Set a mask in ${cause.file} with {date} in the place of the one that counts.`,
      ];
    case 'impossible-date':
      return [
        `its key gives ${cause.date}, which is not a real date`,
        `Send it under the right date${cause.isCaptured ? `, or correct the date's spelling in the mask or regex of ${cause.file}` : ''}.`,
      ];
    case 'impossible-time':
      return [
        `its key gives ${cause.time}, which is not a time of day`,
        `Send it under the right time, or correct the mask or regex in ${cause.file}.`,
      ];
    case 'outside-validity': {
      const side = cause.setting === 'validFrom' ? 'before' : 'after';
      return unacceptedDate(cause, `${side} ${cause.setting} (${cause.limit})`, `move ${cause.setting}`);
    }
    case 'future-date': {
      const when = `more than ${cause.mostDays} days after its upload on ${cause.uploadedOn}`;
      return unacceptedDate(cause, when, 'set validTo to that date or later');
    }

    case 'no-original':
      return noOriginal(cause);
    case 'not-read':
      return [`it is ${cause.what}, which Landfall does not read`, cause.fix];
    case 'password':
      return [
        `it is a password-protected ${cause.member === undefined ? 'workbook or other Office file' : `zip (${JSON.stringify(cause.member)} is encrypted)`}`,
        'Ask the provider to send it without a password.',
      ];
    case 'damaged':
      return damaged(cause);
    case 'zero-bytes':
      return ['it starts with nothing but zero bytes', RESEND];
    case 'zip-as-table':
      return ['it is a zip archive, not one table', 'Deliver it as a plain .zip, or unpack it.'];
    case 'same-member-name':
      return [
        `it is a zip with two files named ${JSON.stringify(cause.member)}, so one would replace the other`,
        'Ask the provider to give each file its own name.',
      ];
    case 'empty-zip':
      return ['it is a zip with no files in it', RESEND];
    case 'spread-json':
      return ['it is a JSON object that is spread over many lines', ASK_FOR_JSON];
    case 'broken-json-array':
      return [`it starts as a JSON array, but ${cause.reason}`, ASK_FOR_JSON];
    case 'bad-bytes':
      return [
        `line ${cause.line} has bytes that are not ${cause.encoding} text`,
        "Set read.encoding to the file's encoding (for a CSV from Excel, often windows-1252), or ask the provider for UTF-8.",
      ];
    case 'wide-text':
      return [
        `every second byte is zero, so it is not ${cause.encoding} text`,
        'If it is UTF-16, set read.encoding to utf-16le or utf-16be.',
      ];
    case 'over-limit':
      return inSheet(cause, OVER_LIMIT[cause.limit](cause.most));
    case 'line-over-limit':
      return cause.limit === 'row-bytes'
        ? [
            `line ${cause.line} is longer than the limit of ${sizeInWords(cause.most)}`,
            'Ask the provider for a file with a line break after each row.',
          ]
        : [
            `by line ${cause.line} its objects have more than ${cause.most} different keys, the limit for columns`,
            'Ask the provider for objects whose keys are field names, not values.',
          ];
    case 'expands-too-far':
      return [
        `it expands to more than ${sizeInWords(cause.mostBytes)} and to more than ${cause.mostRatio} times its size, which real data hardly does`,
        'Ask the provider to check it, and to send it uncompressed or in parts.',
      ];
    case 'large-workbook':
      return [`it is a workbook with ${cause.what}`, 'Ask the provider for CSV, or for several smaller workbooks.'];
    case 'crashes':
      return [
        `${cause.crashes} workers ran out of memory or time on it`,
        'Give the workers more memory and replay it, or ask for it in smaller files.',
      ];
    case 'execution-failed':
      return [
        'it is too large for one worker, and the execution that loads it in parts failed',
        'The saved queries Failures and Crashes show why. Remove the cause and replay it, or ask the provider for smaller files.',
      ];

    case 'empty-file':
      return inSheet(cause, ['it has no header and no rows, as when an export fails', RESEND]);
    case 'only-hidden-sheets':
      return [
        `its visible sheets are empty, and ${sheetNames(cause)} is not read`,
        'Ask the provider to unhide the data.',
      ];
    case 'no-sheet-fits':
      return [
        `no visible sheet matches "${cause.mask}"; it has ${sheetNames(cause)}`,
        `Correct read.sheet in ${cause.file}.`,
      ];
    case 'several-sheets':
      return [
        `the sheets ${sheetNames(cause)} could each hold the data`,
        `Set read.sheet in ${cause.file} to one name, or to a mask such as "*" to read them all.`,
      ];
    case 'unreadable-start':
      return [`on line ${cause.line}, ${withAdvice(cause.problem)}`, 'Ask the provider to correct it.'];
    case 'reordered-header':
      return [
        `line ${cause.line} repeats the header with its columns in another order, as when different exports are joined`,
        'Ask the provider to send them as separate files.',
      ];
    case 'no-header':
      return inSheet(cause, noHeader(cause));
    case 'header-not-there':
      return inSheet(cause, [
        `read.header puts the header on line ${cause.lines.join(' and ')}, but no row starts there`,
        'Correct it, or set it to auto.',
      ]);
    case 'headerless':
      return [
        'none of its headers matches an attribute. They are not shown, since they may be a row of protected data',
        `Ask the provider for a file with its header, or add aliases or set read.header in ${cause.file}.`,
      ];

    case 'duplicate-column':
      return duplicateColumn(cause);
    case 'missing-column':
      return missingColumn(cause);
    case 'unknown-columns':
      return [
        `${subjectOf(cause)} has columns that the dictionary does not know: ${listed(cause.headers.map(quoted))}`,
        `Declare them as attributes, exclude them with a pattern, or change newColumns in ${cause.file}; ${HEALS}`,
      ];

    case 'ambiguous-values':
      return ambiguousValues(cause);
    case 'bad-rows':
      return badRows(cause);
    case 'doubted-totals':
      return [
        cause.problems.map(problemText).join('; '),
        `Rows may be missing or counted twice, so badRows does not apply. Ask the provider for a corrected file, or change ${cause.file}; ${HEALS}`,
      ];
    case 'footer-is-data':
      return [
        `${placeText(cause.place)} is a valid row of data, but read.skipFooter would drop it as a footer, so the file may have been cut short`,
        `Ask the provider to send it again, or lower read.skipFooter in ${cause.file}.`,
      ];
    case 'blind-fill':
      return [
        `${placeText(cause.filled)} has an empty cell that fillDown would fill from ${placeText(cause.misshapen)}, which does not fit the table's columns`,
        `Ask the provider for a corrected file or, if that row is not data, match it with read.skipRows in ${cause.file}.`,
      ];
    case 'empty-snapshot':
      return [
        `it has no ${cause.read > 0 ? 'good ' : ''}rows, and as a snapshot it would empty the table`,
        `If that is meant, set allowEmpty in ${cause.file}; ${HEALS}`,
      ];
    case 'no-trailer':
      return [
        `${subjectOf(cause)} has no trailer that matches ${cause.regex}, so it may have been cut short`,
        trailerAdvice(cause.file),
      ];
    case 'trailer-mismatch':
      return [`its trailer (${placeText(cause.place)}) ${mismatchText(cause.mismatch)}`, trailerAdvice(cause.file)];
    case 'trailer-overflow':
      return ['a column that its trailer sums adds up to more than 38 digits', 'Ask the provider to check its values.'];

    case 'table-conflict':
      return [
        `its table cannot take it as it stands: ${cause.conflicts.join('; ')}`,
        `Run "landfall rebuild ${cause.entity}" to load the table again from the archive, or take the change back.`,
      ];
    case 'table-taken':
      return [`its table belongs to ${cause.owner}`, `Set another table in dictionary/${cause.entity}.yaml; ${HEALS}`];
    case 'key-moved':
      return [`its key no longer leads to ${cause.table}`, 'Replay it or undo it, then rebuild again.'];
  }
}

function tableNameFault(fault: TableNameFault): string {
  if ('variable' in fault) return `{${fault.variable}} has no letter or digit`;
  return fault.taken
    ? `it would be ${fault.table}, but ${fault.taken}`
    : `"${fault.table}" is too long for a table, or starts with no letter or digit`;
}

function undated({ masks, file }: CauseOf<'undated'>): Wording {
  if (masks.length === 0) {
    return [
      'its name and folders give no year-first date',
      'Send it with a date such as 2024-03-05 in its name, or in folders such as 2024/03/05/. ' +
        `Or, in ${file}, set a mask that spells the date, such as "*{date:%y%m%d}*", or set assetDate to arrival.`,
    ];
  }
  const spelled = masks.map((mask) => `"${mask}"`).join(' or ');
  const choice = masks.length > 1 ? ', as the day or the month comes first' : '';
  return [
    'its key has no year-first date in a spelling that is read unasked',
    `In ${file}, set a mask that spells its date, such as ${spelled}${choice}, or set assetDate to arrival.`,
  ];
}

const unacceptedDate = ({ date, file }: { date: string; file: string }, when: string, change: string): Wording => [
  `its date, ${date}, is ${when}`,
  `If the date is right, ${change} in ${file}; if not, send it again under the right one.`,
];

function noOriginal({ why, blocksRebuild }: CauseOf<'no-original'>): Wording {
  if (why === 'cold-storage')
    return ['it is in an archive storage class of S3', 'Restore it and replay it, or undo it to dismiss it.'];
  if (why === 'deleted') return ['it was deleted before it could be read', 'Drop it again, or undo it to dismiss it.'];
  return ['its original is not in the archive', blocksRebuild ? 'Undo it, then rebuild again.' : ''];
}

function damaged({ container, reason, member }: CauseOf<'damaged'>): Wording {
  if (container === 'gzip') return [`it is a gzip file that is cut short or damaged (${reason})`, RESEND];
  if (container === 'workbook') {
    return [
      `it is a damaged workbook (${reason})`,
      'Ask the provider to send it again, or open it in a spreadsheet program and save it as .xlsx.',
    ];
  }
  const part = member === undefined ? 'its list of contents' : `${JSON.stringify(member)} in it`;
  return [`it is a zip or a workbook that is cut short or damaged: ${part} cannot be read (${reason})`, RESEND];
}

const OVER_LIMIT: Record<Limit, (most: number) => Wording> = {
  columns: (most) => [`it has more than ${figure(most)} columns`, 'Ask the provider to send them as rows instead.'],
  // The limit counts the layers within the outermost.
  'gzip-nesting': (most) => [`it is gzipped ${most + 2} times or more`, 'Ask the provider to compress it once.'],
  'zip-nesting': (most) => [
    `it has zips within zips more than ${most} deep`,
    'Ask the provider to put the files in one zip.',
  ],
  'zip-members': (most) => [`it is a zip of more than ${most} files`, 'Ask the provider to send several smaller zips.'],
  'file-bytes': (most) => [
    `it is larger than the limit of ${sizeInWords(most)}`,
    'Ask the provider for smaller files.',
  ],
  'streamed-bytes': (most) => [
    `it has more than ${sizeInWords(most)} of text, the limit for a file that is gzipped or in UTF-16`,
    'Ask the provider for uncompressed UTF-8, or for smaller files.',
  ],
  'undivided-bytes': (most) => [
    `it is larger than a worker's disk of ${sizeInWords(most)}, and can be loaded in parts only as delimited text, ` +
      'fixed-width text or JSON Lines',
    'Ask the provider for one of those, or for smaller files.',
  ],
};

function noHeader({ expected, first, file }: CauseOf<'no-header'>): Wording {
  const what = expected.length > 0 ? `names any of ${expected.slice(0, 12).join(', ')}` : 'looks like a header';
  return [
    `no row near the top ${what}${first ? ` (line ${first.line} is ${JSON.stringify(first.text)})` : ''}`,
    `In ${file}, add aliases if the columns have other names, or set read.header to the header's line number, ` +
      'or to none if the file has no header.',
  ];
}

function duplicateColumn(cause: CauseOf<'duplicate-column'>): Wording {
  const { target, sources, file } = cause;
  const what =
    'column' in target ? `the table's column ${target.column}` : `the rows for ${JSON.stringify(target.unpivoted)}`;
  const described = (source: ColumnSource) =>
    'header' in source ? `${quoted(source.header)} (column ${source.index + 1})` : `the attribute ${source.attribute}`;
  return [
    `${subjectOf(cause)} has two sources for ${what}: ${listed(sources.map(described))}`,
    `Ask the provider to rename or remove one, or tell them apart with aliases or patterns in ${file}.`,
  ];
}

/** Whether `missingColumns: fill` would let the file load without the column. */
export const isFillable = (reason: MissingReason): boolean => ['setting', 'renamed', 'merge'].includes(reason);

function missingColumn(cause: CauseOf<'missing-column'>): Wording {
  const { attribute, reason, alsoMissing, unknown, unpivot, file } = cause;
  const why = {
    unpivot: `since no header fits unpivot.columns (${unpivot?.columns})`,
    key: 'which is part of the key',
    required: 'which is required',
    protected: 'which is protected, and might be stored in the clear under another name',
    setting: 'and missingColumns is hold',
    renamed: 'which may have been renamed',
    merge: 'and a merge would put nulls over earlier values',
  }[reason];
  const wouldStillHold = cause.holdsNewColumns && unknown.length > 0;
  const fill = `set missingColumns to fill${wouldStillHold ? ' and declare the new columns' : ''}`;
  const changes = [unknown.length > 0 && wayToFind(cause), isFillable(reason) && fill].filter(Boolean).join(', or ');
  return [
    `${subjectOf(cause)} has no column for ${attribute}, ${why}` +
      (alsoMissing.length > 0 ? `. Also missing: ${listed(alsoMissing)}` : '') +
      (unknown.length > 0 ? `. Headers that match nothing: ${listed(unknown.map(quoted))}` : ''),
    `Ask the provider for the column${changes ? `, or in ${file} ${changes}; ${HEALS}` : '.'}`,
  ];
}

/** The change to the dictionary that would find a missing column among the headers that match nothing. */
function wayToFind({ unpivot, suggestions }: CauseOf<'missing-column'>): string {
  if (unpivot?.columns === 'dates') return `give ${unpivot.name} the formats of the headers (such as %b-%y for Jan-24)`;
  if (unpivot) return 'change unpivot.columns';
  const aliases = suggestions.map(({ header, attribute }) => `${quoted(header)} to the aliases of ${attribute}`);
  return `add ${aliases.length > 0 ? listed(aliases) : 'the right header as an alias'}`;
}

function ambiguousValues(cause: CauseOf<'ambiguous-values'>): Wording {
  const { family, attribute, header, example, conflict, yearFirstSeparator, file } = cause;
  const shown = ({ value, place }: Example) => `(${value}${place ? `, ${placeText(place)}` : ''})`;
  const where = header !== undefined ? `column ${quoted(header)}` : cause.inHeaders ? 'the headers' : attribute;
  const others =
    conflict.length > 0
      ? `others contradict each other: ${listed(conflict.map(shown))}`
      : 'nothing in the file says which is meant';
  const yearFirst =
    yearFirstSeparator === undefined
      ? ''
      : `, or give ${attribute} the format ${['%y', '%m', '%d'].join(yearFirstSeparator)},`;
  const setting = family === 'date' ? `read.dateOrder to dmy or mdy${yearFirst}` : 'read.decimal to "." or ","';
  const outlook =
    conflict.length > 0 ? 'the cells of the other style are then bad, so ask the provider for one style.' : HEALS;
  return [
    `a ${family} in ${where} reads two ways ${shown(example)}, and ${others}`,
    `Set ${setting} in ${file}; ${outlook}`,
  ];
}

function badRows({ rows, holdsAny, exceeded, problems, kinds, file }: CauseOf<'bad-rows'>): Wording {
  const bad = rows.rejected + (rows.flagged ?? 0);
  const allowed = exceeded && ('count' in exceeded ? figure(exceeded.count) : `${exceeded.percent}%`);
  const limit = holdsAny ? '' : `, more than maxBadRows allows (${allowed})`;
  const told = problems.map(problemText);
  if (kinds > problems.length) told.push(`and ${counted(kinds - problems.length, 'other kind')} of problem`);

  const remedy = problems.map(remedyOf).find(Boolean);
  const settings = [...(holdsAny ? ['badRows to reject'] : []), ...(exceeded ? [`maxBadRows to ${bad} or more`] : [])];
  const leniency = rows.loaded > 0 && `set ${listed(settings)} to load the good rows`;
  const changes = [remedy, leniency].filter(Boolean).join(', or ');
  const outlook = remedy && kinds > 1 ? 'the file is then tried again by itself.' : HEALS;
  return [
    `${figure(bad)} of its ${counted(rows.read, 'row')} ${bad === 1 ? 'is' : 'are'} bad${limit}: ${told.join('; ')}`,
    `Ask the provider for a corrected file${changes ? `, or in ${file} ${changes}; ${outlook}` : '.'}`,
  ];
}

const problemText = (problem: FirstProblem): string =>
  firstText(problem) + (problem.count > 1 ? ` (and ${figure(problem.count - 1)} more like it)` : '');

function firstText(problem: FirstProblem): string {
  const place = placeText(problem.place);
  if (!('rules' in problem)) {
    // A JSON parser's message is a sentence, and has to become a clause.
    const text = withAdvice(problem);
    return `${place}: ${text.charAt(0).toLowerCase()}${text.slice(1).replace(/\.$/, '')}`;
  }
  const { code, rules, header, value } = problem;
  const { name } = rules;
  const column = header === undefined ? name : `column ${quoted(header)}${header === name ? '' : ` (${name})`}`;
  return `${place}, ${column}: ${value ? quoted(value) : 'the value'} ${wordingOf(code, rules, problem).fault}`;
}

function remedyOf(problem: FirstProblem): string | undefined {
  if ('rules' in problem)
    return problem.isImpossibleDate ? undefined : wordingOf(problem.code, problem.rules, problem).remedy;
  return problem.code === 'too-few-fields'
    ? 'set read.shortRows to pad, if its exporter leaves out empty fields at the end'
    : undefined;
}

const trailerAdvice = (file: string) => `Ask the provider to send it again, or correct trailer.regex in ${file}.`;

function mismatchText(mismatch: TrailerMismatch): string {
  switch (mismatch.figure) {
    case 'rows':
      return `gives the count of rows as ${quoted(mismatch.stated)}, but the file has ${counted(mismatch.rows, 'row')}`;
    case 'sum': {
      const partial = mismatch.isPartial ? ', leaving out those that cannot be read' : '';
      return `gives the sum of ${mismatch.attribute} as ${quoted(mismatch.stated)}, but the rows add up to ${mismatch.sum}${partial}`;
    }
    case 'protected-sum':
      return `gives a sum of ${mismatch.attribute} that its rows do not add up to`;
    case 'not-a-number':
      return `has a figure for ${mismatch.attribute}, which is not a column of numbers`;
  }
}
