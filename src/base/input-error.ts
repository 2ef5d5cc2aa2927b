import { host } from '#host';
import { locate, type Location, type Span } from './span.ts';

const MAX_SHOWN_COLUMNS = 160;

/** `file:line:column`, with the file as seen from the current folder if it lies within it. */
export function describeLocation({ file, line, column }: Location): string {
  const near = host.paths.relative('.', file);
  return `${near.startsWith('..') || near === '' ? file : near}:${line}:${column}`;
}

/**
 * A fault in what the user gave us. The command prints it without a stack trace and exits with 2.
 */
export class InputError extends Error {
  constructor(
    message: string,
    readonly span?: Span,
  ) {
    super(message);
  }

  /** The message with its place, on one line. */
  summary(): string {
    return this.span ? `${describeLocation(locate(this.span))}: ${this.message}` : this.message;
  }

  /** The message with file, line, column and a caret. */
  render(): string {
    if (!this.span) return `error: ${this.message}`;
    const location = locate(this.span);
    const skipped = Math.max(0, location.column - MAX_SHOWN_COLUMNS);
    const [text, column] = [
      location.lineText.slice(skipped, skipped + 2 * MAX_SHOWN_COLUMNS),
      location.column - skipped,
    ];
    const indent = text.slice(0, column - 1).replace(/[^\t]/g, ' ');
    const width = Math.max(1, Math.min(this.span.end - this.span.start, text.length - column + 1));
    return `${describeLocation(location)}: error: ${this.message}\n${text}\n${indent}${'^'.repeat(width)}`;
  }
}

/** The result of `work`, or of `recover` if the input is at fault. */
export function catching<T>(work: () => T, recover: (fault: InputError) => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) return recover(error);
    throw error;
  }
}
