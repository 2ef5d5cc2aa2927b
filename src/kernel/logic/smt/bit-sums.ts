// A normal form for masks and shifts by constants. A word becomes the weighted sum of its bits, and
// a mask or shift only drops or scales weights as long as no carry crosses its edge. That covers
// moving bytes about, and adding within the lanes of a word, as a count of bits does.
import {
  addAll,
  and,
  bitLength,
  BITS,
  type Bool,
  commonQuotient,
  constantDivisor,
  div,
  eq,
  hasOp,
  iff,
  indicator,
  instantiate,
  type Int,
  intArgs,
  isBinder,
  isBool,
  isConstant,
  isPowerOfTwo,
  isUnknown,
  isWithin,
  linear,
  magnitude,
  mapArgs,
  mod,
  mul,
  ne,
  type Node,
  not,
  or,
  ownRange,
  POW256,
  type Ranges,
  runsOfOnes,
  sub,
  subterms,
  type Term,
  transformer,
  unknownsOf,
  variable,
  weightedSum,
} from '../../term/index.ts';
import { isNonlinear } from './integers.ts';

/** A problem in which words are written as sums of their digits, which are new variables. */
export interface Digits {
  readonly conditions: readonly Bool[];
  readonly goal: Bool;
  readonly words: ReadonlyMap<Node, Int>;
}

/** If so, the names of digits are taken. */
export const isOverDigits = (conditions: readonly Bool[]): boolean =>
  conditions.flatMap(unknownsOf).some(({ symbol }) => symbol.name.startsWith('#digit.'));

const MAX_BITS = 1024;
const MAX_SUMMED = 256n;

const ON_BITS: Partial<Record<Node['op'], (a: Bool, b: Bool) => Bool>> = {
  bitAnd: and,
  bitOr: or,
  bitXor: (a, b) => not(iff(a, b)),
};

const isBit = ({ range }: Node): boolean => isWithin(range, BITS);

/** A bit that is a variable stays one, so that sums of bits need no cases. */
function asNumber(bit: Bool): Int {
  if (hasOp(bit, 'not')) return sub(1n, asNumber(not(bit)));
  const isPlain = hasOp(bit, 'eq') && bit.args[1] === 1n && isBit(bit.args[0] as Node);
  return isPlain ? (bit.args[0] as Node) : indicator(bit);
}

const fromBits = (bits: readonly Bool[]): Int =>
  weightedSum(
    bits.map(asNumber),
    bits.map((_, i) => 1n << BigInt(i)),
  );

/** The bits of a sum in which nothing carries, lowest first. */
function bitsOf(sum: Int): Bool[] | undefined {
  const { atoms, coefficients, constant } = linear(sum);
  const ones = coefficients.reduce(
    (total, weight) => (weight < 0n ? total + weight : total),
    constant,
  );
  if (ones < 0n || !atoms.every(isBit)) return undefined;
  const bits: Bool[] = [];
  const parts = atoms.map((atom, i): [Bool, bigint] => [
    coefficients[i] > 0n ? eq(atom, 1n) : ne(atom, 1n),
    magnitude(coefficients[i]),
  ]);
  let taken = 0n;
  for (const [bit, weight] of [...parts, [true, ones] as const]) {
    if ((taken & weight) !== 0n) return undefined;
    taken |= weight;
    for (const { low, width } of runsOfOnes(weight))
      for (let i = low; i < low + width; i++) bits[i] = bit;
  }
  return Array.from(bits, (bit) => bit ?? false);
}

/** The quotient and remainder of a sum. Each weight is divided, and the rests may carry. */
function cutAt(sum: Int, unit: bigint): { high: Int; low: Int } {
  const { atoms, coefficients, constant } = linear(sum);
  const rests = weightedSum(
    atoms,
    coefficients.map((weight) => weight % unit),
    constant,
  );
  const carry = commonQuotient(ownRange(rests), unit);
  return {
    high: weightedSum(
      [...atoms, carry ?? div(rests, unit)],
      [...coefficients.map((weight) => weight / unit), 1n],
    ),
    low: carry === undefined ? mod(rests, unit) : weightedSum([rests], [1n], -carry * unit),
  };
}

function masked(sum: Int, mask: bigint): Int {
  return addAll(
    runsOfOnes(mask).map(({ low, width }) => {
      const unit = 1n << BigInt(low);
      return mul(unit, cutAt(cutAt(sum, unit).high, 1n << BigInt(width)).low);
    }),
  );
}

