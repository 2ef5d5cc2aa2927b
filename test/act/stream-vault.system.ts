// A fault seeded into the example vault is found.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson, ROOT } from '../command.ts';

function resultWith(invariant, before, after) {
  const texts = ['StreamVault.sol', 'vault.act'].map((name) => [
    name,
    readFileSync(join(ROOT, 'examples/stream-vault', name), 'utf8'),
  ]);
  assert.ok(texts.some(([, text]) => text.includes(before)));
  const folder = folderWith(
    Object.fromEntries(texts.map(([name, text]) => [name, text.replace(before, after)])),
  );
  return kactJson(['prove', folder, '--only', invariant, '--jobs', '1', '--timeout', '120'])
    .results[0];
}

test('a flow that nothing pays for is refuted from deployment', () => {
  const { verdict, counterexample } = resultWith(
    'balance-covers-outflow',
    'require(uint256(payer.outflow)',
    '// ',
  );
  assert.is(verdict, 'refuted');
  assert.match(counterexample.calls.at(-1).call, 'StreamVault.flow');
});

for (const [fault, before, after, call] of [
  [
    'a withdrawal that ignores a freeze',
    'fund.frozenAt == 0 ? fund.expiry : fund.frozenAt',
    'fund.expiry',
    'withdraw',
  ],
  ['a payee that is not settled', 'settle(payee, uint40(block.timestamp));', '', 'flow'],
  [
    'a spec that does not use that the flows match',
    'within-the-lock, inflows-match-outflows,',
    'within-the-lock,',
    'extend',
  ],
]) {
  test(`${fault} breaks the nested sum in a call that is shown`, () => {
    const { counterexample, step = counterexample } = resultWith('solvent', before, after);
    assert.ok(step.calls.some((shown) => shown.call.startsWith(`StreamVault.${call}`)));
  });
}

test('earnings that are kept in 128 bits can lock a holder out', () => {
  const { verdict, counterexample } = resultWith(
    'can-always-withdraw',
    'uint256(account.inflow)',
    'account.inflow',
  );
  assert.is(verdict, 'refuted');
  assert.match(counterexample.calls.at(-1).outcome, 'Panic');
});

test.run();
