import { isNode, type Node } from '../../term/index.ts';
import { type Redex, redexesOf } from './redex.ts';
import type { Rule } from './rule.ts';

/** Matches are remembered for this many terms at a time. */
const MAX_REMEMBERED = 50_000;

const head = (node: Node): string => (node.op === 'apply' ? `${node.symbol.name}()` : node.op);

/**
 * A node's operands, seen through the sums, products and negations whose shape matching does not
 * depend on.
 */
function operandsOf(node: Node): Node[] {
  return node.args
    .filter(isNode)
    .flatMap((arg) =>
      arg.op === 'sum' || arg.op === 'product' || arg.op === 'not' ? operandsOf(arg) : [arg],
    );
}

/**
 * Rules indexed by the head of their left side and by one operator below it. Earlier rules are
 * tried first.
 */
export class RuleSet {
  private readonly byHead = new Map<string, Map<string, number[]>>();
  private readonly redexes = new Map<Node, readonly Redex[]>();

  constructor(readonly rules: readonly Rule[]) {
    rules.forEach(({ left }, position) => {
      const structured = operandsOf(left).filter(({ op }) => op !== 'variable' && op !== 'flag');
      const operand = structured.find(({ op }) => op === 'apply') ?? structured[0];
      const key = operand ? head(operand) : '';
      const byOperand = this.byHead.get(head(left)) ?? new Map<string, number[]>();
      this.byHead.set(head(left), byOperand.set(key, [...(byOperand.get(key) ?? []), position]));
    });
  }

  /** The given rules, then these. */
  after(rules: readonly Rule[]): RuleSet {
    return rules.length === 0 ? this : new RuleSet([...rules, ...this.rules]);
  }

  redexesAt(subject: Node): readonly Redex[] {
    let found = this.redexes.get(subject);
    if (!found) {
      if (this.redexes.size >= MAX_REMEMBERED) this.redexes.clear();
      this.redexes.set(
        subject,
        (found = this.candidates(subject).flatMap((rule) => redexesOf(rule, subject))),
      );
    }
    return found;
  }

  private candidates(subject: Node): Rule[] {
    const byOperand = this.byHead.get(head(subject));
    if (!byOperand) return [];
    const keys = new Set(['', ...operandsOf(subject).map(head)]);
    return [...keys]
      .flatMap((key) => byOperand.get(key) ?? [])
      .sort((a, b) => a - b)
      .map((position) => this.rules[position]);
  }
}
