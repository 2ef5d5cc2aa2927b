// What a result that is not proved says of its cause.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { withShortNumbers } from '../../src/base/numerals.ts';
import { load } from '../../src/index.ts';
import { quickFix } from '../../src/lsp/quick-fix.ts';
import { comment, identifier } from '../../src/tools/export/solidity.ts';
import { folderWith, kact, kactJson } from '../command.ts';
import { startEditor } from '../lsp/client.ts';

const SHOP = `pragma solidity ^0.8.20;
contract Shop {
    bool paused;
    uint256 sold;
    uint256 closing;
    uint256 immutable cap = block.number;
    mapping(address => uint256) credit;
    struct Block { uint256 number; }
    function buy(uint256 n) external {
        require(!paused);
        sold += n;
        credit[msg.sender] = n;
    }
    function late() external view { require(block.timestamp <= closing + cap); }
    function move(address to) external { credit[msg.sender] = 0; credit[to] = 1; }
    function pay(address payable to) external { to.transfer(0); }
    function who() external payable returns (address, address, uint256, uint256) {
        return (msg.sender, address(this), msg.value, block.timestamp);
    }
    function limits() external pure returns (uint256, int8, uint256, uint256, address) {
        return (type(uint256).max, type(int8).min, 1.5 ether, 2 days, address(0));
    }
    function height(Block calldata block) external pure returns (uint256) { return block.number; }
    struct Card { uint128 points; uint120 visits; bool isGold; }
    Card card;
    function greet() external view { require(!(card.isGold && card.points > 1)); }
    function bump() external { assembly { sstore(0x77, add(sload(0x77), 1)) } }
    function lucky(uint256 n) external pure returns (bool) { return sha256(abi.encode(n)) == bytes32(uint256(5)); }
    function exact() external view returns (bool) { return gasleft() == 12345; }
    function thrice(uint128 n) external pure returns (uint256 total) {
        unchecked { for (uint256 i; i < n; i++) total += 3; }
    }
}`;

const behaviour = (name, signature, ...lines) =>
  [`behaviour ${name} of Shop`, `interface ${signature}`, ...lines, ''].join('\n');
const FREE = 'iff\n    msg.value == 0';
const BUY = {
  paused: 'iff\n    not paused',
  range: 'iff in range uint256\n    Sold + n',
  credit: 'storage\n    credit[msg.sender] |-> _ => n',
};
const buyWithout = (...left) =>
  behaviour(
    `without-${left.join('-')}`,
    'buy(uint256 n)',
    FREE,
    'storage\n    sold |-> Sold => Sold + n',
    ...Object.entries(BUY).flatMap(([name, text]) => (left.includes(name) ? [] : text)),
  );
const loop = (name, ...lines) =>
  behaviour(
    name,
    'thrice(uint128 n)',
    FREE,
    'returns 3 * n',
    'loop thrice',
    ...lines.map((line) => `    ${line}`),
  );

const SPECS = [
  behaviour('who', 'who()', 'returns msg.sender, address(this), msg.value, block.timestamp'),
  behaviour('not-who', 'who()', 'returns tx.origin, address(this), msg.value, block.timestamp'),
  behaviour(
    'limits',
    'limits()',
    FREE,
    'returns type(uint256).max, type(int8).min, 1.5 ether, 2 days, address(0)',
  ),
  behaviour('height', 'height((uint256 number) block)', FREE, 'returns block.number'),
  behaviour('late', 'late()', FREE),
  behaviour('bump', 'bump()', FREE),
  behaviour('greet', 'greet()', FREE),
  buyWithout('paused'),
  buyWithout('range'),
  buyWithout('credit'),
  buyWithout('paused', 'credit'),
  behaviour(
    'move',
    'move(address to)',
    FREE,
    'storage\n    credit[msg.sender] |-> _ => 0\n    credit[to] |-> _ => 1',
  ),
  behaviour(
    'move-naively',
    'move(address to)',
    'storage\n    credit[msg.sender] |-> _ => 0\n    credit[to] |-> _ => 1',
  ),
  behaviour('silent', 'height((uint256 number) block)', FREE),
  behaviour('pay', 'pay(address to)', FREE, 'if\n    VCallDepth < 1024'),
  behaviour(
    'false-too',
    'buy(uint256 n)',
    FREE,
    BUY.range,
    BUY.credit,
    'storage\n    sold |-> Sold => 7',
  ),
  behaviour('lucky', 'lucky(uint256 n)', FREE, 'if\n    VCallDepth < 1024', 'returns false'),
  behaviour('exact', 'exact()', FREE, 'returns false'),
  loop('at-entry', 'i <= n', 'total == 3 * i + 1'),
  loop('not-kept', 'i <= n', 'total == 2 * i'),
  loop('too-weak', 'total == 3 * i'),
  loop('no-fall', 'i <= n', 'total == 3 * i', 'decreases i'),
].join('\n');

