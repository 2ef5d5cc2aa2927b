// Random expressions that share their parts, with a reference evaluator that knows nothing of terms.
import { keccak_256 } from '@noble/hashes/sha3.js';
import fc from 'fast-check';
import * as T from '../../src/kernel/term/index.ts';

/** `SEED` picks other cases, and `RUNS` multiplies their number. */
export const runs = (count) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: Math.ceil(count * Number(process.env.RUNS ?? 1)),
});

const size = (a) => (a < 0n ? -a : a);
const remainder = (a, b) => (b === 0n ? 0n : ((a % size(b)) + size(b)) % size(b));
const quotient = (a, b) => (b === 0n ? 0n : (a - remainder(a, b)) / b);
const upTo = (count) => Array.from({ length: Math.max(0, Number(count)) }, (_, i) => BigInt(i));
const hashOf = (bytes, words) => {
  const hex = words
    .map((word) => word.toString(16).padStart(64, '0'))
    .join('')
    .slice(0, 2 * Number(bytes));
  return BigInt(`0x${Buffer.from(keccak_256(Buffer.from(hex, 'hex'))).toString('hex')}`);
};

function wordPower(base, exponent) {
  if (exponent <= 0n) return exponent === 0n ? 1n : 0n;
  return remainder(
    wordPower(base, exponent / 2n) ** 2n * (exponent % 2n === 0n ? 1n : base),
    1n << 256n,
  );
}

export const stored = { name: 'stored', range: { lo: 0n, hi: 7n } };
export const storedValue = (key) => remainder(key * key + quotient(key, 3n), 8n);

/** The same operations twice: on values, and on terms. */
export const onValues = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: quotient,
  mod: remainder,
  quot: (a, b) => (b === 0n ? 0n : a / b),
  pow: (a, b) => (b < 0n ? 0n : a ** b),
  powWord: wordPower,
  bitAnd: (a, b) => a & b,
  bitOr: (a, b) => a | b,
  bitXor: (a, b) => a ^ b,
  signed: (a, bits) => BigInt.asIntN(bits, a),
  abs: size,
  min: (a, b) => (a < b ? a : b),
  max: (a, b) => (a > b ? a : b),
  ite: (c, a, b) => (c ? a : b),
  indicator: (c) => (c ? 1n : 0n),
  le: (a, b) => a <= b,
  lt: (a, b) => a < b,
  eq: (a, b) => a === b,
  not: (c) => !c,
  and: (c, d) => c && d,
  or: (c, d) => c || d,
  iff: (c, d) => c === d,
  choose: (c, d, e) => (c ? d : e),
  forall: (count, body) => upTo(count).every(body),
  exists: (count, body) => upTo(count).some(body),
  total: (count, body) => upTo(count).reduce((sum, i) => sum + body(i), 0n),
  keccakOf: (bytes, word) => hashOf(bytes, upTo((bytes + 31n) / 32n).map(word)),
  hash: (...words) => hashOf(32 * words.length, words),
  read: storedValue,
  expand: (a) => a,
};
export const onTerms = {
  ...T,
  hash: (...words) => T.keccak(32 * words.length, words),
  read: (key) => T.apply(stored, [key]),
};

