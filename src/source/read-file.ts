import { readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError } from './input-error.ts';
import type { SourceFile, Span } from './span.ts';

export const MEGABYTE = 2 ** 20;

export interface ReadOptions {
  /** Where the user named the file. */
  readonly at?: () => Span;
  readonly maxBytes?: number;
}

/** Reads UTF-8 text without its BOM. */
export function readSourceFile(path: string, { at, maxBytes = 16 * MEGABYTE }: ReadOptions = {}): SourceFile {
  const refuse = (reason: string): InputError => new InputError(`cannot read ${path}: ${reason}`, at?.());
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw refuse('it is not a file');
    if (stats.size > maxBytes) throw refuse(`it is larger than the limit of ${maxBytes / MEGABYTE} MB`);
    return { path, text: new TextDecoder().decode(readFileSync(path)) };
  } catch (error) {
    throw error instanceof InputError ? error : refuse(describeFailure(error));
  }
}

/** Why a call to the system failed, in the system's words: "permission denied". */
export function describeFailure(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
