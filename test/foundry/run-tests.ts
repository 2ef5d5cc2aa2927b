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
