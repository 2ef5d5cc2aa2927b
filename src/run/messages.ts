// What passes between a pool and its provers.
import type { Observations } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import type { Span } from '../base/span.ts';
import type { Result } from '../kernel/proof/result.ts';
import type { Attempt, Tracing } from './attempt.ts';
import type { Plan, Snapshot } from './plan.ts';

export interface Order {
  readonly index: number;
  readonly name: string;
  /** In seconds. */
  readonly timeout: number;
  /** Results that it needs, by index. */
  readonly known: readonly (readonly [number, Result])[];
  readonly tracing?: Tracing;
}

export interface Requests {
  /** What was looked at before a fault tells where a repair may come from. */
  plan(snapshot: Snapshot): Promise<({ plan: Plan } | { fault: Fault }) & { observations: Observations }>;
  load(snapshot: Snapshot): Promise<void>;
  run(order: Order): Promise<Attempt>;
}

export interface Request {
  readonly name: keyof Requests;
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
