// What happens around the outermost message: fees, what starts warm, and what is forgotten at the
// end.
import { greatest, indicator, type Int, least } from '../term/index.ts';
import { createdAddress } from './addresses.ts';
import { Bytes } from './bytes.ts';
import { type Fork, wordsIn } from './fork.ts';
import { type Environment, Machine, type Semantics } from './machine.ts';
import type { Call, Creation, Status } from './message.ts';
import { ConcretePath, type Path } from './path.ts';
import { run } from './step.ts';
import { Store } from './store.ts';
import {
  codeAt,
  credit,
  findAccount,
  type Log,
  logsInOrder,
  newAccount,
  NONCES,
  putAccount,
  warmed,
  withWarmSlot,
  type World,
} from './world.ts';

export type Block = Omit<Environment, 'origin' | 'gasPrice'>;

export interface Transaction {
  readonly sender: bigint;
  /** Absent for a creation. */
  readonly to?: bigint;
  readonly data: Uint8Array;
  readonly value: bigint;
  readonly gasLimit: bigint;
  /** The fees of EIP-1559. A plain gas price is both. */
  readonly maxFee: bigint;
  readonly maxPriorityFee: bigint;
  readonly accessList?: readonly { readonly address: bigint; readonly slots: readonly bigint[] }[];
}

export interface Receipt {
  readonly status: Status;
  readonly output: Bytes;
  /** With intrinsic gas, after refunds. */
  readonly gasUsed: bigint;
  readonly logs: readonly (Log | 'unknown')[];
  readonly world: World;
}

/** No block may hold the transaction. */
export class InvalidTransaction extends Error {}

/**
 * Only what every transaction finds warm is warm (EIP-2929, EIP-3651, EIP-7702). A creation warms
 * its own address, and has no `to`.
 */
export function startTransaction(
  world: World,
  { fork, isPrecompile }: Semantics,
  { origin, coinbase }: Environment,
  to: Int | undefined,
  path: Path,
): World {
  const delegate =
    to !== undefined && fork.followsDelegations ? codeAt(world, to, path)?.delegate : undefined;
  const addresses = [origin, to, delegate, fork.warmsCoinbase ? coinbase : undefined].filter(
    (address) => address !== undefined,
  );
  const precompiles = Store.over((address) => indicator(isPrecompile(address)));
  return {
    ...world,
    warmAccounts: addresses.reduce((warm, address) => warm.set(address, 1n), precompiles),
  };
}

/**
 * The world as the next transaction finds it. A destroyed account becomes an empty one in its
 * place, so positions stay valid.
 */
export function endTransaction(world: World): World {
  let { balances, nonces } = world;
  const accounts = world.accounts.map(({ address, code, storage, isDestroyed }) => {
    if (!isDestroyed) return newAccount(address, code, storage);
    [balances, nonces] = [balances.set(address, 0n), nonces.set(address, 0n)];
    return newAccount(address);
  });
  return {
    ...world,
    accounts,
    balances,
    nonces,
    warmAccounts: Store.zeros,
    logs: undefined,
    refund: 0n,
  };
}

/**
 * The price of a transaction before any code runs, and the least that it costs whatever the code
 * does (EIP-7623).
 */
export function intrinsicGas(
  { to, data, accessList = [] }: Pick<Transaction, 'to' | 'data' | 'accessList'>,
  { gas }: Fork,
): { upFront: bigint; floor: bigint } {
  const tokens = data.reduce((count, byte) => count + (byte === 0 ? 1 : 4), 0);
  const creation =
    to === undefined ? gas.create + gas.initCodeWord * Number(wordsIn(BigInt(data.length))) : 0;
  const listed = accessList.reduce(
    (sum, { slots }) => sum + gas.listedAccount + gas.listedSlot * slots.length,
    0,
  );
  const floor = gas.dataTokenFloor === 0 ? 0 : gas.transaction + gas.dataTokenFloor * tokens;
  return {
    upFront: BigInt(gas.transaction + gas.dataToken * tokens + creation + listed),
    floor: BigInt(floor),
  };
}

