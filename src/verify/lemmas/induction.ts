// Well-founded induction. A least counterexample would be one at which the lemma holds for all
// values with a smaller measure.
import { visibleNodes } from '../../kernel/logic/smt/script.ts';
import {
  add,
  and,
  any,
  type Bool,
  div,
  eq,
  ge,
  gt,
  implies,
  type Int,
  intArgs,
  isConstant,
  isNode,
  le,
  linear,
  lt,
  mul,
  type Node,
  pow,
  sub,
  substitute,
  type Term,
  unknownsOf,
} from '../../kernel/term/index.ts';
import type { RecursiveFunction } from '../../spec/recursion.ts';

export interface Induction {
  /** What may be assumed. */
  readonly hypotheses: readonly Bool[];
  /** Conditions worth a case each. */
  readonly splits: readonly Bool[];
}

type InductionStep = ReadonlyMap<Node, Term>;

const MAX_STEPS = 6;
/** The largest factor in an exponent that is unfolded in full. */
const MAX_STRIDE = 4n;

function isSmaller([measure, ...lesser]: readonly Int[], step: InductionStep): Bool {
  if (measure === undefined) return false;
  const after = substitute(measure, step);
  return any([
    and(ge(measure, 0n), lt(after, measure)),
    and(le(after, measure), isSmaller(lesser, step)),
  ]);
}

/**
 * The changes of variables that turn a call into the calls that it makes, as far as its arguments
 * are variables plus constants.
 */
function stepsOf(owner: RecursiveFunction, args: readonly Int[]): InductionStep[] {
  return owner
    .innerCalls()
    .filter(({ callee }) => callee === owner)
    .map(
      (call) =>
        new Map(
          args
            .flatMap((arg, i): [Node, Int][] => {
              const [unknown] = unknownsOf(arg);
              const offset = unknown?.op === 'variable' ? sub(arg, unknown) : undefined;
              return offset !== undefined && isConstant(offset)
                ? [[unknown, sub(owner.at(call.args[i], args), offset)]]
                : [];
            })
            .reverse(),
        ),
    );
}

/** `X ^ N` unfolds like a recursive function. */
function powerUnfoldings(statement: Bool, depth: bigint): Bool[] {
  return visibleNodes([statement])
    .filter((node) => node.op === 'pow' && isNode(node.args[1]))
    .flatMap((node) => {
      const [base, exponent] = intArgs(node);
      const stride = linear(exponent).coefficients.reduce(
        (most, coefficient) =>
          coefficient > most && coefficient <= MAX_STRIDE ? coefficient : most,
        1n,
      );
      return Array.from({ length: Number(depth * stride) }, (_, i) => sub(exponent, BigInt(i))).map(
        (n) => implies(gt(n, 0n), eq(pow(base, n), mul(base, pow(base, sub(n, 1n))))),
      );
    });
}

/**
 * The inductions worth trying for a statement, the likeliest first: along each recursion, then down
 * each counter.
 */
export function inductionsFor(
  statement: Bool,
  recursive: ReadonlyMap<string, RecursiveFunction>,
): Induction[] {
  const nodes = visibleNodes([statement]);
  const calls = nodes.flatMap((node) => {
    const owner = node.op === 'apply' ? recursive.get(node.symbol.name) : undefined;
    return owner ? [{ owner, node, args: intArgs(node) }] : [];
  });
  const induction = (
    measures: readonly Int[],
    steps: readonly InductionStep[],
    splits: readonly Bool[],
    depth = 1n,
  ): Induction => ({
    hypotheses: [
      ...calls.flatMap(({ owner, node }) => owner.unfolded(node)),
      ...powerUnfoldings(statement, depth),
      ...[
        ...new Set(
          steps.map((step) => implies(isSmaller(measures, step), substitute(statement, step))),
        ),
      ].slice(0, MAX_STEPS),
    ],
    splits,
  });
  const allSteps = calls.flatMap(({ owner, args }) => stepsOf(owner, args));
  const together: InductionStep = new Map(
    calls.flatMap(({ owner, args }) => [...(stepsOf(owner, args)[0] ?? [])]).reverse(),
  );
  const alongRecursion = calls.map(({ owner, args }) =>
    induction(
      owner.measures.map((measure) => owner.at(measure, args)),
      [...stepsOf(owner, args), together, ...allSteps],
      owner.cases.map(({ guard }) => owner.at(guard, args)),
    ),
  );
  const exponents = nodes.filter(({ op }) => op === 'pow').map((node) => intArgs(node)[1]);
  const counted = [
    ...calls.flatMap(({ owner, args }) => owner.measures.map((measure) => owner.at(measure, args))),
    ...exponents,
  ];
  const counters = [...new Set(counted.flatMap(unknownsOf))].filter(({ op }) => op === 'variable');
  const lowered = (counter: Node, value: Int): InductionStep => new Map([[counter, value]]);
  return [
    ...alongRecursion,
    ...counters.map((counter) =>
      induction([counter], [lowered(counter, add(counter, -1n))], [gt(counter, 0n)]),
    ),
    ...counters.map((counter) =>
      induction(
        [counter],
        [add(counter, -2n), div(counter, 2n)].map((value) => lowered(counter, value)),
        [gt(counter, 1n), gt(counter, 0n)],
        2n,
      ),
    ),
  ];
}
