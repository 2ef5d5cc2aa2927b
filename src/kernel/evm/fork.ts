import { add, div, type Int } from '../term/index.ts';

export const FORK_NAMES = [
  'istanbul',
  'berlin',
  'london',
  'paris',
  'shanghai',
  'cancun',
  'prague',
  'osaka',
] as const;

type InstructionPrice =
  | 'zero'
  | 'jumpDest'
  | 'base'
  | 'veryLow'
  | 'low'
  | 'mid'
  | 'high'
  | 'blockHash'
  | 'transient'
  | 'exp';
type DataPrice =
  | 'expByte'
  | 'keccak'
  | 'keccakWord'
  | 'copyWord'
  | 'log'
  | 'logTopic'
  | 'logByte'
  | 'initCodeWord'
  | 'codeByte';
type AccessPrice =
  | 'accountAccess'
  | 'coldAccount'
  | 'slotAccess'
  | 'coldSlotRead'
  | 'coldSlotWrite'
  | 'coldBeneficiary';
type StatePrice =
  | 'slotSet'
  | 'slotReset'
  | 'slotClearRefund'
  | 'selfDestruct'
  | 'selfDestructRefund';
type MessagePrice = 'callValue' | 'callStipend' | 'newAccount' | 'create';
type TransactionPrice =
  | 'transaction'
  | 'dataToken'
  | 'dataTokenFloor'
  | 'listedAccount'
  | 'listedSlot';

/**
 * The prices and limits of one version of the EVM, and the switches that its rules read. Under
 * Berlin, for one, `gas.coldSlotRead` is 2000 and `burnsBaseFee` is not set.
 * rewrite-rules/evm/schedule.ts has the values.
 */
export interface Fork {
  readonly name: (typeof FORK_NAMES)[number];
  readonly gas: Readonly<
    Record<
      InstructionPrice | DataPrice | AccessPrice | StatePrice | MessagePrice | TransactionPrice,
      number
    >
  >;
  /** The whole price of a memory of so many words. */
  readonly memoryGas: (words: Int) => Int;
  /** A transaction gets back at most its gas over this. */
  readonly refundQuotient: bigint;
  readonly maxCodeSize: bigint;
  readonly maxInitCodeSize?: bigint;
  readonly burnsBaseFee?: boolean;
  readonly rejectsCodeStartingEf?: boolean;
  readonly warmsCoinbase?: boolean;
  readonly destroysOnlyNewAccounts?: boolean;
  readonly followsDelegations?: boolean;
}

export const wordsIn = (length: Int): Int => div(add(length, 31n), 32n);
