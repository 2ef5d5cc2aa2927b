// The built-in procedures, against brute force on words that are narrow enough for it.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtInRules, simplificationRules } from '../../rewrite-rules/simplify/index.ts';
import { cuts, Enclosure } from '../../src/kernel/logic/arithmetic/enclosure.ts';
import { constantModulo } from '../../src/kernel/logic/arithmetic/residues.ts';
import { floorRoot } from '../../src/kernel/logic/arithmetic/roots.ts';
import { Budget } from '../../src/kernel/logic/budget.ts';
import { assume, Facts, RuleSet, Simplifier } from '../../src/kernel/logic/rewrite/index.ts';
import { neighbourAxioms, operatorAxioms } from '../../src/kernel/logic/smt/axioms.ts';
import { overBits } from '../../src/kernel/logic/smt/bit-sums.ts';
import { contradictsCrossMultiplied } from '../../src/kernel/logic/smt/cross-multiplied.ts';
import { COUNTS, solveByEnumeration } from '../../src/kernel/logic/smt/enumeration.ts';
import { overLimbs } from '../../src/kernel/logic/smt/limbs.ts';
import { solveByPieces } from '../../src/kernel/logic/smt/scans.ts';
import { generator } from '../../src/kernel/logic/smt/search.ts';
import * as T from '../../src/kernel/term/index.ts';

const { add, sub, mul, div, mod, bitAnd, bitOr, bitXor, indicator, lt, eq } = T;
const random = generator(7);
const pick = (items) => items[random(items.length)];
const word = (name, bits, lo = 0n) => T.variable(name, { ...T.unsignedRange(bits), lo });
const simple = (term) => new Simplifier({ rules: builtInRules }, Facts.none).simplify(term);

function* modelsOf([first, ...others], choices = []) {
  if (!first) return yield new T.Model(new Map(choices));
  for (let value = first.range.lo; value <= first.range.hi; value++)
    yield* modelsOf(others, [...choices, [first, value]]);
}

function assertSame(a, b, variables) {
  for (const model of modelsOf(variables))
    if (model.evaluate(a) !== model.evaluate(b))
      assert.unreachable(
        `${T.print(a)} is not ${T.print(b)} at ${[...model.choices.values()].join()}`,
      );
}

const power = (bits) => 1n << BigInt(random(bits));
const withBits = (bits, depth, leaves) => {
  if (depth === 0) return pick(leaves);
  const [a, b] = [0, 1].map(() => withBits(bits, depth - 1 - random(depth), leaves));
  const [size, constant] = [1n << BigInt(bits), BigInt(random(1 << bits))];
  return pick([
    () => pick([bitAnd, bitOr, bitXor])(a, pick([b, constant])),
    () => mod(pick([add, sub])(a, b), size),
    () => mod(mul(a, pick([constant, power(bits)])), size),
    () => pick([div, mod])(a, power(bits)),
    () => T.ite(pick([lt, eq])(a, constant), b, constant),
  ])();
};

test('an enclosure holds every value of a term on its piece, and cuts lose no number', () => {
  const x = word('x', 7);
  const leaves = [x, x, bitAnd(x, T.chop(T.negate(x))), T.powWord(2n, mod(x, 8n)), div(100n, x)];
  for (let round = 0; round < 600; round++) {
    const term = withBits(7, 3, leaves);
    let piece = { lo: BigInt(random(2) * -random(99)), hi: BigInt(100 + random(28)), modulus: 1n };
    const members = ({ lo, hi, modulus }) =>
      Array.from({ length: Number((hi - lo) / modulus) + 1 }, (_, i) => lo + BigInt(i) * modulus);
    while (piece.lo < piece.hi) {
      const parts = pick([cuts.bySize, cuts.byLowBit])(piece);
      assert.equal(new Set(parts.flatMap(members)), new Set(members(piece)));
      piece = pick(parts);
      if (piece.lo < 0n) continue;
      const [enclosure, value] = [new Enclosure(piece), T.valueWith(term, x, pick(members(piece)))];
      assert.ok(T.contains(enclosure.range(term), value), T.print(term));
      assert.is.not(enclosure.truth(eq(term, value)), false, T.print(term));
    }
  }
});

