import { test } from 'uvu';
import * as assert from 'uvu/assert';
import * as T from '../../src/kernel/term/index.ts';
import {
  built,
  check,
  expectEqual,
  onTerms,
  onValues,
  programs,
  stored,
  variablesOf,
} from './programs.ts';

const [x, y, z] = variablesOf(256);

test('constructors keep the value, and ranges and possible bits contain it', () => {
  check(1500, programs(), (program) => {
    const { terms, cases } = built(program);
    for (const { values, model } of cases) {
      terms.forEach((term, i) => {
        expectEqual(model.evaluate(term), values[i], () => T.print(term));
        if (T.isBool(term)) return;
        expectEqual(
          T.contains(T.ownRange(term), values[i]),
          true,
          () => `the range of ${T.print(term)}`,
        );
        expectEqual(
          values[i] & ~T.possibleBits(term, T.ownRange),
          0n,
          () => `the bits of ${T.print(term)}`,
        );
      });
    }
  });
});

test('substitution agrees with evaluation, also under binders', () => {
  check(300, programs({ families: ['linear', 'binders', 'bits'], maxLength: 6 }), (program) => {
    const { terms, cases } = built(program);
    const [first, second] = terms;
    const replacement = T.mod(
      T.add(
        terms.findLast((term) => !T.isBool(term)),
        second,
      ),
      first.range.hi + 1n,
    );
    const replaced = T.substitute(terms.at(-1), new Map([[first, replacement]]));
    cases.forEach(({ model }, i) => {
      const [moved] = built({
        ...program,
        inputs: [program.inputs[i].with(0, model.int(replacement))],
      }).cases;
      expectEqual(model.evaluate(replaced), moved.values.at(-1), () => T.print(replaced));
    });
  });
});

test('equal sums, products and comparisons are one node', () => {
  assert.is(T.add(T.add(x, y), z), T.add(z, T.add(y, x)));
  assert.is(T.mul(T.mul(2n, x), T.mul(y, 3n)), T.mul(6n, T.mul(y, x)));
  assert.is(T.lt(T.mul(2n, x), T.mul(2n, y)), T.not(T.ge(x, y)));
  assert.is(T.chop(T.add(T.chop(T.add(x, y)), T.MAX_WORD)), T.chop(T.sub(T.add(x, y), 1n)));
  assert.is(T.signed(T.chop(T.signed(x))), T.signed(x));
});

test('a field written into a word is read back, and its neighbours stay', () => {
  const mask = ((1n << 64n) - 1n) << 96n;
  const word = T.bitOr(T.bitAnd(x, T.MAX_WORD ^ mask), T.bitAnd(T.chop(T.mul(y, 1n << 96n)), mask));
  assert.is(T.bitField(word, 96, 64), T.bitField(y, 0, 64));
  assert.is(T.bitField(word, 0, 96), T.bitField(x, 0, 96));
  assert.is(T.bitField(word, 160, 96), T.bitField(x, 160, 96));
});

test('a sum splits into fields only if the low one stays below the unit', () => {
  const high = T.variable('high', { lo: -2n, hi: 5n });
  for (const [lo, hi] of [
    [0n, 3n],
    [0n, 4n],
    [-1n, 3n],
  ]) {
    const low = T.variable('low', { lo, hi });
    for (const op of ['div', 'mod', 'quot', 'bitAnd', 'bitOr', 'bitXor']) {
      for (const k of [3n, 4n, 8n, 12n, -8n]) {
        const term = onTerms[op](T.add(T.mul(4n, high), low), k);
        for (let h = -2n; h <= 5n; h++) {
          for (let l = lo; l <= hi; l++)
            assert.is(
              new T.Model(
                new Map([
                  [high, h],
                  [low, l],
                ]),
              ).int(term),
              onValues[op](4n * h + l, k),
              T.print(term),
            );
        }
      }
    }
  }
});

test('binders that differ only in their making are one node, and an instance captures nothing', () => {
  const read = (key) => T.apply(stored, [key]);
  const sum = () => T.total(x, read);
  assert.is(sum(), sum());
  const outer = T.forall(y, (i) => T.exists(x, (j) => T.eq(read(j), i)));
  assert.is(
    T.instantiate(outer, sum()),
    T.exists(x, (j) => T.eq(read(j), sum())),
  );
});

test('powers and hashes that would fill the memory are refused', () => {
  assert.throws(
    () => T.pow(3n, 1n << 200n),
    (error) => error instanceof T.LimitError,
  );
  assert.throws(
    () => T.keccakOf(1n << 40n, () => 0n),
    (error) => error instanceof T.LimitError,
  );
});

test.run();
