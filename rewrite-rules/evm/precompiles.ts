// Precompiles are computed on constants. On other input each is an arbitrary function of that input.
import { hexToBytes } from '../../src/base/bytes.ts';
import { Bytes, type Call, ConcretePath, type Effect, exhausted, type Fork, type Machine, type Path, returning, STANDING, Stuck, type Transition, unknownAnswer, wordsIn, wordSource } from '../../src/kernel/evm/index.ts';
import { addressOfKey, sign } from '../../src/kernel/evm/precompiled/signing.ts';
import { add, ADDRESSES, and, any, apply, BITS, type Bool, bytesToInt, eq, hasOp, implies, inRange, type Int, isConstant, ite, le, LimitError, lt, mod, mul, ne, not, type Range, type Symbol, unsignedRange, WORDS, wordSize, wordsToHex } from '../../src/kernel/term/index.ts';
import { modexpOfWords } from './modexp.ts';
import { paid } from './row.ts';
import { FORKS, isSince } from './schedule.ts';
import { answering } from './unknown-code.ts';
import * as compiled from '../../src/kernel/evm/precompiled/index.ts';

interface Result {
  readonly gas: Int;
  readonly succeeds: Bool;
  readonly output: Bytes;
}

interface Precompile {
  readonly address: bigint;
  readonly name: string;
  readonly since?: Fork['name'];
  readonly concrete: compiled.Precompiled;
  /** What is known on symbolic input, beyond being a function of it. */
  readonly symbolic?: (input: Bytes, path: Path) => Partial<Result>;
  readonly outputSize?: bigint;
}

/** More than a block holds. A costlier call could compute for hours, and cannot be interrupted. */
const MAX_COMPUTED_GAS = 1n << 27n;

const wordFunctions = new Map<string, Symbol>();

/** A precompile's one-word result for input of a fixed size, as a function that models compute. */
function wordFunction(name: string, concrete: compiled.Precompiled, size: number, range: Range): Symbol {
  const results = new Map<string, bigint>();
  const compute = (words: readonly bigint[]): bigint => {
    const hex = wordsToHex(size, words.map((word, i) => BigInt.asUintN(8 * wordSize(size, i), word)));
    if (!results.has(hex)) results.set(hex, bytesToInt(concrete.run(hexToBytes(hex))!));
    return results.get(hex)!;
  };
  if (!wordFunctions.has(name)) wordFunctions.set(name, { name, range, compute });
  return wordFunctions.get(name)!;
}

const generatedKeys = new Map<bigint, bigint>();

export const CURVE_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;

/** The key's address. From now on the search for a model can sign for it. */
export function signerWith(key: bigint): bigint {
  const address = addressOfKey(key);
  generatedKeys.set(address, key);
  return address;
}

/**
 * Signs the digest with the wanted signer's key, if that is one of ours, and otherwise with a new one. A search that
 * has moved away from that signature gets its mirror image, which is just as valid.
 */
function signed([digest, ...given]: readonly bigint[], wanted: Range, seed: number): bigint[] {
  if (wanted.hi === 0n) return [digest, 0n, 0n, 0n];
  const key = (wanted.lo === wanted.hi && generatedKeys.get(BigInt(wanted.lo))) || BigInt(seed + 1);
  signerWith(key);
  const { v, r, s } = sign(key, BigInt.asUintN(256, digest));
  return given.includes(r) || given.includes(s) ? [digest, 55n - v, r, CURVE_ORDER - s] : [digest, v, r, s];
}

function isSignature([, v, r, s]: readonly Int[]): Bool {
  const scalars = { lo: 1n, hi: CURVE_ORDER - 1n };
  return and(inRange(v, { lo: 27n, hi: 28n }), inRange(r, scalars), inRange(s, scalars));
}

/** The signer of `(digest, v, r, s)`, or zero. */
export const ECRECOVER: Symbol = { ...wordFunction('ecrecover', compiled.ecrecover, 128, ADDRESSES), steer: signed };

/** Digests that differ by the curve's order count as one, and no hash is known to be so near either end of a word. */
export const asSigned = (digest: Int): Int => (hasOp(digest, 'keccak') || hasOp(digest, 'keccakOf') ? digest : mod(digest, CURVE_ORDER));

