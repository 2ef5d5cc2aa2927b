import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { builtInRules } from '../../rewrite-rules/simplify/index.ts';
import { Budget, TimeoutError } from '../../src/kernel/logic/smt/index.ts';
import { Knowledge } from '../../src/kernel/proof/knowledge.ts';
import * as T from '../../src/kernel/term/index.ts';
import { check, expectEqual, variablesOf } from '../term/programs.ts';

const {
  add,
  and,
  bitAnd,
  bitOr,
  bitXor,
  chop,
  div,
  eq,
  forall,
  gt,
  le,
  lt,
  mod,
  mul,
  ne,
  not,
  powWord,
  sub,
  total,
} = T;
const [x, y, z] = variablesOf(256);
const n = T.variable('n', T.unsignedRange(32));
const [f, g] = ['f', 'g']
  .map((name) => ({ name, range: T.WORDS }))
  .map((symbol) => (key) => T.apply(symbol, [key]));
const empty = (budget = Budget.unlimited) =>
  Knowledge.empty({ rewriting: { rules: builtInRules }, budget });

function follows(conditions, conclusion, start = empty()) {
  const knowledge = conditions.reduce(
    (known, condition) => known.with(known.simplifier.simplify(condition)),
    start,
  );
  return { unsat: 'proved', sat: 'refuted', unknown: 'unknown' }[
    knowledge.allows(knowledge.simplifier.simplify(not(conclusion)), 'full').kind
  ];
}

const shiftLeft = (word, by) => chop(mul(word, powWord(2n, by)));
const bitAt = (word, index) => mod(div(word, powWord(2n, index)), 2n);
const hash = (...words) => T.keccak(32 * words.length, words);
const everywhere = (condition) => forall(1n << 160n, condition);

const CASES = [
  [
    'a function is not narrowed by a namesake with a smaller range',
    'refuted',
    [gt(mul(T.apply({ name: 'f', range: T.unsignedRange(8) }, [x]), y), 0n)],
    lt(f(x), 256n),
  ],
  ['a mask splits a word', 'proved', [], eq(bitOr(bitAnd(x, y), bitAnd(x, sub(T.MAX_WORD, y))), x)],
  [
    'the average without overflow',
    'proved',
    [],
    eq(add(bitAnd(x, y), div(bitXor(x, y), 2n)), div(add(x, y), 2n)),
  ],
  ['or is not a sum', 'refuted', [], eq(bitOr(x, y), add(x, y))],
  ['a ragged mask', 'proved', [], le(bitAnd(x, T.MAX_WORD / 3n), x)],
  [
    'a bit that was set is set',
    'proved',
    [lt(y, 256n)],
    eq(bitAt(bitOr(x, shiftLeft(1n, y)), y), 1n),
  ],
  [
    'other bits stay',
    'proved',
    [lt(y, 256n), lt(z, 256n), ne(y, z)],
    eq(bitAt(bitOr(x, shiftLeft(1n, y)), z), bitAt(x, z)),
  ],
  ['a shift can lose a bit', 'refuted', [], gt(shiftLeft(1n, y), 0n)],
  ['powers of ten grow', 'proved', [lt(x, y), le(y, 77n)], lt(powWord(10n, x), powWord(10n, y))],
  ['powers of ten wrap', 'refuted', [lt(x, y), le(y, 80n)], lt(powWord(10n, x), powWord(10n, y))],
  [
    'hashes of different keys differ',
    'proved',
    [lt(x, y), eq(z, add(hash(x), 5n))],
    ne(z, hash(y)),
  ],
  ['hashes have no order', 'refuted', [lt(x, y)], lt(hash(x), hash(y))],
  ['data of another length hashes apart', 'proved', [gt(n, 32n)], ne(T.keccakOf(n, f), hash(x))],
  ['data of a word hashes as the word', 'refuted', [], ne(T.keccakOf(n, f), hash(x))],
  [
    'a universal fact holds at an index',
    'proved',
    [forall(n, (i) => le(f(i), 5n)), lt(x, n)],
    le(f(x), 5n),
  ],
  ['but not past its end', 'refuted', [forall(n, (i) => le(f(i), 5n)), le(x, n)], le(f(x), 5n)],
  [
    'a universal fact grows by a step',
    'proved',
    [forall(n, (i) => le(f(i), g(i))), eq(f(n), 0n)],
    forall(add(n, 1n), (i) => le(f(i), g(i))),
  ],
  [
    'nested binders',
    'proved',
    [forall(n, (i) => forall(i, (j) => le(f(j), f(i)))), lt(x, y), lt(y, n)],
    le(f(x), f(y)),
  ],
  [
    'a witness of another problem is any value',
    'refuted',
    [not(forall(n, (i) => le(f(i), 5n)))],
    gt(f(T.variable('#witness 0')), 5n),
  ],
  ['a sum grows by its last term', 'proved', [], eq(total(add(n, 1n), f), add(total(n, f), f(n)))],
  ['a sum is not its last term', 'refuted', [], eq(total(add(n, 1n), f), f(n))],
  [
    'a fact on all addresses',
    'proved',
    [everywhere((i) => le(f(i), g(i))), lt(x, 1n << 160n)],
    le(f(x), g(x)),
  ],
  [
    'a model of a fact on all addresses',
    'refuted',
    [everywhere((i) => le(f(i), g(i))), lt(x, 1n << 160n)],
    lt(g(x), 3n),
  ],
];

for (const [name, verdict, conditions, conclusion] of CASES)
  test(name, () => assert.is(follows(conditions, conclusion), verdict));

test('a model computes binders over all addresses', () => {
  const entries = fc.uniqueArray(fc.tuple(fc.bigInt(0n, 1n << 161n), fc.bigInt(0n, 9n)), {
    selector: ([key]) => key,
    maxLength: 4,
  });
  check(10, entries, (table) => {
    const model = empty().model.with(table.map(([key, value]) => [f(key), value]));
    const values = table.filter(([key]) => key < 1n << 160n).map(([, value]) => value);
    expectEqual(
      model.int(total(1n << 160n, f)),
      values.reduce((sum, value) => sum + value, 0n),
      () => 'the sum',
    );
    expectEqual(
      model.holds(everywhere((i) => le(f(i), 5n))),
      values.every((value) => value <= 5n),
      () => 'the bound',
    );
  });
});

test('terms as deep as a long unrolled loop fit the call stack', () => {
  const steps = {
    hashes: (term) => hash(term, y),
    squares: (term) => chop(mul(term, term)),
    mixing: (term) => chop(add(mul(bitXor(term, y), 31n), 1n)),
    halving: (term) => div(add(term, y), 3n),
    maximum: (term, i) => T.max(term, f(BigInt(i))),
  };
  for (const [name, step] of Object.entries(steps)) {
    const deep = Array.from({ length: 2000 }).reduce((term, _, i) => step(term, i), x);
    const known = empty().with(le(y, 100n));
    const value = T.substitute(
      deep,
      new Map([
        [x, 7n],
        [y, 0n],
      ]),
    );
    assert.is(
      known.model.with([[x, 7n]]).int(known.simplifier.simplify(deep)),
      known.model.int(value),
      name,
    );
    assert.ok(T.print(deep).includes('...'), name);
  }
});

test('a question past the deadline is a timeout, not an answer', () => {
  assert.throws(
    () => follows([], not(and(eq(mul(x, x), mul(2n, mul(y, y))), gt(y, 0n))), empty(Budget.of(0))),
    (error) => error instanceof TimeoutError,
  );
});

test.run();
