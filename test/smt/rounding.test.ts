import { TABLES } from '../../rewrite-rules/evm/index.ts';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { followsByRounding } from '../../src/kernel/logic/smt/rounding.ts';
import { Knowledge, logicOf } from '../../src/kernel/proof/index.ts';
import {
  add,
  div,
  ge,
  gt,
  le,
  lt,
  Model,
  mul,
  quot,
  sub,
  variable,
} from '../../src/kernel/term/index.ts';

const SMALL = { lo: 0n, hi: 1000n };
const [assets, repaid, lost] = ['assets', 'repaid', 'lost'].map((name) => variable(name, SMALL));
const shares = variable('shares', { lo: 1n, hi: 1000n });
const up = (x, y, d) => div(add(mul(x, y), sub(d, 1n)), d);
const down = (x, y, d) => div(mul(x, y), d);

function follows(goal, ...conditions) {
  const known = conditions.reduce(
    (knowledge, condition) => knowledge.with(condition),
    Knowledge.empty(logicOf({ tables: TABLES })),
  );
  const simplify = (condition) => known.simplifier.simplify(condition);
  return followsByRounding(simplify(goal), {
    simplify,
    holds: (condition) => known.entails(simplify(condition)),
  });
}

function priceFalls(round) {
  const [left, fewer] = [sub(assets, round(repaid, assets, shares)), sub(shares, repaid)];
  return le(mul(sub(left, round(lost, left, fewer)), shares), mul(assets, sub(fewer, lost)));
}

test('a price does not rise through two roundings up', () => {
  assert.ok(follows(priceFalls(up), lt(add(repaid, lost), shares)));
  assert.not.ok(follows(priceFalls(down), lt(add(repaid, lost), shares)));
  assert.not.ok(follows(priceFalls(up), lt(repaid, shares)));
});

test('a divisor that may be zero or negative, or a dividend that is cut towards zero, gives no bound', () => {
  const [any, signed] = [
    variable('any', { lo: -5n, hi: 5n }),
    variable('signed', { lo: -5n, hi: 5n }),
  ];
  assert.not.ok(follows(gt(mul(add(div(assets, repaid), 1n), repaid), assets)));
  assert.not.ok(follows(le(mul(div(assets, any), any), sub(assets, 1n))));
  assert.not.ok(follows(le(mul(quot(signed, shares), shares), signed)));
});

test('whatever is shown by bounds holds of all values', () => {
  const unknowns = [assets, repaid, shares];
  const { term } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 3, withCrossShrink: true },
      fc.constantFrom(...unknowns, 1n, 2n),
      fc
        .tuple(fc.constantFrom(add, sub, mul, div, div, quot), tie('term'), tie('term'))
        .map(([op, a, b]) => op(a, b)),
    ),
  }));
  let shown = 0;
  fc.assert(
    fc.property(
      term,
      term,
      term,
      fc.constantFrom(ge, gt, le, lt),
      fc.bigInt(-1n, 1n),
      fc.constantFrom(up, down),
      (x, y, d, compare, slack, round) => {
        const goal = compare(mul(round(x, y, d), d), add(mul(x, y), slack));
        const values = [0n, 1n, 2n, 3n, 7n];
        const models = values.flatMap((a) =>
          values.flatMap((b) =>
            values.slice(1).map(
              (c) =>
                new Model(
                  new Map([
                    [assets, a],
                    [repaid, b],
                    [shares, c],
                  ]),
                ),
            ),
          ),
        );
        const holds = (condition) => models.every((model) => model.holds(condition));
        if (!followsByRounding(goal, { simplify: holds, holds })) return true;
        shown++;
        return holds(goal);
      },
    ),
    { seed: 1, numRuns: 600 },
  );
  assert.ok(shown > 20, String(shown));
});

test.run();
