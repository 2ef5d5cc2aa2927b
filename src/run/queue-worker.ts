// Takes tasks from a Redis queue and proves them. It reads no file of the project, and needs no
// compiler.
import { deserialize } from 'node:v8';
import { gunzipSync } from 'node:zlib';
import type { Result } from '../base/result.ts';
import { faultOf } from '../host/node/messages.ts';
import type { Snapshot } from './plan.ts';
import { Pool, type PoolOptions } from './pool.ts';
import { connect, QUEUE_NAME, type QueuedAssignment, snapshotKey } from './queue-link.ts';
import type { QueueAnswer } from './queue.ts';

export interface WorkerOptions extends PoolOptions {
  readonly onResult?: (result: Result) => void;
}

/** The job of a worker that has been silent for this long goes to another. */
const LOCK_MS = 6000;
const MAX_LOST_WORKERS = 3;
const KEPT_SNAPSHOTS = 4;

/** Serves until the process ends. */
export async function serveQueue(
  url: string,
  { onResult, ...options }: WorkerOptions,
): Promise<void> {
  const { bullmq, redis, address } = await connect(url);
  const pool = new Pool(options);
  const snapshots = new Map<string, Promise<Snapshot | undefined>>();

  async function snapshotCalled(id: string): Promise<Snapshot | undefined> {
    if (!(await redis.exists(snapshotKey(id)))) return undefined;
    if (!snapshots.has(id)) {
      if (snapshots.size >= KEPT_SNAPSHOTS) snapshots.delete([...snapshots.keys()][0]);
      snapshots.set(
        id,
        redis
          .getBuffer(snapshotKey(id))
          .then((bytes) =>
            bytes ? { ...(deserialize(gunzipSync(bytes)) as Snapshot), isSealed: true } : undefined,
          ),
      );
    }
    return snapshots.get(id);
  }

  async function answer({ snapshotId, ...assignment }: QueuedAssignment): Promise<QueueAnswer> {
    try {
      const snapshot = await snapshotCalled(snapshotId);
      if (!snapshot) throw new Error('the run that asked for it is over');
      const attempt = await pool.run({ ...assignment, snapshot });
      onResult?.(attempt.result);
      return { attempt };
    } catch (error) {
      return { fault: faultOf(error) };
    }
  }

  const worker = new bullmq.Worker<QueuedAssignment, QueueAnswer>(
    QUEUE_NAME,
    ({ data }) => answer(data),
    {
      connection: redis,
      concurrency: pool.jobs,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS / 3,
      maxStalledCount: MAX_LOST_WORKERS,
      autorun: false,
    },
  );
  const announce = (): void =>
    options.onNotice?.(`taking up to ${pool.jobs} proofs at once from ${address}`);
  let isUp = true;
  worker.on('error', ({ message }) =>
    redis.status === 'ready' ? options.onNotice?.(message) : undefined,
  );
  redis.on('close', () => {
    if (isUp) options.onNotice?.(`lost Redis at ${address}, and waiting for it to come back`);
    isUp = false;
  });
  redis.on('ready', () => {
    isUp = true;
    announce();
  });
  announce();
  await worker.run();
}
