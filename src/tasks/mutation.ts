// Tries each mutant against the specs that are proved of the real code.
import { host } from '#host';
import { cacheKey } from '../base/cache.ts';
import { DEFAULT_TIMEOUT } from '../base/defaults.ts';
import { InputError } from '../base/input-error.ts';
import { holds, type MutantReport, type Result } from '../base/result.ts';
import { locate, textOf } from '../base/span.ts';
import type { JobKind, JobOptions, Plan, Snapshot } from '../run/plan.ts';
import { defaultJobs, defaultMemory, Pool, type PoolOptions } from '../run/pool.ts';
import { Schedule } from '../run/schedule.ts';
import { isInShard, load, type Shard } from '../run/suite.ts';
import { mutatedText } from '../tools/mutate/mutants.ts';
import { subjectAt, type Target, targetsOf } from './mutation-targets.ts';

const { relative } = host.paths;

export interface MutationOptions extends Omit<JobOptions, 'overlay'>, PoolOptions {
  readonly timeout?: number;
  readonly shard?: Shard;
  /** Tries only this many, which `seed` picks. */
  readonly limit?: number;
  readonly seed?: number;
  /** Hears of each mutant as soon as its fate is known. */
  readonly onMutant?: (mutant: MutantReport) => void;
  readonly onProgress?: (done: number, total: number) => void;
}

/**
 * Without a limit of the user's, a proof of a mutant may take this many times the work of the
 * hardest of the real code.
 */
const PATIENCE = 10;
const LEAST_WORK = 15;
/**
 * Up to this many mutants of one function are tried in turn, and learn from each other which specs
 * to try first. Batches run in any order, so a fate does not depend on `--jobs`.
 */
const BATCH_SIZE = 8;