let run;
function resultOf(name) {
  run ??= kactJson(['prove', '--jobs', '1'], folderWith({ 'Shop.sol': SHOP, 'shop.act': SPECS }));
  return run.results.find((result) => result.name === `Shop.${name}`);
}
const givenIn = (name) =>
  Object.fromEntries(
    resultOf(name).counterexample.state.map(({ name: key, value }) => [key, value]),
  );

test("Solidity's spellings mean what they do in Solidity", () => {
  const verdicts = ['who', 'limits', 'height', 'not-who'].map((name) => resultOf(name).verdict);
  assert.equal(verdicts, ['proved', 'proved', 'proved', 'refuted']);
});

test('`requires` suggests `iff`', () => {
  const files = { 'Shop.sol': SHOP, 'shop.act': behaviour('a', 'late()', 'requires\n    true') };
  assert.match(kact(['prove'], folderWith(files)).stderr, 'Did you mean `iff`?');
});

test('a counterexample shows what the failing path read', () => {
  assert.is(givenIn('without-paused').paused, 'true');
  const { TIME, closing, cap } = givenIn('late');
  assert.ok(closing !== undefined && cap !== undefined);
  assert.ok(
    BigInt(closing) + BigInt(cap) >= 2n ** 256n || BigInt(TIME) > BigInt(closing) + BigInt(cap),
  );
});

test('the variables of one slot are each made small, and each named on its own in a mend', () => {
  const { 'card.points': points, 'card.visits': visits } = givenIn('greet');
  assert.equal([points, visits], ['2', '0']);
  assert.is(resultOf('greet').mend, 'iff\n    not card.isGold or card.points <= 1');
});

test('an unexpected revert blames no `iff` line', () => {
  const { location, source } = resultOf('without-paused').counterexample.failure;
  assert.match(location.lineText, /^behaviour/);
  assert.match(source.lineText, 'require(!paused)');
});

test('the mend is what the spec lacks, in its own names', () => {
  assert.match(resultOf('without-paused').mend, /^iff\n +(not paused|paused == 0)$/);
  assert.is(resultOf('without-range').mend, BUY.range);
  assert.is(resultOf('without-credit').mend, BUY.credit);
  assert.match(resultOf('without-paused-credit').mend, /paused\nstorage|paused == 0\nstorage/);
  assert.is(resultOf('move').mend, 'if\n    to =/= msg.sender');
  assert.is(resultOf('pay').mend, 'for all\n    to : address EOA');
});

test('a mend may have several kinds of line, or the result', () => {
  assert.is(resultOf('move-naively').mend, 'if\n    to =/= msg.sender\niff\n    msg.value == 0');
  assert.is(resultOf('silent').mend, 'returns block.number');
});

test('a mend reads a slot that has no name', () => {
  assert.is(resultOf('bump').mend, 'storage\n    119 |-> _ => chop(slot(119) + 1)');
});

test('no mend is offered that leaves the spec false', () => {
  assert.equal([resultOf('false-too').verdict, resultOf('false-too').mend], ['refuted', undefined]);
});

for (const [name, reason] of Object.entries({
  'at-entry': /false at entry, as with total = 0, i = 0/,
  'not-kept': /not kept, as with .*i = \d/,
  'too-weak': /too weak.*total = \d/,
  'no-fall': /does not fall/,
})) {
  test(`a loop's section that is ${name} is told so, and gets no false lemma`, () => {
    assert.match(resultOf(name).reason, reason);
    assert.is(resultOf(name).open[0].lemma, undefined);
  });
}

test('an open goal names its obstacle, and gets no lemma that is false of other numbers', () => {
  const [[hash], [gas]] = [resultOf('lucky').open, resultOf('exact').open];
  assert.match(hash.reason, 'a built-in function');
  assert.is(hash.lemma, undefined);
  assert.match(gas.reason, 'some amount of gas');
  assert.match(gas.advice, 'Add a condition on the gas');
});

test('with the optimizer on, each test is blamed for its own line', () => {
  const checks = [600, 500, 400].map(
    (limit) =>
      `function check_${limit}(uint8 x) public pure { assert(uint256(x) * 2 < ${limit}); }`,
  );
  const folder = folderWith({
    'kact.json': '{"optimizer": 200}',
    'Twins.t.sol': ['pragma solidity ^0.8.20;', 'contract Twins {', ...checks, '}'].join('\n'),
  });
  const { results } = kactJson(['test', '--jobs', '1'], folder);
  const lines = results.flatMap(
    ({ counterexample }) => counterexample?.failure.source.lineText ?? [],
  );
  assert.equal(lines.toSorted(), checks.slice(1).toSorted());
});

