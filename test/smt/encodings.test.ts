import { test } from 'uvu';
import { builtInRules } from '../../rewrite-rules/simplify/index.ts';
import { assume, Facts, Simplifier } from '../../src/kernel/logic/rewrite/index.ts';
import { Budget, encode, solve, z3 } from '../../src/kernel/logic/smt/index.ts';
import * as T from '../../src/kernel/term/index.ts';
import {
  built,
  check,
  expectEqual,
  factPicks,
  factsAbout,
  onTerms,
  onValues,
  programs,
  variablesOf,
} from '../term/programs.ts';

const STYLES = {
  integers: {},
  'opaque products': { opaqueProducts: true },
  'native division': { nativeDivision: true },
  'no word bounds': { unbounded: true },
  'bit-vectors': { asBitVectors: true },
  'product lemmas': { reach: 'present' },
  'product lemmas of a higher degree': { reach: 'higher-degree', unbounded: true },
};
const SLICES = ['whole', 'whole', 'inner', 'linked', 'latest', 'near', 'connected'];
const hasValue = (term, value) => (T.isBool(term) ? T.iff(term, value) : T.eq(term, value));
const shown = ({ conditions, goal }) =>
  `${T.print(goal)} given ${conditions.map((condition) => T.print(condition)).join('; ')}`;

/** A problem that the program's first input solves. With `isPinned` it has no other solution, so a wrong axiom cannot hide. */
function solvable(program, picks, isPinned) {
  const {
    terms,
    cases: [{ values }],
  } = built(program);
  const facts = factsAbout(terms, values, picks).map(({ condition }) => condition);
  const results = terms.map((term, i) => hasValue(term, values[i]));
  const conditions = [...facts, ...(isPinned ? results : [])].flatMap(T.conjuncts).filter(T.isNode);
  // Pinned ranges would leave the encodings nothing to do.
  const simplifier = facts.reduce(assume, new Simplifier({ rules: builtInRules }, Facts.none));
  return {
    conditions,
    goal: results.at(-1),
    ranges: simplifier.range,
    simplify: (axiom) => simplifier.simplify(axiom),
    budget: Budget.unlimited,
  };
}

const answerTo = (problem, how) =>
  z3.solve({ ...encode(problem, how), resourceLimit: 10_000 }, 20_000);

for (const [name, style] of Object.entries(STYLES)) {
  test(`a problem with a solution is never refuted: ${name}`, () => {
    const families = style.reach ? ['linear', 'products'] : undefined;
    check(
      10,
      programs({ families, widths: [2, 3, 4, 8, 256], maxLength: 4, inputs: 1 }),
      factPicks,
      (program, picks) => {
        const problem = solvable(program, picks, picks.length % 3 !== 0);
        const answer = answerTo(problem, { ...style, slice: SLICES[picks[0][0] % SLICES.length] });
        expectEqual(
          answer.kind === 'unsat' || (answer.reason?.includes('error') ?? false),
          false,
          () => `${answer.reason ?? 'unsat'}: ${shown(problem)}`,
        );
      },
    );
  });
}

test('each encoding allows the true result of each operator, at zero and at either sign', () => {
  const pairs = [-7n, 0n, 6n].flatMap((a) => [-2n, 0n, 3n].map((b) => [a, b]));
  for (const op of ['mul', 'div', 'mod', 'quot', 'pow', 'powWord', 'bitAnd', 'bitOr', 'bitXor']) {
    const conditions = pairs.flatMap((values, i) => {
      const operands = ['a', 'b'].map((name) => T.variable(`${name}${i}`, T.signedRange(4)));
      return [
        ...operands.map((operand, j) => T.eq(operand, values[j])),
        T.eq(onTerms[op](...operands), onValues[op](...values)),
      ];
    });
    const problem = { conditions, goal: true, ranges: T.ownRange, simplify: (axiom) => axiom };
    for (const [name, style] of Object.entries(STYLES).slice(0, -1)) {
      expectEqual(
        answerTo(problem, { ...style, slice: 'whole' }).kind === 'unsat',
        false,
        () => `${op}, ${name}`,
      );
    }
  }
});

test('with all inputs given, integers and bit-vectors allow no wrong result', () => {
  for (const style of [STYLES.integers, STYLES['bit-vectors']]) {
    check(
      20,
      programs({ families: ['linear', 'products'], widths: [3, 8], maxLength: 3, inputs: 1 }),
      (program) => {
        const {
          terms,
          cases: [{ values }],
        } = built(program);
        const nodes = T.subterms([terms.at(-1)]);
        if (nodes.some((node) => node.op === 'apply' || node.symbol.name === 'n')) return;
        const conditions = variablesOf(program.bits).map((variable, i) =>
          hasValue(variable, values[i]),
        );
        const problem = {
          conditions,
          goal: T.not(hasValue(terms.at(-1), values.at(-1))),
          ranges: T.ownRange,
          simplify: (axiom) => axiom,
        };
        expectEqual(answerTo(problem, { ...style, slice: 'whole' }).kind === 'sat', false, () =>
          shown(problem),
        );
      },
    );
  }
});

test('the solver as a whole refutes nothing that has a solution, and its models are models', () => {
  check(15, programs({ widths: [3, 8], maxLength: 4, inputs: 1 }), factPicks, (program, picks) => {
    const problem = solvable(program, picks, false);
    const answer = solve(problem, 'full');
    expectEqual(answer.kind === 'unsat', false, () => shown(problem));
    if (answer.model)
      expectEqual(
        [...problem.conditions, problem.goal].every((part) => answer.model.holds(part)),
        true,
        () => shown(problem),
      );
  });
});

test.run();
