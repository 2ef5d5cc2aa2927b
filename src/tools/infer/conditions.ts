// When a call succeeds, as `iff` lines. Each path that fails is ruled out by one line, made as
// short as the others allow.
import { abiTypeName } from '../../contract/abi.ts';
import type { ValueType } from '../../contract/contract.ts';
import { rangeOf } from '../../contract/values.ts';
import { Knowledge, type Logic } from '../../kernel/proof/index.ts';
import {
  add,
  all,
  any,
  bitLength,
  type Bool,
  conjuncts,
  type Int,
  inRange,
  isBool,
  isNode,
  linear,
  magnitude,
  negate,
  type Node,
  not,
  ownRange,
  subterms,
} from '../../kernel/term/index.ts';
import type { PathResult } from './paths.ts';

/**
 * One of its conditions holds. They stand in the order in which the code tests them, so that each
 * guards the next.
 */
export type Clause = readonly Bool[];

export interface Conditions {
  readonly clauses: readonly Clause[];
  readonly ranges: readonly { readonly type: string; readonly value: Int }[];
}

/**
 * A constant this small beside a type's limit was a summand: `x + 1` fits, rather than
 * `x <= maxUInt256 - 1`.
 */
const MAX_SUMMAND = 1n << 32n;

/** That of `int8`. */
const LEAST_LIMIT = 127n;

const isMetBy = (clause: Clause, { cases, path }: PathResult): boolean =>
  clause.some((part) => cases.includes(part)) || path.holds(any(clause));

function clauseAgainst({ cases }: PathResult, successes: readonly PathResult[]): Clause {
  const isSound = (clause: Clause): boolean =>
    successes.every((success) => isMetBy(clause, success));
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

/** A value, and a type that it may have to fit. */
export interface Typed {
  readonly value: Int;
  readonly type: ValueType;
}

/** The type whose limit a comparison names. */
function rangesTestedBy(test: Node): Typed[] {
  if (test.op !== 'le') return [];
  const [form, bound] = test.args as [Int, bigint];
  return (
    [
      [form, bound],
      [negate(form), -bound - 1n],
    ] as const
  ).flatMap(([rising, limit]): Typed[] => {
    const bits = limit < LEAST_LIMIT ? 0 : bitLength(limit);
    const summand = (1n << BigInt(bits)) - 1n - limit;
    const isNear = summand === 0n || (bits > 40 && summand < MAX_SUMMAND);
    if (
      bits === 0 ||
      bits > 256 ||
      !isNear ||
      linear(rising).coefficients.every((coefficient) => coefficient < 0n)
    )
      return [];
    const value = add(rising, summand);
    if (bits % 8 === 0) return [{ value, type: { kind: 'uint', bits } }];
    return bits % 8 === 7 && ownRange(value).lo < 0n
      ? [{ value, type: { kind: 'int', bits: bits + 1 } }]
      : [];
  });
}

/**
 * `value <= Balance` reads well as it is. A test against a large constant is most likely one for
 * overflow.
 */
const namesLimit = (clause: Clause): boolean =>
  subterms(clause).some(
    ({ op, args }) => (op === 'le' || op === 'eq') && magnitude(args[1] as bigint) >= LEAST_LIMIT,
  );

function isImplied(clause: Clause, others: readonly Clause[], logic: Logic): boolean {
  const knowledge = others.reduce<Knowledge | undefined>(
    (known, other) => known?.with(known.simplifier.simplify(any(other))),
    Knowledge.empty(logic),
  );
  return knowledge?.entails(knowledge.simplifier.simplify(any(clause))) ?? false;
}

/** `results` are the values that the call computes. */
export function conditionsOf(
  endings: readonly PathResult[],
  results: readonly Typed[],
  logic: Logic,
): Conditions {
  const successes = endings.filter(({ succeeds }) => succeeds);
  const failures = endings
    .filter(({ succeeds }) => !succeeds)
    .sort((a, b) => a.cases.length - b.cases.length);
  let clauses: Clause[] = [];
  for (const failure of failures) {
    if (
      clauses.some((clause) => clause.every((part) => failure.cases.includes(not(part)))) ||
      failure.path.holds(not(all(clauses.map(any))))
    )
      continue;
    const clause = clauseAgainst(failure, successes);
    clauses.push(...(clause.length === 1 ? conjuncts(clause[0]).map((part) => [part]) : [clause]));
  }
  for (const clause of clauses.toSorted((a, b) => b.length - a.length)) {
    const others = clauses.filter((other) => other !== clause);
    // Between single tests, one that the rest imply may be what guards a division in them.
    if (
      clause.length > 1
        ? isImplied(clause, others, logic)
        : others.some((other) => any(other) === clause[0])
    )
      clauses = others;
  }

  const ranges: Conditions['ranges'][number][] = [];
  const tested = clauses.flatMap((clause) => subterms(clause, isBool).flatMap(rangesTestedBy));
  for (const { type, value } of [...tested, ...results]) {
    const fits = inRange(value, rangeOf(type));
    const replaced = isNode(fits)
      ? clauses.filter((clause) => namesLimit(clause) && isImplied(clause, [[fits]], logic))
      : [];
    if (replaced.length === 0 || !successes.every(({ path }) => path.holds(fits))) continue;
    ranges.push({ type: abiTypeName(type), value });
    clauses = clauses.filter((clause) => !replaced.includes(clause));
  }
  return { clauses, ranges };
}
