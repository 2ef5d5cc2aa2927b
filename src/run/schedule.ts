import { cacheKey } from '../base/cache.ts';
import { InputError } from '../base/input-error.ts';
import { getOrCompute } from '../base/maps.ts';
import { errorFrom } from '../base/processes.ts';
import type { Result } from '../base/result.ts';
import type { Trace } from '../base/trace.ts';
import { type Attempt, giveUp } from './attempt.ts';
import type { Plan, PlannedResult, Snapshot } from './plan.ts';
import type { Assignment, Executor } from './pool.ts';
import { VerdictCache } from './verdict-cache.ts';

export interface ScheduleOptions {
  /** In seconds, for each result. */
  readonly timeout: number;
  /** The results whose steps are wanted. The cache holds none, so these are always proved. */
  readonly traced?: ReadonlySet<number>;
  readonly onTrace?: (result: Result, trace: Trace) => void;
  /** Hears of a fault that shows only in a proof. Without this, one rejects. */
  readonly onFault?: (fault: InputError) => void;
  readonly onStart?: (index: number) => void;
  readonly onFinish?: (index: number) => void;
}

interface Group {
  readonly results: Assignment['needs'];
  readonly digest: string;
}

const NO_NEEDS: Group = { results: [], digest: '' };

/** A result without what changes when its lines move, or when it is found again. */
const gistOf = ({
  time: _time,
  work: _work,
  cached: _cached,
  location: _location,
  open: _open,
  counterexample: _counterexample,
  step: _step,
  parts: _parts,
  ...gist
}: Result): unknown => gist;

/**
 * Gets each result of a plan once, after those that it needs: from the cache, or else from an
 * executor. A result is cached under its own fingerprint and the results that it needs, so when
 * the behaviour `add` changes, those that name it under `calls` are proved again, and the rest are
 * not.
 */
export class Schedule {
  private readonly results = new Map<number, Promise<Result>>();
  private readonly keys = new Map<number, string | undefined>();
  private readonly groups = new Map<number, Promise<Group>>();
  private readonly cache: VerdictCache;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly plan: Plan,
    private readonly executor: Executor,
    private readonly options: ScheduleOptions,
  ) {
    this.cache = new VerdictCache(plan.anchors);
  }

  resultAt(index: number): Promise<Result> {
    return getOrCompute(this.results, index, () => this.obtain(index));
  }

  private groupAt(index: number): Promise<Group> {
    return getOrCompute(this.groups, index, () => this.gather(this.plan.groups[index]));
  }

  private async gather(members: readonly number[]): Promise<Group> {
    // A long chain of needs must not become a deep stack.
    await Promise.resolve();
    const results = await Promise.all(
      members.map(async (member) => [member, await this.resultAt(member)] as const),
    );
    return {
      results,
      digest: cacheKey(
        JSON.stringify(results.map(([member, result]) => [this.keys.get(member), gistOf(result)])),
      ),
    };
  }

  private async attempt({ fault }: PlannedResult, assignment: Assignment): Promise<Attempt> {
    const { onFault } = this.options;
    const faulty = (error: InputError): Attempt => giveUp(assignment.heading, error.summary(), 0);
    if (fault) return faulty(errorFrom(fault) as InputError);
    try {
      return await this.executor.run(assignment);
    } catch (error) {
      // A fault without a place is one of the run, such as a queue that does not answer.
      if (!(error instanceof InputError && error.span && onFault)) throw error;
      onFault(error);
      return faulty(error);
    }
  }

  private async obtain(index: number): Promise<Result> {
    const { timeout, traced, onTrace, onStart, onFinish } = this.options;
    const entry = this.plan.entries[index];
    const needs = await (entry.needs === undefined
      ? Promise.resolve(NO_NEEDS)
      : this.groupAt(entry.needs));
    const key = entry.fingerprint && cacheKey(entry.fingerprint, needs.digest);
    this.keys.set(index, key);
    const isTraced = traced?.has(index) && entry.kind !== 'lemma' && entry.kind !== 'coverage';
    let result = key && !isTraced ? this.cache.find(key, entry) : undefined;
    if (!result) {
      const attempt = await this.attempt(entry, {
        snapshot: this.snapshot,
        index,
        heading: entry,
        timeout,
        needs: needs.results,
        isTraced,
        onStart: () => onStart?.(index),
      });
      if (key && attempt.isLasting) this.cache.keep(key, attempt.result);
      result = attempt.result;
      if (attempt.trace) onTrace?.(result, attempt.trace);
    }
    onFinish?.(index);
    return result;
  }
}
