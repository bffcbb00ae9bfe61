import { hasErrorCode } from '../../shared/model/errors.js';
import { clip, printable, printableLines, wrap } from './text.js';

const { stdout, stderr } = process;
const QUIET_MS = 700;
const REDRAW_MS = 200;

let failure: Error | null | undefined;
let progressShown = false;

// Each write's callback gets the error too. Without listeners it would end the process with a stack trace.
stdout.on('error', () => {});
stderr.on('error', () => {});

/** Piped output has no width: it is never clipped or wrapped. */
export const screenWidth = (stream: NodeJS.WriteStream = stdout): number =>
  stream.isTTY ? stream.columns || 80 : Number.POSITIVE_INFINITY;

function clearProgress(): void {
  if (progressShown) stderr.write('\r\x1b[K');
  progressShown = false;
}

/** Data, exactly as given unless a terminal is reading. Waits for a slow reader, and says if there still is one. */
export async function write(text: string): Promise<boolean> {
  clearProgress();
  failure ??= await new Promise((done) => stdout.write(stdout.isTTY ? printableLines(text) : text, done));
  if (failure && !hasErrorCode(failure, 'EPIPE', 'ECONNRESET')) throw failure;
  return hasReader();
}

export const hasReader = (): boolean => !failure;

const prose = (text: string, stream: NodeJS.WriteStream) =>
  printableLines(text)
    .split('\n')
    .map((line) => `${wrap(line, screenWidth(stream))}\n`)
    .join('');

/** Lines for a person to read. */
export const say = (text: string): Promise<boolean> => write(prose(text, stdout));

export const printJson = (value: unknown): Promise<boolean> => write(`${printable(JSON.stringify(value))}\n`);

/** Errors, and remarks that must stay out of piped data. */
export function remark(text: string): void {
  clearProgress();
  stderr.write(prose(text, stderr));
}

let progress = () => '';

/** The text is worked out only when it is shown. */
export function setProgress(text: () => string): void {
  progress = text;
}

/** Shows a line of progress once `work` has taken long enough for a person to wonder. */
export async function withProgress<T>(text: string, work: () => Promise<T>): Promise<T> {
  if (!stderr.isTTY) return work();
  setProgress(() => text);
  const started = Date.now();
  const timer = setInterval(() => {
    const elapsed = Date.now() - started;
    if (elapsed < QUIET_MS) return;
    const line = `${Math.round(elapsed / 1000)}s  ${printable(progress())}`;
    stderr.write(`\r\x1b[K${clip(line, screenWidth(stderr) - 1)}`);
    progressShown = true;
  }, REDRAW_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    clearProgress();
  }
}
