import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtInRules, simplificationRules } from '../../rewrite-rules/simplify/index.ts';
import { assume, Facts, RuleSet, Simplifier } from '../../src/kernel/logic/rewrite/index.ts';
import * as T from '../../src/kernel/term/index.ts';
import {
  built,
  check,
  expectEqual,
  factPicks,
  factsAbout,
  programs,
  stored,
  variablesOf,
} from '../term/programs.ts';

const ruleSets = new Map(
  [2, 3, 4, 8, 256].map((bits) => [bits, new RuleSet(simplificationRules(bits))]),
);
const given = (...conditions) =>
  conditions.reduce(assume, new Simplifier({ rules: builtInRules }, Facts.none));
const [x, y, z] = variablesOf(256);
const read = (key) => T.apply(stored, [key]);

function keepsValues(program, picks) {
  const { terms, cases } = built(program);
  const facts = factsAbout(terms, cases[0].values, picks);
  let simplifier = new Simplifier({ rules: ruleSets.get(program.bits) }, Facts.none);
  for (let known = 0; known <= facts.length; known++) {
    const where = () =>
      ` given ${facts
        .slice(0, known)
        .map(({ condition }) => T.print(condition))
        .join('; ')}`;
    if (known > 0) simplifier = assume(simplifier, facts[known - 1].condition);
    expectEqual(simplifier !== undefined, true, () => `no contradiction${where()}`);
    if (known > 1 && known < facts.length) continue;
    const models = cases.filter(({ values }) =>
      facts.slice(0, known).every(({ holdsFor }) => holdsFor(values)),
    );
    terms.forEach((term, i) => {
      const simplified = simplifier.simplify(term);
      for (const { values, model } of models) {
        expectEqual(
          model.evaluate(simplified),
          values[i],
          () => `${T.print(term)} => ${T.print(simplified)}${where()}`,
        );
        if (T.isBool(term)) continue;
        for (const form of [term, simplified]) {
          expectEqual(
            T.contains(simplifier.range(form), values[i]),
            true,
            () => `the range of ${T.print(form)}${where()}`,
          );
          expectEqual(
            values[i] & ~T.possibleBits(form, simplifier.range),
            0n,
            () => `the bits of ${T.print(form)}${where()}`,
          );
        }
      }
    });
  }
}

for (const families of [['linear'], ['linear', 'products'], ['linear', 'bits'], undefined]) {
  test(`simplification keeps values wherever the facts hold: ${families?.join(', ') ?? 'all operators'}`, () => {
    check(150, programs({ families, maxLength: families ? 10 : 6 }), factPicks, keepsValues);
  });
}

test('a sum that was checked for overflow loses its wrap', () => {
  const sum = T.chop(T.add(x, y));
  assert.is(given().simplify(T.ge(sum, x)), T.le(T.add(x, y), T.MAX_WORD));
  assert.is(given(T.ge(sum, x)).simplify(sum), T.add(x, y));
  assert.is(given(T.ge(x, y)).simplify(T.chop(T.sub(x, y))), T.sub(x, y));
});

test('the checks that compilers put on a product become one bound', () => {
  for (const [a, b] of [
    [x, y],
    [T.div(x, z), y],
    [T.div(x, 1000n), y],
    [x, 997n],
    [T.mul(997n, T.div(x, 1000n)), y],
    [T.mod(x, 100n), T.div(y, 3n)],
  ]) {
    const fits = T.le(T.mul(a, b), T.MAX_WORD);
    assert.is(
      given().simplify(T.or(T.eq(a, 0n), T.eq(T.div(T.chop(T.mul(a, b)), a), b))),
      given().simplify(fits),
    );
    assert.is(
      given().simplify(T.and(T.ne(a, 0n), T.gt(b, T.div(T.MAX_WORD, a)))),
      given().simplify(T.not(fits)),
    );
  }
});

test('a bound beside a product is dropped only if the product implies it', () => {
  const values = [-1n, 0n, 1n, 2n];
  const [m, n] = ['m', 'n'].map((name) => T.variable(name));
  const compared = (term) =>
    [T.le, T.gt, T.eq, T.ne].flatMap((compare) => values.map((limit) => compare(term, limit)));
  const models = values.flatMap((a) =>
    values.map(
      (b) =>
        new T.Model(
          new Map([
            [m, a],
            [n, b],
          ]),
        ),
    ),
  );
  for (const bound of compared(m)) {
    for (const product of [m, T.sub(m, 1n)].flatMap((factor) => compared(T.mul(factor, n)))) {
      const simplified = given().simplify(T.and(bound, product));
      for (const model of models)
        expectEqual(model.holds(simplified), model.holds(bound) && model.holds(product), () =>
          T.print(T.and(bound, product)),
        );
    }
  }
});

test('the high word of a full product is its quotient by 2^256', () => {
  for (const [a, b] of [
    [x, y],
    [x, 10n ** 18n],
    [x, T.chop(T.add(y, 1000n))],
    [T.div(x, z), T.chop(T.sub(y, z))],
    [x, x],
  ]) {
    const [folded, low] = [T.mod(T.mul(a, b), T.MAX_WORD), T.chop(T.mul(a, b))];
    const high = T.chop(T.sub(T.chop(T.sub(folded, low)), T.indicator(T.lt(folded, low))));
    assert.is(given().simplify(high), T.div(T.mul(a, b), T.POW256));
    assert.is(given(T.le(T.mul(a, b), T.MAX_WORD)).simplify(high), 0n);
  }
});

test('contradictions between bounds, equalities and disjunctions are found', () => {
  assert.is(given(T.lt(x, y), T.lt(y, x)), undefined);
  assert.is(given(T.eq(x, y), T.ne(read(x), read(y))), undefined);
  assert.is(given(T.le(x, 1n), T.ne(x, 0n), T.ne(x, 1n)), undefined);
  assert.is(given(T.or(T.eq(x, 1n), T.eq(y, 1n)), T.gt(x, 1n), T.gt(y, 1n)), undefined);
});

test('equal values at keys that turn out equal do not send rewriting in a circle', () => {
  for (const [a, b] of [
    [x, y],
    [y, z],
    [x, z],
  ]) {
    for (const offset of [0n, 1n, 2n, 3n]) {
      const [first, second] = [a, b].map((key) => read(T.add(key, offset)));
      assert.is(given(T.eq(first, second), T.eq(a, b)).simplify(T.sub(first, second)), 0n);
    }
  }
});

test('hashes are equal when their preimages are, whether symbolic or computed', () => {
  const slot = (key) => T.keccak(64, [key, 3n]);
  assert.is(given().simplify(T.eq(slot(x), slot(y))), T.eq(x, y));
  assert.is(given().simplify(T.eq(slot(x), slot(7n))), T.eq(x, 7n));
  assert.is(given().simplify(T.eq(T.add(slot(x), 1n), slot(y))), false);
  assert.ok(T.isNode(given().simplify(T.eq(T.add(slot(x), z), slot(y)))));
});

test.run();