test('a residue that a few values show is that of all values', () => {
  const [x, size] = [word('x', 9), 512n];
  let found = 0;
  for (let round = 0; round < 300; round++) {
    let inverse = pick([x, bitXor(mul(3n, x), BigInt(random(8))), sub(2n, x), bitOr(x, power(6))]);
    for (let steps = random(4); steps > 0; steps--)
      inverse = mod(mul(inverse, sub(2n, mul(x, inverse))), size);
    const term = add(
      mul(x, inverse),
      mul(pick([0n, 0n, 256n, 128n]), pick([div, mod])(x, power(9))),
    );
    const residue = constantModulo(term, x, size, 'odd');
    if (residue === undefined) continue;
    found++;
    for (let value = 1n; value < size; value += 2n)
      assert.is(mod(T.valueWith(term, x, value), size), residue);
  }
  assert.ok(found > 30);
});

test('a division of two words by one becomes a quotient, and no faulty one does', () => {
  const [bits, size] = [5, 32n];
  const [p, d] = [word('p', 2 * bits), word('d', bits, 1n)];
  const wrap = (term) => mod(term, size);
  const divided = ({ seed = 2n, steps = 1, borrows = true, flip = 1n, join = bitOr }) => {
    const [rest, twos] = [mod(p, d), bitAnd(d, wrap(T.negate(d)))];
    const high = wrap(sub(div(p, size), borrows ? indicator(lt(wrap(p), rest)) : 0n));
    const weight = wrap(add(div(wrap(T.negate(twos)), twos), flip));
    const odd = div(d, twos);
    let inverse = bitXor(wrap(mul(3n, odd)), seed);
    for (let i = 0; i < steps; i++) inverse = wrap(mul(inverse, sub(2n, mul(odd, inverse))));
    return wrap(mul(join(div(wrap(sub(p, rest)), twos), wrap(mul(high, weight))), inverse));
  };
  const proves = (condition) => [...modelsOf([p, d])].every((model) => model.holds(condition));
  const simplifier = new Simplifier(
    { rules: new RuleSet(simplificationRules(bits)), proves },
    Facts.none,
  );
  const quotient = wrap(div(p, d));
  for (const join of [bitOr, bitXor]) assert.is(simplifier.simplify(divided({ join })), quotient);
  assertSame(divided({}), quotient, [p, d]);
  for (const fault of [
    { seed: 0n, steps: 0 },
    { seed: 1n },
    { borrows: false },
    { flip: 0n },
    { join: bitAnd },
  ])
    assert.is.not(simplifier.simplify(divided(fault)), quotient);
});

test('a high word from two remainders keeps its value, whatever else is taken from it', () => {
  const size = 16n;
  const y = word('y', 2);
  for (const top of [size * (size - 1n) - 1n, size * (size - 1n)]) {
    const p = T.variable('p', { lo: 0n, hi: top });
    const folded = mod(p, size - 1n);
    const high = sub(sub(folded, p), indicator(lt(folded, mod(p, size))));
    for (const sum of [high, sub(high, y), sub(y, high), sub(folded, p), mul(3n, high)])
      assertSame(mod(sum, size), simple(mod(sum, size)), [p, y]);
    assert.is(simple(mod(high, size)) === div(p, size), top < size * (size - 1n));
  }
});

test('only the remainder by a factor is below another remainder', () => {
  const x = word('x', 7);
  for (const [small, large] of [
    [4n, 32n],
    [6n, 32n],
    [3n, 12n],
    [32n, 4n],
  ]) {
    const borrows = lt(mod(x, large), mod(x, small));
    assertSame(borrows, simple(borrows), [x]);
    assert.is(simple(borrows) === false, large % small === 0n);
  }
});

test('a share of a word is a word only if the part is within the whole', () => {
  const [amount, part, whole] = ['amount', 'part', 'whole'].map((name) => word(name, 256));
  const fitsGiven = (condition) =>
    assume(new Simplifier({ rules: builtInRules }, Facts.none), condition).simplify(
      T.le(div(mul(amount, part), whole), T.MAX_WORD),
    ) === true;
  assert.ok(fitsGiven(T.le(part, whole)));
  assert.not(fitsGiven(T.le(part, add(whole, 1n))));
  assert.ok(fitsGiven(lt(div(mul(amount, part), T.POW256), whole)));
  assert.not(fitsGiven(T.le(div(mul(amount, part), T.POW256), whole)));
});

