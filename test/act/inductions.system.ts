import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson, testFolder } from '../command.ts';
import { casesIn } from './protocol/results.ts';

const [ownCalls, support] = ['own-calls', 'support'].map((name) => testFolder(test, casesIn(name)));

testFolder(test, casesIn('sequences'));

test('a result has a part for each function, and for each that the contract calls itself', () => {
  const unproved = ownCalls('Wallet.limit-capped').parts.filter(
    ({ verdict }) => verdict !== 'proved',
  );
  assert.equal(
    unproved.map(({ name }) => name),
    ['configure(uint256,uint256), called by itself'],
  );
  assert.equal(
    support('Book.done-is-final').parts.map(({ name, verdict }) => `${name} ${verdict}`),
    ['run(bytes32) proved', 'fallback proved'],
  );
});

test('what is found has only the lines that are needed, and can be kept', () => {
  const [fee, keeper] = ['Sale.fee-capped', 'Book.keeper-is-fixed'].map(
    (name) => support(name).support,
  );
  assert.is(
    fee,
    'invariant fee-capped-support of Sale\nholds\n    proposed <= 100\nusing\n    Sale.fee-capped',
  );
  const folder = folderWith({
    'Sales.sol': readFileSync(join(casesIn('support'), 'Sales.sol'), 'utf8'),
    'kept.act': [
      fee,
      'invariant fee-capped of Sale\nholds\n    fee <= 100\nusing\n    fee-capped-support',
      keeper,
      'property keeper-is-fixed of Book\nusing\n    keeper-is-fixed-support',
      'steps\n    before := keeper\n    call any only run from 77\n    assert keeper == before',
    ].join('\n'),
  });
  const { results } = kactJson(['prove', folder, '--jobs', '1']);
  assert.equal(
    results.map(({ verdict, support: found }) => found ?? verdict),
    ['proved', 'proved', 'proved', 'proved'],
  );
});

test.run();
