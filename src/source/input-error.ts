import { locate, type Span } from './span.ts';

/** A fault in what the user gave us. The command prints it without a stack trace and exits with 2. */
export class InputError extends Error {
  constructor(
    message: string,
    readonly span?: Span,
  ) {
    super(message);
  }

  /** The message with file, line, column and a caret. */
  render(): string {
    if (!this.span) return `error: ${this.message}`;
    const { file, line, column, lineText } = locate(this.span);
    const indent = lineText.slice(0, column - 1).replace(/[^\t]/g, ' ');
    const width = Math.max(1, Math.min(this.span.end - this.span.start, lineText.length - column + 1));
    return `${file}:${line}:${column}: error: ${this.message}\n${lineText}\n${indent}${'^'.repeat(width)}`;
  }
}