/** Each takes operations, then integers a, b, c, conditions p, q and a constant k. `word` wraps to the width under test. */
const FAMILIES = {
  linear: {
    constant: (o, { k }) => k,
    add: (o, { a, b }) => o.add(a, b),
    sub: (o, { a, b }) => o.sub(a, b),
    offset: (o, { a, k }) => o.add(a, k),
    scale: (o, { a, k }) => o.mul(a, k),
    divide: (o, { a, k }) => o.div(a, k),
    remainder: (o, { a, k }) => o.mod(a, k),
    truncate: (o, { a, k }) => o.quot(a, k),
    wrap: (o, { a, word }) => word(a),
    wordAdd: (o, { a, b, word }) => word(o.add(a, b)),
    wordSub: (o, { a, b, word }) => word(o.sub(a, b)),
    wordOffset: (o, { a, k, word }) => word(o.add(a, k)),
    wordScale: (o, { a, k, word }) => word(o.mul(a, k)),
    complement: (o, { a, top, word }) => o.sub(top, word(a)),
    signed: (o, { a, bits }) => o.signed(a, bits),
    signExtend: (o, { a, width, word }) => word(o.signed(a, width)),
    field: (o, { a, unit, span }) => o.mod(o.div(a, unit), span),
    pack: (o, { a, b, unit, span }) => o.add(o.mul(o.mod(a, span), unit), o.mod(b, unit)),
    rejoin: (o, { a, unit, span }) =>
      o.add(o.mul(o.mod(o.div(a, unit), span), unit), o.mod(a, unit)),
    abs: (o, { a }) => o.abs(a),
    min: (o, { a, b }) => o.min(a, b),
    max: (o, { a, k }) => o.max(a, k),
    ite: (o, { p, a, b }) => o.ite(p, a, b),
    iteConstant: (o, { p, a, k }) => o.ite(p, k, a),
    select: (o, { p, a }) => o.mul(o.indicator(p), a),
    unlessSelected: (o, { p, a, b }) => o.sub(o.add(a, b), o.ite(p, a, 0n)),
    indicator: (o, { p }) => o.indicator(p),
    twoValued: (o, { p, k, unit }) => o.ite(p, k, unit),
    read: (o, { a }) => o.read(a),
    le: (o, { a, b }) => o.le(a, b),
    lt: (o, { a, b }) => o.lt(a, b),
    eq: (o, { a, b }) => o.eq(a, b),
    atMost: (o, { a, k }) => o.le(a, k),
    equals: (o, { a, k }) => o.eq(a, k),
    isZero: (o, { a }) => o.eq(a, 0n),
    not: (o, { p }) => o.not(p),
    and: (o, { p, q }) => o.and(p, q),
    or: (o, { p, q }) => o.or(p, q),
    iff: (o, { p, q }) => o.iff(p, q),
    choose: (o, { p, q, a, b }) => o.choose(p, q, o.le(a, b)),
    compareTruths: (o, { p, q }) => o.lt(o.indicator(p), o.indicator(q)),
    truthBelow: (o, { p, a }) => o.lt(o.indicator(p), a),
    addOverflows: (o, { a, b, word }) => o.lt(word(o.add(a, b)), a),
    subOverflows: (o, { a, b, word }) => o.lt(a, word(o.sub(a, b))),
    signedLess: (o, { a, b, bits }) => o.lt(o.signed(a, bits), o.signed(b, bits)),
    wordsEqual: (o, { a, b, word }) => o.eq(word(a), word(b)),
    castFits: (o, { a, span }) => o.eq(o.mod(a, span), a),
    scaleFits: (o, { a, k, word }) => o.eq(o.div(word(o.mul(a, k)), k), a),
  },
  products: {
    mul: (o, { a, b }) => o.mul(a, b),
    div: (o, { a, b }) => o.div(a, b),
    mod: (o, { a, b }) => o.mod(a, b),
    quot: (o, { a, b }) => o.quot(a, b),
    constantOver: (o, { a, k }) => o.div(k, a),
    expanded: (o, { a, b, c }) => o.expand(o.mul(o.add(a, c), b)),
    wordMul: (o, { a, b, word }) => word(o.mul(a, b)),
    mulDiv: (o, { a, b, c }) => o.div(o.mul(a, b), c),
    mulMod: (o, { a, b, c }) => o.mod(o.mul(a, b), c),
    ceilDiv: (o, { a, b }) => o.div(o.add(a, o.sub(b, 1n)), b),
    signedDiv: (o, { a, b, bits, word }) => word(o.quot(o.signed(a, bits), o.signed(b, bits))),
    mulFits: (o, { a, b, word }) => o.eq(o.div(word(o.mul(a, b)), a), b),
    checkedMul: (o, { a, b, word }) => o.or(o.eq(a, 0n), o.eq(o.div(word(o.mul(a, b)), a), b)),
    guardedProduct: (o, { a, b, c, k, p }) =>
      o.and(o.not(o.eq(a, k)), o.iff(p, o.le(o.mul(o.sub(c, k), b), k))),
    zeroOrSmall: (o, { a, b, c, k }) => o.or(o.eq(a, 0n), o.le(o.mul(c, b), k)),
    highWord: (o, { a, b, top, word }) => {
      const [folded, low] = [o.mod(o.mul(a, b), top), word(o.mul(a, b))];
      return word(o.sub(word(o.sub(folded, low)), o.indicator(o.lt(folded, low))));
    },
    mulLimit: (o, { a, b, top }) => o.lt(o.div(top, a), b),
    signedMulFits: (o, { a, b, bits, word }) =>
      o.eq(word(o.quot(o.signed(word(o.mul(a, b)), bits), o.signed(a, bits))), b),
    signedMulDiffers: (o, { a, b, bits, word }) =>
      o.eq(word(o.sub(b, o.quot(o.signed(o.mul(a, b), bits), o.signed(a, bits)))), 0n),
    productsCompare: (o, { a, b, c }) => o.le(o.mul(a, b), o.mul(a, c)),
  },
  bits: {
    bitAnd: (o, { a, b }) => o.bitAnd(a, b),
    bitOr: (o, { a, b }) => o.bitOr(a, b),
    bitXor: (o, { a, b }) => o.bitXor(a, b),
    mask: (o, { a, k }) => o.bitAnd(a, k),
    setBits: (o, { a, k }) => o.bitOr(a, k),
    flipBits: (o, { a, k }) => o.bitXor(a, k),
    maskField: (o, { a, unit, span }) => o.bitAnd(a, (span - 1n) * unit),
    storeField: (o, { a, b, unit, span, top }) =>
      o.bitOr(o.bitAnd(a, top & ~((span - 1n) * unit)), o.mul(o.bitAnd(b, span - 1n), unit)),
    branchless: (o, { a, b, p }) => o.bitXor(a, o.mul(o.bitXor(a, b), o.indicator(p))),
    eitherTruth: (o, { p, q }) => o.bitOr(o.indicator(p), o.indicator(q)),
    shiftLeft: (o, { a, b, word }) => word(o.mul(a, o.powWord(2n, b))),
    shiftRight: (o, { a, b }) => o.div(a, o.powWord(2n, b)),
    wordPower: (o, { a, b }) => o.powWord(a, b),
    constantPower: (o, { a, k }) => o.powWord(k, a),
    power: (o, { a, b }) => o.pow(a, o.sub(o.mod(b, 5n), 1n)),
    powerOfTwo: (o, { a }) => o.pow(2n, o.min(a, 300n)),
  },
  hashes: {
    hash: (o, { a, word }) => o.hash(word(a)),
    slot: (o, { a, b, word }) => o.add(o.hash(word(a), 1n), o.mod(b, 2n)),
    hashData: (o, { a, b, word }) => o.keccakOf(o.mul(o.mod(a, 5n), 16n), (i) => word(o.add(b, i))),
    hashesEqual: (o, { a, b, word }) => o.eq(o.hash(word(a)), o.hash(word(b))),
    slotsEqual: (o, { a, b, c, word }) =>
      o.eq(o.add(o.hash(word(a), 1n), o.mod(c, 2n)), o.hash(word(b), 1n)),
    knownSlot: (o, { a, k, word }) => o.eq(o.hash(word(a)), o.hash(word(k))),
    dataEqual: (o, { a, b, c, word }) =>
      o.eq(
        o.keccakOf(o.mul(o.mod(a, 3n), 32n), () => word(b)),
        o.hash(word(c)),
      ),
    dataSame: (o, { a, b, c, word }) =>
      o.eq(
        o.keccakOf(o.mod(a, 40n), () => word(b)),
        o.keccakOf(o.mod(c, 40n), (i) => word(o.add(b, i))),
      ),
  },
  binders: {
    forall: (o, { a, b, count }) => o.forall(count(a), (i) => o.le(o.read(i), b)),
    exists: (o, { a, b, c, count }) => o.exists(count(a), (i) => o.eq(o.read(o.add(i, c)), b)),
    belowIndex: (o, { a, k, p, count }) => o.forall(count(a), (i) => o.or(p, o.le(i, k))),
    guarded: (o, { a, b, count }) =>
      o.exists(count(a), (i) => o.iff(o.lt(i, count(a)), o.lt(i, count(b)))),
    sorted: (o, { a, b, count }) =>
      o.forall(count(a), (i) => o.forall(i, (j) => o.le(o.read(o.add(j, b)), o.read(o.add(i, b))))),
    total: (o, { a, b, count }) => o.total(count(a), (i) => o.add(o.read(i), b)),
    totalOfFields: (o, { a, span, count }) => o.total(count(a), (i) => o.mod(i, span)),
    nestedTotal: (o, { a, b, count }) =>
      o.total(count(a), (i) => o.total(o.min(b, i), (j) => o.sub(o.read(j), i))),
  },
};

