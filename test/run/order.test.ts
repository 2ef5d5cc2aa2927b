import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { InputError, load } from '../../src/index.ts';
import {
  keccak,
  knownHashNear,
  sharedByProofs,
  withOwnHashes,
} from '../../src/kernel/term/index.ts';
import { workspace, write } from '../project/workspace.ts';
import { behaviour, contract, returning, verdicts } from './projects.ts';

const timeless = (results) =>
  results.map((result) => ({ ...result, time: 0, parts: result.parts && timeless(result.parts) }));

test('a proof does not know the hashes of the one before, unless they share a value', () => {
  const hash = withOwnHashes(() => keccak(32, [1234n]));
  assert.is(knownHashNear(hash), undefined);
  let runs = 0;
  const shared = sharedByProofs(() => [runs++, keccak(32, [1234n])]);
  for (const _ of [1, 2])
    withOwnHashes(() => assert.equal([shared(), knownHashNear(hash)?.words], [[0, hash], [1234n]]));
  assert.is(knownHashNear(hash), undefined);
});

test('results are the same in any shard and with any number of jobs', async () => {
  // The code reads the slot that is the hash of 5, as a literal. Only the first spec says where it comes from.
  const code = `7f${(keccak(32, [5n]) as bigint).toString(16).padStart(64, '0')}5460005260206000f3`;
  const specs = [
    behaviour('named', 'A', 'V', 'storage\n    keccak(5) |-> V\n'),
    behaviour('keyed', 'A', 'V', 'storage\n    keccak(x) |-> V\n'),
    behaviour('fixed', 'A', 'V', 'storage\n    keccak(x) |-> V\nif\n    x == 5\n'),
  ];
  const root = workspace({ ...contract('A', code), 'a.act': specs.join('') });
  const together = await (await load(root, { cache: false, jobs: 1 })).prove();
  assert.equal(verdicts(together).slice(0, 2), ['A.named proved', 'A.keyed refuted']);
  const suite = await load(root, { cache: false, jobs: 3 });
  const apart = await Promise.all(
    [1, 2, 3, 4].map((index) => suite.prove({ shard: { index, count: 4 } })),
  );
  assert.equal(timeless(apart.flat()), timeless(together));
});

test('a suite is the project as it was when it was loaded', async () => {
  const root = workspace({ ...contract('A', returning(7)), 'a.act': behaviour('get', 'A', 7) });
  await load(root);
  // This one has no prover yet, since its plan comes from the cache.
  const suite = await load(root);
  write(root, contract('A', returning(8)));
  assert.equal(
    suite.items.map(({ name, kind }) => [name, kind]),
    [['A.get', 'behaviour']],
  );
  assert.equal(verdicts(await suite.prove()), ['A.get proved']);
  assert.equal(verdicts(await (await load(root)).prove()), ['A.get refuted']);
});

test('bad input rejects with a located InputError', async () => {
  const root = workspace({ ...contract('A', returning(7)), 'a.act': behaviour('get', 'A', 'y') });
  const error = await load(root).catch((reason) => reason);
  assert.instance(error, InputError);
  assert.ok(error.render().startsWith(`${join(root, 'a.act')}:3:9: error: `));
  assert.match(
    (await load(root, { jobs: 0 }).catch((reason) => reason)).message,
    /jobs must be a positive whole number/,
  );
});

test.run();
