import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cacheFolder } from '../../src/host/node/cache.ts';
import { subjectAt, targetsOf } from '../../src/tasks/mutation-targets.ts';
import { kact } from '../command.ts';
import { workspace } from '../project/workspace.ts';
import { behaviour, contract, returning } from './projects.ts';

test('the code that a spec reaches follows calls, overrides, modifiers, constants and other contracts', async () => {
  const root = workspace({
    'A.sol': `
      library L { function twice(uint x) internal pure returns (uint) { return 2 * x; } function unused() internal pure returns (uint) { return 1; } }
      interface I { function far() external returns (uint); }
      contract Far { function far() external returns (uint) { return 3; } }
      contract Stranger { function far() external returns (uint) { return 4; } }
      contract Base {
        uint constant STEP = 5;
        uint stored = 6;
        modifier small(uint x) { require(x < 9); _; }
        function hook() internal virtual returns (uint) { return 7; }
        function kept() internal virtual returns (uint r) { assembly { r := add(STEP, 1) } }
        function get(uint x, I other) external small(x) returns (uint) { return L.twice(x) + hook() + kept() + stored + other.far(); }
      }
      contract A is Base {
        function hook() internal override returns (uint) { return 8; }
        function kept() internal override returns (uint) { return super.kept() + 1; }
        function elsewhere() external { stored = 9; }
      }`,
    'a.act':
      'behaviour get of A\ninterface get(uint256 x, address other)\nfor all\n    other : address Far\n\nbehaviour made of A\ninterface constructor()\n',
  });
  const suite = await subjectAt(root, {});
  const reached = (name) => [
    ...new Set(
      targetsOf(suite, (one) => one === name).map(
        ({ mutant }) => `${mutant.contractName}.${mutant.functionName}`,
      ),
    ),
  ];
  assert.equal(reached('A.get'), [
    'L.twice',
    'Far.far',
    'Base.STEP',
    'Base.small',
    'Base.kept',
    'Base.get',
    'A.hook',
    'A.kept',
  ]);
  assert.equal(reached('A.made'), ['Base.stored']);
});

test('mutate lists what a weak spec misses, in a library too, and keeps no build of a mutant', () => {
  const root = workspace({
    'node_modules/lib/L.sol':
      'library L {\n  function check(uint x) internal pure { require(x != 4); }\n}',
    'A.sol':
      'import "lib/L.sol";\ncontract A { function get(uint x) external payable returns (uint) { L.check(x); return 7; } }',
    // With no `iff`, it says nothing of when the call fails.
    'a.act': behaviour('get', 'A', 7, 'if\n    x > 9\n') + behaviour('wrong', 'A', 8),
  });
  const builds = () => readdirSync(join(cacheFolder(), 'builds')).length;
  const before = builds();
  const { status, stdout } = kact(['mutate', '--json', '--jobs', '1'], root);
  const { mutants, counts } = JSON.parse(stdout);
  const fates = mutants.map(
    ({ fate, spec, location, original, replacement }) =>
      `${fate} ${spec} ${location.file.slice(-5)}:${location.line} ${original} -> ${replacement}`,
  );
  assert.ok(fates.includes('caught A.get A.sol:2 7 -> 6'), fates.join('\n'));
  assert.ok(fates.includes('missed undefined L.sol:2 4 -> 5'), fates.join('\n'));
  assert.equal([status, counts.caught + counts.missed, builds()], [1, mutants.length, before + 1]);
});

test('the spec that catches a mutant does not depend on the number of jobs', () => {
  const root = workspace({
    'A.sol':
      'contract A { function get(uint x) external payable returns (uint) { return x > 9 ? 7 : 8; } }',
    'a.act':
      behaviour('high', 'A', 7, 'if\n    x > 9\n') + behaviour('low', 'A', 8, 'if\n    x <= 9\n'),
  });
  const catchers = (jobs) =>
    JSON.parse(kact(['mutate', '--json', '--jobs', jobs], root).stdout).mutants.map(
      ({ spec }) => spec,
    );
  const alone = catchers('1');
  assert.ok(alone.includes('A.high') && alone.includes('A.low'));
  assert.equal(catchers('2'), alone);
});

test('bytecode alone cannot be mutated', () => {
  const { status, stderr } = kact(
    ['mutate'],
    workspace({ ...contract('A', returning(7)), 'a.act': behaviour('get', 'A', 7) }),
  );
  assert.is(status, 2);
  assert.match(stderr, /nothing to mutate.*no Solidity source/);
});

test.run();
