import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { textOf } from '../../src/base/span.ts';
import { exercisesOf, readLessons } from '../../src/learn/lesson.ts';
import { marksCsv } from '../../src/learn/marks.ts';
import { holdToStatement } from '../../src/learn/statement.ts';

const SPEC = 'behaviour f of C\niff\n    ___\n    x > 0\nreturns (___) + 1\n';
const RULE = 'rule [a]: f(N) => ___ requires N >Int 0\n___\n';
const hold = (text, statement = SPEC, path = 'a.act') =>
  holdToStatement({ path, text }, statement, ['chop', '>>']);
const filled = (lines, value = 'x') =>
  `behaviour f of C\niff\n${lines}\n    x > 0\nreturns (${value}) + 1\n`;

test('blanks take lines and expressions, with any spacing, comments and line endings', () => {
  for (const answer of [
    filled('    a\n\tb // why'),
    filled(''),
    filled('    (a or\n b)', 'f(x,\n y)'),
    filled('    a').replaceAll('\n', '\r\n').replace('x > 0', 'x>0'),
  ])
    assert.not.match(hold(answer), '//');
  hold('rule [a]: f(N) => N requires N >Int 0\nrule g(N) => 1\n  requires N >Int 0', RULE, 'a.k');
});

test('the statement cannot be changed, hidden or given another meaning', () => {
  for (const answer of [
    filled('    a').replace('x > 0', 'x > 1'),
    filled('    a').replace('    x > 0', '    // x > 0'),
    filled('    a /*').replace('x > 0', 'x > 0 */'),
    filled('    true or \\'),
    filled('if\n    a'),
    filled('    a', 'x) * (0'),
    `${filled('    a')}if\n    x == 1\n`,
  ])
    assert.throws(() => hold(answer), /only the blanks/, answer);
  for (const answer of [
    'rule [a]: f(N) => 0 requires N ==Int 0 rule [b]: N => N requires N >Int 0',
    'rule [a]: f(N) => 1 requires N >Int 0\nandBool N <Int 2',
  ])
    assert.throws(() => hold(answer, RULE, 'a.k'), /only the blanks/, answer);
});

test('the error names the line that was changed, or stands at the one that does not belong', () => {
  assert.throws(() => hold(filled('    a').replace('> 0', '> 1')), /`x > 0` is missing or changed/);
  assert.throws(
    () => hold(filled('    a').replace('+ 1', '+ 2')),
    ({ span }) => textOf(span) === 'returns (x) + 2',
  );
  assert.throws(
    () => hold(filled('    a\nb > 1')),
    ({ message, span }) => /indented/.test(message) && textOf(span) === 'b > 1',
  );
});

test('a blank may not stay, or hold a banned word', () => {
  assert.throws(() => hold(filled('    ___')), /fill in this blank/);
  assert.throws(() => hold(filled('    a', 'chop(x)')), /without `chop`/);
  assert.throws(() => hold(filled('    VGas > 5')), /without `VGas`/);
  assert.throws(() => hold(filled('    a', 'x >> 1')), /without `>>`/);
  hold(filled('    a > 1', 'x > 1'));
});

const fence = (info, text) => `\`\`\`${info}\n${text}\n\`\`\`\n\n`;
const START = `${fence('solidity C.sol', 'a = 1;\n    b = 1;')}## Exercise 1: One\n\nFiles: \`C.sol\`\n\n${fence('act a.act', '___')}`;
const read = (text) => exercisesOf(readLessons([{ path: 'set.md', text }]));

test('a lesson gives its files, faults and hints', () => {
  const hint = '<details><summary>Hint</summary>\n\nLook.\n\n</details>\n';
  const text = `${START}${fence('diff', '@@ gone\n-a = 1;\n-b\n+c\n@@ more\n-b = 1\n+b = 2')}${hint}`;
  const [{ faults, hints, statement }] = read(text.replaceAll('\n', '\r\n'));
  assert.equal(
    faults.map(({ description, files }) => [description, files['C.sol']]),
    [
      ['gone', 'c = 1;\n'],
      ['more', 'a = 1;\n    b = 2;\n'],
    ],
  );
  assert.equal([hints, statement], [['Look.'], { 'a.act': '___\n' }]);
});

test("a teacher's slips are errors with a place", () => {
  for (const [text, message] of [
    [START + fence('diff', '@@ twice\n-= 1\n+= 2'), /stands there 2 times/],
    [START + fence('diff', '-a\n+b'), /begin each fault/],
    [START.replace('`C.sol`', '`D.sol`'), /no fence of this lesson/],
    [START.replace('___', 'x'), /with a blank/],
    [START.replace('a.act', '../a.act'), /not the name/],
    [START.replace('1: One', 'one'), /write this heading/],
    [`${START}## Exercise 1: Again\n\n${fence('act a.act', '___')}`, /already an exercise 1/],
    [`${START}<details><summary>Hint</summary>\nLook.\n</details>`, /blank line/],
  ])
    assert.throws(
      () => read(text),
      (error) => message.test(error.message) && error.span.start > 0,
      text,
    );
});

test('names in the marks stay text', () => {
  const students = ['=1+1', 'Lovelace, "Ada"'].map((student) => ({
    student,
    outcomes: ['passed'],
  }));
  assert.is(
    marksCsv(['1.10'], students),
    `\uFEFFstudent,passed,out of,exercise 1.10\r\n'=1+1,1,1,passed\r\n"Lovelace, ""Ada""",1,1,passed\r\n`,
  );
});

test.run();
