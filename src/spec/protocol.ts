// The goals that speak of many calls, and what stands beside the code in their proofs.
import type { Identifier, Span } from '../base/span.ts';
import type { AbiFunction, AbiType, Parameter, ValueType } from '../contract/contract.ts';
import type { Range } from '../kernel/term/index.ts';
import type { LoopInvariant } from './behaviour.ts';
import {
  type Binder,
  type BlockName,
  type Expr,
  type ExprOf,
  type Local,
  partsIn,
  type Variable,
} from './expression.ts';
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
  /** The variable that gets its `selector`, `sender`, `value`, `calldata` and `args`, which are words. */
  readonly message?: string;
  readonly results: readonly Identifier[];
  readonly span: Span;
}

/**
 * A bare message in an environment of its own. Unlike a `call` it begins no transaction, anyone may
 * send it, and the calls that it makes go as the handlers of its script say.
 */
export interface SendStatement {
  readonly kind: 'send';
  /** Tells the values that it leaves open from those of other messages. */
  readonly label: string;
  readonly account: string;
  readonly callee:
    /** `tail` is bytes that follow the arguments. */
    | {
        readonly kind: 'function';
        readonly signature: Signature;
        readonly args: readonly Expr[];
        readonly tail?: Expr;
      }
    /** Any calldata of the entry. Messages with one `name` have the same. */
    | { readonly kind: 'any'; readonly signature: Signature; readonly name: string }
    | { readonly kind: 'constructor' };
  /** Set where the function is declared to change nothing. */
  readonly isView: boolean;
  /** By default anyone sends nothing, in any block. */
  readonly sender?: Expr;
  readonly value?: Expr;
  readonly block: Partial<Record<BlockName, Expr>>;
  /** The variable that gets whether it succeeded. Without one, the runs that revert are dropped. */
  readonly success?: string;
  readonly results: readonly string[];
  readonly span: Span;
}

/** What can be done in the middle of a call. */
export type Action = { readonly span: Span } & (
  | { readonly kind: 'assume'; readonly condition: Expr }
  /** The keys that are variables of `everywhere` stand for all their values at once. */
  | {
      readonly kind: 'update';
      readonly ghost: ExprOf<'ghost'>;
      readonly value: Expr;
      readonly everywhere?: readonly Binder[];
    }
);

export type Statement =
  | CallStatement
  | SendStatement
  | Action
  | ({ readonly span: Span } & (
      | { readonly kind: 'assert'; readonly condition: Expr; readonly message?: string }
      /**
       * Some run must get here and meet the condition. It limits no other claim, but for the later
       * covers, and not even those if it is independent.
       */
      | { readonly kind: 'cover'; readonly condition: Expr; readonly isIndependent?: boolean }
      | { readonly kind: 'let'; readonly name: string; readonly value: Expr }
      /** Any value of the type, or any integer. Statements with one `name` give the same. */
      | { readonly kind: 'havoc'; readonly name: string; readonly type?: AbiType }
      | { readonly kind: 'havocGhost'; readonly name: string; readonly label: string }
      /**
       * Forgets the storage of the account at the address, or the storage and ether of all others,
       * or with no address those of all.
       */
      | {
          readonly kind: 'havocState';
          readonly label: string;
          readonly only?: Expr;
          readonly except?: Expr;
        }
      | { readonly kind: 'store'; readonly place: Expr; readonly value: Expr }
      | { readonly kind: 'clear'; readonly account: string; readonly space: Space }
      | {
          readonly kind: 'if';
          readonly condition: Expr;
          readonly ifTrue: readonly Statement[];
          readonly ifFalse: readonly Statement[];
        }
      /** An `exit` with its label, anywhere in the body, goes on after the block. */
      | { readonly kind: 'block'; readonly label: string; readonly body: readonly Statement[] }
      | { readonly kind: 'exit'; readonly label: string }
      /** Runs the body in a snapshot, and comes back to the present state. */
      | { readonly kind: 'within'; readonly state: string; readonly body: readonly Statement[] }
      /** Ends a handler. The call returns the values or any bytes, reverts, or runs its real code. */
      | {
          readonly kind: 'answer';
          readonly outcome: 'return' | 'revert' | 'run';
          readonly values?: readonly { readonly type: AbiType; readonly value: Expr }[];
        }
      /** It stands for what the language has and kact lacks. No run may get here. */
      | { readonly kind: 'unsupported'; readonly reason: string }
      /** Moves on to a later block, by any time if `seconds` is absent. */
      | { readonly kind: 'wait'; readonly seconds?: Expr }
      | { readonly kind: 'snapshot' | 'restore'; readonly name: string }
      /** What follows is proved from the assertions so far, without running the calls so far. */
      | { readonly kind: 'forget' }
    ));

export type StatementOf<K extends Statement['kind']> = Statement & { readonly kind: K };

export type Space = 'storage' | 'transient';

/** The statements and all within them, in the order of their text. */
export const statementsIn = (statements: readonly Statement[]): Statement[] =>
  statements.flatMap((step) => [
    step,
    ...statementsIn(
      step.kind === 'if' ? [...step.ifTrue, ...step.ifFalse] : 'body' in step ? step.body : [],
    ),
  ]);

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
  /** Their lines have the goal's variables, and read the state at the head of the loop. */
  readonly loops?: readonly LoopInvariant[];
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
  /** Its values. By default they are all integers. */
  readonly range?: Range;
  /** Set where neither a revert nor a `restore` takes its updates back. */
  readonly isPersistent?: boolean;
  /** In a script, whether no trigger or handler updates it, so that a loop keeps its value. */
  readonly isSteady?: boolean;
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
  | {
      readonly kind: 'internal';
      readonly start: number;
      /** Where each input lies when the function begins. */
      readonly parameters: readonly Pick<Local, 'words' | 'type' | 'location'>[];
      readonly outputs: readonly Parameter[];
    };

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

export function expressionsIn(step: Statement): Expr[] {
  switch (step.kind) {
    case 'assume':
    case 'assert':
    case 'cover':
    case 'if':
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
    case 'send': {
      const { callee, sender, value, block } = step;
      const args = callee.kind === 'function' ? [...callee.args, callee.tail ?? []].flat() : [];
      return [...args, sender ?? [], value ?? [], Object.values(block)].flat();
    }
    case 'store':
      return [step.place, step.value];
    case 'havocState':
      return [step.only ?? [], step.except ?? []].flat();
    case 'answer':
      return (step.values ?? []).map(({ value }) => value);
    default:
      return [];
  }
}

type Lines = Pick<RuleGoal, 'kind' | 'statements'> | Omit<Invariant, keyof ProtocolGoal>;

export function linesOf(goal: Lines): Expr[] {
  if (goal.kind === 'rule') return statementsIn(goal.statements).flatMap(expressionsIn);
  const ofCalls = goal.callAssumptions.flatMap(({ lines }) => lines);
  return [...goal.holds, ...(goal.duringCalls ?? []), ...goal.assumptions, ...ofCalls];
}

export const ghostsIn = (lines: readonly Expr[]): string[] =>
  partsIn(lines).flatMap((part) => (part.kind === 'ghost' ? [part.name] : []));

export const ghostsUpdatedBy = ({ body }: { readonly body: readonly Action[] }): string[] =>
  body.flatMap((action) => (action.kind === 'update' ? [action.ghost.name] : []));
