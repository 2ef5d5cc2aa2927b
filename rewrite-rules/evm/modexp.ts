// The modexp precompile on unknown operands of one word each, which is how libraries call it.
import { Bytes, type Path } from '../../src/kernel/evm/index.ts';
import { encodeNumbers, type Precompiled } from '../../src/kernel/evm/precompiled/precompiled.ts';
import { powerModulo } from '../../src/kernel/evm/precompiled/modexp.ts';
import {
  addAll, and, apply, type Bool, choose, eq, ge, implies, indicator, inRange, type Int, isConstant, lt, mod, mul, pow, type Symbol, WORDS,
} from '../../src/kernel/term/index.ts';

/** Powers up to this are products. */
const MAX_WRITTEN_EXPONENT = 8n;

const POWER_MODULO: Symbol = {
  name: '#modexp.word',
  label: '#modexp',
  range: WORDS,
  compute: (operands) => powerModulo(...(operands.map((operand) => BigInt.asUintN(256, operand)) as [bigint, bigint, bigint])),
  laws([base, exponent, modulus], value): Bool[] {
    const areWords = and(...[base, exponent, modulus].map((operand) => inRange(operand, WORDS)));
    const isReduced = choose(eq(modulus, 0n), eq(value, 0n), lt(value, modulus));
    const firstPowers = [0n, 1n].map((small) => implies(eq(exponent, small), eq(value, mod(pow(base, small), modulus))));
    return [implies(areWords, and(isReduced, ...firstPowers))];
  },
};

/** The price rises with the length of the exponent in bits. */
function priceFor(concrete: Precompiled, exponent: Int): Int {
  const priceAt = (value: bigint): bigint => concrete.gas(encodeNumbers([32n, 32n, 32n, 0n, value]));
  const powers = Array.from({ length: 256 }, (_, bit) => 1n << BigInt(bit));
  return addAll([priceAt(0n), ...powers.map((power) => mul(priceAt(power) - priceAt(power - 1n), indicator(ge(exponent, power))))]);
}

/** Nothing unless the input says that each operand is 32 bytes long. */
export function modexpOfWords(concrete: Precompiled, input: Bytes, path: Path): { gas: Int; succeeds: Bool; output: Bytes } | undefined {
  const wordAt = (index: bigint): Int => path.simplify<Int>(input.load(32n * index, path));
  if ([0n, 1n, 2n].some((index) => wordAt(index) !== 32n)) return undefined;
  const [base, exponent, modulus] = [3n, 4n, 5n].map(wordAt);
  const isWritten = isConstant(exponent) && exponent <= MAX_WRITTEN_EXPONENT;
  const power = isWritten ? mod(pow(base, exponent), modulus) : apply(POWER_MODULO, [base, exponent, modulus]);
  return { gas: priceFor(concrete, exponent), succeeds: true, output: Bytes.ofInt(power) };
}
