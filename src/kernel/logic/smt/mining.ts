// A counterexample may need a real hash with some property, such as a remainder. No solver can aim
// at one, but a likely property is met by trying inputs in turn.
import {
  type Bool,
  type Model,
  type Node,
  type Ranges,
  contains,
  subterms,
  unknownsOf,
} from '../../term/index.ts';

const MAX_TRIES = 20_000n;

const isHash = ({ op }: Node): boolean => op === 'keccak';

/** Whether the node keeps only a part of a hash, or compares one with a number. */
const looksAtHash = ({ op, args }: Node): boolean =>
  ['mod', 'div', 'bitAnd', 'le'].includes(op) && typeof args[0] === 'object' && isHash(args[0]);

/** The model with another input to a hash, so that a condition on that hash holds too. */
export function mined(
  model: Model,
  conditions: readonly Bool[],
  ranges: Ranges,
): Model | undefined {
  const hashIn = (condition: Bool): Node | undefined =>
    subterms([condition], ({ op }) => op !== 'apply' && op !== 'keccak').find(looksAtHash)
      ?.args[0] as Node | undefined;
  const broken = conditions.find((condition) => hashIn(condition) && !model.satisfies(condition));
  const leeway = (unknown: Node): boolean =>
    contains(ranges(unknown), model.int(unknown) + MAX_TRIES);
  const input = broken === undefined ? undefined : unknownsOf(hashIn(broken)!).find(leeway);
  if (!input) return undefined;
  const affected = conditions.filter(
    (condition) => hashIn(condition) && unknownsOf(condition).includes(input),
  );
  for (let step = 1n; step <= MAX_TRIES; step++) {
    const next = model.with([[model.representative(input), model.int(input) + step]]);
    if (affected.every((condition) => next.satisfies(condition))) return next;
  }
  return undefined;
}
