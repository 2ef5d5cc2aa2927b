import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { mutantCheck } from '../../src/report/checks.ts';
import { Proof } from '../../src/report/data.ts';
import { junitXml } from '../../src/report/junit.ts';
import { sarifJson } from '../../src/report/sarif.ts';
import { Screen } from '../../src/report/screen.ts';
import { viewOf } from '../../src/report/step-view.ts';
import { tasksOf } from '../../src/tasks/jobs.ts';
import { attemptTask } from '../../src/tasks/task.ts';
import { Tracer } from '../../src/tools/trace/tracer.ts';
import { kact } from '../command.ts';
import { CONTROLS, lineOf, MARKUP, SPEC_FILE, tillFolder } from './till.ts';

const folder = tillFolder();
const run = kact(
  [
    'report',
    '--no-cache',
    '--no-coverage',
    '--jobs',
    '1',
    '--junit',
    'out/junit.xml',
    '--sarif',
    'out/kact.sarif',
  ],
  folder,
);
const written = (name) => readFileSync(join(folder, name), 'utf8');
const html = written('kact-report.html');
const report = JSON.parse(html.match(/id="report">(.*?)<\/script>/)![1]);

const open = async (name) =>
  (await Proof.open(
    report,
    report.results.find(({ result }) => result.name === name),
  ))!;
const drawn = ({ tree, rows }) =>
  rows.map(
    ({ node, lane }) => `${'  '.repeat(lane)}${tree.labelOf(node)} | ${tree.endingOf(node)}`,
  );
const values = (entries) => entries.map(({ label, value }) => `${label} = ${value}`);

/** What `read` gives at each stop from the start of the path to its end. */
function stops<T>(walk, unit, read: () => T) {
  const seen: T[] = [];
  for (walk.goTo(0); walk.position < walk.steps.length - 1; seen.push(read())) walk.move(unit, 1);
  return seen;
}

test('a report has the verdicts of a plain run, and steps for each', () => {
  assert.is(run.status, 1, run.stderr);
  assert.equal(
    report.results.map(({ result, graphs }) => `${result.name} ${result.verdict} ${typeof graphs}`),
    [
      'Till.pay proved string',
      'Till.double refuted string',
      "Till.won't-refuse refuted string",
      'Till.count proved string',
      'Till.count-unrolled bounded string',
      'Till.score proved string',
      'Latch.turns-once refuted string',
    ],
  );
  assert.not.match(html, folder);
});

test('the tree has each branch condition in the names of the spec, and how each path ends', async () => {
  assert.equal(drawn((await open('Till.pay')).walk), [
    'start | ',
    '  VCallValue =/= 0 | reverts',
    'VCallValue == 0 | ',
    '  isOpen == 0 | reverts with Error("closed")',
    'isOpen =/= 0 | ',
    '  amount > Credit | reverts with Panic(17)',
    'amount <= Credit | succeeds',
  ]);
});

test('a proof opens at its first statement, and steps through its lines and then its goals', async () => {
  const { walk } = await open('Till.pay');
  assert.is(walk.source!.excerpt.line, lineOf('require(isOpen'));
  const lines = stops(walk, 'line', () =>
    viewOf(walk).kind === 'opcode' ? walk.source!.excerpt.line : viewOf(walk).kind,
  );
  assert.equal(
    [...new Set(lines.filter((line) => line !== 'case'))],
    [lineOf('require(isOpen'), lineOf('-= amount'), 'goal holds', 'end'],
  );
  const { storage, conditions, frames } = viewOf(walk);
  assert.equal(values(storage), [
    'takings = takings',
    'isOpen = true',
    'credit[CALLER_ID] = Credit - amount',
  ]);
  assert.is(storage[2].aside, 'was Credit');
  assert.ok(conditions.some(({ value }) => value === 'amount <= Credit'));
  assert.equal(frames, ['Till.pay']);
});

test('a goal says what showed it', async () => {
  const { walk } = await open('Till.pay');
  const goals = stops(walk, 'line', () => viewOf(walk)).filter(({ kind }) => kind === 'goal holds');
  assert.ok(goals.length > 0);
  for (const { details } of goals) assert.match(details[1][0], /^by (rewriting|solver)$/);
});

test('stepping back retraces the stops, and only stepping by rule shows rewrites', async () => {
  const { walk } = await open('Till.pay');
  for (const unit of ['line', 'opcode', 'rule'] as const) {
    const forward = [0, ...stops(walk, unit, () => walk.position)];
    for (const position of forward.toReversed().slice(1)) {
      walk.move(unit, -1);
      assert.is(walk.position, position);
    }
  }
  const rewrites = (unit) =>
    stops(walk, unit, () => viewOf(walk)).filter((view) => view.kind === 'simplify');
  assert.equal(rewrites('opcode'), []);
  assert.ok(
    rewrites('rule').some(
      (view) =>
        view.title.startsWith('underflow') && view.details[1][1].includes('Credit - amount'),
    ),
  );
});

