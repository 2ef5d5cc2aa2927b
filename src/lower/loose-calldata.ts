// How a run forgets what its calldata holds. Few claims depend on that, and reads at unknown offsets
// are most of a run's cost.
import type { EffectChange } from '../../rewrite-rules/evm/row.ts';
import { Bytes, type Effect, type Machine, PROVED, unknownSource } from '../kernel/evm/index.ts';
import { apply, type Int, le, WORDS } from '../kernel/term/index.ts';

type Changes = Readonly<Record<string, EffectChange>>;

/** Gas is below 2^64, and the price of memory grows with its square. */
const MOST_MEMORY = 1n << 42n;

const writingAnything = (offset: Int, length: Int, { openValues }: Machine): Effect => ({
  writes: [offset, Bytes.window(unknownSource(`#forgotten${openValues}`), 0n, length)],
  opensValue: true,
});

/** Past the selector, each word of calldata is any word, however words overlap. */
export const looseCalldata = (label: string): Changes => ({
  CALLDATALOAD: (load) => (operands, machine) => {
    const [offset] = operands;
    const isExact = offset === 0n || machine.frame!.parent !== undefined;
    return isExact
      ? load(operands, machine)
      : { gives: apply({ name: `#calldataWord of ${label}`, range: WORDS }, [offset]) };
  },
  CALLDATACOPY: (copy) => (operands, machine) => {
    const [to, from, length] = operands;
    machine.path.assume(le(length, MOST_MEMORY), PROVED.protocol);
    return from === 0n ? copy(operands, machine) : writingAnything(to, length, machine);
  },
});
