import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { textOf } from '../../src/base/span.ts';
import { libraryOf, outcomesOf, refusalOf, verdictsOf } from './helpers.ts';

const F = 'syntax Int ::= f(Int) [function]\n';

test('macros, mixfix forms, infix operators, priorities and owise define what they say', () => {
  assert.equal(
    verdictsOf(`
    syntax Int ::= "WAD" [macro] | "#Bank.loan" "[" Int "].due" [function] | Int "*Wad" Int [function] | sign(Int) [function]
    syntax Bool ::= same(Int, Int) [function]
    rule WAD => 10 ^Int 18
    rule #Bank.loan[K].due => #hashedLocation("Solidity", 4, K) +Int 1
    rule X *Wad Y => X *Int Y /Int WAD
    rule sign(_) => 1 [owise]
    rule sign(X) => 0 -Int 1 requires X <=Int 0
    rule sign(0) => 0 [priority(10)]
    rule same(X, X) => true
    rule same(_, _) => false [owise]
    claim [slot]: #Bank.loan[K].due => keccak(K, 4) +Int 1 requires #rangeUInt(256, K)
    claim [unit]: X *Wad WAD => X
    claim [signs]: 100 *Int sign(5) +Int 10 *Int sign(0) +Int sign(-5) => 99
    claim [equality]: same(A, B) => A ==Int B
  `),
    { slot: 'proved', unit: 'proved', signs: 'proved', equality: 'proved' },
  );
});

test('two recursive forms that begin alike are two functions', () => {
  const { same } = verdictsOf(`
    syntax Int ::= "f" "(" Int ")" [function] | "f" "(" Int ")" ".late" [function]
    rule f(N) => 0 requires N <=Int 0
    rule f(N) => f(N -Int 1) requires N >Int 0
    rule f(N).late => N -Int 9000 requires N <=Int 9000
    rule f(N).late => f(N -Int 1).late +Int 1 requires N >Int 9000
    claim [same]: f(N) => f(N).late requires N >Int 9000
  `);
  assert.is(same, 'unknown');
});

test('recursion may be mutual, nested, counted upwards, or guarded by a choice or a connective', () => {
  const verdicts = verdictsOf(`
    syntax Bool ::= even(Int) [function] | odd(Int) [function]
    rule even(N) => N ==Int 0 orBool odd(N -Int 1) requires N >=Int 0
    rule odd(N) => N =/=Int 0 andBool even(N -Int 1) requires N >=Int 0
    syntax Int ::= ack(Int, Int) [function] | upTo(Int, Int) [function] | bits(Int) [function] | gcd(Int, Int) [function]
    rule ack(M, N) => N +Int 1 requires M <=Int 0
    rule ack(M, N) => ack(M -Int 1, 1) requires M >Int 0 andBool N <=Int 0
    rule ack(M, N) => ack(M -Int 1, ack(M, N -Int 1)) requires M >Int 0 andBool N >Int 0
    rule upTo(I, N) => #if I >=Int N #then 0 #else I +Int upTo(I +Int 1, N) #fi
    rule bits(N) => #if N <=Int 0 #then 0 #else 1 +Int bits(N /Int 2) #fi
    rule gcd(A, 0) => A
    rule gcd(A, B) => gcd(B, A modInt B) requires B >Int 0
    claim [parity]: even(10) andBool odd(7) andBool notBool even(2001) => true
    claim [ackermann]: ack(2, 3) => 9
    claim [upwards]: upTo(3, 6) => 12
    claim [width]: bits(maxUInt256) => 256
    claim [euclid]: gcd(84, 36) => 12
  `);
  assert.equal(Object.values(verdicts), Array(5).fill('proved'));
});

for (const [what, rules, message] of [
  [
    'rules that disagree',
    'rule f(X) => 1 requires X >=Int 0\nrule f(X) => 2 requires X <=Int 0',
    /:3:1: .*overlaps the one at .*:2:1.*f\(0\)/,
  ],
  [
    'a function that is its own successor',
    'rule f(X) => f(X) +Int 1',
    /cannot be shown to terminate/,
  ],
  [
    'a descent without a floor',
    'rule f(0) => 0\nrule f(N) => f(N -Int 1) +Int 1 requires N =/=Int 0',
    /f\(N\) calls f\(N -Int 1\)/,
  ],
  [
    'a descent under owise',
    'rule f(0) => 0\nrule f(N) => f(N -Int 1) +Int 1 [owise]',
    /cannot be shown to terminate/,
  ],
  [
    'halving that sticks at zero',
    'rule f(N) => f(N /Int 2) +Int 1 requires N >=Int 0',
    /cannot be shown to terminate/,
  ],
  [
    'a loop through another function',
    'syntax Int ::= g(Int) [function]\nrule f(X) => g(X) +Int 1\nrule g(X) => f(X)',
    /cannot be shown to terminate/,
  ],
  [
    'two calls that undo each other',
    'rule f(N) => f(N -Int 1) +Int 1 requires N ==Int 5\nrule f(N) => f(N +Int 1) requires N ==Int 4',
    /cannot be shown to terminate/,
  ],
  [
    'recursion in a condition',
    'rule f(X) => 1 requires f(X) ==Int 0\nrule f(_) => 0 [owise]',
    /only the right side/,
  ],
  [
    'a call that leaves the cases',
    'rule f(0) => 0\nrule f(N) => f(N -Int 2) requires N >Int 1',
    /f\(3\) may call f\(1\)/,
  ],
  [
    'a constant in terms of itself',
    'syntax Int ::= "C" [macro]\nrule C => C +Int 1',
    /in terms of itself/,
  ],
  ['a variable that only the right side has', 'rule f(X) => Y', /unknown name `Y`/],
  [
    'a misspelt attribute',
    'rule [a]: X +Int 0 => X [trusetd]',
    /unknown attribute `trusetd`.*trusted/,
  ],
  [
    'a label that is taken',
    'rule [a]: X +Int 0 => X\nrule [a]: X *Int 1 => X',
    /already a rule labelled a/,
  ],
  ['sides of different sorts', 'rule [a]: X <Int 1 => 1', /the left side is a condition/],
  ['a variable for bytes', 'rule [a]: #asWord(WS) => 0', /integer or a condition/],
  ['a missing file', 'requires "sum.k"', /no lemma file `sum.k`.*sums\.k/],
  [
    'a missing module',
    'module A imports BANKS endmodule module BANK endmodule',
    /no module `BANKS`.*BANK/,
  ],
] as const) {
  test(`refuses ${what}`, () => assert.match(refusalOf(F + rules), message));
}

