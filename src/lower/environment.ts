// Any block, transaction and message.
import type { Environment } from '../kernel/evm/index.ts';
import {
  ADDRESSES,
  apply,
  type Int,
  unsignedRange,
  variable,
  WORDS,
} from '../kernel/term/index.ts';

/** Any block and transaction. `suffix` tells apart those of one claim. */
export function unknownEnvironment(suffix = ''): Environment {
  const word = (name: string): Int => variable(name + suffix, WORDS);
  return {
    origin: variable(`ORIGIN_ID${suffix}`, ADDRESSES),
    coinbase: variable(`COINBASE${suffix}`, ADDRESSES),
    timestamp: word('TIME'),
    number: word('BLOCK_NUMBER'),
    chainId: word('VChainId'),
    gasPrice: word('GAS_PRICE'),
    prevRandao: word('PREVRANDAO'),
    gasLimit: word('GAS_LIMIT'),
    baseFee: word('BASE_FEE'),
    blobBaseFee: word('BLOB_BASE_FEE'),
    blockHash: (number) => apply({ name: 'blockhash', range: WORDS }, [number]),
    blobHash: (index) => apply({ name: `blobhash${suffix}`, range: WORDS }, [index]),
  };
}

export const ACCT_ID = variable('ACCT_ID', { lo: 10n, hi: ADDRESSES.hi });
export const CALLER_ID = variable('CALLER_ID', ADDRESSES);
export const CALL_VALUE = variable('VCallValue', WORDS);
export const CALL_DEPTH = variable('VCallDepth', { lo: 0n, hi: 1024n });
export const CALL_GAS = variable('VGas', unsignedRange(64));
