// A behaviour with its contract at hand, and what follows from its form alone.
import type { Contract } from '../../contract/contract.ts';
import type { Behaviour } from '../../spec/behaviour.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { claimStem } from '../../spec/goal.ts';

export interface LinkedBehaviour extends Omit<Behaviour, 'contract'> {
  readonly contract: Contract;
  /** The length of the longest chain of behaviours that it applies. */
  readonly level?: number;
}

export const linkBehaviour = (behaviour: Behaviour, context: Context): LinkedBehaviour => ({
  ...behaviour,
  contract: contractNamed(behaviour.contract, context),
});

export function claimNames(behaviour: LinkedBehaviour): string[] {
  const { kind, conditions } = behaviour;
  const cases = [
    ...(kind === 'behaviour' ? ['pass'] : []),
    ...(conditions || kind === 'failure' ? ['fail'] : []),
  ];
  return cases.map((name) => `${claimStem(behaviour)}_${name}`);
}
