// Small claims about one program, built by hand.
import { Bytes, closedWorld, Code, newAccount, Store } from '../../src/kernel/evm/index.ts';
import { variable, WORDS } from '../../src/kernel/term/index.ts';
import { assemble, op } from '../evm/assembly.ts';
import { calling, CONTRACTS, SENDER } from '../evm/reference.ts';

export const [x, y] = ['x', 'y'].map((name) => variable(name, WORDS));
export const [X, Y] = [op.CALLDATALOAD(0), op.CALLDATALOAD(32)];

/** That `ensures` holds of the word that the program returns, given x and y. `before` starts each path. */
export function claimOf(program, ensures, before = (_path) => {}) {
  const world = closedWorld([
    newAccount(CONTRACTS[0], Code.of(assemble(program)), Store.unknown('storage')),
  ]);
  const after = ({ outcome }, path) => {
    path.witness();
    path.require({ holds: ensures(outcome.output.load(0n, path)), statement: 'the postcondition' });
  };
  const start = (path) => {
    before(path);
    return {
      machine: calling(
        'osaka',
        world,
        { caller: SENDER, value: 0n, data: Bytes.ofWords([x, y]), gas: 'ample' },
        path,
      ),
      after,
    };
  };
  return { start, vacuity: 'no input' };
}
