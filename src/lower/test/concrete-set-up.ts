// The constructor and `setUp` on constants, run once for the witnesses of all tests of a contract.
import { stateOf } from '../../../rewrite-rules/cheatcodes/index.ts';
import { calldataOf } from '../../../rewrite-rules/cheatcodes/inputs.ts';
import { ConcretePath, InfeasiblePath, type Machine, run, Stuck } from '../../kernel/evm/index.ts';
import { LimitError, Model } from '../../kernel/term/index.ts';
import { endingOf } from './ending.ts';
import type { Suite } from './suite.ts';

const MAX_STEPS = 20_000_000;

/** Nothing if it does not pass, or takes a value from outside, so that a model has a say in it. */
export function concreteSetUp(suite: Suite): Machine | undefined {
  const { setUp, settings } = suite;
  const isFixed = [settings.timestamp, settings.number].every((value) => typeof value === 'bigint');
  if (!isFixed || setUp?.inputs.length) return undefined;
  const path = new ConcretePath(new Model(new Map()));
  const passes = (machine: Machine): boolean => {
    run(machine, MAX_STEPS);
    const { madeUp, arbitraryStorages } = stateOf(machine);
    const isClosed = madeUp.length + arbitraryStorages.length === 0;
    return machine.outcome !== undefined && isClosed && endingOf(machine, path).kind === 'passes';
  };
  try {
    const deployed = suite.deployment(path, { failuresRevert: settings.followsForge });
    if (!passes(deployed)) return undefined;
    if (!setUp) return deployed;
    const [data, caller] = [calldataOf(setUp, [], path), suite.setUpCaller];
    const end = suite.call(deployed, data, path, { phase: 'setUp' }, { caller });
    return passes(end) ? end : undefined;
  } catch (error) {
    if (error instanceof InfeasiblePath || error instanceof Stuck || error instanceof LimitError)
      return undefined;
    throw error;
  }
}
