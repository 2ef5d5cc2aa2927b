import { add, isIndicator, primitiveForm, splitContent, sub, times } from './linear.ts';
import { ceilDiv, contains, floorDiv, type Range } from './range.ts';
import {
  type Bool,
  compareNodes,
  hasOp,
  type Int,
  intern,
  isConstant,
  isNode,
  type Node,
  ownRange,
  type Ranges,
} from './term.ts';

export function not(condition: Bool): Bool {
  if (!isNode(condition)) return !condition;
  return condition.op === 'not' ? (condition.args[0] as Node) : intern('not', [condition]);
}

export function conjuncts(condition: Bool): readonly Bool[] {
  return hasOp(condition, 'and') ? (condition.args as Node[]) : [condition];
}

export function all(conditions: readonly Bool[]): Bool {
  const parts = new Set<Node>();
  for (const condition of conditions) {
    if (condition === false) return false;
    if (condition !== true) for (const part of conjuncts(condition)) parts.add(part as Node);
  }
  for (const part of parts) {
    if (
      part.op === 'not' &&
      conjuncts(part.args[0] as Node).every((denied) => parts.has(denied as Node))
    )
      return false;
  }
  if (parts.size > 1) return intern('and', [...parts].sort(compareNodes));
  return [...parts][0] ?? true;
}

export const any = (conditions: readonly Bool[]): Bool => not(all(conditions.map(not)));
export const and = (...conditions: Bool[]): Bool => all(conditions);
export const or = (...conditions: Bool[]): Bool => any(conditions);
export const implies = (premise: Bool, conclusion: Bool): Bool =>
  not(and(premise, not(conclusion)));

export function choose(condition: Bool, ifTrue: Bool, ifFalse: Bool): Bool {
  if (ifTrue === ifFalse) return ifTrue;
  if (ifTrue === true) return or(condition, ifFalse);
  if (ifFalse === true) return implies(condition, ifTrue);
  return or(and(condition, ifTrue), and(not(condition), ifFalse));
}

export const iff = (a: Bool, b: Bool): Bool => (a === b ? true : choose(a, b, not(b)));

/** 1 if the condition holds, else 0. */
export function indicator(condition: Bool): Int {
  if (!isNode(condition)) return condition ? 1n : 0n;
  return condition.op === 'not'
    ? sub(1n, indicator(not(condition)))
    : intern('ite', [condition, 1n, 0n]);
}

export function ite(condition: Bool, ifTrue: Int, ifFalse: Int): Int {
  if (!isNode(condition)) return condition ? ifTrue : ifFalse;
  const { content, rest } =
    ifFalse === 0n && isNode(ifTrue) ? splitContent(ifTrue) : { content: 1n, rest: undefined };
  if (rest?.op === 'ite' && rest.args[2] === 0n)
    return times(content, ite(and(condition, rest.args[0] as Bool), rest.args[1] as Int, 0n));
  if (condition.op === 'not') return ite(not(condition), ifFalse, ifTrue);
  if (ifTrue === ifFalse) return ifTrue;
  if (isConstant(ifTrue) && isConstant(ifFalse))
    return add(ifFalse, times(ifTrue - ifFalse, indicator(condition)));
  if (hasOp(ifTrue, 'ite') && ifTrue.args[0] === condition)
    return ite(condition, ifTrue.args[1] as Int, ifFalse);
  if (hasOp(ifFalse, 'ite') && ifFalse.args[0] === condition)
    return ite(condition, ifTrue, ifFalse.args[2] as Int);
  if (ifTrue === 0n) return sub(ifFalse, ite(condition, ifFalse, 0n));
  if (rest) return times(content, intern('ite', [condition, rest, 0n]));
  return intern('ite', [condition, ifTrue, ifFalse]);
}

function atMost(form: Node, limit: bigint, ranges: Ranges): Bool {
  const { lo, hi } = ranges(form);
  if (hi <= limit) return true;
  if (lo > limit) return false;
  return isIndicator(form) ? not(form.args[0] as Bool) : intern('le', [form, limit]);
}

/**
 * Every inequality becomes `form <= constant` or its negation, so that all bounds on one form meet.
 */
export function le(a: Int, b: Int, ranges: Ranges = ownRange): Bool {
  if (isConstant(a) && isConstant(b)) return a <= b;
  const difference = sub(a, b);
  if (isConstant(difference)) return difference <= 0n;
  const { scale, form, offset } = primitiveForm(difference);
  if (scale > 0n) return atMost(form, floorDiv(-offset, scale), ranges);
  return not(atMost(form, ceilDiv(-offset, scale) - 1n, ranges));
}

export function eq(a: Int, b: Int, ranges: Ranges = ownRange): Bool {
  if (isConstant(a) && isConstant(b)) return a === b;
  const difference = sub(a, b);
  if (isConstant(difference)) return difference === 0n;
  const { scale, form, offset } = primitiveForm(difference);
  const value = -offset / scale;
  const range = ranges(form);
  if (offset % scale !== 0n || !contains(range, value)) return false;
  if (range.lo === range.hi) return true;
  if (!isIndicator(form)) return intern('eq', [form, value]);
  return value === 1n ? (form.args[0] as Bool) : not(form.args[0] as Bool);
}

export const lt = (a: Int, b: Int): Bool => not(le(b, a));
export const ge = (a: Int, b: Int): Bool => le(b, a);
export const gt = (a: Int, b: Int): Bool => not(le(a, b));
export const ne = (a: Int, b: Int): Bool => not(eq(a, b));
export const min = (a: Int, b: Int): Int => ite(le(a, b), a, b);
export const max = (a: Int, b: Int): Int => ite(le(a, b), b, a);
export const abs = (a: Int): Int => ite(le(0n, a), a, sub(0n, a));

export function inRange(term: Int, { lo, hi }: Range): Bool {
  return and(typeof lo === 'number' || le(lo, term), typeof hi === 'number' || le(term, hi));
}
