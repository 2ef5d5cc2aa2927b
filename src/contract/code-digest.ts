import { cacheKey } from '../base/cache.ts';
import { essenceOf } from './bytecode.ts';
import type { Contract } from './contract.ts';

/** The same for two builds whose contracts differ only in metadata. */
export function codeDigest(contracts: readonly Contract[]): string {
  return cacheKey(
    contracts
      .map(({ id, runtime, creation }) =>
        cacheKey(id, essenceOf(runtime.bytes), creation ? essenceOf(creation.bytes) : ''),
      )
      .join(''),
  );
}