/** That a signer and a signature fit one digest only. */
export function fitsOneDigest(signer: Int, [digest, ...signature]: readonly Int[]): Bool {
  const signedDigest = apply({ name: '#signed digest', range: WORDS }, [signer, ...signature]);
  return implies(ne(signer, 0n), eq(signedDigest, asSigned(digest)));
}

export function digestOf(name: 'sha256' | 'ripemd160', input: Bytes, path: Path): Int {
  const [concrete, range] = name === 'sha256' ? [compiled.sha256, WORDS] : [compiled.ripemd160, ADDRESSES];
  const [words, size] = [input.words(path), path.simplify(input.length)];
  if (!words && path instanceof ConcretePath) throw new Stuck(`a replay cannot compute this ${name}`);
  if (!words) return apply({ name: `${name} by keccak`, range }, [input.hash(path)]);
  return apply(wordFunction(`${name}_${size as bigint}`, concrete, Number(size), range), words);
}

/** For precompiles whose price is so much, and so much more for each word. */
function linearGas(concrete: compiled.Precompiled, input: Bytes): Int {
  const base = concrete.gas(new Uint8Array());
  return add(base, mul(concrete.gas(new Uint8Array(32)) - base, wordsIn(input.length)));
}

function total(address: bigint, name: string, concrete: compiled.Precompiled, output: (input: Bytes, path: Path) => Bytes): Precompile {
  return { address, name, concrete, symbolic: (input, path) => ({ gas: linearGas(concrete, input), succeeds: true, output: output(input, path) }) };
}

function recovered(input: Bytes, path: Path): Bytes {
  const words = input.slice(0n, 128n, path).words(path)!;
  if (path.holds(not(isSignature(words)))) return Bytes.empty;
  const signer = apply(ECRECOVER, words);
  if (!isConstant(signer)) path.learn(fitsOneDigest(signer, words), STANDING.signatures);
  return path.decide(eq(signer, 0n)) ? Bytes.empty : Bytes.ofInt(signer);
}

function modexp(concrete: compiled.Precompiled, since?: Fork['name']): Precompile {
  const symbolic = (input: Bytes, path: Path): Partial<Result> =>
    modexpOfWords(concrete, input, path) ?? { output: arbitraryOutput('modexp', input.hash(path), input.load(64n, path)) };
  return { address: 0x05n, name: 'modexp', since, concrete, symbolic };
}

/** A later row for an address replaces an earlier one. */
const PRECOMPILES: readonly Precompile[] = [
  total(0x01n, 'ecrecover', compiled.ecrecover, recovered),
  total(0x02n, 'sha256', compiled.sha256, (input, path) => Bytes.ofInt(digestOf('sha256', input, path))),
  total(0x03n, 'ripemd160', compiled.ripemd160, (input, path) => Bytes.ofInt(digestOf('ripemd160', input, path))),
  total(0x04n, 'identity', compiled.identity, (input) => input),
  modexp(compiled.modexpByzantium),
  modexp(compiled.modexpBerlin, 'berlin'),
  modexp(compiled.modexpOsaka, 'osaka'),
  { address: 0x06n, name: 'bn254Add', concrete: compiled.bn254Add, outputSize: 64n },
  { address: 0x07n, name: 'bn254Mul', concrete: compiled.bn254Mul, outputSize: 64n },
  { address: 0x08n, name: 'bn254Pairing', concrete: compiled.bn254Pairing, outputSize: 32n },
  { address: 0x09n, name: 'blake2f', concrete: compiled.blake2f, outputSize: 64n },
  { address: 0x0an, name: 'pointEvaluation', since: 'cancun', concrete: compiled.pointEvaluation, outputSize: 64n },
  { address: 0x0bn, name: 'blsG1Add', since: 'prague', concrete: compiled.blsG1Add, outputSize: 128n },
  { address: 0x0cn, name: 'blsG1Msm', since: 'prague', concrete: compiled.blsG1Msm, outputSize: 128n },
  { address: 0x0dn, name: 'blsG2Add', since: 'prague', concrete: compiled.blsG2Add, outputSize: 256n },
  { address: 0x0en, name: 'blsG2Msm', since: 'prague', concrete: compiled.blsG2Msm, outputSize: 256n },
  { address: 0x0fn, name: 'blsPairing', since: 'prague', concrete: compiled.blsPairing, outputSize: 32n },
  { address: 0x10n, name: 'blsMapToG1', since: 'prague', concrete: compiled.blsMapToG1, outputSize: 128n },
  { address: 0x11n, name: 'blsMapToG2', since: 'prague', concrete: compiled.blsMapToG2, outputSize: 256n },
  { address: 0x100n, name: 'p256Verify', since: 'osaka', concrete: compiled.p256Verify },
];

