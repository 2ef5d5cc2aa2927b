import { processes } from '#host/processes';
import { InputError } from '../base/input-error.ts';
import { Crash, errorFrom, type Prover } from '../base/processes.ts';
import { MEGABYTE } from '../base/read-file.ts';
import type { Result } from '../base/result.ts';
import { type Attempt, giveUp, type Heading } from './attempt.ts';
import type { Plan, Snapshot } from './plan.ts';
import type { Requests } from './requests.ts';

export interface PoolOptions {
  /** How many proofs run at once, at most. */
  readonly jobs?: number;
  /** In megabytes, for all provers together. */
  readonly memory?: number;
  readonly onNotice?: (message: string) => void;
}

export interface Assignment {
  readonly snapshot: Snapshot;
  readonly index: number;
  readonly heading: Heading;
  readonly timeout: number;
  /** The results that it needs, by index. Assignments that need the same ones share the list. */
  readonly needs: readonly (readonly [number, Result])[];
  readonly isTraced?: boolean;
  readonly onStart?: () => void;
}

export interface Executor {
  run(assignment: Assignment): Promise<Attempt>;
  close(): void | Promise<void>;
}

interface Waiting {
  readonly assignment: Assignment;
  /**
   * After a crash it runs once more, alone and in a new process, so that its neighbours have no
   * part in the verdict.
   */
  readonly isRetry?: boolean;
  resolve(attempt: Attempt): void;
  reject(error: unknown): void;
}

type Timer = ReturnType<typeof setTimeout>;

interface Seat {
  readonly prover: Prover<Requests>;
  state: 'idle' | 'loading' | 'proving' | 'alone';
  snapshot?: string;
  readonly told: Set<Assignment['needs']>;
}

/**
 * A new prover takes about this long to get up to speed, so none starts for less work than this, or
 * sooner unless there are many tasks.
 */
const GROWTH_DELAY_MS = 1000;
const MANY_TASKS = 60;
/** What a prover with Z3 usually takes. */
const USUAL_MEGABYTES = 500;
/** Terms are never freed, so a prover that has grown past this is replaced. */
const WORN_MEGABYTES = 1500;
/** Recording steps is off the proof's own clock, and slows it by less than this. */
const TRACING_SLOWDOWN = 10;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const OVERRUN = 'the time limit was reached';

const unloadable = ({ job }: Snapshot, crash: Crash): InputError =>
  new InputError(`cannot load ${job.path}: ${crash.message}`);

export const defaultMemory = (): number => Math.floor((0.75 * processes.memory()) / MEGABYTE);
export const defaultJobs = (memory: number): number =>
  Math.max(1, Math.min(processes.cores(), Math.floor(memory / USUAL_MEGABYTES)));

/**
 * Runs tasks in prover processes. It starts with one, and adds more while there is work and memory
 * for them. A proof that overruns its time or takes its process down costs one `unknown` result,
 * and the other tasks go on in a new process.
 */
export class Pool implements Executor {
  private readonly memory: number;
  readonly jobs: number;
  private seats: Seat[] = [];
  private readonly waiting: Waiting[] = [];
  private size = 1;
  /** How large it may grow: as `jobs` says, until memory has run short. */
  private largestSize: number;
  private isClosed = false;
  private growth?: Timer;
  /** Since the pool last thought of growing. */
  private finishedLately = 0;
  /** How many provers in a row have crashed while they loaded. */
  private failedLoads = 0;

  constructor(private readonly options: PoolOptions = {}) {
    this.memory = options.memory ?? defaultMemory();
    this.jobs = options.jobs ?? defaultJobs(this.memory);
    this.largestSize = this.jobs;
  }

  /** Loads a job, and adds to the snapshot what that read. Nothing else may be running. */
  async plan(snapshot: Snapshot): Promise<Plan> {
    this.dismiss();
    const seat = this.seats.at(0) ?? this.hire();
    try {
      const { observations, ...outcome } = await this.loading(
        seat,
        snapshot,
        seat.prover.ask('plan', snapshot),
      );
      for (const [question, answer] of observations) snapshot.observations.set(question, answer);
      if ('fault' in outcome) throw errorFrom(outcome.fault);
      return outcome.plan;
    } catch (error) {
      if (!(error instanceof Crash) || this.isClosed) throw error;
      if (this.failedLoads > 1) throw unloadable(snapshot, error);
      return this.plan(snapshot);
    }
  }

  run(assignment: Assignment): Promise<Attempt> {
    return new Promise((resolve, reject) => {
      if (this.isClosed) throw new Crash('it was stopped');
      if (this.waiting.push({ assignment, resolve, reject }) === MANY_TASKS)
        this.size = this.largestSize;
      this.dispatch();
    });
  }

  /** Ends every prover, and rejects what is unfinished. */
  close(): void {
    clearTimeout(this.growth);
    this.isClosed = true;
    for (const { prover } of this.seats.splice(0)) prover.stop();
    for (const waiting of this.waiting.splice(0)) waiting.reject(new Crash('it was stopped'));
  }

