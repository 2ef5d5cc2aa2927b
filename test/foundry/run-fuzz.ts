import { FUZZED_NAMES } from '../../src/lang/foundry/discovery.ts';
import { fuzzTasks } from '../../src/tasks/fuzz.ts';
import { selector } from '../../src/tasks/selection.ts';
import { runTask } from '../../src/tasks/task.ts';
import { loadTests } from '../../src/tasks/tests.ts';

export const loadFuzzed = (path) => loadTests(path, { offline: true }, undefined, FUZZED_NAMES);

export function fuzzed(loaded, options, only?, timeout = 60) {
  return Object.fromEntries(
    fuzzTasks(loaded, selector(only), options).map((task) => [
      task.name,
      runTask(task, { timeout }),
    ]),
  );
}
