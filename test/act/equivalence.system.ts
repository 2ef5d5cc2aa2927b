import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson, ROOT, testFolder } from '../command.ts';

const resultOf = testFolder(test, join(import.meta.dirname, 'equivalence'));

test('a difference is shown on both sides, by name', () => {
  const { expected, actual } = resultOf('Books.miscounting').counterexample.failure;
  assert.match(expected, /^Books: entries\[0x0+7\]\.since = 0$/);
  assert.match(actual, /^Miscounting: entries\[0x0+7\]\.since = 1$/);
});

test('each function has a verdict, and those that agree their gas', () => {
  const result = resultOf('Capped.extended');
  assert.equal(
    result.comparison.functions
      .filter(({ verdict }) => verdict !== 'proved')
      .map(({ name }) => name),
    ['secret()'],
  );
  assert.ok(result.comparison.functions[0].gas.every((gas) => gas > 2100));
});

test('a getter that reads the time relates no variables', () => {
  const { results } = kactJson(
    ['equiv', 'Kept', 'Countdown'],
    join(import.meta.dirname, 'equivalence'),
  );
  assert.equal([results[0].verdict, results[0].comparison.relations], ['refuted', []]);
});

// OpenZeppelin's tokens, built without the optimizer and through IR.
const tokens = (extra = '') => `pragma solidity ^0.8.20;
import "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";
contract Deed is ERC721("Deed", "D") {}
contract Vault is ERC4626 { constructor(IERC20 asset) ERC20("Vault", "V") ERC4626(asset) {} }
contract Minter {
  event Minted(uint id);
  function mint(uint id, uint end) external { unchecked { do emit Minted(id); while (++id != end); } }
}
${extra}`;

const folder = folderWith({
  'plain/Tokens.sol': tokens(),
  'plain/kact.json': '{ "optimizer": false }',
  'ir/Tokens.sol': tokens(`contract Faulty is Vault {
    constructor(IERC20 asset) Vault(asset) {}
    function previewMint(uint256 shares) public view override returns (uint256) {
      return _convertToAssets(shares, Math.Rounding.Floor);
    }
  }
  contract Stutterer {
    event Minted(uint id);
    function mint(uint id, uint end) external {
      unchecked { uint first = id; do emit Minted(id - first == 2 ? 0 : id); while (++id != end); }
    }
  }`),
  'ir/kact.json': '{ "optimizer": true, "viaIR": true }',
});
symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));

for (const [first, second, verdict, ...flags] of [
  ['Deed', 'Deed', 'proved'],
  ['Vault', 'Vault', 'proved'],
  ['Minter', 'Minter', 'proved'],
  ['Minter', 'Stutterer', 'refuted'],
  ['Vault', 'Faulty', 'refuted', '--only', '*.previewMint'],
]) {
  test(`${first} against ${second} through IR is ${verdict}`, () => {
    const { results } = kactJson(['equiv', `plain:${first}`, `ir:${second}`, ...flags], folder);
    assert.is(results[0].verdict, verdict, results[0].reason);
  });
}

test('a mutant that changes nothing is left out, but not if the constructor tells it apart', () => {
  const fatesWith = (constructor) => {
    const root = folderWith({
      'A.sol': `contract A {
        uint first;
        function same(uint x) internal pure returns (uint) { return x | 0; }
        function get(uint x) external payable returns (uint) { same(x); return 7; }
        ${constructor}
      }`,
      'a.act': 'behaviour get of A\ninterface get(uint256 x)\nreturns 7\n',
    });
    return JSON.parse(kact(['mutate', '--json', '--jobs', '1', '--limit', '4'], root).stdout)
      .counts;
  };
  const [unused, used] = ['', 'constructor(uint x) { first = same(x); }'].map(fatesWith);
  assert.ok(unused.equivalent > 0 && unused.missed === 0, JSON.stringify(unused));
  assert.ok(used.missed > 0, JSON.stringify(used));
});

test('a member without a partner is named', () => {
  assert.equal(resultOf('Pair.longer').comparison.unmatched, ['LongerPair.kept.more']);
});

test.run();
