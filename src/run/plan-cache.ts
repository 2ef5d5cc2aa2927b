// The plan of a job's last run holds for as long as every answer that went into it is the same.
import { host } from '#host';
import { cacheKey } from '../base/cache.ts';
import { askAgain, type Observations, probeOf } from '../base/disk.ts';
import { buildId } from './build-id.ts';
import type { Job, Plan, Snapshot } from './plan.ts';

interface StoredPlan {
  readonly plan: Plan;
  /** In the order in which they were asked, so that a file's size is known before it is read. */
  readonly digests: readonly (readonly [question: string, digest: string])[];
}

const isKept = ({ options }: Job): boolean =>
  options.cache !== false && options.overlay === undefined;
/** Notices name files as they are seen from the current folder. */
const keyOf = (job: Job): string =>
  cacheKey(buildId(), host.paths.resolve(), host.cache.folder(), JSON.stringify(job));
const digestOf = (answer: unknown): string =>
  typeof answer === 'string' && answer.length > 64 ? cacheKey(answer) : JSON.stringify([answer]);

/**
 * The plan if it still holds, with its `observations` filled in, and otherwise what a new one can
 * take from it.
 */
export function findPlan(
  job: Job,
  observations: Observations,
): { plan?: Plan } & Pick<Snapshot, 'checked'> {
  const stored = isKept(job) ? host.cache.read<StoredPlan>('plans', keyOf(job)) : undefined;
  const isFresh = stored?.digests.every(
    ([question, digest]) =>
      digestOf(observations.set(question, askAgain(question)).get(question)) === digest,
  );
  if (stored && isFresh) return { plan: stored.plan };
  observations.clear();
  return { checked: new Set(stored?.plan.entries.map(({ fingerprint }) => fingerprint)) };
}

export function keepPlan({ job, observations }: Snapshot, plan: Plan): void {
  if (!isKept(job)) return;
  const digests = [...observations]
    .filter(([question]) => probeOf(question))
    .map(([question, answer]) => [question, digestOf(answer)] as const);
  host.cache.write('plans', keyOf(job), { plan, digests } satisfies StoredPlan);
}
