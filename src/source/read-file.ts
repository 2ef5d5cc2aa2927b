import { type Failure, isFailure, observe } from './disk.ts';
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
  const known = <T>(answer: T | Failure): T => {
    if (isFailure(answer)) throw refuse(answer.failure);
    return answer;
  };
  if (known(observe('kind', path)) !== 'file') throw refuse('it is not a file');
  if (known(observe('size', path)) > maxBytes) throw refuse(`it is larger than the limit of ${maxBytes / MEGABYTE} MB`);
  return { path, text: known(observe('text', path)) };
}
