import { FUZZED_NAMES } from '../../src/foundry/discovery.ts';
import { fuzzTasks } from '../../src/run/fuzz.ts';
import { selector } from '../../src/run/selection.ts';
import { runTask } from '../../src/run/task.ts';
import { loadTests } from '../../src/run/tests.ts';

export const loadFuzzed = (path) => loadTests(path, { offline: true }, false, FUZZED_NAMES);

export function fuzzed(loaded, options, only?, timeout = 60) {
  return Object.fromEntries(fuzzTasks(loaded, selector(only), options).map((task) => [task.name, runTask(task, { timeout })]));
}
