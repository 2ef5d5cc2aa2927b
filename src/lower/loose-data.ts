// How a run forgets what its calldata and memory hold. Few claims depend on that, and reads at
// unknown offsets are most of a run's cost.
import type { EffectChange } from '../../rewrite-rules/evm/row.ts';
import { Bytes, type Effect, type Machine, PROVED, unknownSource } from '../kernel/evm/index.ts';
import { apply, type Int, isConstant, le, variable, WORDS } from '../kernel/term/index.ts';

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

/** Solidity hashes the keys of a mapping here, just after it has written them. */
const SCRATCH_END = 64n;
const ALL_MEMORY = 1n << 257n;
const WRITERS = [
  'MSTORE',
  'MSTORE8',
  'MCOPY',
  'CALLDATACOPY',
  'CODECOPY',
  'EXTCODECOPY',
  'RETURNDATACOPY',
];

const isKept = (offset: Int, length: Int, { frame }: Machine): boolean =>
  frame!.parent !== undefined ||
  (isConstant(offset) && isConstant(length) && offset + length <= SCRATCH_END);

const forgettingMemory: EffectChange = (write) => (operands, machine) => {
  const effect = write(operands, machine);
  const { stores, writes, ...others } = effect;
  const offset = (stores ?? writes)?.[0];
  if (offset === undefined || isKept(offset, writes?.[1].length ?? 32n, machine)) return effect;
  return { ...others, ...writingAnything(0n, ALL_MEMORY, machine) };
};

const anyWord = ({ openValues }: Machine): Effect => ({
  gives: variable(`#forgottenWord${openValues}`, WORDS),
  opensValue: true,
});

/** In the outermost frame, any write outside the scratch space leaves all memory unknown. */
export const LOOSE_MEMORY: Changes = {
  ...Object.fromEntries(WRITERS.map((name) => [name, forgettingMemory])),
  MLOAD: (load) => (operands, machine) =>
    isKept(operands[0], 32n, machine) ? load(operands, machine) : anyWord(machine),
  KECCAK256: (hash) => (operands, machine) =>
    isKept(operands[0], operands[1], machine) ? hash(operands, machine) : anyWord(machine),
};
