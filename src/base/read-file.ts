import { type FailedQuestion, isFailure, observe } from './disk.ts';
import { InputError } from './input-error.ts';
import type { SourceFile, Span } from './span.ts';

export const MEGABYTE = 2 ** 20;

export interface ReadOptions {
  /** Where the user named the file. */
  readonly at?: () => Span;
  readonly maxBytes?: number;
}

function decoded(path: string, { at, maxBytes = 16 * MEGABYTE }: ReadOptions): string {
  const refuse = (reason: string): InputError =>
    new InputError(`cannot read ${path}: ${reason}`, at?.());
  const known = <T>(answer: T | FailedQuestion): T => {
    if (isFailure(answer)) throw refuse(answer.failure);
    return answer;
  };
  if (known(observe('kind', path)) !== 'file') throw refuse('it is not a file');
  if (known(observe('size', path)) > maxBytes)
    throw refuse(`it is larger than the limit of ${maxBytes / MEGABYTE} MB`);
  return known(observe('text', path));
}

/** Reads UTF-8 text without its BOM. No text has zero bytes, and UTF-16 is full of them. */
export function readSourceFile(path: string, options: ReadOptions = {}): SourceFile {
  const text = decoded(path, options);
  if (!text.includes('\0')) return { path, text };
  throw new InputError('this file is not UTF-8 text. If it is UTF-16, save it as UTF-8', {
    file: { path, text: '' },
    start: 0,
    end: 0,
  });
}

/** Whether a file may be one for kact at all. One that is not may have any encoding. */
export const mentions = (path: string, pattern: RegExp, options: ReadOptions = {}): boolean =>
  pattern.test(decoded(path, options).replace(/[\0\uFFFD]/g, ''));
