// Compiled code as the EVM runs it.
import { hexToBytes, sameBytes } from '../base/bytes.ts';
import { InputError } from '../base/input-error.ts';
import { Bytes, Code, type Fork, FORK_NAMES, type Path } from '../kernel/evm/index.ts';
import type { Int } from '../kernel/term/index.ts';
import type { Bytecode, Contract, Immutable } from './contract.ts';

/**
 * A library starts by comparing its address with the one that it was deployed at, to tell a call
 * from a delegated one.
 */
const BLANK_CALL_GUARD = hexToBytes(`73${'00'.repeat(20)}3014`);
/** Through IR, that address is an immutable. */
const GUARD_IMMUTABLE = 'library_deploy_address';

/**
 * The fork to prove under. Code built for one before Istanbul runs under Istanbul, and bare code
 * under the newest.
 */
export function forkOf(target: string | undefined): Fork['name'] {
  if (target === undefined) return FORK_NAMES[FORK_NAMES.length - 1];
  const isOld =
    /^(frontier|homestead|tangerine|spurious|byzantium|constantinople|petersburg)/i.test(target);
  const fork = isOld ? 'istanbul' : FORK_NAMES.find((name) => name === target.toLowerCase());
  if (!fork)
    throw new InputError(`the code is built for ${target}, a fork that kact does not know`);
  return fork;
}

export interface Linking {
  /** The word for each immutable, and the address of each library by its `Contract.id`. */
  immutable(immutable: Immutable): Int;
  library(id: string, offset: number): Int;
  /** The address of the account that holds the code. */
  self(): Int;
}

/**
 * The library behind a link. Builds may have different ones under one id, and then only that of the
 * same build will do.
 */
export function linkedLibrary(
  id: string,
  user: Contract | undefined,
  contracts: readonly Contract[],
): Contract | undefined {
  const namesakes = contracts.filter(
    (contract) => contract.id.replace(/#\d+(?=:[^:]*$)/, '') === id,
  );
  return namesakes.length === 1
    ? namesakes[0]
    : namesakes.find(({ sources }) => sources === user?.sources);
}

function holesIn(
  contract: Contract,
  bytecode: Bytecode,
  linking: Linking,
): { offset: number; size: number; value: () => Int }[] {
  const knowsItself =
    bytecode === contract.runtime &&
    sameBytes(bytecode.bytes.subarray(0, BLANK_CALL_GUARD.length), BLANK_CALL_GUARD);
  const wordOf = (immutable: Immutable): Int =>
    immutable.name === GUARD_IMMUTABLE ? linking.self() : linking.immutable(immutable);
  return [
    ...bytecode.immutables.flatMap((immutable) =>
      immutable.offsets.map((offset) => ({ offset, size: 32, value: () => wordOf(immutable) })),
    ),
    ...bytecode.links.flatMap(({ library, offsets }) =>
      offsets.map((offset) => ({
        offset,
        size: 20,
        value: () => linking.library(library, offsets[0]),
      })),
    ),
    ...(knowsItself ? [{ offset: 1, size: 20, value: () => linking.self() }] : []),
  ].sort((a, b) => a.offset - b.offset);
}

export function linkedBytes(contract: Contract, bytecode: Bytecode, linking: Linking): Bytes {
  let end = 0;
  const parts = holesIn(contract, bytecode, linking).flatMap(({ offset, size, value }) => {
    const before = Bytes.of(bytecode.bytes.subarray(end, offset));
    end = offset + size;
    return [before, Bytes.ofInt(value(), size)];
  });
  return Bytes.concat(...parts, Bytes.of(bytecode.bytes.subarray(end)));
}

const plainCodes = new WeakMap<Contract, Code>();

export function runtimeCode(contract: Contract, linking: Linking, path: Path): Code {
  if (holesIn(contract, contract.runtime, linking).length > 0)
    return Code.from(linkedBytes(contract, contract.runtime, linking), path);
  if (!plainCodes.has(contract)) plainCodes.set(contract, Code.of(contract.runtime.bytes));
  return plainCodes.get(contract)!;
}
