import { test } from 'uvu';
import { isPrecompile } from '../../rewrite-rules/evm/precompiles.ts';
import { FORKS } from '../../rewrite-rules/evm/schedule.ts';
import {
  Bytes,
  closedWorld,
  Code,
  ConcretePath,
  newAccount,
  run,
  STATED,
  Store,
  unknownSource,
} from '../../src/kernel/evm/index.ts';
import {
  ADDRESSES,
  all,
  and,
  apply,
  le,
  LimitError,
  Model,
  ne,
  not,
  unsignedRange,
  variable,
  WORDS,
} from '../../src/kernel/term/index.ts';
import { disassemble, wordBytes } from './assembly.ts';
import { Dice, seeds } from './dice.ts';
import { randomPrograms } from './random-programs.ts';
import {
  assertSame,
  BLOCK,
  calling,
  CONTRACTS,
  DELEGATORS,
  NOBODY,
  observed,
  onReference,
  SENDER,
  show,
  storeOf,
} from './reference.ts';
import { pathsOf } from './symbolic.ts';

const INPUTS_PER_PROGRAM = 8;
const AMPLE_GAS = 2n ** 52n;

const words = [0, 1, 2].map((i) => variable(`word${i}`, WORDS));
const [caller, self, value] = [
  variable('caller', ADDRESSES),
  variable('self', { ...ADDRESSES, lo: NOBODY + 1n }),
  variable('value', WORDS),
];
const [gas, tailLength] = [
  variable('gas', unsignedRange(20)),
  variable('tail.length', unsignedRange(6)),
];
const tail = [0n, 1n].map((index) => apply({ name: 'tail', range: WORDS }, [index]));
/** Small enough that all ether together fits in a word. */
const BALANCE = { name: 'balance', range: unsignedRange(250) };
const STORAGES = CONTRACTS.map((_, i) => ({ name: `storage${i}`, range: WORDS }));

function randomCase(dice) {
  const fork = dice.pick([...FORKS, FORKS.at(-1), FORKS.at(-1)]);
  const allowance = dice.pick(['ample', 'ample', 'ample', 'counted', gas, 500_000n]);
  const codes = randomPrograms(dice, {
    fork,
    hasGasLimit: typeof allowance !== 'string',
    isWild: false,
    statements: 6,
  });
  const length = dice.oneIn(3) ? tailLength : 0n;
  const addresses = dice.oneIn(2) ? CONTRACTS : CONTRACTS.with(0, self);
  const areApart = all(
    [caller, ...addresses].flatMap((address, i) =>
      addresses.slice(i).map((other) => ne(address, other)),
    ),
  );
  const premise = and(
    areApart,
    not(isPrecompile(caller, fork)),
    le(value, apply(BALANCE, [caller])),
  );
  const start = (path) => {
    path.assume(premise, STATED);
    const accounts = addresses.map((address, i) =>
      newAccount(address, Code.of(codes[i]), Store.unknown(STORAGES[i].name)),
    );
    const world = {
      ...closedWorld(accounts),
      balances: Store.unknown(BALANCE.name, BALANCE.range),
      nonces: storeOf(addresses.map((address) => [address, 1n])),
    };
    const data = Bytes.concat(
      Bytes.ofWords(words),
      Bytes.window(unknownSource('tail'), 0n, length),
    );
    return calling(fork.name, world, { caller, value, data, gas: allowance }, path);
  };
  return { fork, allowance, codes, length, addresses, start };
}

/** Runs the symbolic start on a model's values, as a replay does. The model then knows which slots and balances matter. */
function replayed({ start, allowance }, model) {
  const machine = start(new ConcretePath(model));
  if (typeof allowance === 'string') machine.task = { ...machine.task, gas: AMPLE_GAS };
  run(machine, Infinity);
  return machine;
}

