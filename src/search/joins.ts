// Where the two cases of a branch meet again. Paths are merged there, but only in code whose paths
// multiply.
import { ConcretePath, type Machine, step } from '../kernel/evm/index.ts';
import type { Join } from '../kernel/proof/merge.ts';
import type { Model } from '../kernel/term/index.ts';

/**
 * A merged path has larger terms, which pays only once a branch has multiplied the paths this
 * often.
 */
const SPLITS_BEFORE_MERGING = 16;
const MAX_PROBE_STEPS = 4000;

/**
 * The places that a real run passes in this frame, until it comes back to where it is now: the
 * cases of a loop's test share none.
 */
function placesAhead(machine: Machine, model: Model): string[] {
  const probe = machine.clone(new ConcretePath(model));
  const { message } = probe.frame!;
  const place = (): string => `${probe.frame!.pc} ${probe.frame!.stack.length}`;
  const [start, places] = [place(), [] as string[]];
  try {
    for (let steps = 0; steps < MAX_PROBE_STEPS && !probe.outcome; steps++) {
      step(probe);
      if (probe.frame?.message !== message || probe.task) continue;
      if (place() === start) break;
      places.push(place());
    }
  } catch {
    // The probe only advises; merging anywhere, or nowhere, is sound.
  }
  return places;
}

export class JoinFinder {
  private readonly splits = new Map<string, number>();
  private readonly found = new Map<string, Omit<Join, 'message'>>();

  /** An eager finder merges at every branch. */
  constructor(private readonly isEager: boolean) {}

  /**
   * Where to merge the cases of a split at `site`, if that seems worth it. The models take one case
   * each.
   */
  joinAfter(
    site: string,
    machine: Machine,
    models: readonly (Model | undefined)[],
  ): Join | undefined {
    const count = (this.splits.get(site) ?? 0) + 1;
    this.splits.set(site, count);
    const least = this.isEager ? 1 : SPLITS_BEFORE_MERGING;
    const [first, second] = models;
    if (
      !this.found.has(site) &&
      count >= least &&
      Number.isInteger(Math.log2(count)) &&
      first &&
      second
    ) {
      const [one, other] = [placesAhead(machine, first), placesAhead(machine, second)];
      const passed = new Set(one);
      const shared = other.find((place) => passed.has(place));
      const [pc, height] = shared?.split(' ').map(Number) ?? [];
      if (shared) this.found.set(site, { pc, height });
    }
    const join = this.found.get(site);
    return join && { ...join, message: machine.frame!.message };
  }
}
