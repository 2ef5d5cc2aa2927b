import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kact, kactJson, ROOT } from '../command.ts';

const drafted = (...args) => kactJson(['infer', ...args, '--jobs', '1']);
const undrafted = ({ results }) =>
  results.filter(({ verdict }) => verdict !== 'proved').map(({ name }) => name.split('.')[1]);
const lineCount = (text) => text.trim().split('\n').length;

for (const [source, spec, gaps] of [
  ['wrapped-ether/WrappedEther.sol', 'wrapped-ether/wrapped-ether.act', []],
  ['openzeppelin-erc20/Token.sol', 'openzeppelin-erc20/token.act', []],
  ['solady-erc20/Token.sol', 'solady-erc20/token.act', ['permit']],
  ['solmate-erc20/Token.sol', 'solmate-erc20/token.act', ['permit']],
]) {
  test(`the draft of ${String(source)} proves, and is at most twice as long as its spec`, () => {
    const run = drafted(`act-specs/${String(source)}`);
    assert.equal(
      undrafted(run).filter((name) => !gaps.includes(name)),
      [],
    );
    for (const { name, draft } of run.results)
      if (!gaps.some((gap) => name.includes(gap))) assert.match(draft, /^behaviour /m);
    assert.match(run.spec, /^\/\/ .* what the code does, bugs included/);
    assert.match(
      run.spec,
      /\|-> CallerBalance => CallerBalance - (value|amount)\n[^]*^behaviour transfer-self /m,
    );
    assert.ok(
      lineCount(run.spec) <=
        2 * lineCount(readFileSync(join(ROOT, 'act-specs', String(spec)), 'utf8')),
    );
  });
}

let market;
for (const [what, lines] of Object.entries({
  immutables: ['owner |-> _ => CALLER_ID'],
  'packed members under a computed key': [
    'lots[Count + 1].until |-> _ => until',
    'iff in range uint256 Count + 1',
    'TIME < until',
  ],
  'signed ranges, flags and roles': [
    'iff in range int32 Score + by',
    'roles[keccak("KEEPER")][CALLER_ID] |-> Role',
    'returns Open and TIME < Until',
  ],
  'cases that differ in their events or in many values': [
    'behaviour close-not-open',
    'behaviour buy-zero-shares',
    'Minted := Shares * amount / Assets',
  ],
  'arrays, overloads and a keyword as an argument': [
    'history[HistoryLength] |-> _ => and_',
    'behaviour record-2',
  ],
  'packed elements, signed products and short loops': [
    'grades[i] |-> _ => grade',
    'iff in range int256 x * y',
    '(if negated then',
    'behaviour drop-length-2',
  ],
  strings: ['prices[name] |-> _ => price', 'Title.length < 32 returns Title'],
  payments: ['Payee : address EOA', 'balance OwnEther => 0'],
  'a function that always reverts': ['failure never of Market'],
  'why a function has no draft': [
    'Not drafted: total() // It has a loop that nothing bounds.',
    'Not drafted: worth() // It calls code that is not known.',
    'return oracle.price() * assets;',
  ],
})) {
  test(`drafts show ${what}`, () => {
    market ??= drafted('test/act/drafts/Market.sol');
    for (const line of lines) assert.match(market.spec.replace(/\s+/g, ' '), line);
  });
}

test('init drafts the sources of a Foundry project, the result proves, and nothing is ever replaced', () => {
  const contract = (name) =>
    `pragma solidity ^0.8.0;\ncontract ${name} { uint256 n; function bump() external { n++; } }\n`;
  const root = folderWith({
    'foundry.toml': '[profile.default]\n',
    'src/Tally.sol': contract('Tally'),
    'test/Tally.t.sol': contract('TallyTest'),
  });
  assert.is(kact(['init', '--jobs', '1'], join(root, 'src')).status, 0);
  assert.equal(readdirSync(join(root, 'specs')), ['Tally.act']);
  assert.equal(
    kactJson(['prove', '--no-coverage', '--jobs', '1'], root).results.map(
      ({ name, verdict }) => `${name} ${verdict}`,
    ),
    ['Tally.constructor proved', 'Tally.bump proved'],
  );
  writeFileSync(join(root, 'specs/Tally.act'), '// mine');
  assert.match(kact(['init'], root).stdout, 'already has specs');
  assert.is(readFileSync(join(root, 'specs/Tally.act'), 'utf8'), '// mine');
});

test('init gives a project with no contracts a sample, where its framework looks for one', () => {
  const root = folderWith({ 'hardhat.config.js': '' });
  assert.match(
    kact(['init', '--jobs', '1'], root).stdout,
    /Wrote contracts.Counter.sol\nWrote specs.Counter.act\n4 behaviours drafted and proved\.\n/,
  );
});

test.run();
