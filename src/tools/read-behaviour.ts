import { translateBehaviour } from '../lang/act/behaviour/translate.ts';
import type { SpecContext } from '../lang/act/context.ts';
import type { BehaviourSyntax } from '../lang/act/syntax.ts';
import { checkBehaviour } from '../lower/behaviour/check.ts';
import { linkBehaviour, type LinkedBehaviour } from '../lower/behaviour/linked.ts';

/** A behaviour as it is written, in the spec form and with its contract. */
export const linkedFormOf = (written: BehaviourSyntax, context: SpecContext): LinkedBehaviour =>
  linkBehaviour(translateBehaviour(written, context), context);

/** The same, once a dry run has found no fault in it. */
export function readBehaviour(written: BehaviourSyntax, context: SpecContext): LinkedBehaviour {
  const behaviour = linkedFormOf(written, context);
  checkBehaviour(behaviour, context);
  return behaviour;
}
