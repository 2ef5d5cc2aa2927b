// Division of a number of two words by one word, which the EVM lacks. Code subtracts the remainder,
// shifts the divisor's factors of two out of both, and multiplies by the inverse of the odd rest.
// Each of those steps is checked for what it computes, and not for how it is written.
import {
  add,
  addAll,
  and,
  type Bool,
  constantDivisor,
  div,
  eq,
  factorise,
  ge,
  hasOp,
  implies,
  indicator,
  inRange,
  type Int,
  intArgs,
  isConstant,
  isLowestBit,
  isNode,
  isPowerOfTwo,
  isUnknown,
  isWithin,
  le,
  linear,
  lowestBit,
  lt,
  magnitude,
  mod,
  mul,
  mulAll,
  type Node,
  not,
  occursIn,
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

/** What the term has a remainder of, or the high word of where that remainder was simplified. */
function dividendsIn(term: Int, divisor: Int, word: bigint): Int[] {
  const nodes = subterms([term], ({ op }) => op !== 'apply');
  const remainders = nodes.filter(
    ({ op, args }) => op === 'mod' && (args[1] === divisor || args[1] === word - 1n),
  );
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
  return dividendsIn(whole, divisor, word).map((dividend) => {
    const multiple = sub(dividend, mod(dividend, divisor));
    // It is not negative if the dividend is not, which a simplified remainder no longer shows.
    const isMultiple = implies(ge(multiple, 0n), eq(whole, multiple));
    return { dividend, divisor, conditions: [areWords, ge(dividend, 0n), isMultiple] };
  });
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

/**
 * Code gets the high word of a product p from its remainder by `word - 1`, which is congruent to the
 * high word plus p plus a borrow. The sum that takes those away again may take away more.
 */
export const highWord: Procedure = (node, context) => {
  const [sum, word] = intArgs(node);
  if (!isConstant(word) || !isPowerOfTwo(word)) return undefined;
  const { atoms, coefficients } = linear(sum);
  const position = atoms.findIndex((atom) => constantDivisor(atom, 'mod') === word - 1n);
  if (position < 0) return undefined;
  const folded = atoms[position];
  const [product] = intArgs(folded);
  if (!isWithin(context.range(product), { lo: 0n, hi: word * (word - 1n) - 1n })) return undefined;
  const borrow = indicator(lt(folded, mod(product, word)));
  const unfolded = addAll([div(product, word), product, borrow]);
  const restated = add(sum, mul(coefficients[position], sub(unfolded, folded)));
  const simpler = context.simplify(mod(restated, word));
  return isNode(simpler) && (simpler.size >= node.size || occursIn(folded, simpler))
    ? undefined
    : simpler;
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
