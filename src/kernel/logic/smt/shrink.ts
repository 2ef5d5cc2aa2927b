import {
  ADDRESSES,
  asField,
  bitLength,
  type Bool,
  contains,
  type Field,
  hasOp,
  isUnknown,
  magnitude,
  type Model,
  type Node,
  ownRange,
  POW256,
  subterms,
  unknownsOf,
} from '../../term/index.ts';
import { searchModel } from './search.ts';

/** How many candidates are tried in all. Each costs an evaluation of the path. */
const MAX_TRIES = 400;
/** Small enough to read, and clear of the precompiles. */
const FIRST_ADDRESS = 0x1001n;

function simplerValues(value: bigint): bigint[] {
  const sign = value < 0n ? -1n : 1n;
  const top = 1n << BigInt(Math.max(0, bitLength(magnitude(value)) - 1));
  return [0n, 1n, 2n, 10n, 100n, 1000n, 10n ** 6n, 10n ** 18n, top / 2n, top]
    .filter((other) => other < magnitude(value))
    .map((other) => sign * other);
}

/** The variables in a slot are made simpler one by one, where the word as a whole cannot be. */
const isOfPackedWord = ({ base, unit, span }: Field): boolean =>
  hasOp(base, 'apply') && isUnknown(base) && (unit > 1n || span !== undefined);

/** A model of the same conditions with values that are easier to read. */
export function shrink(model: Model, conditions: readonly Bool[]): Model {
  const unknowns = [...new Set(conditions.flatMap(unknownsOf))].filter(({ op }) => op !== 'flag');
  let tries = 0;
  const attempt = (changes: readonly Node[], value: bigint): boolean => {
    tries++;
    if (tries > MAX_TRIES || !changes.every(({ range }) => contains(range, value))) return false;
    const changed = searchModel(
      model.with(changes.map((node) => [model.representative(node), value])),
      conditions,
      ownRange,
      0,
    );
    model = changed ?? model;
    return changed !== undefined;
  };
  /** Values that are equal may have to stay so. */
  const equalTo = (unknown: Node): Node[] =>
    unknowns.filter((other) => model.int(other) === model.int(unknown));

  const isAddress = (unknown: Node): boolean => unknown.range.hi === ADDRESSES.hi;
  let nextAddress = FIRST_ADDRESS;
  for (const unknown of unknowns.filter(isAddress)) {
    const isDone = model.int(unknown) >= FIRST_ADDRESS && model.int(unknown) < nextAddress;
    const hasMoved =
      !isDone && (attempt([unknown], nextAddress) || attempt(equalTo(unknown), nextAddress));
    if (hasMoved) nextAddress++;
  }
  for (let round = 0; round < 2; round++) {
    for (const unknown of unknowns.filter((node) => !isAddress(node))) {
      simplerValues(model.int(unknown)).some(
        (value) =>
          attempt([unknown], value) ||
          (equalTo(unknown).length > 1 && attempt(equalTo(unknown), value)),
      );
    }
  }
  const parts = subterms(conditions).map(asField);
  for (const { base, unit, span = POW256 } of parts.filter(isOfPackedWord)) {
    const word = model.int(base);
    const value = (word / unit) % span;
    simplerValues(value).some((other) => attempt([base as Node], word + (other - value) * unit));
  }
  return model;
}
