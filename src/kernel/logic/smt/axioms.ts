// What the solver is told about operators that it sees as arbitrary functions. All of it is true of
// the real operators.
import {
  add,
  all,
  and,
  any,
  bitAnd,
  bitField,
  type Bool,
  choose,
  chop,
  constantDivisor,
  div,
  eq,
  exactQuotient,
  ge,
  gt,
  HASH_GAP,
  iff,
  implies,
  indicator,
  instantiate,
  type Int,
  intArgs,
  isBinder,
  isConstant,
  isNode,
  keccakOf,
  type KnownHash,
  knownHashNear,
  le,
  linear,
  lt,
  magnitude,
  max,
  not,
  spliced,
  mod,
  mul,
  occursIn,
  ne,
  type Node,
  or,
  ownRange,
  possibleBits,
  pow,
  POW256,
  powWord,
  type Preimage,
  preimageOf,
  type Ranges,
  reduceModulo,
  runsOfOnes,
  sub,
  subterms,
  type Term,
  weightedSum,
} from '../../term/index.ts';
import { samePreimage } from '../rewrite/index.ts';
import { relevantIndices } from './quantifiers.ts';

const MAX_FACTOR_VALUES = 32n;

function maskAxiom(masked: Node, term: Int, mask: bigint): Bool {
  const runs = runsOfOnes(mask < 0n ? ~mask : mask);
  const fields = weightedSum(
    runs.map(({ low, width }) => bitField(term, low, width)),
    runs.map(({ low }) => 1n << BigInt(low)),
  );
  return eq(masked, mask < 0n ? sub(term, fields) : fields);
}

function bitAndAxioms(node: Node): Bool[] {
  const [a, b] = intArgs(node);
  if (isConstant(b)) return [maskAxiom(node, a, b)];
  return [
    implies(eq(a, b), eq(node, a)),
    ...[
      [a, b],
      [b, a],
    ].flatMap(([x, y]) => [
      implies(ge(x, 0n), and(ge(node, 0n), le(node, x))),
      // y lies wholly below the lowest bit that x can have.
      implies(
        and(ge(y, 0n), lt(y, possibleBits(x, ownRange) & -possibleBits(x, ownRange))),
        eq(node, 0n),
      ),
      implies(and(eq(x, (1n << 256n) - 1n), eq(y, chop(y))), eq(node, y)),
    ]),
  ];
}

/** Powers of a constant are listed for each exponent that a word can hold. */
function powerAxioms(node: Node): Bool[] {
  const [base, exponent] = intArgs(node);
  const power = node.op === 'pow' ? pow : powWord;
  const last = isConstant(base) && magnitude(base) > 1n ? 256n : 3n;
  const axioms = [implies(lt(exponent, 0n), eq(node, 0n))];
  for (let n = 0n; n <= last && n <= ownRange(exponent).hi; n++) {
    const value = power(base, n);
    axioms.push(implies(eq(exponent, n), eq(node, value)));
    if (node.op === 'pow' && isConstant(base) && base > 1n)
      axioms.push(choose(ge(exponent, n), ge(node, value), lt(node, value)));
    if (isConstant(value) && magnitude(value) >= 1n << 256n) break;
  }
  if (node.op === 'powWord' && isConstant(base) && base % 2n === 0n)
    axioms.push(implies(ge(exponent, 256n), eq(node, 0n)));
  if (node.op === 'pow') axioms.push(implies(and(gt(base, 0n), ge(exponent, 0n)), gt(node, 0n)));
  if (!isConstant(base))
    axioms.push(
      implies(
        gt(exponent, 0n),
        all([0n, 1n].map((value) => implies(eq(base, value), eq(node, value)))),
      ),
    );
  return axioms;
}

/**
 * A product of wrapped factors, such as signed words, differs from the product of the plain ones by
 * a multiple of the modulus.
 */
function wrappedProductAxioms(product: Node): Bool[] {
  const moduli = intArgs(product).flatMap((factor) =>
    linear(factor).atoms.flatMap((atom) => constantDivisor(atom, 'mod') ?? []),
  );
  return [...new Set(moduli)].map((modulus) => {
    const plain = (term: Int): Int =>
      reduceModulo(term, modulus) === term ? term : plain(reduceModulo(term, modulus));
    const gap = sub(product, plain(product));
    const noneWraps = all(intArgs(product).map((factor) => eq(factor, plain(factor))));
    return and(eq(gap, mul(modulus, div(gap, modulus))), implies(noneWraps, eq(gap, 0n)));
  });
}