/** A word equals a constant if no bit differs, which is a count and has no large weights. */
function equalBits(sum: Int, value: bigint): Bool {
  const bits = bitsOf(sum);
  if (!bits || value < 0n || bitLength(value) > bits.length) return eq(sum, value);
  const differences = bits.map((bit, i) => asNumber((value >> BigInt(i)) & 1n ? not(bit) : bit));
  return eq(addAll(differences), 0n);
}

const edgeOf = (node: Node): bigint =>
  constantDivisor(node, 'div') ?? constantDivisor(node, 'mod') ?? 0n;
const isWrittenOut = ({ op, args }: Node): boolean =>
  op === 'total' && isConstant(args[1]) && args[1] <= MAX_SUMMED;
const isLeaf = (node: Node): boolean =>
  isUnknown(node) ||
  isNonlinear(node) ||
  node.op === 'apply' ||
  node.op === 'keccak' ||
  node.op === 'pow' ||
  node.op === 'powWord' ||
  (isBinder(node) && !isWrittenOut(node));

/** Whether the node is a bitwise operator, or takes a field of a word that was put together from fields. */
function movesBits(node: Node): boolean {
  const isField = (part: Node): boolean => isPowerOfTwo(edgeOf(part)) && edgeOf(part) < POW256;
  return (
    node.op in ON_BITS ||
    (isField(node) && linear(intArgs(node)[0]).atoms.filter(isField).length > 1)
  );
}

function lowered(node: Node, image: (term: Term) => Term): Term | undefined {
  if (isLeaf(node)) return node;
  if (isWrittenOut(node))
    return addAll(
      Array.from(
        { length: Number(node.args[1]) },
        (_, i) => image(instantiate(node, BigInt(i))) as Int,
      ),
    );
  if (node.op === 'eq') return equalBits(image(node.args[0]) as Int, node.args[1] as bigint);
  const onBits = ON_BITS[node.op];
  if (!onBits && !isPowerOfTwo(edgeOf(node))) return undefined;
  const [a, b] = node.args.map(image) as Int[];
  if (!onBits) return cutAt(a, edgeOf(node))[node.op === 'div' ? 'high' : 'low'];
  const [left, right] = [bitsOf(a), bitsOf(b)];
  if (left && right) {
    const length = Math.max(left.length, right.length);
    return fromBits(Array.from({ length }, (_, i) => onBits(left[i] ?? false, right[i] ?? false)));
  }
  return node.op === 'bitAnd' && isConstant(b) && b >= 0n ? masked(a, b) : mapArgs(node, image);
}

/**
 * The goal, and the conditions on its words, over the bits of those words. Nothing unless the goal
 * moves bits about.
 */
export function overBits(
  conditions: readonly Bool[],
  goal: Bool,
  ranges: Ranges,
): Digits | undefined {
  const visible = (terms: readonly Term[]): Node[] =>
    subterms(terms, (node) => !isLeaf(node) && !isBinder(node));
  const leaves = visible(visible([goal]).filter(movesBits)).filter(
    (node) => isLeaf(node) && !isBool(node) && !isBit(node),
  );
  const widths = leaves
    .map(ranges)
    .map(({ lo, hi }) => (lo >= 0n && typeof hi === 'bigint' ? bitLength(hi) : Infinity));
  if (
    leaves.length === 0 ||
    visible([goal]).some(isNonlinear) ||
    widths.reduce((a, b) => a + b) > MAX_BITS
  )
    return undefined;
  if (isOverDigits([goal, ...conditions])) return undefined;
  const words = new Map(
    leaves.map((leaf, n) => [
      leaf,
      fromBits(
        Array.from({ length: widths[n] }, (_, i) => eq(variable(`#digit.${n}.${i}`, BITS), 1n)),
      ),
    ]),
  );
  const lower = transformer((node, image) => words.get(node) ?? lowered(node, image));
  const isRelated = (condition: Bool): boolean =>
    visible([condition]).some((node) => words.has(node));
  const loweredGoal = lower(goal);
  const related = loweredGoal === false ? [] : conditions.filter(isRelated);
  return { conditions: related.map((condition) => lower(condition)), goal: loweredGoal, words };
}
