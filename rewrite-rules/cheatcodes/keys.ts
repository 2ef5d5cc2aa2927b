// Private keys. On symbolic keys and digests, addresses and signatures are functions that models compute.
import { tupleOf } from '../../src/contract/abi-encoding.ts';
import { isTuple, type Tuple } from '../../src/contract/values.ts';
import { type Bytes, type Call, type Machine, type Path, PROVED, STANDING, type Transition } from '../../src/kernel/evm/index.ts';
import { type CurveName, publicKeyOf, sign, type Signature } from '../../src/kernel/evm/precompiled/signing.ts';
import { add, ADDRESSES, all, apply, type Bool, contains, eq, ge, hasOp, implies, inRange, type Int, intArgs, isConstant, mul, ne, type Range, sub, type Symbol, WORDS } from '../../src/kernel/term/index.ts';
import { asSigned, CURVE_ORDER, ECRECOVER, fitsOneDigest, precompileRule, signerWith } from '../evm/precompiles.ts';
import { STAND_IN } from './calls.ts';
import { type Cheat, cheat, type Context, knownText, type Reply } from './cheat.ts';
import { CONSOLE, stateOf } from './state.ts';

const ORDERS: Readonly<Record<CurveName, bigint>> = { secp256k1: CURVE_ORDER, p256: 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n };

const keysOf = (curve: CurveName): Range => ({ lo: 1n, hi: ORDERS[curve] - 1n });
const NO_KEY: Reply = { reverts: 'a private key must lie between 1 and the order of its curve' };

/** A model that breaks a path's conditions may ask about a key that is none. */
const valid = (key: bigint, curve: CurveName): bigint => (contains(keysOf(curve), key) ? key : 1n);

function remembered<T>(compute: (args: readonly bigint[]) => T): (args: readonly bigint[]) => T {
  const results = new Map<string, T>();
  return (args) => {
    const key = args.join();
    if (!results.has(key)) results.set(key, compute(args));
    return results.get(key)!;
  };
}

const ADDRESS_OF: Symbol = { name: 'addr', range: ADDRESSES, compute: remembered(([key]) => signerWith(valid(key, 'secp256k1'))) };

function signatureOn(curve: CurveName, prefix: string): Symbol[] {
  const signatureOf = remembered(([key, digest]) => sign(valid(key, curve), BigInt.asUintN(256, digest), curve));
  const part = (name: keyof Signature, range: Range): Symbol => ({ name: `${prefix}.${name}`, range, compute: (args) => signatureOf(args)[name] });
  return [part('v', { lo: 27n, hi: 28n }), part('r', keysOf(curve)), part('s', { lo: 1n, hi: ORDERS[curve] / 2n })];
}

function publicKeyOn(curve: CurveName): Symbol[] {
  const pointOf = remembered(([key]) => publicKeyOf(valid(key, curve), curve));
  return (['x', 'y'] as const).map((name) => ({ name: `${curve}.${name}`, range: WORDS, compute: (args) => pointOf(args)[name] }));
}

const [SIGNATURE, PUBLIC_KEY] = [signatureOn('secp256k1', 'sign'), publicKeyOn('secp256k1')];

/** Nobody has a key to a small address, or to one that was made from a hash. A test may well give code to that of a key. */
function isNoContract(address: Int, { world, state: { etched } }: Context): Bool {
  const contracts = world.accounts.filter((account) => isConstant(account.address) && !account.code.isEmpty && account.code !== STAND_IN);
  const made = etched.some((other) => !isConstant(other)) ? [] : contracts.filter((account) => !etched.includes(account.address));
  return all([ge(address, 1n << 64n), ne(address, CONSOLE), ...made.map((account) => ne(address, account.address))]);
}

function withKey(key: Int, context: Context, gives: (address: Int) => Reply['gives']): Reply {
  const { path, state: { keys } } = context;
  if (!path.decide(inRange(key, keysOf('secp256k1')))) return NO_KEY;
  const address = apply(ADDRESS_OF, [key]);
  const others = keys.filter((other) => !isConstant(key) || !isConstant(other));
  if (!isConstant(key) || others.length > 0) {
    const isOwn = others.map((other) => implies(eq(address, apply(ADDRESS_OF, [other])), eq(key, other)));
    path.assume(all([isNoContract(address, context), ...isOwn]), STANDING.keys);
  }
  return { gives: gives(address), state: { keys: keys.includes(key) ? keys : [...keys, key] } };
}

