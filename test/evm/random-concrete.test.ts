import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FORKS } from '../../rewrite-rules/evm/schedule.ts';
import { disassemble, wordBytes } from './assembly.ts';
import { Dice, seeds } from './dice.ts';
import { randomPrograms } from './random-programs.ts';
import {
  assertSame,
  CONTRACTS,
  DELEGATORS,
  NOBODY,
  onReference,
  onTables,
  SENDER,
} from './reference.ts';

function randomScenario(fork, dice) {
  const codes = randomPrograms(dice, { fork, hasGasLimit: true, isWild: true, statements: 10 });
  const designator = () =>
    Buffer.concat([
      Buffer.of(0xef, 1, 0),
      wordBytes(dice.pick([...CONTRACTS, ...DELEGATORS, NOBODY, 4n]), 20),
    ]);
  const account = (address, code) => ({
    address,
    code,
    nonce: dice.pick([1n, 1n, 127n, 128n, 256n]),
    balance: dice.pick([0n, 5n, 10n ** 18n]),
    storage: dice.times(3, (slot) => [BigInt(slot), dice.word()]),
  });
  return {
    fork: fork.name,
    caller: SENDER,
    value: dice.pick([0n, 1n, 1000n]),
    accounts: [
      ...CONTRACTS.map((address, i) => account(address, codes[i])),
      ...DELEGATORS.map((address) => account(address, designator())),
      { address: SENDER, balance: 10n ** 18n },
    ],
    data: Buffer.concat([
      ...dice.times(3, () => wordBytes(dice.word())),
      dice.bytes(dice.below(40)),
    ]),
    gas: BigInt(dice.oneIn(5) ? dice.below(60_000) : 600_000),
  };
}

for (const fork of FORKS) {
  test(`random programs agree with @ethereumjs/evm in ${fork.name}`, async () => {
    const statuses = new Set();
    for (const seed of seeds(100)) {
      const scenario = randomScenario(fork, new Dice(`${fork.name} ${seed}`));
      const expected = await onReference(scenario);
      statuses.add(expected.status);
      assertSame(onTables(scenario), expected, () =>
        [
          `seed ${seed}`,
          ...scenario.accounts.slice(0, 3).map(({ code }) => disassemble(code)),
        ].join('\n\n'),
      );
    }
    assert.is(statuses.size, 3);
  });
}

test.run();
