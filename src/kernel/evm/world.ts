import {
  add,
  and,
  apply,
  type Bool,
  eq,
  ge,
  type Int,
  ite,
  keccakBytes,
  lt,
  POW256,
  sub,
  unsignedRange,
  WORDS,
} from '../term/index.ts';
import { STANDING } from './assumptions.ts';
import type { Bytes } from './bytes.ts';
import { Code } from './code.ts';
import type { Path } from './path.ts';
import { Store } from './store.ts';

export interface Account {
  readonly address: Int;
  readonly code: Code;
  readonly storage: Store;
  /** The storage as the transaction found it, on which the price of a write depends. */
  readonly original: Store;
  readonly transient: Store;
  readonly warmSlots: Store;
  /** Created in this transaction. */
  readonly isNew: boolean;
  /** To be removed when the transaction ends. */
  readonly isDestroyed: boolean;
}

export interface Log {
  readonly address: Int;
  readonly topics: readonly Int[];
  readonly data: Bytes;
}

/**
 * The logs so far, newest first. `unknown` stands for any number of logs from code that was not
 * run.
 */
export interface Logs {
  readonly last: Log | 'unknown';
  readonly earlier: Logs | undefined;
}

/**
 * The accounts and all else that a failed call rolls back. It is immutable, so a checkpoint is a
 * reference and paths cannot disturb each other. In a proof about a token, `accounts` may hold the
 * token alone, while `balances` is an arbitrary function and any other address may hold unknown
 * code.
 */
export interface World {
  /**
   * The accounts whose code is known. Their addresses differ on the path, and their order never
   * changes.
   */
  readonly accounts: readonly Account[];
  /**
   * Absent if all other accounts have no code. Otherwise their code is arbitrary, and this names it
   * until it may have changed.
   */
  readonly unknownCode: string | undefined;
  readonly balances: Store;
  readonly nonces: Store;
  readonly warmAccounts: Store;
  readonly logs: Logs | undefined;
  readonly refund: Int;
  /** What a spec keeps beside the accounts. It must be immutable. */
  readonly ghosts?: unknown;
}

export const NONCES = unsignedRange(64);
const EMPTY_CODE_HASH = keccakBytes(new Uint8Array());

export function newAccount(address: Int, code = Code.empty, storage = Store.zeros): Account {
  return {
    address,
    code,
    storage,
    original: storage,
    transient: Store.zeros,
    warmSlots: Store.zeros,
    isNew: false,
    isDestroyed: false,
  };
}

/** A world with only the given accounts, and no ether. */
export function closedWorld(accounts: readonly Account[] = []): World {
  const { zeros } = Store;
  return {
    accounts,
    unknownCode: undefined,
    balances: zeros,
    nonces: zeros,
    warmAccounts: zeros,
    logs: undefined,
    refund: 0n,
  };
}

/**
 * The position of the known account at an address, or -1. An address that may or may not be one
 * splits the path.
 */
export function findAccount({ accounts }: World, address: Int, path: Path): number {
  const index = accounts.findIndex((account) => account.address === address);
  if (index >= 0) return index;
  const isAt = (account: Account): Bool => path.simplify(eq(account.address, address));
  const certain = accounts.findIndex((account) => isAt(account) === true);
  return certain >= 0 ? certain : accounts.findIndex((account) => path.decide(isAt(account)));
}

export function withAccount(world: World, index: number, changes: Partial<Account>): World {
  return {
    ...world,
    accounts: world.accounts.with(index, Object.assign({ ...world.accounts[index] }, changes)),
  };
}

/** Adds the account, or puts it in the place of the one at its address. */
export function putAccount(world: World, account: Account, path: Path): World {
  const index = findAccount(world, account.address, path);
  return index < 0
    ? { ...world, accounts: [...world.accounts, account] }
    : withAccount(world, index, account);
}

/** Nothing if the code is arbitrary. */
export function codeAt(world: World, address: Int, path: Path): Code | undefined {
  const index = findAccount(world, address, path);
  if (index >= 0) return world.accounts[index].code;
  return world.unknownCode === undefined ? Code.empty : undefined;
}

export const unknownCodeSize = (unknownCode: string, address: Int): Int =>
  apply({ name: `#codeSize${unknownCode}`, range: unsignedRange(32) }, [address]);

export function codeSizeAt(world: World, address: Int, path: Path): Int {
  return codeAt(world, address, path)?.size ?? unknownCodeSize(world.unknownCode!, address);
}

/** The same as one term, which does not split the path. */
export function codeSizeIn({ accounts, unknownCode }: World, address: Int): Int {
  const unknown = unknownCode === undefined ? 0n : unknownCodeSize(unknownCode, address);
  return accounts.reduce<Int>(
    (others, account) => ite(eq(address, account.address), account.code.size, others),
    unknown,
  );
}

/** Empty in the sense of EIP-161. */
export function isEmptyAccount(world: World, address: Int, path: Path): Bool {
  const hasNoCode = eq(codeSizeAt(world, address, path), 0n);
  return (
    hasNoCode !== false &&
    and(
      hasNoCode,
      eq(world.balances.read(address, path), 0n),
      eq(world.nonces.read(address, path), 0n),
    )
  );
}

export function codeHashAt(world: World, address: Int, path: Path): Int {
  const hash =
    codeAt(world, address, path)?.bytes.hash(path) ??
    apply({ name: `#codeHash${world.unknownCode}`, range: WORDS }, [address]);
  return ite(
    eq(codeSizeAt(world, address, path), 0n),
    ite(isEmptyAccount(world, address, path), 0n, EMPTY_CODE_HASH),
    hash,
  );
}

export const canPay = (world: World, payer: Int, amount: Int, path: Path): Bool =>
  amount === 0n || ge(world.balances.read(payer, path), amount);

export function credit(world: World, payee: Int, amount: Int, path: Path): World {
  const credited = add(world.balances.read(payee, path), amount);
  path.assume(lt(credited, POW256), STANDING.ether);
  return { ...world, balances: world.balances.write(payee, credited, path) };
}

/**
 * The payer must have the amount. The payee's balance is read after the debit, so paying oneself
 * changes nothing.
 */
export function transfer(world: World, payer: Int, payee: Int, amount: Int, path: Path): World {
  if (amount === 0n) return world;
  const balances = world.balances.write(payer, sub(world.balances.read(payer, path), amount), path);
  return credit({ ...world, balances }, payee, amount, path);
}

export function warmed(world: World, address: Int): World {
  const warmAccounts = world.warmAccounts.set(address, 1n);
  return warmAccounts === world.warmAccounts ? world : { ...world, warmAccounts };
}

export function withWarmSlot(world: World, index: number, key: Int): World {
  const warmSlots = world.accounts[index].warmSlots.set(key, 1n);
  return warmSlots === world.accounts[index].warmSlots
    ? world
    : withAccount(world, index, { warmSlots });
}

export function logsInOrder({ logs }: World): (Log | 'unknown')[] {
  const list: (Log | 'unknown')[] = [];
  for (let entry = logs; entry; entry = entry.earlier) list.push(entry.last);
  return list.reverse();
}
