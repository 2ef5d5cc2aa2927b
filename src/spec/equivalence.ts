// The goal that two contracts behave alike.
import type { Identifier } from '../base/span.ts';
import type { Expr } from './expression.ts';
import type { Goal } from './goal.ts';
import type { Module, Signature } from './protocol.ts';

/** One thing for each of the two contracts. */
export type Pair<T> = readonly [first: T, second: T];
export type Side = 0 | 1;

export const SIDES: Pair<Side> = [0, 1];

export const inOrder = <T>(side: Side, own: T, other: T): Pair<T> =>
  side === 0 ? [own, other] : [other, own];

export const otherSide = (side: Side): Side => (side === 0 ? 1 : 0);
export const forBoth = <T>(make: (side: Side) => T): Pair<T> => [make(0), make(1)];

/**
 * From related states, a call ends the same way whichever of the two contracts stands at the
 * address, and leaves related states. States are related if their variables of the same name agree
 * and the `relations` hold. In its lines, each contract's name is an account.
 */
export interface Equivalence extends Goal {
  readonly kind: 'equivalence';
  /** The first goal of each is a rule without statements, which names the contract and what it uses. */
  readonly sides: Pair<Module>;
  /** The calls that it speaks of. Absent for all calldata. */
  readonly entries?: readonly Signature[];
  /** The variables that get the arguments. */
  readonly parameters: readonly (string | undefined)[];
  /** Assumed of the call and its first state. `CALLER_ID` and `VCallValue` are variables too. */
  readonly premises: readonly Expr[];
  readonly relations: readonly Expr[];
  /** The second takes over the first's storage as it lies, so variables are related by place. */
  readonly isUpgrade: boolean;
}

/** The equivalence that says no more than which contracts it is about. */
export function plainEquivalence(name: string, contracts: Pair<Identifier>): Equivalence {
  const { span } = contracts[0];
  const moduleOf = (side: Side): Module => {
    const goal = { name, contract: contracts[side], span, restsOn: [] };
    const nothing = { accounts: [], variables: [], uses: [], behaviours: [], statements: [] };
    const goals = [{ kind: 'rule' as const, ...goal, ...nothing }];
    return { goals, ghosts: [], hooks: [], summaries: [] };
  };
  const lines = { parameters: [], premises: [], relations: [], restsOn: [], isUpgrade: false };
  const sides = forBoth(moduleOf);
  return { kind: 'equivalence', name, contract: contracts[0], span, sides, ...lines };
}
