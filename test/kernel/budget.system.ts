// The search chooses by work, and only the time limit itself reads the clock.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { host } from '#host';
import { TABLES } from '../../rewrite-rules/evm/index.ts';
import { spend, uncounted } from '../../src/base/work.ts';
import { Budget, z3 } from '../../src/kernel/logic/smt/index.ts';
import { checkFormula, UNEXPLORED } from '../../src/kernel/proof/index.ts';
import { add, eq, gt, mul, variable, WORDS } from '../../src/kernel/term/index.ts';
import { pursue } from '../../src/search/index.ts';
import { loadSpecs, specTasks } from '../../src/tasks/specs.ts';
import { runTask } from '../../src/tasks/task.ts';
import { ROOT } from '../command.ts';
import { fuzzed, loadFuzzed } from '../foundry/run-fuzz.ts';
import { workspace } from '../project/workspace.ts';

const SECOND = 1e9;
const stopped = () => 0;

/** Runs the work with a clock that tells the seconds by how often it has been read. */
function withClock(secondsAt, work) {
  let readings = 0;
  performance.now = () => 1000 * secondsAt(readings++);
  try {
    return work();
  } finally {
    delete performance.now;
  }
}

/** Each task meets the clock anew. */
async function resultsOf(example, timeout, secondsAt) {
  const tasks = specTasks(
    await loadSpecs(join(ROOT, 'examples', example), { offline: true }),
    () => true,
  );
  const known = new Map();
  const resultOf = (task) => {
    for (const need of task.needs ?? []) resultOf(need);
    const budget = withClock(stopped, () => Budget.of(timeout));
    const result = withClock(secondsAt, () => runTask(task, { timeout, budget }, known));
    return { ...result, time: 0, parts: result.parts?.map((part) => ({ ...part, time: 0 })) };
  };
  return tasks.map(resultOf);
}

test('a share ends by work, and the whole by the clock', () => {
  let now = 0;
  withClock(
    () => now,
    () => {
      const whole = Budget.of(100);
      const half = whole.share(1 / 2);
      now = 99;
      spend(49 * SECOND);
      uncounted(() => spend(1000 * SECOND));
      assert.equal([half.isSpent, whole.isSpent], [false, false]);
      spend(SECOND);
      assert.equal([half.isSpent, whole.isSpent], [true, false]);
      spend(1000 * SECOND);
      const late = whole.share(1 / 2);
      assert.equal([late.isSpent, whole.isSpent], [false, false]);
      now = 100;
      assert.equal([late.isSpent, whole.isSpent], [true, true]);
    },
  );
});

test('strategies come in the order of the list, and only when they are due', () => {
  const tried = (verdicts) => {
    const names = [];
    const offer = ([name, verdict]) => [
      name,
      () => names.push(name) && { outcome: { verdict, reason: name, ...UNEXPLORED } },
    ];
    const { outcome } = pursue(Object.fromEntries(Object.entries(verdicts).map(offer)), {});
    return [names, outcome.reason];
  };
  const later = {
    'hinted lemmas': 'unknown',
    'short arguments': 'unknown',
    'more rounds': 'refuted',
  };
  assert.equal(tried({ ...later, 'as stated': 'unknown' }), [
    ['as stated', 'short arguments', 'hinted lemmas'],
    'as stated',
  ]);
  assert.equal(tried({ ...later, 'every shortcut': 'bounded' }), [
    ['every shortcut', 'more rounds'],
    'more rounds',
  ]);
  assert.equal(tried({ ...later, 'as stated': 'refuted' }), [['as stated'], 'as stated']);
});

for (const example of ['calls', 'wrapped-asset']) {
  test(`${example} has the same results under a clock that jumps almost to the time limit`, async () => {
    const calm = await resultsOf(example, 120, stopped);
    assert.ok(calm.some(({ verdict }) => verdict === 'proved'));
    assert.equal(await resultsOf(example, 120, (readings) => (readings < 3 ? 0 : 119)), calm);
  });
}

test('applied claims give way after their share of the work, although no time passes', async () => {
  const [ample, scarce] = [
    await resultsOf('calls', 120, stopped),
    await resultsOf('calls', 1e-6, stopped),
  ];
  assert.ok(ample.some(({ applied }) => applied));
  assert.not.ok(scarce.some(({ applied }) => applied));
  // The last has a loop that only an applied claim gets past.
  assert.equal(
    scarce.map(({ verdict }) => verdict),
    ['proved', 'proved', 'bounded'],
  );
});

test('a clock that passes the time limit makes a result unknown', async () => {
  const reasons = (await resultsOf('calls', 120, () => 121)).map(
    ({ verdict, reason }) => `${verdict}: ${reason}`,
  );
  for (const reason of reasons) assert.match(reason, /^unknown: the time limit was reached/);
});

test('a limit on work ends a result although no time passes', async () => {
  const tasks = specTasks(await loadSpecs(join(ROOT, 'examples', 'pool'), {}), () => true);
  const verdictWith = (workLimit) => withClock(stopped, () => runTask(tasks[0], { workLimit }));
  assert.equal([verdictWith(1e-6).verdict, verdictWith(15).verdict], ['unknown', 'proved']);
});

test('Z3 may take all the time that is left, and no other way is tried once that is gone', () => {
  const [x, y, z] = ['x', 'y', 'z'].map((name) => variable(name, WORDS));
  const cube = (base) => mul(base, mul(base, base));
  const fermat = [gt(x, 0n), gt(y, 0n), eq(add(cube(x), cube(y)), cube(z))];
  const [realHost, waits] = [{ ...host }, []];
  let now = 0;
  const stall = (_request, milliseconds) => {
    waits.push(milliseconds);
    now += milliseconds / 1000;
  };
  z3.stop();
  host.startZ3 = () => ({ run: stall, stop() {} });
  const check = () => checkFormula(fermat, 'full', { tables: TABLES, timeout: 100 });
  try {
    assert.throws(() => withClock(() => now, check), /the time limit was reached/);
  } finally {
    Object.assign(host, realHost);
  }
  assert.equal(waits, [100_000]);
});

test('a campaign that is set to run for a second makes the same runs under any clock', async () => {
  const loaded = await loadFuzzed(
    workspace({
      'foundry.toml': '[fuzz]\ntimeout = 1',
      'test/T.t.sol': `contract T {
        function test_spin(uint x) public pure { for (uint i; i < 2000; i++) x ^= i; }
      }`,
    }),
  );
  const under = (secondsAt) =>
    withClock(secondsAt, () => fuzzed(loaded, { seed: '1', solver: false }))['T.test_spin'];
  const [calm, hurried] = [under(stopped), under((readings) => Math.min(readings, 50))];
  assert.equal([calm.verdict, hurried.verdict], ['passed', 'passed']);
  assert.ok(calm.campaign.runs > 1);
  assert.equal(hurried.campaign, calm.campaign);
});

test.run();
