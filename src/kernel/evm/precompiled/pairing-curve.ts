// What BN254 and BLS12-381 share: points as bytes, and the three operations on them.
import type { BlsCurvePair } from '@noble/curves/abstract/bls.js';
import type { Fp2 } from '@noble/curves/abstract/tower.js';
import type {
  WeierstrassPoint as Point,
  WeierstrassPointCons,
} from '@noble/curves/abstract/weierstrass.js';
import { encodeNumbers, numberAt } from './precompiled.ts';

/** How the elements of a field lie in bytes. */
export interface FieldCodec<T> {
  readonly length: number;
  /** Undefined for a number that is not below the modulus. */
  read(input: Uint8Array, start: number): T | undefined;
  write(element: T): Uint8Array;
}

export interface Group<T> {
  readonly Point: WeierstrassPointCons<T>;
  readonly field: FieldCodec<T>;
}

export interface PairingCurve {
  readonly library: BlsCurvePair;
  readonly g1: Group<bigint>;
  readonly g2: Group<Fp2>;
}

export function pairingCurve(
  library: BlsCurvePair,
  length: number,
  order: readonly ['c0', 'c1'] | readonly ['c1', 'c0'],
): PairingCurve {
  const base: FieldCodec<bigint> = {
    length,
    read(input, start) {
      const value = numberAt(input, start, length);
      return value < library.fields.Fp.ORDER ? value : undefined;
    },
    write: (element) => encodeNumbers([element], length),
  };
  const quadratic: FieldCodec<Fp2> = {
    length: 2 * length,
    read(input, start) {
      const [c0, c1] = order.map((part) =>
        base.read(input, part === 'c0' ? start : start + length),
      );
      return c0 === undefined || c1 === undefined ? undefined : { c0, c1 };
    },
    write: (element) =>
      encodeNumbers(
        order.map((part) => element[part]),
        length,
      ),
  };
  return {
    library,
    g1: { Point: library.G1.Point, field: base },
    g2: { Point: library.G2.Point, field: quadratic },
  };
}

const pointLength = <T>(group: Group<T>): number => 2 * group.field.length;

/** Any point of the curve; all zeros is the point at infinity. */
function readPoint<T>(
  { Point, field }: Group<T>,
  input: Uint8Array,
  start: number,
): Point<T> | undefined {
  const [x, y] = [field.read(input, start), field.read(input, start + field.length)];
  if (x === undefined || y === undefined) return undefined;
  const { Fp } = Point;
  if (Fp.is0(x) && Fp.is0(y)) return Point.ZERO;
  return Fp.eql(Fp.sqr(y), Fp.add(Fp.pow(x, 3n), Point.CURVE().b))
    ? Point.fromAffine({ x, y })
    : undefined;
}

function readSubgroupPoint<T>(
  group: Group<T>,
  input: Uint8Array,
  start: number,
): Point<T> | undefined {
  const point = readPoint(group, input, start);
  return point?.is0() || point?.isTorsionFree() ? point : undefined;
}

export function writePoint<T>({ field }: Group<T>, point: Point<T>): Uint8Array {
  const { x, y } = point.toAffine();
  return Uint8Array.of(...field.write(x), ...field.write(y));
}

export function addPoints<T>(group: Group<T>, input: Uint8Array): Uint8Array | undefined {
  const [left, right] = [readPoint(group, input, 0), readPoint(group, input, pointLength(group))];
  return left && right && writePoint(group, left.add(right));
}

/** The sum of `count` products, each given as a point and a scalar. */
export function sumProducts<T>(
  group: Group<T>,
  input: Uint8Array,
  count: number,
): Uint8Array | undefined {
  let sum = group.Point.ZERO;
  for (let i = 0; i < count; i++) {
    const start = i * (pointLength(group) + 32);
    const point = readSubgroupPoint(group, input, start);
    if (!point) return undefined;
    sum = sum.add(
      point.multiplyUnsafe(numberAt(input, start + pointLength(group)) % group.Point.Fn.ORDER),
    );
  }
  return writePoint(group, sum);
}

export interface Pair {
  readonly g1: Point<bigint>;
  readonly g2: Point<Fp2>;
}

export function pairingIsOne(library: BlsCurvePair, pairs: readonly Pair[]): boolean {
  const { Fp12 } = library.fields;
  const factors = pairs.filter(({ g1, g2 }) => !g1.is0() && !g2.is0());
  return factors.length === 0 || Fp12.eql(library.pairingBatch(factors), Fp12.ONE);
}

export function checkPairing(curve: PairingCurve, input: Uint8Array): Uint8Array | undefined {
  const pairLength = pointLength(curve.g1) + pointLength(curve.g2);
  if (input.length % pairLength !== 0) return undefined;
  const pairs: Pair[] = [];
  for (let start = 0; start < input.length; start += pairLength) {
    const g1 = readSubgroupPoint(curve.g1, input, start);
    const g2 = readSubgroupPoint(curve.g2, input, start + pointLength(curve.g1));
    if (!g1 || !g2) return undefined;
    pairs.push({ g1, g2 });
  }
  return encodeNumbers([pairingIsOne(curve.library, pairs) ? 1n : 0n]);
}