test('rules may overlap where they agree', () => {
  assert.equal(
    verdictsOf(
      `${F}rule f(X) => X requires X >=Int 0\nrule f(X) => 0 -Int X requires X <=Int 0\nclaim [size]: f(X) => absInt(X)`,
    ),
    { size: 'proved' },
  );
});

test('a rule that adds no case to a recursive function is a lemma, and is checked', () => {
  const count = `${F}rule f(0) => 0\nrule f(N) => f(N -Int 1) +Int 1 requires N >Int 0\n`;
  assert.equal(
    verdictsOf(`${count}rule [right]: f(N) => N requires N >=Int 0\nrule [wrong]: f(0) => 1`),
    {
      right: 'proved',
      wrong: 'refuted',
    },
  );
});

test('a partial function has no value outside its cases', () => {
  const { outside, inside } = outcomesOf(
    `${F}rule f(X) => 1 requires X >Int 0\nrule [outside]: f(X) +Int 1 => 2\nrule [inside]: f(X) +Int 1 => 2 requires X >Int 3`,
  );
  assert.equal([outside.verdict, inside.verdict], ['unknown', 'proved']);
  assert.match(outside.reason, /outside the cases that define f, as at X = 0/);
});

test('a rule takes its cases from one that goes after it, wherever the two stand', () => {
  const cases = {
    'rule f(0) => 0\nrule f(N) => 7 [owise]\nrule f(N) => f(N -Int 1) +Int 1 requires N >Int 0': 2,
    'rule f(_) => 0\nrule [one]: f(1) => 1 [priority(40)]\nrule [two]: f(2) => 5 [priority(40)]': 5,
    'rule [zero]: f(0) => 1\nrule [rest]: f(_) => 0 [owise]\nrule [two]: f(2) => 5': 5,
  };
  for (const [rules, value] of Object.entries(cases))
    assert.equal(verdictsOf(`${F}${rules}\nclaim [at-two]: f(2) => ${value}`), {
      'at-two': 'proved',
    });
});

test('a label sets a lemma apart from a definition that has none', () => {
  const lemmas = 'rule [two]: f(2) => 5\nrule [odd]: f(2 *Int X +Int 1) => 0';
  assert.equal(verdictsOf(`${F}rule f(0) => 1\nrule f(_) => 0 [owise]\n${lemmas}`), {
    two: 'refuted',
    odd: 'proved',
  });
});

test('a case that cannot be matched is not left to owise', () => {
  assert.match(
    refusalOf(`${F}rule f(2 *Int X) => 1\nrule f(_) => 0 [owise]`),
    /:2:6: .*goes before the one at .*:3:1/,
  );
});

for (const [what, rules, use] of [
  ['a pattern', `${F}rule [even]: f(2 *Int X) => 1\nrule f(_) => 0 [owise]`, 'f(2)'],
  ['a pattern of K', `${F}rule f(#asWord(W : WS)) => 1 [priority(40)]\nrule f(_) => 0`, 'f(2)'],
  ['an unreadable rule', `${F}rule f(2) => M [ 1 <- 2 ]\nrule f(_) => 0 [owise]`, 'f(2)'],
  ['an unreadable rule in brackets', `${F}rule (f(2) => 1)\nrule f(_) => 0 [owise]`, 'f(2)'],
  ['an unreadable rule with a sort', `${F}rule f(2):Int => ?X\nrule f(_) => 0 [owise]`, 'f(2)'],
  [
    'an unreadable rule for an operator',
    'syntax Int ::= Int "*Wad" Int [function]\nrule X *Wad 2 => ?X\nrule _ *Wad _ => 0 [owise]',
    '0 *Wad 2',
  ],
  [
    'an unreadable declaration',
    'syntax Int ::= min(Int, Int) [function] | r"[a-z]+" [token]\nrule min(X, _) => X',
    'min(1, 0)',
  ],
]) {
  test(`in a file for K, ${what} leaves its function without a meaning`, () => {
    const library = libraryOf(`${rules}\nclaim [zero]: ${use} => 0`, { klab: true });
    assert.not(library.lemmas.some(({ name }) => name === 'zero'));
    assert.ok(library.skipped.some(({ span }) => textOf(span).startsWith('claim [zero]')));
  });
}

test('a recursive condition cannot give a number', () => {
  const rules = `syntax Bool ::= low(Int) [function]
    rule low(N) => N requires N <=Int 5
    rule low(N) => low(N -Int 2) requires N >Int 5`;
  assert.match(refusalOf(rules), 'low gives a `Bool`, but this is a number');
});

test('a variable that is compared with a truth value is a condition', () => {
  assert.equal(verdictsOf('rule [same]: B ==K true => B'), { same: 'proved' });
});

test.run();
