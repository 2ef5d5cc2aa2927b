// A run says which code it is about and which specs it passed over.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { keccak_256 as keccak } from '@noble/hashes/sha3.js';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { load } from '../../src/index.ts';
import { summaryText } from '../../src/report/text.ts';
import { hexOf, load as loadProject, refusal, workspace } from '../project/workspace.ts';
import { behaviour, contract, returning, verdicts } from './projects.ts';

const prove = async (root, options = {}) => (await load(root, { jobs: 1, ...options })).prove();
const hashOf = (hex) => `0x${Buffer.from(keccak(Buffer.from(hex, 'hex'))).toString('hex')}`;
const fenced = (text, tag = 'act') => `\`\`\`${tag}\n${text}\`\`\`\n`;

const TRUE = { ...contract('A', returning(7)), 'a.act': behaviour('right', 'A', 7) };
const FALSE = behaviour('wrong', 'A', 8);

test('each result names its compiler, settings, fork and code', async () => {
  const root = workspace({
    ...contract('B', returning(7)),
    'A.sol':
      'pragma solidity 0.8.19; contract A { function get(uint) external payable returns (uint) { return 7; } }',
    'a.act': behaviour('one', 'A', 7) + behaviour('two', 'A', 8) + behaviour('bare', 'B', 7),
    'kact.json': { optimizer: 9 },
  });
  const results = await prove(root);
  const codeHash = hashOf(hexOf((await loadProject(root)).contract('A').runtime));
  const settings = { optimizer: { enabled: true, runs: 9 }, evmVersion: 'paris' };
  const compiled = {
    contract: 'A.sol:A',
    codeHash,
    compiler: 'solc 0.8.19',
    settings,
    fork: 'paris',
  };
  assert.equal(
    results.map(({ build }) => build),
    [compiled, compiled, { contract: 'B.abi:B', codeHash: hashOf(returning(7)), fork: 'osaka' }],
  );
  assert.match(
    summaryText(results, 0),
    `Code from solc 0.8.19 (optimizer 9 runs, evmVersion paris), run under paris:\n  ${codeHash} A.sol:A\nCode from an unknown`,
  );
});

test('code for a fork that kact does not know is refused', async () => {
  const metadata = { language: 'Solidity', compiler: { version: '0.9.1' }, sources: {} };
  const error = (files) => refusal(() => prove(workspace({ 'a.act': TRUE['a.act'], ...files })));
  const artifact = (settings) => ({
    'A.json': {
      abi: TRUE['A.abi'],
      deployedBytecode: returning(7),
      metadata: { ...metadata, settings },
    },
  });
  assert.match(
    await error({
      ...artifact({ evmVersion: 'amsterdam' }),
      'kact.json': { artifacts: ['A.json'] },
    }),
    /A\.json:\d+:\d+: error: unknown EVM version `amsterdam`/,
  );
  const combined = {
    version: '0.9.1',
    contracts: { 'A.sol:A': { abi: TRUE['A.abi'], 'bin-runtime': returning(7) } },
  };
  assert.match(
    await error({ 'all.json': combined }),
    /the default of solc 0\.9\.1, a fork that kact does not know/,
  );
  assert.match(
    await error({ ...TRUE, 'kact.json': { fork: 'byzantium' } }),
    /istanbul and later forks only/,
  );
});

test('a spec is read, or the run says that it is not', async () => {
  const unread = ['.specs/h.act', 'b.act.txt', 'build/deep/er/b.act', 'coverage/c.md'];
  const root = workspace({
    ...TRUE,
    ...Object.fromEntries(
      unread.map((name) => [name, name.endsWith('.md') ? fenced(FALSE) : FALSE]),
    ),
    'LOUD.ACT': behaviour('loud', 'A', 8),
    'notes.md': fenced(behaviour('noted', 'A', 7)) + fenced(FALSE, ''),
    'old/x.act': FALSE,
    'kact.json': { exclude: ['old'] },
  });
  writeFileSync(join(root, 'README.md'), '\uFEFF# No specs here', 'utf16le');
  const notices = [];
  const results = await prove(root, { onNotice: (notice) => notices.push(notice) });
  assert.equal(verdicts(results), ['A.loud refuted', 'A.right proved', 'A.noted proved']);
  assert.match(notices.join(), `are not read: ${unread.join(', ')}, notes.md:8.`);

  mkdirSync(join(root, 'deployments'));
  symlinkSync('gone.act', join(root, 'deployments/d.act'));
  await prove(root, { onNotice: (notice) => notices.push(notice) });
  assert.match(notices.at(-1), 'deployments/d.act');

  writeFileSync(join(root, 'README.md'), fenced(FALSE), 'utf16le');
  assert.match(await refusal(() => prove(root)), /README\.md:1:1: error: this file is not UTF-8/);
});

test.run();
