// A run notices every change to what it read, whether it comes from the cache or watches.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { load } from '../../src/index.ts';
import { eventually } from '../processes.ts';
import { withVariables, workspace, write } from '../project/workspace.ts';
import { behaviour, started, verdicts } from './projects.ts';

const prove = async (root) => (await load(root, { jobs: 1 })).prove();
const IMPORTER =
  'import "dep/N.sol"; contract A { function get(uint) external payable returns (uint) { return N; } }';
const constant = (value) => `uint constant N = ${value};`;

test('no change to a Foundry project’s surroundings leaves a stale proof, and its secrets are not recorded', async () => {
  const files = {
    'foundry.toml': '[profile.default]\n[profile.other]\nremappings = ["dep/=eight/"]',
    'src/A.sol': IMPORTER,
    'eight/N.sol': constant(8),
    'lib/far/lib/dep/src/N.sol': constant(7),
    'a.act': behaviour('right', 'A', 7),
    '.env': 'PRIVATE_KEY=hush\nFOUNDRY_ETHERSCAN_API_KEY=hush\nFOUNDRY_ETH_RPC_URL=hush',
  };
  const [root, HOME] = [workspace(files), workspace({})];
  const verdictAfter = async (changes, variables = {}) =>
    withVariables(
      { HOME, ...variables },
      async () => verdicts(await prove(write(root, { ...files, ...changes })))[0],
    );
  const observations = new Map();
  await load(root, { observations, jobs: 1 });
  assert.not.match(JSON.stringify([...observations]), 'hush');

  assert.is(await verdictAfter({}), 'A.right proved');
  assert.is(await verdictAfter({}, { FOUNDRY_PROFILE: 'other' }), 'A.right refuted');
  assert.is(await verdictAfter({}), 'A.right proved cached');
  assert.match(await verdictAfter({ '.env': 'FOUNDRY_REMAPPINGS=dep/=eight/' }), 'refuted');
  assert.is(await verdictAfter({}), 'A.right proved cached');
  write(HOME, { '.foundry/foundry.toml': '[profile.default]\nremappings = ["dep/=eight/"]' });
  assert.match(await verdictAfter({}), 'refuted');
  write(HOME, { '.foundry/foundry.toml': '' });
  assert.is(await verdictAfter({}), 'A.right proved');
  assert.match(await verdictAfter({ 'lib/dep/src/N.sol': constant(8) }), 'refuted');
});

test('--watch sees a change to an imported package, and a spec in a new folder', async () => {
  const root = workspace({
    'A.sol': IMPORTER,
    'a.act': behaviour('right', 'A', 7),
    'node_modules/dep/N.sol': constant(7),
  });
  const { child, ended, hasPrinted } = started(['prove', root, '--watch', '--jobs', '1']);
  try {
    await eventually(() => hasPrinted('proved   A.right'));
    write(root, { 'node_modules/dep/N.sol': constant(8) });
    await eventually(() => hasPrinted('refuted  A.right'));
    write(root, { 'new/folder/b.act': behaviour('wrong', 'A', 8) });
    await eventually(() => hasPrinted('proved   A.wrong'));
  } finally {
    child.kill();
    await ended;
  }
});

test.run();