/** A product with a factor of few values, such as a bounded length, is linear case by case. */
function smallFactorAxioms(product: Node, ranges: Ranges): Bool[] {
  return intArgs(product).flatMap((factor) => {
    const { lo, hi } = ranges(factor);
    if (typeof lo !== 'bigint' || typeof hi !== 'bigint' || hi - lo > MAX_FACTOR_VALUES) return [];
    const rest = exactQuotient(product, factor)!;
    return Array.from({ length: Number(hi - lo) + 1 }, (_, i) =>
      implies(eq(factor, lo + BigInt(i)), eq(product, mul(lo + BigInt(i), rest))),
    );
  });
}

/** Whether a quotient of two words by one fits in a word is a linear question. */
function wideQuotientAxioms(quotient: Node, ranges: Ranges): Bool[] {
  const [dividend, divisor] = intArgs(quotient);
  if (isConstant(divisor) || ranges(dividend).hi < POW256) return [];
  return [implies(gt(divisor, 0n), iff(lt(quotient, POW256), lt(dividend, mul(POW256, divisor))))];
}

/**
 * `(p + d - 1) / d`, `(p - 1) / d + 1` and `p / d + (p mod d > 0)` all round up. Their dividends are
 * a multiple of d and at most 1 apart, which relates the quotients linearly.
 */
export function neighbourAxioms(nodes: readonly Node[]): Bool[] {
  const quotients = nodes.filter(({ op, args }) => op === 'div' && isNode(args[1]));
  return quotients.flatMap((lower) =>
    quotients.flatMap((upper) => {
      const [dividend, divisor] = intArgs(upper);
      if (upper === lower || lower.args[1] !== divisor) return [];
      const multiple = exactQuotient(add(sub(intArgs(lower)[0], dividend), 1n), divisor);
      if (multiple === undefined) return [];
      const isExact = indicator(eq(mod(dividend, divisor), 0n));
      return implies(gt(divisor, 0n), eq(lower, sub(add(upper, multiple), isExact)));
    }),
  );
}

export function operatorAxioms(node: Node, ranges: Ranges = ownRange): Bool[] {
  const [a, b] = intArgs(node);
  switch (node.op) {
    case 'product':
      return [...wrappedProductAxioms(node), ...smallFactorAxioms(node, ranges)];
    case 'div':
      return wideQuotientAxioms(node, ranges);
    case 'apply': {
      const { definition, laws } = node.symbol;
      return definition
        ? [eq(node, definition(intArgs(node)))]
        : (laws?.(intArgs(node), node) ?? []);
    }
    case 'bitAnd':
      return bitAndAxioms(node);
    case 'bitOr':
      return [eq(node, sub(add(a, b), bitAnd(a, b)))];
    case 'bitXor':
      return [eq(node, sub(add(a, b), mul(2n, bitAnd(a, b))))];
    case 'pow':
    case 'powWord':
      return powerAxioms(node);
    default:
      return [];
  }
}

/** What linear arithmetic can know of a division by an unknown, as in a test's `bound(x, 0, limit)`. */
export function divisionBounds(node: Node, ranges: Ranges): Bool[] {
  if (node.op !== 'div' && node.op !== 'mod') return [];
  const [dividend, divisor] = intArgs(node);
  if (isConstant(divisor) || ranges(divisor).lo <= 0n || ranges(dividend).lo < 0n) return [];
  return [le(node, dividend), ...(node.op === 'mod' ? [gt(divisor, node)] : [])];
}

const areApart = (a: Int, b: Int): Bool => or(ge(a, add(b, HASH_GAP)), ge(b, add(a, HASH_GAP)));

function knownHashesIn(nodes: readonly Node[]): KnownHash[] {
  const constants = nodes.flatMap((node) => [
    ...node.args.filter(isConstant),
    ...node.numbers.slice(-1),
  ]);
  return [...new Set(constants.map((value) => knownHashNear(magnitude(value))))].filter(
    (known) => known !== undefined,
  );
}

