import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { locate, textOf } from '../../src/base/span.ts';
import { parseSpecs } from '../../src/lang/act/parse/parse-specs.ts';
import { refusal, show, showBinder, showParameter, showType } from './show-syntax.ts';

const SAMPLE = readFileSync(new URL('sample.act', import.meta.url), 'utf8');
const HEAD = 'behaviour f of C\ninterface f()\n';

const parse = (text, options, path = 'a.act') =>
  parseSpecs({ path, text }, { cache: false, ...options });
const showRewrite = ({ before, after }) =>
  after ? `${show(before)} => ${show(after)}` : show(before);
const stringify = (specs, span) =>
  JSON.stringify(specs, (key, value) =>
    key === 'span' ? span(value) : typeof value === 'bigint' ? `${value}` : value,
  );

test('reads every section of a behaviour', () => {
  const [spec, fragment] = parse(SAMPLE);
  assert.equal(
    [spec.kind, spec.name.name, spec.contract.name, textOf(spec.span)],
    ['behaviour', 'move-all', 'Bank', 'behaviour move-all of Bank'],
  );
  assert.equal(spec.interface.parameters.map(showParameter), [
    'address to',
    '(uint96 n, bytes)[2][] items',
  ]);
  assert.equal(spec.declarations.map(showBinder), [
    'A : uint256',
    'B : uint256',
    'Other : address Token',
  ]);
  assert.equal(
    spec.definitions.map(({ variable, value }) => [variable.name, show(value)]),
    [['Total', '(A + B)']],
  );
  const showEntry = (entry) =>
    [...entry.binders.map(showBinder), show(entry.key), showRewrite(entry)].join('; ');
  assert.equal(
    spec.storage.map(({ account, creates, entries }) => [
      account?.name,
      creates,
      ...entries.map(showEntry),
    ]),
    [
      [
        undefined,
        false,
        'loans[to].due; A => (A - 1)',
        'i < 3; who : address; seats[i][who]; ? => 0',
      ],
      ['Other', false],
      ['Kid', true, '#Kid.id; 1'],
    ],
  );
  assert.equal(
    spec.balances.map((balance) => [balance.account.name, showRewrite(balance)]),
    [['to', 'Theirs => (Theirs + 1)']],
  );
  assert.equal(
    spec.iff.map(({ expression, range }) => [show(expression), range && showType(range)]),
    [
      ['(A + B)', 'uint48'],
      ['(VCallValue == 0)', undefined],
    ],
  );
  assert.equal(
    [spec.assumptions, spec.postconditions, spec.emits.events, spec.returns.items].map((list) =>
      list.map(show),
    ),
    [['(A > 0)'], ['(B <= A)'], ['Moved(to, "c3a9")'], ['A', '(B == 1)', 'Total']],
  );
  assert.equal(
    spec.reverts.map(({ reason, condition }) => [show(reason), condition && show(condition)]),
    [
      ['Error("6c617465")', '(TIME > A)'],
      ['Panic(17)', undefined],
    ],
  );
  assert.equal(
    spec.calls.map(({ contract, name }) => [contract?.name, name.name]),
    [
      ['Token', 'transfer-diff'],
      [undefined, 'helper'],
    ],
  );
  assert.equal([spec.gas.kind, show(spec.gas.cost)], ['atMost', '3000']);

  assert.equal(
    [fragment.kind, fragment.interface, fragment.iff, fragment.emits],
    ['failure', undefined, undefined, undefined],
  );
  assert.equal([fragment.pc, fragment.stack, fragment.gas].map(showRewrite), [
    '10 => 42',
    '(a : WS) => WS',
    'VGas => Left',
  ]);
  assert.equal([fragment.failGas, fragment.returnsRaw].map(show), ['7', '#enc(a)']);
});

test('reads an invariant', () => {
  const spec = parse(SAMPLE)[2];
  assert.equal(
    [spec.holds, spec.assumptions, spec.duringCalls].map((list) => list.map(show)),
    [['(total == sum{a : address. held[a]})'], ['(TIME > 0)'], ['(total >= 0)']],
  );
  const [{ name, parameters, conditions }] = spec.functionAssumptions;
  assert.equal(
    [name.name, parameters.map(showParameter), conditions.map(show)],
    ['lend', ['to', 'uint256 amount', 'bool'], ['(amount > 0)']],
  );
  assert.equal(
    parameters.map((parameter) => parameter.name?.name),
    ['to', 'amount', undefined],
  );
  assert.is(textOf(spec.using[0].span), 'Bank.capped');
});

