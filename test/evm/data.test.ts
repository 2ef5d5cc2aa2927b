// Bytes, Memory and Store against plain arrays and maps. Each is built once from terms, then read under many models.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  Bytes,
  ConcretePath,
  Memory,
  STATED,
  Store,
  unknownSource,
} from '../../src/kernel/evm/index.ts';
import {
  add,
  apply,
  bytesToInt,
  chop,
  keccak,
  keccakBytes,
  le,
  Model,
  mul,
  sub,
  unsignedRange,
  variable,
  WORDS,
} from '../../src/kernel/term/index.ts';
import { wordBytes } from './assembly.ts';
import { Dice, seeds } from './dice.ts';
import { builtSymbolically } from './symbolic.ts';

const words = [0, 1, 2].map((i) => variable(`word${i}`, WORDS));
const smalls = [1, 2, 3, 6].map((bits) => variable(`small${bits}`, unsignedRange(bits)));
const unknownWord = (index) => apply({ name: 'unknown', range: WORDS }, [BigInt(index)]);
const UNKNOWN_WORDS = 24;

function randomModel(dice) {
  const shared = dice.word();
  return new Model(
    new Map([
      ...words.map((word) => [word, dice.pick([shared, dice.word(), dice.uniform()])]),
      ...smalls.map((small) => [
        small,
        dice.pick([0n, small.range.hi, dice.uniform(1) & small.range.hi]),
      ]),
      ...dice.times(UNKNOWN_WORDS, (i) => [unknownWord(i), dice.uniform()]),
    ]),
  );
}

const randomWord = (dice) => (dice.oneIn(3) ? dice.uniform() : dice.pick(words));

const randomSize = (dice) =>
  dice.weighted([
    [4, () => BigInt(32 * dice.below(4))],
    [4, () => BigInt(dice.below(80))],
    [3, () => add(dice.pick(smalls), BigInt(dice.pick([0, 0, 32, dice.below(40)])))],
    [2, () => add(mul(32n, dice.pick(smalls.slice(0, 2))), BigInt(dice.pick([0, 4, 32])))],
    [1, () => sub(64n, dice.pick(smalls))],
  ]);

function padded(array, offset, length) {
  const result = Buffer.alloc(Number(length));
  result.set(array.subarray(Number(offset), Number(offset + length)));
  return result;
}

/** Bytes, and the array that they should be under a model. */
function randomBytes(dice, path, depth) {
  const [word, offset, length, size] = [
    randomWord(dice),
    randomSize(dice),
    randomSize(dice),
    dice.pick([32, 32, dice.below(33)]),
  ];
  const [array, inner] = [dice.bytes(dice.below(70)), () => randomBytes(dice, path, depth - 1)];
  const unknownArray = (model) =>
    Buffer.concat(dice.times(UNKNOWN_WORDS, (i) => wordBytes(model.int(unknownWord(i)))));
  const concatenation = (parts) => [
    Bytes.concat(...parts.map(([bytes]) => bytes)),
    (model) => Buffer.concat(parts.map(([, arrayIn]) => arrayIn(model))),
  ];
  const slice = ([bytes, arrayIn]) => [
    bytes.slice(offset, length, path),
    (model) => padded(arrayIn(model), model.int(offset), model.int(length)),
  ];
  return dice.weighted([
    [3, () => [Bytes.ofInt(word, size), (model) => wordBytes(model.int(word)).subarray(32 - size)]],
    [1, () => [Bytes.of(array), () => array]],
    [1, () => [Bytes.zeros(length), (model) => Buffer.alloc(Number(model.int(length)))]],
    [
      2,
      () => [
        Bytes.window(unknownSource('unknown'), offset, length),
        (model) => padded(unknownArray(model), model.int(offset), model.int(length)),
      ],
    ],
    [depth > 0 ? 6 : 0, () => concatenation(dice.times(2 + dice.below(2), inner))],
    [depth > 0 ? 4 : 0, () => slice(inner())],
  ]);
}

