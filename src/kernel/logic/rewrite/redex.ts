import {
  type Bool,
  conjuncts,
  isNode,
  type Node,
  not,
  substitute,
  type Term,
} from '../../term/index.ts';
import { type Binding, confirms, match } from './match.ts';
import type { Rule } from './rule.ts';

const conditionsMemo = new WeakMap<Rule, readonly Bool[]>();

/** Small conditions first: they are cheap, and they are the ones that usually fail. */
export function conditionsOf(rule: Rule): readonly Bool[] {
  let conditions = conditionsMemo.get(rule);
  const size = (condition: Bool): number => (isNode(condition) ? condition.size : 0);
  if (!conditions)
    conditionsMemo.set(
      rule,
      (conditions = conjuncts(rule.requires).toSorted((a, b) => size(a) - size(b))),
    );
  return conditions;
}

/**
 * One way in which a rule's left side fits a term. It depends on no path, so all paths share it.
 */
export class Redex {
  private readonly instances = new Map<Term, Term>();
  private confirmation: boolean | undefined;

  constructor(
    readonly rule: Rule,
    readonly subject: Term,
    private readonly binding: Binding,
  ) {}

  get isConfirmed(): boolean {
    return (this.confirmation ??= confirms(this.rule, this.binding, this.subject));
  }

  /**
   * A part of the rule with its variables filled in. A lemma's is built anew, since it may compute
   * a hash that each proof must see.
   */
  instance<T extends Term>(part: T): T {
    if (this.rule.lemma || !this.instances.has(part))
      this.instances.set(part, substitute(part, this.binding));
    return this.instances.get(part) as T;
  }
}

/**
 * Of an inequality and its negation only one is a head, and a rule may have been written for the
 * other.
 */
export function redexesOf(rule: Rule, node: Node): Redex[] {
  const found: Redex[] = [];
  for (const subject of node.op === 'le' ? [node, not(node)] : [node]) {
    if (rule.suits?.(subject) === false) continue;
    match(rule, subject, (binding) => {
      found.push(new Redex(rule, subject, new Map(binding)));
      return false;
    });
  }
  return found;
}