/** The same holds of a contract that is created later. */
export function assumeApartFromKeys(created: Int, machine: Machine): void {
  for (const key of stateOf(machine).keys) if (!isConstant(key)) machine.path.assume(ne(apply(ADDRESS_OF, [key]), created), STANDING.keys);
}

export function remembering(key: Int, context: Context): Reply {
  const reply = withKey(key, context, (address) => [address]);
  return reply.gives ? { ...reply, state: { ...reply.state, hasSigners: true } } : reply;
}

function signing(name: string, results: string, shape: (parts: Int[]) => Int[]): Cheat {
  return cheat<{ signer: Int | Tuple; digest: Int }>(`${name}(uint256|Wallet signer, bytes32 digest): ${results}`, ({ signer, digest }, context) => {
    const key = isTuple(signer) ? (signer.items[3] as Int) : signer;
    return withKey(key, context, (address) => {
      const parts = SIGNATURE.map((symbol) => apply(symbol, [key, digest]));
      if (!parts.every(isConstant)) context.path.learn(eq(apply(ECRECOVER, [digest, ...parts]), address), PROVED.consequence);
      context.path.learn(fitsOneDigest(address, [digest, ...parts]), isConstant(digest) ? PROVED.consequence : STANDING.signatures);
      return shape(parts);
    });
  });
}

/** The key and the digest of the signature that a call of `ecrecover` is given, if `sign` has made it. */
function signedIn({ codeAddress, data }: Call, path: Path): readonly Int[] | undefined {
  const [, ...parts] = (codeAddress === 1n && data.words(path)) || [];
  const args = parts.length === 3 && hasOp(parts[1], 'apply') ? intArgs(parts[1]) : [];
  const isOwn = args.length === 2 && parts.every((part, i) => part === apply(SIGNATURE[i], args));
  return isOwn ? args : undefined;
}

/** Says outright what the solver would have to work out: another digest gives another signer. */
export const ownSignatureRule: Transition<Call> = {
  name: 'call.recover-own-signature',
  when: (call, { path }) => signedIn(call, path) !== undefined,
  effect: (call, machine) => {
    const { path } = machine;
    const [[key, digest], words] = [signedIn(call, path)!, call.data.words(path)!];
    const isSigner = eq(apply(ECRECOVER, words), apply(ADDRESS_OF, [key]));
    path.learn(implies(isSigner, eq(asSigned(words[0]), asSigned(digest))), STANDING.signatures);
    return precompileRule.effect(call, machine);
  },
};

function createWallet({ key: given, label }: { key?: Int; label?: Bytes }, context: Context): Reply {
  const { path, state } = context;
  if (label) knownText(label, path, 'the label of a wallet');
  const key = given ?? label!.hash(path);
  const reply = withKey(key, context, (address) => [tupleOf([address, ...PUBLIC_KEY.map((symbol) => apply(symbol, [key])), key])]);
  return label && reply.gives ? { ...reply, state: { ...reply.state, labels: [...state.labels, { address: apply(ADDRESS_OF, [key]), label }] } } : reply;
}

function onP256(signature: string, results: readonly Symbol[]): Cheat {
  return cheat(signature, (args, { path }) =>
    (path.decide(inRange(args.key, keysOf('p256'))) ? { gives: results.map((symbol) => apply(symbol, Object.values(args))) } : NO_KEY));
}

export const keyCheats: readonly Cheat[] = [
  cheat('addr(uint256 key): address', ({ key }, context) => withKey(key, context, (address) => [address])),
  cheat('rememberKey(uint256 key): address', ({ key }, context) => remembering(key, context)),
  cheat('createWallet(uint256 key, string label?): Wallet', createWallet),
  cheat('createWallet(string label): Wallet', createWallet),
  signing('sign', 'uint8, bytes32, bytes32', (parts) => parts),
  // EIP-2098
  signing('signCompact', 'bytes32, bytes32', ([v, r, s]) => [r, add(s, mul(sub(v, 27n), 1n << 255n))]),
  onP256('publicKeyP256(uint256 key): uint256, uint256', publicKeyOn('p256')),
  onP256('signP256(uint256 key, bytes32 digest): bytes32, bytes32', signatureOn('p256', 'signP256').slice(1)),
];
