// What both ends of a queue share. BullMQ and ioredis are optional, and are loaded only here.
import type * as BullMQ from 'bullmq';
import type { Redis } from 'ioredis';
import { InputError } from '../../base/input-error.ts';
import type { QueueAddress } from '../../base/processes.ts';

/** What the jobs of a run share lies in Redis under its id. */
export interface QueuedJob {
  readonly job: object;
  readonly sharedId: string;
}

export interface Link {
  readonly bullmq: typeof BullMQ;
  readonly redis: Redis;
  /** Without the password. */
  readonly address: string;
  readonly queueName: string;
}

export const sharedKey = ({ queueName }: Link, id: string): string => `${queueName}:shared:${id}`;

const CONNECT_TIMEOUT_MS = 5000;
const RETRY_DELAY_MS = 500;

async function optionalPackages(): Promise<[typeof BullMQ, typeof Redis]> {
  try {
    return [await import('bullmq'), (await import('ioredis')).Redis];
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new InputError(
      'a queue needs the optional packages bullmq and ioredis. Install kact again without --omit=optional',
    );
  }
}

/** Fails at once if Redis is down. Later the link waits for it to come back. */
export async function connect({ url, buildId }: QueueAddress): Promise<Link> {
  const parsed = URL.parse(url);
  if (!parsed || !/^rediss?:$/.test(parsed.protocol) || parsed.host === '')
    throw new InputError(
      'a queue is written redis://[user:password@]host[:port][/database], or rediss:// for TLS',
    );
  const [bullmq, Client] = await optionalPackages();
  const redis = new Client(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: () => RETRY_DELAY_MS,
    disconnectTimeout: 0,
  });
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error('it does not answer')), CONNECT_TIMEOUT_MS);
      redis.on('error', reject).connect().then(resolve, reject);
    });
  } catch (error) {
    redis.disconnect();
    throw new InputError(
      `cannot reach Redis at ${parsed.host}: ${(error as Error).message || (error as NodeJS.ErrnoException).code}`,
    );
  } finally {
    clearTimeout(timer);
  }
  return { bullmq, redis, address: parsed.host, queueName: `kact-${buildId.slice(0, 16)}` };
}
