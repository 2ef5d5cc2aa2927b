import type { Span } from '../../base/span.ts';
import type { Contract } from '../../contract/contract.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import type { Vocabulary } from './scope.ts';

/** What the specs of one project are read against. */
export interface SpecContext {
  readonly contracts: readonly Contract[];
  findContract(name: string, at: Span): Contract;
  readonly sources: SourceFinder;
  /** Set where the project chooses one. */
  readonly fork?: string;
  /** In a klab project, klab's implicit assumptions hold. */
  readonly isKlab: boolean;
  /** Set for the fork of klab that assumes that the listed keys of an account differ. */
  readonly assumesDistinctKeys: boolean;
  /** What the project's lemma files define. */
  readonly vocabularies: readonly Vocabulary[];
}
