// Leaves out the runs that go round a loop more often than the user has asked for.
import { type EffectChange, withEffects } from '../../../rewrite-rules/evm/row.ts';
import type { Semantics } from '../../kernel/evm/index.ts';
import { type ClaimPath, loopsIn } from '../../kernel/proof/index.ts';
import { ClaimCase } from '../protocol/all-cases.ts';

const limitReason = (limit: number): string =>
  `a loop was followed for ${limit} round${limit === 1 ? '' : 's'}, as was asked for`;

interface Rounds {
  readonly count: number;
  /** Whether a test of the loop has depended on unknowns. */
  readonly isOpen: boolean;
}

/** A loop whose rounds the path determines is followed to its end. */
export function withLoopLimit(semantics: Semantics, limit: number, own: ClaimPath): Semantics {
  const atJump: EffectChange = (effectOf) => (operands, machine) => {
    const effect = effectOf(operands, machine);
    const path = machine.path as ClaimPath;
    const { code, pc, message } = machine.frame!;
    // A shortcut tries a round on a path of its own, to stand in for any number of them.
    if (path.isReplay || (path !== own && !(path instanceof ClaimCase))) return effect;
    const next = effect.jumpsTo ?? pc + 1;
    let { notes } = machine;
    for (const { head, backJumps, tests, exits } of loopsIn(code.opcodes, semantics.tables)) {
      const isBack = next === head && backJumps.includes(pc);
      const isExit = exits.some((exit) => exit.pc === next);
      const isOpenTest = typeof operands[1] === 'object' && tests.some((test) => test.pc === pc);
      if (!isBack && !isExit && !isOpenTest) continue;
      const note = `the rounds at ${head}, depth ${message.depth as bigint}`;
      const { count, isOpen } = (notes.get(note) as Rounds | undefined) ?? {
        count: 0,
        isOpen: false,
      };
      if (isExit) notes = notes.delete(note);
      else notes = notes.set(note, { count: count + Number(isBack), isOpen: isOpen || isOpenTest });
      if (isBack && (isOpen || isOpenTest) && count >= limit)
        path.stopAtBound(limitReason(limit), { isAsked: true });
    }
    return notes === machine.notes ? effect : { ...effect, notes };
  };
  return withEffects(semantics, { JUMP: atJump, JUMPI: atJump });
}
