// What a proof comes to. All of it is plain data, as `--json` prints it.
import type { Location } from './span.ts';

export type Verdict = 'proved' | 'passed' | 'refuted' | 'vacuous' | 'bounded' | 'unknown';

/**
 * Something that a result rests on and that kact has not proved, so the result lists it. The user
 * has `asked` for it, as with a trusted summary, or it is one of the few `standing` ones that
 * nobody can make false on a real chain.
 */
export interface Assumption {
  readonly kind: 'asked' | 'standing';
  /** What programs tell assumptions apart by. */
  readonly tag: string;
  /** What it is about, where one tag has many instances: a summary's name, or a slot. */
  readonly subject?: string;
  readonly statement: string;
}

export interface NamedValue {
  readonly name: string;
  readonly value: string;
}

export interface Explanation {
  readonly expected?: string;
  readonly actual?: string;
  /** What a behaviour that fails in this way has left out, if the code is right. */
  readonly lacks?: 'condition' | 'change' | 'result';
  /** Where the code goes wrong. */
  readonly source?: Location;
  /** The calls that lead there, innermost first. */
  readonly callers?: readonly Location[];
  /** Where other functions have made the values that it works on, the latest first. */
  readonly origins?: readonly Location[];
}

export interface ShownCall {
  /** As the user would write it: `Token.transfer(0x..., 5)`. */
  readonly call: string;
  readonly sender: string;
  readonly value: string;
  /**
   * Set where the call breaks the statement only with this little gas, or this deep in a stack of
   * calls.
   */
  readonly gas?: string;
  readonly depth?: string;
  /** The slots and accounts that it has to find warm. */
  warm?: string[];
  outcome?: string;
}

export interface Counterexample {
  /** Variables, the environment and the storage by name, before the first call. */
  readonly state: NamedValue[];
  readonly calls: ShownCall[];
  /** What the code does that was built for each unknown callee. */
  readonly callees: string[];
  failure?: Explanation & { readonly statement: string; readonly location?: Location };
}

/** A counterexample as Solidity, or why it could not be written so. */
export interface FoundryTest {
  readonly contract: string;
  readonly text?: string;
  readonly obstacle?: string;
}

export interface OpenGoal {
  readonly reason: string;
  /** The spec line, and the place in the code. */
  readonly location?: Location;
  readonly source?: Location;
  readonly goal?: string;
  /** The path's conditions that bear on the goal. */
  readonly given?: readonly string[];
  /** A rule that would close the goal if it were true, to start a lemma from. */
  readonly lemma?: string;
  /** What to do about it, where the obstacle is known. */
  readonly advice?: string;
  /** Set for a path that was stopped at a bound which the user has asked for. */
  readonly isAsked?: true;
}

/** What a contract's behaviours leave unsaid. */
export interface Coverage {
  readonly contract: string;
  /** Signatures. */
  readonly functionsWithoutBehaviour: readonly string[];
  /**
   * Functions with inputs that meet the `if` lines of none of their behaviours, or for which that
   * could not be told.
   */
  readonly uncoveredInputs: readonly {
    readonly function: string;
    readonly example?: Counterexample;
  }[];
  /**
   * The verdict on klab's claim that calldata with no known selector reverts. Absent for a contract
   * with a fallback.
   */
  readonly unknownSelectorsRevert?: {
    readonly verdict: Verdict;
    readonly example?: Counterexample;
  };
}

export interface ActionCounts {
  readonly name: string;
  /** Those that reverted included, and those that broke an assumption not. */
  readonly calls: number;
  readonly reverts: number;
  readonly discards: number;
}

/** What fuzzing did. */
export interface CampaignReport {
  readonly seed: string;
  readonly runs: number;
  /** How many further runs began with inputs from the solver. */
  readonly solvedInputs: number;
  /** How many ways of conditional jumps were taken. */
  readonly branches: number;
  readonly actions: readonly ActionCounts[];
}

/** One claim among those of a result, such as that a function keeps an invariant. */
export interface PartResult {
  readonly name: string;
  readonly verdict: Verdict;
  /** In seconds. */
  readonly time: number;
  readonly reason?: string;
  /** Where in the code its proof stopped. */
  readonly source?: Location;
}

export interface ComparedFunction {
  /** Its signature, `constructor`, or `fallback` for all calldata that selects no function. */
  readonly name: string;
  readonly verdict: Verdict;
  readonly reason?: string;
  readonly counterexample?: Counterexample;
  /** What one call that succeeds costs in each contract. */
  readonly gas?: readonly [first: number, second: number];
  /** Set for one that is refuted, and proved to be the same in all but the data of its reverts. */
  readonly isOnlyRevertData?: true;
}

/** What an equivalence has found, function by function. */
export interface Comparison {
  readonly contracts: readonly [first: string, second: string];
  /** The result's own `build` is the first contract's. */
  readonly secondBuild: BuildIdentity;
  /** An upgrade leaves it in place. */
  readonly storage: 'by name' | 'by slot' | 'in place';
  /** The variables that were matched by name and do not lie alike. */
  readonly moved: readonly string[];
  /** What else ties their states together. */
  readonly relations: readonly string[];
  /** The variables that only one of them has. */
  readonly unmatched: readonly string[];
  readonly functions: readonly ComparedFunction[];
}

