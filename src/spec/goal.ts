// What the things in a module have in common.
import type { Identifier, Span } from '../base/span.ts';
import type { Assumption } from '../kernel/evm/index.ts';

export interface Titled {
  /** As results and other goals name it: `Token.transfer`. */
  readonly name: string;
  readonly contract: Identifier;
  readonly span: Span;
}

export interface Goal extends Titled {
  /** What it takes for granted beyond its own lines. Its result lists them. */
  readonly restsOn: readonly Assumption[];
}

/** What the names of a goal's claims begin with. */
export const claimStem = ({ name }: Pick<Titled, 'name'>): string => name.replace('.', '_');
