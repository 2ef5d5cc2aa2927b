import type { Opcode } from '../../src/kernel/evm/index.ts';

const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i + 1);

export const stackOpcodes: readonly Opcode[] = [
  { code: 0x50, name: 'POP', gas: 'base', drops: 1 },
  { code: 0x5f, name: 'PUSH0', since: 'shanghai', gas: 'base', pushes: 0 },
  ...upTo(32).map((size): Opcode => ({ code: 0x5f + size, name: `PUSH${size}`, gas: 'veryLow', pushes: size })),
  ...upTo(16).map((depth): Opcode => ({ code: 0x7f + depth, name: `DUP${depth}`, gas: 'veryLow', duplicates: depth })),
  ...upTo(16).map((depth): Opcode => ({ code: 0x8f + depth, name: `SWAP${depth}`, gas: 'veryLow', swaps: depth })),
];
