import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as assert from 'uvu/assert';
import { selector } from '../../src/tasks/selection.ts';
import { runTask } from '../../src/tasks/task.ts';
import { loadTests, testTasks } from '../../src/tasks/tests.ts';

export async function tasksIn(path, only?) {
  return testTasks(await loadTests(path, { offline: true }, only), selector(only));
}

export async function resultsIn(path, only?) {
  return Object.fromEntries(
    (await tasksIn(path, only)).map((task) => [task.name, runTask(task, { timeout: 60 })]),
  );
}

/** The verdict under each `// expect:` line, by the name of the test below it. */
export function expectationsIn(text) {
  return Object.fromEntries(
    text
      .split(/^contract /m)
      .flatMap((contract) =>
        [...contract.matchAll(/\/\/ expect: (\w+)\s+function (\w+)/g)].map(([, verdict, name]) => [
          `${/^\w+/.exec(contract)[0]}.${name}`,
          verdict,
        ]),
      ),
  );
}

/** The results are those of the tests in these files, each with the verdict written above it. */
export function assertVerdictsAsWritten(results, folder, files) {
  const text = files.map((file) => readFileSync(join(folder, file), 'utf8')).join('\n');
  assert.equal(
    Object.fromEntries(Object.values(results).map(({ name, verdict }) => [name, verdict])),
    expectationsIn(text),
  );
}
