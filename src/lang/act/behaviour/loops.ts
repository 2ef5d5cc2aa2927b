// A behaviour's names in its `loop` sections.
import type { Contract } from '../../../contract/contract.ts';
import type { LoopInvariant } from '../../../spec/behaviour.ts';
import { contractNamed } from '../../../spec/context.ts';
import { type Expr, RUNNING, SELF, START } from '../../../spec/expression.ts';
import { projectNames } from '../context.ts';
import { translateLoops } from '../loops.ts';
import { Names, type Vocabulary } from '../resolve.ts';
import { stateVocabulary } from '../state-names.ts';
import { contractHeld } from '../types.ts';
import type { Bindings } from './bindings.ts';

const atStart = (body: Expr): Expr => ({ kind: 'at', state: START, body, span: body.span });

/** They mean what they do at the start of the call. */
function namesAt(contract: Contract, bindings: Bindings): Names {
  const { names: outer, context, outline, contractsAt } = bindings;
  const own = stateVocabulary(SELF, outline.contract, contractsAt);
  const ownAtStart: Vocabulary = {
    ...own,
    resolve(expression, names) {
      const found = own.resolve(expression, names);
      return found && atStart(found);
    },
  };
  const names = new Names(projectNames(context), [
    stateVocabulary(RUNNING, contract, contractsAt),
    ownAtStart,
  ]);
  for (const name of outer.bound()) names.bind(name, (use) => atStart(outer.named(use)));
  return names;
}

/** One for each copy of each loop, in the behaviour's own code or in that of a declared account. */
export function loopsIn(bindings: Bindings): LoopInvariant[] {
  const {
    context,
    outline: { behaviour, contract, entryPoint },
  } = bindings;
  if (behaviour.loops.length === 0) return [];
  const bytecode = entryPoint.kind === 'constructor' ? contract.creation! : contract.runtime;
  const declared = behaviour.declarations
    .flatMap(({ type }) => contractHeld(type) ?? [])
    .map((reference) => ({ reference, contract: contractNamed(reference, context) }))
    .map((home) => ({ ...home, bytecode: home.contract.runtime }));
  const homes = [{ reference: behaviour.contract, contract, bytecode }, ...declared];
  return translateLoops(behaviour.loops, homes, (running) => namesAt(running, bindings));
}
