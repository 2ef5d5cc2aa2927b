// The search chooses by work, and only the time limit itself reads the clock.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { spend, uncounted } from '../../src/base/work.ts';
import { Budget } from '../../src/kernel/logic/smt/index.ts';
import { UNEXPLORED } from '../../src/kernel/proof/index.ts';
import { pursue } from '../../src/search/index.ts';
import { loadSpecs, specTasks } from '../../src/tasks/specs.ts';
import { runTask } from '../../src/tasks/task.ts';
import { ROOT } from '../command.ts';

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
    return { ...result, time: 0 };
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
    'loops skipped': 'refuted',
  };
  assert.equal(tried({ ...later, 'as stated': 'unknown' }), [
    ['as stated', 'short arguments', 'hinted lemmas'],
    'as stated',
  ]);
  assert.equal(tried({ ...later, 'as stated': 'bounded' }), [
    ['as stated', 'loops skipped'],
    'loops skipped',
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
  assert.equal([...new Set(reasons)], ['unknown: the time limit was reached']);
});

test.run();
