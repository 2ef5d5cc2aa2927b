// The rules of a klab project that say what its acts mean.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { loadSpecs, specTasks } from '../../src/tasks/specs.ts';
import { runTask } from '../../src/tasks/task.ts';
import { refusal, workspace } from '../project/workspace.ts';

const SOURCE = `pragma solidity 0.5.16;
contract Box {
  uint first;
  uint second;
  function echo(bytes2 tag) external payable returns (bytes2) { return tag; }
  function low(bytes2 tag) external payable returns (uint) { return uint16(tag); }
  function get() external payable returns (uint) { return first; }
  function scale(uint64 x) external payable returns (uint) { return uint(x) * x / 10 ** 27; }
  function digest(address to, int128 by) external payable returns (bytes32) {
    return keccak256(abi.encodeWithSignature("note(address,string,int128)", to, "hi", by));
  }
}`;

/** The result of each act, given as its lines after the title. */
async function resultsOf(rules, ...acts) {
  const root = workspace({
    'box.sol': SOURCE,
    'rules.k': rules,
    'box.act': acts.map((act, i) => `behaviour act${i} of Box\n${act}\n`).join('\n'),
    'config.json': {
      src: { specification: 'box.act', rules: ['rules.k'] },
      implementations: { Box: { src: 'box.sol' } },
    },
  });
  const tasks = specTasks(await loadSpecs(root, { offline: true }), () => true);
  return tasks.sort((a, b) => a.name.localeCompare(b.name)).map((task) => runTask(task, {}));
}
const verdictsOf = async (...given) => (await resultsOf(...given)).map(({ verdict }) => verdict);

const [AS_WORD, AS_VALUE] = [
  'interface echo(bytes2 tag)\nreturnsRaw #buf(32, ABI_tag)',
  'interface low(bytes2 tag)\nreturns tag',
];

test('an argument is the number that the project’s #enc takes', async () => {
  const viaValue =
    'rule #enc(#bytes2(X)) => #buf(32, #getValue(#bytes2(X)))\nrule #getValue(#bytes2(X)) => X requires X <Int pow256';
  assert.equal(await verdictsOf('', AS_WORD, AS_VALUE), ['refuted', 'proved']);
  assert.equal(await verdictsOf(viaValue, AS_WORD, AS_VALUE), ['proved', 'refuted']);
  assert.equal(
    await verdictsOf('rule #enc(#bytes2(X)) => #buf(32, X *Int pow240) [simplification]', AS_VALUE),
    ['proved'],
  );
});

test('rules for an argument that kact cannot follow stop the acts that have one', async () => {
  const other = 'interface get()\nstorage\n  0 |-> N\nreturns N';
  const rules = [
    'rule #enc(#bytes2(X)) => #buf(32, X *Int 2)',
    'rule #enc(#bytes2(X)) => M [ X <- 1 ]',
    'rule #enc(#bytes2(X)) => #other(X)',
    'rule #typeName(#bytes2(_)) => "bytes32"',
  ];
  for (const rule of rules)
    assert.equal(await verdictsOf(rule, AS_VALUE, other), ['unknown', 'proved'], rule);
});

test('#abiCallData encodes static and dynamic arguments', async () => {
  const act = (last) =>
    `interface digest(address to, int128 by)\nreturns keccak(#abiCallData("note", #address(to), #string("hi"), ${last}))`;
  assert.equal(await verdictsOf('', act('#int128(by), .TypedArgs'), act('#int256(by)')), [
    'proved',
    'refuted',
  ]);
});

test('the compiler’s layout never stands in for a slot rule', async () => {
  const act = 'interface get()\nstorage\n  first |-> N\nreturns N';
  assert.equal(await verdictsOf('', act), ['proved']);
  assert.equal(await verdictsOf('rule #Box.first => 1', act), ['refuted']);
  assert.equal(await verdictsOf('rule #Box.first => M [ 1 <- 1 ]', act), ['unknown']);
});

test('kact’s own function never stands in for one that the project describes otherwise', async () => {
  const act = 'interface scale(uint64 x)\nreturns twice(x)';
  const twice = 'syntax Int ::= twice(Int) [function]\nrule twice(X) => #rmul(X, X)\n';
  assert.equal(
    await verdictsOf(`${twice}rule #rmul(X, Y) => X *Int Y /Int #Ray [simplification]`, act),
    ['proved'],
  );
  for (const right of ['(X *Int Y +Int #Ray /Int 2) /Int #Ray [simplification]', '#other(X, Y)']) {
    const [{ verdict, open }] = await resultsOf(`${twice}rule #rmul(X, Y) => ${right}`, act);
    assert.equal([verdict, open[0].location.line], ['unknown', 3]);
  }
  assert.match(
    await refusal(() => resultsOf('requires "slots.k"', act)),
    /rules\.k:1:\d+: error: there is no lemma file/,
  );
});

test('only a line that speaks of a name makes it a final value', async () => {
  const acts = ['1 == 1', 'Z >= 0'].map(
    (line) => `interface get()\nreturns Z\nsuch that\n    ${line}`,
  );
  assert.equal(await verdictsOf('', ...acts), ['refuted', 'proved']);
});

test('a junk name is the value at a key of any form', async () => {
  const acts = ['Junk_0', '0'].map(
    (result) =>
      `interface get()\ntypes\n    I : uint8\nstorage\n    0 * I |-> _\nreturns ${result}`,
  );
  assert.equal(await verdictsOf('', ...acts), ['proved', 'refuted']);
});

test('a line replaces another only if their keys have the same tokens', async () => {
  const line = (keys, change) => `    #hashedLocation("Solidity", 5, ${keys}) |-> ${change}`;
  const act = [
    'interface get()',
    'storage',
    '    0 |-> X',
    line('1 2', 'Y => Y + 1'),
    line('12', '_'),
    'returns X',
  ];
  assert.equal(await verdictsOf('', act.join('\n')), ['refuted']);
});

test.run();