/** `build` gives terms or bytes, each with what it should come to under a model. It runs on a symbolic path, and on each model's own. */
function property(name, count, build) {
  test(name, () => {
    for (const seed of seeds(count)) {
      const dice = new Dice(`models ${seed}`);
      const premise = dice.oneIn(3) ? le(smalls[3], add(smalls[2], BigInt(dice.below(40)))) : true;
      const { result: readings, isTakenBy } = builtSymbolically((path) => {
        path.assume(premise, STATED);
        return build(new Dice(seed), path);
      });
      for (const model of dice
        .times(6, () => randomModel(dice))
        .filter((values) => values.holds(premise))) {
        const path = new ConcretePath(model);
        assert.ok(isTakenBy(model), `seed ${seed}: something false was learnt`);
        for (const [i, [actual, expectedIn]] of [
          ...readings,
          ...build(new Dice(seed), path),
        ].entries()) {
          const [mine, theirs] =
            actual instanceof Bytes
              ? [actual.toArray(path), expectedIn(model)].map((array) =>
                  Buffer.from(array).toString('hex'),
                )
              : [model.evaluate(actual), expectedIn(model)];
          assert.is(mine, theirs, `seed ${seed}, reading ${i} of ${readings.length}`);
        }
      }
    }
  });
}

property('Bytes are sliced, loaded, hashed and compared like arrays', 80, (dice, path) => {
  const [[bytes, arrayIn], [other, otherArrayIn], offset] = [
    randomBytes(dice, path, 2),
    randomBytes(dice, path, 1),
    randomSize(dice),
  ];
  const wordIn = (model) => bytesToInt(padded(arrayIn(model), model.int(offset), 32n));
  return [
    [bytes, arrayIn],
    [bytes.load(offset, path), wordIn],
    [bytes.wordAt(offset, path), wordIn],
    [bytes.hash(path), (model) => keccakBytes(arrayIn(model))],
    [bytes.equals(other, path), (model) => arrayIn(model).equals(otherArrayIn(model))],
    [
      bytes.equals(bytes.slice(0n, offset, path), path),
      (model) => BigInt(arrayIn(model).length) === model.int(offset),
    ],
  ];
});

property(
  'Memory reads what an array would hold at that moment, whatever is written later',
  50,
  (dice, path) => {
    let memory = new Memory();
    const [writes, readings] = [[], []];
    for (let turn = 0; turn < 6; turn++) {
      const [offset, length, to, word, earlier] = [
        randomSize(dice),
        randomSize(dice),
        randomSize(dice),
        randomWord(dice),
        [...writes],
      ];
      const readIn = (size) => (model) => {
        const array = Buffer.alloc(2048);
        for (const [at, arrayIn] of earlier) array.set(arrayIn(model), Number(model.int(at)));
        return padded(array, model.int(offset), model.int(size));
      };
      const read = [memory.read(offset, length, path), readIn(length)];
      readings.push(
        dice.oneIn(2)
          ? read
          : [memory.load(offset, path), (model) => bytesToInt(readIn(32n)(model))],
      );
      const [data, arrayIn] = dice.weighted([
        [2, () => [undefined, (model) => wordBytes(model.int(word))]],
        [2, () => randomBytes(dice, path, 0)],
        [1, () => read],
      ]);
      if (data) memory.write(to, data, path);
      else memory.store(to, word, path);
      writes.push([to, arrayIn]);
      const abandoned = memory;
      memory = memory.clone();
      abandoned.store(0n, 1n, path);
    }
    return readings;
  },
);

property('a Store holds what a map would, however its keys coincide', 150, (dice, path) => {
  const plainKey = () =>
    dice.pick([BigInt(dice.below(3)), BigInt(dice.below(3)), dice.pick(words), dice.pick(smalls)]);
  const randomKey = () =>
    dice.oneIn(3)
      ? add(keccak(64, [plainKey(), BigInt(dice.below(2))]), dice.pick([0n, 0n, 1n, smalls[0]]))
      : plainKey();
  const initial = {
    name: 'initial',
    range: WORDS,
    compute: ([key]) => keccakBytes(wordBytes(key)) >> 1n,
  };
  let store = Store.over((key) => apply(initial, [key]));
  const [writes, readings] = [[], []];
  for (let turn = 0; turn < 8; turn++) {
    const [key, earlier, amount] = [randomKey(), [...writes], dice.pick(smalls)];
    const heldIn = (model) =>
      earlier.findLast(([at]) => model.int(at) === model.int(key))?.[1](model) ??
      initial.compute([model.int(key)]);
    const [held, word] = [store.read(key, path), randomWord(dice)];
    readings.push([held, heldIn]);
    const [value, valueIn] = dice.oneIn(3)
      ? [word, (model) => model.int(word)]
      : [chop(add(held, amount)), (model) => chop(heldIn(model) + model.int(amount))];
    store = dice.oneIn(4) ? store.set(key, value) : store.write(key, value, path);
    writes.push([key, valueIn]);
  }
  return readings;
});

test.run();
