import { encodeNumbers, numberAt, type Precompiled } from './precompiled.ts';

const HEADER_LENGTH = 96;
const EIP_7823_LIMIT = 1024n;

const max = (a: bigint, b: bigint): bigint => (a > b ? a : b);

/** The byte lengths of base, exponent and modulus. */
const lengthsOf = (input: Uint8Array): bigint[] =>
  [0, 32, 64].map((start) => numberAt(input, start));

/**
 * Gas from the length of the wider operand and the number of squarings, where an exponent byte past
 * 32 counts `perByte`.
 */
function priced(
  perByte: bigint,
  cost: (width: bigint, squarings: bigint) => bigint,
): Precompiled['gas'] {
  return (input) => {
    const [base, exponent, modulus] = lengthsOf(input);
    const head = numberAt(input, HEADER_LENGTH + Number(base), Math.min(Number(exponent), 32));
    const squarings = perByte * max(exponent - 32n, 0n) + BigInt(head.toString(2).length - 1);
    return cost(max(base, modulus), max(squarings, 1n));
  };
}

function eip198Complexity(width: bigint): bigint {
  if (width <= 64n) return width ** 2n;
  return width <= 1024n
    ? width ** 2n / 4n + 96n * width - 3072n
    : width ** 2n / 16n + 480n * width - 199680n;
}

const limbsSquared = (width: bigint): bigint => ((width + 7n) / 8n) ** 2n;

/** Zero if the modulus is. */
export function powerModulo(base: bigint, exponent: bigint, modulus: bigint): bigint {
  if (modulus === 0n) return 0n;
  let power = 1n % modulus;
  for (const bit of exponent.toString(2)) {
    power = (power * power) % modulus;
    if (bit === '1') power = (power * base) % modulus;
  }
  return power;
}

function run(input: Uint8Array): Uint8Array {
  const [baseLength, exponentLength, modulusLength] = lengthsOf(input).map(Number);
  const exponentStart = HEADER_LENGTH + baseLength;
  const modulusStart = exponentStart + exponentLength;
  const modulus = numberAt(input, modulusStart, modulusLength);
  if (modulus === 0n) return new Uint8Array(modulusLength);
  // Part of the modulus lies within the input, so the base and the exponent do too.
  const base = numberAt(input, HEADER_LENGTH, baseLength) % modulus;
  const power = powerModulo(base, numberAt(input, exponentStart, exponentLength), modulus);
  return encodeNumbers([power], modulusLength);
}

/** EIP-198. */
export const modexpByzantium: Precompiled = {
  gas: priced(8n, (width, squarings) => (eip198Complexity(width) * squarings) / 20n),
  run,
};

/** EIP-2565. */
export const modexpBerlin: Precompiled = {
  gas: priced(8n, (width, squarings) => max(200n, (limbsSquared(width) * squarings) / 3n)),
  run,
};

/** EIP-7883's gas and EIP-7823's limit. */
export const modexpOsaka: Precompiled = {
  gas: priced(16n, (width, squarings) =>
    max(500n, (width > 32n ? 2n * limbsSquared(width) : 16n) * squarings),
  ),
  run: (input) =>
    lengthsOf(input).some((length) => length > EIP_7823_LIMIT) ? undefined : run(input),
};