/** All that an outcome or a result says beside its verdict. */
export interface Details {
  /** For any verdict but `proved`, `passed` and `refuted`. */
  readonly reason?: string;
  readonly open?: readonly OpenGoal[];
  readonly counterexample?: Counterexample;
  /**
   * For an invariant that is not inductive: a call that breaks it, from a state that may be out of
   * reach.
   */
  readonly step?: Counterexample;
  /** Those that were checked before the time ran out. */
  readonly parts?: readonly PartResult[];
  /** An invariant that kact has found and proved for the sake of this result, in Act. */
  readonly support?: string;
  /** A behaviour's `if` lines. It says nothing of calls that break one. */
  readonly conditions?: readonly string[];
  /** For a refuted behaviour: sections of Act with which it has been proved. */
  readonly mend?: string;
  /** Set where it is `bounded` only by a bound that the user has asked for, and so counts as holding. */
  readonly isBoundAsked?: boolean;
  /** The assumptions that were used. */
  readonly restsOn: readonly Assumption[];
  /** For a test: the values that it starts with, where a behaviour would have any. */
  readonly environment?: readonly NamedValue[];
  readonly foundryTest?: FoundryTest;
  readonly campaign?: CampaignReport;
  readonly lemmas: readonly string[];
  readonly trustedLemmas: readonly string[];
  /** The project's lemmas that this result did not use, and those that none may use. */
  readonly unusedLemmas?: readonly string[];
  readonly unusableLemmas?: readonly { readonly name: string; readonly reason: string }[];
  readonly trustedSummaries?: readonly string[];
  /** The proved claims that were applied. */
  readonly applied?: readonly string[];
  /**
   * From `kact gas`: the cost, given only once the behaviour has been proved with it as its `gas`
   * section.
   */
  readonly gas?: string;
  /** From `kact infer`: a function's behaviours, each proved, and comments on what has none. */
  readonly draft?: string;
  readonly coverage?: Coverage;
  readonly comparison?: Comparison;
  readonly paths: number;
}

/** The parts of an outcome that has explored nothing. */
export const UNEXPLORED = { restsOn: [], lemmas: [], trustedLemmas: [], paths: 0 } as const;

/** Names as outcomes list them. */
export const listed = (names: Iterable<string>): string[] => [...new Set(names)].sort();

/** The code that a result is about. */
export interface BuildIdentity {
  /** `path/File.sol:Name`. */
  readonly contract: string;
  /**
   * The Keccak hash of the runtime code, with zeros for immutables and for libraries that are not
   * linked.
   */
  readonly codeHash: string;
  /** As in `solc 0.8.24`. This and the settings are absent where the code came without them. */
  readonly compiler?: string;
  /** Those of solc's settings that bear on code, but for the remappings. */
  readonly settings?: {
    readonly optimizer?: {
      readonly enabled?: boolean;
      readonly runs?: number;
      readonly details?: unknown;
    };
    readonly [other: string]: unknown;
  };
  /** The rules of the EVM that it was run under. */
  readonly fork: string;
  readonly proxy?: BuildIdentity;
}

export interface Result extends Details {
  readonly name: string;
  /** Its project's folder within PATH, where that holds several projects. */
  readonly package?: string;
  readonly verdict: Verdict;
  readonly kind:
    | 'behaviour'
    | 'failure'
    | 'invariant'
    | 'property'
    | 'equivalence'
    | 'summary'
    | 'lemma'
    | 'test'
    | 'coverage';
  readonly location?: Location;
  /** Absent for a lemma, and for an act that cannot be read. */
  readonly build?: BuildIdentity;
  /** The names of the claims that it was lowered to. */
  readonly claims: readonly string[];
  /** The statements of `restsOn`. */
  readonly assumptions: readonly string[];
  /** In seconds. */
  readonly time: number;
  /** The seconds of work that were counted for it, which do not depend on the machine. */
  readonly work: number;
  /** Set when an earlier run found it, in that `time`. */
  readonly cached?: true;
}

/** A mutant is `undecided` when no spec is refuted and one is no longer proved. */
export type Fate = 'caught' | 'missed' | 'undecided' | 'same code' | 'equivalent' | 'invalid';

export interface MutantReport {
  readonly fate: Fate;
  readonly location: Location;
  readonly original: string;
  readonly replacement: string;
  readonly operator: string;
  /** `Contract.function`. */
  readonly within: string;
  /** The spec that caught it, or that was left undecided, and why. */
  readonly spec?: string;
  readonly reason?: string;
  readonly counterexample?: Counterexample;
}

/** Whether it is proved, or bounded only as the user asked. */
export const holds = ({ verdict, isBoundAsked }: Result): boolean =>
  verdict === 'proved' || isBoundAsked === true;
