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

test.run();