test('a counterexample opens at the instruction that wraps, with its values', async () => {
  const { walk } = await open('Till.double');
  const { title, stack, details } = viewOf(walk);
  assert.equal(
    [walk.tree.graph.kind, walk.source!.excerpt.line, title, stack[0].value],
    ['replay', lineOf('price * 2'), 'MUL', '0'],
  );
  assert.equal(details.slice(0, 2), [
    ['rule', 'MUL W0 W1 => chop(W0 * W1)'],
    ['with', 'W0 = 2 ^ 255, W1 = 2'],
  ]);
  walk.nextFailure();
  assert.equal(
    [viewOf(walk).kind, viewOf(walk).title],
    ['goal fails', 'the call reverts unless 2 * price <= maxUInt256'],
  );
});

test('a proof counts the gas that a real run spends', async () => {
  const proof = await open("Till.won't-refuse");
  const gas = [1, 0].map((index) => {
    proof.index = index;
    proof.walk.goTo(Infinity);
    return viewOf(proof.walk).gas;
  });
  assert.match(gas[0], /^\d{3}$/);
  assert.is(gas[1], gas[0]);
});

test('loops show their rounds, or their way back under an invariant', async () => {
  const { walk } = await open('Till.count-unrolled');
  assert.is(drawn(walk)[walk.row], 'n > 4  (round 5) | bounded: a loop was followed for 4 rounds');
  assert.equal(drawn((await open('Till.count')).walk).slice(3), [
    '  n > i | back at the head of the loop',
    'n <= i | succeeds',
  ]);
});

test('merged paths are drawn once, and can be walked through either case', async () => {
  const { walk } = await open('Till.score');
  assert.equal(drawn(walk).slice(3, 6), [
    '  a == 1 | merges below',
    '  a =/= 1 | merges below',
    '2 paths go on as one | ',
  ]);
  const labels = () =>
    walk.route.map((node) => walk.tree.labelOf(node)).filter((label) => label.startsWith('a '));
  walk.select(walk.rows[3].node);
  assert.equal(labels(), ['a == 1']);
  walk.switchCase();
  assert.equal(labels(), ['a =/= 1']);
  walk.goTo(Infinity);
  assert.is(viewOf(walk).title, 'succeeds');
});

test('an invariant opens on the calls that break it, and keeps the claim of each function', async () => {
  const proof = await open('Latch.turns-once');
  assert.equal(drawn(proof.walk), [
    'Latch.constructor() | succeeds',
    'Latch.turn() | succeeds',
    'Latch.turn() | fails: turns <= 1 after these calls',
  ]);
  assert.equal(values(viewOf(proof.walk).storage), ['turns = 2']);
  assert.ok(proof.graphs.some(({ kind, title }) => kind === 'proof' && title.includes('turn(')));
});

test('past the limit on steps, the tree and the goals are still whole', async () => {
  const {
    all: [task],
  } = await tasksOf({ kind: 'specs', path: folder, options: { only: ['pay'] } }, () => {});
  const tracer = new Tracer(task.sources!, gzipSync, 20);
  const { result, trace } = attemptTask(task, { timeout: 120, tracer }, assert.unreachable);
  const { walk } = (await Proof.open(report, { result, graphs: trace!.graphs, files: [] }))!;
  assert.equal(
    [result.verdict, walk.tree.graph.isCut, drawn(walk)],
    ['proved', true, drawn((await open('Till.pay')).walk)],
  );
  const kinds = stops(walk, 'rule', () => viewOf(walk).kind);
  assert.ok(kinds.includes('goal holds') && kinds.filter((kind) => kind === 'opcode').length <= 20);
});

test('coverage says which results run each line that has code', () => {
  const { lines } = report.files.find(({ path }) => path === 'Till.sol');
  const runners = (text) => lines[lineOf(text)]?.map((index) => report.results[index].result.name);
  assert.equal(
    [runners('-= amount'), runners('price * 2'), runners('return 1'), runners('pragma')],
    [['Till.pay'], ['Till.double'], [], undefined],
  );
});

test('the summary leads with what to do next', () => {
  assert.match(run.stdout, /\n\nNext: Till\.double is refuted\. .*\n.*kact debug Till\.double\n/);
});

test('JUnit counts what is refuted as failed and what is undecided as an error', () => {
  const xml = written('out/junit.xml');
  assert.match(xml, '<testsuites name="kact" tests="7" failures="3" errors="1"');
  assert.match(
    xml,
    /name="Till\.double"[^>]* line="11">\n<failure type="refuted" message="fails: the call reverts unless 2 \* price &#60;= maxUInt256">/,
  );
  assert.match(xml, /name="Till\.count-unrolled"[^>]*>\n<error type="bounded"/);
});

