import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { cacheKey } from '../../src/base/cache.ts';
import { evictFromCache } from '../../src/host/node/cache-eviction.ts';
import { cacheFolder, readCache, writeCache } from '../../src/host/node/cache.ts';
import { load } from '../../src/index.ts';
import { workspace, write } from '../project/workspace.ts';
import { behaviour, contract, returning, started, verdicts, withEndlessProof } from './projects.ts';

const prove = async (root, options = {}, how = {}) =>
  (await load(root, { jobs: 1, ...options })).prove(how);
const fresh = (results) => results.filter(({ cached }) => !cached).map(({ name }) => name);

test('an edit to a spec costs that spec and those that name it, and locations follow the lines', async () => {
  const [base, user, wrong] = [
    behaviour('base', 'A', 7),
    behaviour('user', 'A', 7, 'calls\n    A.base\n'),
    behaviour('wrong', 'A', 8),
  ];
  const root = workspace({
    ...contract('A', returning(7)),
    'a.act': base + user + wrong,
    'README.md': 'Notes',
  });
  assert.equal(verdicts(await prove(root)), ['A.base proved', 'A.user proved', 'A.wrong refuted']);
  assert.equal(verdicts(await prove(root)), [
    'A.base proved cached',
    'A.user proved cached',
    'A.wrong refuted cached',
  ]);

  write(root, {
    'a.act': `// A comment\n\n${wrong}${behaviour('base', 'A', '3 + 4')}${user}`,
    'README.md': 'Other notes',
  });
  renameSync(join(root, 'a.act'), join(root, 'a2.act'));
  const [moved] = await prove(root, { only: ['wrong'] });
  assert.equal(
    [
      moved.location.line,
      moved.counterexample.failure.location.line,
      moved.counterexample.failure.location.file,
    ],
    [3, 5, join(root, 'a2.act')],
  );
  write(root, { 'a2.act': `\n${readFileSync(join(root, 'a2.act'), 'utf8')}` });
  const results = await prove(root);
  assert.equal(fresh(results), ['A.base', 'A.user']);
  assert.equal([results[0].location.line, results[0].counterexample.failure.location.line], [4, 6]);
});

test('no kind of edit leaves a stale proof', async () => {
  const files = {
    ...contract('A', returning(7)),
    ...contract('B', returning(8)),
    'kact.json': { contracts: { C: 'A' } },
    'facts.k': 'syntax Int ::= seven(Int) [function]\nrule seven(X) => 7\n',
    'a.act': behaviour('get', 'C', 'seven(x)'),
  };
  const root = workspace(files);
  assert.equal(verdicts(await prove(root)), ['C.get proved']);
  const edits = [
    contract('A', returning(9)),
    { 'a.act': files['a.act'].replace('seven(x)', 'seven(0)+1') },
    { 'facts.k': files['facts.k'].replace('=> 7', '=> 6') },
    { 'kact.json': { contracts: { C: 'B' } } },
  ];
  for (const edit of edits) {
    // Neither the size nor the date of a file is to be trusted.
    write(root, { ...files, ...edit });
    for (const name of Object.keys(files)) utimesSync(join(root, name), 1, 1);
    assert.equal(verdicts(await prove(root)), ['C.get refuted'], Object.keys(edit)[0]);
  }
  write(root, files);
  assert.equal(verdicts(await prove(root)), ['C.get proved cached']);
  assert.equal(verdicts(await prove(root, { loopBound: 2 })), ['C.get proved']);
  write(root, { 'more/b.act': behaviour('added', 'B', 7) });
  assert.equal(verdicts(await prove(root)), ['C.get proved cached', 'B.added refuted']);
});

test('an edit to an imported source is seen', async () => {
  const library = (value) => ({
    'node_modules/lib/L.sol': `library L { uint constant X = ${value}; }`,
  });
  const root = workspace({
    ...library(7),
    'A.sol':
      'import "lib/L.sol"; contract A { function get(uint) external payable returns (uint) { return L.X; } }',
    'a.act': behaviour('get', 'A', 7),
  });
  assert.equal(verdicts(await prove(root)), ['A.get proved']);
  assert.equal(verdicts(await prove(write(root, library(8)))), ['A.get refuted']);
});

test('a timeout is never kept, a damaged entry is a miss, and --no-cache neither reads nor writes', async () => {
  const root = withEndlessProof();
  const run = async (options = {}) => verdicts(await prove(root, options, { timeout: 1 }));
  const shelf = join(cacheFolder(), 'verdicts');
  const quick = { only: ['first'] };
  rmSync(shelf, { recursive: true, force: true });
  assert.equal(await run({ ...quick, cache: false }), ['A.first proved']);
  assert.not.ok(readdirSync(cacheFolder()).includes('verdicts'));
  assert.equal(await run({ only: ['first', 'endless'] }), [
    'A.first proved',
    'Loop.endless unknown',
  ]);
  assert.is(readdirSync(shelf).length, 1);
  for (const name of readdirSync(shelf))
    writeFileSync(
      join(shelf, name),
      readFileSync(join(shelf, name), 'latin1').replace('proved', 'passed'),
      'latin1',
    );
  assert.equal(await run(quick), ['A.first proved']);
});

test('the library finds the verdicts of the command, unless an option differs', async () => {
  const root = workspace({ ...contract('A', returning(7)), 'a.act': behaviour('get', 'A', 7) });
  await started(['prove', root]).ended;
  const provedWith = async (options) => verdicts(await (await load(root, options)).prove());
  assert.equal(await provedWith({}), ['A.get proved cached']);
  assert.equal(await provedWith({ code: false }), ['A.get proved']);
});

test('eviction removes old entries and then the least recently used, and nothing else', () => {
  const home = process.env.KACT_CACHE_DIR;
  process.env.KACT_CACHE_DIR = workspace({ 'shelf/notes.txt': 'kept' });
  const daysAgo = (path, days) =>
    utimesSync(path, Date.now() / 1000 - days * 86_400, Date.now() / 1000 - days * 86_400);
  const ages = [1, 2, 3, 40];
  mkdirSync(join(cacheFolder(), 'solc'));
  for (const age of ages) {
    writeCache('shelf', cacheKey(`${age}`), 'value');
    daysAgo(join(cacheFolder(), 'shelf', cacheKey(`${age}`)), age);
  }
  daysAgo(join(cacheFolder(), 'shelf/notes.txt'), 100);
  const left = () =>
    ages.filter((age) => readdirSync(join(cacheFolder(), 'shelf')).includes(cacheKey(`${age}`)));
  const twoEntries = 2 * statSync(join(cacheFolder(), 'shelf', cacheKey('1'))).size;
  evictFromCache();
  evictFromCache(twoEntries);
  assert.equal(left(), [1, 2, 3]);
  daysAgo(join(cacheFolder(), 'last-eviction'), 2);
  evictFromCache(twoEntries);
  assert.equal(
    [
      left(),
      readCache('shelf', cacheKey('1')),
      readFileSync(join(cacheFolder(), 'shelf/notes.txt'), 'utf8'),
    ],
    [[1, 2], 'value', 'kept'],
  );
  process.env.KACT_CACHE_DIR = home;
});

test.run();
