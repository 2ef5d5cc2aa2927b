// The labels from which kact departs on purpose. Each holds only for the verdict that it names.
import type { Verdict } from '../../src/base/result.ts';
import type { Suite } from './labels.ts';

export interface Departure {
  readonly verdict: Verdict;
  readonly why: string;
  /** Globs, as for `--only`. */
  readonly tests: readonly string[];
}

const HALMOS: readonly Departure[] = [
  {
    verdict: 'refuted',
    why: 'it holds only within a bound on loops',
    tests: ['NatspecTest*.check_Loop?'],
  },
  {
    verdict: 'refuted',
    why: "Halmos leaves out forge's own accounts and the precompiles, or gives them other code or ether",
    tests: [
      'ExtcodehashTest.*',
      'UnknownCallTest.*',
      'SendTest.*',
      'SymbolicCallTest.*',
      'check_initial_balance',
    ],
  },
  { verdict: 'refuted', why: 'Halmos has another gas limit than forge', tests: ['check_gaslimit'] },
  {
    verdict: 'refuted',
    why: 'Halmos keeps each balance below 2^128',
    tests: ['check_implicit_transfer_over_max_eth'],
  },
  { verdict: 'refuted', why: 'under forge a prank outlasts `setUp`', tests: ['PrankSetUpTest.*'] },
  {
    verdict: 'refuted',
    why: 'Halmos passes a Panic(1) that is symbolic or not listed, and the INVALID of an old `assert`',
    tests: ['check_symbolic_revert', 'PanicTest.*_pass', 'OldCompilerTest.check_assert'],
  },
  {
    verdict: 'refuted',
    why: 'it takes `v ^ 1` for the other of 27 and 28',
    tests: ['check_ecrecover_explicitMalleability'],
  },
  {
    verdict: 'refuted',
    why: 'in arbitrary storage an array may be long enough to reach other slots',
    tests: ['ListTest.check_add', 'check_addArr1'],
  },
  {
    verdict: 'unknown',
    why: 'in arbitrary storage an array may reach other slots, but only by a hash that is not found',
    tests: ['check_addArr2', 'check_addMap1Arr1'],
  },
  {
    verdict: 'refuted',
    why: "it reads the bits of Halmos's own ids for snapshots",
    tests: ['SnapshotTest.*'],
  },
  {
    verdict: 'unknown',
    why: "it reads the bits of Halmos's own ids for snapshots",
    tests: ['SnapshotTest.*'],
  },
  {
    verdict: 'unknown',
    why: 'Halmos takes 160 bits of a hash to be injective, and a collision of 128 bits to be at hand',
    tests: [
      'check_address_collision_pass',
      'check_uint160_collision_pass',
      'check_uint128_collision_fail',
    ],
  },
  {
    verdict: 'unknown',
    why: "digests that differ by the curve's order have one signature",
    tests: ['check_vmsign_noDigestCollision'],
  },
  {
    verdict: 'unknown',
    why: "no run of it fits forge's gas, which Halmos does not count",
    tests: ['ContextTest.check_returndata'],
  },
  {
    verdict: 'vacuous',
    why: 'no gas pays for its memory',
    tests: ['check_megaMem_call_out_len_ok'],
  },
  {
    verdict: 'vacuous',
    why: 'its second CREATE2 always collides',
    tests: ['check_create2_collision_alias'],
  },
  {
    verdict: 'proved',
    why: "Halmos's counterexample is not real: it does not know this hash, or what ecrecover gives",
    tests: ['check_keccak_slot_2_fail', 'check_ecrecover_concrete_args'],
  },
  {
    verdict: 'proved',
    why: 'Halmos takes the key of any address to be at hand',
    tests: ['check_vmaddr_canFindKeyForAddr_concrete'],
  },
];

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
  Halmos: HALMOS,
  Kontrol: KONTROL,
  hevm: HEVM,
};
