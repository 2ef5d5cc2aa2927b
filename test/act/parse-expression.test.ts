import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { textOf } from '../../src/base/span.ts';
import { LIMITS } from '../../src/lang/act/parse/limits.ts';
import { parseExpression } from '../../src/lang/act/parse/parse-specs.ts';
import { refusal, show } from './show-syntax.ts';

const parse = (text, options) => parseExpression({ path: 'e', text }, options);

const READINGS = [
  ['a+b*c-d', '((a + (b * c)) - d)'],
  ['a +Int b *Int c modInt d', '(a + ((b * c) mod d))'],
  ['a / b % c divInt d', '(((a / b) % c) div d)'],
  ['2 ^ 3 ** 2', '(2 ^ (3 ^ 2))'],
  ['2 ^Int 3 ^Int 2', '((2 ^ 3) ^ 2)'],
  ['-2 ^ 2 * -x', '((- (2 ^ 2)) * (- x))'],
  ['-2 ^Int 2', '((- 2) ^ 2)'],
  ['-x ^Int 2', '(- (x ^ 2))'],
  ['2 ** -1 + 1', '((2 ^ (- 1)) + 1)'],
  ['a | b xor c & d << 1 + e', '(a | (b xor (c & (d << (1 + e)))))'],
  ['a & 1 != 0', '((a & 1) =/= 0)'],
  ['not a == b and c', '((not (a == b)) and c)'],
  ['!a && b || c implies d', '((((not a) and b) or c) implies d)'],
  ['notBool A ==K B andBool C =/=K -1', '((not (A == B)) and (C =/= (- 1)))'],
  ['A andBool B ==Bool C', '((A and B) == C)'],
  ['A xorBool B orElseBool ~Int C >Int 0', '((A xorBool B) or ((~ C) > 0))'],
  ['a==K - 1', '(a == (K - 1))'],
  ['a==K-1', '(a == (K - 1))'],
  ['a==K and b+Gas<=Bytes', '((a == K) and ((b + Gas) <= Bytes))'],
  ['a +Interest', '(a + Interest)'],
  ['a +Int(b)', '(a + b)'],
  ['a<-1', '(a < (- 1))'],
  ['A +Word B *Word C <Word D up/Int 2', '_<Word_(_+Word_(A, _*Word_(B, C)), _up/Int_(D, 2))'],
  ['A >>Word 1 s<Word B', '_s<Word_(_>>Word_(A, 1), B)'],
  ['0xFF_ff + 1_000 + 1e18 + 2.5e3', '(((65535 + 1000) + 1000000000000000000) + 2500)'],
  ['f("é\\x00\\n\\"", b"//")', 'f("c3a9000a22", "2f2f")'],
  ['#if a #then b #else c #fi + 1', '((a ? b : c) + 1)'],
  ['#ifInt a==K #then b #else c #fi', '((a == K) ? b : c)'],
  ['1 + if a then b else if c then d else e + 1', '(1 + (a ? b : (c ? d : (e + 1))))'],
  ['iffy + notary + order + android', '(((iffy + notary) + order) + android)'],
  ['mod(value, from) mod div', '(mod(value, from) mod div)'],
  ['forall(x : uint256, x < n)', 'forall{x : uint256. (x < n)}'],
  [
    'exists(i < xs.length, j < i, xs[i] == xs[j])',
    'exists{i < xs.length, j < i. (xs[i] == xs[j])}',
  ],
  [
    'sum(a : address where a =/= 0, b:address where p, m[a][b])',
    'sum{a : address, b : address | ((a =/= 0) and p). m[a][b]}',
  ],
  ['sum(id : Id, m[id])', 'sum{id : Id. m[id]}'],
  ['sum(W : WS, N) + sum(a, b)', '(sum((W : WS), N) + sum(a, b))'],
  ['a : b + 1 : X ++ Y ++ .WordStack', '(a : ((b + 1) : ((X ++ Y) ++ .WordStack)))'],
  ['k(A (B + 1) f(x) c + 1 .IntList)', 'k(juxtaposition<A, (B + 1), f(x), (c + 1), .IntList>)'],
  ['#size (WS) + chop ( X:Int )', '(#size(WS) + chop(X))'],
  ['#Bank.loan[K].Due', '#Bank.loan[K].Due'],
  ['Other.balanceOf(a)[0] .x', 'Other.balanceOf(a)[0].x'],
  ['(a, [true, _], [])', 'tuple<a, array<true, ?>, array<>>'],
  ['a /* b */ +\t// c\r\n\u00a0d', '(a + d)'],
];

for (const [text, reading] of READINGS)
  test(`reads ${text}`, () => assert.is(show(parse(text)), reading));

test('groups connectives and comparisons from the left in klab projects', () => {
  assert.is(show(parse('a or b and c', { klab: true })), '((a or b) and c)');
  assert.is(
    show(parse('a impliesBool b impliesBool c', { klab: true })),
    '((a implies b) implies c)',
  );
  assert.is(show(parse('a < b ==K c', { klab: true })), '((a < b) == c)');
});

