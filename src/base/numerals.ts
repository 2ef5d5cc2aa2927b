// How numbers are spelled for reading.

/** As in a spec: `1000`, `2 ^ 255`, `maxUInt256`, or in hexadecimal where decimals would tell nothing. */
export function numeral(value: bigint): string {
  if (value < 1n << 32n) return value.toString();
  const bits = value.toString(2).length;
  if (value === 1n << BigInt(bits - 1)) return bits === 257 ? 'pow256' : `2 ^ ${bits - 1}`;
  if (value === (1n << BigInt(bits)) - 1n && bits <= 256) {
    if (bits % 8 === 0) return `maxUInt${bits}`;
    if (bits % 8 === 7) return `maxSInt${bits + 1}`;
  }
  return bits <= 128 || value % 1_000_000n === 0n ? value.toString() : `0x${value.toString(16)}`;
}

/**
 * A text whose numbers are spelled as in terms, so that a value looks the same in a counterexample
 * and on the stack. Addresses lose their leading zeros. Strings stay as they are.
 */
export const withShortNumbers = (text: string): string =>
  text.replace(
    /"(?:\\.|[^"\\])*"|(\b0x(?=[\da-f]{40}\b)0{8,}(?=[\da-f]))|((?<![\w.#])\d{10,}\b)/g,
    (token, zeros?: string, digits?: string) =>
      zeros ? '0x' : digits ? numeral(BigInt(digits)) : token,
  );