function randomModel(subject, dice) {
  const shared = [dice.word(), dice.pick([...CONTRACTS, SENDER, NOBODY])];
  const word = () => (dice.oneIn(4) ? dice.pick(shared) : dice.word());
  const [sender, amount] = [
    dice.pick([SENDER, SENDER, NOBODY, BLOCK.coinbase, 0n]),
    dice.word() % 2n ** 249n,
  ];
  const choices = new Map([
    ...[...words, ...tail].map((node) => [node, word()]),
    [self, dice.pick([CONTRACTS[0], DELEGATORS[0]])],
    [caller, sender],
    [value, amount],
    [apply(BALANCE, [sender]), amount + dice.pick([0n, 1n, 10n ** 18n])],
    [tailLength, BigInt(dice.below(64))],
    [gas, BigInt(dice.below(dice.pick([3000, 60_000, 2 ** 20])))],
  ]);
  for (let round = 0; round < 2; round++) {
    const model = new Model(new Map(choices));
    replayed(subject, model);
    for (const symbol of [BALANCE, ...STORAGES]) {
      for (const node of model.entries(symbol).map(({ args }) => apply(symbol, args)))
        if (!choices.has(node)) choices.set(node, word());
    }
  }
  return new Model(choices);
}

function scenarioOf({ fork, allowance, codes, length, addresses }, model) {
  const contracts = addresses.map((address) => model.int(address));
  const table = (symbol) => model.entries(symbol).map(({ args, value: held }) => [args[0], held]);
  const balances = new Map(table(BALANCE));
  return {
    fork: fork.name,
    caller: model.int(caller),
    value: model.int(value),
    gas: typeof allowance === 'string' ? AMPLE_GAS : model.int(allowance),
    data: Buffer.concat([...words, ...tail].map((word) => wordBytes(model.int(word)))).subarray(
      0,
      96 + Number(model.int(length)),
    ),
    accounts: [
      ...contracts.map((address, i) => ({
        address,
        code: codes[i],
        nonce: 1n,
        balance: balances.get(address),
        storage: table(STORAGES[i]),
      })),
      ...[...balances]
        .filter(([address]) => !contracts.includes(address))
        .map(([address, balance]) => ({ address, balance })),
    ],
  };
}

/** Gas is compared when a frame halts, so a path that will run out may first ask about a hash that is too long to compute. */
function pathsTaken({ allowance }, paths, model) {
  try {
    return paths.filter((path) => path.isTakenBy(model));
  } catch (error) {
    if (error instanceof LimitError && typeof allowance !== 'string') return undefined;
    throw error;
  }
}

async function check(subject, { paths, gaps }, model, seed) {
  const replay = replayed(subject, model);
  const scenario = scenarioOf(subject, model);
  const context = (what) => () =>
    [
      `seed ${seed}, ${what}, gas ${typeof subject.allowance === 'object' ? 'symbolic' : subject.allowance}`,
      ...subject.codes.map(disassemble),
      show({
        ...scenario,
        data: scenario.data.toString('hex'),
        accounts: scenario.accounts.map((account) => ({ ...account, code: undefined })),
      }),
    ].join('\n\n');
  const { gasUsed, refund, ...expected } = await onReference(scenario);
  assertSame(
    observed(replay, new ConcretePath(model), scenario),
    { ...expected, gasUsed, refund },
    context('replay'),
  );

  const taken = pathsTaken(subject, paths, model);
  if (!taken) return;
  if (taken.length === 0 && gaps.length > 0 && process.env.TIMEOUT) return;
  if (taken.length !== 1)
    throw new Error(context(`${taken.length} of ${paths.length} paths hold`)());
  // Where gas is only counted, an exceptional halt at any depth uses an open amount.
  const knowsGas =
    subject.allowance === 'counted' ? gasUsed < AMPLE_GAS / 2n : subject.allowance !== 'ample';
  assertSame(
    observed(taken[0].result, new ConcretePath(model), scenario),
    knowsGas ? { ...expected, gasUsed } : expected,
    context('symbolic'),
  );
}

for (const seed of seeds(40)) {
  test(`one path holds for each input, and it agrees with @ethereumjs/evm (seed ${seed})`, async () => {
    const dice = new Dice(seed);
    const subject = randomCase(dice);
    const explored = pathsOf(subject.start);
    const found = explored.paths
      .map(({ model }) => model)
      .filter((model) => model !== undefined)
      .slice(0, INPUTS_PER_PROGRAM);
    for (const model of [
      ...found,
      ...dice.times(INPUTS_PER_PROGRAM, () => randomModel(subject, dice)),
    ])
      await check(subject, explored, model, seed);
  });
}

test.run();
