import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { crc32, createInflateRaw, inflateRawSync } from 'node:zlib';
import yauzl from 'yauzl';
import { messageOf } from '../model/errors.js';
import { Hold } from '../model/hold.js';
import { CHUNK_BYTES, inflated, isMachineFault, readBytes } from './bytes.js';
import { LIMITS } from './limits.js';
import { notRead } from './signatures.js';

const STORED = 0;
const DEFLATED = 8;
const UTF8_NAME = 0x800;
const LOCAL_HEADER_BYTES = 30;

export interface ZipMember {
  /** As the zip has it, so not safe as a path. */
  name: string;
  entry: yauzl.Entry;
}

/** yauzl reads the directory. The members are read here, since it checks no CRC and inflates in small chunks. */
export class ZipFile {
  private readonly byName: Map<string, ZipMember>;

  private constructor(
    readonly path: string,
    readonly size: number,
    readonly members: ZipMember[],
  ) {
    this.byName = new Map(members.map((member) => [partKey(member.name), member]));
  }

  static async open(path: string): Promise<ZipFile> {
    let zip: yauzl.ZipFile | undefined;
    try {
      zip = await yauzl.openPromise(path, { autoClose: false, decodeStrings: false });
      if (zip.entryCount > LIMITS.zipMembers) throw tooManyMembers();
      const members: ZipMember[] = [];
      for await (const entry of zip.eachEntry()) members.push({ name: nameOf(entry), entry });
      return new ZipFile(path, zip.fileSize, members);
    } catch (error) {
      throw asHold(error);
    } finally {
      zip?.close();
    }
  }

  get expandedBytes(): number {
    return this.members.reduce((sum, { entry }) => sum + entry.uncompressedSize, 0);
  }

  /** Finds a part of an Office file, whose names ignore letter case. */
  find(name: string): ZipMember | undefined {
    return this.byName.get(partKey(name));
  }

  /** Never gives more than the declared size. The CRC is checked after the last chunk. */
  async *read(member: ZipMember): AsyncGenerator<Buffer> {
    checkReadable(member);
    let size = 0;
    let crc = 0;
    try {
      for await (const chunk of this.chunks(member.entry)) {
        size += chunk.length;
        if (size > member.entry.uncompressedSize) break;
        if (chunk.length > 0) crc = crc32(chunk, crc);
        yield chunk;
      }
      if (size !== member.entry.uncompressedSize || crc !== member.entry.crc32) throw new Error('wrong checksum');
    } catch (error) {
      throw asHold(error, member.name);
    }
  }

  private chunks(entry: yauzl.Entry): AsyncIterable<Buffer> | Buffer[] {
    const { compressedSize, uncompressedSize, compressionMethod, relativeOffsetOfLocalHeader: offset } = entry;
    const header = offset < this.size ? readBytes(this.path, LOCAL_HEADER_BYTES, offset) : Buffer.alloc(0);
    if (header.length < LOCAL_HEADER_BYTES || header.readUInt32LE(0) !== 0x04034b50) throw new Error('no header');
    const start = offset + LOCAL_HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
    if (compressedSize === 0) return [];
    if (Math.max(compressedSize, uncompressedSize) <= CHUNK_BYTES) {
      const bytes = readBytes(this.path, compressedSize, start);
      return [compressionMethod === STORED ? bytes : inflateRawSync(bytes, { maxOutputLength: uncompressedSize + 1 })];
    }
    const source = createReadStream(this.path, { start, end: start + compressedSize - 1, highWaterMark: CHUNK_BYTES });
    // With room for several chunks, the thread pool inflates the next while the taker works on one.
    const options = { chunkSize: CHUNK_BYTES, highWaterMark: 4 * CHUNK_BYTES };
    return compressionMethod === STORED ? source : inflated(source, createInflateRaw(options));
  }
}

/** Office files are zips too. Those that are not workbooks are held. */
export function kindOfZip(zip: ZipFile): 'archive' | 'xlsx' | 'xlsb' | 'ods' {
  if (zip.find('[Content_Types].xml') || zip.find('_rels/.rels')) {
    if (zip.find('word/document.xml')) throw notRead('a Word document');
    if (zip.find('ppt/presentation.xml')) throw notRead('a PowerPoint presentation');
    return zip.find('xl/workbook.bin') ? 'xlsb' : 'xlsx';
  }
  if (zip.find('Index/Document.iwa')) throw notRead('an Apple Numbers or Pages file', 'Export it as .xlsx or CSV.');
  if (zip.find('xl/workbook.xml')) return 'xlsx';
  return zip.find('content.xml') && zip.find('META-INF/manifest.xml') ? 'ods' : 'archive';
}

export function checkReadable({ name, entry }: ZipMember): void {
  if (entry.isEncrypted()) {
    throw new Hold({ kind: 'password', member: name });
  }
  if (entry.compressionMethod !== STORED && entry.compressionMethod !== DEFLATED) {
    const method = { 9: 'Deflate64', 12: 'bzip2', 14: 'LZMA', 93: 'zstd' }[entry.compressionMethod];
    throw notRead(
      `a zip that is compressed with ${method ?? `method ${entry.compressionMethod}`}`,
      'Ask the provider to use plain Deflate, or gzip.',
    );
  }
}

export const tooManyMembers = (): Hold =>
  new Hold({ kind: 'over-limit', limit: 'zip-members', most: LIMITS.zipMembers });

const partKey = (name: string) => name.toLowerCase().replace(/^\//, '');

/** macOS and Linux write UTF-8 names without setting the flag that says so. */
function nameOf({ generalPurposeBitFlag: flags, fileNameRaw, extraFields }: yauzl.Entry): string {
  return yauzl.getFileNameLowLevel(isUtf8(fileNameRaw) ? flags | UTF8_NAME : flags, fileNameRaw, extraFields, false);
}

function asHold(error: unknown, member?: string): unknown {
  if (error instanceof Hold || isMachineFault(error)) return error;
  const reason = messageOf(error)
    .replace(/[.:].*/s, '')
    .toLowerCase();
  return new Hold({ kind: 'damaged', container: 'zip', reason, member });
}
