import {
  addRanges,
  conjuncts,
  constantDivisor,
  div,
  exactly,
  exactQuotient,
  factorise,
  hull,
  type Int,
  intersect,
  isBoundVariable,
  isConstant,
  isEmpty,
  isNode,
  isSameFunction,
  linear,
  negate,
  type Node,
  not,
  POW256,
  primitiveForm,
  type Range,
  rangeFromParts,
  type Ranges,
  SAFE_DEPTH,
  scaleRange,
  sub,
  unknownsOf,
  visitDeepParts,
  weightedSum,
  WORDS,
} from '../../term/index.ts';
import { boundsStatedBy, type Facts } from './facts.ts';

/** How many bounded sums one range is compared with. */
const MAX_COMPARED = 8;
const MAX_ATOMS_BY_CASES = 6;
/** A difference with more atoms than this is seldom bounded. */
const MAX_REST_ATOMS = 5;

const isBoundIn = (term: Int): boolean => unknownsOf(term).some(isBoundVariable);

function sharesAtoms(a: Int, b: Int): boolean {
  const { atoms } = linear(b);
  return linear(a).atoms.some((atom) => atoms.includes(atom));
}

/**
 * The ranges of terms under a path's facts, by intervals and one step of elimination between linear
 * facts.
 */
export function rangesUnder(facts: Facts): Ranges {
  const memo = new Map<Node, Range>();
  const shallowMemo = new Map<Node, Range>();
  let isInRest = false;

  const recorded = (node: Node, range: Range): Range =>
    intersect(range, facts.boundsOf(node) ?? range);

  function through(term: Node, rangeOfForm: (form: Node) => Range): Range {
    const { scale, form, offset } = primitiveForm(term);
    return addRanges(scaleRange(rangeOfForm(form), scale), exactly(offset));
  }

  /** Uses recorded bounds only, and so cannot go round in circles. */
  function shallow(term: Int): Range {
    if (isConstant(term)) return exactly(term);
    return through(term, (form) => {
      let range = shallowMemo.get(form);
      if (range) return range;
      range = form.depth > SAFE_DEPTH ? form.range : rangeFromParts(form, shallow);
      shallowMemo.set(form, (range = recorded(form, intersect(form.range, range))));
      return range;
    });
  }

  /**
   * A branch is bounded by the comparison that selects it, as in a minimum or an absolute value.
   */
  function ofConditional({ args: [condition, ifTrue, ifFalse] }: Node): Range {
    const truth = facts.truthOf(condition as Node);
    if (truth !== undefined) return ranges((truth ? ifTrue : ifFalse) as Int);
    const branchRange = (branch: Int, guard: Node): Range => {
      const stated = isNode(branch) ? boundsStatedBy(guard) : undefined;
      if (!stated || !sharesAtoms(branch, stated.form)) return ranges(branch);
      const compared = intersect(stated.range, ranges(stated.form));
      const bySign = (sign: bigint): Range =>
        addRanges(
          scaleRange(compared, sign),
          ranges(weightedSum([branch, stated.form], [1n, -sign])),
        );
      const range = [1n, -1n].map(bySign).reduce(intersect, ranges(branch));
      return isEmpty(compared) || isEmpty(range) ? ranges(branch) : range;
    };
    return hull(
      branchRange(ifTrue as Int, condition as Node),
      branchRange(ifFalse as Int, not(condition as Node) as Node),
    );
  }

  /**
   * The bounded sums that differ from a form in the fewest atoms, each with the multiple of it that
   * cancels one.
   */
  function mostAlike(form: Node): [Node, { times: bigint }][] {
    const { atoms, coefficients } = linear(form);
    const found = new Map<Node, { times: bigint; distance: number }>();
    atoms.forEach((atom, i) => {
      for (const sum of facts.boundedSumsWith(atom)) {
        const theirs = sum.numbers[sum.args.indexOf(atom)];
        if (
          sum === form ||
          found.has(sum) ||
          Math.abs(sum.args.length - atoms.length) > MAX_REST_ATOMS ||
          coefficients[i] % theirs !== 0n
        )
          continue;
        found.set(sum, {
          times: coefficients[i] / theirs,
          distance: sum.args.reduce<number>(
            (count, own) => count + (atoms.includes(own as Node) ? -1 : 1),
            0,
          ),
        });
      }
    });
    return [...found]
      .filter(([, { distance }]) => atoms.length + distance <= MAX_REST_ATOMS)
      .sort(([, a], [, b]) => a.distance - b.distance)
      .slice(0, MAX_COMPARED);
  }

  /** What conditions on all elements of an array say of one of them. */
  function ofElement(element: Node, range: Range): Range {
    const { args } = element;
    if (args.length !== 1 || isBoundIn(args[0] as Int)) return range;
    for (const {
      args: [bound, count, body],
    } of facts.recentUniversals) {
      const stated = conjuncts(body as Node)
        .flatMap((part) => boundsStatedBy(part as Node) ?? [])
        .filter(
          ({ form }) =>
            form.op === 'apply' && isSameFunction(form, element) && form.args[0] === bound,
        );
      const isCovered =
        stated.length > 0 &&
        shallow(args[0] as Int).lo >= 0n &&
        shallow(sub(count as Int, args[0] as Int)).lo > 0n;
      if (isCovered) range = stated.map((bounds) => bounds.range).reduce(intersect, range);
    }
    return range;
  }

  function ofForm(form: Node): Range {
    let range = recorded(
      form,
      intersect(form.range, form.op === 'ite' ? ofConditional(form) : rangeFromParts(form, ranges)),
    );
    if (form.op === 'apply' && facts.recentUniversals.length > 0) range = ofElement(form, range);
    const { atoms } = linear(form);
    for (const [sum, { times }] of mostAlike(form)) {
      const rest = weightedSum([form, sum], [1n, -times]);
      range = intersect(
        range,
        addRanges(
          scaleRange(facts.boundsOf(sum)!, times),
          (linear(rest).atoms.length < atoms.length ? shorter : shallow)(rest),
        ),
      );
    }
    return [
      byCases(form),
      byRounding(form),
      byHighWord(form, range),
      byFraction(form, range),
    ].reduce<Range>((known, other) => intersect(known, other ?? known), range);
  }

  /** A quotient fits in a word if the divisor is above the dividend's high word. */
  function byHighWord({ op, args }: Node, range: Range): Range | undefined {
    const [dividend, divisor] = args as Int[];
    if (op !== 'div' || range.lo < 0n || range.hi <= WORDS.hi) return undefined;
    return shallow(sub(divisor, div(dividend, POW256))).lo > 0n && ranges(divisor).lo >= 0n
      ? WORDS
      : undefined;
  }

  /** `a * part / whole` is at most a, which matters where the product is wider than a word. */
  function byFraction({ op, args }: Node, range: Range): Range | undefined {
    const [dividend, whole] = args as Int[];
    if (op !== 'div' || isConstant(whole) || range.lo < 0n || range.hi <= WORDS.hi)
      return undefined;
    const parts = factorise(dividend).factors.flatMap((factor) => [factor, negate(factor)]);
    const part = parts.find(
      (factor) => ranges(factor).lo >= 0n && shallow(sub(whole, factor)).lo >= 0n,
    );
    return part === undefined
      ? undefined
      : hull(exactly(0n), ranges(exactQuotient(dividend, part)!));
  }

  /** `32 * (n / 32)` is n less a remainder, which relates a padded length to the length itself. */
  function byRounding(form: Node): Range | undefined {
    const { atoms, coefficients } = linear(form);
    const isRounding = (atom: Node, divisor: bigint | undefined, j: number): boolean =>
      divisor !== undefined &&
      coefficients[j] % divisor === 0n &&
      sharesAtoms(atom.args[0] as Int, form);
    const i = atoms.findIndex((atom, j) => isRounding(atom, constantDivisor(atom, 'div'), j));
    if (i < 0) return undefined;
    const [dividend, divisor] = atoms[i].args as [Int, bigint];
    const times = coefficients[i] / divisor;
    return addRanges(
      shallow(weightedSum([form, atoms[i], dividend], [1n, -coefficients[i], times])),
      scaleRange({ lo: 0n, hi: divisor - 1n }, -times),
    );
  }

  /**
   * A sum with fewer atoms may be looked into as well, but not its own rests again, of which there
   * can be very many.
   */
  function shorter(rest: Int): Range {
    if (isInRest) return shallow(rest);
    isInRest = true;
    const range = ranges(rest);
    isInRest = false;
    return range;
  }

  /** `v - (c ? v : 0)` is bounded case by case, where intervals would count v twice. */
  function byCases(form: Node): Range | undefined {
    const { atoms, coefficients } = linear(form);
    const i =
      atoms.length <= MAX_ATOMS_BY_CASES
        ? atoms.findIndex(
            ({ op, args }) => op === 'ite' && args[2] === 0n && sharesAtoms(args[1] as Int, form),
          )
        : -1;
    if (i < 0) return undefined;
    const inCase = (branch: Int): Range =>
      ranges(weightedSum([form, atoms[i], branch], [1n, -coefficients[i], coefficients[i]]));
    return hull(inCase(atoms[i].args[1] as Int), inCase(0n));
  }

  function ranges(term: Int): Range {
    if (isConstant(term)) return exactly(term);
    let range = memo.get(term);
    if (range) return range;
    visitDeepParts(term, memo, ranges);
    memo.set(
      term,
      (range = through(term, (form) => (form === term ? ofForm(form) : ranges(form)))),
    );
    return range;
  }

  return ranges;
}
