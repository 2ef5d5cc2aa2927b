// Comparisons and bits. A shift is a product or quotient with `powWord(2, n)`, which is zero from n = 256 on.
import type { Opcode } from '../../src/kernel/evm/index.ts';
import {
  bitAnd, bitField, bitOr, bitXor, chop, div, eq, gt, indicator, type Int, lt, MAX_WORD, min, mul, powWord, signed, sub,
} from '../../src/kernel/term/index.ts';
import { byIndex, digitCount } from './arithmetic.ts';

const twoTo = (exponent: Int): Int => powWord(2n, exponent);

export const bitwiseOpcodes: readonly Opcode[] = [
  { code: 0x10, name: 'LT', gas: 'veryLow', takes: 2, gives: (a, b) => indicator(lt(a, b)) },
  { code: 0x11, name: 'GT', gas: 'veryLow', takes: 2, gives: (a, b) => indicator(gt(a, b)) },
  { code: 0x12, name: 'SLT', gas: 'veryLow', takes: 2, gives: (a, b) => indicator(lt(signed(a), signed(b))) },
  { code: 0x13, name: 'SGT', gas: 'veryLow', takes: 2, gives: (a, b) => indicator(gt(signed(a), signed(b))) },
  { code: 0x14, name: 'EQ', gas: 'veryLow', takes: 2, gives: (a, b) => indicator(eq(a, b)) },
  { code: 0x15, name: 'ISZERO', gas: 'veryLow', takes: 1, gives: (a) => indicator(eq(a, 0n)) },
  { code: 0x16, name: 'AND', gas: 'veryLow', takes: 2, gives: (a, b) => bitAnd(a, b) },
  { code: 0x17, name: 'OR', gas: 'veryLow', takes: 2, gives: (a, b) => bitOr(a, b) },
  { code: 0x18, name: 'XOR', gas: 'veryLow', takes: 2, gives: (a, b) => bitXor(a, b) },
  { code: 0x19, name: 'NOT', gas: 'veryLow', takes: 1, gives: (a) => sub(MAX_WORD, a) },
  { code: 0x1a, name: 'BYTE', gas: 'veryLow', takes: 2, gives: (index, word) => byIndex(index, 32, (i) => bitField(word, 248 - 8 * i, 8), 0n) },
  { code: 0x1b, name: 'SHL', gas: 'veryLow', takes: 2, gives: (shift, word) => chop(mul(word, twoTo(shift))) },
  { code: 0x1c, name: 'SHR', gas: 'veryLow', takes: 2, gives: (shift, word) => div(word, twoTo(shift)) },
  { code: 0x1d, name: 'SAR', gas: 'veryLow', takes: 2, gives: (shift, word) => chop(div(signed(word), twoTo(min(shift, 255n)))) },
  { code: 0x1e, name: 'CLZ', since: 'osaka', gas: 'low', takes: 1, gives: (word) => sub(256n, digitCount(word, 1)) },
];
