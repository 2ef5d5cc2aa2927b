// Tells exactly which code a result is about.
import type { BuildIdentity } from '../base/result.ts';
import { keccakBytes } from '../kernel/term/index.ts';
import { compilerVersionIn } from './bytecode.ts';
import type { Contract } from './contract.ts';
import { forkOf } from './deployed-code.ts';

const hashes = new WeakMap<Contract, string>();

function codeHashOf(contract: Contract): string {
  if (!hashes.has(contract))
    hashes.set(contract, `0x${keccakBytes(contract.runtime.bytes).toString(16).padStart(64, '0')}`);
  return hashes.get(contract)!;
}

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
