// An open goal as a K rule, from which its user can start a lemma.
import { Facts, Simplifier } from '../logic/rewrite/index.ts';
import { SEARCH_MOVES, searchModel, slices } from '../logic/smt/index.ts';
import {
  all,
  type Bool,
  conjuncts,
  constantDivisor,
  flag,
  intArgs,
  isBinder,
  isBool,
  isNode,
  isUnknown,
  linear,
  magnitude,
  Model,
  mul,
  type Node,
  not,
  occursIn,
  ownRange,
  POW256,
  print,
  sub,
  substitute,
  subterms,
  type Term,
  variable,
} from '../term/index.ts';
import type { Knowledge, Logic } from './knowledge.ts';
import { usesDefinedFunction } from './obstacle.ts';

const MAX_SIZE = 400;
const MAX_CONDITIONS = 12;
/** A definition is unfolded only at values up to this. */
const MAX_UNFOLDED = 64n;

/**
 * A function of the lemma files is shown by its name. Any other that arithmetic cannot see into
 * becomes a variable.
 */
const isOpaque = (node: Node): boolean =>
  node.symbol.label === undefined &&
  (isUnknown(node) || isBinder(node) || node.op === 'keccak' || node.op === 'apply');

/** `balanceOf[to]` becomes `BalanceOf_to`. */
function variableNames(nodes: readonly Node[], textOf: (term: Term) => string): Map<Node, string> {
  const names = new Map<Node, string>();
  for (const node of nodes) {
    const words =
      textOf(node)
        .match(/[A-Za-z][A-Za-z\d]*/g)
        ?.slice(0, 3)
        .join('_') ?? 'X';
    const stem = words[0].toUpperCase() + words.slice(1);
    let name = stem;
    for (let copy = 2; [...names.values()].includes(name); copy++) name = `${stem}${copy}`;
    names.set(node, name);
  }
  return names;
}

function boundsOn({ op, range: { lo, hi } }: Node, name: string): string[] {
  if (op === 'flag' || op === 'forall') return [];
  if (lo === 0n && typeof hi === 'bigint' && hi > 1n && (hi & (hi + 1n)) === 0n)
    return [`#rangeUInt(${hi.toString(2).length}, ${name})`];
  return [
    ...(typeof lo === 'bigint' ? [`${print(lo, { k: true })} <=Int ${name}`] : []),
    ...(typeof hi === 'bigint' ? [`${name} <=Int ${print(hi, { k: true })}`] : []),
  ];
}

/**
 * An equation that gives the value of a function, maybe as a word, is most useful as a rule for
 * that function.
 */
function sidesOf(goal: Node): [Term, Term] {
  const difference = goal.op === 'eq' ? sub(intArgs(goal)[0], intArgs(goal)[1]) : 0n;
  const { atoms, coefficients } = linear(difference);
  for (const [i, atom] of atoms.entries()) {
    const call = constantDivisor(atom, 'mod') === POW256 ? (atom.args[0] as Node) : atom;
    const value = sub(atom, mul(coefficients[i], difference));
    if (
      call.symbol.label !== undefined &&
      magnitude(coefficients[i]) === 1n &&
      !occursIn(call, value)
    )
      return [call, value];
  }
  return [goal, true];
}

/**
 * Whether values turn up that break the rule. It speaks of any numbers where the goal has hashes or
 * reads, and has only some of the path's conditions, so it may be false although the goal is true.
 */
function isRefutable(
  goal: Bool,
  given: readonly Bool[],
  names: ReadonlyMap<Node, string>,
  { rewriting }: Logic,
): boolean {
  const variables = new Map(
    [...names].map(([node, name]) => [
      node,
      isBool(node) ? flag(name) : variable(name, node.range),
    ]),
  );
  const breach = [...given, not(goal)].map((part) => substitute(part, variables));
  const model = searchModel(new Model(), breach, ownRange, SEARCH_MOVES);
  if (!model || !usesDefinedFunction(breach)) return model !== undefined;
  // A model gives a defined function any value, and its rules give the real one.
  const values = new Map(
    [...variables.values()].filter(isNode).map((node) => [node, model.evaluate(node)]),
  );
  const isSmall = (value: bigint | boolean): boolean => magnitude(BigInt(value)) <= MAX_UNFOLDED;
  const simplifier = new Simplifier({ rules: rewriting.rules }, Facts.none);
  return (
    [...values.values()].every(isSmall) &&
    simplifier.simplify(substitute(all(breach), values)) === true
  );
}

/** Its condition holds what the path knows of the goal's own values. Nothing if it is false. */
export function lemmaSkeleton(
  goal: Bool,
  { conditions, logic }: Knowledge,
  textOf: (term: Term) => string,
): string | undefined {
  if (!isNode(goal) || goal.size > MAX_SIZE) return undefined;
  const given = [...new Set(slices.inner(conditions, goal).flatMap(conjuncts))]
    .filter((part) => isNode(part) && part.size <= MAX_SIZE)
    .slice(-MAX_CONDITIONS);
  const names = variableNames(
    subterms([goal, ...given], (node) => !isOpaque(node)).filter(isOpaque),
    textOf,
  );
  if (isRefutable(goal, given, names, logic)) return undefined;
  const text = (term: Term): string => print(term, { k: true, nameOf: (node) => names.get(node) });
  const premises = [
    ...[...names].flatMap(([node, name]) => boundsOn(node, name)),
    ...given.map((part) => (/ orBool /.test(text(part)) ? `(${text(part)})` : text(part))),
  ];
  return [
    `rule [new-lemma]: ${sidesOf(goal).map(text).join(' => ')}`,
    ...premises.map((premise, i) => `  ${i === 0 ? 'requires' : ' andBool'} ${premise}`),
    '  [simplification]',
  ].join('\n');
}