  private hire(): Seat {
    const prover = processes.startProver<Requests>(this.memory, {
      onNotice: this.options.onNotice,
      onMemory: () => this.keepBudget(),
    });
    const seat: Seat = { prover, state: 'idle', told: new Set() };
    this.seats.push(seat);
    return seat;
  }

  private dismiss(
    isUnwanted = ({ prover }: Seat): boolean =>
      prover.crash !== undefined || prover.memory > WORN_MEGABYTES * MEGABYTE,
  ): void {
    const leaving = this.seats.filter((seat) => seat.state === 'idle' && isUnwanted(seat));
    for (const { prover } of leaving) prover.stop();
    this.seats = this.seats.filter((seat) => !leaving.includes(seat));
  }

  private keepBudget(): void {
    const provers = this.seats.map(({ prover }) => prover);
    if (provers.reduce((total, { memory }) => total + memory, 0) <= this.memory * MEGABYTE) return;
    provers
      .reduce((a, b) => (a.memory > b.memory ? a : b))
      .stop(`it ran out of memory (the budget is ${this.memory} MB)`);
    this.size = this.largestSize = Math.max(1, provers.length - 1);
  }

  private dispatch(): void {
    this.dismiss();
    for (
      let next = this.waiting.at(0);
      next && !this.seats.some(({ state }) => state === 'alone');
      next = this.waiting.at(0)
    ) {
      const { snapshot } = next.assignment;
      if (next.isRetry) {
        this.dismiss(() => true);
        if (this.seats.length === 0) void this.work(this.hire(), this.waiting.shift()!);
        return;
      }
      const idle = this.seats.filter(({ state }) => state === 'idle');
      const ready = idle.find((seat) => seat.snapshot === snapshot.id);
      const coming = this.seats.filter(({ state }) => state === 'loading').length;
      if (ready) void this.work(ready, this.waiting.shift()!);
      else if (coming < this.waiting.length && (idle.length > 0 || this.seats.length < this.size))
        void this.prepare(idle.at(0) ?? this.hire(), snapshot);
      else break;
    }
    if (this.waiting.length > 0 && this.size < this.largestSize)
      this.growth ??= setTimeout(() => this.grow(), GROWTH_DELAY_MS);
  }

  private grow(): void {
    if (this.waiting.length > this.finishedLately) this.size = this.largestSize;
    [this.growth, this.finishedLately] = [undefined, 0];
    this.dispatch();
  }

  private async loading<T>(seat: Seat, snapshot: Snapshot, answer: Promise<T>): Promise<T> {
    const { state } = seat;
    [seat.state, seat.snapshot] = [state === 'idle' ? 'loading' : state, undefined];
    seat.told.clear();
    try {
      const value = await answer;
      [seat.snapshot, this.failedLoads] = [snapshot.id, 0];
      return value;
    } catch (error) {
      if (error instanceof Crash) this.failedLoads++;
      throw error;
    } finally {
      seat.state = state;
    }
  }

  /** No task waits for a prover that is loading: whichever is free first takes it. */
  private async prepare(seat: Seat, snapshot: Snapshot): Promise<void> {
    try {
      await this.loading(seat, snapshot, seat.prover.ask('load', snapshot));
    } catch (error) {
      const isHopeless = !(error instanceof Crash) || this.failedLoads > 2 * this.jobs;
      if (isHopeless && this.seats.includes(seat)) {
        for (const waiting of this.waiting.splice(0)) {
          if (waiting.assignment.snapshot === snapshot)
            waiting.reject(error instanceof Crash ? unloadable(snapshot, error) : error);
          else this.waiting.push(waiting);
        }
      }
    }
    this.dispatch();
  }

  private async work(seat: Seat, waiting: Waiting): Promise<void> {
    const { snapshot, index, heading, timeout, needs, isTraced, onStart } = waiting.assignment;
    const { prover, told } = seat;
    seat.state = waiting.isRetry ? 'alone' : 'proving';
    let [started, alarm]: [number, Timer?] = [performance.now()];
    try {
      if (waiting.isRetry) await this.loading(seat, snapshot, prover.ask('load', snapshot));
      onStart?.();
      started = performance.now();
      // A proof keeps its own time, and says where it was. This is for one that fails to.
      const allowed = isTraced ? TRACING_SLOWDOWN * timeout : timeout;
      alarm = setTimeout(
        () => prover.stop(OVERRUN),
        Math.min(1050 * allowed + 1000, LONGEST_TIMER_MS),
      );
      const known = told.has(needs) ? [] : needs;
      told.add(needs);
      waiting.resolve(
        await prover.ask('run', { index, name: heading.name, timeout, known, isTraced }),
      );
    } catch (error) {
      const seconds = (performance.now() - started) / 1000;
      if (!(error instanceof Crash) || !this.seats.includes(seat)) waiting.reject(error);
      else if (error.message === OVERRUN) waiting.resolve(giveUp(heading, OVERRUN, seconds));
      else if (waiting.isRetry)
        waiting.resolve(giveUp(heading, `the proof did not finish: ${error.message}`, seconds));
      else this.waiting.unshift({ ...waiting, isRetry: true });
    }
    clearTimeout(alarm);
    this.finishedLately++;
    seat.state = 'idle';
    this.dispatch();
  }
}
