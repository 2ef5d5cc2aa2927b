import { host } from '#host';
import { DEFAULT_TIMEOUT } from '../base/defaults.ts';
import type { Observations } from '../base/disk.ts';
import { InputError } from '../base/input-error.ts';
import { errorFrom } from '../base/processes.ts';
import type { Result } from '../base/result.ts';
import type { Trace } from '../base/trace.ts';
import type { Heading } from './attempt.ts';
import { findPlan, keepPlan } from './plan-cache.ts';
import type { JobKind, JobOptions, Plan, Snapshot } from './plan.ts';
import { type Executor, Pool, type PoolOptions } from './pool.ts';
import { queueExecutor } from './queue.ts';
import { Schedule } from './schedule.ts';

const { resolve } = host.paths;

export interface LoadOptions extends JobOptions, PoolOptions {
  /** By default the specs. */
  readonly kind?: JobKind;
  /** The URL of a Redis, whose workers prove in place of this machine. */
  readonly queue?: string;
  /** An empty map, which is filled with all that loading looked at, even if it fails. */
  readonly observations?: Observations;
  /**
   * Hears of a fault in one spec, which then is `unknown` while the others are proved. Without this,
   * or where no sound spec is left, a fault rejects.
   */
  readonly onFault?: (fault: InputError) => void;
}

/** The `index`th of `count` parts, counted from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export interface Progress {
  readonly done: number;
  readonly total: number;
  readonly running: readonly string[];
}

export interface ProveOptions {
  /** In seconds, for each result. */
  readonly timeout?: number;
  readonly shard?: Shard;
  /** Ends the run, and makes `prove` reject. Finished proofs are kept. */
  readonly signal?: AbortSignal;
  /** Hears of each result as soon as those before it are known. */
  readonly onResult?: (result: Result) => void;
  /** Asks for the steps of each proof. No result is then taken from the cache. */
  readonly onTrace?: (result: Result, trace: Trace) => void;
  readonly onProgress?: (progress: Progress) => void;
}

/** What a path holds to be proved, as it was when it was loaded. */
export interface Suite {
  readonly items: readonly Heading[];
  /** The results, in the order of `items`. */
  prove(options?: ProveOptions): Promise<Result[]>;
}

/** Reads, compiles and checks a file or a folder. Rejects with an InputError for a fault in it. */
export async function load(
  path: string,
  {
    kind = 'specs',
    jobs,
    memory,
    queue,
    onNotice,
    onFault,
    observations = new Map(),
    ...options
  }: LoadOptions = {},
): Promise<Suite> {
  const job = { kind, path: resolve(path), options };
  // Workers elsewhere need the compiler's output too, which only a real load gives.
  const isForQueue = queue !== undefined;
  const { plan: known, checked } = isForQueue ? {} : findPlan(job, observations);
  const id = crypto.randomUUID();
  const snapshot: Snapshot = { id, job, observations, checked, jobs, isForQueue };
  const pool = new Pool({ jobs, memory, onNotice });
  for (const notice of known?.notices ?? []) onNotice?.(notice);
  const plan =
    known ??
    (await pool.plan(snapshot).catch((error: unknown) => {
      pool.close();
      throw error;
    }));
  if (!known) {
    keepPlan(snapshot, plan);
    host.cache.evict();
  }
  const faults = plan.entries.flatMap(({ fault }) =>
    fault ? [errorFrom(fault) as InputError] : [],
  );
  const areAllFaulty = plan.entries
    .slice(0, plan.asked)
    .every(({ fault, kind }) => fault || kind === 'coverage');
  if (faults.length > 0 && (!onFault || areAllFaulty)) {
    pool.close();
    throw faults[0];
  }
  for (const fault of faults) onFault!(fault);
  const pools = [pool];
  return {
    items: plan.entries
      .slice(0, plan.asked)
      .map(({ name, kind, location, claims }) => ({ name, kind, location, claims })),
    async prove(how = {}) {
      const local = pools.pop() ?? new Pool({ jobs, memory });
      if (queue === undefined) return proveOn(local, snapshot, plan, { ...how, onFault });
      local.close();
      return proveOn(await queueExecutor(queue, snapshot, onNotice), snapshot, plan, {
        ...how,
        onFault,
      });
    },
  };
}

export function isInShard(
  position: number,
  { index, count }: Shard = { index: 1, count: 1 },
): boolean {
  if (!(Number.isInteger(index) && Number.isInteger(count) && index >= 1 && index <= count))
    throw new InputError(`there is no shard ${index} of ${count}`);
  return position % count === index - 1;
}

async function proveOn(
  executor: Executor,
  snapshot: Snapshot,
  plan: Plan,
  options: ProveOptions & Pick<LoadOptions, 'onFault'>,
): Promise<Result[]> {
  const { timeout = DEFAULT_TIMEOUT, shard, signal, onResult, onTrace, onProgress } = options;
  let onAbort = (): void => {};
  try {
    signal?.throwIfAborted();
    // Coverage needs every verdict, which one shard of several does not have.
    const isLeftOut = (index: number): boolean =>
      plan.entries[index].kind === 'coverage' && shard !== undefined && shard.count > 1;
    const wanted = new Set(
      [...plan.entries.keys()].filter(
        (index) => index < plan.asked && isInShard(index, shard) && !isLeftOut(index),
      ),
    );
    const running = new Set<number>();
    let done = 0;
    const tell = (): void =>
      onProgress?.({
        done,
        total: wanted.size,
        running: [...running].map((index) => plan.entries[index].name),
      });
    const schedule = new Schedule(snapshot, plan, executor, {
      timeout,
      traced: onTrace && wanted,
      onTrace,
      onFault: options.onFault,
      onStart(index) {
        running.add(index);
        tell();
      },
      onFinish(index) {
        running.delete(index);
        if (wanted.has(index)) done++;
        tell();
      },
    });
    const pending = [...wanted].map((index) => schedule.resultAt(index));
    const inOrder = async (): Promise<void> => {
      for (const result of pending) onResult?.(await result);
    };
    const aborted = new Promise<never>((_, reject) =>
      signal?.addEventListener('abort', (onAbort = () => reject(signal.reason as Error))),
    );
    const [results] = await Promise.race([Promise.all([Promise.all(pending), inOrder()]), aborted]);
    return results;
  } finally {
    signal?.removeEventListener('abort', onAbort);
    await executor.close();
  }
}
