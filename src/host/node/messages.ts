// What passes between a process and the provers and workers that answer it.
import type { PlainError } from '../../base/processes.ts';

export interface ProverRequest<Name> {
  readonly name: Name;
  readonly argument: unknown;
}

export type Reply = { readonly answer: unknown } | { readonly fault: PlainError };

export type ProverMessage =
  | Reply
  | { readonly notice: string }
  /** The process's resident bytes. */
  | { readonly memory: number }
  | { readonly crash: string };
