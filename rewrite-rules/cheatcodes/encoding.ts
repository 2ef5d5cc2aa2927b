// What forge's decoder asks of the arguments that its own accounts are called with.
import { staticWords } from '../../src/contract/abi-encoding.ts';
import type { AbiType } from '../../src/contract/contract.ts';
import type { Bytes, Path } from '../../src/kernel/evm/index.ts';
import { add, all, type Bool, le, mul } from '../../src/kernel/term/index.ts';

/** The data holds a word for each type, and the bytes or the elements that such a word points to. */
export function holdsArguments(args: Bytes, types: readonly AbiType[], path: Path): Bool {
  const hasHeads = le(BigInt(32 * types.length), args.length);
  return hasHeads !== false && all([hasHeads, ...types.map((type, i) => {
    if (staticWords(type) !== undefined) return true;
    const offset = path.simplify(args.load(BigInt(32 * i), path));
    const size = mul(type.kind === 'array' ? 32n : 1n, args.load(offset, path));
    return le(add(add(offset, 32n), size), args.length);
  })]);
}

/** forge takes any word but zero for true, where kact's decoder reads the last byte. */
export function hasPlainBools(args: Bytes, types: readonly AbiType[], path: Path): Bool {
  return all(types.map(({ kind }, i) => kind !== 'bool' || le(args.load(BigInt(32 * i), path), 1n)));
}
