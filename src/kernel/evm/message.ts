// What passes between frames.
import type { Bool, Int } from '../term/index.ts';
import type { Bytes } from './bytes.ts';
import type { Path } from './path.ts';

/**
 * The gas that a frame starts with: an amount, or as much as it needs, with its use counted or not.
 */
export type Allowance = Int | 'ample' | 'counted';

export interface Message {
  readonly caller: Int;
  /** Whose storage and balance the code works on. For a creation, the new account. */
  readonly address: Int;
  readonly value: Int;
  readonly isStatic: Bool;
  readonly gas: Allowance;
  /** The part of `gas` that comes free with ether. */
  readonly stipend: Int;
  /** The depth of the frame that will run it. */
  readonly depth: Int;
  /**
   * False if the value is only shown to the code: it was credited before, or belongs to an outer
   * call.
   */
  readonly paysValue: boolean;
}

export interface Call extends Message {
  readonly kind: 'call';
  readonly codeAddress: Int;
  readonly data: Bytes;
  /** Where the caller wants the output. */
  readonly returnArea: readonly [offset: Int, length: Int];
}

export interface Creation extends Message {
  readonly kind: 'create';
  readonly initCode: Bytes;
}

/**
 * Any status but the first two is an exceptional halt. `refused` calls and creations never began,
 * and cost nothing.
 */
export type Status =
  | 'success'
  | 'revert'
  | 'refused'
  | 'out of gas'
  | 'invalid opcode'
  | 'bad jump'
  | 'stack underflow'
  | 'stack overflow'
  | 'write in a static call'
  | 'read past the return data'
  | 'address collision'
  | 'balance overflow'
  | 'invalid code'
  | 'precompile failure';

export interface Halt {
  readonly kind: 'halt';
  readonly status: Status;
  readonly output: Bytes;
}

/** How a message ended, on its way back to the sender. */
export interface Return {
  readonly kind: 'return';
  readonly message: Call | Creation;
  readonly status: Status;
  readonly output: Bytes;
  readonly gasUsed: Int;
}

/** The frame is about to run an instruction that is one of its `stops`. */
export interface Arrival {
  readonly kind: 'arrive';
}

/** A call has reached code that is not known. */
export interface UnknownCall {
  readonly kind: 'unknownCall';
  readonly call: Call;
}

/** What stands at the top of K's `<k>` cell when it is not the next instruction. */
export type Task = Call | UnknownCall | Creation | Halt | Return | Arrival;

/** The first four bytes of a call's or an error's data, with zeros past its end. */
export const selectorOfData = (data: Bytes, path: Path): Int =>
  data.slice(0n, 4n, path).words(path)![0];
