import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtInRules } from '../../rewrite-rules/simplify/index.ts';
import { assume, Facts, Simplifier } from '../../src/kernel/logic/rewrite/index.ts';
import * as T from '../../src/kernel/term/index.ts';

const word = T.apply({ name: 'storage', range: T.WORDS }, [0n]) as T.Node;
const [d, e] = ['d', 'e'].map((name) => T.variable(name, T.unsignedRange(64)));
const field = (term, i) => T.bitField(term, 64 * i, 64);
const fits = (term) => T.inRange(term, T.unsignedRange(64));
const under = (condition) =>
  assume(new Simplifier({ rules: builtInRules }, Facts.none), condition)!;
const changed = T.addAll([word, d, T.mul(-(1n << 64n), e)]);

test('changes that carry nothing out leave the fields above them alone', () => {
  const simplifier = under(T.and(fits(T.add(field(word, 0), d)), fits(T.sub(field(word, 1), e))));
  assert.is(simplifier.simplify(field(changed, 2)), field(word, 2));
  assert.is(simplifier.simplify(T.div(changed, 1n << 128n)), T.div(word, 1n << 128n));
});

test('so does a change to the lower part of a word', () => {
  const simplifier = under(fits(T.add(field(word, 0), d)));
  const lower = T.add(T.mod(word, 1n << 128n), d);
  assert.equal(
    [field(lower, 1), field(lower, 2)].map((term) => simplifier.simplify(term)),
    [field(word, 1), 0n],
  );
});

test('an amount that moves between two fields is found in both', () => {
  const simplifier = under(T.and(fits(T.sub(field(word, 0), d)), fits(T.add(field(word, 1), d))));
  const moved = T.add(word, T.mul((1n << 64n) - 1n, d));
  assert.is(simplifier.simplify(field(moved, 0)), T.sub(field(word, 0), d));
  assert.is(simplifier.simplify(field(moved, 1)), T.add(field(word, 1), d));
});

test('every field keeps its value, whichever changes are known to carry', () => {
  const value = fc.oneof(
    fc.constantFrom(0n, 1n, (1n << 64n) - 1n),
    fc.bigInt(0n, (1n << 64n) - 1n),
  );
  const known = [T.le(T.add(field(word, 0), d), (1n << 64n) - 1n), T.ge(field(word, 1), e)];
  fc.assert(
    fc.property(
      fc.array(value, { minLength: 6, maxLength: 6 }),
      fc.subarray(known),
      (values, told) => {
        const packed = values.slice(0, 4).reduce((high, low) => (high << 64n) + low);
        const model = new T.Model(
          new Map([
            [word, packed],
            [d, values[4]],
            [e, values[5]],
          ]),
        );
        const simplifier = under(
          T.all(told.map((condition) => (model.holds(condition) ? condition : T.not(condition)))),
        );
        const fields = [
          changed,
          T.add(T.mod(word, 1n << 192n), d),
          T.add(changed, T.mul((1n << 128n) - (1n << 64n), e)),
        ].flatMap((term) => [0, 1, 2, 3].map((i) => field(term, i)));
        return fields.every((term) => model.int(simplifier.simplify(term)) === model.int(term));
      },
    ),
    { numRuns: 150, seed: 1 },
  );
});

test('a length is compared with its padded length without the solver', () => {
  const padded = T.mul(32n, T.div(T.add(d, 31n), 32n));
  const simplifier = under(true);
  assert.equal(
    [T.le(d, padded), T.lt(padded, T.add(d, 32n))].map((goal) => simplifier.simplify(goal)),
    [true, true],
  );
  assert.ok(T.isNode(simplifier.simplify(T.lt(d, padded))));
  assert.ok(T.isNode(simplifier.simplify(T.lt(padded, T.add(d, 31n)))));
});

test.run();
