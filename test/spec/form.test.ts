import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { translateBehaviour } from '../../src/lang/act/behaviour/translate.ts';
import { isGoal, Protocol } from '../../src/lang/act/protocol/protocol.ts';
import { isBehaviour } from '../../src/lang/act/syntax.ts';
import { loadSpecs } from '../../src/tasks/specs.ts';
import { folderWith, kact, ROOT, testFolder } from '../command.ts';

testFolder(test, join(ROOT, 'test/act/hidden-names'));

test('the form is plain data', async () => {
  for (const example of ['loops', 'sections', 'stream-vault']) {
    const { specs, context } = await loadSpecs(join(ROOT, 'examples', example), {});
    const protocol = new Protocol(() => specs, context);
    const forms = [
      ...specs.filter(isBehaviour).map((spec) => translateBehaviour(spec, context)),
      ...specs.filter(isGoal).map((spec) => protocol.moduleOf(spec)),
    ];
    assert.ok(forms.length > 0);
    assert.equal(structuredClone(forms), forms);
  }
});

test('the printed form says what each name means and what is assumed', () => {
  const { stdout } = kact(['claims', '--form', 'test/act/hidden-names', '--only', '*-argument']);
  assert.match(stdout, 'define Here = ACCT_ID.stock[k]');
  assert.match(stdout, 'assert forall(k#1 : uint256, Here == Result)');
  assert.match(
    kact(['claims', '--form', 'examples/stream-vault']).stdout,
    /rests on: .* assumes .*asset == Asset/,
  );
});

test('a Foundry test has a form too', () => {
  const folder = folderWith({
    'T.sol': `pragma solidity ^0.8.0;
contract T {
  enum Side { Left, Right }
  function setUp() public {}
  function test_side(Side side) public pure { assert(uint8(side) < 2); }
}`,
  });
  const { stdout } = kact(['claims', '--form', folder]);
  assert.match(
    stdout,
    /call setUp\(\)\n\s+havoc side : uint8\n\s+assume side < 2\n\s+call test_side/,
  );
});

test.run();
