// EIP-2537, and the point evaluation of EIP-4844, which lives on the same curve.
import type { Fp2 } from '@noble/curves/abstract/tower.js';
import type { WeierstrassPoint as Point } from '@noble/curves/abstract/weierstrass.js';
import { sha256Of } from './hashes.ts';
import {
  addPoints,
  checkPairing,
  pairingCurve,
  pairingIsOne,
  sumProducts,
  writePoint,
  type PairingCurve,
} from './pairing-curve.ts';
import {
  encodeNumbers,
  lazyModule,
  numberAt,
  unlessInvalid,
  type Precompiled,
} from './precompiled.ts';

const library = lazyModule<typeof import('@noble/curves/bls12-381.js')>(
  '@noble/curves/bls12-381.js',
);
const curve = (): PairingCurve => pairingCurve(library().bls12_381, 64, ['c0', 'c1']);

/** Thousandths of the full price that 1, 2, 3, ... products cost together. */
const G1_DISCOUNTS = [
  1000, 949, 848, 797, 764, 750, 738, 728, 719, 712, 705, 698, 692, 687, 682, 677, 673, 669, 665,
  661, 658, 654, 651, 648, 645, 642, 640, 637, 635, 632, 630, 627, 625, 623, 621, 619, 617, 615,
  613, 611, 609, 608, 606, 604, 603, 601, 599, 598, 596, 595, 593, 592, 591, 589, 588, 586, 585,
  584, 582, 581, 580, 579, 577, 576, 575, 574, 573, 572, 570, 569, 568, 567, 566, 565, 564, 563,
  562, 561, 560, 559, 558, 557, 556, 555, 554, 553, 552, 551, 550, 549, 548, 547, 547, 546, 545,
  544, 543, 542, 541, 540, 540, 539, 538, 537, 536, 536, 535, 534, 533, 532, 532, 531, 530, 529,
  528, 528, 527, 526, 525, 525, 524, 523, 522, 522, 521, 520, 520, 519,
];
const G2_DISCOUNTS = [
  1000, 1000, 923, 884, 855, 832, 812, 796, 782, 770, 759, 749, 740, 732, 724, 717, 711, 704, 699,
  693, 688, 683, 679, 674, 670, 666, 663, 659, 655, 652, 649, 646, 643, 640, 637, 634, 632, 629,
  627, 624, 622, 620, 618, 615, 613, 611, 609, 607, 606, 604, 602, 600, 598, 597, 595, 593, 592,
  590, 589, 587, 586, 584, 583, 582, 580, 579, 578, 576, 575, 574, 573, 571, 570, 569, 568, 567,
  566, 565, 563, 562, 561, 560, 559, 558, 557, 556, 555, 554, 553, 552, 552, 551, 550, 549, 548,
  547, 546, 545, 545, 544, 543, 542, 541, 541, 540, 539, 538, 537, 537, 536, 535, 535, 534, 533,
  532, 532, 531, 530, 530, 529, 528, 528, 527, 526, 526, 525, 524, 524,
];

const FIELD_ELEMENTS_PER_BLOB = 4096n;
const KZG_HASH_VERSION = 1;

/** The secret of Ethereum's KZG ceremony times the generator of G2, compressed. */
const CEREMONY_POINT =
  'b5bfd7dd8cdeb128843bc287230af38926187075cbfbefa81009a2ce615ac53d2914e5870cb452d2afaaab24f3499f72' +
  '185cbfee53492714734429b7b38608e23926c911cceceac9a36851477ba4c60b087041de621000edc98edada20c1def2';

function fixedLength(length: number, gas: bigint, run: Precompiled['run']): Precompiled {
  return { gas: () => gas, run: (input) => (input.length === length ? run(input) : undefined) };
}

function multiScalar(
  itemLength: number,
  price: number,
  discounts: readonly number[],
  sum: (input: Uint8Array, count: number) => Uint8Array | undefined,
): Precompiled {
  return {
    gas(input) {
      const count = Math.floor(input.length / itemLength);
      return count === 0
        ? 0n
        : (BigInt(count * price) * BigInt(discounts[Math.min(count, discounts.length) - 1])) /
            1000n;
    },
    run: (input) =>
      input.length > 0 && input.length % itemLength === 0
        ? sum(input, input.length / itemLength)
        : undefined,
  };
}

export const blsG1Add = fixedLength(256, 375n, (input) => addPoints(curve().g1, input));
export const blsG2Add = fixedLength(512, 600n, (input) => addPoints(curve().g2, input));
export const blsG1Msm = multiScalar(160, 12000, G1_DISCOUNTS, (input, count) =>
  sumProducts(curve().g1, input, count),
);
export const blsG2Msm = multiScalar(288, 22500, G2_DISCOUNTS, (input, count) =>
  sumProducts(curve().g2, input, count),
);

export const blsPairing: Precompiled = {
  gas: (input) => 37700n + 32600n * (BigInt(input.length) / 384n),
  run: (input) => (input.length === 0 ? undefined : checkPairing(curve(), input)),
};

/** The library's declared types for `mapToCurve` are not those that it takes and gives. */
interface CurveMap<Element, Coordinate> {
  mapToCurve(element: Element): Point<Coordinate>;
}

export const blsMapToG1 = fixedLength(64, 5500n, (input) => {
  const { g1 } = curve();
  const element = g1.field.read(input, 0);
  const map = library().bls12_381.G1 as unknown as CurveMap<bigint, bigint>;
  return element === undefined ? undefined : writePoint(g1, map.mapToCurve(element));
});

export const blsMapToG2 = fixedLength(128, 23800n, (input) => {
  const { g2 } = curve();
  const element = g2.field.read(input, 0);
  const map = library().bls12_381.G2 as unknown as CurveMap<bigint[], Fp2>;
  return element && writePoint(g2, map.mapToCurve([element.c0, element.c1]));
});

/**
 * Checks that the committed polynomial p has p(z) = y, by the proof's commitment to (p(X) - y) / (X
 * - z).
 */
export const pointEvaluation = fixedLength(192, 50000n, (input) => {
  const { bls12_381 } = library();
  const [G1, G2] = [bls12_381.G1.Point, bls12_381.G2.Point];
  const versionedHash = Uint8Array.of(
    KZG_HASH_VERSION,
    ...sha256Of(input.subarray(96, 144)).subarray(1),
  );
  const [z, y] = [numberAt(input, 32), numberAt(input, 64)];
  if (numberAt(input, 0) !== numberAt(versionedHash, 0) || z >= G1.Fn.ORDER || y >= G1.Fn.ORDER)
    return undefined;
  const pointAt = (start: number): Point<bigint> | undefined =>
    unlessInvalid(() => G1.fromBytes(input.subarray(start, start + 48)));
  const [commitment, proof] = [pointAt(96), pointAt(144)];
  if (!commitment || !proof) return undefined;
  const holds = pairingIsOne(bls12_381, [
    { g1: commitment.subtract(G1.BASE.multiplyUnsafe(y)), g2: G2.BASE.negate() },
    { g1: proof, g2: G2.fromHex(CEREMONY_POINT).subtract(G2.BASE.multiplyUnsafe(z)) },
  ]);
  return holds ? encodeNumbers([FIELD_ELEMENTS_PER_BLOB, G1.Fn.ORDER]) : undefined;
});
