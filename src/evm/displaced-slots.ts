// Some libraries keep a record at `hash(high bits of id) + 2 * id`. A hash plus a function of what was hashed is as good a hash.
import { isWithinHashGap, samePreimage } from '../rewrite/index.ts';
import {
  and,
  type Bool,
  chop,
  constantDivisor,
  eq,
  HASH_GAP,
  type Int,
  intArgs,
  isNode,
  knownHashNear,
  linear,
  magnitude,
  type Node,
  POW256,
  type Preimage,
  preimageOf,
  type Ranges,
  sub,
  weightedSum,
} from '../term/index.ts';

/** A large factor can be chosen so that one record lands on a given slot. */
const MAX_FACTOR = 256n;

/** A slot as a hash, or zero, and what is added to it. */
interface Anchored {
  readonly preimage?: Preimage;
  readonly offset: Int;
  readonly isDisplaced: boolean;
}

/** Whether the hashed words fix the offset, but for less than the gap between hashes. */
function isTied(offset: Int, { words }: Preimage, ranges: Ranges): boolean {
  const hashed = words
    .map((word) => linear(word).atoms)
    .filter((atoms) => atoms.length === 1)
    .flat();
  const leftOpen = (atom: Node): bigint | undefined => {
    const part = hashed.find(
      (known) => known === atom || (constantDivisor(known, 'div') !== undefined && known.args[0] === atom),
    );
    return part && (part === atom ? 0n : constantDivisor(part, 'div'));
  };
  const { atoms, coefficients, constant } = linear(offset);
  if (coefficients.some((coefficient) => magnitude(coefficient) > MAX_FACTOR)) return false;
  const slack = atoms.reduce((sum, atom, i) => sum + magnitude(coefficients[i]) * (leftOpen(atom) ?? 0n), 0n);
  const free = weightedSum(
    atoms,
    atoms.map((atom, i) => (leftOpen(atom) === undefined ? coefficients[i] : 0n)),
    constant,
  );
  return (
    slack < HASH_GAP && isWithinHashGap(weightedSum([free], [1n], slack), ranges) && isWithinHashGap(sub(free, slack), ranges)
  );
}

function anchored(key: Int, ranges: Ranges): Anchored | undefined {
  const sum = isNode(key) && constantDivisor(key, 'mod') === POW256 ? intArgs(key)[0] : key;
  const hash = linear(sum).atoms.find(({ op }) => op === 'keccak');
  const known = hash ? undefined : knownHashNear(linear(sum).constant);
  const [preimage, offset] = [hash ? preimageOf(hash) : known, sub(sum, hash ?? known?.value ?? 0n)];
  if (isWithinHashGap(offset, ranges)) return { preimage, offset, isDisplaced: false };
  return hash && isTied(offset, preimage!, ranges) ? { preimage, offset, isDisplaced: true } : undefined;
}

/** Whether two simplified keys are one slot, if one is a displaced hash and the other is that, a hash or a small number. */
export function sameDisplacedSlot(a: Int, b: Int, ranges: Ranges): Bool | undefined {
  const [first, second] = [anchored(a, ranges), anchored(b, ranges)];
  if (!first || !second || !(first.isDisplaced || second.isDisplaced)) return undefined;
  if (!first.preimage || !second.preimage) return false;
  return and(samePreimage(first.preimage, second.preimage), eq(chop(sub(first.offset, second.offset)), 0n));
}