function edgeValues(bits) {
  const powers = [...new Set([1, 2, bits / 4, bits / 2, bits - 1, bits].map(Math.ceil))].map(
    (n) => 1n << BigInt(n),
  );
  const top = (1n << BigInt(bits)) - 1n;
  return [
    ...new Set([
      0n,
      1n,
      5n,
      6n,
      10n,
      top / 3n,
      top - 1n,
      top - 3n,
      ...powers.flatMap((n) => [n - 1n, n, n + 1n]),
    ]),
  ];
}

export function variablesOf(bits) {
  const words = T.unsignedRange(bits);
  return [
    T.variable('x', words),
    T.variable('y', words),
    T.variable('z', words),
    T.variable('half', T.unsignedRange(Math.ceil(bits / 2))),
    T.variable('s', T.signedRange(bits)),
    T.variable('n'),
    T.flag('p'),
  ];
}

/** A program is a list of steps over earlier results, with several inputs to run it on. */
export function programs({
  families = Object.keys(FAMILIES),
  widths = [2, 3, 4, 8, 256, 256],
  maxLength = 12,
  inputs = 6,
} = {}) {
  const named = (names) =>
    fc.constantFrom(...names.flatMap((family) => Object.keys(FAMILIES[family])));
  const pick = fc.noBias(fc.nat(23));
  return fc.oneof(
    ...widths.map((bits) => {
      const edge = fc.noBias(fc.constantFrom(...edgeValues(bits)));
      const value = fc.oneof(
        edge,
        edge,
        edge.map((n) => -n),
        fc.bigInt(0n, 3n),
        fc.bigInt(0n, 1n << BigInt(bits)),
      );
      const name = fc.noBias(
        fc.oneof(named(families), ...families.map((family) => named([family]))),
      );
      const step = fc.tuple(name, value, fc.array(pick, { minLength: 8, maxLength: 8 }));
      const input = fc.tuple(
        ...variablesOf(bits).map(({ op, range }) =>
          op === 'flag' ? fc.boolean() : value.map((n) => fitted(n, range)),
        ),
      );
      return fc.record({
        bits: fc.constant(bits),
        steps: fc.array(step, { minLength: 1, maxLength, size: 'max' }),
        inputs: fc.array(input, { minLength: 1, maxLength: inputs, size: 'max' }),
      });
    }),
  );
}

