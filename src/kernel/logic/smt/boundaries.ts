// Testing, before any long attempt at a proof. Arithmetic that is wrong at all is mostly wrong for
// wide numbers, or next to a power of two.
import {
  bitLength,
  type Bool,
  clamp,
  greatest,
  isBinder,
  isUnknown,
  magnitude,
  type Model,
  type Range,
  type Ranges,
  subterms,
} from '../../term/index.ts';
import { isCostly } from '../arithmetic/subject.ts';
import { isBitwise } from './bit-vectors.ts';
import { isNonlinear } from './integers.ts';
import { generator, searchModel } from './search.ts';

const TRIALS = 300;
/** With one unknown, enough trials to meet each power of two. */
const TRIALS_OF_ONE_UNKNOWN = 1500;
const UNBOUNDED_BITS = 256;

function boundaryValue(range: Range, random: (below: number) => number): bigint {
  const { lo, hi } = range;
  const isBounded = typeof lo === 'bigint' && typeof hi === 'bigint';
  const width = isBounded ? bitLength(greatest(magnitude(lo), magnitude(hi))) : UNBOUNDED_BITS;
  const bits = random(3) === 0 ? width : random(width + 1);
  let noise = 0n;
  for (let filled = 0; filled < bits; filled += 24)
    noise = (noise << 24n) | BigInt(random(1 << 24));
  const nearPower = (1n << BigInt(bits)) - BigInt(random(3));
  const scattered = BigInt.asUintN(bits, random(3) === 0 ? noise << BigInt(random(bits)) : noise);
  const size = random(2) === 0 ? nearPower : scattered;
  return clamp(lo < 0n && random(2) === 0 ? -size : size, range);
}

/** A model in which the unknowns of a goal that is not linear take such values, if one turns up. */
export function searchAtBoundaries(
  start: Model,
  conditions: readonly Bool[],
  goal: Bool,
  ranges: Ranges,
): Model | undefined {
  const nodes = subterms([goal], (node) => !isUnknown(node) && !isBinder(node));
  if (!nodes.some((node) => isNonlinear(node) || isBitwise(node))) return undefined;
  if (subterms([goal, ...conditions]).some(isCostly)) return undefined;
  const [unknowns, random] = [nodes.filter(isUnknown), generator(3)];
  for (let left = unknowns.length === 1 ? TRIALS_OF_ONE_UNKNOWN : TRIALS; left > 0; left--) {
    const trial = start.with(
      unknowns.map((unknown) => [unknown, boundaryValue(ranges(unknown), random)]),
    );
    const model = trial.satisfies(goal)
      ? searchModel(trial, [goal, ...conditions], ranges, 2, random)
      : undefined;
    if (model) return model;
  }
  return undefined;
}
