// An equivalence with its contracts at hand.
import type { AbiFunction, Contract, Parameter } from '../../contract/contract.ts';
import type { Int, Node } from '../../kernel/term/index.ts';
import type { Equivalence, Pair } from '../../spec/equivalence.ts';
import type { Setting } from '../protocol/state.ts';

export const SPACES = ['storage', 'transient'] as const;
export type Space = (typeof SPACES)[number];

/** The calls of one function, all calldata that selects none, or the creation. */
export interface Entry {
  readonly name: string;
  readonly abi?: AbiFunction;
}

/** A number that each contract reads from a slot of its own, as terms over the keys and its storage. */
export interface Getter {
  readonly statement: string;
  readonly keys: readonly Node[];
  readonly results: Pair<Int>;
}

export interface LinkedEquivalence extends Omit<Equivalence, 'sides' | 'entries'> {
  readonly names: Pair<string>;
  /** Behind a proxy, the implementations. */
  readonly contracts: Pair<Contract>;
  readonly settings: Pair<Setting>;
  /** Those of either contract. */
  readonly functions: readonly AbiFunction[];
  readonly entries: readonly Entry[];
  /** These relate the two states as well. */
  readonly getters: readonly Getter[];
  /** Set to ask whether anything else differs. */
  readonly ignoresRevertData?: boolean;
  /** Set for the very same storage in both, which is not taken to match. */
  readonly sharesStorage?: boolean;
  /** Whether it leaves out some calls or states. */
  readonly isNarrowed: boolean;
}

/** Absent for the calldata that selects no function. */
export const inputsOf = (
  { name, abi }: Entry,
  { contracts }: LinkedEquivalence,
): readonly Parameter[] | undefined =>
  name === 'constructor' ? contracts[0].abi.constructorInputs : abi?.inputs;