const fitted = (value, { lo, hi }) =>
  lo === -Infinity ? value : lo + remainder(value - lo, hi - lo + 1n);
const STEPS = Object.assign({}, ...Object.values(FAMILIES));

/** The inputs, then the result of each step. Recent results are picked more often, so that expressions grow deep. */
export function run(o, { bits, steps }, inputs) {
  const results = [...inputs];
  const [ints, conditions] = [inputs.slice(0, -1), inputs.slice(-1)];
  const from = (pool, n) => (n < 9 ? pool.at(-1 - ((n % 3) % pool.length)) : pool[n % pool.length]);
  const modulus = 1n << BigInt(bits);
  for (const [name, k, picks] of steps) {
    const [a, b, c] = picks.slice(0, 3).map((n) => from(ints, n));
    const [p, q] = picks.slice(3, 5).map((n) => from(conditions, n));
    const [low, width] = picks.slice(5, 7).map((n) => Math.ceil((bits * (1 + (n % 4))) / 4));
    // Only a count that stays small can be evaluated, but its range need not show that.
    const count = (n) => (picks[7] % 2 ? o.sub(o.mod(n, 6n), 1n) : o.ite(o.le(n, 4n), n, 2n));
    const shape = {
      unit: 1n << BigInt(low % bits),
      span: 1n << BigInt(width),
      width,
      bits,
      top: modulus - 1n,
    };
    const result = STEPS[name](o, {
      a,
      b,
      c,
      p,
      q,
      k,
      count,
      word: (n) => o.mod(n, modulus),
      ...shape,
    });
    (T.isBool(result) ? conditions : ints).push(result);
    results.push(result);
  }
  return results;
}