test('an iteration is taken for a root only where it is one, and keeps its value', () => {
  const x = word('x', 13, 1n);
  let roots = 0;
  for (const degree of [2n, 3n]) {
    for (const guess of [1n, 40n, add(div(x, 64n), 9n), T.ite(lt(x, 300n), 6n, 25n)]) {
      let [stated, simplified] = [guess, guess];
      const step = (z) => div(add(mul(degree - 1n, z), div(x, T.pow(z, degree - 1n))), degree);
      for (let steps = 0; steps < 9; steps++)
        [stated, simplified] = [step(stated), simple(step(simplified))];
      const rounded = (z) => sub(z, indicator(lt(div(x, T.pow(z, degree - 1n)), z)));
      const result = simple(rounded(simplified));
      const lesser = (z) => T.min(div(x, T.pow(z, degree - 1n)), z);
      const laws = T.all(
        T.subterms([simplified]).flatMap((node) =>
          node.op === 'apply' ? operatorAxioms(node) : [],
        ),
      );
      if (T.hasOp(result, 'apply')) roots++;
      const holds = T.and(
        eq(stated, simplified),
        eq(rounded(stated), result),
        eq(lesser(stated), simple(lesser(simplified))),
        laws,
      );
      for (let value = 1n; value < 8192n; value += value < 300n ? 1n : 17n)
        assert.ok(new T.Model(new Map([[x, value]])).holds(holds), `${degree} ${value}`);
    }
  }
  assert.ok(roots >= 3 && roots < 8, `${roots}`);
  assert.equal(
    [0n, 1n, 7n, 8n, 26n, 27n].map((n) => floorRoot(n, 3n)),
    [0n, 1n, 1n, 2n, 2n, 3n],
  );
});

test('masks of flags keep their value', () => {
  const [a, b, n, m] = [word('a', 2), word('b', 2), word('n', 2), word('m', 1)];
  const mask = (depth) => {
    const operand =
      depth === 0
        ? pick([a, b, T.pow(2n, n), T.pow(2n, m)])
        : pick([bitAnd, bitOr, bitXor])(mask(depth - 1), mask(random(depth)));
    return random(3) === 0 ? sub(T.MAX_WORD, operand) : operand;
  };
  for (let round = 0; round < 150; round++) {
    const term = pick([(w) => w, (w) => eq(w, 0n), (w) => mod(div(w, T.pow(2n, n)), 2n)])(mask(2));
    assertSame(term, simple(term), [a, b, n, m]);
  }
  assert.is(simple(bitAnd(bitOr(a, b), sub(T.MAX_WORD, b))), bitAnd(a, sub(T.MAX_WORD, b)));
});

test('a table keeps its values', () => {
  const x = word('x', 6);
  const digit = mod(div(x, 2n), 16n);
  const table = '0123456789abcdef'
    .split('')
    .reduce((rest, char, i) => T.ite(eq(digit, BigInt(i)), BigInt(char.charCodeAt(0)), rest), 0n);
  assertSame(table, simple(table), [x]);
  assert.ok(simple(table).size < 30);
});

test('a condition over bits or limbs is the condition over words', () => {
  const [x, y] = [word('x', 5), word('y', 3)];
  const [low, high] = [mod(x, 4n), div(x, 4n)];
  const goals = Array.from({ length: 150 }, () =>
    pick([eq, lt])(
      pick([bitAnd, bitOr, bitXor])(withBits(5, 2, [x, y]), withBits(5, 2, [x, y])),
      pick([x, 3n]),
    ),
  );
  const products = [0n, 1n].map((fault) =>
    eq(div(mul(x, y), 4n), T.addAll([mul(high, y), div(mul(low, y), 4n), fault])),
  );
  let count = 0;
  for (const goal of [...goals, ...products]) {
    const digits = overBits([], goal, T.ownRange) ?? overLimbs([], goal);
    if (!digits) continue;
    count++;
    const restated = T.substitute(goal, digits.words);
    const variables = [...new Set([restated, digits.goal].flatMap(T.unknownsOf))];
    assertSame(restated, digits.goal, variables);
    for (const [whole, sum] of digits.words) assert.equal(T.ownRange(sum), whole.range);
  }
  assert.ok(count > 20 && products.every((goal) => overLimbs([], goal)), `${count}`);
});

test('quotients of neighbouring dividends are related truly', () => {
  const [p, d] = [T.variable('p', T.signedRange(5)), T.variable('d', T.signedRange(4))];
  const axioms = neighbourAxioms(
    [p, sub(p, 1n), add(p, sub(d, 1n)), add(p, d)].map((n) => div(n, d)),
  );
  assert.is(axioms.length, 4);
  assertSame(T.all(axioms), true, [p, d]);
});

