// Each fork is what it changed in the one before.
import { type Fork, FORK_NAMES } from '../../src/kernel/evm/index.ts';
import { add, div, type Int, mul } from '../../src/kernel/term/index.ts';

const ISTANBUL_GAS: Fork['gas'] = {
  zero: 0, jumpDest: 1, base: 2, veryLow: 3, low: 5, mid: 8, high: 10, blockHash: 20, transient: 100,
  exp: 10, expByte: 50, keccak: 30, keccakWord: 6, copyWord: 3, log: 375, logTopic: 375, logByte: 8,
  /** Reading an account or a slot that is warm, and what a cold one costs on top. */
  accountAccess: 700, coldAccount: 0, slotAccess: 800, coldSlotRead: 0, coldSlotWrite: 0,
  slotSet: 20000, slotReset: 5000, slotClearRefund: 15000,
  callValue: 9000, callStipend: 2300, newAccount: 25000,
  create: 32000, initCodeWord: 0, codeByte: 200,
  selfDestruct: 5000, coldBeneficiary: 0, selfDestructRefund: 24000,
  /** A zero byte of a transaction's data is one token, and any other byte four. */
  transaction: 21000, dataToken: 4, dataTokenFloor: 0, listedAccount: 2400, listedSlot: 1900,
};

const memoryGas = (words: Int): Int => add(mul(3n, words), div(mul(words, words), 512n));

type Changes = Partial<Omit<Fork, 'name' | 'gas'>> & { readonly gas?: Partial<Fork['gas']> };

const CHANGES: Readonly<Record<Fork['name'], Changes>> = {
  istanbul: {},
  // EIP-2929
  berlin: {
    gas: { accountAccess: 100, coldAccount: 2500, slotAccess: 100, coldSlotRead: 2000, coldSlotWrite: 2100, slotReset: 2900, coldBeneficiary: 2600 },
  },
  // EIP-1559, EIP-3529, EIP-3541
  london: { gas: { slotClearRefund: 4800, selfDestructRefund: 0 }, refundQuotient: 5n, burnsBaseFee: true, rejectsCodeStartingEf: true },
  paris: {},
  // EIP-3651, EIP-3860
  shanghai: { gas: { initCodeWord: 2 }, maxInitCodeSize: 49152n, warmsCoinbase: true },
  // EIP-6780
  cancun: { destroysOnlyNewAccounts: true },
  // EIP-7623, EIP-7702
  prague: { gas: { dataTokenFloor: 10 }, followsDelegations: true },
  osaka: {},
};

function build(position: number): Fork {
  const name = FORK_NAMES[position];
  const before = position > 0 ? build(position - 1) : { gas: ISTANBUL_GAS, memoryGas, refundQuotient: 2n, maxCodeSize: 24576n };
  return { ...before, ...CHANGES[name], name, gas: { ...before.gas, ...CHANGES[name].gas } };
}

export const FORKS: readonly Fork[] = FORK_NAMES.map((_, position) => build(position));

export const isSince = (fork: Fork, since: Fork['name'] = 'istanbul'): boolean => FORK_NAMES.indexOf(fork.name) >= FORK_NAMES.indexOf(since);
