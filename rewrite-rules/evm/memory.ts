// Memory, and the data that is copied into it.
import { Bytes, type Machine, type Opcode, type RuleRow } from '../../src/kernel/evm/index.ts';
import { add, gt, mul } from '../../src/kernel/term/index.ts';
import { always, fails, perWord, reading } from './row.ts';

function copying(code: number, name: string, source: (machine: Machine) => Bytes, guards: RuleRow['rules'] = []): RuleRow {
  return {
    code, name, gas: 'veryLow', takes: 3,
    touches: ([to, , length]) => [[to, length]],
    extraGas: ([, , length], machine) => perWord(machine, 'copyWord', length),
    rules: [...guards, ...always(name, ([to, from, length], machine) => ({ writes: [to, source(machine).slice(from, length, machine.path)] }))],
  };
}

export const memoryOpcodes: readonly Opcode[] = [
  {
    code: 0x20, name: 'KECCAK256', gas: 'keccak', takes: 2,
    touches: ([offset, length]) => [[offset, length]],
    extraGas: ([, length], machine) => perWord(machine, 'keccakWord', length),
    rules: always('KECCAK256', ([offset, length], { frame, path }) => ({ gives: frame!.memory.read(offset, length, path).hash(path) })),
  },
  {
    code: 0x35, name: 'CALLDATALOAD', gas: 'veryLow', takes: 1,
    rules: always('CALLDATALOAD', ([offset], { frame, path }) => ({ gives: frame!.calldata.load(offset, path) })),
  },
  reading(0x36, 'CALLDATASIZE', ({ frame }) => frame!.calldata.length),
  copying(0x37, 'CALLDATACOPY', ({ frame }) => frame!.calldata),
  reading(0x38, 'CODESIZE', ({ frame }) => frame!.code.size),
  copying(0x39, 'CODECOPY', ({ frame }) => frame!.code.bytes),
  reading(0x3d, 'RETURNDATASIZE', ({ frame }) => frame!.returnData.length),
  copying(0x3e, 'RETURNDATACOPY', ({ frame }) => frame!.returnData, [{
    name: 'RETURNDATACOPY.past-the-end',
    when: ([, from, length], { frame }) => gt(add(from, length), frame!.returnData.length),
    effect: fails('read past the return data'),
  }]),
  {
    code: 0x51, name: 'MLOAD', gas: 'veryLow', takes: 1,
    touches: ([offset]) => [[offset, 32n]],
    rules: always('MLOAD', ([offset], { frame, path }) => ({ gives: frame!.memory.load(offset, path) })),
  },
  {
    code: 0x52, name: 'MSTORE', gas: 'veryLow', takes: 2,
    touches: ([offset]) => [[offset, 32n]],
    rules: always('MSTORE', ([offset, word]) => ({ stores: [offset, word] })),
  },
  {
    code: 0x53, name: 'MSTORE8', gas: 'veryLow', takes: 2,
    touches: ([offset]) => [[offset, 1n]],
    rules: always('MSTORE8', ([offset, word]) => ({ writes: [offset, Bytes.ofInt(word, 1)] })),
  },
  reading(0x59, 'MSIZE', ({ frame }) => mul(32n, frame!.memory.size())),
  {
    code: 0x5e, name: 'MCOPY', since: 'cancun', gas: 'veryLow', takes: 3,
    touches: ([to, from, length]) => [[to, length], [from, length]],
    extraGas: ([, , length], machine) => perWord(machine, 'copyWord', length),
    rules: always('MCOPY', ([to, from, length], { frame, path }) => ({ writes: [to, frame!.memory.read(from, length, path)] })),
  },
];
