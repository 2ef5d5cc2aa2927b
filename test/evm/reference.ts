// One call, run on @ethereumjs/evm and on the rule tables, with what each comes to in the same plain form.
import { Common, Mainnet } from '@ethereumjs/common';
import { createEVM, getActivePrecompiles } from '@ethereumjs/evm';
import { SimpleStateManager } from '@ethereumjs/statemanager';
import { Account, bytesToBigInt, createAddressFromBigInt } from '@ethereumjs/util';
import { semanticsOf } from '../../rewrite-rules/evm/index.ts';
import {
  Bytes,
  closedWorld,
  Code,
  ConcretePath,
  endTransaction,
  logsInOrder,
  Machine,
  newAccount,
  run,
  startTransaction,
  Store,
} from '../../src/kernel/evm/index.ts';
import { wordBytes } from './assembly.ts';

export const CONTRACTS = [0xc0de00n, 0xc0de01n, 0xc0de02n];
export const DELEGATORS = [0xde1e00n, 0xde1e01n];
export const [SENDER, NOBODY] = [0x5e4de4n, 0xdeadn];

export const BLOCK = {
  gasPrice: 11n,
  coinbase: 0xc01bn,
  timestamp: 1700n,
  number: 300n,
  prevRandao: 0xabcdefn,
  gasLimit: 10n ** 9n,
  chainId: 1n,
  baseFee: 7n,
  blobBaseFee: 3n,
  blockHash: () => 0n,
  blobHash: () => 0n,
};

export interface Scenario {
  readonly fork: string;
  /** The first is called. */
  readonly accounts: readonly {
    address: bigint;
    code?: Uint8Array;
    balance?: bigint;
    nonce?: bigint;
    storage?: [bigint, bigint][];
  }[];
  readonly caller: bigint;
  readonly data: Uint8Array;
  readonly value: bigint;
  readonly gas: bigint;
}

const hexOf = (bytes) => Buffer.from(bytes).toString('hex');
const withoutBlanks = (entries) =>
  Object.fromEntries(entries.filter(([, value]) => value !== 0n && value !== ''));
const nameOf = (kind, ...keys) => `${kind} ${keys.map((key) => key.toString(16)).join(' ')}`;
const commons = new Map();

async function referenceFor({ fork, accounts, caller }: Scenario) {
  if (!commons.has(fork)) commons.set(fork, new Common({ chain: Mainnet, hardfork: fork }));
  const [common, stateManager] = [commons.get(fork), new SimpleStateManager()];
  for (const { address, code, balance, nonce, storage = [] } of accounts) {
    const at = createAddressFromBigInt(address);
    await stateManager.putAccount(at, new Account(nonce, balance));
    if (code?.length) await stateManager.putCode(at, code);
    for (const [key, value] of storage)
      if (value !== 0n)
        await stateManager.putStorage(
          at,
          wordBytes(key),
          wordBytes(value, Math.ceil(value.toString(16).length / 2)),
        );
  }
  const evm = await createEVM({ common, stateManager });
  const warm = [
    caller,
    accounts[0].address,
    ...(common.isActivatedEIP(3651) ? [BLOCK.coinbase] : []),
  ].map((address) => hexOf(wordBytes(address, 20)));
  for (const address of [...warm, ...getActivePrecompiles(common).keys()])
    evm.journal.addAlwaysWarmAddress(address);
  return { evm, stateManager };
}

export async function onReference(scenario: Scenario) {
  const { evm, stateManager } = await referenceFor(scenario);
  const header = {
    ...BLOCK,
    coinbase: createAddressFromBigInt(BLOCK.coinbase),
    difficulty: BLOCK.prevRandao,
    prevRandao: wordBytes(BLOCK.prevRandao),
    baseFeePerGas: BLOCK.baseFee,
    getBlobGasPrice: () => BLOCK.blobBaseFee,
  };
  const { execResult: result } = await evm.runCall({
    caller: createAddressFromBigInt(scenario.caller),
    to: createAddressFromBigInt(scenario.accounts[0].address),
    data: Uint8Array.from(scenario.data),
    value: scenario.value,
    gasLimit: scenario.gas,
    gasPrice: BLOCK.gasPrice,
    block: { header },
    skipNonceIncrement: true,
  });
  const isRemoved = (address) =>
    result.selfdestruct?.has(address) &&
    (!evm.common.isActivatedEIP(6780) || result.createdAddresses?.has(address));
  const kept = (map) => [...map].filter(([key, value]) => value && !isRemoved(key.slice(0, 42)));
  const error = result.exceptionError?.error;
  return {
    status: error === undefined ? 'success' : error === 'revert' ? error : 'exception',
    gasUsed: result.executionGasUsed,
    refund: result.gasRefund ?? 0n,
    output: hexOf(result.returnValue),
    logs: (result.logs ?? []).map(([address, topics, data]) => [
      bytesToBigInt(address),
      topics.map((topic) => bytesToBigInt(topic)),
      hexOf(data),
    ]),
    state: withoutBlanks([
      ...kept(stateManager.topAccountStack()).flatMap(([at, account]) =>
        ['balance', 'nonce'].map((kind) => [nameOf(kind, BigInt(at)), account[kind]]),
      ),
      ...kept(stateManager.topCodeStack()).map(([at, code]) => [
        nameOf('code', BigInt(at)),
        hexOf(code),
      ]),
      ...kept(stateManager.topStorageStack()).map(([key, value]) => [
        nameOf('storage', ...key.split('_').map(BigInt)),
        bytesToBigInt(value),
      ]),
    ]),
  };
}

