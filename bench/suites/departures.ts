// The labels from which kact departs on purpose. Each holds only for the verdict that it names.
import type { Verdict } from '../../src/base/result.ts';
import type { Suite } from './labels.ts';

export interface Departure {
  readonly verdict: Verdict;
  readonly why: string;
  /** Globs, as for `--only`. */
  readonly tests: readonly string[];
}

const KONTROL: readonly Departure[] = [
  {
    verdict: 'refuted',
    why: 'Kontrol gives an array one item unless a comment says otherwise',
    tests: ['test_dynamic_nested_struct_array', 'prove_fourfold_nested_struct'],
  },
  { verdict: 'refuted', why: 'it holds only within a bound on loops', tests: ['BMCBoundTest.*'] },
  {
    verdict: 'refuted',
    why: 'under forge the sender has used a nonce',
    tests: ['test_getNonce_unknownSymbolic'],
  },
  {
    verdict: 'vacuous',
    why: 'it assumes another sender than the one that calls it, and Kontrol passes that',
    tests: ['ExternalLibTest.*'],
  },
];

const HEVM: readonly Departure[] = [
  {
    verdict: 'refuted',
    why: 'it lies among the passing tests, but hevm fails it too',
    tests: ['prove_stuff', 'Loops.prove_loop', 'prove_only_deployed_force_addr'],
  },
  {
    verdict: 'refuted',
    why: 'it holds only if an address may be nothing but a deployed contract',
    tests: ['prove_only_deployed'],
  },
  {
    verdict: 'refuted',
    why: 'it expects hevm to fail on a symbolic address',
    tests: ['proveFail_deal_unknown_address'],
  },
  {
    verdict: 'vacuous',
    why: 'hevm calls it a failure that all runs revert',
    tests: ['prove_all_branches_revert'],
  },
  {
    verdict: 'proved',
    why: 'forge 1.7.1 blames the caller of a failed creation, and passes it',
    tests: ['prove_expectRevert_call_wrapping_create_wrong_reverter'],
  },
  {
    verdict: 'unknown',
    why: 'hevm expects no real counterexample: it times out, or needs the preimage of a hash',
    tests: ['prove_smtTimeout', 'prove_keccak_wrong'],
  },
  {
    verdict: 'unknown',
    why: "it expects hevm's own parser and its words for errors",
    tests: ['prove_envBool', 'prove_envBytes', 'prove_envInt', 'prove_envUint'],
  },
  {
    verdict: 'vacuous',
    why: "it expects hevm's own parser, which takes numbers that are too short",
    tests: ['prove_envAddress', 'prove_envBytes32'],
  },
];

export const DEPARTURES: Readonly<Record<Suite['peer'], readonly Departure[]>> = {
  Halmos: [],
  Kontrol: KONTROL,
  hevm: HEVM,
};