/** That two hashes of data of one length, which is not known, have the same bytes in a word. */
function agreeAt(index: Int, hash: Node, other: Node): Bool {
  const left = sub(intArgs(hash)[1], mul(32n, index));
  const [mine, theirs] = [hash, other].map((own) =>
    spliced(instantiate(own, index) as Int, 0n, left),
  );
  return implies(and(le(0n, index), gt(left, 0n)), eq(mine, theirs));
}

/** A word that has been cut off at a place stays as it is if it is cut off there again. */
export function spliceAxioms(nodes: readonly Node[]): Bool[] {
  const cuts = nodes.filter(
    (node) => node.symbol.definition && node.args[1] === 0n && spliced(...intArgs(node)) === node,
  );
  const ofPair = (outer: Node, inner: Node): Bool => {
    const [[word, , place], [, , innerPlace]] = [outer, inner].map(intArgs);
    return implies(and(eq(word, inner), le(innerPlace, place)), eq(outer, inner));
  };
  return cuts.flatMap((outer) => [
    implies(le(outer.args[2] as Int, 31n), eq(mod(outer, 256n), 0n)),
    ...cuts
      .filter((inner) => inner !== outer && occursIn(inner, outer))
      .map((inner) => ofPair(outer, inner)),
  ]);
}

/** What two hashes of data of unknown length say of the words that the problem reads. */
export function sameDataAxioms(nodes: readonly Node[]): Bool[] {
  const hashes = nodes.filter(({ op }) => op === 'keccakOf');
  const applications = nodes.filter(({ op }) => op === 'apply');
  return hashes.flatMap((hash, i) =>
    hashes
      .slice(i + 1)
      .flatMap((other) =>
        relevantIndices(hash, applications).map((index) =>
          implies(eq(hash, other), agreeAt(index, hash, other)),
        ),
      ),
  );
}

/**
 * How a hash of data of unknown length relates to another hash. `witness` is an index at which
 * different data differ.
 */
function variableLengthAxiom(hash: Node, other: Node | KnownHash, witness: () => Node): Bool {
  const size = max(intArgs(hash)[1], 0n);
  const wordAt = (binder: Node, index: Int): Int => instantiate(binder, index) as Int;
  const value = 'op' in other ? other : other.value;
  if ('op' in other && other.op === 'keccakOf') {
    const otherSize = max(intArgs(other)[1], 0n);
    const differAt = not(agreeAt(witness(), hash, other));
    return choose(
      eq(hash, value),
      eq(size, otherSize),
      and(areApart(hash, value), or(ne(size, otherSize), differAt)),
    );
  }
  const fixedSize = BigInt(('op' in other ? preimageOf(other) : other).size);
  const fixed = keccakOf(fixedSize, (index) => wordAt(hash, index));
  const isSame = isNode(fixed)
    ? samePreimage(preimageOf(fixed), 'op' in other ? preimageOf(other) : other)
    : eq(fixed, value);
  return choose(and(eq(size, fixedSize), isSame), eq(hash, value), areApart(hash, value));
}

/**
 * The standing assumption on Keccak. Hashes that are only keys of a storage need none of it: were
 * two to collide, the storage would only be more constrained.
 */
export function hashAxioms(nodes: readonly Node[], witness: () => Node): Bool[] {
  const hashes = nodes.filter(({ op }) => op === 'keccak' || op === 'keccakOf');
  if (hashes.length === 0) return [];
  const comparisons: Term[] = nodes.filter(({ op }) => op === 'le' || op === 'eq');
  const compared = new Set(subterms(comparisons, (node) => node.op !== 'apply' && !isBinder(node)));
  const known = knownHashesIn(nodes);
  return hashes.flatMap((hash, i) =>
    [...hashes.slice(i + 1), ...known].map((other) => {
      const isNodePair = 'op' in other;
      if (hash.op === 'keccakOf') return variableLengthAxiom(hash, other, witness);
      if (isNodePair && other.op === 'keccakOf') return variableLengthAxiom(other, hash, witness);
      if (isNodePair && !(compared.has(hash) && compared.has(other))) return true;
      const [preimage, value]: [Preimage, Int] = isNodePair
        ? [preimageOf(other), other]
        : [other, other.value];
      const isSame = samePreimage(preimageOf(hash), preimage);
      return and(
        implies(isSame, eq(hash, value)),
        !compared.has(hash) || any([isSame, areApart(hash, value)]),
      );
    }),
  );
}