/** A machine about to call the world's first account. The parts of the message and the world may be symbolic. */
export function calling(fork, world, message, path) {
  const [semantics, environment, { address }] = [
    semanticsOf(fork),
    { ...BLOCK, origin: message.caller },
    world.accounts[0],
  ];
  const call = {
    kind: 'call',
    address,
    codeAddress: address,
    isStatic: false,
    stipend: 0n,
    depth: 0n,
    paysValue: true,
    returnArea: [0n, 0n],
    ...message,
  };
  return new Machine(
    semantics,
    environment,
    startTransaction(world, semantics, environment, address, path),
    call,
    path,
  );
}

/** What a finished machine comes to under a model. The scenario says which keys may have been set before the call. */
export function observed(
  { outcome, world: last }: Machine,
  path: ConcretePath,
  { accounts }: Scenario,
) {
  const world = endTransaction(last);
  const int = (term) => path.constantOf(term);
  const entries = (store, keys, ...name) =>
    [...keys, ...store.writtenKeys().map(int)].map((key) => [
      nameOf(...name, key),
      int(store.read(key, path)),
    ]);
  const addresses = accounts.map(({ address }) => address);
  const slotsOf = (address) =>
    accounts.find((account) => account.address === address)?.storage?.map(([key]) => key) ?? [];
  return {
    status: ['success', 'revert'].includes(outcome.status) ? outcome.status : 'exception',
    gasUsed: int(outcome.gasUsed),
    refund: int(last.refund),
    output: hexOf(outcome.output.toArray(path)),
    logs: logsInOrder(last).map(({ address, topics, data }) => [
      int(address),
      topics.map(int),
      hexOf(data.toArray(path)),
    ]),
    state: withoutBlanks([
      ...entries(world.balances, addresses, 'balance'),
      ...entries(world.nonces, addresses, 'nonce'),
      ...world.accounts.flatMap(({ address, code, storage }) => [
        [nameOf('code', int(address)), hexOf(code.bytes.toArray(path))],
        ...entries(storage, slotsOf(int(address)), 'storage', int(address)),
      ]),
    ]),
  };
}

export const storeOf = (entries) =>
  entries.reduce((store, [key, value = 0n]) => store.set(key, value), Store.zeros);

export function worldOf(accounts: Scenario['accounts']) {
  return {
    ...closedWorld(
      accounts.map(({ address, code, storage = [] }) =>
        newAccount(address, code && Code.of(code), storeOf(storage)),
      ),
    ),
    balances: storeOf(accounts.map(({ address, balance }) => [address, balance])),
    nonces: storeOf(accounts.map(({ address, nonce }) => [address, nonce])),
  };
}

export function onTables(scenario: Scenario) {
  const { fork, accounts, caller, data, value, gas } = scenario;
  const path = new ConcretePath();
  const machine = calling(
    fork,
    worldOf(accounts),
    { caller, data: Bytes.of(data), value, gas },
    path,
  );
  run(machine, Infinity);
  return { ...observed(machine, path, scenario), reason: machine.outcome.status };
}

const flattened = ({ state, ...rest }) => ({ ...rest, ...state });
export const show = (value) =>
  JSON.stringify(value, (_, part) => (typeof part === 'bigint' ? `0x${part.toString(16)}` : part));

/** Compares all that `expected` speaks of, and the whole state. */
export function assertSame(actual, expected, context) {
  const [mine, theirs] = [flattened(actual), flattened(expected)];
  const differing = Object.keys({ ...theirs, ...actual.state }).filter(
    (key) => show(mine[key]) !== show(theirs[key]),
  );
  if (differing.length > 0)
    throw new Error(
      [
        context(),
        ...differing.map(
          (key) => `${key}:\n  got      ${show(mine[key])}\n  expected ${show(theirs[key])}`,
        ),
      ].join('\n'),
    );
}
