import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  assume,
  confirms,
  Facts,
  InvalidRuleError,
  match,
  RewriteLoopError,
  rule,
  RuleSet,
  Simplifier,
} from '../../src/kernel/logic/rewrite/index.ts';
import * as T from '../../src/kernel/term/index.ts';

const { add, and, div, eq, ge, gt, le, lt, mul, sub } = T;
const [X, Y, Z] = ['X', 'Y', 'Z'].map((name) => T.variable(name));
const [a, b, c] = ['a', 'b', 'c'].map((name) => T.variable(name, T.WORDS));
const [f, g] = ['f', 'g']
  .map((name) => ({ name, range: T.INTEGERS }))
  .map(
    (symbol) =>
      (...args) =>
        T.apply(symbol, args),
  );
const simplifierOf = (rules, settings) =>
  new Simplifier({ rules: new RuleSet(rules), ...settings }, Facts.none);

/** The values of X under which the pattern is the subject. */
function valuesOfX(pattern, subject, options) {
  const found = new Set();
  const made = rule('probe', pattern, pattern, options);
  match(
    made,
    subject,
    (binding) => (confirms(made, binding, subject) && found.add(T.print(binding.get(X))), false),
  );
  return [...found].sort((first, second) => first.localeCompare(second));
}

test('sums match in any order and grouping', () => {
  assert.equal(valuesOfX(f(add(X, Y), Y), f(T.addAll([a, b, c, 3n]), add(b, 1n))), ['a + c + 2']);
  assert.equal(valuesOfX(f(add(X, Y)), f(T.addAll([a, b, 1n]))), [
    '1',
    'a',
    'a + 1',
    'a + b',
    'b',
    'b + 1',
  ]);
  assert.equal(valuesOfX(f(sub(g(X), Y)), f(sub(g(a), b))), ['a']);
  assert.equal(valuesOfX(f(mul(2n, X)), f(add(mul(4n, a), 6n))), ['2 * a + 3']);
  assert.equal(valuesOfX(f(mul(2n, X)), f(mul(3n, a))), []);
});

test('products match in any order and grouping', () => {
  assert.equal(valuesOfX(div(mul(X, Y), Y), div(T.mulAll([6n, a, b, c]), mul(2n, b))), [
    '3 * (a * c)',
  ]);
  assert.equal(valuesOfX(f(mul(X, X)), f(mul(a, a))), ['a']);
  assert.equal(valuesOfX(f(mul(X, X)), f(mul(a, b))), []);
  assert.equal(valuesOfX(f(mul(X, Y)), f(mul(5n, a)), { concrete: [X] }), ['5']);
  assert.equal(valuesOfX(f(mul(X, Y)), f(mul(5n, a)), { symbolic: [X] }), ['a']);
});

test('a comparison matches however it was written', () => {
  const simplifier = simplifierOf([rule('grows', le(X, f(X)), true)]);
  assert.equal(
    [ge(f(a), a), lt(f(b), b), gt(add(f(c), 1n), c)].map((condition) =>
      simplifier.simplify(condition),
    ),
    [true, false, true],
  );
  assert.ok(T.isNode(simplifier.simplify(lt(a, f(a)))));
  assert.ok(T.isNode(simplifier.simplify(le(f(a), a))));
});

test('a rule applies only where its condition is known', () => {
  const simplifier = simplifierOf([
    rule('ordered', f(X, Y), X, { requires: and(lt(X, Y), ge(X, 0n)) }),
  ]);
  assert.is(simplifier.simplify(f(a, b)), f(a, b));
  assert.is(assume(simplifier, le(a, b)).simplify(f(a, b)), f(a, b));
  assert.is(assume(simplifier, gt(b, add(a, 1n))).simplify(f(a, b)), a);
});

test('rules apply under binders, with the range of the index', () => {
  const simplifier = simplifierOf([rule('natural', f(X), g(X), { requires: ge(X, 0n) })]);
  assert.is(simplifier.simplify(T.total(a, f)), T.total(a, g));
  assert.is(
    simplifier.simplify(T.total(a, (i) => f(sub(i, 1n)))),
    T.total(a, (i) => f(sub(i, 1n))),
  );
});

test('a rule that could never be applied is refused', () => {
  const refused = (message, ...parts) =>
    assert.throws(
      () => rule('bad', ...parts),
      (error) => error instanceof InvalidRuleError && message.test(error.message),
    );
  refused(/different sorts/, f(X), true);
  refused(/nothing to match/, X, 0n);
  refused(/nothing to match/, add(1n, 2n), 3n);
  refused(/Y does not occur/, f(X), Y);
  refused(/Z does not occur/, f(X), X, { requires: eq(Z, 1n) });
  refused(/range of a/, f(a), 0n);
});

test('rules that loop or grow are named', () => {
  const namesOf = (...rules) => {
    try {
      return simplifierOf(rules).simplify(f(a));
    } catch (error) {
      assert.instance(error, RewriteLoopError);
      return error.ruleNames.toSorted();
    }
  };
  assert.equal(namesOf(rule('there', f(X), g(X)), rule('back', g(X), f(X))), ['back', 'there']);
  assert.equal(namesOf(rule('counts', f(X), f(add(X, 1n)))), ['counts']);
  assert.equal(namesOf(rule('unfolds', f(X), add(g(g(f(sub(X, 1n)))), 1n))), ['unfolds']);
});

test('a condition that needs its own rule ends', () => {
  assert.is(
    simplifierOf([rule('circular', f(X), 0n, { requires: eq(f(X), 0n) })]).simplify(f(a)),
    f(a),
  );
});

test('a pattern with very many ways to match gives up', () => {
  const many = T.addAll(Array.from({ length: 40 }, (_, i) => g(BigInt(i))));
  const never = rule('never', f(T.addAll([X, Y, Z])), 0n, { requires: eq(g(X, Y, Z), 0n) });
  assert.is(simplifierOf([never]).simplify(f(many)), f(many));
});

test.run();
