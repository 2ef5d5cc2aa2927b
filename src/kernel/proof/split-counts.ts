// Where an exploration's paths come from, to be told if its time runs out.
import { getOrCompute } from '../../base/maps.ts';
import type { OpenGoal } from '../../base/result.ts';
import { locate, type Location } from '../../base/span.ts';
import type { Code, Frame } from '../evm/index.ts';
import type { Claim } from './claim.ts';

/** A branch that splits less often than this is not what took the time. */
const MANY_SPLITS = 8;

export class SplitCounts {
  private readonly bySite = new Map<string, { count: number; code: Code; pc: number }>();

  constructor(private readonly claim: Claim) {}

  count(site: string, { code, pc }: Frame): void {
    getOrCompute(this.bySite, site, () => ({ count: 0, code, pc })).count++;
  }

  /** Blames the branch that has split most often, or else the place where the run has got to. */
  interrupted(reason: string, here: Location | undefined): OpenGoal {
    const busiest = [...this.bySite.values()].sort((a, b) => b.count - a.count).at(0);
    if (!busiest || busiest.count < MANY_SPLITS)
      return {
        reason: `${reason} on a few slow paths`,
        source: here,
        advice:
          'Prove a part of the code on its own and name it under `calls`, or raise --timeout.',
      };
    const span = this.claim.sourceAt?.(busiest.code, busiest.pc);
    return {
      reason: `${reason} on too many paths: one branch has split them ${busiest.count} times`,
      source: span ? locate(span) : here,
      advice:
        'Settle that branch with a condition, give its loop an invariant, or raise --timeout.',
    };
  }
}
