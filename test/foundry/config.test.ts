import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadProjectFiles } from '../../src/project/project.ts';
import { kact } from '../command.ts';
import { refusal, workspace, write } from '../project/workspace.ts';
import { resultsIn, tasksIn } from './run-tests.ts';

const FILES = {
  'src/Keeper.sol': 'contract Keeper { function checkUpkeep() public pure { assert(false); } }',
  'test/A.t.sol': `contract A {
    function test_time() public view { assert(block.timestamp == 77); }
    function test_sender() public view { assert(msg.sender == address(0xbeef)); }
    function test_twice(uint8) public {}
    function test_twice(bool) public {}
  }
  contract NeedsArguments { constructor(uint256) {} function test_never() public {} }`,
  'test/slow/B.t.sol':
    'contract B { function test_slow() public view { assert(block.number == 1); } }',
};
const FOUNDRY = `[profile.default]\nblock_timestamp = 77\nsender = "0x${'beef'.padStart(40, '0')}"\nno-match-path = "test/{slow,other}/*"\n`;
const root = workspace({ ...FILES, 'foundry.toml': FOUNDRY });
const names = async (...args) => (await tasksIn(...args)).map(({ name }) => name).sort();

test('foundry.toml sets the environment and leaves tests out', async () => {
  const verdicts = Object.values(await resultsIn(root)).map(
    ({ name, verdict }) => `${name} ${verdict}`,
  );
  assert.equal(verdicts.sort(), [
    'A.test_sender proved',
    'A.test_time proved',
    'A.test_twice(bool) proved',
    'A.test_twice(uint8) proved',
  ]);
});

test('a name or a path picks tests that the configuration leaves out', async () => {
  assert.equal(await names(root, ['test_slow']), ['B.test_slow']);
  assert.equal(await names(join(root, 'test/slow')), ['B.test_slow']);
});

test('kontrol.toml gives the tests, the fork and the lemmas, and leaves time open', async () => {
  write(root, {
    'kontrol.toml':
      "[build.default]\nrequire = 'test/used.k'\n[prove.default]\nschedule = 'OSAKA'\nmatch-test = ['B.test_slow()', 'A.test_ti']\n",
    'test/used.k': '',
    'test/unused.k': '',
  });
  const { lemmaFiles, fork } = loadProjectFiles(root);
  assert.equal([lemmaFiles.map(({ path }) => path), fork], [[join(root, 'test/used.k')], 'osaka']);
  const results = await resultsIn(root);
  assert.equal(
    Object.values(results)
      .map(({ name, verdict }) => `${name} ${verdict}`)
      .sort(),
    ['A.test_time refuted', 'B.test_slow refuted'],
  );
  assert.not(results['A.test_time'].environment.some(({ name }) => name === 'block.timestamp'));
  assert.ok(
    results['A.test_time'].counterexample.state.some(({ name }) => name === 'block.timestamp'),
  );
});

test('a bad setting is shown where it stands', async () => {
  write(root, { 'kontrol.toml': "[prove.default]\nschedule = 'FUTURE'\n" });
  assert.match(await refusal(() => tasksIn(root)), /kontrol\.toml:2:1.*expected one of ISTANBUL/);
  write(root, { 'kontrol.toml': '', 'foundry.toml': '[profile.default]\nsender = "me"\n' });
  assert.match(await refusal(() => tasksIn(root)), /foundry\.toml:2:1.*expected an address/);
});

test('cheatcodes heed labels, unchecked artifacts, and structs that the test does not import', async () => {
  const folder = workspace({
    'foundry.toml': `[profile.default]\nunchecked_cheatcode_artifacts = true\n[labels]\n0x${'aB'.padStart(40, '0')} = "pool"\n`,
    'src/Order.sol': 'struct Order { uint256 size; /* } */ mapping(uint256 => bool) filled; }',
    'script/Deploy.s.sol': 'contract Deploy { struct Plan { uint256 salt; uint256 fee; } }',
    'test/C.t.sol': `interface Vm {
      function getLabel(address) external returns (string memory);
      function getCode(string calldata) external returns (bytes memory);
      function parseJson(string calldata) external returns (bytes memory);
    }
    contract Token {}
    contract C {
      Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
      function first(string memory json) internal returns (uint256) { return abi.decode(vm.parseJson(json), (uint256)); }
      function test_label() public { assert(bytes4(bytes(vm.getLabel(address(0xab)))) == "pool"); }
      function test_code() public { vm.getCode("Token"); }
      function test_inSource() public { assert(first('{"filled": 1, "size": 2}') == 1); }
      function test_inScript() public { assert(first('{"fee": 1, "salt": 2}') == 1); }
      function test_inNone() public { assert(first('{"size": 2, "fee": 1}') == 1); }
    }`,
  });
  const verdicts = Object.values(await resultsIn(folder)).map(
    ({ name, verdict }) => `${name} ${verdict}`,
  );
  assert.equal(verdicts.sort(), [
    'C.test_code unknown',
    'C.test_inNone proved',
    'C.test_inScript unknown',
    'C.test_inSource unknown',
    'C.test_label proved',
  ]);
});

