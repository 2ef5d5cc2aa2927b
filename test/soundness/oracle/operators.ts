// Act's operators and pure functions on concrete values. A condition is 0 or 1.
import { createHash } from 'node:crypto';
import { ecrecover, generateAddress, publicToAddress } from '@ethereumjs/util';
import { bytesOf, fits, keccak, numberOf } from '../chain/words.ts';
import { assume, Unsupported } from '../outcomes.ts';

export const truth = (condition) => (condition ? 1n : 0n);
const joined = (...parts) =>
  Buffer.concat(parts.map((part) => (typeof part === 'bigint' ? bytesOf(part) : part)));
const abs = (a) => (a < 0n ? -a : a);
const euclidean = (a, b) => ((a % divisor(b)) + abs(b)) % abs(b);

function divisor(b) {
  assume(b !== 0n, 'a division by zero');
  return b;
}

function exponent(b) {
  assume(b >= 0n && b <= 1024n, 'an exponent is out of reach');
  return b;
}

export function isSame(a, b) {
  if (typeof a !== typeof b) throw new Unsupported('a string that is compared with a number');
  if (typeof a === 'bigint') return a === b;
  return (
    a.length === b.length &&
    [...a].every((item, i) => (typeof item === 'number' ? item === b[i] : isSame(item, b[i])))
  );
}

export const OPERATORS = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '^': (a, b) => a ** exponent(b),
  '/': (a, b) => a / divisor(b),
  '%': (a, b) => a % divisor(b),
  div: (a, b) => (a - euclidean(a, b)) / b,
  mod: euclidean,
  '<<': (a, b) => a << exponent(b),
  '>>': (a, b) => a >> exponent(b),
  '&': (a, b) => a & b,
  '|': (a, b) => a | b,
  xor: (a, b) => a ^ b,
  '<': (a, b) => truth(a < b),
  '<=': (a, b) => truth(a <= b),
  '>': (a, b) => truth(a > b),
  '>=': (a, b) => truth(a >= b),
  '==': (a, b) => truth(isSame(a, b)),
  '=/=': (a, b) => truth(!isSame(a, b)),
  '++': joined,
};

export const createdAddress = (creator, nonce) =>
  numberOf(generateAddress(bytesOf(creator, 20), bytesOf(nonce).subarray(firstDigit(nonce))));
const firstDigit = (word) => (word === 0n ? 32 : 32 - Math.ceil(word.toString(16).length / 2));

function signer(digest, v, r, s) {
  if (v !== 27n && v !== 28n) return 0n;
  try {
    return numberOf(publicToAddress(ecrecover(bytesOf(digest), v, bytesOf(r), bytesOf(s))));
  } catch {
    return 0n;
  }
}

export const FUNCTIONS = {
  min: (a, b) => (a < b ? a : b),
  max: (a, b) => (a > b ? a : b),
  abs,
  ceilDiv(a, b) {
    assume(a >= 0n && b > 0n, 'a rounded division of a negative number, or by zero');
    return (a + b - 1n) / b;
  },
  chop: (a) => BigInt.asUintN(256, a),
  '#signed': (a) => BigInt.asIntN(256, a),
  abi: joined,
  packed: (size, value) => bytesOf(value, Number(size)),
  keccak: (...parts) => keccak(joined(...parts)),
  sha256: (...parts) =>
    numberOf(
      createHash('sha256')
        .update(joined(...parts))
        .digest(),
    ),
  ecrecover: signer,
  '#newAddr'(creator, nonce, code) {
    if (code !== undefined) throw new Unsupported('the address of a CREATE2');
    return createdAddress(creator, nonce);
  },
  '#rangeUInt': (bits, value) => truth(fits({ kind: 'uint', bits: Number(bits) }, value)),
  '#rangeSInt': (bits, value) => truth(fits({ kind: 'int', bits: Number(bits) }, value)),
  '#rangeAddress': (value) => truth(fits({ kind: 'uint', bits: 160 }, value)),
};

const UNITS = { '#Wad': 10n ** 18n, '#Ray': 10n ** 27n, '#Rad': 10n ** 45n };

export function constantNamed(name) {
  const [, kind, bits] = /^(pow|maxUInt|maxSInt|minSInt)(\d+)$/.exec(name) ?? [];
  if (!kind) return UNITS[name];
  const power = 2n ** BigInt(bits);
  return { pow: power, maxUInt: power - 1n, maxSInt: power / 2n - 1n, minSInt: -power / 2n }[kind];
}
