// The cases with unknown code and several contracts, whose searches from deployment take seconds.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { testFolder } from '../command.ts';
import { callsOf, casesIn } from './protocol/results.ts';

const [reentry, accounts] = ['reentry', 'accounts'].map((name) => testFolder(test, casesIn(name)));

test('a sequence from deployment may have forced ether, and calls of other contracts', () => {
  assert.match(callsOf(reentry('EarlyBank.exact'))[1], 'forced into EarlyBank');
  assert.equal(callsOf(accounts('Vault.backed-by-any')), [
    'T.constructor',
    'Vault.constructor',
    'T.mint',
    'Vault.book',
    'T.seize',
  ]);
});

test('a bug of re-entry is replayed with a callee that calls back', () => {
  const result = reentry('LateBank.solvent');
  assert.is(callsOf(result).at(-1), 'LateBank.withdraw');
  assert.match(result.counterexample.callees[0], /calls 0x\w+ with withdraw\(\)/);
});

test('a result lists what it assumes of other contracts', () => {
  assert.ok(accounts('Vault.backed').assumptions.includes('Vault.backed assumes coin == T.'));
});

test.run();
