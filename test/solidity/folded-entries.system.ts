// The optimizer turns the slot of an entry with constant keys into a literal, which must still be that entry.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson } from '../command.ts';

const KEYS = {
  unit: ['uint256', '3 ether'],
  power: ['uint256', '2 ** 200 + 1'],
  most: ['uint256', 'type(uint128).max'],
  negative: ['int256', '-7'],
  text: ['bytes32', '"name"'],
  role: ['bytes32', 'keccak256("MINTER")'],
  tag: ['bytes4', '0x01ffc9a7'],
  imported: ['uint256', 'ELSEWHERE'],
  member: ['uint8', 'uint8(Kind.G)'],
  assembly: ['uint256', 'inAssembly()'],
};

// The second write overwrites the scratch memory at once, so the first leaves no trace of its key.
const contract = (name, type, key) => `contract C_${name} {
  mapping(${type} => uint256) public flat;
  mapping(${type} => mapping(${type} => uint256)) public nested;
  mapping(uint256 => uint256) others;
  function setFlat(uint256 x) external { flat[${key}] = 5; others[x] = 1; }
  function setNested(uint256 x) external { nested[${key}][${key}] = 5; others[x] = 1; }
}`;

const property = (name, type, mapping, setter) => `property ${setter} of C_${name}
for all
    k : ${type}
steps
    before := ${mapping}
    call ${setter}(0)
    assert ${mapping} == before
`;

const folder = folderWith({
  'kact.json': '{ "optimizer": 1000000, "viaIR": true }',
  'Constants.sol':
    'uint256 constant ELSEWHERE = 987654321; enum Kind { A, B, C, D, E, F, G }' +
    'function inAssembly() pure returns (uint256 key) { assembly { key := 424242 } }',
  'C.sol': [
    'import "./Constants.sol";',
    ...Object.entries(KEYS).map(([name, [type, key]]) => contract(name, type, key)),
  ].join('\n'),
  'c.act': Object.entries(KEYS)
    .flatMap(([name, [type]]) => [
      property(name, type, 'flat[k]', 'setFlat'),
      property(name, type, 'nested[k][k]', 'setNested'),
    ])
    .join('\n'),
});

test('no write to a folded entry is missed', () => {
  const { results } = kactJson(['prove', folder, '--jobs', '1', '--no-coverage']);
  assert.is(results.length, 2 * Object.keys(KEYS).length);
  assert.equal(
    results
      .filter(({ verdict }) => verdict !== 'refuted')
      .map(({ name, verdict }) => `${name} ${verdict}`),
    [],
  );
});

// Each test writes an entry at constant keys, and claims that no key finds it.
const ENTRIES = {
  expression: ['flat[A * B + 5]', 'flat[x]'],
  belowMost: ['flat[type(uint256).max - 1]', 'flat[x]'],
  selector: ['tags[this.check_selector.selector]', 'tags[bytes4(bytes32(x))]'],
  interfaceId: ['tags[type(Pair).interfaceId]', 'tags[bytes4(bytes32(x))]'],
  inFixedArray: ['few[2][44]', 'few[x][y]'],
  inDynamicArray: ['many.push(); many.push(); many[1][44]', 'many[x][y]'],
};
const COMPUTED = {
  local: ['uint256 k = 100; flat[k * 3 + 17]', 'flat[x]'],
  shifted: ['uint256 k = 1; flat[k << 77]', 'flat[x]'],
  inlined: ['flat[next(900)]', 'flat[x]'],
  inNamespace: ['space().entries[A]', 'space().entries[x]'],
};
// These slots are no entries, so no key of a mapping finds them.
const CHOSEN = {
  number: [
    'at(0x360894a13ba1a3210667c828492db98dca3e2076cc3735a920a3ca505d382bbc).word',
    'flat[x]',
  ],
  text: ['at(uint256(keccak256("some.slot")) - 1).word', 'flat[x]'],
  namespace: ['space().word', 'flat[x]'],
  array: ['list.push(); list[0]', 'flat[x]'],
  arrayInNamespace: ['space().list.push(); space().list[0]', 'flat[x]'],
};

const check = ([name, [written, read]]) =>
  `function check_${name}(uint256 x, uint256 y) public { ${written} = 1; others[x] = 2; assert(${read} == 0); }`;

const suite = folderWith({
  'kact.json': '{ "optimizer": 200, "viaIR": true }',
  'Slots.t.sol': `interface Pair { function first() external; function second(uint256) external; }
contract Slots {
  struct Space { uint256 word; uint256[] list; mapping(uint256 => uint256) entries; }
  uint256 constant A = 1234;
  uint256 constant B = 77;
  mapping(uint256 => uint256) flat;
  mapping(bytes4 => uint256) tags;
  mapping(uint256 => uint256)[3] few;
  mapping(uint256 => uint256)[] many;
  mapping(uint256 => uint256) others;
  uint256[] list;
  function next(uint256 k) internal pure returns (uint256) { return k + 1; }
  function at(uint256 slot) internal pure returns (Space storage found) { assembly { found.slot := slot } }
  function space() internal pure returns (Space storage) { return at(uint256(keccak256(abi.encode(uint256(keccak256("a.space")) - 1))) & ~uint256(0xff)); }
  ${Object.entries({ ...ENTRIES, ...COMPUTED, ...CHOSEN })
    .map(check)
    .join('\n  ')}
}`,
});

test('a folded entry is found or leaves the test open, and a slot that the source spells stays apart', () => {
  const { results } = kactJson(['test', suite, '--jobs', '1']);
  const verdictsOf = (cases) =>
    Object.keys(cases).map(
      (key) => results.find(({ name }) => name === `Slots.check_${key}`).verdict,
    );
  assert.equal(new Set(verdictsOf(ENTRIES)), new Set(['refuted']));
  assert.equal(
    verdictsOf(COMPUTED).filter((verdict) => verdict !== 'refuted' && verdict !== 'unknown'),
    [],
  );
  assert.equal(new Set(verdictsOf(CHOSEN)), new Set(['proved']));
});

test.run();
