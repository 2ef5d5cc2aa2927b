// OpenZeppelin's tokens, built without the optimizer and through IR.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson, ROOT } from '../command.ts';

const tokens = (extra = '') => `pragma solidity ^0.8.20;
import "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import "@openzeppelin/contracts/token/ERC20/extensions/ERC4626.sol";
contract Deed is ERC721("Deed", "D") {}
contract Vault is ERC4626 { constructor(IERC20 asset) ERC20("Vault", "V") ERC4626(asset) {} }
${extra}`;

const folder = folderWith({
  'plain/Tokens.sol': tokens(),
  'plain/kact.json': '{ "optimizer": false }',
  'ir/Tokens.sol': tokens(`contract Faulty is Vault {
    constructor(IERC20 asset) Vault(asset) {}
    function previewMint(uint256 shares) public view override returns (uint256) {
      return _convertToAssets(shares, Math.Rounding.Floor);
    }
  }`),
  'ir/kact.json': '{ "optimizer": true, "viaIR": true }',
});
symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));

for (const [first, second, verdict, ...flags] of [
  ['Deed', 'Deed', 'proved'],
  ['Vault', 'Vault', 'proved'],
  ['Vault', 'Faulty', 'refuted', '--only', '*.previewMint'],
]) {
  test(`${first} against ${second} through IR is ${verdict}`, () => {
    const { results } = kactJson(['equiv', `plain:${first}`, `ir:${second}`, ...flags], folder);
    assert.is(results[0].verdict, verdict, results[0].reason);
  });
}

test.run();
