// Where a lemma applies. Its author writes K's terms, and a proof holds kact's normal forms of
// them.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { isTerm } from '../../contract/values.ts';
import {
  assume,
  type Binding,
  Facts,
  InvalidRuleError,
  match,
  patternVariables,
  type Rule,
  rule,
  type RuleOptions,
  Simplifier,
} from '../../kernel/logic/rewrite/index.ts';
import {
  all,
  type Bool,
  div,
  ge,
  hasOp,
  type Int,
  isBinder,
  isBool,
  isNode,
  LimitError,
  type Node,
  subterms,
  type Term,
  transformer,
} from '../../kernel/term/index.ts';
import type { Equation } from '../../lower/lemma.ts';
import { isDefined } from '../../spec/scope.ts';

/** A term that equals the left side wherever `requires` holds. */
interface Spelling {
  readonly left: Term;
  readonly requires: Bool;
}

const MAX_BINDINGS = 24;

/**
 * K's `/Int` truncates. A proof writes it as Euclidean division wherever the dividend is not
 * negative.
 */
function overNaturals(term: Term): Spelling {
  const needs: Bool[] = [];
  const left = transformer((node, image) => {
    if (node.op !== 'quot') return undefined;
    const [dividend, divisor] = node.args.map(image) as Int[];
    needs.push(ge(dividend, 0n));
    return div(dividend, divisor);
  })(term);
  return { left, requires: all(needs) };
}

/**
 * As kact's own rules leave it under the lemma's condition, unless they already do the lemma's
 * work.
 */
function simplified({ left, requires }: Spelling, right: Term): Spelling[] {
  try {
    const simplifier = assume(new Simplifier({ rules: builtInRules }, Facts.none), requires);
    const normal = simplifier?.simplify(left);
    const keepsShape =
      normal !== undefined &&
      isNode(normal) &&
      isNode(left) &&
      (isBool(left) || normal.op === left.op);
    return keepsShape && normal !== simplifier!.simplify(right) ? [{ left: normal, requires }] : [];
  } catch (error) {
    if (error instanceof LimitError) return [];
    throw error;
  }
}

function spellingsOf({ left, right, condition }: Equation): Spelling[] {
  if (!isTerm(left) || !isTerm(right)) return [];
  const natural = overNaturals(left);
  const plain = [
    { left, requires: condition },
    { left: natural.left, requires: all([condition, natural.requires]) },
  ];
  const spellings = [...plain, ...simplified(plain[1], right)];
  return spellings.filter(
    (spelling, i) => spellings.findIndex((other) => other.left === spelling.left) === i,
  );
}

/** None if the left side leaves nothing to match, as `X + 0` does. */
export function rulesOf(
  name: string,
  equation: Equation,
  options: RuleOptions,
  isProved: boolean,
): Rule[] {
  return spellingsOf(equation).flatMap(({ left, requires }) => {
    try {
      return [
        rule(name, left, equation.right as Term, {
          ...options,
          requires: all([requires, isProved || isDefined(equation.checks)]),
        }),
      ];
    } catch (error) {
      if (error instanceof InvalidRuleError) return [];
      throw error;
    }
  });
}

const isTransparent = ({ op }: Node): boolean =>
  ['sum', 'le', 'eq', 'not', 'and', 'ite', 'variable', 'flag'].includes(op);

/** The outermost parts that Z3's linear arithmetic cannot see through. */
const opaqueParts = (term: Term): Node[] =>
  subterms([term], isTransparent).filter(
    (node) => !isTransparent(node) && !isBinder(node) && patternVariables(node).length > 0,
  );

/**
 * Lists of patterns. Where a problem holds a match for each pattern of one list, the lemma has an
 * instance.
 */
export function triggersOf(name: string, equation: Equation, lemma: Rule['lemma']): Rule[][] {
  const needed = equation.variables.filter((node) =>
    [equation.condition, equation.holds].some((part) => patternVariables(part).includes(node)),
  );
  const lefts = spellingsOf(equation).map(({ left }) => left);
  return lefts.flatMap((left, i) => {
    const others = [equation.right as Term, equation.condition].map((term) =>
      i > 0 ? overNaturals(term).left : term,
    );
    const chosen: Node[] = [];
    const unbound = (): Node[] =>
      needed.filter((node) => !chosen.some((part) => patternVariables(part).includes(node)));
    for (const part of [left, ...others].flatMap((term) =>
      opaqueParts(term).toSorted((a, b) => b.size - a.size),
    )) {
      if (patternVariables(part).some((node) => unbound().includes(node))) chosen.push(part);
    }
    // A variable that only stands beside those parts, as B does in `f(A) <= B`, is bound by
    // matching the whole left side.
    if (unbound().length > 0 && isNode(left) && left.args.length > 0)
      chosen.unshift(hasOp(left, 'not') ? (left.args[0] as Node) : left);
    if (chosen.length === 0 || unbound().length > 0) return [];
    // A law about the square of `f(X)` is a law about `f(X)`, whether or not a problem squares it.
    const [inner, ...beside] =
      chosen.length === 1 && chosen[0].op === 'product'
        ? new Set(chosen[0].args.flatMap(opaqueParts))
        : [];
    const isEnough =
      inner?.op === 'apply' &&
      beside.length === 0 &&
      needed.every((node) => patternVariables(inner).includes(node));
    return [(isEnough ? [inner] : chosen).map((part) => rule(name, part, part, { lemma }))];
  });
}

/**
 * The values for which every pattern of the trigger is among the nodes. Any would do, since a lemma
 * holds for all.
 */
export function bindingsOf(trigger: readonly Rule[], nodes: readonly Node[]): Binding[] {
  return trigger.reduce<Binding[]>(
    (partial, pattern) => {
      const found: Binding[] = [];
      for (const node of partial.length > 0 ? nodes : []) {
        if (node.op === pattern.left.op)
          match(pattern, node, (binding) => found.push(new Map(binding)) >= MAX_BINDINGS);
      }
      const agree = (a: Binding, b: Binding): boolean =>
        [...a].every(([node, value]) => (b.get(node) ?? value) === value);
      return partial
        .flatMap((a) => found.filter((b) => agree(a, b)).map((b) => new Map([...a, ...b])))
        .slice(0, MAX_BINDINGS);
    },
    [new Map()],
  );
}
