import { Hold } from '../../model/hold.js';

export const damaged = (reason: string): Hold => new Hold({ kind: 'damaged', container: 'workbook', reason });

export const tooLarge = (what: string): Hold => new Hold({ kind: 'large-workbook', what });