/** The interpretation that `onValues` uses, as a model. */
export class ReferenceModel extends T.Model {
  constructor(variables, input) {
    super(new Map(variables.map((variable, i) => [variable, BigInt(input[i])])));
  }

  lookUp(node) {
    return { value: storedValue(this.int(node.args[0])), node };
  }
}

/** A program's terms, and for each input their true values and a model. */
export function built(program, operations = onTerms) {
  const variables = variablesOf(program.bits);
  const cases = program.inputs.map((input) => ({
    values: run(onValues, program, input),
    model: new ReferenceModel(variables, input),
  }));
  fc.pre(
    cases.every(({ values }) =>
      values.every((value) => typeof value === 'boolean' || size(value) < 1n << 5000n),
    ),
  );
  return { terms: run(operations, program, variables), cases };
}

export const factPicks = fc.array(
  fc.noBias(fc.tuple(fc.nat(40), fc.nat(40), fc.nat(5), fc.bigInt(0n, 2n))),
  {
    minLength: 1,
    maxLength: 7,
    size: 'max',
  },
);

/** Conditions that are true of the given values, most of them only just, each with a test for other values. */
export function factsAbout(terms, values, picks) {
  return picks.map(([first, second, kind, slack]) => {
    const i = terms.length - 1 - (first % terms.length);
    const others = [...terms.keys()].filter((j) => T.isBool(terms[j]) === T.isBool(terms[i]));
    const j = others[second % others.length];
    const state = (o, all) => {
      const [a, b] = [all[i], all[j]];
      if (T.isBool(a)) return kind < 4 ? a : o.or(a, b);
      if (kind < 3)
        return [
          o.le(a, values[i] + slack),
          o.le(values[i] - slack, a),
          o.eq(a, values[i] + slack - 1n),
        ][kind];
      return [o.le(a, b), o.eq(a, b), o.le(o.add(a, b), values[i] + values[j] + slack)][kind - 3];
    };
    const truth = state(onValues, values);
    return {
      condition: T.iff(state(onTerms, terms), truth),
      holdsFor: (all) => state(onValues, all) === truth,
    };
  });
}

export function expectEqual(actual, expected, describe) {
  if (actual !== expected) throw new Error(`${describe()}: expected ${expected}, got ${actual}`);
}

/** Runs a property, and shows the error with the counterexample. */
export const check = (count, ...parts) =>
  fc.assert(fc.property(...parts), { ...runs(count), includeErrorInReport: true });
