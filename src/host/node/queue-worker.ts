// The end of a Redis queue at which a worker takes jobs.
import { deserialize } from 'node:v8';
import { gunzipSync } from 'node:zlib';
import { faultOf, type QueueAddress, type Shared } from '../../base/processes.ts';
import type { Reply } from './messages.ts';
import { connect, type QueuedJob, sharedKey } from './queue-link.ts';

interface Service {
  /** How many it takes at once. */
  readonly jobs: number;
  readonly answer: (job: object, shared: Shared) => Promise<unknown>;
  readonly notify: (message: string) => void;
}

/** The job of a worker that has been silent for this long goes to another. */
const LOCK_MS = 6000;
const MAX_LOST_WORKERS = 3;
const KEPT_RUNS = 4;

/** Serves until the process ends. */
export async function serveQueue(
  queue: QueueAddress,
  { jobs, answer, notify }: Service,
): Promise<void> {
  const link = await connect(queue);
  const { bullmq, redis, address, queueName } = link;
  const kept = new Map<string, Promise<Shared | null>>();
  const read = async (key: string): Promise<Shared | null> => {
    const bytes = await redis.getBuffer(key);
    return bytes && (deserialize(gunzipSync(bytes)) as Shared);
  };

  async function sharedAt(key: string): Promise<Shared | null> {
    if (!(await redis.exists(key))) return null;
    if (!kept.has(key)) {
      if (kept.size >= KEPT_RUNS) kept.delete([...kept.keys()][0]);
      kept.set(key, read(key));
    }
    return kept.get(key)!;
  }

  async function carryOut({ job, sharedId }: QueuedJob): Promise<Reply> {
    const shared = await sharedAt(sharedKey(link, sharedId));
    if (!shared) throw new Error('the run that asked for it is over');
    return { answer: await answer(job, shared) };
  }

  const worker = new bullmq.Worker<QueuedJob, Reply>(
    queueName,
    ({ data }) => carryOut(data).catch((error: unknown) => ({ fault: faultOf(error) })),
    {
      connection: redis,
      concurrency: jobs,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS / 3,
      maxStalledCount: MAX_LOST_WORKERS,
      autorun: false,
    },
  );
  const announce = (): void => notify(`taking up to ${jobs} proofs at once from ${address}`);
  let isUp = true;
  worker.on('error', ({ message }) => (redis.status === 'ready' ? notify(message) : undefined));
  redis.on('close', () => {
    if (isUp) notify(`lost Redis at ${address}, and waiting for it to come back`);
    isUp = false;
  });
  redis.on('ready', () => {
    isUp = true;
    announce();
  });
  announce();
  await worker.run();
}
