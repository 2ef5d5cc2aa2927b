// Which loops get an invariant. Each is unrolled until it shows that it may go on for long, and
// then the exploration starts again and proves it by induction from its first round.
import type { Machine } from '../../kernel/evm/index.ts';
import {
  type CodeLoop,
  type Conjecture,
  type LoopSetting,
  mayBeCopyLoop,
  Restart,
  type Round,
} from '../../kernel/proof/index.ts';
import { hasSplitAt, siteAt } from '../../kernel/proof/loops.ts';
import { isNode } from '../../kernel/term/index.ts';
import { goesOnFor } from './bounds.ts';
import { conjectureOf } from './inference.ts';

/** A loop that the conditions keep this short is unrolled, which leaves plainer terms. */
const FEW_ROUNDS = 32;
/** Any two keys of a store may be one, and the cases of a sum over all keys multiply. */
const FEW_KEYS = 4;
const SSTORE = 0x55;

export class LongLoops {
  /** By the sites of the tests of the loops that have been met. */
  private readonly kinds = new Map<string, 'short so far' | 'long' | 'irregular'>();

  private readonly markAsLong = (site: string): void => {
    if (this.kinds.get(site) !== 'short so far') return;
    this.kinds.set(site, 'long');
    throw new Restart();
  };

  /** Where reverts do not count, even a short loop is seldom worth its paths. */
  noteRound(round: Round, dropsReverts: boolean): void {
    if (this.kinds.get(round.site) !== 'short so far' || round.earlier.count > 1) return;
    if (dropsReverts || goesOnFor(round, FEW_ROUNDS)?.kind !== 'unsat') this.markAsLong(round.site);
  }

  conjecture(loop: CodeLoop, entry: Machine, setting: LoopSetting): Conjecture | undefined {
    const { code, stack } = entry.frame!;
    const sites = loop.tests.map(({ pc, rise }) => siteAt(code, pc, stack.length + rise));
    for (const site of sites) if (!this.kinds.has(site)) this.kinds.set(site, 'short so far');
    if (!sites.some((site) => this.kinds.get(site) === 'long')) {
      const writesAtManyKeys =
        setting.observe !== undefined &&
        loop.opcodes.includes(SSTORE) &&
        entry.account.storage.writtenKeys().filter(isNode).length > FEW_KEYS;
      if (writesAtManyKeys) sites.forEach(this.markAsLong);
      return undefined;
    }
    // A copy has an exact form, which is tried at the loop's test.
    if (mayBeCopyLoop(loop) && !hasSplitAt(loop, entry)) return undefined;
    const conjecture = conjectureOf(loop, entry, setting, this.markAsLong);
    if (conjecture === 'irregular') for (const site of sites) this.kinds.set(site, conjecture);
    return typeof conjecture === 'object' ? conjecture : undefined;
  }
}
