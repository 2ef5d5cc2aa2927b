// What real contracts need of names, definitions, branches and creations.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson, testFolder } from '../command.ts';
import { casesIn } from './protocol/results.ts';

for (const name of ['language', 'branches']) testFolder(test, casesIn(name));

test('code over the limit is proved with a notice, and a faulty spec costs only its own result', () => {
  const folder = folderWith({
    'Big.sol': `pragma solidity ^0.8.20;
      contract Big {
        uint256 fee;
        function text() external pure returns (string memory) { return "${'a'.repeat(25_000)}"; }
      }`,
    'big.act':
      'invariant free of Big\nholds\n    fee == 0\ninvariant typo of Big\nholds\n    fees == 0',
  });
  const { status, stdout, stderr } = kact(['prove', folder, '--json', '--jobs', '1']);
  const [free, typo] = JSON.parse(stdout).results;
  assert.equal([status, free.verdict, typo.verdict], [2, 'proved', 'unknown']);
  assert.ok(free.restsOn.some(({ tag }) => tag === 'code size'));
  assert.match(stderr, 'big.act:6:5: error: unknown name `fees`');
});

test('a salted address is apart from those made otherwise, but may be a literal', () => {
  const folder = folderWith({
    'Salts.t.sol': `pragma solidity ^0.8.20;
      interface Vm { function etch(address, bytes calldata) external; }
      contract Cell {}
      contract Salts {
        function test_once(bytes32 s, bytes32 t) public { if (s != t) assert(new Cell{salt: s}() != new Cell{salt: t}()); }
        function test_after_constant(bytes32 s) public { new Cell{salt: 0}(); new Cell{salt: s}(); }
        function test_after_literal(bytes32 s) public {
          Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).etch(address(bytes20("twenty letters long.")), hex"00");
          new Cell{salt: s}();
        }
      }`,
  });
  const { results } = kactJson(['test', folder, '--jobs', '1']);
  assert.equal(Object.fromEntries(results.map(({ name, verdict }) => [name, verdict])), {
    'Salts.test_once': 'proved',
    'Salts.test_after_constant': 'refuted',
    'Salts.test_after_literal': 'unknown',
  });
});

test.run();
