import {
  all,
  and,
  type Bool,
  eq,
  HASH_GAP,
  instantiate,
  type Int,
  intArgs,
  isWithin,
  keccakOf,
  type KnownHash,
  knownHashNear,
  linear,
  max,
  mul,
  type Node,
  type Preimage,
  preimageOf,
  type Ranges,
  sub,
} from '../../term/index.ts';

export const isWithinHashGap = (offset: Int, ranges: Ranges): boolean =>
  isWithin(ranges(offset), { lo: 1n - HASH_GAP, hi: HASH_GAP - 1n });

export function samePreimage(a: Preimage, b: Preimage): Bool {
  return a.size === b.size && all(a.words.map((word, i) => eq(word, b.words[i])));
}

/** Whether a hash, of data of a fixed length or not, is of the same data as a known one. */
function isOfKnown(hash: Node, known: KnownHash): Bool {
  if (hash.op === 'keccak') return samePreimage(preimageOf(hash), known);
  const size = BigInt(known.size);
  const ofThatSize = keccakOf(size, (index) => instantiate(hash, index) as Int);
  return and(eq(max(intArgs(hash)[1], 0n), size), eq(ofThatSize, known.value));
}

/**
 * Resolves `hash + i == hash' + j` by structure, under the standing assumption that different
 * hashes lie far apart. A constant counts as a hash only if its preimage is known.
 */
export function hashEquality(equation: Node, ranges: Ranges): Bool | undefined {
  const difference = sub(equation.args[0] as Int, equation.args[1] as Int);
  const { atoms, coefficients } = linear(difference);
  const hashes = atoms.filter(({ op }) => op === 'keccak' || op === 'keccakOf');
  const sign = coefficients[atoms.indexOf(hashes[0])];
  if (hashes.length > 2 || (sign !== 1n && sign !== -1n)) return undefined;
  if (hashes.length === 2 && hashes.some(({ op }) => op === 'keccakOf')) return undefined;
  const otherSide = sub(hashes[0], mul(sign, difference));
  const known = hashes.length === 1 ? knownHashNear(linear(otherSide).constant) : undefined;
  const other: Int | undefined = known?.value ?? hashes[1];
  if (other === undefined) return undefined;
  const offset = sub(otherSide, other);
  if (!isWithinHashGap(offset, ranges)) return undefined;
  const isOfSameData = known
    ? isOfKnown(hashes[0], known)
    : samePreimage(preimageOf(hashes[0]), preimageOf(hashes[1]));
  return and(isOfSameData, eq(offset, 0n));
}