test('SARIF has a finding at the code for each result that is not proved', () => {
  const [{ results, tool }] = JSON.parse(written('out/kact.sarif')).runs;
  assert.equal(
    results.map(({ ruleId, ruleIndex, level }) =>
      [ruleId, tool.driver.rules[ruleIndex].id, level].join(),
    ),
    [
      'refuted,refuted,error',
      'refuted,refuted,error',
      'bounded,bounded,warning',
      'refuted,refuted,error',
    ],
  );
  const [code, spec] = [results[0].locations[0], results[0].relatedLocations[0]].map(
    ({ physicalLocation }) => physicalLocation,
  );
  assert.equal(
    [code.artifactLocation.uri, code.region.startLine],
    ['Till.sol', lineOf('price * 2')],
  );
  assert.is(spec.artifactLocation.uri, encodeURIComponent(SPEC_FILE));
  assert.match(results[1].message.text, '{{0}}[a\\](b)');
});

test('a missed mutant is a failure in both files, and a caught one is not', () => {
  const location = { file: 'Till.sol', line: 9, column: 17, lineText: '' };
  const checks = (['caught', 'missed'] as const).map((fate) =>
    mutantCheck({
      fate,
      location,
      original: 'isOpen',
      replacement: 'true',
      operator: '',
      within: 'Till.pay',
    }),
  );
  assert.match(junitXml(checks), '<testsuite name="mutants" tests="2" failures="1" errors="0"');
  assert.equal(
    JSON.parse(sarifJson(checks)).runs[0].results.map(({ ruleId, message }) => [
      ruleId,
      message.text.split('\n')[0],
    ]),
    [['missed', 'Till.sol:9:17 isOpen => true is missed']],
  );
});

test('markup and control characters stay text in every format', async () => {
  const screen = new Screen(await open("Till.won't-refuse"));
  const messages = JSON.parse(written('out/kact.sarif'))
    .runs[0].results.map(({ message }) => message.text)
    .join('\n');
  for (const text of [
    run.stdout,
    messages,
    screen.print(),
    screen.draw({ columns: 400, rows: 200 }).join('\n'),
  ]) {
    assert.match(text, MARKUP);
    assert.not.match(text, CONTROLS);
  }
  assert.not.match(written('out/junit.xml'), CONTROLS);
  assert.not.match(written('out/junit.xml'), /<img|<b>|\]\]>|&(?!#\d+;)/);
  assert.not.match(html, '<img');
});

test('the screen fits any terminal', async () => {
  const screen = new Screen(await open('Till.score'));
  for (const [columns, rows] of [
    [80, 24],
    [200, 60],
    [20, 8],
    [3, 3],
  ]) {
    const lines = screen.draw({ columns, rows });
    assert.equal([lines.length, ...new Set(lines.map(({ length }) => length))], [rows, columns]);
  }
});

test('without a terminal the debugger prints the tree and the failing step, and it needs one name', () => {
  const { status, stdout } = kact(['debug', 'count-unrolled'], folder);
  assert.is(status, 3);
  assert.match(stdout, '>● n > 4  (round 5)  → bounded');
  assert.equal(kact(['debug', 'count*'], folder), {
    status: 2,
    stdout: '',
    stderr: 'error: count* may be any of Till.count, Till.count-unrolled; name one\n',
  });
});

test('a result that is in the cache has its steps too', () => {
  kact(['prove', '--only', 'pay', '--no-coverage'], folder);
  assert.match(kact(['debug', 'pay'], folder).stdout, '● amount <= Credit  → succeeds');
});

test('a file that cannot be written, or should not be, is refused before proving', () => {
  for (const flags of [
    ['--junit', 'Till.sol'],
    ['--sarif', 'out'],
    ['--out', 'Till.sol/report.html'],
  ]) {
    const { status, stdout, stderr } = kact(['report', ...flags], folder);
    assert.equal([status, stdout], [2, '']);
    assert.match(stderr, `error: cannot write ${flags[1]}: `);
  }
  assert.match(written('Till.sol'), 'contract Till');
});

test('the help of every command ends with examples', () => {
  const commands = [
    ...kact(['--help'])
      .stdout.split('Commands:')[1]
      .split('Examples:')[0]
      .matchAll(/^ {2}(?!help)(\w+)/gm),
  ].map(([, name]) => name);
  assert.ok(commands.includes('debug'));
  for (const name of commands)
    assert.match(kact([name, '--help']).stdout, new RegExp(`Examples:\\n  kact ${name}`));
});

test.run();