const BY_FORK = new Map(FORKS.map((fork) => [fork.name, new Map(PRECOMPILES.filter(({ since }) => isSince(fork, since)).map((row) => [row.address, row]))]));

export const precompileAddresses = (fork: Fork): bigint[] => [...BY_FORK.get(fork.name)!.keys()];

export function isPrecompile(address: Int, fork: Fork): Bool {
  const table = BY_FORK.get(fork.name)!;
  if (isConstant(address)) return table.has(address);
  let last = 0n;
  while (table.has(last + 1n)) last++;
  return any([and(le(1n, address), le(address, last)), ...[...table.keys()].filter((other) => other > last).map((other) => eq(address, other))]);
}

function arbitraryOutput(name: string, inputHash: Int, size: Int): Bytes {
  return Bytes.window(wordSource((index) => apply({ name: `#${name}`, range: WORDS }, [inputHash, index])), 0n, size);
}

function resultOf({ name, concrete, symbolic, outputSize }: Precompile, { data, gas: allowance }: Call, path: Path): Result {
  const input = data.toArray(path);
  if (input) {
    const gas = concrete.gas(input);
    const isPayable = gas <= (typeof allowance === 'string' ? 1n << 64n : path.range(allowance).hi);
    if (isPayable && gas > MAX_COMPUTED_GAS) throw new LimitError(`a call to ${name} costs more than ${MAX_COMPUTED_GAS} gas`);
    const output = isPayable ? concrete.run(input) : undefined;
    return { gas, succeeds: output !== undefined, output: Bytes.of(output ?? new Uint8Array()) };
  }
  const known = symbolic?.(data, path) ?? {};
  const arbitrary = (part: string, range: Range): Int => apply({ name: `#${name}.${part}`, range }, [data.hash(path)]);
  return {
    gas: known.gas ?? arbitrary('gas', WORDS),
    succeeds: known.succeeds ?? ne(arbitrary('succeeds', BITS), 0n),
    output: known.output ?? arbitraryOutput(name, data.hash(path), outputSize ?? ite(eq(arbitrary('length', unsignedRange(1)), 0n), 0n, 32n)),
  };
}

function callPrecompile(call: Call, machine: Machine): Effect {
  const { path, semantics } = machine;
  const { gas, succeeds, output } = resultOf(BY_FORK.get(semantics.fork.name)!.get(path.simplify(call.codeAddress) as bigint)!, call, path);
  if (typeof call.gas !== 'string' && path.decide(lt(call.gas, gas))) return exhausted(call, 'out of gas', machine);
  if (!path.decide(succeeds)) return exhausted(call, 'precompile failure', machine);
  return { world: paid(call, machine), next: returning(call, 'success', output, gas) };
}

/** Which precompile it is stays open: it may fail or return anything, and changes nothing. */
function callSomePrecompile(call: Call, machine: Machine): Effect {
  const { succeeds, output } = unknownAnswer(String(machine.openValues));
  if (!machine.path.decide(succeeds)) return exhausted(call, 'precompile failure', machine);
  return answering(call, true, output, paid(call, machine), machine);
}

const callsPrecompile = ({ codeAddress }: Call, { semantics }: Machine): Bool => isPrecompile(codeAddress, semantics.fork);

export const precompileRule: Transition<Call> = {
  name: 'call.precompile',
  when: (call, machine) => isConstant(machine.path.simplify(call.codeAddress)) && callsPrecompile(call, machine),
  effect: callPrecompile,
};

export const somePrecompileRule: Transition<Call> = { name: 'call.some-precompile', when: callsPrecompile, effect: callSomePrecompile };
