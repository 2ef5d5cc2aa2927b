import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseCvl } from '../../src/lang/cvl/parse/parse.ts';
import { cvlForms, cvlTasks } from '../../src/tasks/cvl.ts';
import { runTask } from '../../src/tasks/task.ts';
import { exitStatus } from '../../src/report/text.ts';
import { folderWith, testFolder } from '../command.ts';

const [bank, relay, shelf] = ['Bank', 'Relay', 'Shelf', 'Rounds', 'Yard', 'Desk', 'Roster'].map(
  (name) => testFolder(test, join(import.meta.dirname, name)),
);

test("a counterexample shows the rule's variables and calls", () => {
  const { state, calls } = relay('Relay.aFunctionStandsInForLess').counterexample;
  assert.is(state.find(({ name }) => name === 'amount').value, '100');
  assert.match(calls[0].call, 'Relay.pull(');
});

test('an invariant has a part for each function, and lists its gaps', () => {
  const broken = bank('Bank.nothingIssued').parts.filter(({ verdict }) => verdict !== 'proved');
  assert.equal(
    broken.map(({ name }) => name),
    ['earn(uint128)'],
  );
  assert.ok(bank('Bank.nothingIssuedButByEarning').restsOn.some(({ tag }) => tag === 'filter'));
  assert.ok(bank('Bank.nothingIssuedForNothing').restsOn.some(({ tag }) => tag === 'preserved'));
});

test('a step that fails says whether calls from deployment lead to it', () => {
  const { reason, counterexample } = bank('Bank.nothingIssued');
  assert.is(reason, 'these calls from deployment break it');
  assert.match(counterexample.calls[0].call, 'Bank.constructor');
  assert.match(bank('Bank.trueButNotInductive').reason, 'may be out of reach');
});

test('a bound that the conf asks for is no failure', () => {
  assert.is(exitStatus([bank('Bank.twoRoundsStaySmall')]), 0);
  assert.is(exitStatus([{ ...bank('Bank.twoRoundsStaySmall'), isBoundAsked: undefined }]), 3);
});

test('a bound on lengths was not asked for', () => {
  assert.is(exitStatus([shelf('Shelf.aLongArrayReachesOtherVariables')]), 3);
});

test('a missing feature is named', () => {
  assert.match(
    bank('Bank.aboutAllIntegers').reason,
    'does not support a quantifier over `mathint`',
  );
});

test('implication binds to the right, and looser than the rest', () => {
  const shown = (part) =>
    part.kind === 'infix'
      ? `(${shown(part.left)} ${part.operator} ${shown(part.right)})`
      : part.name;
  const [{ condition }] = parseCvl(
    { path: 'a.spec', text: 'invariant i() a => b => c - d - e ^ f == g && h <=> k;' },
    false,
  );
  assert.is(shown(condition), '((a => (b => ((((c - d) - (e ^ f)) == g) && h))) <=> k)');
});

test('the form of a rule shows its messages, triggers and handlers', async () => {
  const [{ text }] = await cvlForms(join(import.meta.dirname, 'Relay/Relay.conf'), {}, (name) =>
    name.endsWith('.aFunctionStandsIn'),
  );
  for (const line of [
    /send ACCT_ID.pull\(address,uint256\) with \(source, amount\) from e.msg.sender/,
    /^  on CALL\(/m,
    /trusted for internal calls/,
  ])
    assert.match(text, line);
});

const tasksOf = (spec, settings = {}) => {
  const conf = {
    files: [join(import.meta.dirname, 'Bank/Bank.sol')],
    verify: 'Bank:a.spec',
    ...settings,
  };
  const folder = folderWith({
    'a.spec': spec,
    'base.conf': JSON.stringify(conf),
    'a.conf': '{ override_base_config: "base.conf" }',
  });
  return cvlTasks([join(folder, 'a.conf')], {}, () => true);
};

test('a key that kact does not know stops a proof', async () => {
  const [task] = await tasksOf('rule r { assert true; }', {
    prover_args: ['-depth 5 -assumeAnything true'],
  });
  const { verdict, reason } = runTask(task, {});
  assert.is(verdict, 'unknown');
  assert.match(reason, /what `-assumeAnything` changes/);
});

test('an assumption that kact does not make stops only what rests on a run', async () => {
  const tasks = await tasksOf(
    'rule a { assert true; } rule b { assert false; } rule c { satisfy true; }',
    { prover_args: ['-superOptimisticReturnsize true'] },
  );
  const verdicts = tasks.map((task) => runTask(task, {}).verdict);
  assert.equal(verdicts, ['proved', 'unknown', 'unknown']);
});

for (const [spec, message] of [
  [
    'rule r { assert isued() > 0; }',
    /a\.spec:1:17: error: Bank has no function `isued`. Did you mean `issued`/,
  ],
  ['rule r { assert issued() > 0; }', /1:17: error: `issued` is not declared `envfree`/],
  ['rule r(uint a) {\n uint b = a + 1; assert true; }', /2:11: error: this is a mathint/],
  ['rule r(uint a) { assert a; }', /1:25: error: expected bool, but this is of type uint256/],
  ['rule r { assert true }', /1:22: error: expected/],
  [
    'ghost bool a; ghost bool b; rule r { assert lastStorage[a] == lastStorage[b]; }',
    /the same part/,
  ],
]) {
  test(`a fault is shown where it is: ${message.source}`, async () => {
    assert.match(await tasksOf(spec).catch((error) => error.render()), message);
  });
}

test.run();
