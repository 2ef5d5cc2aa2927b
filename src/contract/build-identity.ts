// Tells exactly which code a result is about.
import { getOrCompute } from '../base/maps.ts';
import type { BuildIdentity } from '../base/result.ts';
import { cachedKeccakHex } from './abi.ts';
import { compilerVersionIn } from './bytecode.ts';
import type { Contract } from './contract.ts';
import { forkOf } from './deployed-code.ts';

const hashes = new WeakMap<Contract, string>();

const codeHashOf = (contract: Contract): string =>
  getOrCompute(hashes, contract, () => `0x${cachedKeccakHex(contract.runtime.bytes)}`);

/**
 * `fork` is the one that the project chooses, if any. Behind a proxy, the code that matters is the
 * implementation's.
 */
export function identityOf(subject: Contract, fork: string | undefined): BuildIdentity {
  const contract = subject.implementation ?? subject;
  const version = contract.solcVersion ?? compilerVersionIn(contract.runtime.bytes);
  return {
    contract: contract.id,
    codeHash: codeHashOf(contract),
    ...(version && { compiler: `solc ${version}` }),
    ...(contract.vyperVersion && { compiler: `vyper ${contract.vyperVersion}` }),
    ...(contract.settings && { settings: contract.settings }),
    fork: forkOf(fork ?? subject.evmVersion),
    ...(subject.implementation && {
      proxy: identityOf(
        { ...subject, id: subject.id.split(' behind ')[1], implementation: undefined },
        fork,
      ),
    }),
  };
}
