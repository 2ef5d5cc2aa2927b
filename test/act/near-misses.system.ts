// Specs that one overlooked circumstance would give a wrong verdict. The first line of each says which.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson, testFolder } from '../command.ts';

const FOLDER = join(import.meta.dirname, 'near-misses');

for (const name of readdirSync(FOLDER))
  testFolder(test, join(FOLDER, name), ['--jobs', '1', '--timeout', '20', '--no-coverage']);

test('creation code that is too long to be sent is proved only under a listed assumption', () => {
  const resultWith = (bytes) => {
    const folder = folderWith({
      'Big.sol': `pragma solidity ^0.8.20; contract Big { event Data(bytes); constructor() { emit Data(hex"${'ab'.repeat(bytes)}"); } }`,
      'big.act': 'behaviour deploys of Big\ninterface constructor()\niff\n    VCallValue == 0\n',
    });
    const { verdict, restsOn } = kactJson(['prove', folder]).results[0];
    return [verdict, restsOn.some(({ tag }) => tag === 'code size')];
  };
  assert.equal(resultWith(40_000), ['proved', false]);
  assert.equal(resultWith(50_000), ['proved', true]);
});

test('text is not compared with a number whose width is not known', () => {
  const folder = folderWith({
    'C.sol':
      'pragma solidity ^0.8.20; contract C { function f(bool) external pure returns (bytes32) {} function f(uint) external pure returns (bytes4) { return "USDC"; } }',
    'c.act': 'property differs of C\nfor all\n    q : uint256\nsteps\n    assert f(q) =/= "USDC"\n',
  });
  assert.match(
    kact(['prove', folder]).stderr,
    'c.act:5:12: error: text meets a number that has no declared width',
  );
});

test.run();