test('reads every kind of step', () => {
  const { steps } = parse(SAMPLE)[3];
  const brief = (value) =>
    Array.isArray(value) ? value.map(brief) : value.span ? textOf(value.span) : value;
  const summary = steps.map(({ span: _span, filter: _filter, ...step }) =>
    Object.fromEntries(Object.entries(step).map(([key, value]) => [key, brief(value)])),
  );
  assert.equal(summary, [
    { kind: 'assume', condition: 'x > 0' },
    { kind: 'assign', variable: 'value', value: 'held[x]' },
    {
      kind: 'call',
      mode: 'call',
      results: ['a', '_'],
      account: 'V',
      name: 'f',
      args: ['x', '1'],
      sender: 'from',
      value: 'value',
    },
    { kind: 'callAny', mode: 'call', results: [], account: 'V', sender: 'x' },
    { kind: 'callAny', mode: 'call', results: [] },
    {
      kind: 'call',
      mode: 'try',
      success: 'ok',
      results: ['r'],
      name: 'f',
      args: [],
      sender: 'x',
      value: '1',
    },
    { kind: 'call', mode: 'must', results: ['r'], name: 'any', args: [] },
    { kind: 'call', mode: 'reverts', results: [], name: 'f', args: ['x'] },
    { kind: 'wait', seconds: '60' },
    { kind: 'wait' },
    { kind: 'snapshot', name: 's' },
    { kind: 'restore', name: 's' },
    { kind: 'assert', condition: 'at(s, total) == total' },
  ]);
  const { kind, functions } = steps[3].filter;
  assert.equal(
    [kind, ...functions.map(({ name, parameters }) => [name.name, parameters?.map(showParameter)])],
    ['except', ['f', undefined], ['g', ['uint256']]],
  );
});

test('tells an empty section from none', () => {
  const [spec] = parse(`behavior f of C\ninterface fallback internal\niff\nemits\n`);
  assert.equal(
    [spec.kind, spec.iff, spec.emits.events, spec.interface.name.name, spec.interface.isInternal],
    ['behaviour', [], [], 'fallback', true],
  );
});

test('reads a file however it was saved, with spans that follow', () => {
  const words = (span) => textOf(span).replace(/[\s>]/g, '');
  const prefixed = (margin) => `\`\`\`act\n${SAMPLE}\`\`\``.replace(/^/gm, margin);
  const variants = [
    [SAMPLE.replaceAll('\n', '\r\n')],
    [SAMPLE.replaceAll('\n', '\r')],
    [SAMPLE.replaceAll('    ', '\t')],
    [SAMPLE.replaceAll('\n', '  \n\n').replace('\\  \n\n', '\\ \n')],
    [SAMPLE.trimEnd()],
    [`# Bank\n\n${prefixed('')}\n\n\`\`\`js\nnot act\n\`\`\``, 'a.md'],
    [prefixed('   ').replaceAll('\n', '\r\n'), 'a.md'],
    [prefixed('> '), 'a.md'],
  ];
  for (const [text, path] of variants)
    assert.is(stringify(parse(text, {}, path), words), stringify(parse(SAMPLE), words));
});

test('gives equal lines their own spans', () => {
  const [spec] = parse(`${HEAD}if\n  a > 0\n    a > 0\n`);
  assert.equal(
    spec.assumptions.map(({ right }) => [locate(right.span).line, locate(right.span).column]),
    [
      [4, 7],
      [5, 9],
    ],
  );
});

test('continues a line past a bracket that closes in the first column', () => {
  assert.is(
    parse('behaviour f of C\ninterface f(\n  uint a, // first\n  uint b\n)\n')[0].interface
      .parameters.length,
    2,
  );
});

test('continues a line past a comment', () => {
  assert.equal(parse(`${HEAD}if\n  a \\ // one\n  // two\n  -b\n  c\n`)[0].assumptions.map(show), [
    '(a - b)',
    'c',
  ]);
});

test('keeps the lines under a comment in the first column, and joins repeated lists', () => {
  assert.equal(
    parse(`${HEAD}if\n  a\n// note\n  b\n/* c\n  d */\nif\n  e\n`)[0].assumptions.map(show),
    ['a', 'b', 'e'],
  );
});

test("keeps klab's meaning in klab projects, and tells what is ignored", () => {
  const ignored = [];
  const text =
    'behaviour f of C\ninterface f(bytes calldata d)\nif\n  a\n// note\n  b\nnotes\n  c ? d\niffs\n  e\ngas\n  1\n  2\nreturns 1\nreturns 2\n';
  const [spec] = parse(text, { klab: true, warn: ({ span }) => ignored.push(textOf(span)) });
  assert.equal(spec.interface.parameters.map(showParameter), ['bytes calldata']);
  assert.equal(
    [...spec.assumptions, spec.iff[0].expression, spec.gas.cost, ...spec.returns.items].map(show),
    ['a', 'e', '1', '2'],
  );
  assert.equal(ignored, ['b', 'notes', 'returns 1', '2']);
});

const STEPS = 'property p of C\nsteps\n';
const CONTINUE = 'To continue a line, end it with a space and `\\`, or put the whole in brackets.';

