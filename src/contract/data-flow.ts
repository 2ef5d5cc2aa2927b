// The steps of a run that a value was computed from: its backward slice.
import { getOrCompute } from '../base/maps.ts';
import type { TracedMessage, TraceStep } from '../kernel/proof/index.ts';

const [DUP1, SWAP1, LOG0] = [0x80, 0x90, 0xa0];
const MAX_HASHED_WORDS = 16n;

const GIVES_NOTHING = /^(POP|JUMP|LOG|RETURN$|REVERT|STOP|SELFDESTRUCT)|STORE|COPY/;
const STORES = /^(MSTORE|SSTORE)$/;
/** Only the second operand is a value. The first says where it goes. */
const TAKES_A_VALUE = /^(JUMPI|[MST]STORE)/;

/** Where the values lie whose making has not been passed yet, going backwards through a message. */
interface Wanted {
  /** Counted from the bottom. */
  readonly stack: Set<number>;
  readonly memory: Set<bigint>;
  /** Of the stack after the step in hand. */
  height: number;
}

/** Follows an item through a `DUP` or a `SWAP`, and tells whether the step is one. */
function undoShuffle({ code, pc, height }: TraceStep, { stack }: Wanted): boolean {
  const opcode = code.opcodes[pc];
  if (!(opcode >= DUP1 && opcode < LOG0)) return false;
  const top = height - 1;
  if (opcode < SWAP1) {
    const wasWanted = stack.delete(height);
    if (wasWanted) stack.add(top - (opcode - DUP1));
    return true;
  }
  const deep = top - 1 - (opcode - SWAP1);
  const [wantsTop, wantsDeep] = [stack.delete(top), stack.delete(deep)];
  if (wantsTop) stack.add(deep);
  if (wantsDeep) stack.add(top);
  return true;
}

/**
 * The steps that the operands of a step come from, the latest first. Values are followed through the
 * stack, whole words of memory and storage, and not into the keys that they were read at.
 */
export function* sourcesOf(trace: readonly TraceStep[], index: number): Generator<number> {
  const byMessage = new Map<TracedMessage, Wanted>();
  const slots = new Set<bigint>();
  const wantInputs = (
    { rule, operands, height }: TraceStep,
    wanted: Wanted,
    lowest: number,
  ): void => {
    const [place, length] = operands;
    if (TAKES_A_VALUE.test(rule)) wanted.stack.add(height - 2);
    else if (rule === 'SLOAD') slots.add(place);
    else if (rule === 'MLOAD') wanted.memory.add(place);
    else if (rule === 'KECCAK256')
      for (let word = 0n; 32n * word < length && word < MAX_HASHED_WORDS; word++)
        wanted.memory.add(place + 32n * word);
    else for (let item = lowest; item < height; item++) wanted.stack.add(item);
  };
  for (let at = index; at >= 0; at--) {
    const step = trace[at];
    const { rule, operands, height, message } = step;
    const wanted = getOrCompute(byMessage, message, () => ({
      stack: new Set<number>(),
      memory: new Set<bigint>(),
      height: (trace.at(at + 1)?.message === message ? trace[at + 1] : step).height,
    }));
    const result = wanted.height - 1;
    wanted.height = height;
    if (undoShuffle(step, wanted)) continue;
    const isSource = STORES.test(rule)
      ? (rule === 'MSTORE' ? wanted.memory : slots).delete(operands[0])
      : !GIVES_NOTHING.test(rule) && wanted.stack.delete(result);
    if (isSource || at === index) wantInputs(step, wanted, result);
    if (isSource) yield at;
  }
}
