import {
  type Bool,
  hasOp,
  isBool,
  isBoundVariable,
  isNode,
  type Node,
  not,
  subterms,
  type Term,
} from '../../term/index.ts';

/**
 * `left => right requires condition`: the two sides are equal for all values of the variables that
 * meet the condition. An example is `(A * B) / B => A requires B != 0`. The simplifier applies a
 * rule where the left side matches and the condition simplifies to true. kact's own rules, in
 * rewrite-rules/simplify, and users' lemmas have this one form.
 */
export interface Rule {
  readonly name: string;
  readonly left: Node;
  readonly right: Term;
  readonly requires: Bool;
  /**
   * Variables that match constants only, and those that match anything else. They guide rewriting
   * and change no meaning.
   */
  readonly concrete: ReadonlySet<Node>;
  readonly symbolic: ReadonlySet<Node>;
  /** Whether the rule pays on a term. It too changes no meaning. */
  readonly suits?: (subject: Term) => boolean;
  /** Absent for kact's own rules. */
  readonly lemma?: {
    /** It is taken on trust, or was proved from one that is. */
    readonly isTrusted: boolean;
    /** Asked before each use, so that a lemma need not be checked until it applies. */
    isUsable?(): boolean;
  };
}

export interface RuleOptions {
  readonly requires?: Bool;
  readonly concrete?: readonly Node[];
  readonly symbolic?: readonly Node[];
  readonly suits?: Rule['suits'];
  readonly lemma?: Rule['lemma'];
}

export class InvalidRuleError extends Error {}

const variablesMemo = new WeakMap<Node, readonly Node[]>();

export function patternVariables(pattern: Term): readonly Node[] {
  if (!isNode(pattern)) return [];
  let variables = variablesMemo.get(pattern);
  if (!variables) {
    variables = subterms([pattern]).filter(
      (node) => node.op === 'flag' || (node.op === 'variable' && !isBoundVariable(node)),
    );
    variablesMemo.set(pattern, variables);
  }
  return variables;
}

/** Builds a rule, and refuses one that could never be applied. */
export function rule(name: string, left: Term, right: Term, options: RuleOptions = {}): Rule {
  const { requires = true, concrete = [], symbolic = [], suits, lemma } = options;
  if (isBool(left) !== isBool(right))
    throw new InvalidRuleError(`the two sides of ${name} have different sorts`);
  if (hasOp(left, 'not')) return rule(name, not(left), not(right as Bool), options);
  if (!isNode(left) || (left.args.length === 0 && left.op !== 'apply'))
    throw new InvalidRuleError(`the left side of ${name} has nothing to match`);
  const bound = patternVariables(left);
  const unbound = [...patternVariables(right), ...patternVariables(requires)].find(
    (variable) => !bound.includes(variable),
  );
  if (unbound)
    throw new InvalidRuleError(`${unbound.symbol.name} does not occur on the left side of ${name}`);
  const ranged = bound.find(
    ({ op, range }) => op === 'variable' && (range.lo !== -Infinity || range.hi !== Infinity),
  );
  if (ranged)
    throw new InvalidRuleError(
      `the range of ${ranged.symbol.name} belongs in the condition of ${name}`,
    );
  return {
    name,
    left,
    right,
    requires,
    concrete: new Set(concrete),
    symbolic: new Set(symbolic),
    suits,
    lemma,
  };
}
