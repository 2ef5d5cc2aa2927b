import type { Identifier, Span } from '../base/span.ts';
import type { Contract } from '../contract/contract.ts';
import { SourceFinder } from '../contract/source-finder.ts';
import type { Claim, Outcome, ProofSettings } from '../kernel/proof/index.ts';
import type { DefinedFunctions } from './evaluate.ts';

/** What the goals of one project are proved against. */
export interface Context {
  readonly contracts: readonly Contract[];
  findContract(name: string, at: Span): Contract;
  readonly sources: SourceFinder;
  /** Set where the project chooses one. */
  readonly fork?: string;
  readonly functions?: DefinedFunctions;
  /** Proves a claim of a side goal, in the middle of the proof that needs it. */
  proveSideClaim(claim: Claim, settings: ProofSettings): Outcome;
}

export const contractNamed = ({ name, span }: Identifier, context: Context): Contract =>
  context.findContract(name, span);
