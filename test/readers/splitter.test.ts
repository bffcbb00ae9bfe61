import { expect, test } from 'vitest';
import { Block } from '../../shared/readers/block.js';
import { delimitedSplitter, Tokenizer } from '../../shared/readers/delimited.js';
import { extentOf } from '../../shared/readers/source-row.js';
import { TextWindow, textBlocks } from '../../shared/readers/text.js';
import { diceOf, seeds } from '../support/dice.js';

/** The empty cells at the end of a row that fits are the table's, however many the file has. */
const shown = ({ line, span, text, cells, problem }, fits: boolean, width: number) => ({
  line,
  span,
  text,
  fits,
  code: problem?.code,
  cells: fits ? Array.from({ length: width }, (_, column) => cells[column] ?? '') : cells,
});

async function split(bytes: Buffer, dialect, table, size) {
  const extent = { start: 0, end: bytes.length, endMark: false, encoding: 'utf-8' };
  const window = new TextWindow((target, position) => void bytes.copy(target, 0, position), extent, size.bytes);
  const splitter = delimitedSplitter(dialect, table);
  const rows = [];
  for await (const block of textBlocks(window, splitter, new Block(table.width, size), Infinity)) {
    for (let row = 0; row < block.rows; row++) rows.push(shown(block.row(row), true, table.width));
    for (const { row } of block.misfits) rows.push(shown(row, false, table.width));
  }
  return rows.sort((a, b) => a.line - b.line);
}

function tokenize(bytes: Buffer, dialect, table) {
  const { width, pads, comment } = table;
  return new Tokenizer(dialect, comment, table).rows(bytes, 1, true).map((row) => {
    const fits = row.cells.length >= width ? extentOf(row.cells) <= width : pads && row.text !== '';
    return shown(row, fits && !row.problem && !(comment && row.text.startsWith(comment)), width);
  });
}

test('the splitter gives the rows of the tokenizer, in any dialect and from any text', async () => {
  for (const seed of seeds(3000)) {
    const { below, chance, pick } = diceOf(seed);
    const [delimiter, quote] = [pick(',', ',', '\t', ' ', '||', '¦', ', ', '\x01'), pick('"', '"', '"', "'", '', '«')];
    const dialect = { delimiter, quote, escape: pick(quote, quote, '\\', '') };
    const width = 1 + below(4);
    const table = {
      width,
      dataLine: 1,
      pads: chance(0.3),
      trustsQuotes: chance(0.3),
      comment: pick(undefined, '#', '//'),
    };
    const noise = () => pick(delimiter, delimiter, quote, quote + quote, ...'\n\n\r  \t\\#/|©\0\x0b', '\r\n');
    const noisiness = pick(0.02, 0.1, 0.5);
    const run = (share: number) =>
      Array.from({ length: below(6) }, () => (chance(share) ? noise() : pick('a', 'é', '12'))).join('');
    const cell = () => (chance(0.4) ? pick('', '', ' ') + quote + run(0.4) + quote : run(noisiness));
    const row = () => Array.from({ length: chance(0.8) ? width : below(6) }, cell).join(delimiter);
    const text = Array.from({ length: 1 + below(8) }, row).join(pick('\n', '\r\n', '\r')) + pick('', '\n');
    const bytes = Buffer.from(text);
    const size = { rows: pick(1, 3, 99), cells: 999, bytes: pick(1, 16, 999) };
    expect(await split(bytes, dialect, table, size), JSON.stringify({ seed, text, dialect, table, size })).toEqual(
      tokenize(bytes, dialect, table),
    );
  }
});
