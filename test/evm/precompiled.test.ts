import { Common, Hardfork, Mainnet } from '@ethereumjs/common';
import { createEVM } from '@ethereumjs/evm';
import { createAddressFromBigInt } from '@ethereumjs/util';
import { bls12_381 } from '@noble/curves/bls12-381.js';
import { bn254 } from '@noble/curves/bn254.js';
import { p256 } from '@noble/curves/nist.js';
import { secp256k1 } from '@noble/curves/secp256k1.js';
import { createHash } from 'node:crypto';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import * as precompiled from '../../src/kernel/evm/precompiled/index.ts';
import { addressOfKey, sign } from '../../src/kernel/evm/precompiled/signing.ts';

const GAS_LIMIT = 30_000_000n;
const MAX_WORD = 2n ** 256n - 1n;

// Inputs are hex strings, so that they join with `+`.
const bytesOf = (text) => Uint8Array.from(Buffer.from(text, 'hex'));
const hexOf = (bytes) => bytes && Buffer.from(bytes).toString('hex');
const sized = (length, ...values) =>
  values.map((value) => value.toString(16).padStart(2 * length, '0')).join('');
const words = (...values) => sized(32, ...values);

let seed = 0;
const randomHex = (length) =>
  createHash('shake256', { outputLength: length }).update(String(seed++)).digest('hex');
const random = (length = 32) => BigInt(`0x${randomHex(length)}`);
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

/** The input cut short, padded, and with one bit flipped here and there. */
function damaged(input, flips = 4) {
  const flipped = times(flips, () => {
    const bytes = bytesOf(input);
    bytes[Number(random(4)) % bytes.length] ^= 1 << Number(random(1) % 8n);
    return hexOf(bytes);
  });
  return ['', input, input.slice(0, -2), `${input}00`, ...flipped];
}

/** Compares output and gas with @ethereumjs/evm, and gives the outputs. */
async function compare(ours, address, inputs, hardfork: string = Hardfork.Osaka) {
  const evm = await createEVM({ common: new Common({ chain: Mainnet, hardfork }) });
  const reference = evm.getPrecompile(createAddressFromBigInt(BigInt(address)));
  const outputs = [];
  for (const input of inputs) {
    const data = bytesOf(input);
    const expected = await reference({
      data: bytesOf(input),
      gasLimit: GAS_LIMIT,
      common: evm.common,
      _EVM: evm,
    });
    const gas = ours.gas(data);
    const output = gas > GAS_LIMIT ? undefined : hexOf(ours.run(data));
    assert.is(
      output,
      expected.exceptionError ? undefined : hexOf(expected.returnValue),
      `output on ${input}`,
    );
    if (output !== undefined) assert.is(gas, expected.executionGasUsed, `gas on ${input}`);
    assert.is(hexOf(data), input, 'the input is left as it was');
    outputs.push(output);
  }
  return outputs;
}

test('hashes and identity', async () => {
  const inputs = [0, 1, 31, 32, 33, 55, 56, 64, 1000].map(randomHex);
  await compare(precompiled.sha256, 2, inputs);
  await compare(precompiled.ripemd160, 3, inputs);
  await compare(precompiled.identity, 4, inputs);
});

test('a signature recovers to the address of its key', async () => {
  assert.is(addressOfKey(1n), 0x7e5f4552091a69125d5dfcb7b8c2659029395bdfn);
  const order = secp256k1.Point.Fn.ORDER;
  for (const digest of [0n, order, MAX_WORD, random(), random()]) {
    const key = random(31);
    const { v, r, s } = sign(key, digest);
    assert.ok(s <= order / 2n);
    const outputs = await compare(precompiled.ecrecover, 1, [
      words(digest, v, r, s),
      words(digest, 55n - v, r, order - s),
    ]);
    assert.equal(outputs, [words(addressOfKey(key)), words(addressOfKey(key))]);
  }
});

test('ecrecover on bad signatures', async () => {
  const order = secp256k1.Point.Fn.ORDER;
  const { v, r, s } = sign(7n, 9n);
  const atInfinity = words(1n, 27n, secp256k1.Point.BASE.x, 1n);
  await compare(precompiled.ecrecover, 1, [
    ...damaged(words(9n, v, r, s), 12),
    ...[0n, 1n, 29n, 256n + v].map((bad) => words(9n, bad, r, s)),
    ...[0n, order, MAX_WORD].flatMap((bad) => [words(9n, v, bad, s), words(9n, v, r, bad)]),
    atInfinity,
  ]);
});

