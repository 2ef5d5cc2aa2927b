// Runs the tasks of one snapshot on whichever workers listen to a Redis queue.
import { serialize } from 'node:v8';
import { gzipSync } from 'node:zlib';
import type { Queue, QueueEvents } from 'bullmq';
import { InputError } from '../base/input-error.ts';
import { errorFrom, type PlainError } from '../host/node/messages.ts';
import { type Attempt, giveUp } from './attempt.ts';
import type { Snapshot } from './plan.ts';
import type { Assignment, Executor } from './pool.ts';
import {
  connect,
  type Link,
  QUEUE_NAME,
  type QueuedAssignment,
  snapshotKey,
} from './queue-link.ts';

export type QueueAnswer = { readonly attempt: Attempt } | { readonly fault: PlainError };

interface Sent {
  readonly assignment: Assignment;
  resolve(attempt: Attempt): void;
  reject(error: unknown): void;
}

/** The run renews its snapshot while it lives. Workers drop the jobs of one that has lapsed. */
const SNAPSHOT_SECONDS = 60;
const WATCH_INTERVAL_MS = 2000;
const MAX_SILENCE_MS = 8000;

export class QueueExecutor implements Executor {
  private readonly queue: Queue<QueuedAssignment>;
  private readonly events: QueueEvents;
  private readonly sent = new Map<string, Sent>();
  private readonly watch = setInterval(() => this.keepWatch(), WATCH_INTERVAL_MS);
  private stored?: Promise<unknown>;
  private count = 0;
  private unanswered = 0;
  private hasWorkers = true;
  private failure?: Error;

  static async open(
    url: string,
    snapshot: Snapshot,
    notify?: (message: string) => void,
  ): Promise<QueueExecutor> {
    const link = await connect(url);
    const [seconds] = await link.redis.time();
    return new QueueExecutor(link, snapshot, `${1000 * (Number(seconds) - 1)}-0`, notify);
  }

  private constructor(
    private readonly link: Link,
    private readonly snapshot: Snapshot,
    lastEventId: string,
    private readonly notify?: (message: string) => void,
  ) {
    const { bullmq, redis: connection } = link;
    this.queue = new bullmq.Queue<QueuedAssignment>(QUEUE_NAME, {
      connection,
      streams: { events: { maxLen: 100_000 } },
    });
    this.events = new bullmq.QueueEvents(QUEUE_NAME, { connection, lastEventId });
    // A lost connection is the watch's to judge.
    this.queue.on('error', () => {});
    this.events.on('error', () => {});
    this.events.on('active', ({ jobId }) => this.sent.get(jobId)?.assignment.onStart?.());
    this.events.on('completed', ({ jobId, returnvalue }) => {
      const [sent, answer] = [this.take(jobId), returnvalue as unknown as QueueAnswer];
      if (sent && 'attempt' in answer) sent.resolve(answer.attempt);
      else if (sent && 'fault' in answer) sent.reject(errorFrom(answer.fault));
    });
    this.events.on('failed', ({ jobId, failedReason }) => {
      const sent = this.take(jobId);
      sent?.resolve(
        giveUp(sent.assignment.heading, `no worker finished the proof: ${failedReason}`, 0),
      );
    });
  }

  private take(id: string): Sent | undefined {
    const sent = this.sent.get(id);
    this.sent.delete(id);
    return sent;
  }

  run(assignment: Assignment): Promise<Attempt> {
    if (this.failure) return Promise.reject(this.failure);
    const {
      snapshot: { id: snapshotId },
      onStart: _onStart,
      ...rest
    } = assignment;
    const jobId = `${snapshotId}-${process.hrtime.bigint()}-${this.count++}`;
    this.stored ??= this.link.redis.set(
      snapshotKey(snapshotId),
      gzipSync(serialize(this.snapshot)),
      'EX',
      SNAPSHOT_SECONDS,
    );
    return new Promise((resolve, reject) => {
      this.sent.set(jobId, { assignment, resolve, reject });
      this.stored!.then(() =>
        this.queue.add(
          rest.heading.name,
          { ...rest, snapshotId },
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
    const isThere = await this.link.redis.expire(snapshotKey(this.snapshot.id), SNAPSHOT_SECONDS);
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
    if (isUp) await redis.del(snapshotKey(this.snapshot.id)).catch(() => {});
    void Promise.allSettled([this.events.close(), this.queue.close()]);
    redis.disconnect();
  }
}
