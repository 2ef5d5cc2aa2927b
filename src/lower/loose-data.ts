// How a run forgets what its calldata and memory hold. Few claims depend on that, and reads at
// unknown offsets are most of a run's cost.
import { type EffectChange, withEffects } from '../../rewrite-rules/evm/row.ts';
import { staticWords } from '../contract/abi-encoding.ts';
import type { AbiFunction } from '../contract/contract.ts';
import {
  Bytes,
  type Effect,
  extend,
  type Extension,
  type Machine,
  PROVED,
  type Semantics,
  SENDS_MESSAGES,
  unknownSource,
} from '../kernel/evm/index.ts';
import {
  type CodeLoop,
  inductionBy,
  type LoopGuesses,
  summarisedLoops,
} from '../kernel/proof/index.ts';
import { apply, type Int, isConstant, le, variable, WORDS } from '../kernel/term/index.ts';

type Changes = Readonly<Record<string, EffectChange>>;

/** Gas is below 2^64, and the price of memory grows with its square. */
const MOST_MEMORY = 1n << 42n;

const writingAnything = (offset: Int, length: Int, { openValues }: Machine): Effect => ({
  writes: [offset, Bytes.window(unknownSource(`#forgotten${openValues}`), 0n, length)],
  opensValue: true,
});

/** Each word of calldata at an unknown offset is any word, however words overlap. */
export const looseCalldata = (label: string): Changes => ({
  CALLDATALOAD: (load) => (operands, machine) => {
    const [offset] = operands;
    const isExact = isConstant(offset) || machine.frame!.parent !== undefined;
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
const LOOSE_MEMORY: Changes = {
  ...Object.fromEntries(WRITERS.map((name) => [name, forgettingMemory])),
  MLOAD: (load) => (operands, machine) =>
    isKept(operands[0], 32n, machine) ? load(operands, machine) : anyWord(machine),
  KECCAK256: (hash) => (operands, machine) =>
    isKept(operands[0], operands[1], machine) ? hash(operands, machine) : anyWord(machine),
};

/**
 * The outermost frame never fails for the size of its memory, and does not know that size. This
 * only adds runs, if those that fail do not count. It spares a split at each forgotten pointer.
 */
function withEndlessMemory(semantics: Semantics): Semantics {
  const opcodes = semantics.opcodes.flatMap((row) => {
    if (!row || !('touches' in row) || !row.touches) return [];
    const { touches } = row;
    const unlessOutermost: typeof touches = (operands, frame) =>
      frame.parent ? touches(operands, frame) : [];
    return [{ ...row, touches: unlessOutermost }];
  });
  return withEffects(extend(semantics, { opcodes }), {
    MSIZE: (size) => (operands, machine) =>
      machine.frame!.parent ? size(operands, machine) : anyWord(machine),
  });
}

const [MSTORE, SLOAD, SSTORE, TLOAD, TSTORE] = [0x52, 0x54, 0x55, 0x5c, 0x5d];
const USES_STATE = [SLOAD, SSTORE, TLOAD, TSTORE, ...SENDS_MESSAGES];

const onlyMovesData = ({ opcodes }: CodeLoop): boolean =>
  opcodes.includes(MSTORE) && !opcodes.some((opcode) => USES_STATE.includes(opcode));

/** The loops of encoders and decoders need no invariant. Nothing shows that they end. */
const forgettingDataLoops = (guesses: LoopGuesses): Extension =>
  summarisedLoops((loop) =>
    onlyMovesData(loop)
      ? (entry) => (entry.frame!.parent ? undefined : inductionBy({}, guesses.of(loop), entry))
      : undefined,
  );

/** The items of such an array lie at offsets that are themselves read from the calldata. */
export const takesNestedArray = ({ inputs }: AbiFunction): boolean =>
  inputs.some(({ type }) => type.kind === 'array' && staticWords(type.element) === undefined);

export interface LooseRules {
  readonly semantics: Semantics;
  readonly shortcuts: readonly Extension[];
}

/** With `guesses`, which are for its loops, the runs that fail must not count. */
export function withLooseMemory(exact: Semantics, guesses?: LoopGuesses): LooseRules {
  const semantics = withEffects(exact, LOOSE_MEMORY);
  return guesses
    ? { semantics: withEndlessMemory(semantics), shortcuts: [forgettingDataLoops(guesses)] }
    : { semantics, shortcuts: [] };
}
