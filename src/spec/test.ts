// The goal whose steps are themselves code: a test contract in the world that a test runner gives it.
import type { Range } from '../kernel/term/index.ts';
import type { Expr, Variable } from './expression.ts';
import type { Goal } from './goal.ts';
import type { Signature } from './protocol.ts';

/** The panics that count as failures beside that of `assert`. */
export type PanicCodes = readonly bigint[] | 'all';

/** Whose rules a test runs under, and the settings of forge that change them. */
export interface TestRules {
  /** False for tests of Halmos and Kontrol, which have none of forge's limits and quirks. */
  readonly followsForge: boolean;
  readonly isKontrol: boolean;
  readonly allowsInternalExpectRevert: boolean;
  /** Otherwise a failed `vm.assert*` only notes the failure. */
  readonly assertionsRevert: boolean;
  /** Each call that the test makes is a transaction. */
  readonly isolatesCalls: boolean;
  readonly createsThroughFactory: boolean;
  /** `getCode` takes a name for the path of a file in forge's output. */
  readonly hasUncheckedArtifacts?: boolean;
  /** Those that addresses have before the test gives any. */
  readonly labels?: readonly { readonly address: bigint; readonly label: string }[];
  /** A `failed()` that returns true fails the test. */
  readonly asksFailed: boolean;
  /** It is asked as forge asks it, whether or not the contract declares one. */
  readonly hasLegacyAssertions?: boolean;
  /** Why the test cannot be run as its tool would run it. */
  readonly obstacle?: string;
  readonly gasLimit: bigint;
  /** In bytes. */
  readonly memoryLimit: bigint;
  readonly maxCodeSize?: number;
}

export interface TestSettings extends TestRules {
  /** With a range, the test is claimed for every value in it. */
  readonly timestamp: bigint | Range;
  readonly number: bigint | Range;
  readonly chainId: bigint;
  readonly coinbase: bigint;
  readonly prevRandao: bigint;
  readonly gasPrice: bigint;
  readonly baseFee: bigint;
  readonly blobBaseFee: bigint;
  /** Who deploys the test contract and calls its tests. */
  readonly sender: bigint;
  /** Of the sender and of the test contract. */
  readonly balance: bigint;
  /** By default the compiler's target. */
  readonly fork?: string;
  readonly panicCodes?: PanicCodes;
  /**
   * What differs in the constructor and `setUp`, which a comment on a test function does not reach.
   */
  readonly inSetUp?: Partial<TestSettings>;
}

/** Whatever the configuration says, forge calls `setUp` and invariants from this account. */
export const DEFAULT_SENDER = 0x1804c8ab1f12e6bbf3894d4083f33e07309d1f38n;

/** What comes before a test, which the tests of a contract share: its deployment, and some calls. */
export interface SetUp {
  /** The `id` of the test contract, since several may have one name. */
  readonly contractId: string;
  readonly settings: TestSettings;
  /** It is called with any arguments. */
  readonly function?: Signature;
  /** It lists, for a test's selector, further calls to make. */
  readonly listing?: Signature;
}

/**
 * Deploy, set up, take any arguments that meet the assumptions, and call the test: no assertion in
 * its code may fail.
 */
export interface TestGoal extends Omit<Goal, 'contract'> {
  readonly kind: 'test';
  readonly setUp: SetUp;
  readonly function: Signature;
  /** Its arguments. */
  readonly variables: readonly Variable[];
  readonly assumptions: readonly Expr[];
  /** forge's rule, under which any revert is a failure. Under Halmos's only an assertion is. */
  readonly failsOnRevert: boolean;
  /** Every run must fail instead. */
  readonly mustFail: boolean;
}
