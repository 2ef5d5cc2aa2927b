// Takes tasks from a queue and proves them. It reads no file of the project, and needs no compiler.
import { serveQueue } from '../host/node/queue-worker.ts';
import { resultText } from '../report/text.ts';
import { buildId } from '../run/build-id.ts';
import type { Snapshot } from '../run/plan.ts';
import { Pool, type PoolOptions } from '../run/pool.ts';
import type { QueuedAssignment } from '../run/queue.ts';
import { notify, print } from './terminal.ts';

export interface WorkerFlags extends Pick<PoolOptions, 'jobs' | 'memory'> {
  readonly queue: string;
}

export function workerCommand({ queue: url, ...options }: WorkerFlags): Promise<void> {
  const pool = new Pool({ ...options, onNotice: notify });
  return serveQueue(
    { url, buildId: buildId() },
    {
      jobs: pool.jobs,
      notify,
      async answer(job, shared) {
        const snapshot = Object.assign(shared as Snapshot, { isSealed: true });
        const attempt = await pool.run({ ...(job as QueuedAssignment), snapshot });
        print(resultText(attempt.result).split('\n')[0]);
        return attempt;
      },
    },
  );
}