test('a cached result depends on the variables that tests name, and on no other', () => {
  const folder = workspace({
    'foundry.toml': '[profile.default]\n',
    'test/V.t.sol': `interface Vm { function envExists(string calldata) external returns (bool); }
    contract V { function test_unset() public { assert(!Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D).envExists("ASKED_FOR")); } }`,
  });
  const resultWith = (name) => {
    process.env[name] = '1';
    const [{ verdict, cached }] = JSON.parse(
      kact(['test', '--json', '--jobs', '1'], folder).stdout,
    ).results;
    Reflect.deleteProperty(process.env, name);
    return `${verdict}${cached ? ', cached' : ''}`;
  };
  assert.equal(['ONE_OTHER', 'ANOTHER', 'ASKED_FOR'].map(resultWith), [
    'proved',
    'proved, cached',
    'refuted',
  ]);
});

const verdictsIn = async (files) =>
  Object.values(await resultsIn(workspace(files))).map(({ verdict }) => verdict);

test('no verdict rests on the words with which forge reverts', async () => {
  const source = `contract W {
    function hashFrom(address own, bytes memory data) internal returns (bytes32) { (, bytes memory words) = own.call(data); return keccak256(words); }
    function failure() internal returns (bytes32) { return hashFrom(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D, abi.encodeWithSignature("assertTrue(bool)", false)); }
    bytes32 constant FORGES = keccak256(abi.encodeWithSignature("CheatcodeError(string)", "assertion failed"));
    function test_same() public { require(failure() == FORGES); }
    function test_differs() public { require(failure() != FORGES); }
    function test_length() public { (, bytes memory words) = 0x000000000000000000636F6e736F6c652e6c6f67.call(""); require(words.length == 100); }
  }`;
  assert.equal(await verdictsIn({ 'foundry.toml': '', 'test/W.t.sol': source }), [
    'unknown',
    'unknown',
    'unknown',
  ]);
});

test('a list of calls that does not decode is not made', async () => {
  const source = `contract L {
    function beforeTestSetup(bytes4) public pure returns (bytes[] memory) { assembly { mstore(0, 32) mstore(32, 1) mstore(64, 32) mstore(96, 4) return(0, 128) } }
    function test_any() public {}
  }`;
  assert.equal(await verdictsIn({ 'foundry.toml': '', 'test/L.t.sol': source }), ['unknown']);
});

test('a comment names its profile in any case of letters', async () => {
  const files = {
    'foundry.toml': '[profile.ci]\n',
    '.env': 'FOUNDRY_PROFILE=CI\n',
    'test/P.t.sol': `contract P {
      bool public failed;
      /// forge-config: ci.legacy_assertions = true
      function test_flag() public { failed = true; }
    }`,
  };
  assert.equal(await verdictsIn(files), ['refuted']);
});

test('settings that Hardhat has for Solidity tests leave them open', async () => {
  const under = async (settings) =>
    (
      await verdictsIn({
        'kact.json': '{ "optimizer": false }',
        'hardhat.config.ts': `export default { test: { solidity: ${settings} } };`,
        'test/H.t.sol':
          'contract H { function test_time() public view { assert(block.timestamp == 1); } }',
      })
    )[0];
  for (const settings of [
    '{ blockTimestamp: 5n }',
    'shared',
    '{ ...shared }',
    '{ ffi: true, isolate }',
  ])
    assert.is(await under(settings), 'unknown', settings);
  assert.is(await under('{ ffi: true, fuzz: { runs: 9, seed: "1" }, }'), 'proved');
});

test.run();
