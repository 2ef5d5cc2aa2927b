// The block, the transaction and the message, by the names that specs use.
import type { Environment, Message } from '../../kernel/evm/index.ts';
import {
  ADDRESSES,
  apply,
  type Int,
  unsignedRange,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';
import type { Scope } from './scope.ts';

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

export function environmentNames(environment: Environment): Record<string, Int> {
  return {
    ORIGIN_ID: environment.origin,
    COINBASE: environment.coinbase,
    TIME: environment.timestamp,
    BLOCK_NUMBER: environment.number,
    VChainId: environment.chainId,
    GAS_PRICE: environment.gasPrice,
    PREVRANDAO: environment.prevRandao,
    GAS_LIMIT: environment.gasLimit,
    BASE_FEE: environment.baseFee,
    BLOB_BASE_FEE: environment.blobBaseFee,
  };
}

export function messageNames(
  { address, caller, value, depth }: Pick<Message, 'address' | 'caller' | 'value' | 'depth'>,
  gas: Int,
): Record<string, Int> {
  return { ACCT_ID: address, CALLER_ID: caller, VCallValue: value, VCallDepth: depth, VGas: gas };
}

export const ENVIRONMENT = new Set(
  Object.keys({
    ...environmentNames(unknownEnvironment()),
    ...messageNames({ address: ACCT_ID, caller: ACCT_ID, value: 0n, depth: CALL_DEPTH }, CALL_GAS),
  }),
);

export function bindAll(scope: Scope, values: Readonly<Record<string, Int>>): Scope {
  for (const [name, value] of Object.entries(values)) scope.bind(name, value);
  return scope;
}
