// The end of a Redis queue at which a run hands in its jobs.
import { serialize } from 'node:v8';
import { gzipSync } from 'node:zlib';
import type * as BullMQ from 'bullmq';
import { InputError } from '../../base/input-error.ts';
import {
  Crash,
  errorFrom,
  type Queue,
  type QueueAddress,
  type Shared,
} from '../../base/processes.ts';
import type { Reply } from './messages.ts';
import { connect, type Link, type QueuedJob, sharedKey } from './queue-link.ts';

interface Sent {
  readonly onStart?: () => void;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

/** The run renews what its jobs share while it lives. Workers drop them once that has lapsed. */
const SHARED_SECONDS = 60;
const WATCH_INTERVAL_MS = 2000;
const MAX_SILENCE_MS = 8000;

export class RedisQueue implements Queue {
  private readonly queue: BullMQ.Queue<QueuedJob>;
  private readonly events: BullMQ.QueueEvents;
  private readonly sent = new Map<string, Sent>();
  private readonly watch = setInterval(() => this.keepWatch(), WATCH_INTERVAL_MS);
  private stored?: Promise<unknown>;
  private count = 0;
  private unanswered = 0;
  private hasWorkers = true;
  private failure?: Error;

  static async open(
    address: QueueAddress,
    shared: Shared,
    notify?: (message: string) => void,
  ): Promise<RedisQueue> {
    const link = await connect(address);
    const [seconds] = await link.redis.time();
    return new RedisQueue(link, shared, `${1000 * (Number(seconds) - 1)}-0`, notify);
  }

  private constructor(
    private readonly link: Link,
    private readonly shared: Shared,
    lastEventId: string,
    private readonly notify?: (message: string) => void,
  ) {
    const { bullmq, redis: connection, queueName } = link;
    this.queue = new bullmq.Queue<QueuedJob>(queueName, {
      connection,
      streams: { events: { maxLen: 100_000 } },
    });
    this.events = new bullmq.QueueEvents(queueName, { connection, lastEventId });
    // A lost connection is the watch's to judge.
    this.queue.on('error', () => {});
    this.events.on('error', () => {});
    this.events.on('active', ({ jobId }) => this.sent.get(jobId)?.onStart?.());
    this.events.on('completed', ({ jobId, returnvalue }) => {
      const [sent, reply] = [this.take(jobId), returnvalue as unknown as Reply];
      if (!sent) return;
      if ('answer' in reply) sent.resolve(reply.answer);
      else sent.reject(errorFrom(reply.fault));
    });
    this.events.on('failed', ({ jobId, failedReason }) =>
      this.take(jobId)?.reject(new Crash(failedReason)),
    );
  }

  private get sharedKey(): string {
    return sharedKey(this.link, this.shared.id);
  }

  private take(id: string): Sent | undefined {
    const sent = this.sent.get(id);
    this.sent.delete(id);
    return sent;
  }

  ask(job: object, onStart?: () => void): Promise<unknown> {
    if (this.failure) return Promise.reject(this.failure);
    const sharedId = this.shared.id;
    const jobId = `${sharedId}-${process.hrtime.bigint()}-${this.count++}`;
    this.stored ??= this.link.redis.set(
      this.sharedKey,
      gzipSync(serialize(this.shared)),
      'EX',
      SHARED_SECONDS,
    );
    return new Promise((resolve, reject) => {
      this.sent.set(jobId, { onStart, resolve, reject });
      this.stored!.then(() =>
        this.queue.add(
          'proof',
          { job, sharedId },
          { jobId, removeOnComplete: true, removeOnFail: true },
        ),
      ).catch((error: Error) => this.fail(`refused a job: ${error.message}`));
    });
  }

  private fail(what: string): void {
    this.failure ??= new InputError(
      `Redis at ${this.link.address} ${what}. Finished proofs are kept`,
    );
    for (const id of this.sent.keys()) this.take(id)!.reject(this.failure);
  }

  private keepWatch(): void {
    if (!this.stored) return;
    if (this.unanswered++ * WATCH_INTERVAL_MS >= MAX_SILENCE_MS)
      return this.fail('no longer answers');
    this.renew().catch(() => {});
  }

  private async renew(): Promise<void> {
    const isThere = await this.link.redis.expire(this.sharedKey, SHARED_SECONDS);
    this.unanswered = 0;
    if (!isThere) return this.fail('has lost the jobs');
    const hadWorkers = this.hasWorkers;
    this.hasWorkers = (await this.queue.getWorkersCount()) > 0;
    if (hadWorkers && !this.hasWorkers)
      this.notify?.(`waiting for a \`kact worker\` of this same version at ${this.link.address}`);
  }

  async close(): Promise<void> {
    clearInterval(this.watch);
    const { redis } = this.link;
    const isUp = redis.status === 'ready' && !this.failure;
    this.fail('is no longer in use');
    if (isUp) await redis.del(this.sharedKey).catch(() => {});
    void Promise.allSettled([this.events.close(), this.queue.close()]);
    redis.disconnect();
  }
}
