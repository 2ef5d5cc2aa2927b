import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { shownEncodingName } from '../../src/contract/any-encoding.ts';

test('messages say what the unknowns of an encoding stand for', () => {
  assert.equal(
    ['#calldata.size', 'bids.#offset', 'orders[i].months.#dirt', 'bids.offset'].map(
      shownEncodingName,
    ),
    ['msg.data.length', 'calldataOffset(bids)', 'unusedBits(orders[i].months)', 'bids.offset'],
  );
});

test.run();
