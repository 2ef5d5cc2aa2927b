// Real bytecode for unknown callees. Each time that one is called it gets a new script.
import { generateAddress2 } from '@ethereumjs/util';
import { assemble, inMemory, op, returning } from '../../evm/assembly.ts';
import { bytesOf, hex, numberOf } from '../chain/words.ts';

export const HOSTILE = [0xbad001n, 0xbad002n];
const TINY_CONTRACT = assemble(op.RETURN(0, 1));
/** Has no code until the first hostile account creates it. */
export const UNBORN = numberOf(
  generateAddress2(bytesOf(HOSTILE[0], 20), bytesOf(0n), TINY_CONTRACT),
);

const step = (says, ...code) => ({ says, code });

function reenter(world) {
  const { to, data, value, says } = world.adversary.anyCall();
  return step(
    `calls ${says}`,
    inMemory(data),
    op.POP(op.CALL(op.GAS(), to, value, 0, data.length, 0, 0)),
  );
}

function forceEther(victim) {
  const bomb = assemble(op.SELFDESTRUCT(victim));
  return step(
    `forces 1 wei on ${hex(victim)}`,
    inMemory(bomb),
    op.POP(op.CREATE(1, 0, bomb.length)),
  );
}

const createCode = () =>
  step(
    'creates a contract',
    inMemory(TINY_CONTRACT),
    op.POP(op.CREATE2(0, 0, TINY_CONTRACT.length, 0)),
  );
const answer = (...words) => step(`returns [${words.map(hex).join(', ')}]`, returning(...words));

/** A callee that may not act only answers. */
export function hostileScript(world, message, mayAct) {
  const { dice, dictionary } = world;
  const deed = () =>
    dice.weighted([
      [4, () => reenter(world)],
      [2, () => forceEther(dice.pick([message.from, ...world.accounts.keys()]))],
      [1, createCode],
    ]);
  const deeds = mayAct ? dice.times(dice.pick([0, 1, 1, 2]), deed) : [];
  const ending = dice.weighted([
    [8, () => answer(1n)],
    [2, () => answer()],
    [3, () => answer(dictionary.draw({ kind: 'uint', bits: 256 }))],
    [1, () => answer(numberOf(message.data.subarray(0, 4)) << 224n)],
    [2, () => step('reverts', op.REVERT(0, 0))],
    [mayAct ? 1 : 0, () => step('self-destructs', op.SELFDESTRUCT(message.from))],
  ]);
  const steps = [...deeds, ending];
  return {
    says: steps.map(({ says }) => says).join('; '),
    code: assemble(steps.map(({ code }) => code)),
  };
}
