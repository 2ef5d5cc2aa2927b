// Most false lemmas fail on small values or at the edges of a word, and trying those needs no
// solver.
import { searchModel } from '../../kernel/logic/smt/index.ts';
import {
  all,
  type Bool,
  isConstant,
  LimitError,
  MAX_WORD,
  Model,
  type Node,
  ownRange,
  subterms,
} from '../../kernel/term/index.ts';

const TRIES = 300;
/**
 * Values that a recursive function cannot be computed at are costly, so after this many only the
 * small ones are tried.
 */
const MAX_UNCOMPUTABLE = 2;
const SMALL = [0n, 1n, 2n, 3n, -1n, 4n, 5n, 7n, -2n, 10n, -3n, 16n, 33n, 100n, 257n, 1000n];
const REPAIRS = 6;

/** Values that meet all the conditions, if a fixed series of tries finds some. */
export function tryValues(
  variables: readonly Node[],
  premise: Bool,
  goal: Bool,
): Model | undefined {
  const constants = subterms([premise, goal]).flatMap((node) => [
    ...node.args.filter(isConstant),
    ...node.numbers,
  ]);
  const edges = [
    ...new Set(
      [...constants, MAX_WORD, MAX_WORD / 2n].flatMap((value) => [value, value + 1n, value - 1n]),
    ),
  ];
  let [state, uncomputable] = [1, 0];
  const pick = (values: readonly bigint[]): bigint =>
    values[((state = (Math.imul(state, 1103515245) + 12345) >>> 0) >>> 8) % values.length];
  for (let round = 0; round < (variables.length > 0 ? TRIES : 1); round++) {
    const isSmall = round < TRIES / 2 || uncomputable >= MAX_UNCOMPUTABLE;
    const pool = isSmall ? SMALL.slice(0, 2 + round / 8) : [...SMALL, ...edges];
    const start = new Model(new Map(variables.map((node) => [node, pick(pool)])));
    try {
      const model =
        start.holds(premise) || uncomputable >= MAX_UNCOMPUTABLE
          ? start
          : searchModel(start, [premise], ownRange, REPAIRS);
      if (model?.holds(all([premise, goal]))) return model;
    } catch (error) {
      if (!(error instanceof LimitError)) throw error;
      if (++uncomputable > 2 * MAX_UNCOMPUTABLE) break;
    }
  }
  return undefined;
}
