// A proof lets any inner message starve. A replay needs the amount of gas, or the depth, at which
// one really does.
import {
  type Call,
  type Creation,
  type Machine,
  run,
  type Status,
  step,
} from '../kernel/evm/index.ts';
import type { Scarcity } from '../kernel/proof/claim.ts';
import type { Ration } from '../kernel/proof/replay.ts';

const MAX_DEPTH = 1024n;
const MAX_NESTING = 4n;
const MOST_GAS = 1n << 32n;
const MAX_MESSAGES = 12;
const MAX_STEPS = 200_000;
/** For code that compares `gasleft()` with a round number. */
const ROUND_AMOUNTS = [
  30_000_000n,
  3_000_000n,
  999_000n,
  499_000n,
  199_000n,
  99_000n,
  49_000n,
  29_000n,
  9_000n,
  2_300n,
];

/** How the inner messages end, in the order in which they return. */
function innerStatuses(start: Machine, gas: bigint): Status[] {
  const machine: Machine = Object.assign(start.clone(start.path), {
    task: { ...(start.task as Call | Creation), gas },
  });
  const isReturning = (): boolean => machine.task?.kind === 'return' && machine.frame !== undefined;
  const statuses: Status[] = [];
  for (let stepsLeft = MAX_STEPS; statuses.length < MAX_MESSAGES; step(machine)) {
    stepsLeft -= run(machine, stepsLeft, isReturning);
    if (machine.task?.kind !== 'return' || !machine.frame) break;
    statuses.push(machine.task.status);
  }
  return statuses;
}

/** The largest amount that is not enough. It leaves the caller the most with which to go on. */
function mostThatFails(isEnough: (gas: bigint) => boolean): bigint {
  let [tooLittle, enough] = [0n, MOST_GAS];
  while (enough - tooLittle > 1n) {
    const middle = (tooLittle + enough) / 2n;
    if (isEnough(middle)) enough = middle;
    else tooLittle = middle;
  }
  return tooLittle;
}

/** The rations worth trying for a machine that is about to take its first step on constants. */
export function* rationsFor(start: Machine, { gas, depth }: Scarcity): Generator<Ration> {
  if (gas) {
    for (const [i, status] of innerStatuses(start, MOST_GAS).entries())
      yield { gas: mostThatFails((amount) => innerStatuses(start, amount)[i] === status) };
    for (const amount of [
      start.path.constantOf(start.environment.gasLimit, 'gas'),
      ...ROUND_AMOUNTS,
    ])
      yield { gas: amount };
  }
  if (depth)
    for (let nesting = 0n; nesting < MAX_NESTING; nesting++) yield { depth: MAX_DEPTH - nesting };
}
