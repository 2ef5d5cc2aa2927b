import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import type { Result } from '../../src/kernel/proof/index.ts';
import { parseExpression } from '../../src/lang/act/parse/parse-specs.ts';
import { traceOf } from '../../src/tools/simplify.ts';
import { ROOT } from '../command.ts';
import { libraryOf, outcomesOf, verdictsOf } from './helpers.ts';

const SUM =
  'syntax Int ::= sum1(Int) [function]\nrule sum1(0) => 0\nrule sum1(N) => N +Int sum1(N -Int 1) requires N >Int 0\n';
const OPEN = 'syntax Int ::= g(Int) [function] | h(Int) [function]\n';

function trace(text, term, ...assumptions) {
  const read = (code) => parseExpression({ path: 'term', text: code });
  return traceOf(read(term), assumptions.map(read), libraryOf(text));
}

for (const file of readdirSync(join(ROOT, 'lemmas'))) {
  test(`every lemma of lemmas/${file} is proved, and none is trusted`, () => {
    const outcomes = Object.entries<Result>(
      outcomesOf(readFileSync(join(ROOT, 'lemmas', file), 'utf8')),
    );
    assert.ok(outcomes.length > 0);
    assert.equal(
      outcomes.filter(
        ([, { verdict, trustedLemmas }]) => verdict !== 'proved' || trustedLemmas.length > 0,
      ),
      [],
    );
  });
}

test('a lemma speaks of all integers, and of conditions', () => {
  assert.equal(
    verdictsOf(`
    rule [negative]: X modInt Y => X requires X <Int Y andBool Y >Int 0
    rule [truncates]: X /Int 2 => X divInt 2
    rule [rare]: X ==Int 123456789 *Int Y => false requires Y >Int 987654321
    rule [indicators]: bool2Word(A) <Int bool2Word(B) => (notBool A) orBool B
    rule [indicators-mended]: bool2Word(A) <Int bool2Word(B) => (notBool A) andBool B
    rule [wildcards]: _ -Int _ => 0
    rule [never]: X +Int 1 => X requires X <Int 0 andBool X >Int 0
  `),
    {
      negative: 'refuted',
      truncates: 'refuted',
      rare: 'refuted',
      indicators: 'refuted',
      'indicators-mended': 'proved',
      wildcards: 'refuted',
      never: 'vacuous',
    },
  );
});

test('a refutation gives the values and both sides', () => {
  const { counterexample } = outcomesOf(
    `${SUM}rule [square]: sum1(N) => N *Int N requires N >=Int 0 [simplification]`,
  ).square;
  assert.equal(
    [counterexample.state, counterexample.failure.actual, counterexample.failure.expected],
    [[{ name: 'N', value: '2' }], '3', '4'],
  );
});

test('what may divide by zero is not proved, even where both sides would be zero', () => {
  const outcomes = outcomesOf(`
    rule [zero]: 0 /Int X => 0
    rule [in-condition]: X +Int 0 => X requires 1 /Int X >=Int 0
    rule [guarded-later]: X +Int 0 => X requires 1 /Int X >=Int 0 andBool X >Int 0
  `);
  assert.equal(
    Object.values<Result>(outcomes).map(({ verdict }) => verdict),
    ['unknown', 'unknown', 'proved'],
  );
  assert.match(outcomes.zero.reason, /`0 \/Int X` may divide by zero, as at X = 0/);
});

test('induction proves no lemma whose base or step fails beyond the values tried', () => {
  const verdicts = verdictsOf(`${SUM}
    rule [late-base]: sum1(N) => N *Int (N +Int 1) /Int 2 +Int 1 requires N >=Int 1000000 [simplification]
    rule [early-step]: sum1(N) <Int 100000 => true requires N >=Int 0
    rule [late-step]: sum1(N) <Int 10 ^Int 30 => true requires N >=Int 0
  `);
  assert.equal(Object.values(verdicts), ['unknown', 'refuted', 'unknown']);
});