test('gives spans into the file', () => {
  const file = { path: 'e', text: 'skip (a + b) * -xs[i].f(1) skip' };
  const { span, left, right } = parseExpression({ file, start: 5, end: 26 });
  assert.equal(
    [span, left.span, left.right.span, right.span, right.operand.callee.span].map(textOf),
    ['(a + b) * -xs[i].f(1)', '(a + b)', 'b', '-xs[i].f(1)', 'xs[i].f'],
  );
});

const REFUSALS = [
  [
    'a or b and c',
    '       ^^^',
    '`or` followed by `and` can be read in two ways. Write `(a or b) and c` or `a or (b and c)`.',
  ],
  [
    'a || !b && c',
    '        ^^',
    '`||` followed by `&&` can be read in two ways. Write `(a || b) && c` or `a || (b && c)`.',
  ],
  [
    'a implies b or c',
    '            ^^',
    '`implies` followed by `or` can be read in two ways. Write `(a implies b) or c` or `a implies (b or c)`.',
  ],
  [
    '2 ^ 3 ^Int 4',
    '      ^^^^',
    '`^` followed by `^Int` can be read in two ways. Write `(a ^ b) ^Int c` or `a ^ (b ^Int c)`.',
  ],
  [
    '0 < x + 1 <= 9',
    '          ^^',
    'comparisons cannot be chained. Write `a < b and b <= c`, or bracket the one whose truth is compared.',
  ],
  ['a = b', '  ^', 'unexpected `=`. Equality is written `==`.'],
  ['a => b', '  ^^', 'unexpected `=>`. Implication is written `implies`.'],
  ['c ? a : b', '  ^', 'unexpected `?`. A choice is written `if c then a else b`.'],
  ['a * / b', '    ^', 'expected an expression, but found `/`.'],
  ['12abc', '^^^^^', 'expected an expression, but found `12abc`.'],
  ['a\u200b', ' ^', 'unexpected character U+200B.'],
  ['if a then b', '           ^', 'expected `else`, but the line ends.'],
  ['a **Int b', '  ^^^^^', 'there is no operator `**Int`.'],
  ['f(a[1)', '     ^', 'expected `]` to close the `[`, but found `)`.'],
  ['f(a', ' ^', 'this `(` is never closed with `)`.'],
  ['#if a #then b #else c', '^^^', 'this `#if` is never closed with `#fi`.'],
  ['a)', ' ^', 'this `)` has nothing to close.'],
  ['"a\\"', '^^^^', 'this string is never closed with `"` on its line.'],
  ['a /* b', '  ^^', 'this comment is never closed with `*/`.'],
  [
    '"a\\q"',
    '  ^^',
    '`\\q` is not an escape. Strings take \\n, \\r, \\t, \\f, \\", \\\\, \\xNN and \\uNNNN.',
  ],
  ['0.5', '^^^', '`0.5` is not a whole number. Scale it, as in `1.5e18`.'],
  ['1e999999999', '^^^^^^^^^^^', 'this number has more than the limit of 1,000 digits.'],
  [
    'forall(x, p)',
    '^^^^^^^^^^^^',
    '`forall` is written `forall(x : uint256, condition)` or `forall(i < n, condition)`.',
  ],
];

for (const [text, caret, message] of REFUSALS) {
  test(`refuses ${text}`, () =>
    assert.is(
      refusal(() => parse(text)),
      `e:1:${caret.indexOf('^') + 1}: error: ${message}\n${text}\n${caret}`,
    ));
}

test('reads every kind of nesting up to the limit, and refuses more', () => {
  const kinds = [
    ['(', ')'],
    ['f(A ', ')'],
    ['f(A (', '))', 2],
    ['m[', ']'],
    ['v.f(', ')'],
    ['sum(i < ', ', i)'],
    ['if a then b else ', ''],
    ['1 +Int #if ', ' #then a #else b #fi'],
  ];
  for (const [open, close, levels = 1] of kinds) {
    const nested = (depth) => `${open.repeat(depth)}x${close.repeat(depth)}`;
    assert.is(parse(nested(LIMITS.nesting / levels)).span.start, 0);
    assert.match(
      refusal(() => parse(nested(LIMITS.nesting + 1))),
      'nested deeper than the limit of 64',
    );
    assert.throws(() => parse(nested(LIMITS.nesting / levels).replace('x', '@')), /found `@`/);
  }
});

test('refuses long chains and long lines', () => {
  assert.is(parse(`x${' ^ x'.repeat(LIMITS.operators)}`).operator, '^');
  assert.match(
    refusal(() => parse(`x${' + x'.repeat(LIMITS.operators + 1)}`)),
    'limit of 500 operators',
  );
  assert.match(
    refusal(() => parse(`${'-'.repeat(5000)}x`)),
    'limit of 500 operators',
  );
  assert.match(
    refusal(() => parse(`x${'.y'.repeat(2000)}`)),
    'limit of 1,000 levels',
  );
  assert.match(
    refusal(() => parse(`f(${'a,'.repeat(5000)}a)`)),
    'limit of 10,000 names',
  );
  assert.match(
    refusal(() => parse(`"${'\\n'.repeat(5_000_000)}"`)),
    'limit of 100,000 characters',
  );
  assert.match(
    refusal(() => parse('(\n'.repeat(60_000))),
    'limit of 100,000 characters',
  );
  assert.match(
    refusal(() => parse('\n'.repeat(1_000_001))),
    'limit of 1,000,000 lines',
  );
});

test.run();
