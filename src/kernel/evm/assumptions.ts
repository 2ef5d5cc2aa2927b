// Why a fact may enter a path. No fact enters without one of these reasons, and docs/soundness.md
// explains each.
import type { Assumption } from '../../base/result.ts';
import type { Budget } from '../logic/budget.ts';

export type { Assumption };

/**
 * The fact is a part of the statement under proof, such as an `if` line, a type or a `vm.assume`.
 */
export const STATED = { kind: 'stated' } as const;

const provedBy = <By extends string>(by: By): { readonly kind: 'proved'; readonly by: By } => ({
  kind: 'proved',
  by,
});

export const PROVED = {
  /** It follows from what the path knows, or from the ranges of words. */
  consequence: provedBy('consequence'),
  /** It has just been required, so the proof fails if it does not hold. */
  goal: provedBy('goal'),
  /**
   * The runs in which it fails are covered by another path or claim, or the statement says nothing
   * of them.
   */
  case: provedBy('case'),
  /** It is the hypothesis of an induction whose base and step are required. */
  induction: provedBy('induction'),
  /** It is the conclusion of a claim that has been proved. */
  theorem: provedBy('theorem'),
  /**
   * The chain's own rules make it so: time does not go back, and an account with code is no
   * precompile.
   */
  protocol: provedBy('protocol'),
} as const;

/**
 * The fact only steers a search for a counterexample. An exploration that has used one proves
 * nothing.
 */
export const NARROWING = { kind: 'narrowing' } as const;

/**
 * A statement that no spec makes, and that kact tries to prove when a proof first needs it: that
 * arrays stay short, say.
 */
export interface SideGoal {
  readonly kind: 'side goal';
  readonly statement: string;
  /** A `brief` attempt has a small budget, and running out of it settles nothing. */
  attempt(
    budget: Budget,
    effort: 'brief' | 'full',
  ): { readonly restsOn: readonly Assumption[] } | { readonly obstacle: string };
}

export type Reason =
  | Assumption
  | SideGoal
  | typeof STATED
  | (typeof PROVED)[keyof typeof PROVED]
  | typeof NARROWING;

export const isAssumption = (reason: Reason): reason is Assumption =>
  reason.kind === 'asked' || reason.kind === 'standing';

export const asked = (tag: string, statement: string, subject?: string): Assumption => ({
  kind: 'asked',
  tag,
  ...(subject !== undefined && { subject }),
  statement,
});

const standing = (tag: string, statement: string): Assumption => ({
  kind: 'standing',
  tag,
  statement,
});

/** All the standing assumptions. Nothing else can make one. */
export const STANDING = {
  keccak: standing(
    'keccak',
    'Keccak is injective, and hashes lie at least 2^64 from each other, from 0 and from 2^256.',
  ),
  writes: standing('writes', 'No chain has the gas for 2^52 writes to one contract.'),
  literalSlot: (slot: bigint): Assumption => ({
    ...standing(
      'literal slot',
      `The literal slot 0x${slot.toString(16)} lies apart from the hashes on the path.`,
    ),
    subject: `0x${slot.toString(16)}`,
  }),
  addressSlot: standing(
    'address slot',
    'A slot that is an address lies apart from the hashes on the path.',
  ),
  signatures: standing(
    'signatures',
    'A signature that is valid for one digest is not valid, from the same signer, for another.',
  ),
  newAddress: standing(
    'new address',
    'A created address, being a hash, is not zero, no precompile, and none that was made in another way.',
  ),
  keys: standing(
    'keys',
    'Different private keys have different addresses, and none has a small one or that of a created contract.',
  ),
  ether: standing('ether', 'All ether together fits in a word.'),
  calldata: standing('calldata', 'No call has the gas for 2^32 bytes of data.'),
  gas: standing('gas', 'Where a call is claimed to succeed, its caller gives it enough gas.'),
  depth: standing(
    'depth',
    'Where a call is claimed to succeed, its caller leaves it enough call depth.',
  ),
} as const;

/** Each assumption once, in the order in which results list them. */
export function distinctAssumptions(assumptions: Iterable<Assumption>): Assumption[] {
  const byStatement = new Map(
    [...assumptions].map((assumption) => [assumption.statement, assumption]),
  );
  return [...byStatement.keys()].sort().map((statement) => byStatement.get(statement)!);
}

/** What the assumptions with one tag are about. */
export const subjectsOf = (tag: string, assumptions: readonly Assumption[]): string[] =>
  assumptions.flatMap((assumption) => (assumption.tag === tag ? (assumption.subject ?? []) : []));
