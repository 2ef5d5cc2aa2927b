import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { comment, text } from '../../src/tools/export/solidity.ts';
import { folderWith, kact } from '../command.ts';

const TESTS = `pragma solidity ^0.8.20;
interface Vm { function assertTrue(bool) external pure; }
contract T {
  function insist() external pure { Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).assertTrue(false); }
  function check_caught() public view { try this.insist() {} catch {} }
  function test_small(int8 x) public pure { assert(x != -5); }
}`;

test('an export replaces its own earlier file and no other, and says what it cannot write', () => {
  const root = folderWith({
    'project/T.t.sol': TESTS,
    'out/Counterexample_T_test_small.t.sol': 'mine',
  });
  const [first, second] = [1, 2].map(() =>
    kact(['test', 'project', '--jobs', '1', '--export', 'out'], root),
  );
  assert.is(first.status, 1);
  assert.is(second.stderr, first.stderr);
  assert.match(
    first.stderr,
    'the counterexample to T.check_caught cannot be written as a Foundry test: forge would let the caller catch',
  );
  assert.equal(readdirSync(join(root, 'out')), [
    'Counterexample_T_test_small.t.sol',
    'Counterexample_T_test_small_2.t.sol',
  ]);
  assert.is(readFileSync(join(root, 'out/Counterexample_T_test_small.t.sol'), 'utf8'), 'mine');
  assert.match(
    readFileSync(join(root, 'out/Counterexample_T_test_small_2.t.sol'), 'utf8'),
    'abi.encodeWithSignature("test_small(int8)", int256(-5))',
  );
});

test("a user's text stays text", () => {
  assert.is(text('a"\\\né'), String.raw`"a\x22\x5c\x0a\xc3\xa9"`);
  assert.is(comment('a\r\n\u2028b'), String.raw`// a\u{d}\u{a}\u{2028}b`);
});

test.run();