function sampled(
  targets: readonly Target[],
  root: string,
  { limit = Infinity, seed = 0, shard }: MutationOptions,
): Target[] {
  const lotOf = ({ mutant: { span, replacement } }: Target): string =>
    cacheKey(`${seed} ${span.start} ${span.end}`, relative(root, span.file.path), replacement);
  const drawn = targets
    .map((target) => ({ target, lot: lotOf(target) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1))
    .slice(0, limit);
  const chosen = new Set(drawn.map(({ target }) => target));
  return targets
    .filter((target) => chosen.has(target))
    .filter((_, position) => isInShard(position, shard));
}

function batchesOf(targets: readonly Target[]): [position: number, target: Target][][] {
  const batches: [number, Target][][] = [];
  for (const [position, target] of targets.entries()) {
    const last = batches.at(-1);
    if (last?.[0][1].specs === target.specs && last.length < BATCH_SIZE)
      last.push([position, target]);
    else batches.push([[position, target]]);
  }
  return batches;
}

/** The trial of one batch. */
class Trial {
  /** How many of its mutants each spec has caught. */
  private readonly catches = new Map<string, number>();

  constructor(
    private readonly path: string,
    private readonly options: JobOptions,
    private readonly baseline: {
      readonly results: readonly Result[];
      readonly code: string;
      readonly isComparable: boolean;
      readonly timeout: number;
    },
  ) {}

  /** The indices of the proved specs, the likeliest to catch it first. */
  private order({ specs }: Target): number[] {
    const { results } = this.baseline;
    const promise = ({ name }: Result): number =>
      (this.catches.get(name) ?? 0) + Number(specs.has(name));
    return [...results.keys()]
      .filter((i) => holds(results[i]))
      .sort(
        (a, b) => promise(results[b]) - promise(results[a]) || results[a].work - results[b].work,
      );
  }

  private async planned(
    kind: JobKind,
    mutant: Target['mutant'],
    pool: Pool,
  ): Promise<{ snapshot: Snapshot; plan: Plan | InputError }> {
    const overlay = new Map([[mutant.span.file.path, mutatedText(mutant)]]);
    const snapshot: Snapshot = {
      id: crypto.randomUUID(),
      job: { kind, path: this.path, options: { ...this.options, overlay, mends: false } },
      observations: new Map(),
    };
    const plan = await pool
      .plan(snapshot)
      .catch((error: unknown) =>
        error instanceof InputError ? error : Promise.reject(error as Error),
      );
    return { snapshot, plan };
  }

  /** Whether each contract that it changes is proved to behave as before, so that no spec can catch it. */
  private async changesNothing({ mutant }: Target, pool: Pool): Promise<boolean> {
    const { snapshot, plan } = await this.planned('mutant', mutant, pool);
    if (plan instanceof InputError) return false;
    const schedule = new Schedule(snapshot, plan, pool, this.baseline);
    for (const index of plan.entries.keys()) {
      const { verdict } = await schedule.resultAt(index);
      if (verdict !== 'proved') return false;
    }
    return true;
  }

  async fateOf(
    target: Target,
    pool: Pool,
  ): Promise<Pick<MutantReport, 'fate' | 'spec' | 'reason' | 'counterexample'>> {
    const { mutant, specs } = target;
    const { snapshot, plan } = await this.planned('specs', mutant, pool);
    if (plan instanceof InputError) return { fate: 'invalid', reason: plan.message };
    if (plan.code === this.baseline.code) return { fate: 'same code' };
    const schedule = new Schedule(snapshot, plan, pool, this.baseline);
    let open: Result | undefined;
    // Another spec may still refute it, but a mutant that stalls one proof tends to stall them all.
    let workLeft = (this.options.workLimit ?? this.baseline.timeout) / 2;
    for (const index of this.order(target)) {
      if (open && (!specs.has(plan.entries[index].name) || workLeft < 0)) break;
      const result = await schedule.resultAt(index);
      if (result.verdict === 'refuted' || result.verdict === 'vacuous') {
        this.catches.set(result.name, (this.catches.get(result.name) ?? 0) + 1);
        return { fate: 'caught', spec: result.name, counterexample: result.counterexample };
      }
      const reachedTimeout = result.time >= this.baseline.timeout;
      if (open) workLeft -= reachedTimeout ? Infinity : result.work;
      else if (!holds(result)) open = result;
    }
    const isEquivalent = this.baseline.isComparable && (await this.changesNothing(target, pool));
    if (isEquivalent) return { fate: 'equivalent' };
    return open ? { fate: 'undecided', spec: open.name, reason: open.reason } : { fate: 'missed' };
  }
}

function reportOf({
  mutant: { span, replacement, operator, contractName, functionName },
}: Target): Omit<MutantReport, 'fate'> {
  return {
    location: locate(span),
    original: textOf(span),
    replacement,
    operator,
    within: contractName ? `${contractName}.${functionName}` : functionName,
  };
}

/** The results for the real code of one project, and the fate of each mutant. */
export async function mutate(
  path: string,
  options: MutationOptions,
): Promise<{ results: Result[]; mutants: MutantReport[] }> {
  const {
    timeout,
    shard: _shard,
    limit: _limit,
    seed: _seed,
    onMutant,
    onProgress,
    onNotice,
    memory = defaultMemory(),
    jobs = defaultJobs(memory),
    ...job
  } = options;
  const subject = await subjectAt(path, { ...job, notify: onNotice });
  const results = await (await load(path, { ...job, jobs, memory })).prove({ timeout });
  const proved = results.filter(holds);
  const names = new Set(proved.map(({ name }) => name));
  const targets = sampled(
    targetsOf(subject, (name) => names.has(name)),
    subject.root,
    options,
  );
  const patience = Math.max(LEAST_WORK, ...proved.map(({ work }) => PATIENCE * work));
  const workLimit = timeout === undefined && patience < DEFAULT_TIMEOUT ? patience : undefined;
  const baseline = {
    results,
    code: subject.code,
    isComparable: subject.isComparable,
    timeout: timeout ?? DEFAULT_TIMEOUT,
  };
  const batches = batchesOf(targets);

  const mutants: MutantReport[] = [];
  const pools = Array.from(
    { length: Math.min(jobs, batches.length) },
    () => new Pool({ jobs: 1, memory: Math.ceil(memory / jobs) }),
  );
  const queue = batches.values();
  let [done, isOver] = [0, false];
  try {
    await Promise.all(
      pools.map(async (pool) => {
        for (const batch of queue) {
          const trial = new Trial(path, { ...job, workLimit }, baseline);
          for (const [position, target] of batch) {
            if (isOver) return;
            mutants[position] = { ...(await trial.fateOf(target, pool)), ...reportOf(target) };
            onMutant?.(mutants[position]);
            onProgress?.(++done, targets.length);
          }
        }
      }),
    );
  } finally {
    isOver = true;
    for (const pool of pools) pool.close();
  }
  return { results, mutants };
}
