import {
  addRanges, exactly, hull, type Int, intersect, isConstant, isEmpty, isNode, linear, type Node, not, primitiveForm, type Range, rangeFromParts,
  type Ranges, SAFE_DEPTH, scaleRange, visitDeepParts, weightedSum,
} from '../term/index.ts';
import { boundsStatedBy, type Facts } from './facts.ts';

/** How many bounded sums one range is compared with. */
const MAX_COMPARED = 12;

/** The ranges of terms under a path's facts, by intervals and one step of elimination between linear facts. */
export function rangesUnder(facts: Facts): Ranges {
  const memo = new Map<Node, Range>();
  const shallowMemo = new Map<Node, Range>();

  const recorded = (node: Node, range: Range): Range => intersect(range, facts.boundsOf(node) ?? range);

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

  /** A branch is bounded by the comparison that selects it, as in a minimum or an absolute value. */
  function ofConditional({ args: [condition, ifTrue, ifFalse] }: Node): Range {
    const branchRange = (branch: Int, guard: Node): Range => {
      const stated = isNode(branch) ? boundsStatedBy(guard) : undefined;
      if (!stated) return ranges(branch);
      const compared = intersect(stated.range, ranges(stated.form));
      const bySign = (sign: bigint): Range => addRanges(scaleRange(compared, sign), ranges(weightedSum([branch, stated.form], [1n, -sign])));
      const range = [1n, -1n].map(bySign).reduce(intersect, ranges(branch));
      return isEmpty(compared) || isEmpty(range) ? ranges(branch) : range;
    };
    return hull(branchRange(ifTrue as Int, condition as Node), branchRange(ifFalse as Int, not(condition as Node) as Node));
  }

  function ofForm(form: Node): Range {
    let range = recorded(form, intersect(form.range, form.op === 'ite' ? ofConditional(form) : rangeFromParts(form, ranges)));
    const { atoms, coefficients } = linear(form);
    const compared = new Set([form]);
    atoms.forEach((atom, i) => {
      for (const sum of facts.boundedSumsWith(atom)) {
        const theirs = sum.numbers[sum.args.indexOf(atom)];
        if (compared.size > MAX_COMPARED || compared.has(sum) || coefficients[i] % theirs !== 0n) continue;
        compared.add(sum);
        const times = coefficients[i] / theirs;
        range = intersect(range, addRanges(scaleRange(facts.boundsOf(sum)!, times), shallow(weightedSum([form, sum], [1n, -times]))));
      }
    });
    return range;
  }

  function ranges(term: Int): Range {
    if (isConstant(term)) return exactly(term);
    let range = memo.get(term);
    if (range) return range;
    visitDeepParts(term, memo, ranges);
    memo.set(term, (range = through(term, (form) => (form === term ? ofForm(form) : ranges(form)))));
    return range;
  }

  return ranges;
}
