import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { load } from '../../src/index.ts';
import { ROOT } from '../command.ts';
import { childrenOf, eventually, isAlive } from '../processes.ts';
import { workspace } from '../project/workspace.ts';
import { behaviour, contract, returning, started, verdicts, withEndlessProof } from './projects.ts';

const proversOf = (parent) => childrenOf(parent, 'prover-process').filter(isAlive);

/** Calls `act` with the id of each prover that starts the named proof. */
async function provingWith(name, act, timeout) {
  const suite = await load(withEndlessProof(), { jobs: 1, cache: false });
  const seen = new Set();
  const actOnNew = () =>
    proversOf(process.pid)
      .filter((prover) => !seen.has(prover) && seen.add(prover))
      .forEach(act);
  return suite.prove({
    timeout,
    onProgress: ({ running }) => running.includes(name) && actOnNew(),
  });
}

test('a proof that no longer answers is stopped, and costs one result', async () => {
  const results = await provingWith('Loop.endless', (prover) => process.kill(prover, 'SIGSTOP'), 2);
  assert.equal(verdicts(results), ['A.first proved', 'Loop.endless unknown', 'A.last refuted']);
  assert.is(results[1].reason, 'the time limit was reached');
});

test('a killed prover is tried once more, and then costs one result', async () => {
  let kills = 0;
  const results = await provingWith(
    'Loop.endless',
    (prover) => process.kill(prover, 'SIGKILL') && kills++,
  );
  assert.equal(verdicts(results), ['A.first proved', 'Loop.endless unknown', 'A.last refuted']);
  assert.equal(
    [kills, results[1].reason],
    [2, 'the proof did not finish: its process ended with SIGKILL'],
  );
  assert.ok(await eventually(() => proversOf(process.pid).length === 0));
});

test('a proof that outgrows the memory budget costs one result', async () => {
  // It writes a new storage slot in each round.
  const root = workspace({
    ...contract('A', returning(7)),
    ...contract('Hog', '60005b600101808055600256'),
    'a.act': behaviour('grows', 'Hog', 0) + behaviour('get', 'A', 7),
  });
  const results = await (await load(root, { memory: 200, jobs: 2 })).prove();
  assert.equal(verdicts(results), ['Hog.grows unknown', 'A.get proved']);
  assert.match(results[0].reason, /ran out of memory/);
});

for (const signal of ['SIGINT', 'SIGKILL']) {
  test(`${signal} leaves no process behind, and finished proofs are kept`, async () => {
    const root = withEndlessProof();
    const run = started(['prove', root, '--jobs', '1']);
    await eventually(() => run.hasPrinted('A.first'));
    const provers = proversOf(run.child.pid);
    run.child.kill(signal);
    assert.is((await run.ended).signal, signal);
    assert.is(provers.length, 1);
    assert.ok(await eventually(() => !provers.some(isAlive)));
    assert.equal(verdicts(await (await load(root, { only: ['first'] })).prove()), [
      'A.first proved cached',
    ]);
  });
}

test('an aborted run rejects, and its suite can be proved again', async () => {
  const suite = await load(withEndlessProof(), { jobs: 1 });
  const controller = new AbortController();
  const error = await suite
    .prove({ signal: controller.signal, onResult: () => controller.abort() })
    .catch((reason) => reason);
  assert.is(error.name, 'AbortError');
  assert.equal(verdicts(await suite.prove({ shard: { index: 1, count: 2 } })), [
    'A.first proved cached',
    'A.last refuted',
  ]);
});

test('two runs at once, a cache that cannot be written and a closed pipe change no verdict', async () => {
  const root = workspace({
    ...contract('A', returning(7)),
    'a.act': behaviour('right', 'A', 7) + behaviour('wrong', 'A', 8),
  });
  const blocked = { env: { ...process.env, KACT_CACHE_DIR: join(root, 'a.act', 'cache') } };
  const runs = [{}, {}, blocked].map((options) => started(['prove', root, '--json'], options));
  for (const { status, stdout, stderr } of await Promise.all(runs.map(({ ended }) => ended))) {
    assert.equal(
      [status, stderr, JSON.parse(stdout).results.map(({ verdict }) => verdict)],
      [1, '', ['proved', 'refuted']],
    );
  }
  const unread = started(['prove', root]);
  unread.child.stdout.destroy();
  const { status, stderr } = await unread.ended;
  assert.equal([status, stderr], [1, '']);
});

test('a disk that takes no more bytes changes no verdict, and is left with no half-written entry', () => {
  const root = workspace({ ...contract('A', returning(7)), 'a.act': behaviour('right', 'A', 7) });
  const env = { ...process.env, KACT_CACHE_DIR: join(root, '.cache') };
  const full = spawnSync(
    'sh',
    [
      '-c',
      'ulimit -f 0; exec "$@"',
      'sh',
      process.execPath,
      join(ROOT, 'dist/kact.js'),
      'prove',
      root,
      '--json',
    ],
    { env, encoding: 'utf8' },
  );
  assert.equal([full.status, verdicts(JSON.parse(full.stdout).results)], [0, ['A.right proved']]);
  assert.equal(readdirSync(join(env.KACT_CACHE_DIR, 'verdicts')), []);
});

test.run();
