// Which comments and which artifacts forge goes by. Each outcome but `unknown` is that of forge 1.7.1.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson } from '../command.ts';

const HEAD = `pragma solidity ^0.8.0;
interface Vm { function expectRevert() external; function getCode(string calldata) external view returns (bytes memory); }
Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
`;

function verdictsOf(tests, files = {}) {
  const folder = folderWith({
    'foundry.toml': '[profile.default]',
    'test/T.t.sol': HEAD + tests,
    ...files,
  });
  return Object.fromEntries(
    kactJson(['test', folder]).results.map(({ name, verdict }) => [name, verdict]),
  );
}

test("forge-config counts in doc comments on the contract's own functions of the test's name", () => {
  const setting = 'forge-config: default.allow_internal_expect_revert = true';
  const body = 'public { vm.expectRevert(); revert(); }';
  const verdicts = verdictsOf(`
    abstract contract Base {
      /// ${setting}
      function test_inherited() ${body}
    }
    contract T is Base {
      // /// ${setting}
      // function test_old() public {}
      function test_afterCommentedOut() ${body}
      /// ${setting}
      function test_overloaded() ${body}
      function test_overloaded(uint256) ${body}
    }`);
  assert.equal(verdicts, {
    'T.test_inherited': 'refuted',
    'T.test_afterCommentedOut': 'refuted',
    'T.test_overloaded()': 'proved',
    'T.test_overloaded(uint256)': 'proved',
  });
});

test('getCode takes no guess among the contracts of a file', () => {
  const tests = `contract T {
    function test_file() public view { vm.getCode("Token.sol"); }
    function test_named() public view { vm.getCode("src/Token.sol:Token"); }
  }`;
  const files = { 'src/Token.sol': 'pragma solidity ^0.8.0; contract Helper {} contract Token {}' };
  assert.equal(verdictsOf(tests, files), { 'T.test_file': 'unknown', 'T.test_named': 'proved' });
});

test('getCode takes no guess among the builds of a contract', () => {
  const tests = `import "../src/Pair.sol";
  contract T {
    function test_differs() public view { require(keccak256(vm.getCode("Pair.sol:Pair")) != keccak256(type(Pair).creationCode)); }
  }`;
  const files = {
    'src/Pair.sol': 'pragma solidity ^0.8.0; contract Pair { uint256 public x; }',
    'foundry.toml': `[profile.default]
additional_compiler_profiles = [{ name = "opt", optimizer = true, optimizer_runs = 1000 }]
compilation_restrictions = [{ paths = "test/**", optimizer_runs = 1000 }]`,
  };
  assert.equal(verdictsOf(tests, files), { 'T.test_differs': 'unknown' });
});

test('a setUp that takes arguments is not skipped', () => {
  assert.equal(
    verdictsOf('contract T { function setUp(uint256) public {} function test_any() public {} }'),
    {
      'T.test_any': 'unknown',
    },
  );
});

test.run();
