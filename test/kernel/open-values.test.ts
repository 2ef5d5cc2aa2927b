// Which values a loop takes to be new in each round.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { OpenCount } from '../../src/kernel/evm/index.ts';
import { varies } from '../../src/kernel/proof/openings.ts';
import { add, variable } from '../../src/kernel/term/index.ts';

const entered = new OpenCount(5);
const namesAt = (count) => [
  `#answer${count}`,
  `#original.0.${count}`,
  `Token2 ${count}`,
  `key#applied${count}.left`,
  `${new OpenCount(1)} after ${count}`,
];

test('a value that a round leaves open varies, however its name is put together', () => {
  for (const name of [...namesAt(entered), ...namesAt(entered.plus(7))])
    assert.ok(varies(add(variable(name), variable('amount')), entered), name);
});

test('a value from before the loop does not, whatever numbers its name holds', () => {
  for (const name of [...namesAt(new OpenCount(4)), '#slot99', 'argument 12', '@7'])
    assert.not(varies(variable(name), entered), name);
});

test.run();