function check(
  transaction: Transaction,
  world: World,
  baseFee: bigint,
  fork: Fork,
  path: ConcretePath,
): void {
  const { sender, to, data, value, gasLimit, maxFee, maxPriorityFee } = transaction;
  const { upFront, floor } = intrinsicGas(transaction, fork);
  const faults = {
    'its gas does not cover the intrinsic gas': gasLimit < greatest(upFront, floor),
    'its fee is below the base fee or the priority fee': maxFee < greatest(baseFee, maxPriorityFee),
    'the sender cannot pay for its gas and value':
      path.constantOf(world.balances.read(sender, path)) < gasLimit * maxFee + value,
    'the sender has used its last nonce':
      path.constantOf(world.nonces.read(sender, path)) >= NONCES.hi,
    'its creation code is too long':
      to === undefined && data.length > (fork.maxInitCodeSize ?? Infinity),
  };
  for (const [fault, isPresent] of Object.entries(faults))
    if (isPresent) throw new InvalidTransaction(`The transaction is invalid: ${fault}.`);
}

function withAccessList(world: World, { accessList = [] }: Transaction, path: Path): World {
  for (const { address, slots } of accessList) {
    if (findAccount(world, address, path) < 0) world = putAccount(world, newAccount(address), path);
    const index = findAccount(world, address, path);
    world = slots.reduce(
      (warmer, slot) => withWarmSlot(warmer, index, slot),
      warmed(world, address),
    );
  }
  return world;
}

function messageOf(
  { sender, to, data, value }: Transaction,
  nonce: bigint,
  gas: bigint,
): Call | Creation {
  const message = {
    caller: sender,
    value,
    paysValue: true,
    isStatic: false,
    gas,
    stipend: 0n,
    depth: 0n,
  };
  if (to === undefined)
    return {
      ...message,
      kind: 'create',
      address: createdAddress(sender, nonce),
      initCode: Bytes.of(data),
    };
  return {
    ...message,
    kind: 'call',
    address: to,
    codeAddress: to,
    data: Bytes.of(data),
    returnArea: [0n, 0n],
  };
}

/** Runs a whole transaction on constants. Its signature and nonce are taken to be right. */
export function runTransaction(
  transaction: Transaction,
  world: World,
  block: Block,
  semantics: Semantics,
  path = new ConcretePath(),
): Receipt {
  const { sender, to, gasLimit, maxFee, maxPriorityFee } = transaction;
  const { fork } = semantics;
  const baseFee = fork.burnsBaseFee ? path.constantOf(block.baseFee) : 0n;
  check(transaction, world, baseFee, fork, path);
  const gasPrice = least(maxFee, baseFee + maxPriorityFee);
  const environment = { ...block, origin: sender, gasPrice };
  const { upFront, floor } = intrinsicGas(transaction, fork);
  const nonce = path.constantOf(world.nonces.read(sender, path));

  world = credit(
    withAccessList(startTransaction(world, semantics, environment, to, path), transaction, path),
    sender,
    -gasLimit * gasPrice,
    path,
  );
  // The rules of a creation count its nonce themselves.
  if (to !== undefined) world = { ...world, nonces: world.nonces.set(sender, nonce + 1n) };
  const machine = new Machine(
    semantics,
    environment,
    world,
    messageOf(transaction, nonce, gasLimit - upFront),
    path,
  );
  run(machine, Infinity);

  const { status, output, gasUsed: byCode } = machine.outcome!;
  const spent = upFront + path.constantOf(byCode);
  const gasUsed = greatest(
    floor,
    spent - least(path.constantOf(machine.world.refund), spent / fork.refundQuotient),
  );
  world = credit(machine.world, sender, (gasLimit - gasUsed) * gasPrice, path);
  world = credit(world, block.coinbase, gasUsed * (gasPrice - baseFee), path);
  return { status, output, gasUsed, logs: logsInOrder(world), world: endTransaction(world) };
}
