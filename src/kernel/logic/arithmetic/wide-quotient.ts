// Division of a number of two words by one word, which the EVM lacks. Code subtracts the remainder,
// shifts the divisor's factors of two out of both, and multiplies by the inverse of the odd rest.
// Each of those steps is checked for what it computes, and not for how it is written.
import {
  add,
  and,
  type Bool,
  constantDivisor,
  div,
  eq,
  factorise,
  hasOp,
  inRange,
  type Int,
  intArgs,
  isLowestBit,
  isPowerOfTwo,
  isUnknown,
  le,
  linear,
  not,
  lowestBit,
  magnitude,
  mod,
  mul,
  mulAll,
  type Node,
  sub,
  subterms,
  valueWith,
} from '../../term/index.ts';
import { perNode, type Procedure } from './procedure.ts';
import { classesIn, constantModulo, shapeModulo } from './residues.ts';

/** A node is the low word of `dividend / divisor` wherever the conditions hold. */
interface Division {
  readonly dividend: Int;
  readonly divisor: Int;
  readonly conditions: readonly Bool[];
}

const isWord = (term: Int, word: bigint): Bool => inRange(term, { lo: 0n, hi: word - 1n });

const isFunctionOf = (term: Int, leaf: Node): boolean =>
  subterms([term], (node) => node !== leaf).every((node) => node === leaf || !isUnknown(node));

/** H, if the term is congruent to `H * word / twos` whichever power of two `twos` is. */
function shiftedUp(term: Int, twos: Node, word: bigint): Int | undefined {
  const { content, factors } = factorise(
    constantDivisor(term, 'mod') === word ? intArgs(term as Node)[0] : term,
  );
  const weight = mulAll(factors.filter((factor) => isFunctionOf(factor, twos)));
  for (let power = 1n; power < word; power *= 2n)
    if (mod(valueWith(weight, twos, power) - word / power, word) !== 0n) return undefined;
  return mul(content, mulAll(factors.filter((factor) => !isFunctionOf(factor, twos))));
}

/** The two words of a number, if the term is congruent to that number divided by `twos`. */
function shiftedDown(term: Int, twos: Node, word: bigint): { low: Int; high: Int } | undefined {
  const isLow = (part: Int): part is Node => hasOp(part, 'div') && part.args[1] === twos;
  // The upper part is a multiple of `word / twos` and the lower one is less, so `|` adds them.
  const isJoined = hasOp(term, 'bitOr') || hasOp(term, 'bitXor');
  const lower = (isJoined ? intArgs(term) : linear(term).atoms).find(isLow);
  if (!lower) return undefined;
  const upper = isJoined ? intArgs(term).find((part) => part !== lower)! : sub(term, lower);
  const high = shiftedUp(upper, twos, word);
  return high === undefined ? undefined : { low: intArgs(lower)[0], high: mod(high, word) };
}

/** What the term has the remainder of or, on a path that knows the remainder, the high word of. */
function dividendsIn(term: Int, divisor: Int, word: bigint): Int[] {
  const nodes = subterms([term], ({ op }) => op !== 'apply');
  const remainders = nodes.filter(({ op, args }) => op === 'mod' && args[1] === divisor);
  const wholes = nodes.flatMap((node) => {
    const unit = constantDivisor(node, 'div');
    return unit !== undefined && word % unit === 0n ? [mul(intArgs(node)[0], word / unit)] : [];
  });
  return [...new Set([...remainders.map((node) => intArgs(node)[0]), ...wholes].toReversed())];
}

/** `odd` is d without its factors of two, if it has the form `d / (d & -d)`. */
function byUnknown(product: Int, odd: Node, word: bigint): Division[] {
  const [divisor, twos] = intArgs(odd);
  if (!isLowestBit(twos, word) || !twos.args.includes(divisor)) return [];
  const { content, factors } = factorise(product);
  const isOfOdd = (factor: Node): boolean => classesIn(factor, odd, word) !== undefined;
  const rest = factors.filter((factor) => !isOfOdd(factor));
  if (rest.length !== 1) return [];
  const unit = constantModulo(mulAll([content, odd, ...factors.filter(isOfOdd)]), odd, word, 'odd');
  if (unit !== 1n && unit !== word - 1n) return [];
  const timesOdd = unit === 1n ? rest[0] : mul(-1n, rest[0]);
  const isWrapped = constantDivisor(timesOdd, 'mod') === word;
  const words = shiftedDown(isWrapped ? intArgs(timesOdd as Node)[0] : timesOdd, twos, word);
  if (!words) return [];
  const whole = add(words.low, mul(word, words.high));
  const areWords = and(inRange(divisor, { lo: 1n, hi: word - 1n }), isWord(words.low, word));
  return dividendsIn(whole, divisor, word).map((dividend) => ({
    dividend,
    divisor,
    conditions: [areWords, eq(whole, sub(dividend, mod(dividend, divisor)))],
  }));
}

/** With a constant divisor the inverse is a constant too, and what is left to show is linear. */
function byConstant(sum: Node, word: bigint): Division[] {
  const isInverseLike = (weight: bigint): boolean =>
    (magnitude(weight) / lowestBit(weight)) ** 4n > word ** 3n;
  if (!linear(sum).coefficients.some(isInverseLike)) return [];
  const divisors = subterms([sum], ({ op }) => op !== 'apply')
    .flatMap((node) => constantDivisor(node, 'mod') ?? [])
    .filter((divisor) => !isPowerOfTwo(divisor) && divisor < word - 1n);
  return [...new Set(divisors)].flatMap((divisor) =>
    dividendsIn(sum, divisor, word).map((dividend) => {
      const twos = lowestBit(divisor);
      const gap = sub(mul(sum, divisor / twos), div(sub(dividend, mod(dividend, divisor)), twos));
      return { dividend, divisor, conditions: [eq(mod(gap, word), 0n)] };
    }),
  );
}

const divisionsAt = perNode((remainder): Division[] => {
  const [dividend, word] = intArgs(remainder) as [Node, bigint];
  if (!isPowerOfTwo(word)) return [];
  if (factorise(dividend).factors.length === 1) return byConstant(dividend, word);
  const odds = [...shapeModulo(dividend, word).leaves].filter(({ op }) => op === 'div');
  return odds.flatMap((odd) => byUnknown(dividend, odd, word));
});

/** The result of any 512-bit `mulDiv` becomes `a * b / d`. */
export const wideQuotient: Procedure = (node, context) => {
  const word = constantDivisor(node, 'mod');
  if (word === undefined) return undefined;
  const division = divisionsAt(node).find(({ conditions }) =>
    conditions.every((condition) => context.shows(condition)),
  );
  return division && mod(div(division.dividend, division.divisor), word);
};

/** A remainder by a factor of the word is a part of the low word, so subtracting it never borrows. */
export const noBorrow: Procedure = (node) => {
  const { atoms } = linear(intArgs(node)[0]);
  const moduli = atoms.map((atom) => constantDivisor(atom, 'mod'));
  if (atoms.length !== 2 || !moduli[0] || !moduli[1] || atoms[0].args[0] !== atoms[1].args[0])
    return undefined;
  const [part, whole] = moduli[0] < moduli[1] ? atoms : atoms.toReversed();
  if (constantDivisor(whole, 'mod')! % constantDivisor(part, 'mod')! !== 0n) return undefined;
  const isWithinWhole = le(part, whole);
  return node === isWithinWhole || (node === not(isWithinWhole) ? false : undefined);
};