test('coverage does not count a false behaviour of another file', () => {
  const folder = folderWith({
    'Shop.sol': SHOP,
    'mine.act': behaviour('who', 'who()', 'returns _, _, _, _', 'if\n    msg.value == 0'),
    'other.act': behaviour('false', 'who()', 'returns 1, 2, 3, 4'),
  });
  for (const path of ['mine.act', '.'])
    assert.is(
      kactJson(['prove', path, '--jobs', '1'], folder).coverage[0].uncoveredInputs.length,
      1,
    );
});

test("the quick fix makes a spec that is proved, and SARIF's paths do not leave their root", () => {
  const result = resultOf('without-paused');
  const [{ range, newText }] = quickFix(result, 'spec').edit.changes.spec;
  const lines = SPECS.split('\n').toSpliced(range.start.line, 0, newText.trimEnd());
  const folder = folderWith({
    'src/Shop.sol': SHOP,
    'src/shop.act': lines.join('\n'),
    'out/empty': '',
  });
  const flags = ['--only', 'Shop.without-paused*', '--jobs', '1', '--sarif', 'found.sarif'];
  const { results } = kactJson(['prove', '../src', ...flags], join(folder, 'out'));
  assert.equal(
    results.map(({ verdict }) => verdict),
    ['proved', 'refuted'],
  );
  const uris = readFileSync(join(folder, 'out/found.sarif'), 'utf8').match(/(?<="uri": ")[^"]+/g);
  assert.equal([...new Set(uris)].sort(), ['src/Shop.sol', 'src/shop.act']);
});

test('an editor is offered the mend on the line that fails', async () => {
  const spec = buyWithout('paused');
  const editor = await startEditor(folderWith({ 'Shop.sol': SHOP, 'shop.act': spec }));
  await editor.type('shop.act', spec);
  await editor.diagnostics('shop.act', (all) => all.some(({ code }) => code === 'refuted'));
  const [{ title }] = await editor.ask('codeAction', 'shop.act', '^behaviour');
  editor.server.kill();
  assert.is(title, 'Add to Shop.without-paused: iff not paused');
});

test('a packed slot is covered by a case that names all of its fields', () => {
  const folder = folderWith({
    'Lamp.sol': 'pragma solidity ^0.8.20; contract Lamp { address public keeper; uint8 level; }',
    'lamp.act': `behaviour keeper of Lamp
interface keeper()
storage
    slot(0) |-> Word
iff
    msg.value == 0
if
    Word < pow168
returns Word mod pow160
`,
  });
  assert.equal(kactJson(['prove', '--jobs', '1'], folder).coverage[0].uncoveredInputs, []);
});

test('a proof that runs out of time says what took it', async () => {
  const folder = folderWith({
    'Shop.sol': `pragma solidity ^0.8.20;
contract Shop {
    mapping(uint256 => uint256) links;
    function cubes(uint64 a, uint64 b, uint64 c) external pure returns (bool) {
        unchecked { return (uint256(a) + 1) ** 3 + (uint256(b) + 1) ** 3 == uint256(c) ** 3; }
    }
    function chase(uint256 x) external view {
        for (uint256 i; i < 40; i++) {
            if (links[x] > x) x = links[x]; else x = links[i];
        }
    }
}`,
    'shop.act':
      behaviour('cubes', 'cubes(uint64 a, uint64 b, uint64 c)', FREE, 'returns false') +
      behaviour('chase', 'chase(uint256 x)', FREE),
  });
  const suite = await load(folder, { jobs: 1, cache: false, workLimit: 0.1 });
  const [[cubes], [chase]] = (await suite.prove()).map(({ open }) => open);
  assert.match(cubes.reason, 'the time limit was reached while showing that returns false');
  assert.match(cubes.advice, 'as a lemma');
  assert.match(chase.reason, 'on too many paths');
  assert.match(chase.source.lineText, 'if (links[x] > x)');
});

test('the library names a wrong option', async () => {
  const faultOf = (options) => load('.', options).catch(({ message }) => message);
  assert.match(await faultOf({ job: 2 }), 'Did you mean `jobs`?');
  assert.is(await faultOf({ only: 'Shop.*' }), 'only must be a list of strings');
  assert.match(await faultOf({ kind: 'spec' }), "kind must be one of 'specs'");
});

test('exported tests keep text apart that is not ASCII', () => {
  assert.is(comment('é\n😀'), String.raw`// \u{e9}\u{a}\u{1f600}`);
  assert.is.not(identifier('C.größe'), identifier('C.grüße'));
});

test('a string that looks like an address is not shortened', () => {
  const address = `0x${'1001'.padStart(40, '0')}`;
  assert.is(withShortNumbers(`"${address}", ${address}`), `"${address}", 0x1001`);
});

test.run();