test('modexp at each price', async () => {
  const lengths = [0, 1, 31, 32, 33, 65];
  const inputs = [
    ...lengths.flatMap((b) =>
      lengths.flatMap((e) => lengths.map((m) => words(b, e, m) + randomHex(b + e + m))),
    ),
    ...damaged(words(2, 40, 3) + randomHex(45), 0),
    ...[0n, 1n, 5n].flatMap((base) =>
      [0n, 1n].flatMap((e) => [0n, 1n, 5n].map((m) => words(1, 1, 1) + sized(1, base, e, m))),
    ),
    ...[1024, 1025].flatMap((n) =>
      [words(n, 1, 1), words(1, n, 1), words(1, 1, n)].map((header) => header + randomHex(n + 2)),
    ),
    ...[2n ** 64n, MAX_WORD].flatMap((n) => [
      words(n, 0, 0),
      words(0, n, 0),
      words(0, 0, n),
      words(1, n, 1),
      words(n, n, n),
    ]),
    words(1, 64, 1) + '03' + words(0, 5) + '07',
    words(1, 32, 32) + '03ff',
  ];
  await compare(precompiled.modexpByzantium, 5, inputs, Hardfork.Istanbul);
  await compare(precompiled.modexpBerlin, 5, inputs, Hardfork.Berlin);
  await compare(precompiled.modexpOsaka, 5, inputs);
});

test('blake2f', async () => {
  const inputs = [0, 1, 12, 25].flatMap((rounds) =>
    ['00', '01', '02'].map((last) => sized(4, rounds) + randomHex(208) + last),
  );
  await compare(precompiled.blake2f, 9, [
    ...inputs,
    ...damaged(inputs[6], 0),
    `ffffffff${randomHex(208)}01`,
  ]);
});

/** A point of the curve that lies outside the subgroup of prime order. */
function outsideSubgroup({ Point }, elementOf) {
  const { Fp } = Point;
  for (let i = 1n; ; i++) {
    const x = elementOf(i);
    const square = Fp.add(Fp.pow(x, 3n), Point.CURVE().b);
    if (Fp.eql(Fp.pow(square, (Fp.ORDER - 1n) / 2n), Fp.ONE)) return { x, y: Fp.sqrt(square) };
  }
}

/** Encodings of the multiples of each generator, and of one stray point of G2. */
function pointsOf(curve, length, partsOf) {
  const encode = ({ x, y }) =>
    sized(length, ...[x, y].flatMap((c) => (typeof c === 'bigint' ? c : partsOf(c))));
  const multiples =
    ({ Point }) =>
    (k) =>
      encode(Point.BASE.multiplyUnsafe(Point.Fn.create(k)).toAffine());
  const strayG2 = encode(outsideSubgroup(curve.G2, (c0) => ({ c0, c1: 1n })));
  return { g1: multiples(curve.G1), g2: multiples(curve.G2), strayG2, encode };
}

const additions = (point) =>
  [
    [5n, 7n],
    [5n, 5n],
    [5n, -5n],
    [0n, 5n],
    [0n, 0n],
  ].map(([a, b]) => point(a) + point(b));
const products = (point, order) => [
  point(0n) + words(5n),
  ...[0n, 1n, order, MAX_WORD].map((k) => point(3n) + words(k)),
];

async function comparePairings(ours, address, { g1, g2, strayG2 }) {
  const inputs = [
    g1(2n) + g2(3n) + g1(-6n) + g2(1n),
    g1(1n) + g2(1n),
    g1(0n) + g2(1n),
    g1(1n) + g2(0n),
    g1(1n) + strayG2,
  ];
  assert.equal(await compare(ours, address, inputs), [
    words(1),
    words(0),
    words(1),
    words(1),
    undefined,
  ]);
  assert.is(ours.run(bytesOf(g1(0n) + strayG2)), undefined);
  await compare(ours, address, damaged(g1(0n) + g2(4n)));
}

test('BN254', async () => {
  const points = pointsOf(bn254, 32, ({ c0, c1 }) => [c1, c0]);
  const { g1 } = points;
  const unreduced = words(1n + bn254.fields.Fp.ORDER, 2n);
  await compare(precompiled.bn254Add, 6, [
    ...additions(g1),
    ...damaged(g1(random()) + g1(random())),
    g1(3n),
    unreduced,
  ]);
  await compare(precompiled.bn254Mul, 7, [
    ...products(g1, bn254.fields.Fr.ORDER),
    ...damaged(g1(random()) + words(random())),
    unreduced,
  ]);
  await comparePairings(precompiled.bn254Pairing, 8, points);
});

