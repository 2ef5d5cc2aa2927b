import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { divisionBounds } from '../../src/kernel/logic/smt/axioms.ts';
import { solveByCases } from '../../src/kernel/logic/smt/cases.ts';
import * as T from '../../src/kernel/term/index.ts';
import { onTerms, onValues, runs } from '../term/programs.ts';

const VALUES = [-2n, -1n, 0n, 1n, 2n, 3n, 4n];
const VARIABLES = ['x', 'y', 'z'].map((name) =>
  T.variable(name, { lo: VALUES[0], hi: VALUES.at(-1) }),
);
const POINTS = VALUES.flatMap((x) => VALUES.flatMap((y) => VALUES.map((z) => [x, y, z])));

/** Trees of `[operation, ...operands]`, with numbers for variables and bigints for constants. */
function trees(functions) {
  const node = (names, ...operands) => fc.tuple(fc.constantFrom(...names), ...operands);
  return fc.letrec((tie) => ({
    int: fc.oneof(
      { maxDepth: 3 },
      { weight: 3, arbitrary: fc.nat(2) },
      fc.bigInt(-3n, 5n),
      node(['add', 'sub'], tie('int'), tie('int')),
      node(['mul', 'div', 'mod'], tie('int'), fc.constantFrom(2n, 3n, 4n)),
      node(['ite'], tie('comparison'), tie('int'), tie('int')),
      node(['indicator'], tie('comparison')),
      node(functions, tie('int'), tie('int')),
    ),
    comparison: node(['le', 'eq'], tie('int'), tie('int')),
    bool: fc.oneof(
      { maxDepth: 2 },
      tie('comparison'),
      node(['and', 'or', 'iff'], tie('bool'), tie('bool')),
    ),
  })).bool;
}

function evaluate(tree, operations, inputs) {
  if (!Array.isArray(tree)) return typeof tree === 'number' ? inputs[tree] : tree;
  return operations[tree[0]](
    ...tree.slice(1).map((operand) => evaluate(operand, operations, inputs)),
  );
}

/** Each tree or its negation, whichever holds at the point. */
const trueAt = (point, forest) =>
  forest.map((tree) => (evaluate(tree, onValues, point) ? tree : ['not', tree]));
const termsOf = (forest) => forest.map((tree) => evaluate(tree, onTerms, VARIABLES));
const answerTo = (conditions) => solveByCases(conditions, T.ownRange, new T.Model());

test('a problem with a solution is never refuted', () => {
  const forests = fc.array(trees(['read', 'mul', 'div', 'bitAnd', 'min']), {
    minLength: 4,
    maxLength: 12,
  });
  fc.assert(
    fc.property(
      fc.constantFrom(...POINTS),
      forests,
      (point, forest) => answerTo(termsOf(trueAt(point, forest))).kind !== 'unsat',
    ),
    runs(150),
  );
});

test('linear problems get the answer that trying all values gives', () => {
  const counts = { sat: 0, unsat: 0, unknown: 0 };
  const forests = fc.array(trees(['min', 'max']), { minLength: 2, maxLength: 8 });
  fc.assert(
    fc.property(fc.constantFrom(...POINTS), forests, (point, [first, ...others]) => {
      const forest = [['not', ...trueAt(point, [first])], ...trueAt(point, others)];
      const isSolution = (inputs) => forest.every((tree) => evaluate(tree, onValues, inputs));
      const answer = answerTo(termsOf(forest));
      counts[answer.kind]++;
      if (answer.kind === 'sat')
        return isSolution(VARIABLES.map((variable) => new T.Model(answer.choices).int(variable)));
      return answer.kind === 'unknown' || !POINTS.some(isSolution);
    }),
    runs(150),
  );
  assert.ok(Math.min(counts.sat, counts.unsat) > 10 * counts.unknown, JSON.stringify(counts));
});

const [a, b, amount] = ['a', 'b', 'amount'].map((name) => T.variable(name, T.WORDS));
const stored = (key) => T.apply({ name: 'storage', range: T.WORDS }, [T.keccak(32, [key])]);
const HALF = 1n << 128n;

test('equal keys read equal words, and equal words have equal fields', () => {
  const highsDiffer = T.ne(T.div(stored(a), HALF), T.div(stored(b), HALF));
  assert.is(answerTo([T.le(a, b), T.le(b, a), highsDiffer]).kind, 'unsat');
  assert.is(answerTo([T.le(a, b), highsDiffer]).kind, 'sat');
});

test('a change to the low field of a word carries only if it does not fit', () => {
  const carries = T.ne(T.div(T.add(a, amount), HALF), T.div(a, HALF));
  assert.is(answerTo([T.lt(T.add(T.mod(a, HALF), amount), HALF), carries]).kind, 'unsat');
  assert.is(answerTo([T.le(T.add(T.mod(a, HALF), amount), HALF), carries]).kind, 'sat');
});

test('a division by an unknown is bounded, and only where that holds', () => {
  const ranges = { lo: -3n, hi: 6n };
  for (const divide of [T.div, T.mod])
    for (const [lowest, least] of [-3n, 0n, 1n].flatMap((x) => [-3n, 0n, 1n].map((y) => [x, y]))) {
      const x = T.variable('x', { ...ranges, lo: lowest });
      const y = T.variable('y', { ...ranges, lo: least });
      const bounds = divisionBounds(divide(x, y), T.ownRange);
      assert.is(bounds.length > 0, lowest >= 0n && least > 0n);
      for (let i = lowest; i <= ranges.hi; i++)
        for (let j = least; j <= ranges.hi; j++)
          assert.ok(
            new T.Model()
              .with([
                [x, i],
                [y, j],
              ])
              .holds(T.all(bounds)),
            `${i}, ${j}`,
          );
    }
  const remainder = T.mod(amount, T.add(a, 1n));
  const bounds = divisionBounds(remainder, T.ownRange);
  assert.is(answerTo([...bounds, T.gt(remainder, a)]).kind, 'unsat');
  assert.is(answerTo([...bounds, T.ge(remainder, a)]).kind, 'sat');
});

test('too many cases give no answer', () => {
  const pigeons = Array.from({ length: 12 }, (_, i) =>
    T.variable(`pigeon${i}`, { lo: 1n, hi: 11n }),
  );
  assert.is(
    answerTo(
      pigeons.flatMap((pigeon, i) => pigeons.slice(0, i).map((other) => T.ne(pigeon, other))),
    ).kind,
    'unknown',
  );
});

test.run();