test('a lemma builds only on earlier ones, and inherits their trust', () => {
  const outcomes = outcomesOf(`${OPEN}
    rule [early]: g(X) +Int 1 >Int 0 => true
    rule [axiom]: g(X) >=Int 0 => true [trusted]
    rule [late]: g(X) +Int g(Y) >=Int 0 => true
    rule [contrary]: g(X) <Int -5 => true [trusted]
    rule [apart]: h(X) -Int h(X) => 0
  `);
  assert.equal(
    Object.values<Result>(outcomes).map(({ verdict, trustedLemmas }) =>
      [verdict, ...trustedLemmas].join(' '),
    ),
    ['unknown', 'unknown', 'proved axiom', 'refuted', 'proved'],
  );
});

test('two lemmas cannot prove each other', () => {
  assert.equal(
    verdictsOf(
      `${OPEN}rule [a]: g(X) => h(X) [simplification]\nrule [b]: h(X) => g(X) [simplification]`,
    ),
    {
      a: 'unknown',
      b: 'unknown',
    },
  );
});

test('a trusted lemma is not applied where it divides by zero', () => {
  const { result } = trace(
    'rule [cancel]: X *Int Y /Int Y => X [trusted]',
    'a * b / b',
    'b >= 0',
    'a >= 0',
  );
  assert.is(result, 'a *Int b divInt b');
});

test("a lemma in K's spelling meets kact's normal form", () => {
  const lemma =
    'rule [part]: (A *Int B) /Int C <=Int A => true requires 0 <=Int A andBool 0 <=Int B andBool B <=Int C andBool C >Int 0';
  for (const term of [
    'y * x / z <= x',
    'x >= x * y / z',
    'not (x * y / z > x)',
    'x * y / z < x + 1',
  ]) {
    const { steps, result } = trace(lemma, term, 'x >= 0', 'y >= 0', 'z > y');
    assert.equal([steps.map(({ rule }) => rule), result], [['part'], 'true']);
  }
});

test('simplify shows each unfolding, each near miss, and lemmas that cannot be used', () => {
  assert.equal(
    trace(SUM, 'sum1(n + 2)', 'n >= 0').steps.map(({ before }) => before),
    ['sum1(n +Int 2)', 'sum1(n +Int 1)'],
  );
  const { nearMisses, unusableLemmas, result } = trace(
    `
    rule [needs]: A *Int B /Int (B +Int 1) <Int A => true requires A >Int 7 andBool B >=Int 0
    rule [false]: A *Int A => A
  `,
    'bool2Word(x * y / (y + 1) < x) + x * x',
    'x >= 0',
    'y >= 0',
  );
  assert.equal(
    nearMisses.map(({ rule, needs }) => [rule, needs]),
    [['needs', 'x >Int 7']],
  );
  assert.equal(
    unusableLemmas.map(({ name }) => name),
    ['false'],
  );
  assert.match(result, 'x *Int x');
});

test('concrete and symbolic choose where a rule applies', () => {
  const rules = `${OPEN}rule [c]: g(X) => 1 [trusted, concrete]\nrule [s]: h(X) => 2 [trusted, symbolic(X)]`;
  assert.equal(
    ['g(5)', 'g(x)', 'h(5)', 'h(x)'].map((term) => trace(rules, term).result),
    ['1', 'g(x)', 'h(5)', '2'],
  );
});

test('rules that loop are stopped and named', () => {
  const rules = `${OPEN}rule [there]: g(X) => h(X) [trusted]\nrule [back]: h(X) => g(X) [trusted]\n`;
  assert.match(trace(rules, 'g(x)').stopped, /keep applying: (there, back|back, there)/);
  assert.match(outcomesOf(`${rules}claim [c]: g(X) => h(X)`).c.reason, /keep applying/);
});

test('in a file for K, a rule that cannot be read is skipped, unless it may define a function', () => {
  const library = libraryOf(`requires "evm.md"
    syntax Int ::= f(Int) [function]
    rule f(0) => 1
    rule f(X) => M [ X <- 1 ]
    rule <k> A => B </k>
    rule [fine]: X *Int 1 => X [simplification]
    rule [uses-f]: f(X) >Int 0 => true requires X ==Int 0 [simplification]
  `);
  assert.equal([library.lemmas.map(({ name }) => name), library.skipped.length], [['fine'], 3]);
});

test.run();
