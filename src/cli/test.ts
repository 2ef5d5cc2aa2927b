import { findProjects } from '../project/project.ts';
import { selector } from '../run/selection.ts';
import type { Task } from '../run/task.ts';
import { loadTests, testTasks } from '../run/tests.ts';
import { InputError } from '../source/input-error.ts';
import type { ProofFlags } from './options.ts';
import { notify, reportTasks } from './prove.ts';

export async function testCommand(path: string, flags: ProofFlags): Promise<number> {
  const tasks: Task[] = [];
  for (const project of findProjects(path)) {
    tasks.push(...testTasks(await loadTests(project, { ...flags, only: undefined, notify }, flags.only !== undefined), selector(flags.only)));
  }
  if (tasks.length === 0) {
    throw new InputError(flags.only ? `no test in ${path} is named ${flags.only.join(' or ')}` : `there is no test*, check* or prove* function to prove in ${path}`);
  }
  return reportTasks(tasks, flags);
}
