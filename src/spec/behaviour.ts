// The goal that says all that one call does.
import type { Identifier, Span } from '../base/span.ts';
import type { AbiError, AbiEvent, AbiFunction, AbiType, Parameter } from '../contract/contract.ts';
import type { Binder, Expr, ExprOf, Local } from './expression.ts';
import type { Goal } from './goal.ts';

export interface EntryPoint {
  readonly kind: 'function' | 'constructor' | 'fallback' | 'receive' | 'fragment';
  /** Each name is a variable. */
  readonly inputs: readonly Parameter[];
  readonly abi?: AbiFunction;
}

export interface Line {
  readonly holds: Expr;
  /** In the user's words. */
  readonly text: string;
  /** Set where the language adds it to every spec, so that it is no case that the user chose. */
  readonly isConvention?: boolean;
}

/** Accepts any value of its type, and gives it to the variable of its name. */
export interface Open {
  readonly kind: 'open';
  readonly name?: string;
  readonly type?: AbiType;
  readonly span: Span;
}

/** What a value must be. */
export type Expected = Expr | Open;

/** What becomes of a place in storage, or of a balance. */
export interface Change {
  /** With some, it speaks of many places at once. */
  readonly binders: readonly Binder[];
  /** A place in an account's state, or an `account` node for its balance. */
  readonly place: Expr;
  readonly account: string;
  /** The premises cover it, but for many places, where it is open. */
  readonly before: Expected;
  /** Absent if it stays as it is. */
  readonly after?: Expected;
  readonly span: Span;
}

export const isBalance = (change: Change): change is Change & { place: ExprOf<'account'> } =>
  change.place.kind === 'account';

export interface Emission {
  /** It is emitted where all of them hold. */
  readonly conditions: readonly Expr[];
  readonly account: string;
  /** Events of one signature that differ in their number of topics. The log may be any of them. */
  readonly events: readonly AbiEvent[];
  readonly args: readonly Expected[];
  readonly span: Span;
}

export const topicCountOf = ({ topic, inputs }: AbiEvent): number =>
  (topic === undefined ? 0 : 1) + inputs.filter(({ indexed }) => indexed).length;

export interface RevertReason {
  readonly condition?: Expr;
  /** Absent for a revert with no data. */
  readonly error?: AbiError;
  readonly args: readonly Expected[];
  readonly span: Span;
}

export type Cost = { readonly span: Span } & (
  | { readonly kind: 'exact' | 'atMost'; readonly cost: Expr }
  /** What remains of `VGas`. */
  | { readonly kind: 'left'; readonly left: Expected }
);

/** Numbers that go down in each round, compared from the first on. */
export interface Measure {
  readonly items: readonly Expr[];
  readonly span: Span;
}

/** Its lines are read at the head of the loop, and in them `OLD` is where the loop began. */
export interface LoopInvariant {
  readonly code: Uint8Array;
  readonly contract: Identifier;
  readonly head: number;
  readonly lines: readonly Expr[];
  readonly measure?: Measure;
  /** Names for the items of the stack, for the goals that are shown. */
  readonly locals: readonly Pick<Local, 'name' | 'depth'>[];
  readonly span: Span;
}

/** Items stand top first. */
export interface StackChange {
  readonly before: readonly Expected[];
  readonly after: readonly Expected[];
  readonly isUnchanged: boolean;
  /** The variable for all that lies below the items. Absent if nothing does. */
  readonly rest?: string;
  /** Whether the behaviour's own conditions limit the length of that rest. */
  readonly limitsDepth: boolean;
  readonly span: Span;
}

/** A stretch of code that starts in the middle of a call. */
export interface Fragment {
  readonly start: number;
  /** The pc at which it ends, or else the stack words of the function that it returns from. */
  readonly end: number | { readonly takes: number; readonly gives: number };
  /** Absent where the arguments and the results say it all. */
  readonly stack?: StackChange;
  /** Whether it takes any memory and keeps all of it. Otherwise it uses memory as Solidity does. */
  readonly keepsAllMemory: boolean;
  /** Whether the stack's items are taken to be words, and arguments to have no unused bits set. */
  readonly assumesCleanWords: boolean;
  readonly span: Span;
}

