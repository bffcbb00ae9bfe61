import { posix } from 'node:path';
import { TextDecoder } from 'node:util';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { sizeInWords } from '../../model/wording.js';
import { LIMITS } from '../limits.js';
import type { ZipFile } from '../zip-file.js';
import { damaged, tooLarge } from './holds.js';
import { scanDocument, type XmlCursor } from './xml.js';

/** The bytes of one XML part of a workbook, as UTF-8. The standard allows UTF-16 too. */
export async function* readPart(zip: ZipFile, name: string): AsyncGenerator<Buffer> {
  const member = zip.find(name);
  if (!member) throw damaged(`${JSON.stringify(name)} is missing from it`);
  let encoding: string | undefined;
  let decoder: TextDecoder | undefined;
  for await (const chunk of zip.read(member)) {
    encoding ??= getBOMEncoding(chunk) ?? 'utf-8';
    if (encoding !== 'utf-8') decoder ??= new TextDecoder(encoding);
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
}

/**
 * A part that is read more than once. If it may be kept, the first whole reading keeps its bytes, and the second lets
 * them go. Readings that stop early change nothing.
 */
export function rereadPart(zip: ZipFile, name: string, mayKeep: boolean): () => AsyncGenerator<Buffer> {
  let kept: Buffer[] | undefined;
  let isFirst = true;
  return async function* () {
    const keeping: Buffer[] | undefined = mayKeep && isFirst ? [] : undefined;
    for await (const chunk of kept ?? readPart(zip, name)) {
      keeping?.push(chunk);
      yield chunk;
    }
    kept = keeping;
    isFirst = false;
  };
}

/** Visits each tag of one of the parts that describe the workbook, whose findings stay in memory. */
export async function visitPart(zip: ZipFile, name: string, visit: (xml: XmlCursor) => void): Promise<void> {
  if ((zip.find(name)?.entry.uncompressedSize ?? 0) > LIMITS.workbookPartBytes) {
    throw tooLarge(`more than ${sizeInWords(LIMITS.workbookPartBytes)} in ${JSON.stringify(name)}`);
  }
  for await (const xml of scanDocument(readPart(zip, name))) while (xml.next()) visit(xml);
}

export interface Relationship {
  id: string;
  /** The last word of its type, which the strict and the transitional standard share. */
  type: string;
  part: string;
}

/** What a part points to. The empty name stands for the package itself. */
export async function relationshipsOf(zip: ZipFile, name: string): Promise<Relationship[]> {
  const folder = posix.dirname(name);
  const list = posix.join(folder, '_rels', `${posix.basename(name)}.rels`);
  const found: Relationship[] = [];
  if (!zip.find(list)) return found;
  await visitPart(zip, list, (xml) => {
    if (!xml.opens || xml.name !== 'Relationship') return;
    const target = (xml.attribute('Target') ?? '').replaceAll('\\', '/');
    found.push({
      id: xml.attribute('Id') ?? '',
      type: posix.basename(xml.attribute('Type') ?? ''),
      part: posix.resolve('/', folder, target).slice(1),
    });
  });
  return found;
}
