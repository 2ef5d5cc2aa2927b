import {
  add,
  all,
  and,
  bitField,
  type Bool,
  contains,
  eq,
  followedBy,
  HASH_GAP,
  hasOp,
  instantiate,
  type Int,
  intArgs,
  isNode,
  isWithin,
  joinFields,
  keccakOf,
  type KnownHash,
  knownHashNear,
  linear,
  max,
  mul,
  type Node,
  occursIn,
  ownRange,
  type Preimage,
  preimageOf,
  type Ranges,
  sub,
  substitute,
} from '../../term/index.ts';

export const isWithinHashGap = (offset: Int, ranges: Ranges): boolean =>
  isWithin(ranges(offset), { lo: 1n - HASH_GAP, hi: HASH_GAP - 1n });

/** The data cut so that its first word is the one that is not full. */
function wordsFromTheEnd({ size, words }: Preimage): readonly Int[] {
  const bits = 8 * (size % 32);
  const heads = words.map((word, i) =>
    i === words.length - 1 ? word : bitField(word, 256 - bits, bits),
  );
  return heads.map((head, i) =>
    i === 0
      ? head
      : joinFields(
          add(mul(bitField(words[i - 1], 0, 256 - bits), 1n << BigInt(bits)), head),
          ownRange,
        ),
  );
}

/** Whole words often follow a short prefix, as in EIP-712, and are then best compared whole. */
export function samePreimage(a: Preimage, b: Preimage): Bool {
  if (a.size !== b.size) return false;
  const agree = (mine: readonly Int[], theirs: readonly Int[]): Bool =>
    all(mine.map((word, i) => eq(word, theirs[i])));
  const fromTheStart = agree(a.words, b.words);
  if (!isNode(fromTheStart) || a.size % 32 === 0) return fromTheStart;
  const fromTheEnd = agree(wordsFromTheEnd(a), wordsFromTheEnd(b));
  return isNode(fromTheEnd) && fromTheEnd.size >= fromTheStart.size ? fromTheStart : fromTheEnd;
}

/** The last word of data of unknown length, and the hash of what comes before it. */
function cutBeforeLastWord(
  hash: Node,
  ranges: Ranges,
): readonly [rest: Int, last: Int] | undefined {
  const [index, size, body] = hash.args as [Node, Int, Int];
  if (!hasOp(body, 'apply') || body.args.length !== 3 || ranges(size).lo < 32n) return undefined;
  const [[high, last], restSize] = [intArgs(body), sub(size, 32n)];
  const isFollowed = body === followedBy(high, last, sub(restSize, mul(32n, index)));
  if (!isFollowed || occursIn(index, last)) return undefined;
  return [keccakOf(restSize, (at) => substitute(high, new Map([[index, at]]))), last];
}

/** What a hash of data of unknown length is if the data has this size. */
function hashAtSize(hash: Node, size: bigint): Int {
  const { atoms, coefficients, constant } = linear(intArgs(hash)[1]);
  const length = size - constant;
  const isSettled =
    atoms.length === 1 && coefficients[0] === 1n && contains(ownRange(atoms[0]), length);
  const lengths = new Map(isSettled ? [[atoms[0], length]] : []);
  return keccakOf(size, (index) => substitute(instantiate(hash, index) as Int, lengths));
}

/** Whether two hashes are of the same data. One of a fixed length comes second. */
function isOfSameData(hash: Node, other: KnownHash | Node, ranges: Ranges): Bool | undefined {
  if ('op' in other && other.op === 'keccakOf') {
    const [mine, theirs] = [hash, other].map((own) => cutBeforeLastWord(own, ranges));
    return mine && theirs && all(mine.map((part, i) => eq(part, theirs[i])));
  }
  const [preimage, value] = 'op' in other ? [preimageOf(other), other] : [other, other.value];
  if (hash.op === 'keccak') return samePreimage(preimageOf(hash), preimage);
  const size = BigInt(preimage.size);
  return and(eq(max(intArgs(hash)[1], 0n), size), eq(hashAtSize(hash, size), value));
}

/**
 * Resolves `hash + i == hash' + j` by structure, under the standing assumption that different
 * hashes lie far apart. A constant counts as a hash only if its preimage is known.
 */
export function hashEquality(equation: Node, ranges: Ranges): Bool | undefined {
  const difference = sub(equation.args[0] as Int, equation.args[1] as Int);
  const { atoms, coefficients } = linear(difference);
  const hashes = ['keccakOf', 'keccak'].flatMap((kind) => atoms.filter(({ op }) => op === kind));
  const sign = coefficients[atoms.indexOf(hashes[0])];
  if (hashes.length > 2 || (sign !== 1n && sign !== -1n)) return undefined;
  const otherSide = sub(hashes[0], mul(sign, difference));
  const known = hashes.length === 1 ? knownHashNear(linear(otherSide).constant) : undefined;
  const other: Int | undefined = known?.value ?? hashes[1];
  if (other === undefined) return undefined;
  const offset = sub(otherSide, other);
  if (!isWithinHashGap(offset, ranges)) return undefined;
  const isSame = isOfSameData(hashes[0], known ?? hashes[1], ranges);
  return isSame === undefined ? undefined : and(isSame, eq(offset, 0n));
}
