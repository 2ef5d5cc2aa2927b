// When a call succeeds, as `iff` lines. Each path that fails is ruled out by one line, made as short as the others allow.
import { Knowledge, type Logic } from '../../prove/index.ts';
import { boundsStatedBy } from '../../rewrite/facts.ts';
import {
  add, all, any, bitLength, type Bool, conjuncts, eq, hasOp, type Int, inRange, isNode, linear, negate, not, type Range, signedRange, type Term,
  unsignedRange,
} from '../../term/index.ts';
import type { Ending } from './paths.ts';

/** One of its conditions holds. They stand in the order in which the code tests them, so that each guards the next. */
export type Clause = readonly Bool[];

export interface Conditions {
  readonly clauses: readonly Clause[];
  readonly ranges: readonly { readonly type: string; readonly value: Int }[];
}

/** A constant this small beside a type's limit was a summand: `x + 1` fits, rather than `x <= maxUInt256 - 1`. */
const MAX_SUMMAND = 1n << 32n;

const isMetBy = (clause: Clause, { cases, path }: Ending): boolean => clause.some((part) => cases.includes(part)) || path.holds(any(clause));

function clauseAgainst({ cases }: Ending, successes: readonly Ending[]): Clause {
  const isSound = (clause: Clause): boolean => successes.every((success) => isMetBy(clause, success));
  let clause = cases.map(not);
  // After its last test a path may still split, as in encoding its reason.
  const alone = clause.findLast((part) => isSound([part]));
  if (alone !== undefined) return [alone];
  for (const part of clause) {
    const shorter = clause.filter((other) => other !== part);
    if (isSound(shorter)) clause = shorter;
  }
  return clause;
}

function rangesAround(clause: Clause): { type: string; value: Int; range: Range }[] {
  const [only] = clause;
  const bounds = clause.length === 1 && isNode(only) ? boundsStatedBy(only) : undefined;
  if (!bounds || hasOp(only, 'eq')) return [];
  const [form, limit] = typeof bounds.range.hi === 'bigint' ? [bounds.form, bounds.range.hi] : [negate(bounds.form), -bounds.range.lo];
  if (typeof limit !== 'bigint' || limit < 127n) return [];
  const bits = bitLength(limit);
  const summand = (1n << BigInt(bits)) - 1n - limit;
  const isNear = summand === 0n || (bits > 40 && summand < MAX_SUMMAND);
  if (!isNear || bits > 256 || linear(form).coefficients.every((coefficient) => coefficient < 0n)) return [];
  const value = add(form, summand);
  if (bits % 8 === 0) return [{ type: `uint${bits}`, value, range: unsignedRange(bits) }];
  return bits % 8 === 7 ? [{ type: `int${bits + 1}`, value, range: signedRange(bits + 1) }] : [];
}

/** The compiler tests `x + 1` for overflow by comparing x with the limit. */
function incrementsIn([only, ...more]: Clause): ReturnType<typeof rangesAround> {
  const denied = not(only);
  if (more.length > 0 || !hasOp(denied, 'eq')) return [];
  const [form, limit] = denied.args as [Int, bigint];
  const bits = limit > 0n ? bitLength(limit) : 0;
  const isTop = bits > 0 && bits % 8 === 0 && limit === unsignedRange(bits).hi && isNode(form) && form.range.hi === limit && eq(form, limit) === denied;
  return isTop ? [{ type: `uint${bits}`, value: add(form, 1n), range: unsignedRange(bits) }] : [];
}

function isImplied(clause: Clause, others: readonly Clause[], logic: Logic): boolean {
  const knowledge = others.reduce<Knowledge | undefined>((known, other) => known?.with(known.simplifier.simplify(any(other))), Knowledge.empty(logic));
  return knowledge?.entails(knowledge.simplifier.simplify(any(clause))) ?? false;
}

/** `results` are the values that the call computes. */
export function conditionsOf(endings: readonly Ending[], results: ReadonlySet<Term>, logic: Logic): Conditions {
  const successes = endings.filter(({ succeeds }) => succeeds);
  const failures = endings.filter(({ succeeds }) => !succeeds).sort((a, b) => a.cases.length - b.cases.length);
  let clauses: Clause[] = [];
  for (const failure of failures) {
    if (clauses.some((clause) => clause.every((part) => failure.cases.includes(not(part)))) || failure.path.holds(not(all(clauses.map(any))))) continue;
    const clause = clauseAgainst(failure, successes);
    clauses.push(...(clause.length === 1 ? conjuncts(clause[0]).map((part) => [part]) : [clause]));
  }
  for (const clause of clauses.toSorted((a, b) => b.length - a.length)) {
    const others = clauses.filter((other) => other !== clause);
    // Between single tests, one that the rest imply may be what guards a division in them.
    if (clause.length > 1 ? isImplied(clause, others, logic) : others.some((other) => any(other) === clause[0])) clauses = others;
  }

  const ranges: Conditions['ranges'][number][] = [];
  for (const clause of clauses) {
    for (const { type, value, range } of [...rangesAround(clause), ...incrementsIn(clause).filter((increment) => results.has(increment.value))]) {
      const fits = inRange(value, range);
      if (!successes.every(({ path }) => path.holds(fits))) continue;
      ranges.push({ type, value });
      clauses = clauses.filter((other) => other !== clause && !conjuncts(fits).includes(any(other)));
    }
  }
  return { clauses, ranges };
}
