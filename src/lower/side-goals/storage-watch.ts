// A survey that proves something of each word in storage, by induction over the writes.
import { withEffects } from '../../../rewrite-rules/evm/row.ts';
import { type Path, Stuck } from '../../kernel/evm/index.ts';
import { type Int, variable, WORDS } from '../../kernel/term/index.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import type { Watch } from './survey.ts';

type AtAccess = (slot: Int, word: Int, path: Path) => void;

function mayHoldAnything(slot: Int, check: AtAccess): boolean {
  try {
    check(slot, variable('any word', WORDS), new PlainPath());
    return true;
  } catch (error) {
    if (error instanceof Stuck) return false;
    throw error;
  }
}

/** `learn` tells the path the hypothesis of a word that is loaded, and `check` shows it of one that is stored. */
export const watchingStorage = (learn: AtAccess, check: AtAccess): Watch => ({
  instructions: /^(SSTORE|DELEGATECALL|CALLCODE)$/,
  coversConstructor: true,
  allows: ({ slots }) => [...slots].every((slot) => mayHoldAnything(slot, check)),
  rules: (semantics) =>
    withEffects(semantics, {
      SLOAD: (load) => (operands, machine) => {
        const effect = load(operands, machine);
        learn(operands[0], effect.gives!, machine.path);
        return effect;
      },
      SSTORE: (store) => (operands, machine) => {
        const effect = store(operands, machine);
        check(operands[0], operands[1], machine.path);
        return effect;
      },
    }),
});
