import { translateBehaviour } from '../lang/act/behaviour/translate.ts';
import type { SpecContext } from '../lang/act/context.ts';
import type { BehaviourSyntax } from '../lang/act/syntax.ts';
import { checkBehaviour } from '../lower/behaviour/check.ts';
import { linkBehaviour, type LinkedBehaviour } from '../lower/behaviour/linked.ts';

/** A behaviour as it is written, in the spec form, with its contract, and free of faults. */
export function readBehaviour(written: BehaviourSyntax, context: SpecContext): LinkedBehaviour {
  const behaviour = linkBehaviour(translateBehaviour(written, context), context);
  checkBehaviour(behaviour, context);
  return behaviour;
}
