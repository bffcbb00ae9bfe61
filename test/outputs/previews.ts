import { join, relative } from 'node:path';
import { preview } from '../../shared/commands/preview.js';
import { scratchFolder } from '../support/scratch.js';

/** Previews files given by name and content, with all rows read. */
export async function previewsOf(engine, files, options = {}) {
  const folder = scratchFolder(files);
  const previews = [];
  const paths = Object.keys(files).map((name) => join(folder, name));
  await preview(engine, paths, { limit: 0, ...options }, async (found) => {
    const rows = [];
    for await (const batch of found.rows) rows.push(...batch);
    previews.push({ ...found, file: relative(folder, found.file), rows });
  });
  return previews;
}
