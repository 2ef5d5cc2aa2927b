import { utf8ToBytes } from '../base/bytes.ts';
import { keccakBytes } from '../kernel/term/index.ts';
import type { Contract } from './contract.ts';

/** Where ERC-1967 keeps the address of the implementation. */
export const IMPLEMENTATION_SLOT = keccakBytes(utf8ToBytes('eip1967.proxy.implementation')) - 1n;

/**
 * An account that holds the proxy's code, and has the storage, functions and declarations of the
 * implementation.
 */
export function behindProxy(name: string, implementation: Contract, proxy: Contract): Contract {
  const [own, forwarded] = [proxy.abi, implementation.abi];
  return {
    ...proxy,
    id: `${implementation.id} behind ${proxy.id}`,
    name,
    implementation,
    abi: {
      ...forwarded,
      functions: [
        ...own.functions,
        ...forwarded.functions.filter(({ selector }) =>
          own.functions.every((other) => other.selector !== selector),
        ),
      ],
      events: [
        ...forwarded.events,
        ...own.events.filter(({ signature }) =>
          forwarded.events.every((other) => other.signature !== signature),
        ),
      ],
      errors: [
        ...forwarded.errors,
        ...own.errors.filter(({ signature }) =>
          forwarded.errors.every((other) => other.signature !== signature),
        ),
      ],
      constructorInputs: own.constructorInputs,
    },
    storage: implementation.storage,
    transientStorage: implementation.transientStorage,
    definition: () => implementation.definition(),
    declaration: (id) => implementation.declaration(id),
  };
}
