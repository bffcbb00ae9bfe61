import { newMetadata, withColumns } from '../delta/schema.js';
import { REJECT_COLUMNS } from '../model/column.js';
import type { Journal } from './journal.js';
import { addAsset, removeAssets } from './whole-assets.js';

/**
 * Makes the rejects table show the rejects of the assets that the main table shows. It takes the main table's version,
 * even when no row changes, so that a slower writer cannot put older rejects over it.
 */
export async function syncRejects(main: Journal, rejects: Journal): Promise<void> {
  const isCurrent = () => rejects.state.rejectsVersion >= main.state.rejectsVersion;
  if (isCurrent()) return;
  await rejects.transact(
    'WRITE',
    async (edit) => {
      if (isCurrent()) return;
      if (!rejects.delta.metadata) edit.setMetadata(withColumns(newMetadata(rejects.services.now()), REJECT_COLUMNS));
      const wanted = main.state.index(main.delta).shownWithRejects;
      const present = rejects.state.rejectsOf;
      const leaving = new Map<string, string[]>();
      const changed = new Map<string, string[]>();
      let kept = 0;
      for (const [assetId, { rejects: files }] of wanted) {
        const paths = present.get(assetId);
        if (paths) kept++;
        if (paths?.[0] === files[0]?.path) continue;
        if (paths) leaving.set(assetId, paths);
        changed.set(
          assetId,
          files.map(({ path }) => path),
        );
        addAsset(edit, files);
      }
      for (const [assetId, paths] of kept < present.size ? present : []) {
        if (wanted.has(assetId)) continue;
        leaving.set(assetId, paths);
        changed.set(assetId, []);
      }
      await removeAssets(edit, leaving);
      Object.assign(edit.note, { follows: main.delta.version, rejectsOf: Object.fromEntries(changed) });
    },
    { cheap: true },
  );
}