/**
 * The premise that narrows a behaviour to the one encoding that the ABI prescribes, with nothing
 * after it.
 */
export const CANONICAL_CALLDATA = '#canonicalCalldata';

/** Which calls a behaviour covers, beyond what its premises say. */
export interface Circumstances {
  /** `named` is `VGas`. With `any`, only the claim that the call succeeds assumes `enough`. */
  readonly gas: 'named' | 'enough' | 'any';
  /** The same for `VCallDepth`. A `ranged` one is anything up to the limit, even if not named. */
  readonly depth: 'named' | 'ranged' | 'any';
  readonly calldata: 'any encoding' | 'canonical' | 'canonical, with any tail';
  readonly mayBeStatic: boolean;
  /** Whether it covers only calls that start with nothing warm. */
  readonly startsCold: boolean;
  readonly accountsDiffer: boolean;
}

/**
 * The contract of one call: assume the premises, make the call, assert that it succeeds exactly
 * where the conditions hold and then does what is listed, and that all else is unchanged. Every
 * expression reads the state before the call, and a value after it is named by an `Open`. The parts
 * are kept apart, and not run together as statements, because a proved behaviour is also read the
 * other way: at a call site its premises are shown and its changes are written.
 */
export interface Behaviour extends Goal {
  /** A `failure` claims only that the call fails where the conditions do, or always. */
  readonly kind: 'behaviour' | 'failure';
  readonly entryPoint: EntryPoint;
  readonly fragment?: Fragment;
  readonly circumstances: Circumstances;
  /** Set for one case of a larger statement, which needs no witness of its own. */
  readonly mayBeVacuous?: boolean;
  /** It is claimed for all their values. One without a type is any integer. */
  readonly variables: readonly {
    readonly name: string;
    readonly type?: AbiType;
    readonly stackItem?: number;
  }[];
  readonly accounts: readonly {
    readonly name: string;
    readonly address: Expr;
    /** Absent if it holds no code. */
    readonly contract?: Identifier;
    /** Set if the call creates it. */
    readonly isNew: boolean;
  }[];
  readonly premises: readonly Line[];
  /** Absent if it says nothing of when the call fails. */
  readonly conditions?: readonly Line[];
  readonly changes: readonly Change[];
  /** Values to be encoded, or the bytes themselves. Absent if the call returns nothing. */
  readonly returns?:
    | {
        readonly items: readonly Expected[];
        readonly types: readonly Parameter[];
        readonly span: Span;
      }
    | Expr;
  /** Absent when logs are free. */
  readonly emits?: { readonly events: readonly Emission[]; readonly span: Span };
  readonly gas?: Cost;
  readonly ensures: readonly Expr[];
  /** The first whose condition holds says why a call fails. */
  readonly reverts: readonly RevertReason[];
  readonly loops: readonly LoopInvariant[];
  /** What goes down each time that a fragment is applied to itself. */
  readonly measure?: Measure;
  /** The definitions by which terms are shown, and the names that a counterexample lists. */
  readonly labels: readonly ExprOf<'definition'>[];
  readonly shown: readonly {
    readonly name: string;
    readonly value: Expr;
    readonly type?: AbiType;
  }[];
}

/** The variables that get a value when the call has succeeded. */
export function finalsOf({
  changes,
  returns,
  fragment,
  gas,
}: Omit<Behaviour, 'contract'>): string[] {
  const results = [
    ...changes.map(({ after }) => after),
    ...(returns && 'items' in returns ? returns.items : []),
    ...(fragment?.stack?.after ?? []),
    gas?.kind === 'left' ? gas.left : undefined,
  ];
  return results.flatMap((result) => (result?.kind === 'open' ? (result.name ?? []) : []));
}

/** The lists of a behaviour that assumes nothing and lists no effect. */
export const NOTHING_SAID = {
  variables: [],
  accounts: [],
  premises: [],
  changes: [],
  ensures: [],
  reverts: [],
  loops: [],
  labels: [],
  shown: [],
} as const;
