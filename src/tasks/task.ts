import { host } from '#host';
import { TABLES } from '../../rewrite-rules/evm/index.ts';
import { InputError } from '../base/input-error.ts';
import { workMeter } from '../base/work.ts';
import type { SourceFinder } from '../contract/source-finder.ts';
import { withSlotGuesser } from '../kernel/evm/index.ts';
import { Budget, TimeoutError, z3 } from '../kernel/logic/smt/index.ts';
import {
  type Outcome,
  type ProofSettings,
  recalled,
  reported,
  type Result,
} from '../kernel/proof/index.ts';
import { renumberPlaceholders, withOwnHashes } from '../kernel/term/index.ts';
import { type Attempt, giveUp, type Heading, resultFrom } from '../run/attempt.ts';
import type { Anchor, JobOptions } from '../run/plan.ts';
import { UnclearNameError } from '../spec/declared.ts';
import { foundryTestOf } from '../tools/export/index.ts';
import type { Tracer } from '../tools/trace/tracer.ts';

/**
 * One result to be had: a behaviour, an invariant, a property, a lemma or a test. Tasks run in any
 * order, in any process.
 */
export interface Task extends Heading {
  /** Tasks whose results it reads. They run first, and are shown only if they were asked for. */
  readonly needs?: readonly Task[];
  /**
   * A digest of the specs that `run` reads. Without one, every spec file counts, as all other files
   * always do.
   */
  fingerprint?(): string | undefined;
  /**
   * A digest of the project's bytecode, which tells a mutant from the real code. Tasks of one
   * project share the function.
   */
  code?: () => string;
  /** The lines that the fingerprint covers wherever they stand. */
  anchors?(): readonly Anchor[];
  /** The contracts that it may run. A task without them has no trace. */
  readonly sources?: SourceFinder;
  /** Set where the same inputs may give another result next time. */
  readonly isRandom?: boolean;
  /** Whether `run` has read files that no fingerprint covers, so that its result is not kept. */
  hasReadFiles?(): boolean;
  /** Throws an InputError for any fault that can be found before proving begins. */
  check?(): void;
  run(settings: ProofSettings, outcomeOf: (need: Task) => Outcome): Outcome;
}

/**
 * Throws for a fault in the input. An unclear name comes up again when the task runs, and
 * costs only its result.
 */
export function checkTask(task: Task): void {
  try {
    withOwnHashes(() => task.check?.());
  } catch (error) {
    if (!(error instanceof UnclearNameError)) throw error;
  }
}

/** The task, or if its spec is at fault, one that only says so. */
export function unlessFaulty(heading: Omit<Heading, 'claims'>, build: () => Task): Task {
  try {
    return build();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const raise = (): never => {
      throw error;
    };
    return { ...heading, claims: [], check: raise, run: raise };
  }
}

/** A fault of kact's own costs one result, and can only make it `unknown`. */
export function attemptTask(
  task: Task,
  settings: Omit<ProofSettings, 'tables'> &
    Pick<JobOptions, 'exports'> & { readonly tracer?: Tracer },
  resultOf: (need: Task) => Result,
): Attempt {
  const [started, lostQueries, overruns] = [performance.now(), z3.lostQueries, Budget.overruns];
  const seconds = (): number => (performance.now() - started) / 1000;
  const worked = workMeter();
  z3.forget();
  try {
    const { tracer } = settings;
    const run = (): readonly [Outcome, Attempt['trace']] => {
      renumberPlaceholders();
      const own = { ...settings, tables: TABLES, observer: tracer?.observer };
      const found = task.run(own, (need) => recalled(resultOf(need)));
      return [found, tracer?.traceOf(found, task.kind !== 'test')];
    };
    const [found, trace] = withSlotGuesser(task.sources?.guessSlot, () => withOwnHashes(run));
    let outcome = reported(found);
    const { counterexample } = outcome;
    if (settings.exports && counterexample && task.sources && task.kind !== 'equivalence')
      outcome = {
        ...outcome,
        foundryTest: withOwnHashes(() => foundryTestOf(task.name, counterexample, task.sources!)),
      };
    const isOpen = outcome.verdict === 'unknown' || outcome.verdict === 'bounded';
    // A lemma or a side goal may have used up its budget in an earlier task.
    const wasHurried = (): boolean =>
      Budget.overruns > overruns ||
      z3.lostQueries > lostQueries ||
      JSON.stringify(outcome).includes(new TimeoutError().message);
    return {
      result: resultFrom(task, outcome, seconds(), worked()),
      isLasting: !(isOpen && wasHurried()) && !task.hasReadFiles?.(),
      trace,
    };
  } catch (error) {
    if (error instanceof UnclearNameError) return giveUp(task, error.summary(), seconds());
    if (error instanceof InputError) throw error;
    return giveUp(
      task,
      `internal error: ${error instanceof Error ? (host.isDebugging ? error.stack : error.message) : String(error)}`,
      seconds(),
    );
  }
}

/** Runs a task and those that it needs on this thread, with no cache and no hard stop. */
export function runTask(
  task: Task,
  settings: Parameters<typeof attemptTask>[1],
  results = new Map<Task, Result>(),
): Result {
  if (!results.has(task)) {
    checkTask(task);
    for (const need of task.needs ?? []) runTask(need, settings, results);
    results.set(task, attemptTask(task, settings, (need) => results.get(need)!).result);
  }
  return results.get(task)!;
}
