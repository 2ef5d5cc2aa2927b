// A behaviour that says that a call succeeds says that its loops end.
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson, testFolder } from '../command.ts';

const resultOf = testFolder(test, join(import.meta.dirname, 'endings'));

test('a loop with no plain measure asks for one', () => {
  assert.match(resultOf('Endings.overstepping').reason, '`decreases`');
});

test('a run that repeats itself runs out of gas', () => {
  assert.is(resultOf('Endings.wrapping').counterexample.calls[0].outcome, 'fails: out of gas');
});

test('an act is applied to itself only where it is nearer to its end', () => {
  // From pc 0, until N is 0: an odd N goes up by 1, and an even one down by 2. The second program never changes N.
  const programs = {
    Zigzag: '5b8015601457' + '80600116600302' + '0160029003' + '5f56' + '5b00',
    Idle: '5b80156009576000565b00',
  };
  const act = (name, contract, end, rest = '') =>
    `behaviour ${name} of ${contract}\nlemma\npc\n  0 => ${end}\nstack\n  N : WS => 0 : WS\nif\n  N <= 2 ^ 200\n${rest}`;
  const files = Object.entries(programs).flatMap(([name, code]) => [
    [`${name}.bin-runtime`, code],
    [`${name}.abi`, '[]'],
  ]);
  const spec = [
    act('idle', 'Idle', 9),
    act('idle-by-measure', 'Idle', 9, 'decreases\n  N\n'),
    act('measured', 'Zigzag', 20, 'decreases\n  N + 2 * (N mod 2)\n'),
  ].join('');
  const { results } = kactJson(
    ['prove', '--jobs', '1'],
    folderWith({ ...Object.fromEntries(files), 'a.act': spec }),
  );
  assert.equal(
    results.map(({ verdict }) => verdict),
    ['refuted', 'refuted', 'proved'],
  );
});

test.run();
