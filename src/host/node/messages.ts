// What passes between a process and the provers that it starts.
import { InputError } from '../../base/input-error.ts';
import type { Span } from '../../base/span.ts';

export interface Request<Name> {
  readonly name: Name;
  readonly argument: unknown;
}

/** An error as plain data. */
export interface Fault {
  readonly message: string;
  readonly isBadInput: boolean;
  readonly span?: Span;
  readonly stack?: string;
}

export type Message =
  | { readonly answer: unknown }
  | { readonly fault: Fault }
  | { readonly notice: string }
  /** The process's resident bytes. */
  | { readonly memory: number }
  | { readonly crash: string };

export function faultOf(error: unknown): Fault {
  if (error instanceof InputError) return { message: error.message, isBadInput: true, span: error.span };
  return error instanceof Error
    ? { message: error.message, isBadInput: false, stack: error.stack }
    : { message: String(error), isBadInput: false };
}

export function errorFrom({ message, isBadInput, span, stack }: Fault): Error {
  return isBadInput ? new InputError(message, span) : Object.assign(new Error(message), stack && { stack });
}
