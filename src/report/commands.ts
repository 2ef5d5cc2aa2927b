// The keys that the page and the terminal share.
import type { Proof } from './data.ts';

export interface Command {
  /** As `KeyboardEvent.key` names them. */
  readonly keys: readonly string[];
  readonly does: string;
  readonly run?: (proof: Proof) => unknown;
}

const PAGE_ROWS = 20;

const command = (keys: string, does: string, run: Command['run']): Command => ({
  keys: keys.split(' '),
  does,
  run,
});

export const COMMANDS: readonly Command[] = [
  command('ArrowRight l', 'next source line', ({ walk }) => walk.move('line', 1)),
  command('ArrowLeft L', 'previous source line', ({ walk }) => walk.move('line', -1)),
  command('o', 'next opcode', ({ walk }) => walk.move('opcode', 1)),
  command('O', 'previous opcode', ({ walk }) => walk.move('opcode', -1)),
  command('r', 'next rewrite rule', ({ walk }) => walk.move('rule', 1)),
  command('R', 'previous rewrite rule', ({ walk }) => walk.move('rule', -1)),
  command('Home', 'start of the path', ({ walk }) => walk.goTo(0)),
  command('End', 'end of the path', ({ walk }) => walk.goTo(Infinity)),
  command('ArrowDown j', 'next node of the tree', ({ walk }) => walk.moveRow(1)),
  command('ArrowUp k', 'previous node of the tree', ({ walk }) => walk.moveRow(-1)),
  command('PageDown', `${PAGE_ROWS} nodes down`, ({ walk }) => walk.moveRow(PAGE_ROWS)),
  command('PageUp', `${PAGE_ROWS} nodes up`, ({ walk }) => walk.moveRow(-PAGE_ROWS)),
  command('x', 'the other case of the last split', ({ walk }) => walk.switchCase()),
  command('z', 'fold or unfold the node', ({ walk }) => walk.toggleFold()),
  command('f', 'next path that fails or is left open', ({ walk }) => walk.nextFailure()),
  command('c', 'next claim or counterexample of this result', (proof) => proof.nextGraph()),
];

export const commandFor = (key: string): Command['run'] =>
  COMMANDS.find(({ keys }) => keys.includes(key))?.run;

export const keyName = (key: string): string =>
  ({ ArrowRight: '→', ArrowLeft: '←', ArrowDown: '↓', ArrowUp: '↑' })[key] ?? key;
