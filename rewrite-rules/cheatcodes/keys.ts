// Private keys. On symbolic keys and digests, addresses and signatures are functions that models compute.
import { PROVED, STANDING } from '../../src/kernel/evm/index.ts';
import { sign, type Signature } from '../../src/kernel/evm/precompiled/signing.ts';
import { add, ADDRESSES, all, apply, eq, implies, inRange, type Int, isConstant, gt, mul, type Range, sub, type Symbol, contains } from '../../src/kernel/term/index.ts';
import { CURVE_ORDER, ECRECOVER, fitsOneDigest, signerWith } from '../evm/precompiles.ts';
import { type Cheat, cheat, type Context, type Reply } from './cheat.ts';

const KEYS: Range = { lo: 1n, hi: CURVE_ORDER - 1n };
/** The range that EIP-1352 keeps for them. */
const LAST_PRECOMPILE = 0xffffn;

/** A model that breaks a path's conditions may ask about a key that is none. */
const valid = (key: bigint): bigint => (contains(KEYS, key) ? key : 1n);

function remembered<T>(compute: (args: readonly bigint[]) => T): (args: readonly bigint[]) => T {
  const results = new Map<string, T>();
  return (args) => {
    const key = args.join();
    if (!results.has(key)) results.set(key, compute(args));
    return results.get(key)!;
  };
}

const ADDRESS_OF: Symbol = { name: 'addr', range: ADDRESSES, compute: remembered(([key]) => signerWith(valid(key))) };
const signatureOf = remembered(([key, digest]) => sign(valid(key), BigInt.asUintN(256, digest)));
const part = (name: keyof Signature, range: Range): Symbol => ({ name: `sign.${name}`, range, compute: (args) => signatureOf(args)[name] });
const SIGNATURE = [part('v', { lo: 27n, hi: 28n }), part('r', KEYS), part('s', { lo: 1n, hi: CURVE_ORDER / 2n })];

function withKey(key: Int, { path, state: { keys } }: Context, gives: (address: Int) => Int[]): Reply {
  if (!path.decide(inRange(key, KEYS))) return { reverts: 'a private key must lie between 1 and the order of secp256k1' };
  const address = apply(ADDRESS_OF, [key]);
  const others = keys.filter((other) => !isConstant(key) || !isConstant(other));
  if (!isConstant(key) || others.length > 0) {
    path.assume(all([gt(address, LAST_PRECOMPILE), ...others.map((other) => implies(eq(address, apply(ADDRESS_OF, [other])), eq(key, other)))]), STANDING.keys);
  }
  return { gives: gives(address), state: { keys: keys.includes(key) ? keys : [...keys, key] } };
}

function signing(signature: string, shape: (parts: Int[]) => Int[]): Cheat {
  return cheat(signature, ({ key, digest }, context) => withKey(key, context, (address) => {
    const parts = SIGNATURE.map((symbol) => apply(symbol, [key, digest]));
    if (!parts.every(isConstant)) context.path.learn(eq(apply(ECRECOVER, [digest, ...parts]), address), PROVED.consequence);
    context.path.learn(fitsOneDigest(address, [digest, ...parts]), isConstant(digest) ? PROVED.consequence : STANDING.signatures);
    return shape(parts);
  }));
}

export const keyCheats: readonly Cheat[] = [
  cheat('addr|rememberKey(uint256 key): address', ({ key }, context) => withKey(key, context, (address) => [address])),
  signing('sign(uint256 key, bytes32 digest): uint8, bytes32, bytes32', (parts) => parts),
  // EIP-2098
  signing('signCompact(uint256 key, bytes32 digest): bytes32, bytes32', ([v, r, s]) => [r, add(s, mul(sub(v, 27n), 1n << 255n))]),
];
