// The settings with which each tool runs tests, unless its configuration says otherwise.
import { asked } from '../../kernel/evm/index.ts';
import type { Range } from '../../kernel/term/index.ts';
import { DEFAULT_SENDER, type TestSettings } from '../../spec/test.ts';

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

const between = (low: bigint, high: bigint): Range => ({
  lo: (1n << low) + 1n,
  hi: (1n << high) - 1n,
});

export const KONTROL_DEFAULTS: Partial<TestSettings> = {
  followsForge: false,
  isKontrol: true,
  chainId: 1n,
  timestamp: between(30n, 35n),
  number: between(24n, 32n),
};

export const KONTROL_RANGES = asked(
  'kontrol',
  'As in Kontrol, 2^30 < block.timestamp < 2^35 and 2^24 < block.number < 2^32 at the start.',
);
