// Where the two cases of a branch meet again. Paths are merged there, but only in code whose paths
// multiply.
import { groupBy } from '../base/maps.ts';
import { ConcretePath, type Frame, type Machine, step } from '../kernel/evm/index.ts';
import type { Join } from '../kernel/proof/merge.ts';
import { isConstant, type Model } from '../kernel/term/index.ts';

/**
 * A merged path has larger terms, which pays only once a branch has multiplied the paths this
 * often.
 */
const SPLITS_BEFORE_MERGING = 16;
const MAX_PROBE_STEPS = 4000;

export interface Place extends Omit<Join, 'message'> {
  /** For each item of the stack, itself if it may be a return address. */
  readonly targets: readonly (bigint | undefined)[];
}

const keyOf = ({ pc, height }: Omit<Join, 'message'>): string => `${pc} ${height}`;

/** Two cases that pass through one function, called from different lines, have not met yet. */
const returnAlike = (a: Place, b: Place): boolean =>
  a.targets.every((target, i) => target === undefined || (b.targets[i] ?? target) === target);

export function placeOf({ pc, stack, code }: Frame): Place {
  const targets = stack.map((item) =>
    isConstant(item) && item < code.knownEnd && code.isJumpTarget(item) ? item : undefined,
  );
  return { pc, height: stack.length, targets };
}

export function firstSharedPlace(
  one: readonly Place[],
  other: readonly Place[],
): Omit<Join, 'message'> | undefined {
  const passed = groupBy(one, keyOf);
  const shared = other.find((place) =>
    passed.get(keyOf(place))?.some((twin) => returnAlike(twin, place)),
  );
  return shared && { pc: shared.pc, height: shared.height };
}

/**
 * The places that a real run passes in this frame, until it comes back to where it is now: the
 * cases of a loop's test share none.
 */
function placesAhead(machine: Machine, model: Model): Place[] {
  const probe = machine.clone(new ConcretePath(model));
  const { message } = probe.frame!;
  const [start, places] = [keyOf(placeOf(probe.frame!)), [] as Place[]];
  try {
    for (let steps = 0; steps < MAX_PROBE_STEPS && !probe.outcome; steps++) {
      step(probe);
      if (probe.frame?.message !== message || probe.task) continue;
      const here = placeOf(probe.frame!);
      if (keyOf(here) === start) break;
      places.push(here);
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
      const shared = firstSharedPlace(placesAhead(machine, first), placesAhead(machine, second));
      if (shared) this.found.set(site, shared);
    }
    const join = this.found.get(site);
    return join && { ...join, message: machine.frame!.message };
  }
}
