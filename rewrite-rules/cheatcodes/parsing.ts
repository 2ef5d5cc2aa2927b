// Values from text. forge's parser also takes units, exponents, spaces and more, so only the plainest spellings are followed.
import { hexToBytes } from '../../src/base/bytes.ts';
import type { Value } from '../../src/contract/values.ts';
import { Bytes, Stuck } from '../../src/kernel/evm/index.ts';
import { textBytes } from './cheat.ts';

function plain(text: string, spelling: RegExp, what: string): string {
  if (!spelling.test(text)) throw new Stuck(`the text to parse is not ${what}`);
  return text;
}

function hexadecimal(text: string, isLength: (digits: number) => boolean): string | undefined {
  const digits = plain(text, /^(0x[\da-fA-F]*|[\da-fA-F]+)$/, 'plain hexadecimal').replace(/^0x/, '');
  return isLength(digits.length) ? digits : undefined;
}

function word(text: string, length: number): bigint | undefined {
  const digits = hexadecimal(text, (count) => count === length);
  return digits === undefined ? undefined : BigInt(`0x${digits}`);
}

function whole(text: string, spelling: RegExp, wrapped: (bits: number, value: bigint) => bigint): bigint | undefined {
  const value = BigInt(plain(text, spelling, 'a plain whole number'));
  return wrapped(256, value) === value ? value : undefined;
}

/** A type by its name in cheatcodes and in Solidity, and its parser, which gives nothing where forge reverts. */
export type Parser = readonly [name: string, type: string, parse: (text: string) => Value | undefined];

export const PARSERS: readonly Parser[] = [
  ['Bool', 'bool', (text) => BigInt(plain(text, /^(true|false)$/, '`true` or `false`') === 'true')],
  ['Uint', 'uint256', (text) => whole(text, /^(0|[1-9]\d*|0x[\da-fA-F]{1,64})$/, (bits, value) => BigInt.asUintN(bits, value))],
  ['Int', 'int256', (text) => whole(text, /^(0|-?[1-9]\d*)$/, (bits, value) => BigInt.asIntN(bits, value))],
  ['Address', 'address', (text) => word(text, 40)],
  ['Bytes32', 'bytes32', (text) => word(text, 64)],
  ['Bytes', 'bytes', (text) => {
    const digits = hexadecimal(text, (count) => count % 2 === 0);
    return digits === undefined ? undefined : Bytes.of(hexToBytes(digits));
  }],
  ['String', 'string', (text) => textBytes(plain(text, /^([^\s"']([^"']*[^\s"'])?)?$/, 'free of quotes and of spaces around it'))],
];

/** Nothing if one of the items is nothing. */
export const allOrNothing = (items: readonly (Value | undefined)[]): Value[] | undefined =>
  (items.includes(undefined) ? undefined : (items as Value[]));
