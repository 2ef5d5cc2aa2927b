// The shape of a row in the cheatcode tables, and shorthand for them.
import { bytesToUtf8, utf8ToBytes } from '../../src/base/bytes.ts';
import type { PathKind } from '../../src/base/host.ts';
import type { Contract, Parameter } from '../../src/contract/contract.ts';
import { itemsOf, type List, type Value } from '../../src/contract/values.ts';
import { type Account, Bytes, type Call, type Creation, type Environment, findAccount, type Machine, newAccount, type Path, putAccount, selectorOfData, Stuck, type World } from '../../src/kernel/evm/index.ts';
import { and, type Bool, eq, ge, type Int, le, ne } from '../../src/kernel/term/index.ts';
import type { TestRules } from '../../src/spec/test.ts';
import type { CheatState, Failure } from './state.ts';

export const MAX_UINT64 = (1n << 64n) - 1n;

export interface ProjectFile {
  /** From the project's folder. */
  readonly name: string;
  /** Absent if there is nothing of that name. */
  readonly kind?: PathKind;
  text(): string;
}

export interface TestFiles {
  readonly root: string;
  /** Nothing for a file that the test is not allowed to read. */
  open(name: string): ProjectFile | undefined;
  /** `File.sol:Name`, if this is where forge writes that contract and the test may read it. */
  artifactAt(name: string): string | undefined;
}

/** What cheatcodes know of the project. */
export interface Harness extends TestRules {
  /** The address of the test contract, if its `failed()` is to be asked. */
  readonly flagOwner?: bigint;
  readonly contracts: readonly Contract[];
  /** Whether each environment variable that the sources name is set, or its value if the user has allowed that. */
  readonly variables: ReadonlyMap<string, boolean | string>;
  readonly files: TestFiles;
  /** The names of the members of each struct in the project, whether or not the test imports it. */
  readonly structs: () => readonly (readonly string[])[];
  /** The compiled code of a contract, with its libraries linked. */
  codeOf(contract: Contract, part: 'creation' | 'runtime'): Bytes;
  /** The contract that an account's code was compiled from. */
  contractIn(account: Account): Contract | undefined;
}

export interface Context {
  readonly machine: Machine;
  readonly world: World;
  readonly path: Path;
  readonly state: CheatState;
  readonly harness: Harness;
  /** The depth of the frame that called the cheatcode. */
  readonly depth: bigint;
  /** Of the overload that was called. */
  readonly inputs: readonly Parameter[];
}

/** The right side of a cheatcode's rule. */
export interface Reply {
  readonly gives?: readonly Value[];
  readonly world?: World;
  readonly environment?: Environment;
  readonly state?: Partial<CheatState>;
  /** The account that forge loads for the cheatcode, and the slot if it reads or writes one. They are warm afterwards. */
  readonly accesses?: { readonly address: Int; readonly slot?: Int };
  /** Gas that the caller pays, or gets back. */
  readonly spends?: Int;
  /** An assertion does not hold, or the cheatcode was misused. */
  readonly fails?: Failure;
  /** The cheatcode reverts, with this reason or this data. */
  readonly reverts?: string | Bytes;
}

export interface Cheat {
  /** `name(type name, type|type name?): types`. It stands for each choice of types, with and without each `?` parameter. */
  readonly signature: string;
  readonly effect: (args: never, context: Context) => Reply;
}

/** Arguments come by name. Numbers are read as their types, a bool as 0 or 1. */
export function cheat<Args = Record<string, Int>>(signature: string, effect: (args: Args, context: Context) => Reply): Cheat {
  return { signature, effect };
}

/** A cheatcode that changes nothing that a test can see. */
export const inert = (signature: string): Cheat => cheat(signature, () => ({}));

/** A revert where forge has a limit that the provers lack. */
export function forgeRefusal(isRefused: Bool, reason: string, { harness, path }: Context): Reply | undefined {
  return harness.followsForge && path.decide(isRefused) ? { reverts: reason } : undefined;
}

export const isSet = (flag: Int | undefined, path: Path): boolean => flag !== undefined && path.decide(ne(flag, 0n));

/** Where a cheatcode takes either `bytes` or a selector. */
export const asBytes = (data: Bytes | Int): Bytes => (data instanceof Bytes ? data : Bytes.ofInt(data, 4));

export const textBytes = (text: string): Bytes => Bytes.of(utf8ToBytes(text));

/** forge reverts with this where an assumption is broken, and leaves the run out only if the revert is passed up all the way. */
export const REJECTION = textBytes('FOUNDRY::ASSUME');

export function knownBytes(data: Bytes, path: Path, purpose: string): Uint8Array {
  const bytes = data.toArray(path);
  if (!bytes) throw new Stuck(`${purpose} is not known`);
  return bytes;
}

/** forge reads each sequence that is not UTF-8 as U+FFFD, so that different strings may be the same to it. */
export function isValidText(data: Bytes, path: Path): boolean {
  const bytes = data.toArray(path);
  return bytes !== undefined && !bytesToUtf8(bytes).includes('\uFFFD');
}

export function knownText(data: Bytes, path: Path, purpose: string): string {
  const bytes = knownBytes(data, path, purpose);
  if (!isValidText(data, path)) throw new Stuck(`${purpose} is not valid UTF-8`);
  return bytesToUtf8(bytes);
}

/** Those of a `string` or a `string[]`. */
export const stringsIn = (value: Value, path: Path): Bytes[] => (value instanceof Bytes ? [value] : itemsOf(value as List, path));

export const hasSelector = (data: Bytes, selector: bigint, path: Path): Bool => and(ge(data.length, 4n), eq(selectorOfData(data, path), selector));

export function startsWith(data: Bytes, prefix: Bytes, path: Path): Bool {
  const isLongEnough = path.simplify(le(prefix.length, data.length));
  return isLongEnough !== false && and(isLongEnough, data.slice(0n, prefix.length, path).equals(prefix, path));
}

export function accountAt(world: World, address: Int, path: Path): Account {
  return world.accounts[findAccount(world, address, path)] ?? newAccount(address);
}

export function changingAccount(world: World, address: Int, path: Path, changes: (account: Account) => Partial<Account>): World {
  const account = accountAt(world, address, path);
  return putAccount(world, { ...account, ...changes(account) }, path);
}

export const isSame = (a: Int, b: Int, path: Path): boolean => a === b || path.decide(eq(a, b));

/** Tests start at depth zero, so every depth is a constant. */
export const depthOf = ({ frame }: Machine): bigint => frame!.message.depth as bigint;

/** The call of the test function, or of `setUp`. */
export function outermost({ frame }: Machine): Call | Creation {
  while (frame!.parent) frame = frame!.parent;
  return frame!.message;
}
