// Runs the tasks of one snapshot on whichever workers listen to a queue.
import { processes } from '#host/processes';
import { Crash } from '../base/processes.ts';
import { type Attempt, giveUp } from './attempt.ts';
import { buildId } from './build-id.ts';
import type { Snapshot } from './plan.ts';
import type { Assignment, Executor } from './pool.ts';

/** An assignment without its snapshot, which many share. */
export type QueuedAssignment = Omit<Assignment, 'snapshot' | 'onStart'>;

export async function queueExecutor(
  url: string,
  snapshot: Snapshot,
  notify?: (message: string) => void,
): Promise<Executor> {
  const queue = await processes.openQueue({ url, buildId: buildId() }, snapshot, notify);
  return {
    async run({ snapshot: _snapshot, onStart, ...job }) {
      try {
        return (await queue.ask(job satisfies QueuedAssignment, onStart)) as Attempt;
      } catch (error) {
        if (!(error instanceof Crash)) throw error;
        return giveUp(job.heading, `no worker finished the proof: ${error.message}`, 0);
      }
    },
    close: () => queue.close(),
  };
}
