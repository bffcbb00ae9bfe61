import { Hold } from '../model/hold.js';
import { readBytes } from './bytes.js';
import { notRead } from './signatures.js';

const ENTRY_BYTES = 128;

export const passwordProtected = (): Hold => new Hold({ kind: 'password' });

/**
 * Tells the other Office files from xls by the first sector of the container's directory, which names the main
 * streams. Whatever is not told here fails when it is opened as a workbook.
 */
export function checkHoldsWorkbook(path: string): void {
  const header = readBytes(path, 512);
  if (header.length < 512) return;
  const sectorBytes = header[30] === 12 ? 4096 : 512;
  const directory = readBytes(path, 4096, (header.readUInt32LE(48) + 1) * sectorBytes);
  const names: string[] = [];
  for (let at = 0; at + ENTRY_BYTES <= directory.length; at += ENTRY_BYTES) {
    names.push(directory.toString('utf16le', at, at + 64).replace(/\0.*/s, ''));
  }
  // The first of these is the file's own; later ones may belong to embedded objects.
  for (const name of names) {
    if (/^(workbook|book)$/i.test(name)) return;
    if (name === 'EncryptedPackage' || name === 'EncryptionInfo') throw passwordProtected();
    if (name === 'WordDocument') throw notRead('a Word document');
    if (name === 'PowerPoint Document') throw notRead('a PowerPoint presentation');
    if (name.startsWith('__substg1.0_')) throw notRead('an Outlook message', 'Drop its attachment instead.');
  }
}
