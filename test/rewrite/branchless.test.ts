import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtInRules } from '../../rewrite-rules/simplify/index.ts';
import { Facts, Simplifier } from '../../src/kernel/logic/rewrite/index.ts';
import * as T from '../../src/kernel/term/index.ts';

const words = ['x', 'y'].map((name) => T.variable(name, T.WORDS));
const simplifier = new Simplifier({ rules: builtInRules }, Facts.none);
const simple = (term) => simplifier.simplify<T.Int>(term);

// Which of two words is the greater in the order of terms decides the form of a comparison, so both ways are tried.
for (const [x, y] of [words, words.toReversed()]) {
  test(`a subtraction from ${T.print(x)} that stops at zero does not wrap`, () => {
    assert.is(
      simple(T.chop(T.mul(T.indicator(T.gt(x, y)), T.chop(T.sub(x, y))))),
      simple(T.ite(T.gt(x, y), T.sub(x, y), 0n)),
    );
  });

  test(`a minimum by xor with ${T.print(x)} is a conditional`, () => {
    assert.is(
      simple(T.bitXor(x, T.chop(T.mul(T.bitXor(x, y), T.indicator(T.lt(y, x)))))),
      simple(T.ite(T.lt(y, x), y, x)),
    );
  });
}

test('remainders and multiples inside a remainder by the same term go', () => {
  const [[x, y], n, m] = [words, T.variable('n'), T.variable('m')];
  assert.is(
    simple(T.mod(T.add(T.mul(T.mod(x, n), T.mod(y, n)), T.mul(n, y)), n)),
    T.mod(T.mul(x, y), n),
  );
  assert.is(simple(T.mod(T.add(T.mod(x, m), y), n)), T.mod(T.add(T.mod(x, m), y), n));
  assert.is(simple(T.mod(T.add(n, x), T.mul(2n, n))), T.mod(T.add(n, x), T.mul(2n, n)));
});

test.run();
