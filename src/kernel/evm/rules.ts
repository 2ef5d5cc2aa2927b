// The shapes of the rows in rewrite-rules/evm/.
import type { Fork } from '../../../rewrite-rules/evm/schedule.ts';
import type { Bool, Int } from '../term/index.ts';
import type { Bytes } from './bytes.ts';
import type { Code } from './code.ts';
import type { Arrival, Call, Creation, Environment, Frame, Halt, Machine, Return, StrangerCall, Task } from './machine.ts';
import type { World } from './world.ts';

/**
 * The right side of a rule: the cells that change. Rules only describe changes and never make them, so that a step
 * which splits the path half-way can be run again for the other case.
 */
export interface Effect {
  /** Pushed on the stack. */
  readonly gives?: Int;
  readonly world?: World;
  readonly stores?: readonly [offset: Int, word: Int];
  readonly writes?: readonly [offset: Int, data: Bytes];
  readonly jumpsTo?: number;
  readonly returnData?: Bytes;
  readonly spends?: Int;
  /** The frame to run from now on: a new one, or `null` for the parent of the current one. */
  readonly frame?: Frame | null;
  readonly next?: Task;
  readonly outcome?: Return;
  readonly environment?: Environment;
  readonly notes?: Machine['notes'];
  /** Set by a rule that used `machine.openValues` in a name. */
  readonly opensValue?: boolean;
}

/** Of a list of rules the first whose condition holds applies; a condition that may go either way splits the path. */
export interface Transition<Subject> {
  readonly name: string;
  readonly when?: (subject: Subject, machine: Machine) => Bool;
  readonly effect: (subject: Subject, machine: Machine) => Effect;
}

interface Row {
  readonly code: number;
  readonly name: string;
  readonly since?: Fork['name'];
  /** The fixed cost. */
  readonly gas: keyof Fork['gas'];
}

/** An opcode that only moves items on the stack. */
export type StackRow = Row &
  ({ readonly pushes: number } | { readonly duplicates: number } | { readonly swaps: number } | { readonly drops: number });

/** An opcode whose result depends on its operands alone, top of the stack first. */
export interface PureRow extends Row {
  readonly takes: 1 | 2 | 3;
  readonly gives: (a: Int, b: Int, c: Int) => Int;
  /** Set where a wrap left in an operand would make later reasoning much harder. */
  readonly isNonlinear?: boolean;
}

export type Operands = readonly Int[];

/** Any other opcode. Its parts apply in the order in which they stand here. */
export interface RuleRow extends Row {
  readonly takes: number;
  /** When it counts as a write, which a static call forbids. */
  readonly changesState?: (operands: Operands) => Bool;
  /** The memory that it touches. */
  readonly touches?: (operands: Operands) => readonly (readonly [offset: Int, length: Int])[];
  readonly extraGas?: (operands: Operands, machine: Machine) => Int;
  /** Set if the rules need the gas left after this instruction's cost. They find it after the operands, unless gas is ample. */
  readonly readsGas?: boolean;
  readonly rules: readonly Transition<Operands>[];
}

export type Opcode = StackRow | PureRow | RuleRow;

export interface TaskRules {
  readonly call: readonly Transition<Call>[];
  readonly stranger: readonly Transition<StrangerCall>[];
  readonly create: readonly Transition<Creation>[];
  readonly halt: readonly Transition<Halt>[];
  readonly return: readonly Transition<Return>[];
  readonly arrive: readonly Transition<Arrival>[];
}

export interface Semantics {
  readonly fork: Fork;
  /** By opcode byte. */
  readonly opcodes: readonly (Opcode | undefined)[];
  readonly tasks: TaskRules;
  /** The instructions before which the `arrive` rules are consulted. */
  readonly stopsIn?: (code: Code) => ReadonlySet<number> | undefined;
}

/** Rules to try before the EVM's own, and rows to stand in for its own. */
export interface Extension extends Partial<TaskRules>, Pick<Semantics, 'stopsIn'> {
  readonly opcodes?: readonly Opcode[];
}

export function extend(base: Semantics, { opcodes = [], stopsIn, ...tasks }: Extension): Semantics {
  const before = <K extends keyof TaskRules>(kind: K): TaskRules[K] =>
    [...(tasks[kind] ?? []), ...base.tasks[kind]] as TaskRules[K];
  const allStopsIn = (code: Code): Set<number> => new Set([...(stopsIn?.(code) ?? []), ...(base.stopsIn?.(code) ?? [])]);
  return {
    fork: base.fork,
    opcodes: opcodes.reduce((table, row) => table.with(row.code, row), base.opcodes),
    tasks: {
      call: before('call'),
      stranger: before('stranger'),
      create: before('create'),
      halt: before('halt'),
      return: before('return'),
      arrive: before('arrive'),
    },
    stopsIn: stopsIn && base.stopsIn ? allStopsIn : (stopsIn ?? base.stopsIn),
  };
}
