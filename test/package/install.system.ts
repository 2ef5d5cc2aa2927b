// Installs kact as its users do, outside the checkout. Needs git and an npm registry.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, ROOT } from '../command.ts';

// npm's settings for the script that runs this test would point back at the checkout.
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(package|lifecycle|config_\w*prefix)/.test(name),
    ),
  ),
  KACT_CACHE_DIR: folderWith({}),
};
const QUIETLY = ['--no-audit', '--no-fund', '--prefer-offline'];

function run(cwd, program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8' });
  assert.is(status, 0, `${program} ${args.join(' ')}\n${stdout}${stderr}`);
  return stdout;
}

/** The checkout's files as they are now, in a repository of their own. Building there disturbs no other test. */
const repository = folderWith({});
for (const file of run(
  ROOT,
  'git',
  'ls-files',
  '-z',
  '--cached',
  '--others',
  '--exclude-standard',
).split('\0')) {
  if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(repository, file));
}
run(repository, 'git', 'init', '--quiet');
run(repository, 'git', 'add', '.');
run(
  repository,
  'git',
  '-c',
  'user.name=test',
  '-c',
  'user.email=test@example.invalid',
  'commit',
  '--quiet',
  '--message',
  'Snapshot',
);

async function assertServesPlayground(kact) {
  const server = spawn(kact, ['play', '--port', '0'], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  try {
    const [output] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
    const [address] = /http\S+/.exec(String(output));
    for (const name of ['', 'page.js', 'prover.js', 'soljson.js', 'z3-built.wasm'])
      assert.is((await fetch(address + name, { method: 'HEAD' })).status, 200, name);
    assert.ok((await (await fetch(`${address}site.json`)).json()).lessons.length >= 12);
  } finally {
    server.kill();
  }
}

function assertProves(kact, installed) {
  const project = folderWith({});
  cpSync(join(installed, 'examples/arithmetic'), project, { recursive: true });
  const { results } = JSON.parse(run(project, kact, 'prove', '--json', '--offline'));
  assert.equal([...new Set(results.map(({ verdict }) => verdict))], ['proved']);
}

test('from npm pack, without the optional packages, the command and the typed library work', async () => {
  const user = folderWith({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({
      compilerOptions: {
        strict: true,
        module: 'nodenext',
        target: 'es2023',
        types: ['node'],
        typeRoots: [join(ROOT, 'node_modules/@types')],
      },
      files: ['use.ts'],
    }),
    'use.ts': `import { load, type Verdict } from 'kact';
      const verdicts: Verdict[] = (await (await load('node_modules/kact/examples/lemma')).prove({ timeout: 100 })).map(({ verdict }) => verdict);
      // @ts-expect-error
      export const wrong = () => load('.', { jobs: 'many' });
      console.log([...new Set(verdicts)].join());`,
  });
  symlinkSync(join(ROOT, 'node_modules'), join(repository, 'node_modules'));
  run(repository, 'npm', 'pack', '--pack-destination', user);
  run(
    user,
    'npm',
    'install',
    ...QUIETLY,
    '--omit=optional',
    `./${readdirSync(user).find((file) => file.endsWith('.tgz'))}`,
  );
  const kact = join(user, 'node_modules/.bin/kact');
  assertProves(kact, join(user, 'node_modules/kact'));
  await assertServesPlayground(kact);
  run(user, join(ROOT, 'node_modules/.bin/tsc'));
  assert.is(run(user, process.execPath, 'use.js'), 'proved\n');
  assert.not.ok(existsSync(join(user, 'node_modules/bullmq')));
});

test('from a git URL, into a project', () => {
  const user = folderWith({ 'package.json': '{}' });
  run(user, 'npm', 'install', ...QUIETLY, `git+${pathToFileURL(repository).href}`);
  assertProves(join(user, 'node_modules/.bin/kact'), join(user, 'node_modules/kact'));
});

test('from a git URL, globally', async () => {
  const prefix = folderWith({});
  run(
    prefix,
    'npm',
    'install',
    ...QUIETLY,
    '--global',
    '--prefix',
    prefix,
    `git+${pathToFileURL(repository).href}`,
  );
  assertProves(join(prefix, 'bin/kact'), join(prefix, 'lib/node_modules/kact'));
  await assertServesPlayground(join(prefix, 'bin/kact'));
});

test.run();
