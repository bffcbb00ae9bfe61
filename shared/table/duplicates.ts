import { linksOf } from './choice.js';
import type { Fact } from './fact.js';
import type { FactBook } from './fact-book.js';

const NO_ROWS = { columns: [], files: [], rejects: [] };

/** A delivery that the table cannot take is still a duplicate if the table has its bytes from an earlier dictionary. */
export function asCopy(book: FactBook, fact: Fact, known: Fact | undefined): Fact[] {
  const hasTwin = known?.kind !== 'rows' && book.twinsOf(fact).some(({ kind }) => kind === 'rows');
  return hasTwin ? [{ ...fact, kind: 'copy', ...NO_ROWS }] : [];
}

/** The duplicates of an asset go where its new fact takes it. Left behind, one of them would be loaded in its place. */
export function followers(book: FactBook, original: Fact, next: Fact): Fact[] {
  if (next.kind === 'undone') {
    // An asset that only moves to another table keeps its generation, and so do its copies.
    const step = next.generation > original.generation ? 1 : 0;
    return book.duplicatesOf(original).map((copy) => {
      const at = { generation: copy.generation + step, revision: Math.max(copy.revision, step ? 0 : next.revision) };
      return { ...copy, ...at, kind: 'undone', ...NO_ROWS };
    });
  }
  if (linksOf(next, book.load).content === linksOf(original, book.load).content) return [];
  const { assetDate, assetTime, dated, variables } = next;
  return book.duplicatesOf(original).map((copy) => ({ ...copy, assetDate, assetTime, dated, variables }));
}
