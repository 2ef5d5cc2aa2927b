import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { stateOf } from '../../rewrite-rules/cheatcodes/index.ts';
import { WordMap } from '../../src/kernel/evm/word-map.ts';
import { Budget } from '../../src/kernel/logic/budget.ts';
import {
  forgetHashesPast,
  keccak,
  knownHashNear,
  withOwnHashes,
} from '../../src/kernel/term/index.ts';
import { setUpOf } from '../../src/lang/foundry/translate.ts';
import { Suite } from '../../src/lower/test/suite.ts';
import { Mover } from '../../src/tools/fuzz/mover.ts';
import { Random } from '../../src/tools/fuzz/random.ts';
import { Rig } from '../../src/tools/fuzz/rig.ts';
import { fuzzSettings } from '../../src/tools/fuzz/settings.ts';
import { Shortcuts } from '../../src/tools/fuzz/shortcuts.ts';
import { targetsOf } from '../../src/tools/fuzz/targets.ts';
import { loadFuzzed } from './run-fuzz.ts';

function contentsOf({ world, environment, outcome, path, notes }) {
  const stores = [world.balances, world.nonces, ...world.accounts.map(({ storage }) => storage)];
  const words = stores.map((store) =>
    store
      .writtenKeys()
      .map((key) => `${key} ${store.read(key, path)}`)
      .filter((entry) => !entry.endsWith(' 0')),
  );
  const labels = stateOf({ notes }).labels.map(({ address }) => address);
  return {
    status: outcome.status,
    words,
    labels,
    time: environment.timestamp,
    block: environment.number,
  };
}

test('a shortcut ends in the state that running the call does', async () => {
  const loaded = await loadFuzzed(join(import.meta.dirname, 'shortcuts'));
  const [{ contract }] = loaded.tests;
  const settings = {
    ...fuzzSettings(loaded.tests[0], { profileName: 'default' }, {}),
    maxTimeDelay: 5,
  };
  const rig = new Rig(
    new Suite(setUpOf(contract, loaded.settings), loaded),
    settings,
    0,
    Budget.unlimited,
  );
  const handler = rig.start.world.accounts.find(
    ({ code }) => loaded.sources.originOf(code)?.contract.name === 'Handler',
  );
  const targets = targetsOf(
    rig.suite,
    rig.start.world,
    (getter) => (getter === 'targetContracts' ? [handler.address] : []),
    rig.start.path,
  );
  const [mover, shortcuts, taken] = [
    new Mover(rig, targets, settings, new Random(1)),
    new Shortcuts(rig),
    new Set<string>(),
  ];
  for (let run = 0; run < Number(process.env.RUNS ?? 50); run++) {
    let state = rig.start;
    const path = rig.newPath();
    mover.startRun();
    for (let depth = 0; depth < 40; depth++) {
      const move = mover.after(state);
      const [known, end] = [shortcuts.take(state, move), rig.play(state, move, path)];
      if (known) {
        assert.equal(
          known === 'rejected' ? undefined : contentsOf(known),
          end && contentsOf(end),
          move.action.name,
        );
        taken.add(move.action.abi.name);
      } else shortcuts.learn(end, {});
      state = (known === 'rejected' ? undefined : known) ?? end ?? state;
    }
  }
  assert.equal([...taken].sort(), [
    'deposit',
    'earn',
    'hash',
    'mock',
    'move',
    'name',
    'poke',
    'push',
    'score',
    'transiently',
    'wait',
    'withdraw',
  ]);
});

test('a map of words keeps keys with the same hash apart, and its earlier states', () => {
  const random = new Random(2);
  const [versions, copies] = [[new WordMap()], [new Map()]];
  for (let i = 0; i < 600; i++) {
    const [key, value] = [
      (random.bits(5) << BigInt(random.pick([0, 26, 200]))) | (random.bits(2) << 100n),
      random.bits(2),
    ];
    versions.push(versions[i].set(key, value));
    copies.push(new Map(copies[i]).set(key, value));
  }
  versions.forEach((version, i) =>
    assert.ok([...copies[600].keys()].every((key) => version.get(key) === copies[i].get(key))),
  );
  assert.equal(
    versions[600].entries(),
    [...copies[600]].sort(([a], [b]) => (a < b ? -1 : 1)),
  );
});

test('remembered hashes are dropped once they are many', () =>
  withOwnHashes(() => {
    const [first] = [1n, 2n, 3n].map((word) => keccak(32, [word << 77n]));
    forgetHashesPast(3);
    assert.ok(knownHashNear(first));
    forgetHashesPast(2);
    assert.not.ok(knownHashNear(first));
    assert.is(keccak(32, [1n << 77n]), first);
  }));

test.run();