test('BLS12-381', async () => {
  const points = pointsOf(bls12_381, 64, ({ c0, c1 }) => [c0, c1]);
  const strayG1 = points.encode(outsideSubgroup(bls12_381.G1, (x) => x));
  for (const [add, msm, address, point, stray] of [
    [precompiled.blsG1Add, precompiled.blsG1Msm, 0x0b, points.g1, strayG1],
    [precompiled.blsG2Add, precompiled.blsG2Msm, 0x0d, points.g2, points.strayG2],
  ] as const) {
    await compare(add, address, [
      ...additions(point),
      ...damaged(point(random()) + point(random())),
    ]);
    assert.ok(add.run(bytesOf(stray + point(1n))), 'addition takes points outside the subgroup');
    const nothing = point(0n) + words(0);
    await compare(msm, address + 1, [
      ...products(point, bls12_381.fields.Fr.ORDER),
      ...damaged(point(3n) + words(random()) + point(4n) + words(random()), 2),
      ...[3, 17, 127, 128, 129].map((count) => nothing.repeat(count)),
      stray + words(1),
    ]);
  }
  await comparePairings(precompiled.blsPairing, 0x0f, points);
  const modulus = bls12_381.fields.Fp.ORDER;
  const elements = [0n, 1n, modulus - 1n, modulus, 2n ** 400n];
  await compare(precompiled.blsMapToG1, 0x10, [
    ...elements.map((e) => sized(64, e)),
    ...damaged(sized(64, random(47))),
  ]);
  await compare(precompiled.blsMapToG2, 0x11, [
    ...elements.map((e) => sized(64, 0n, e)),
    ...damaged(sized(64, random(47), 5n), 2),
  ]);
});

test('point evaluation', () => {
  const order = bls12_381.fields.Fr.ORDER;
  const evaluate = (commitment, z, y, proof, version = '01') => {
    const hash = createHash('sha256').update(bytesOf(commitment)).digest('hex');
    return hexOf(
      precompiled.pointEvaluation.run(
        bytesOf(version + hash.slice(2) + words(z, y) + commitment + proof),
      ),
    );
  };
  // A vector of the Ethereum consensus tests.
  const commitment =
    '8f59a8d2a1a625a17f3fea0fe5eb8c896db3764f3185481bc22f91b4aaffcca25f26936857bc3a7c2539ea8ec3a952b7';
  const proof =
    'a62ad71d14c5719385c0686f1871430475bf3a00f0aa3f7b8dd99a9abc2160744faf0070725e00b60ad9a026a15b1a8c';
  const y = 0x1522a4a7f34e1ea350ae07c29c96c7e79655aa926122e95fe69fcbd932ca49e9n;
  const infinity = 'c0'.padEnd(96, '0');
  assert.is(evaluate(commitment, order - 1n, y, proof), words(4096, order));
  assert.is(evaluate(infinity, 5n, 0n, infinity), words(4096, order));
  assert.is(
    evaluate(bls12_381.G1.Point.BASE.multiply(9n).toHex(true), 0n, 9n, infinity),
    words(4096, order),
  );
  for (const output of [
    evaluate(commitment, order - 1n, y + 1n, proof),
    evaluate(commitment, order - 1n, y + order, proof),
    evaluate(commitment, order - 1n, y, proof, '02'),
    evaluate(commitment, order - 1n, y, `${proof}00`),
    evaluate(infinity, order, 0n, infinity),
    ...['00', '40', 'e0', 'c1'].map((flags) => evaluate(infinity, 5n, 0n, flags.padEnd(96, '0'))),
  ])
    assert.is(output, undefined);
});

test('P256VERIFY', async () => {
  const [key, digest] = [bytesOf(randomHex(32)), randomHex(32)];
  const { r, s } = p256.Signature.fromBytes(p256.sign(bytesOf(digest), key, { prehash: false }));
  const publicKey = hexOf(p256.getPublicKey(key, false)).slice(2);
  const order = p256.Point.Fn.ORDER;
  const valid = [s, order - s].map((either) => digest + words(r, either) + publicKey);
  assert.equal(await compare(precompiled.p256Verify, 0x100, valid), [words(1), words(1)]);
  await compare(precompiled.p256Verify, 0x100, [
    ...damaged(valid[0], 10),
    ...[0n, order].flatMap((bad) => [
      digest + words(bad, s) + publicKey,
      digest + words(r, bad) + publicKey,
    ]),
    digest + words(r, s, 0, 0),
  ]);
});

test.run();
