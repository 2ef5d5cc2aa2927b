// The calls of a contract to itself that a proof has left to an induction.
import type { Contract } from '../../contract/contract.ts';
import type { InvariantPlan } from './plan.ts';

/** Calls with any calldata. Their ether has been credited, or is that of an outer call. */
export interface OwnCall {
  readonly account: string;
  readonly contract: Contract;
  /** A contract under proof. Without one it is any other account, as under `delegatecall`. */
  readonly sender: string | undefined;
  readonly hasValue: boolean;
  /** The invariants that were required before the call and assumed after it. */
  readonly assumed: readonly InvariantPlan[];
}

/**
 * What a proof owes for the own calls that it has skipped: that each function keeps the invariants
 * when it is called in that way. A wallet's `execute` adds one kind, sent by the wallet itself, and
 * the claims for it may add more. A proof that holds one of these is not done until all are shown.
 */
export class OwnCalls {
  private readonly kinds = new Map<string, OwnCall>();
  /** How many calls have been skipped, on all paths together. */
  skipped = 0;

  /** `assumed` are the invariants that the proof starts with. */
  constructor(readonly assumed: readonly InvariantPlan[]) {}

  note(call: OwnCall): void {
    const { account, contract, sender, hasValue, assumed } = call;
    this.skipped++;
    const key = [account, contract.id, sender, hasValue, ...assumed.map(({ name }) => name)].join();
    if (assumed.length > 0 && !this.kinds.has(key)) this.kinds.set(key, call);
  }

  /** It also gives those that are noted on the way. */
  owed(): Iterable<OwnCall> {
    return this.kinds.values();
  }
}
