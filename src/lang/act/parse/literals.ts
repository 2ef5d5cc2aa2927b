import { hexToBytes, utf8ToBytes } from '../../../base/bytes.ts';
import type { Span } from '../../../base/span.ts';
import * as errors from './errors.ts';
import { LIMITS } from './limits.ts';

const ESCAPES = new Map([
  ['n', '\n'],
  ['r', '\r'],
  ['t', '\t'],
  ['f', '\f'],
  ['"', '"'],
  ["'", "'"],
  ['\\', '\\'],
]);

export const UNITS: Readonly<Record<string, bigint>> = {
  wei: 1n,
  gwei: 10n ** 9n,
  ether: 10n ** 18n,
  seconds: 1n,
  minutes: 60n,
  hours: 3600n,
  days: 86_400n,
  weeks: 604_800n,
};

/** The value of `255`, `0xff`, `1_000` or `1.5e18`, times its unit. */
export function numberValue(source: string, span: Span, unit = 1n): bigint {
  const plain = source.replaceAll('_', '');
  const [mantissa, exponent = '0'] = plain.startsWith('0x') ? [plain] : plain.split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  if (whole.length + fraction.length + Number(exponent) > LIMITS.digits)
    throw errors.numberTooLarge(span);
  const scaled = BigInt(whole + fraction) * 10n ** BigInt(exponent) * unit;
  const divisor = 10n ** BigInt(fraction.length);
  if (scaled % divisor !== 0n) throw errors.fractionalNumber(span);
  return scaled / divisor;
}

/** The bytes of a quoted string: UTF-8, except that `\xNN` is one byte. */
export function stringValue(source: string, span: Span): Uint8Array {
  const skipped = source.indexOf('"') + 1;
  const parts = [
    ...source.slice(skipped, -1).matchAll(/\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|[^])|[^\\]+/g),
  ];
  const chunks = parts.map(({ 0: part, 1: escape, index }) => {
    if (escape === undefined) return utf8ToBytes(part);
    if (escape.length === 3) return hexToBytes(escape.slice(1));
    const character =
      escape.length === 5
        ? String.fromCharCode(parseInt(escape.slice(1), 16))
        : ESCAPES.get(escape);
    const start = span.start + skipped + index;
    if (character === undefined)
      throw errors.unknownEscape({ file: span.file, start, end: start + part.length });
    return utf8ToBytes(character);
  });
  return Uint8Array.from(chunks.flatMap((chunk) => [...chunk]));
}
