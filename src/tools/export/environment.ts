import type { Environment, Path } from '../../kernel/evm/index.ts';
import { address, word } from './solidity.ts';

type Field = Exclude<keyof Environment, 'blockHash' | 'blobHash'>;

/** The cheatcode for each value, the opcode that reads it, and how many bits forge has for it. */
const SETTERS: readonly (readonly [Field, string, string, bigint])[] = [
  ['timestamp', 'warp', '', 256n],
  ['number', 'roll', '', 256n],
  ['chainId', 'chainId', 'CHAINID', 64n],
  ['coinbase', 'coinbase', 'COINBASE', 160n],
  ['baseFee', 'fee', 'BASEFEE', 64n],
  ['prevRandao', 'prevrandao', 'PREVRANDAO', 256n],
  ['gasPrice', 'txGasPrice', 'GASPRICE', 64n],
];

/**
 * Sets the time, the block number and whatever else the run has read, where that differs from what
 * it was.
 */
export function settingEnvironment(
  now: Environment,
  before: Partial<Environment>,
  rules: ReadonlySet<string>,
  path: Path,
): string[] {
  return SETTERS.flatMap(([field, cheatcode, opcode, bits]) => {
    const value = path.constantOf(now[field], field);
    const isSame = before[field] !== undefined && path.constantOf(before[field], field) === value;
    const isRead = opcode === '' || rules.has(opcode);
    if (isSame || !isRead || value >> bits !== 0n) return [];
    return [`vm.${cheatcode}(${field === 'coinbase' ? address(value) : word(value)});`];
  });
}
