// The world that tests start in.
import type { TestRules } from '../../../rewrite-rules/cheatcodes/index.ts';
import { utf8ToBytes } from '../../base/bytes.ts';
import { asked, type Environment } from '../../kernel/evm/index.ts';
import type { NamedValue } from '../../kernel/proof/index.ts';
import {
  apply,
  type Int,
  isConstant,
  keccakBytes,
  type Symbol,
  variable,
  WORDS,
  wordsToHex,
} from '../../kernel/term/index.ts';
import type { PanicCodes } from './ending.ts';

type BlockValues = Omit<Environment, 'origin' | 'gasLimit' | 'blockHash' | 'blobHash'>;

export interface TestSettings extends BlockValues, TestRules {
  /** Who deploys the test contract and calls its tests. */
  readonly sender: bigint;
  /** Of the sender and of the test contract. */
  readonly balance: bigint;
  /** By default the compiler's target. */
  readonly fork?: string;
  readonly panicCodes?: PanicCodes;
  /**
   * What differs in the constructor and `setUp`, which a comment on a test function does not reach.
   */
  readonly inSetUp?: Partial<TestSettings>;
}

/** Whatever the configuration says, forge calls `setUp` and invariants from this account. */
export const DEFAULT_SENDER = 0x1804c8ab1f12e6bbf3894d4083f33e07309d1f38n;

export const FORGE_DEFAULTS: TestSettings = {
  sender: DEFAULT_SENDER,
  balance: (1n << 96n) - 1n,
  timestamp: 1n,
  number: 1n,
  chainId: 31337n,
  coinbase: 0n,
  prevRandao: 0n,
  gasLimit: 1n << 30n,
  memoryLimit: 1n << 27n,
  gasPrice: 0n,
  baseFee: 0n,
  blobBaseFee: 1n,
  followsForge: true,
  isKontrol: false,
  allowsInternalExpectRevert: false,
  assertionsRevert: true,
  asksFailed: false,
  isolatesCalls: false,
  createsThroughFactory: false,
};

const between = (name: string, low: bigint, high: bigint): Int =>
  variable(name, { lo: (1n << low) + 1n, hi: (1n << high) - 1n });

export const KONTROL_DEFAULTS: Partial<TestSettings> = {
  followsForge: false,
  isKontrol: true,
  chainId: 1n,
  timestamp: between('block.timestamp', 30n, 35n),
  number: between('block.number', 24n, 32n),
};

export const KONTROL_RANGES = asked(
  'kontrol',
  'As in Kontrol, 2^30 < block.timestamp < 2^35 and 2^24 < block.number < 2^32 at the start.',
);

/** forge's blocks have the hash of their number in decimal. */
const BLOCK_HASH: Symbol = {
  name: 'blockhash',
  range: WORDS,
  compute: ([number]) => keccakBytes(utf8ToBytes(String(number))),
};

export function environmentOf({
  sender,
  gasPrice,
  coinbase,
  timestamp,
  number,
  prevRandao,
  gasLimit,
  chainId,
  baseFee,
  blobBaseFee,
}: TestSettings): Environment {
  return {
    origin: sender,
    gasPrice,
    coinbase,
    timestamp,
    number,
    prevRandao,
    gasLimit,
    chainId,
    baseFee,
    blobBaseFee,
    blockHash: (asked) => apply(BLOCK_HASH, [asked]),
    blobHash: () => 0n,
  };
}

/** By their names in Solidity. */
export function environmentByName(settings: TestSettings, address: Int): Record<string, Int> {
  return {
    'address(this)': address,
    'msg.sender': settings.sender,
    'tx.origin': settings.sender,
    'block.coinbase': settings.coinbase,
    'address(this).balance': settings.balance,
    'msg.sender.balance': settings.balance,
    'msg.value': 0n,
    'tx.gasprice': settings.gasPrice,
    'block.timestamp': settings.timestamp,
    'block.number': settings.number,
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
