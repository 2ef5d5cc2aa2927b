import { Bytes, type Effect, type Machine, type Opcode, type Operands } from '../../src/kernel/evm/index.ts';
import {
  constantDivisor, eq, type Int, intArgs, isConstant, linear, type Node, occursIn, POW256, substitute, unknownsOf, variable,
} from '../../src/kernel/term/index.ts';
import { always, fails, reading } from './row.ts';

function jump([target]: Operands, { frame, path }: Machine): Effect {
  const destination = path.constantOf(target, 'the target of a jump');
  return frame!.code.isJumpTarget(destination) ? { jumpsTo: Number(destination) } : fails('bad jump')();
}

function halting(code: number, name: string, status: 'success' | 'revert'): Opcode {
  return {
    code, name, gas: 'zero', takes: 2,
    touches: ([offset, length]) => [[offset, length]],
    rules: always(name, ([offset, length], { frame, path }) => ({ next: { kind: 'halt', status, output: frame!.memory.read(offset, length, path) } })),
  };
}

const MOST_GAS = (1n << 64n) - 1n;

/** Where gas is ample the code may still read any amount. A run on constants reads the most, so that it can pass it on. */
function gasReading({ openValues, path }: Machine): Int {
  const amount = variable(`#gas${openValues}`, { lo: 0n, hi: MOST_GAS });
  return isConstant(path.simplify(amount)) ? MOST_GAS : amount;
}

const isGasReading = (node: Node): boolean => node.op === 'variable' && node.symbol.name.startsWith('#gas');

/** Whether the amount grows with the reading, as `gas() - 5000` and `gas() / 2` do. Only too little gas makes the first wrap. */
function risesWith(reading: Node, amount: Int): boolean {
  const { atoms, coefficients } = linear(amount);
  const rises = (atom: Node): boolean =>
    atom === reading || ((constantDivisor(atom, 'div') !== undefined || constantDivisor(atom, 'mod') === POW256) && risesWith(reading, intArgs(atom)[0]));
  const moving = atoms.filter((atom) => occursIn(reading, atom));
  // All but a part of the gas, as in `gas() - gas() / 64`, grows too.
  const isPartKeptBack = (atom: Node): boolean => atom.op === 'div' && atom.args[0] === reading && moving.includes(reading) && moving.length === 2 && coefficients[atoms.indexOf(atom)] === -1n;
  return moving.every((atom) => rises(atom) && (coefficients[atoms.indexOf(atom)] > 0n || isPartKeptBack(atom)));
}

/** What an amount comes to if the caller gives the most gas, where that makes it largest. Otherwise it stays as it is. */
export function withMostGas(amount: Int): Int {
  const [reading, other] = isConstant(amount) ? [] : unknownsOf(amount).filter(isGasReading);
  return reading && !other && risesWith(reading, amount) ? substitute<Int>(amount, new Map([[reading, MOST_GAS]])) : amount;
}

export const controlOpcodes: readonly Opcode[] = [
  { code: 0x00, name: 'STOP', gas: 'zero', takes: 0, rules: always('STOP', () => ({ next: { kind: 'halt', status: 'success', output: Bytes.empty } })) },
  { code: 0x56, name: 'JUMP', gas: 'mid', takes: 1, rules: always('JUMP', jump) },
  {
    code: 0x57, name: 'JUMPI', gas: 'high', takes: 2,
    rules: [
      { name: 'JUMPI.false', when: ([, condition]) => eq(condition, 0n), effect: () => ({}) },
      { name: 'JUMPI.true', effect: jump },
    ],
  },
  reading(0x58, 'PC', ({ frame }) => BigInt(frame!.pc)),
  {
    code: 0x5a, name: 'GAS', gas: 'base', takes: 0, readsGas: true,
    rules: [
      { name: 'GAS.ample', when: ([left]) => left === undefined, effect: (_, machine) => ({ gives: gasReading(machine), opensValue: true }) },
      { name: 'GAS', effect: ([left]) => ({ gives: left }) },
    ],
  },
  { code: 0x5b, name: 'JUMPDEST', gas: 'jumpDest', drops: 0 },
  halting(0xf3, 'RETURN', 'success'),
  halting(0xfd, 'REVERT', 'revert'),
];
