// Loads a job and runs its tasks, one request at a time.
import { type Observations, observeInto, withoutWhatWasMade } from '../base/disk.ts';
import { faultOf } from '../base/processes.ts';
import type { Counterexample, Result } from '../kernel/proof/index.ts';
import type { Snapshot } from '../run/plan.ts';
import type { Requests } from '../run/requests.ts';
import { type Tasks, tasksOf } from './jobs.ts';
import { planOf } from './planner.ts';
import { attemptTask, type Task } from './task.ts';

function stepNotice(name: string, { state, calls, failure }: Counterexample): string {
  const lines = [
    `${name}: a step fails, and calls from deployment that lead to it are being sought`,
    `fails  ${failure?.statement}`,
    ...state.map((given) => `given  ${given.name} = ${given.value}`),
    ...calls.map(({ call, sender }) =>
      sender ? `call   ${call} from ${sender}` : `then   ${call}`,
    ),
  ];
  return lines.join('\n    ');
}

/** What a prover answers. It keeps the job that it has loaded last. */
export function proverHandlers(
  notify: (message: string) => void,
  gzip: (text: string) => Uint8Array,
): Requests {
  let loaded: { snapshot: Snapshot; tasks: Tasks; results: Map<Task, Result> };

  async function load(snapshot: Snapshot, onNotice: typeof notify): Promise<void> {
    observeInto(snapshot.observations, snapshot.isSealed);
    loaded = {
      snapshot,
      tasks: await tasksOf(snapshot.job, onNotice, snapshot.jobs),
      results: new Map(),
    };
  }

  return {
    async plan(snapshot) {
      const notices: string[] = [];
      // What is made of text that is not on disk is not kept there.
      const sendsAll = snapshot.isForQueue || snapshot.job.options.overlay !== undefined;
      const observed = (): Observations =>
        sendsAll ? snapshot.observations : withoutWhatWasMade(snapshot.observations);
      try {
        await load(snapshot, (notice) => {
          notices.push(notice);
          notify(notice);
        });
        return { plan: planOf(loaded.tasks, snapshot, notices), observations: observed() };
      } catch (error) {
        return { fault: faultOf(error), observations: observed() };
      }
    },

    load: (snapshot) => load(snapshot, () => {}),

    async run({ index, name, timeout, known, isTraced }) {
      const {
        snapshot,
        tasks: { all },
        results,
      } = loaded;
      if (all.at(index)?.name !== name)
        throw new Error(`the project has changed, and ${name} is not where it was`);
      for (const [need, result] of known) results.set(all[need], result);
      const { sources } = all[index];
      const tracer =
        isTraced && sources
          ? new (await import('../tools/trace/tracer.ts')).Tracer(sources, gzip)
          : undefined;
      const onFailingStep = (step: Counterexample): void => notify(stepNotice(name, step));
      const settings = { ...snapshot.job.options, timeout, tracer, onFailingStep };
      return attemptTask(all[index], settings, (need) => {
        if (!results.has(need))
          throw new Error(`${name} does not list ${need.name} among its needs`);
        return results.get(need)!;
      });
    },
  };
}
