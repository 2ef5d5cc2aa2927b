// Every exercise of the course can be passed, and not by a weakened answer.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Examiner } from '../../src/cli/examiner.ts';
import { answersIn, problemSet } from '../../src/cli/lessons.ts';
import { exercisesOf } from '../../src/learn/lesson.ts';
import { resultText } from '../../src/report/text.ts';
import { ROOT } from '../command.ts';
import { WEAKENED } from './weakened.ts';

const examiner = new Examiner();
const exercises = exercisesOf(problemSet()).filter(({ isExample }) => !isExample);
test.after(() => examiner.close());

test('there are at least 40 exercises, each with a hint', () => {
  assert.ok(exercises.length >= 40);
  assert.equal(
    exercises.filter(({ hints }) => hints.length === 0),
    [],
  );
});

for (const exercise of exercises) {
  test(`${exercise.id}: the solution passes, and a weakened one does not`, async () => {
    const solution = answersIn(join(ROOT, 'docs/course/solutions'), exercise);
    const { outcome, message, results } = await examiner.check(exercise, solution);
    assert.is(outcome, 'passed', [message, ...results.map(resultText)].join('\n'));
    const [from, to] = WEAKENED[exercise.id];
    const weakened = Object.entries(solution).map(([name, text]) => [name, text.replace(from, to)]);
    assert.is.not((await examiner.check(exercise, Object.fromEntries(weakened))).outcome, 'passed');
  });
}

test('no answer passes that leaves open one of the values that it was to give', async () => {
  for (const exercise of exercises) {
    const solution = answersIn(join(ROOT, 'docs/course/solutions'), exercise)['answer.act'] ?? '';
    for (const { 0: value, index } of solution.matchAll(/(?<==> |^returns ).+/gm)) {
      const open = `${solution.slice(0, index)}_${solution.slice(index + value.length)}`;
      const { outcome } = await examiner.check(exercise, { 'answer.act': open });
      assert.is.not(outcome, 'passed', `${exercise.id}: ${value}`);
    }
  }
});

test.run();
