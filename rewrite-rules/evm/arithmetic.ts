// Words are integers from 0 to 2^256 - 1, and every wrap is a `chop`. `div`, `mod` and `quot` give zero for a zero divisor.
import type { Opcode } from '../../src/kernel/evm/index.ts';
import {
  add, addAll, bitLength, chop, div, eq, ge, indicator, type Int, intersect, isConstant, ite, mod, mul, ownRange,
  powWord, quot, remainder, signed, sub, WORDS,
} from '../../src/kernel/term/index.ts';
import { always, price } from './row.ts';

/** A table over an index that matters only from 0 to `count - 1`. */
export function byIndex(index: Int, count: number, valueAt: (index: number) => Int, otherwise: Int): Int {
  if (isConstant(index)) return index < count ? valueAt(Number(index)) : otherwise;
  return Array.from({ length: count }).reduce<Int>((others, _, i) => ite(eq(index, BigInt(i)), valueAt(i), others), otherwise);
}

/** How many digits of `bits` bits a word has, leading zeros aside. */
export function digitCount(word: Int, bits: number): Int {
  const { lo, hi } = intersect(ownRange(word), WORDS);
  const [fewest, most] = [lo, hi].map((end) => Math.ceil(bitLength(BigInt(end)) / bits));
  return add(BigInt(fewest), addAll(Array.from({ length: most - fewest }, (_, i) => indicator(ge(word, 1n << BigInt(bits * (fewest + i)))))));
}

export const arithmeticOpcodes: readonly Opcode[] = [
  { code: 0x01, name: 'ADD', gas: 'veryLow', takes: 2, gives: (a, b) => chop(add(a, b)) },
  { code: 0x02, name: 'MUL', gas: 'low', takes: 2, gives: (a, b) => chop(mul(a, b)), isNonlinear: true },
  { code: 0x03, name: 'SUB', gas: 'veryLow', takes: 2, gives: (a, b) => chop(sub(a, b)) },
  { code: 0x04, name: 'DIV', gas: 'low', takes: 2, gives: (a, b) => div(a, b), isNonlinear: true },
  { code: 0x05, name: 'SDIV', gas: 'low', takes: 2, gives: (a, b) => chop(quot(signed(a), signed(b))) },
  { code: 0x06, name: 'MOD', gas: 'low', takes: 2, gives: (a, b) => mod(a, b), isNonlinear: true },
  { code: 0x07, name: 'SMOD', gas: 'low', takes: 2, gives: (a, b) => chop(remainder(signed(a), signed(b))) },
  { code: 0x08, name: 'ADDMOD', gas: 'mid', takes: 3, gives: (a, b, modulus) => mod(add(a, b), modulus) },
  { code: 0x09, name: 'MULMOD', gas: 'mid', takes: 3, gives: (a, b, modulus) => mod(mul(a, b), modulus), isNonlinear: true },
  {
    code: 0x0a, name: 'EXP', gas: 'exp', takes: 2,
    extraGas: ([, exponent], machine) => mul(price(machine, 'expByte'), digitCount(exponent, 8)),
    rules: always('EXP', ([base, exponent]) => ({ gives: powWord(base, exponent) })),
  },
  { code: 0x0b, name: 'SIGNEXTEND', gas: 'low', takes: 2, gives: (byte, word) => byIndex(byte, 31, (i) => chop(signed(word, 8 * i + 8)), word) },
];
