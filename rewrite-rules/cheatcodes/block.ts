// The block and the transaction.
import { itemsOf, type List } from '../../src/contract/values.ts';
import { type Environment, type Fork, type Machine, Stuck } from '../../src/kernel/evm/index.ts';
import { apply, eq, gt, type Int, ite, or, type Symbol, unsignedRange } from '../../src/kernel/term/index.ts';
import { isSince } from '../evm/schedule.ts';
import type { EffectChange } from '../evm/row.ts';
import { type Cheat, cheat, type Context, depthOf, forgeRefusal, MAX_UINT64, type Reply, textBytes } from './cheat.ts';

type BlockField = Exclude<keyof Environment, 'blockHash' | 'blobHash'>;

/** Not far beyond this, forge's own arithmetic overflows. */
const MAX_EXCESS_BLOB_GAS = 100_000_000n;

const changing = (changes: Partial<Environment>, { machine }: Context): Reply => ({ environment: { ...machine.environment, ...changes } });

function changingForTransaction(changes: Partial<Environment>, context: Context): Reply {
  const { machine: { environment }, state } = context;
  const before = Object.fromEntries(Object.keys(changes).map((field) => [field, environment[field as keyof Environment]]));
  return { ...changing(changes, context), state: { lapsing: { ...before, ...state.lapsing } } };
}

const tooLarge = (value: Int, context: Context): Reply | undefined => forgeRefusal(gt(value, MAX_UINT64), 'the value must be below 2^64', context);

function before(fork: Fork['name'], context: Context): Reply | undefined {
  return forgeRefusal(!isSince(context.machine.semantics.fork, fork), `the cheatcode needs the fork ${fork}`, context);
}

function setting(signature: string, field: BlockField, refusal?: typeof tooLarge): Cheat {
  return cheat(signature, ({ value }, context) => refusal?.(value, context) ?? changing({ [field]: value }, context));
}

const getting = (name: string, field: BlockField): Cheat => cheat(`${name}(): uint256`, (_, { machine }) => ({ gives: [machine.environment[field]] }));

/** Of the transactions of a test, forge keeps the chain id of `setUp` alone. */
function withChainId(chainId: Int, context: Context): Reply {
  const lasts = !context.harness.followsForge || context.state.phase === 'setUp';
  return (lasts ? changing : changingForTransaction)({ chainId }, context);
}

/** Under `isolate`, forge builds a transaction for each call from the environment, and puts parts of that back afterwards. */
export function requireUnaffectedByIsolation(changed: Environment, machine: Machine): void {
  const unaffected = ['timestamp', 'number', 'coinbase', 'prevRandao', 'blockHash', ...(depthOf(machine) === 0n ? ['baseFee', 'gasPrice', 'chainId'] : [])];
  const field = (Object.keys(changed) as (keyof Environment)[]).find((key) => changed[key] !== machine.environment[key] && !unaffected.includes(key));
  if (field) throw new Stuck(`under \`isolate\` in foundry.toml, this change of ${field} is not supported`);
}

/** EIP-4844's price of blob gas, a series for `e ** (excess / fraction)`. */
function blobPrice(fraction: bigint): Symbol {
  const compute = ([excess]: readonly bigint[]): bigint => {
    let sum = 0n;
    for (let i = 1n, term = fraction; term > 0n && excess <= MAX_EXCESS_BLOB_GAS; term = (term * excess) / (fraction * i++)) sum += term;
    return sum / fraction;
  };
  return { name: `blobPrice${fraction}`, range: unsignedRange(64), compute };
}

const [CANCUN_BLOB_PRICE, PRAGUE_BLOB_PRICE] = [blobPrice(3338477n), blobPrice(5007716n)];

function withExcessBlobGas(excessBlobGas: Int, context: Context): Reply {
  const { machine, path } = context;
  if (path.decide(gt(excessBlobGas, MAX_EXCESS_BLOB_GAS))) throw new Stuck(`vm.blobBaseFee is given more than ${MAX_EXCESS_BLOB_GAS}`);
  const price = isSince(machine.semantics.fork, 'prague') ? PRAGUE_BLOB_PRICE : CANCUN_BLOB_PRICE;
  return { ...changing({ blobBaseFee: apply(price, [excessBlobGas]) }, context), state: { excessBlobGas } };
}

export const blockHashWithin64Bits: EffectChange = (effect) => (operands, machine) => {
  if (machine.path.decide(gt(machine.environment.number, MAX_UINT64))) throw new Stuck('a block hash is read at a block number beyond the 64 bits that forge looks at');
  return effect(operands, machine);
};

export const blockCheats: readonly Cheat[] = [
  setting('warp(uint256 value)', 'timestamp'),
  setting('roll(uint256 value)', 'number'),
  setting('coinbase(address value)', 'coinbase'),
  setting('fee(uint256 value)', 'baseFee', tooLarge),
  setting('txGasPrice(uint256 value)', 'gasPrice', tooLarge),
  setting('prevrandao(uint256|bytes32 value)', 'prevRandao', (_, context) => before('paris', context)),
  setting('difficulty(uint256 value)', 'prevRandao', (_, context) =>
    forgeRefusal(isSince(context.machine.semantics.fork, 'paris'), 'there is no difficulty since paris', context)),
  cheat('chainId(uint256 value)', ({ value }, context) => tooLarge(value, context) ?? withChainId(value, context)),
  getting('getBlockTimestamp', 'timestamp'),
  getting('getBlockNumber', 'number'),
  getting('getChainId', 'chainId'),
  cheat('getEvmVersion(): string', (_, { machine }) => ({ gives: [textBytes(machine.semantics.fork.name.replace('paris', 'merge'))] })),

  // Whatever their names say, these two set and get the excess of blob gas, from which the fee follows.
  cheat('blobBaseFee(uint256 excess)', ({ excess }, context) => before('cancun', context) ?? withExcessBlobGas(excess, context)),
  cheat('getBlobBaseFee(): uint256', (_, { state }) => ({ gives: [state.excessBlobGas] })),

  cheat('setBlockhash(uint256 number, bytes32 hash)', ({ number, hash }, context) => {
    const { environment } = context.machine;
    const blockHash = (asked: Int): Int => ite(eq(asked, number), hash, environment.blockHash(asked));
    const isTooLate = or(gt(number, environment.number), gt(number, MAX_UINT64));
    return forgeRefusal(isTooLate, 'there is no such block yet', context) ?? changing({ blockHash }, context);
  }),
  cheat<{ hashes: List }>('blobhashes(bytes32[] hashes)', ({ hashes }, context) => {
    const items = itemsOf<Int>(hashes, context.path);
    const blobHash = (index: Int): Int => items.reduce((others, hash, i) => ite(eq(index, BigInt(i)), hash, others), 0n);
    return before('cancun', context) ?? changingForTransaction({ blobHash }, context);
  }),
];
