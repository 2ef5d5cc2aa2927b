import { readFileSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { InputError } from '../../src/base/input-error.ts';
import { parseExpression } from '../../src/lang/act/parse/parse-specs.ts';
import { formOf } from '../../src/lang/k/parse/forms.ts';
import { parseLemmaFile } from '../../src/lang/k/parse/parse-lemma-file.ts';
import { refusal, show } from '../act/show-syntax.ts';

const SAMPLE = readFileSync(new URL('sample.k', import.meta.url), 'utf8');

const parse = (text, options, path = 'a.k') =>
  parseLemmaFile({ path, text }, { cache: false, ...options });
const showAttributes = ({ attributes }) =>
  attributes.map(({ name, argument }) => (argument ? `${name}(${argument})` : name)).join(' ');
const showRule = (rule) =>
  [
    rule.kind,
    rule.label?.name,
    `${show(rule.left)} => ${show(rule.right)}`,
    rule.condition && show(rule.condition),
    showAttributes(rule),
  ]
    .filter(Boolean)
    .join('; ');
const rulesOf = ({ items }) => items.filter(({ kind }) => kind !== 'syntax').map(showRule);

test('reads the frame of a file', () => {
  const { requires, modules, items } = parse(SAMPLE);
  assert.equal(
    requires.map(({ path }) => path),
    ['base.k'],
  );
  assert.equal(
    modules.map(({ name, imports }) => [name, ...imports].map((word) => word.name)),
    [['BANK', 'INT', 'BASE-LEMMAS']],
  );
  assert.equal([...new Set(items.map((item) => item.module))], ['BANK']);
});

test('reads rules and claims, whatever the line endings', () => {
  for (const text of [SAMPLE, SAMPLE.replaceAll('\n', '\r\n').replaceAll('  ', '\t')]) {
    assert.equal(rulesOf(parse(text)), [
      'rule; #Bank.loan[A][B].due => (#hashedLocation("612072756c65202f2f20", 4, juxtaposition<A, B>) + 1)',
      'rule; halve; (double(X) / 2) => X; ((X >= 0) and (table[X] == 1)); simplification(40) trusted',
      'rule; zero-wad; (_*Wad_(A, B) == 0) => true; (A == 0); label(zero-wad)',
      'rule; last(Xs) => Xs[pow8]',
      'claim; in-cell; double(2) => 4; true',
      'claim; 1 => 1',
      'claim; bare; double(0) => 0',
    ]);
  }
});

test('gives a use the form of its declaration', () => {
  const {
    items: [{ productions }],
    operators,
  } = parse(SAMPLE);
  assert.equal(
    productions.map((p) => [p.form, p.head, p.argumentSorts.length, showAttributes(p)]),
    [
      ['#Bank.loan[_][_].due', '#Bank.loan', 2, 'function'],
      ['double(_)', 'double', 1, 'function smtlib(smt_double)'],
      ['_*Wad_', undefined, 2, 'function'],
    ],
  );
  const uses = ['#Bank.loan [a][b + 1].due', 'double (x)', '(x + 1) *Wad y'].map((text) =>
    formOf(parseExpression({ path: 'e', text }, { operators })),
  );
  assert.equal(
    uses.map(({ form }) => form),
    productions.map(({ form }) => form),
  );
  assert.equal(
    uses.map(({ args }) => args.map(show)),
    [['a', '(b + 1)'], ['x'], ['(x + 1)', 'y']],
  );
  assert.match(
    refusal(() => parseExpression({ path: 'e', text: 'x + 1 *Wad y' }, { operators })),
    'can be read in two ways',
  );
});

test('reads `k` fences, and every code block in klab projects', () => {
  const text =
    '```k\nrule a => 1\n```\n\nA rule in prose.\n\n```act\nrule b => 2\n```\n\n    rule c => 3\n';
  assert.equal(rulesOf(parse(text, {}, 'a.md')), ['rule; a => 1']);
  assert.equal(rulesOf(parse(text, { klab: true }, 'a.md')), [
    'rule; a => 1',
    'rule; b => 2',
    'rule; c => 3',
  ]);
});

test('groups connectives as K does only in projects written for K', () => {
  const text = 'rule A orBool B andBool C => D';
  assert.match(parse(text).items[0].error.message, 'can be read in two ways');
  assert.equal(rulesOf(parse(text, { kontrol: true })), ['rule; ((A or B) and C) => D']);
});

const FORM = 'A rule is written `rule [label]: left => right requires condition [attributes]`.';
const UNREADABLE = [
  [
    'rule <k> ADD => .K ... </k>',
    undefined,
    '     ^',
    'expected an expression, but found `<`. A lemma is an equation between terms, and cannot mention cells.',
  ],
  [
    'rule #get(M [ K <- V ], K) => V',
    '#get',
    '                ^^',
    "expected `,` or `]`, but found `<-`. kact does not read K's maps and sets.",
  ],
  [
    'rule f(0 => 1)',
    'f',
    '         ^^',
    'expected `)` or `,`, but found `=>`. A lemma has one `=>`, outside all brackets.',
  ],
  [
    'rule #A.b[K].c => 1 ensures K',
    '#A.b',
    '                    ^^^^^^^',
    `unexpected \`ensures\`. ${FORM}`,
  ],
  [
    'rule f(X) +Int 1 => ?Y',
    undefined,
    '                    ^',
    `expected an expression, but found \`?\`. ${FORM}`,
  ],
  [
    'rule f(X) requires X',
    'f',
    '          ^^^^^^^^',
    `expected \`=>\`, but found \`requires\`. ${FORM}`,
  ],
  [
    'rul a => 1',
    undefined,
    '^^^',
    'expected `rule`, `claim` or `syntax`, but found `rul`. Did you mean `rule`?',
  ],
  [
    'configuration <k> 1 </k>',
    undefined,
    '^^^^^^^^^^^^^',
    "kact reads rules, claims and syntax declarations, but not K's `configuration`.",
  ],
];

for (const [text, head, caret, message] of UNREADABLE) {
  test(`sets aside ${text}`, () => {
    const [item, next] = parse(`${text}\nrule ok => 1`).items;
    assert.equal([item.kind, item.head, next.kind], ['unreadable', head, 'rule']);
    assert.is(
      new InputError(item.error.message, item.error.span).render(),
      `a.k:1:${caret.indexOf('^') + 1}: error: ${message}\n${text}\n${caret}`,
    );
  });
}

test('keeps the label and attributes of an unreadable rule', () => {
  const [item] = parse('rule [step]: <k> A => B </k> [trusted, priority(4)]').items;
  assert.equal(
    [item.kind, item.keyword, item.label.name, showAttributes(item)],
    ['unreadable', 'rule', 'step', 'trusted priority(4)'],
  );
});

test('refuses a broken frame', () => {
  assert.is(
    refusal(() => parse('module A\nrule a => 1')),
    'a.k:1:8: error: this module is never closed with `endmodule`.\nmodule A\n       ^',
  );
  assert.is(
    refusal(() => parse('endmodule')),
    'a.k:1:1: error: this `endmodule` has no `module` before it.\nendmodule\n^^^^^^^^^',
  );
});

test.run();
