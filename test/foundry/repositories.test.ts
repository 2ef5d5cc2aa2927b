// Tests where other tools keep them, and tests that no proof decides.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadFuzzTasks } from '../../src/tasks/fuzz.ts';
import { tasksOf } from '../../src/tasks/jobs.ts';
import { attemptTask, runTask } from '../../src/tasks/task.ts';
import { workspace } from '../project/workspace.ts';
import { resultsIn, tasksIn } from './run-tests.ts';

const suite = (name, parent = '') =>
  `contract ${name} ${parent} { function test_it() public pure {} }`;

test("Hardhat 3's tests are among the sources and in its folder of tests", async () => {
  const root = workspace({
    'package.json': { type: 'module' },
    'hardhat.config.ts': `export default defineConfig({
      paths: { tests: { solidity: "./checks" } },
      solidity: { profiles: {
        default: { version: "0.8.19" },
        production: { version: "0.8.19", settings: { optimizer: { enabled: true } } },
      } },
    });`,
    'node_modules/forge-std/src/Test.sol': 'abstract contract Test {}',
    'contracts/A.t.sol': `import "forge-std/Test.sol"; ${suite('A', 'is Test')}`,
    'contracts/Helper.sol': 'contract Helper {}',
    'checks/B.sol': suite('B'),
    'test/C.sol': suite('C'),
  });
  assert.equal(
    (await tasksIn(root)).map(({ name, build }) => [name, build.settings.optimizer.enabled]),
    [
      ['B.test_it', false],
      ['A.test_it', false],
    ],
  );
});

test('results name their package, and an exported test makes no project of the root', async () => {
  const member = (name) => ({
    [`packages/${name}/foundry.toml`]: '',
    [`packages/${name}/test/A.t.sol`]: suite('A'),
  });
  const path = workspace({
    ...member('one'),
    ...member('two'),
    'found/Counterexample_A_test_it.t.sol': suite('Found'),
  });
  const { all } = await tasksOf({ kind: 'tests', path, options: {} }, () => {});
  assert.equal(
    all.map((task) => runTask(task, {}).package),
    ['packages/one', 'packages/two'],
  );
});

const open = workspace({
  '.env': 'KACT_SEVEN=7',
  'data/a': 'a',
  'foundry.toml':
    '[profile.default]\nfs_permissions = [{ access = "read", path = "/" }]\n[fuzz]\nruns = 30',
  'test/Open.t.sol': `
  interface Vm {
    function envUint(string calldata) external view returns (uint256);
    function readFile(string calldata) external view returns (string memory);
    function chainId(uint256) external;
    function toString(bytes calldata) external pure returns (string memory);
  }
  Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
  contract Open {
    function test_holds(bytes memory data) public pure { assert(bytes(vm.toString(data)).length > 1); }
    function test_fails(bytes memory data) public pure { assert(bytes(vm.toString(data)).length < 6); }
    function test_variable() public view { assert(vm.envUint("KACT_SEVEN") == 7); }
    function test_file() public view { assert(bytes(vm.readFile("data/a")).length == 1); }
    function test_link() public view { vm.readFile("data/link"); }
    function test_words() public {
      try vm.chainId(2 ** 64) {}
      catch (bytes memory words) { assert(words.length == 1028); }
    }
    /// forge-config: default.fuzz.runs = 0
    function test_neverRun(uint256) public pure { assert(false); }
  }`,
});

test('a test that has no proof is fuzzed, and says so', async () => {
  const results = await resultsIn(open);
  const [holds, fails, words] = ['holds', 'fails', 'words'].map(
    (name) => results[`Open.test_${name}`],
  );
  assert.equal([holds.verdict, holds.campaign.runs], ['unknown', 30]);
  assert.equal([fails.verdict, fails.campaign.seed], ['refuted', '0']);
  assert.is(words.verdict, 'unknown');
});

test('a test gets the value of a variable only if the user names it', async () => {
  const verdictWith = async (env) => {
    const options = { only: ['test_variable'], env };
    const { all } = await tasksOf({ kind: 'tests', path: open, options }, () => {});
    return runTask(all[0], {}).verdict;
  };
  assert.equal([await verdictWith([]), await verdictWith(['KACT_SEVEN'])], ['unknown', 'proved']);
});

test('a result that rests on a file is not kept, and no link leads out of the project', async () => {
  symlinkSync(join(workspace({ secret: 's' }), 'secret'), join(open, 'data/link'));
  const [file, link] = (await tasksIn(open, ['test_file', 'test_link'])).map((task) =>
    attemptTask(task, {}, assert.unreachable),
  );
  assert.equal([file.result.verdict, file.isLasting], ['proved', false]);
  assert.match(link.result.reason, /outside the project/);
});

test('with no runs the fuzzer passes a test, as forge does', async () => {
  const [task] = await loadFuzzTasks(open, {}, ['test_neverRun']);
  const { verdict, campaign } = runTask(task, {});
  assert.equal([verdict, campaign.runs], ['passed', 0]);
});

test.run();
