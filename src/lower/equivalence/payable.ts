// Both runs get enough gas, so those whose memory no gas can pay for are left out. They say nothing about the code.
import {
  type Extension,
  InfeasiblePath,
  type Machine,
  type Memory,
  type Path,
  STANDING,
} from '../../kernel/evm/index.ts';
import { loopsIn } from '../../kernel/proof/index.ts';
import { type Bool, le, not } from '../../kernel/term/index.ts';

const LAST_MEMORY = 'last memory';
/** More words than this cost more than 2^64 gas. */
const PAYABLE_WORDS = 1n << 37n;

const isPayable = (memory: Memory): Bool => le(memory.clone().size(), PAYABLE_WORDS);

export const loopHeadsIn: Extension['stopsIn'] = ({ opcodes }, tables) =>
  new Set(loopsIn(opcodes, tables).map(({ head }) => head));

/** Ends a loop that has filled too much, as in copying an endless string, and notes the memory that a run ends with. */
export const payableMemory: Extension = {
  stopsIn: loopHeadsIn,
  arrive: [
    {
      name: 'loop.unpayable',
      when: (_, { frame }) => !frame!.parent && not(isPayable(frame!.memory)),
      effect(_, { path }) {
        path.relyOn(STANDING.gas);
        throw new InfeasiblePath('no gas pays for this memory');
      },
    },
  ],
  halt: [
    {
      name: 'halt.outermost',
      when: (_, { frame, notes }) => !frame!.parent && !notes.has(LAST_MEMORY),
      effect: (halt, { frame, notes }) => ({
        notes: notes.set(LAST_MEMORY, frame!.memory),
        next: halt,
      }),
    },
  ],
};

/** For a run that has ended. */
export function assumePayable({ notes }: Machine, path: Path): void {
  const memory = notes.get(LAST_MEMORY) as Memory | undefined;
  if (memory) path.assume(isPayable(memory), STANDING.gas);
}
