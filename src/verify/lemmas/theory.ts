// What Z3 is told about the nodes of a problem: unfoldings of recursive functions, and instances of
// lemmas.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { type Facts, type Rule, Simplifier } from '../../kernel/logic/rewrite/index.ts';
import type { Instance, LemmaTheory } from '../../kernel/logic/smt/index.ts';
import { visibleNodes } from '../../kernel/logic/smt/script.ts';
import {
  all,
  type Bool,
  implies,
  LimitError,
  type Node,
  substitute,
} from '../../kernel/term/index.ts';
import type { Equation } from '../../lower/lemma.ts';
import type { RecursiveFunction } from '../../spec/recursion.ts';
import { isDefined } from '../../spec/scope.ts';
import { bindingsOf } from './patterns.ts';

export interface Instantiable {
  readonly equation: Equation;
  /** Their patterns carry the lemma's name and standing. */
  readonly triggers: readonly Rule[][];
  readonly isProved: boolean;
  /** Given to every query, not only to those that stay open without it. */
  readonly isStanding: boolean;
  readonly isAxiom: boolean;
}

const UNFOLDING_DEPTH = 2;
const MAX_INSTANCES = 200;

/** An instance is left out if it holds a constant that is too large to compute. */
function computable<T>(compute: () => T[]): T[] {
  try {
    return compute();
  } catch (error) {
    if (error instanceof LimitError) return [];
    throw error;
  }
}

export function theoryOf(
  lemmas: readonly Instantiable[],
  recursive: ReadonlyMap<string, RecursiveFunction>,
): LemmaTheory {
  const instances = (
    conditions: readonly Bool[],
    facts: Facts,
    isForOpenGoal: boolean,
  ): Instance[] => {
    // Lemmas are kept out of this simplifier, since a lemma rewrites its own instances to `true`.
    const simplifier = new Simplifier({ rules: builtInRules }, facts);
    const found = new Map<Bool, Instance>();
    const stated = (): Node[] => visibleNodes([...conditions, ...found.keys()]);
    const unfolded = new Set<Node>();
    const unfold = (): void => {
      for (const node of recursive.size > 0 ? stated() : []) {
        const owner =
          node.op === 'apply' && !unfolded.has(node) ? recursive.get(node.symbol.name) : undefined;
        if (!owner || unfolded.add(node).size > MAX_INSTANCES) continue;
        for (const fact of computable(() =>
          owner.unfolded(node, (term) => simplifier.simplify(term)),
        ))
          found.set(fact, { fact });
      }
    };
    unfold();
    const wanted = lemmas.filter(({ isStanding }) => isStanding || isForOpenGoal);
    const nodes = wanted.length > 0 ? stated() : [];
    for (let depth = 1; depth < UNFOLDING_DEPTH; depth++) unfold();
    for (const {
      equation: { condition, holds, checks },
      triggers,
      isProved,
    } of wanted) {
      const source = triggers[0]?.[0];
      const made = triggers
        .flatMap((trigger) => bindingsOf(trigger, nodes))
        .flatMap((binding) =>
          computable(() => {
            const premise = simplifier.simplify(
              substitute(all([condition, isProved || isDefined(checks)]), binding),
            );
            return premise === false ? [] : [implies(premise, substitute(holds, binding))];
          }),
        )
        .filter((fact) => fact !== true);
      if (made.length === 0 || source.lemma?.isUsable?.() === false) continue;
      for (const fact of made)
        if (found.size < MAX_INSTANCES && !found.has(fact)) found.set(fact, { fact, source });
    }
    return [...found.values()];
  };
  return { hasAxioms: lemmas.some(({ isAxiom }) => isAxiom), instances };
}
