// The goals that speak of many calls, and what stands beside the code in their proofs.
import type { Identifier, Span } from '../base/span.ts';
import type { AbiFunction, Parameter, ValueType } from '../contract/contract.ts';
import { type Expr, type ExprOf, partsIn, type Variable } from './expression.ts';
import type { Goal, Titled } from './goal.ts';

/** A function's signature, `constructor`, or `fallback` for all calldata that selects no function. */
export type Signature = string;

export const signatureOfEntry = (abi: AbiFunction | undefined): Signature =>
  abi?.signature ?? 'fallback';

export type Callee =
  /** The arguments tell overloads apart. */
  | { readonly kind: 'function'; readonly function: Identifier; readonly args: readonly Expr[] }
  /** Any calldata that selects one of the entries. */
  | {
      readonly kind: 'any';
      readonly entries: readonly { readonly contract: Identifier; readonly signature: Signature }[];
    }
  | { readonly kind: 'calldata'; readonly data: Expr };

export interface CallStatement {
  readonly kind: 'call';
  /**
   * `call` drops the runs that revert, `try` keeps them, `must` claims that there are none,
   * `reverts` that there are no others.
   */
  readonly mode: 'call' | 'try' | 'must' | 'reverts';
  readonly account: string;
  readonly callee: Callee;
  /** By default anyone. */
  readonly sender?: Expr;
  /** By default any value for `any` callee, and otherwise none. */
  readonly value?: Expr;
  /** The variables that get whether it succeeded, the bytes that it gave, and their values. */
  readonly success?: string;
  readonly output?: string;
  readonly results: readonly Identifier[];
  readonly span: Span;
}

/** What can be done in the middle of a call. */
export type Action = { readonly span: Span } & (
  | { readonly kind: 'assume'; readonly condition: Expr }
  | { readonly kind: 'update'; readonly ghost: ExprOf<'ghost'>; readonly value: Expr }
);

export type Statement =
  | CallStatement
  | ({ readonly span: Span } & (
      | { readonly kind: 'assume' | 'assert'; readonly condition: Expr }
      | { readonly kind: 'let'; readonly name: string; readonly value: Expr }
      /** Moves on to a later block, by any time if `seconds` is absent. */
      | { readonly kind: 'wait'; readonly seconds?: Expr }
      | { readonly kind: 'snapshot' | 'restore'; readonly name: string }
      /** What follows is proved from the assertions so far, without running the calls so far. */
      | { readonly kind: 'forget' }
    ));

interface ProtocolGoal extends Goal {
  /** Each holds one of its contracts, or with none no code. Its name is a variable for its address. */
  readonly accounts: readonly {
    readonly name: string;
    readonly contracts: readonly Identifier[];
  }[];
  /** The goal is claimed for all their values. */
  readonly variables: readonly Variable[];
  /** The invariants of the module that it may assume once they are proved. */
  readonly uses: readonly string[];
  /** The behaviours that may take the place of code once they are proved. */
  readonly behaviours: readonly string[];
}

/**
 * Statements that are run from any state in which the invariants under `uses` hold. No run may
 * break an `assert`, and some run must get through. That a withdrawal undoes a deposit is
 * `snapshot s`, two calls, and an `assert` that compares a balance with the same `at` `s`.
 */
export interface RuleGoal extends ProtocolGoal {
  readonly kind: 'rule';
  readonly statements: readonly Statement[];
}

/** Lines that are assumed of some calls. They have `CALLER_ID` and `VCallValue` as variables. */
export interface CallAssumption {
  /** Absent for every call. `receive` is the `fallback` with no calldata. */
  readonly entries?: readonly Signature[];
  /** The variables that get the arguments. */
  readonly parameters: readonly (string | undefined)[];
  readonly lines: readonly Expr[];
}

/**
 * Lines that hold after the constructor and that every call keeps, which is shown by induction. It
 * says nothing of a history in which one of its assumptions has failed.
 */
export interface Invariant extends ProtocolGoal {
  readonly kind: 'invariant';
  readonly holds: readonly Expr[];
  /** The weaker invariant that re-entering calls keep. In it, `OLD` is where unknown code began. */
  readonly duringCalls?: readonly Expr[];
  /** Assumed of every state. */
  readonly assumptions: readonly Expr[];
  readonly callAssumptions: readonly CallAssumption[];
}

/** A number for each value of its keys, kept beside a contract's state and rolled back with it. */
export interface Ghost {
  readonly name: string;
  readonly contract: Identifier;
  readonly keys: readonly { readonly name: string; readonly type: ValueType }[];
  /** Absent if it may start as anything. */
  readonly initially?: Expr;
}

/** Actions that follow each change of a stored value. Each key in `place` is a variable that it binds. */
export interface Hook {
  readonly contract: Identifier;
  readonly place: Expr;
  readonly body: readonly Action[];
}

export type CallPattern =
  | { readonly kind: 'any' | 'receive' }
  | { readonly kind: 'function'; readonly selector: bigint }
  | { readonly kind: 'internal'; readonly start: number; readonly outputs: readonly Parameter[] };

/**
 * What is trusted to stand in for calls that a contract makes to unknown code, or for one of its
 * internal functions. For the former, `CALLEE_ID` and `VCallValue` are variables too.
 */
export interface Summary extends Titled {
  readonly pattern: CallPattern;
  readonly inputs: readonly Parameter[];
  /** They may be anything, anew at each call. */
  readonly variables: readonly Variable[];
  /** Absent if the call may fail for any reason. */
  readonly succeedsIff?: readonly Expr[];
  readonly returns?: readonly Expr[];
  /** What follows a success. In it, `OLD` is the state before the call. */
  readonly body: readonly Action[];
}

/**
 * Goals as plain data, with all that their proofs need beside the contracts. Every ghost, hook and
 * summary takes part in the proof of each goal.
 */
export interface Module {
  readonly goals: readonly (Invariant | RuleGoal)[];
  readonly ghosts: readonly Ghost[];
  readonly hooks: readonly Hook[];
  readonly summaries: readonly Summary[];
}

export function expressionsIn(step: Statement | Action): Expr[] {
  switch (step.kind) {
    case 'assume':
    case 'assert':
      return [step.condition];
    case 'let':
      return [step.value];
    case 'update':
      return [step.ghost, step.value];
    case 'wait':
      return step.seconds ? [step.seconds] : [];
    case 'call': {
      const { callee, sender, value } = step;
      const data =
        callee.kind === 'function' ? callee.args : callee.kind === 'calldata' ? [callee.data] : [];
      return [...data, sender, value].filter((part) => part !== undefined);
    }
    default:
      return [];
  }
}

type Lines = Pick<RuleGoal, 'kind' | 'statements'> | Omit<Invariant, keyof ProtocolGoal>;

export function linesOf(goal: Lines): Expr[] {
  if (goal.kind === 'rule') return goal.statements.flatMap(expressionsIn);
  const ofCalls = goal.callAssumptions.flatMap(({ lines }) => lines);
  return [...goal.holds, ...(goal.duringCalls ?? []), ...goal.assumptions, ...ofCalls];
}

export const ghostsIn = (lines: readonly Expr[]): string[] =>
  partsIn(lines).flatMap((part) => (part.kind === 'ghost' ? [part.name] : []));

export const ghostsUpdatedBy = ({ body }: { readonly body: readonly Action[] }): string[] =>
  body.flatMap((action) => (action.kind === 'update' ? [action.ghost.name] : []));
