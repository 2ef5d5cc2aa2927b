import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { didYouMean } from '../../src/base/suggest.ts';

test('names the nearest candidate', () => {
  assert.is(
    didYouMean('balnaces', ['balance', 'balances', 'allowance']),
    ' Did you mean `balances`?',
  );
  assert.is(didYouMean('caller_id', ['ACCT_ID', 'CALLER_ID']), ' Did you mean `CALLER_ID`?');
  assert.is(didYouMean('ifff', new Set(['if', 'iff'])), ' Did you mean `iff`?');
});

test('says nothing when no candidate is near', () => {
  assert.is(didYouMean('owner', ['totalSupply', 'owner']), '');
  assert.is(didYouMean('x', ['y']), '');
});

test.run();
