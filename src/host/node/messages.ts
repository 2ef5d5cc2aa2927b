// What passes between a process and the provers that it starts.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';

export interface ProverRequest<Name> {
  readonly name: Name;
  readonly argument: unknown;
}

/** An error as plain data. */
export interface PlainError {
  readonly message: string;
  readonly isBadInput: boolean;
  readonly span?: Span;
  readonly stack?: string;
}

export type ProverMessage =
  | { readonly answer: unknown }
  | { readonly fault: PlainError }
  | { readonly notice: string }
  /** The process's resident bytes. */
  | { readonly memory: number }
  | { readonly crash: string };

export function faultOf(error: unknown): PlainError {
  if (error instanceof InputError)
    return { message: error.message, isBadInput: true, span: error.span };
  return error instanceof Error
    ? { message: error.message, isBadInput: false, stack: error.stack }
    : { message: String(error), isBadInput: false };
}

export function errorFrom({ message, isBadInput, span, stack }: PlainError): Error {
  return isBadInput
    ? new InputError(message, span)
    : Object.assign(new Error(message), stack && { stack });
}
