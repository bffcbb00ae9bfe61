import { planTables } from '../../convert/convert.js';
import type { Session } from '../../engine/engine.js';
import type { Sum } from '../../layout/column-sums.js';
import { RowSettings } from '../../layout/row-rules.js';
import { readingOf } from '../../layout/text-layout.js';
import type { Text } from '../../layout/text-reading.js';
import { textTable } from '../../layout/text-table.js';
import type { PlannedTable } from '../../plan/program.js';
import type { DecimalMark } from '../../values/numbers.js';
import { conversionContext } from '../prepare.js';
import type { RoutedLoad, Span } from './load.js';
import type { Opened } from './open.js';
import { fetchSpan } from './stored-text.js';

export interface ColumnSum extends Sum {
  column: number;
  mark: DecimalMark;
}

/** Whole rows of a file, with all that they need of the rows above them. */
export interface Part extends Span {
  line: number;
  isLast: boolean;
  /** By column, for `fillDown`. */
  cellsAbove?: Record<number, string>;
  /** For the last part, if it may end in a totals row. */
  sumsAbove?: ColumnSum[];
}

export async function fetchPart(load: RoutedLoad, session: Session, opened: Opened, part: Part) {
  const { start, end, line, isLast } = part;
  const path = await fetchSpan(load, session, opened.text, part);
  const sumsAbove = (column: number, mark: DecimalMark) =>
    (part.sumsAbove ?? []).filter((sum) => sum.column === column && sum.mark === mark);
  const text = {
    path,
    start: 0,
    end: end - start,
    line,
    endMark: isLast && end < opened.text.size,
    part: { isLast, sample: opened.sample, sumsAbove },
  } satisfies Text;
  return { text, reading: readingOf(opened.found, new RowSettings(load.route.entity)) };
}

export const contextOf = ({ runtime, asset, route, loadedAt }: RoutedLoad) =>
  conversionContext(runtime, asset, route, loadedAt);

/** Gives `work` the part as a table, with the layout, the sample and so the plan of the whole file. */
export function withPart<T>(
  load: RoutedLoad,
  opened: Opened,
  part: Part,
  work: (session: Session, planned: PlannedTable) => Promise<T>,
): Promise<T> {
  return load.runtime.engine.session(async (session) => {
    const { text, reading } = await fetchPart(load, session, opened, part);
    const table = { ...(await textTable(session, opened.layout, text, reading)), sample: opened.sample };
    const [planned] = await planTables(session, [table], contextOf(load));
    return work(session, { ...(planned as PlannedTable), cellsAbove: part.cellsAbove });
  });
}
