// The block and the transaction that tests start in.
import { utf8ToBytes } from '../../base/bytes.ts';
import type { Environment } from '../../kernel/evm/index.ts';
import type { NamedValue } from '../../kernel/proof/index.ts';
import {
  apply,
  type Int,
  isConstant,
  keccakBytes,
  type Symbol,
  type Range,
  variable,
  WORDS,
  wordsToHex,
} from '../../kernel/term/index.ts';
import type { TestSettings } from '../../spec/test.ts';

/** forge's blocks have the hash of their number in decimal. */
const BLOCK_HASH: Symbol = {
  name: 'blockhash',
  range: WORDS,
  compute: ([number]) => keccakBytes(utf8ToBytes(String(number))),
};

const valueIn = (name: string, given: bigint | Range): Int =>
  typeof given === 'bigint' ? given : variable(name, given);

export function environmentOf(settings: TestSettings): Environment {
  const { sender, gasPrice, coinbase, prevRandao, gasLimit, chainId, baseFee, blobBaseFee } =
    settings;
  return {
    origin: sender,
    gasPrice,
    coinbase,
    timestamp: valueIn('block.timestamp', settings.timestamp),
    number: valueIn('block.number', settings.number),
    prevRandao,
    gasLimit,
    chainId,
    baseFee,
    blobBaseFee,
    blockHash: (number) => apply(BLOCK_HASH, [number]),
    blobHash: () => 0n,
  };
}

/** By their names in Solidity. */
export function environmentByName(settings: TestSettings, address: Int): Record<string, Int> {
  const { timestamp, number } = environmentOf(settings);
  return {
    'address(this)': address,
    'msg.sender': settings.sender,
    'tx.origin': settings.sender,
    'block.coinbase': settings.coinbase,
    'address(this).balance': settings.balance,
    'msg.sender.balance': settings.balance,
    'msg.value': 0n,
    'tx.gasprice': settings.gasPrice,
    'block.timestamp': timestamp,
    'block.number': number,
    'block.chainid': settings.chainId,
    'block.basefee': settings.baseFee,
    'block.blobbasefee': settings.blobBaseFee,
    'block.prevrandao': settings.prevRandao,
    'block.gaslimit': settings.gasLimit,
  };
}

const ADDRESS_NAMES = /^(address\(this\)|msg\.sender|tx\.origin|block\.coinbase)$/;

export function fixedValues(settings: TestSettings, address: Int): NamedValue[] {
  return Object.entries(environmentByName(settings, address)).flatMap(([name, value]) =>
    isConstant(value)
      ? [{ name, value: ADDRESS_NAMES.test(name) ? `0x${wordsToHex(20, [value])}` : String(value) }]
      : [],
  );
}
