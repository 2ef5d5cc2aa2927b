import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson, testFolder } from '../command.ts';

const resultOf = testFolder(test, join(import.meta.dirname, 'names'), [
  '--jobs',
  '1',
  '--no-coverage',
]);

test('an unclear name is the located reason of its own result', () => {
  const unclear = [
    ['Both.two-bases', '`twice` may mean `Right.twice` or `Left.twice`'],
    ['Both.base-and-getter', '`Left.fee` or the function `fee`'],
    ['Both.immutable-not-in-code', 'does not hold the immutable'],
    ['Clashing.constant-like-environment', 'write `ACCT_ID.BASE_FEE`'],
    ['Clashing.view-like-built-in', '`#max`'],
    ['Clashing.argument-like-definition', 'names an argument'],
    ['Clashing.binder-like-account', 'a quantifier binds it'],
  ];
  for (const [name, text] of unclear) {
    assert.match(resultOf(name).reason, /names\.act:\d+:\d+: /);
    assert.match(resultOf(name).reason, text);
  }
});

test('without sources, a type is read from the ABI or not at all, and namesakes are not told apart', () => {
  const wrapper = (name) => `t_userDefinedValueType(${name})1`;
  const variables = [
    ['price', wrapper('Price')],
    ['delta', wrapper('Delta')],
    ['byDelta', 'mapping'],
    ['twice', 'word'],
    ['twice', 'word'],
  ];
  const lines = {
    price: 'price < 2 ^ 127',
    delta: 'delta >= 0',
    key: 'byDelta[1] >= 0',
    twice: 'twice >= 0',
  };
  const folder = folderWith({
    'Feed.json': JSON.stringify({
      contractName: 'Feed',
      abi: [
        {
          type: 'error',
          name: 'Stale',
          inputs: [{ name: 'prices', type: 'int128[]', internalType: 'Price[]' }],
        },
      ],
      deployedBytecode: '0x00',
      storageLayout: {
        storage: variables.map(([label, type], slot) => ({
          label,
          type,
          slot: String(slot),
          offset: 0,
        })),
        types: {
          [wrapper('Price')]: { label: 'Price', numberOfBytes: '16' },
          [wrapper('Delta')]: { label: 'Delta', numberOfBytes: '16' },
          mapping: {
            label: 'mapping(Delta => uint256)',
            numberOfBytes: '32',
            key: wrapper('Delta'),
            value: 'word',
          },
          word: { label: 'uint256', numberOfBytes: '32' },
        },
      },
    }),
    'feed.act': Object.entries(lines)
      .map(([name, line]) => `property ${name} of Feed\nsteps\n    assert ${line}\n`)
      .join('\n'),
  });
  const { results } = kactJson(['prove', folder, '--jobs', '1']);
  assert.equal(
    results.map(({ verdict, reason = '' }) => [
      verdict,
      /which type `Delta`|several variables/.test(reason),
    ]),
    [['proved', false], ...Array(3).fill(['unknown', true])],
  );
});

test.run();