// The caret stands under the last line, unless a line's number is given.
const REFUSALS = [
  [`${HEAD}stroage`, '^^^^^^^', '`stroage` is not a header. Did you mean `storage`?'],
  [`${HEAD}such taht`, '^^^^^^^^^', '`such taht` is not a header. Did you mean `such that`?'],
  [
    `${HEAD}iff\namount > 0`,
    '^^^^^^',
    '`amount` is not a header. A line that starts in the first column is a header; indent the lines under one.',
  ],
  ['  behaviour f of C', '  ^^^^^^^^^', 'the header `behaviour` must start in the first column.'],
  [`${HEAD}storage\n  iff`, '  ^^^', 'the header `iff` must start in the first column.'],
  [
    '  x > 0',
    '  ^^^^^',
    'this indented line has no header above it. Headers such as `behaviour` start in the first column.',
  ],
  [
    'iff',
    '^^^',
    '`iff` belongs to no spec. Begin one above it, as in `behaviour transfer of Token`.',
  ],
  [
    'behaviour f',
    '           ^',
    'expected `of`, but the line ends. A spec begins as in `behaviour transfer of Token`.',
  ],
  ['behaviour f of C', '^^^^^^^^^^^^^^^^', 'this behaviour has no `interface` section.'],
  [
    'invariant i of C\nholds',
    '^^^^^',
    '`holds` needs something after it or on an indented line below it.',
  ],
  [
    `${STEPS}holds`,
    '^^^^^',
    'this property cannot have a `holds` section. It takes `for all`, `callees`, `where`, `using`, `steps` or `loop`.',
  ],
  [
    `${HEAD}returns 1\nreturns 2`,
    '^^^^^^^^^',
    '`returns` was already given on line 3, and a spec has only one.',
  ],
  [
    `${HEAD}returns 1\nreturnsRaw x`,
    '^^^^^^^^^^^^',
    'a behaviour cannot have both `returns` and `returnsRaw`.',
  ],
  [`${HEAD}gas\n  1\n  2`, '  ^', `\`gas\` takes no further line. ${CONTINUE}`],
  [
    `${HEAD}iff in range uint8\n  a\n  - b`,
    '  ^',
    `each line is an item of its own, so this \`-\` would not subtract from the line above. ${CONTINUE}`,
  ],
  [`${HEAD}iff\n\ta and`, '\t     ^', `expected an expression, but the line ends. ${CONTINUE}`],
  [`${HEAD}iff\n  f(a\nreturns 1`, '   ^', 'this `(` is never closed with `)`.', 4],
  [
    `${HEAD}storage\n  x => 1`,
    '    ^^',
    'expected `|->`, but found `=>`. A storage entry is written `key |-> value` or `key |-> before => after`.',
  ],
  [
    'behaviour f of C\ninterface f(uint a uint b)',
    '                   ^^^^',
    'expected `,` or `)`, but found `uint`. A parameter is a type and a name.',
  ],
  [
    `${HEAD}for all\n  A uint256`,
    '    ^^^^^^^',
    'expected `,` or `:`, but found `uint256`. A declaration is written as in `Amount : uint256` or `Other : address Token`.',
  ],
  [`${STEPS}  asert x`, '  ^^^^^', '`asert` is not a step. Did you mean `assert`?'],
  [`${STEPS}  call f() from a from b`, '                  ^^^^', 'this call already has a `from`.'],
  [
    `${STEPS}  x := reverts f()`,
    '  ^',
    'a call that reverts has no result to name. To name whether it succeeded, write `ok := try f(...)`.',
  ],
];

for (const [text, caret, message, line = text.split('\n').length] of REFUSALS) {
  test(`refuses: ${message}`, () => {
    assert.is(
      refusal(() => parse(text)),
      `a.act:${line}:${caret.indexOf('^') + 1}: error: ${message}\n${text.split('\n')[line - 1]}\n${caret}`,
    );
  });
}

test('takes an unchanged file from the cache without loading Ohm', () => {
  const folder = mkdtempSync(join(tmpdir(), 'kact-parse-'));
  const script = `
    import { createRequire } from 'node:module';
    import { parseSpecs } from './src/lang/act/parse/parse-specs.ts';
    const file = { path: 'a.act', text: ${JSON.stringify(`${HEAD}if\n  a\n// c\n  b`)} };
    const read = (klab) => parseSpecs(file, { klab })[0].assumptions.length;
    const loaded = () => Object.keys(createRequire(import.meta.url).cache).some((path) => path.includes('ohm-js'));
    console.log(JSON.stringify([read(false), read(true), loaded()]));`;
  const env = { ...process.env, KACT_CACHE_DIR: folder };
  const run = () =>
    JSON.parse(
      execFileSync(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], {
        env,
        encoding: 'utf8',
      }),
    );
  assert.equal(
    [run(), run()],
    [
      [2, 1, true],
      [2, 1, false],
    ],
  );
  rmSync(folder, { recursive: true });
});

test.run();
