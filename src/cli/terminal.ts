// Standard output is for results. Notices and progress go to standard error.
import { styleText } from 'node:util';
import { plain } from '../report/words.ts';

const CLEAR_LINE = '\r\x1b[K';
const REDRAW_MS = 100;

let status: (() => string) | undefined;
let isDrawn = false;
let redrawing: NodeJS.Timeout | undefined;

function erase(): void {
  if (isDrawn) process.stderr.write(CLEAR_LINE);
  isDrawn = false;
}

function draw(): void {
  const text = plain(`${status?.()} (${Math.floor(performance.now() / 1000)} s)`).slice(
    0,
    (process.stderr.columns || 80) - 1,
  );
  process.stderr.write(CLEAR_LINE + styleText('dim', text, { stream: process.stderr }));
  isDrawn = true;
}

/** Keeps one line up to date below the output, on a terminal only. */
export function showStatus(text: () => string): void {
  status = text;
  if (redrawing || !process.stderr.isTTY || process.env.TERM === 'dumb') return;
  redrawing = setInterval(draw, REDRAW_MS).unref();
  process.once('SIGINT', () => {
    erase();
    process.kill(process.pid, 'SIGINT');
  });
}

export function hideStatus(): void {
  clearInterval(redrawing);
  erase();
}

export function print(text: string): void {
  erase();
  process.stdout.write(`${text}\n`);
}

/** The exit status. */
export const BAD_INPUT = 2;

export function notify(message: string): void {
  erase();
  console.error(plain(message));
}
