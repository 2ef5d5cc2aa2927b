import { InputError } from '../../base/input-error.ts';
import type { Identifier } from '../../base/span.ts';
import type { Contract } from '../../contract/contract.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { builtIns } from './built-ins.ts';
import { Names, type Vocabulary } from './resolve.ts';

/** What the specs of one project are read against. */
export interface SpecContext extends Context {
  /** In a klab project, whose conventions then hold: which fork of klab it was written for. */
  readonly klab?: 'D' | 'M';
  /** What the project's lemma files define. */
  readonly vocabularies: readonly Vocabulary[];
}

/** What every expression of the project can name. */
export const projectNames = ({ vocabularies }: SpecContext): Names =>
  new Names(undefined, [...vocabularies, builtIns]);

export function deployableContract(name: Identifier, context: Context): Contract {
  const contract = contractNamed(name, context);
  if (contract.runtime.bytes.length > 0) return contract;
  throw new InputError(
    `${contract.name} has no code; name a contract that can be deployed`,
    name.span,
  );
}