test('bounds that contradict each other once cross-multiplied have no solution', () => {
  const variables = [
    word('a', 2),
    word('b', 3),
    word('c', 2, 1n),
    T.variable('d', T.signedRange(2)),
  ];
  const roundedUp = (n, d) => add(div(n, d), indicator(T.ne(mod(n, d), 0n)));
  const factor = () => pick([(x) => x, (x) => add(x, pick([1n, ...variables]))])(pick(variables));
  const share = (depth) =>
    depth === 0 ? factor() : pick([div, roundedUp])(mul(share(depth - 1), factor()), factor());
  const bound = (a, b) => pick([T.le, lt, T.ge, eq, T.ne])(a, b);
  const models = [...modelsOf(variables)];
  let refuted = 0;
  for (let round = 0; round < 500; round++) {
    const [n, d, limit] = [share(random(2)), factor(), factor()];
    const given = [bound(pick([div, roundedUp])(n, d), limit), bound(factor(), factor())];
    const near = () => bound(add(n, BigInt(random(3) - 1)), mul(d, add(limit, BigInt(random(2)))));
    const goal = pick([near, () => T.or(near(), near()), () => bound(share(2), limit)])();
    if (!contradictsCrossMultiplied(given, goal, T.ownRange, simple)) continue;
    refuted++;
    const whole = T.and(goal, ...given);
    assert.not(
      models.some((model) => model.holds(whole)),
      T.print(whole),
    );
  }
  assert.ok(refuted > 15, `${refuted}`);
});

test('a goal about one value is decided after tests of its bits, and by trying all values', () => {
  const x = T.variable('x', { lo: -20n, hi: 40n });
  const isClear = (i) => eq(mod(div(x, 1n << i), 2n), 0n);
  const models = [...modelsOf([x])];
  for (let round = 0; round < 200; round++) {
    const tests = [0n, 1n, 2n].map((i) => pick([isClear(i), T.not(isClear(i)), true]));
    const goal = eq(mod(mul(x, add(x, BigInt(random(9)))), 67n), BigInt(random(67)));
    const isSolvable = models.some((model) => model.holds(T.and(goal, ...tests)));
    const enumerated = solveByEnumeration(tests, goal, T.ownRange, COUNTS.few, Budget.unlimited);
    for (const sufficient of [enumerated, solveByPieces(tests, goal, T.ownRange)]) {
      assert.is(sufficient !== false, isSolvable, T.print(goal));
      assertSame(T.implies(sufficient, T.and(goal, ...tests)), true, [x]);
    }
  }
});

test('the lowest set bit of a word settles the bits up to it, and no others', () => {
  const x = word('x', 256);
  const scanned = [eq(bitAnd(x, T.chop(T.negate(x))), 4n)];
  const maySet = (i) => solveByPieces(scanned, eq(T.bitField(x, i, 1), 1n), T.ownRange) !== false;
  assert.equal([0, 1, 2, 3].map(maySet), [false, false, true, true]);
  const fourMoreThanEight = new Enclosure({ lo: 4n, hi: T.MAX_WORD - 3n, modulus: 8n });
  assert.is(fourMoreThanEight.range(mod(x, 1n << 128n)).lo, 4n);
});

test('a branch loses only the wraps that its condition rules out', () => {
  const [a, b] = [word('a', 3), word('b', 3)];
  for (const test of [lt(a, b), T.le(a, b), lt(a, add(b, 2n)), lt(add(a, 2n), b)]) {
    const mask = mul(T.MAX_WORD, indicator(test));
    const distance = bitXor(mask, T.chop(add(mask, sub(a, b))));
    assertSame(distance, simple(distance), [a, b]);
  }
  const sign = T.chop(div(T.signed(T.chop(sub(a, b))), T.POW256 / 2n));
  const distance = bitXor(sign, T.chop(add(sign, sub(a, b))));
  assert.is(simple(distance), T.ite(lt(a, b), sub(b, a), sub(a, b)));
});

test('rewriting ends on a table of any length', () => {
  const [x, y] = [word('x', 16), word('y', 8)];
  let table = y;
  for (let row = 0n; row < 1500n; row++) table = T.ite(eq(x, row), add(y, 300n + row), table);
  const [stated, rewritten] = [T.le(table, 9n), simple(T.le(table, 9n))];
  for (const value of [0n, 700n, 1499n, 1500n]) {
    const model = new T.Model(new Map([[x, value]]));
    assert.is(model.holds(rewritten), model.holds(stated));
  }
});

test.run();
