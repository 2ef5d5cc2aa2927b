import { findProjects } from '../project/project.ts';
import type { Result } from '../prove/index.ts';
import { exitStatus, plain, resultText, summaryText } from '../report/text.ts';
import { selector } from '../run/selection.ts';
import { loadSpecs, specTasks } from '../run/specs.ts';
import { runTask, type Task } from '../run/task.ts';
import { InputError } from '../source/input-error.ts';
import type { ProofFlags } from './options.ts';

export const notify = (message: string): void => console.error(plain(message));

/** Runs tasks, prints their results, and gives the exit status. */
export function reportTasks(tasks: readonly Task[], flags: ProofFlags): number {
  const results: Result[] = [];
  for (const task of tasks) {
    results.push(runTask(task, flags));
    if (!flags.json) console.log(resultText(results[results.length - 1]));
  }
  console.log(flags.json ? JSON.stringify({ results }, undefined, 2) : summaryText(results, performance.now() / 1000));
  return exitStatus(results);
}

export async function proveCommand(path: string, flags: ProofFlags): Promise<number> {
  const tasks: Task[] = [];
  for (const project of findProjects(path)) tasks.push(...specTasks(await loadSpecs(project, { ...flags, only: undefined, notify }), selector(flags.only)));
  if (tasks.length === 0) throw new InputError(flags.only ? `no spec in ${path} is named ${flags.only.join(' or ')}` : `there is no spec to prove in ${path}`);
  return reportTasks(tasks, flags);
}
