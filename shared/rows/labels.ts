import { Bytes, mix, TextIndex } from '../model/bytes.js';

const PREFIXES = ['sub', 'sous', 'zwischen', 'tussen', 'del'];
const STEMS = 'total totals totale totalen totales totali totaal totalt totaux sum summe summa suma somme somma soma';
const OTHERS =
  'gesamt,gesamtsumme,gesamtbetrag,gesamtergebnis,ergebnis,insgesamt,razem,celkem,toplam,összesen,yhteensä,i alt,' +
  'итог,итого,всего,разом,σύνολο,合計,合计,小計,小计,総計,総计,總計,總计,总计,합계,소계';
const WORDS = `(?:${PREFIXES.join('|')})?(?:${STEMS.replaceAll(' ', '|')})|${OTHERS.replaceAll(',', '|')}`;
const BARE_LABEL = new RegExp(
  `^\\P{L}*(?:grand |sub[- ]*|sous[- ]|overall )?(?:${WORDS})(?: g[eé]n[eé]ral| geral)?[^\\p{L}\\d]*$`,
  'iu',
);
const LABEL = new RegExp(`(?<!\\p{L})(?:${WORDS})(?!\\p{L})`, 'iu');

/** What a cell says of totals: nothing, `Total` among other words, `Total` and nothing else, or `Subtotal` and the like. */
export enum Says {
  nothing,
  worded,
  bare,
  emphatic,
}

const MOST_KNOWN = 4096;
/** No label is longer. */
const LONGEST = 200;

/** A number for the start of a word, in any letter case: of three letters of ASCII, or of six other bytes. */
function startOf(view: DataView, at: number): number {
  const word = view.getInt32(at, true) | 0x20202020;
  return (word & 0x80 ? mix(word, view.getUint16(at + 4, true) | 0x2020) : mix(0, word & 0xffffff)) & 0xffff;
}

const isLetter = (byte: number): boolean => ((byte | 32) - 97) >>> 0 < 26;

const WORD_STARTS = new Uint8Array(0x10000);
/** By a cell's first two bytes, 0 if it surely starts with another word. */
export const FIRST_PAIRS = new Uint8Array(0x10000);

function listStarts(): void {
  for (let first = 0; first < 256; first++) FIRST_PAIRS[first] = isLetter(first) ? 0 : 1;
  for (let filled = 256; filled < 0x10000; filled *= 2) FIRST_PAIRS.copyWithin(filled, 0, filled);
  const bytes = new Bytes();
  for (const word of [...PREFIXES, ...STEMS.split(' '), ...OTHERS.split(','), 'grand', 'overall']) {
    for (const spelling of [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]) {
      const at = bytes.addText(spelling);
      WORD_STARTS[startOf(bytes.view, at)] = 1;
      for (const cases of [0, 0x2000]) FIRST_PAIRS[bytes.view.getUint16(at, true) ^ cases] = 1;
    }
  }
}
listStarts();

/** Finds the words for totals in cells. Bytes are decoded only where a word starts as one of those does. */
export class Labels {
  private readonly index = new TextIndex();
  private known: number[] = [];

  /** `values` are what the entity lists as values of its columns, and so are no labels. */
  constructor(readonly values: Set<string>) {}

  of(text: string): number {
    if (text.length > LONGEST || !LABEL.test(text) || this.values.has(text.trim())) return Says.nothing;
    if (!BARE_LABEL.test(text)) return Says.worded;
    // Total is also a company and a category. `Subtotal`, `Grand total` and `Total:` are neither.
    return /sub|sous|zwischen|grand|:/i.test(text) ? Says.emphatic : Says.bare;
  }

  /** As `of`. With `firstWordOnly` it is quicker, and may miss a worded label. */
  in(bytes: Bytes, start: number, end: number, firstWordOnly: boolean): number {
    const { buffer, view } = bytes;
    let isInWord = false;
    for (let at = start; at < end; at++) {
      const byte = buffer[at] as number;
      const wasInWord = isInWord;
      isInWord = isLetter(byte);
      if (wasInWord || !(isInWord || byte >= 0xc0)) continue;
      if (WORD_STARTS[startOf(view, at)]) return this.lookUp(bytes, start, end);
      // Punctuation and signs start with the other bytes.
      if (firstWordOnly && (isInWord || (byte > 0xc2 && byte !== 0xe2 && byte !== 0xe3 && byte < 0xef))) break;
    }
    return Says.nothing;
  }

  private lookUp(bytes: Bytes, start: number, end: number): number {
    if (end - start > 4 * LONGEST) return Says.nothing;
    if (this.index.count === MOST_KNOWN) {
      this.index.clear();
      this.known = [];
    }
    const id = this.index.add(bytes, start, end);
    this.known[id] ??= this.of(bytes.text(start, end));
    return this.known[id];
  }
}
