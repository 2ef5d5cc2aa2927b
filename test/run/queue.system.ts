// Needs redis-server on PATH. Each test starts one of its own, on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { load } from '../../src/index.ts';
import { ROOT } from '../command.ts';
import { childrenOf, eventually, isAlive } from '../processes.ts';
import { withPackages, workspace } from '../project/workspace.ts';
import { started, withEndlessProof } from './projects.ts';

const children = [];
test.after.each(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

async function startRedis() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const server = spawn('redis-server', ['--bind', '127.0.0.1', '--port', `${port}`, '--save', ''], {
    cwd: workspace({}),
  });
  children.push(server);
  let log = '';
  server.stdout.on('data', (chunk) => (log += chunk));
  await eventually(() => log.includes('Ready to accept connections'));
  return { server, url: `redis://127.0.0.1:${port}` };
}

/** It has no cache, and so no compiler output. */
function startWorker(url) {
  const worker = started(['worker', '--queue', url, '--jobs', '1'], {
    cwd: workspace({}),
    env: { ...process.env, KACT_CACHE_DIR: workspace({}) },
  });
  children.push(worker.child);
  return worker;
}

const timeless = (results) =>
  JSON.parse(JSON.stringify(results, (key, value) => (key === 'time' ? undefined : value)));

test('workers give the results of a local run, without the files, though one is killed half-way', async () => {
  const root = withPackages(workspace({}));
  for (const folder of ['act-specs/solmate-erc20', 'examples/batch-overflow'])
    cpSync(join(ROOT, folder), join(root, folder.split('/')[1]), { recursive: true });
  const local = await (await load(root, { cache: false })).prove();
  const { url } = await startRedis();
  const suite = await load(root, { cache: false, queue: url });
  rmSync(root, { recursive: true });
  const first = startWorker(url);
  let provers;
  const results = await suite.prove({
    onProgress({ done, running }) {
      if (provers || done < 5 || running.length === 0) return;
      provers = childrenOf(first.child.pid);
      first.child.kill('SIGKILL');
      startWorker(url);
    },
  });
  assert.equal(timeless(results), timeless(local));
  assert.equal([provers.length, provers.filter(isAlive)], [1, []]);
});

test('Redis going down is a clear error, for a run in progress, a new run and a new worker', async () => {
  const { server, url } = await startRedis();
  const root = withEndlessProof();
  startWorker(url);
  const run = started(['prove', root, '--queue', url]);
  await eventually(() => run.hasPrinted('A.first'));
  server.kill('SIGKILL');
  const cut = await run.ended;
  assert.is(cut.status, 2);
  assert.match(cut.stderr, /error: Redis at 127\.0\.0\.1:\d+ no longer answers/);
  assert.ok((await (await load(root, { only: ['first'] })).prove())[0].cached);
  for (const args of [['prove', root], ['worker']]) {
    const { status, stderr } = await started([
      ...args,
      '--queue',
      url.replace('//', '//user:secret@'),
    ]).ended;
    assert.is(status, 2);
    assert.match(
      stderr,
      /^error: cannot reach Redis at 127\.0\.0\.1:\d+: connect ECONNREFUSED[^\n]*\n$/,
    );
  }
});

test('a run from the command line ends by itself', async () => {
  const { url } = await startRedis();
  startWorker(url);
  const { status, stdout } = await started([
    'prove',
    withEndlessProof(),
    '--only',
    'A.*',
    '--queue',
    url,
    '--json',
  ]).ended;
  assert.equal(
    [status, JSON.parse(stdout).results.map(({ verdict }) => verdict)],
    [1, ['proved', 'refuted']],
  );
});

test.run();
