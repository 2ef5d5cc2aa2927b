// Runs a folder of state-test vectors on the rule tables: npm run conformance -- FOLDER
// [PART-OF-NAME]
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { semanticsOf } from '../rewrite-rules/evm/index.ts';
import {
  type Block,
  closedWorld,
  Code,
  ConcretePath,
  newAccount,
  runTransaction,
  Store,
  type Transaction,
  type World,
} from '../src/kernel/evm/index.ts';
import type { Int } from '../src/kernel/term/index.ts';

type State = Record<
  string,
  { balance: string; nonce: string; code: string; storage: Record<string, string> }
>;

interface Vector {
  name: string;
  env: Record<
    | 'coinbase'
    | 'number'
    | 'timestamp'
    | 'gasLimit'
    | 'baseFee'
    | 'prevRandao'
    | 'excessBlobGas'
    | 'parentHash',
    string
  >;
  tx: Record<'sender' | 'to' | 'data' | 'value' | 'gasLimit', string> &
    Partial<Record<'gasPrice' | 'maxFeePerGas' | 'maxPriorityFeePerGas', string>> & {
      accessList?: { address: string; storageKeys: string[] }[];
    };
  pre: State;
  post: State;
  gasUsed: string;
}

const BLOB_FEE_FRACTION = 3338477n;
const path = new ConcretePath();
const bytesOf = (hex: string): Buffer => Buffer.from(hex.slice(2), 'hex');
const hexOf = (value: Int): string => `0x${path.constantOf(value).toString(16)}`;

/** EIP-4844's series for e to the power of `excess / BLOB_FEE_FRACTION`. */
function blobBaseFee(excess: bigint): bigint {
  let sum = 0n;
  for (
    let term = BLOB_FEE_FRACTION, i = 1n;
    term > 0n;
    term = (term * excess) / (BLOB_FEE_FRACTION * i++)
  )
    sum += term;
  return sum / BLOB_FEE_FRACTION;
}

function blockOf({ env }: Vector): Block {
  return {
    coinbase: BigInt(env.coinbase),
    number: BigInt(env.number),
    timestamp: BigInt(env.timestamp),
    gasLimit: BigInt(env.gasLimit),
    chainId: 1n,
    baseFee: BigInt(env.baseFee),
    prevRandao: BigInt(env.prevRandao),
    blobBaseFee: blobBaseFee(BigInt(env.excessBlobGas)),
    blockHash: (number) => (number === BigInt(env.number) - 1n ? BigInt(env.parentHash) : 0n),
    blobHash: () => 0n,
  };
}

function transactionOf({ tx }: Vector): Transaction {
  return {
    sender: BigInt(tx.sender),
    to: tx.to ? BigInt(tx.to) : undefined,
    data: bytesOf(tx.data),
    value: BigInt(tx.value),
    gasLimit: BigInt(tx.gasLimit),
    maxFee: BigInt(tx.maxFeePerGas ?? tx.gasPrice!),
    maxPriorityFee: BigInt(tx.maxPriorityFeePerGas ?? tx.gasPrice!),
    accessList: tx.accessList?.map(({ address, storageKeys }) => ({
      address: BigInt(address),
      slots: storageKeys.map(BigInt),
    })),
  };
}

const storeOf = (entries: [string, string][]): Store =>
  entries.reduce((store, [key, value]) => store.set(BigInt(key), BigInt(value)), Store.zeros);

function worldOf(state: State): World {
  const accounts = Object.entries(state);
  return {
    ...closedWorld(
      accounts.map(([address, { code, storage }]) =>
        newAccount(BigInt(address), Code.of(bytesOf(code)), storeOf(Object.entries(storage))),
      ),
    ),
    balances: storeOf(accounts.map(([address, { balance }]) => [address, balance])),
    nonces: storeOf(accounts.map(([address, { nonce }]) => [address, nonce])),
  };
}

/** All that is not zero or empty, by name. */
function factsOf({ accounts, balances, nonces }: World, gasUsed: bigint): Map<string, string> {
  const entries = (name: string, store: Store): [string, string][] =>
    store.writtenKeys().map((key) => [`${name}[${hexOf(key)}]`, hexOf(store.read(key, path))]);
  const facts = accounts.flatMap(({ address, code, storage }): [string, string][] => [
    [`code[${hexOf(address)}]`, Buffer.from(code.opcodes).toString('hex')],
    ...entries(`storage[${hexOf(address)}]`, storage),
  ]);
  facts.push(
    ['gas', String(gasUsed)],
    ...entries('balance', balances),
    ...entries('nonce', nonces),
  );
  return new Map(facts.filter(([, value]) => value !== '' && value !== '0x0'));
}

function differences(vector: Vector): string[] {
  const { world, gasUsed } = runTransaction(
    transactionOf(vector),
    worldOf(vector.pre),
    blockOf(vector),
    semanticsOf('cancun'),
  );
  const [actual, expected] = [
    factsOf(world, gasUsed),
    factsOf(worldOf(vector.post), BigInt(vector.gasUsed)),
  ];
  return [...new Set([...expected.keys(), ...actual.keys()])]
    .filter((name) => actual.get(name) !== expected.get(name))
    .map(
      (name) =>
        `${name} is ${actual.get(name) ?? 'empty'}, expected ${expected.get(name) ?? 'empty'}`,
    );
}

const [folder, partOfName = ''] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: npm run conformance -- FOLDER [PART-OF-NAME]');
  process.exit(2);
}
let [cases, agreeing] = [0, 0];
for (const file of readdirSync(folder)
  .filter((name) => name.endsWith('.jsonl.gz'))
  .sort()) {
  for (const line of gunzipSync(readFileSync(join(folder, file)))
    .toString()
    .trim()
    .split('\n')) {
    const vector = JSON.parse(line) as Vector;
    if (!vector.name.includes(partOfName)) continue;
    cases++;
    try {
      const found = differences(vector);
      if (found.length === 0) agreeing++;
      else console.log(`${vector.name}\n  ${found.join('\n  ')}`);
    } catch (error) {
      console.log(vector.name, error);
    }
  }
}
console.log(
  `${agreeing} of ${cases} cases agree (${(process.cpuUsage().user / 1e6).toFixed(1)} s of CPU)`,
);
process.exitCode = cases > 0 && agreeing === cases ? 0 : 1;
