// The optimizer turns the slot of an entry with constant keys into a literal, which must still be that entry.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { folderWith, kactJson } from '../command.ts';

const KEYS = {
  unit: ['uint256', '3 ether'], power: ['uint256', '2 ** 200 + 1'], most: ['uint256', 'type(uint128).max'], negative: ['int256', '-7'],
  text: ['bytes32', '"name"'], role: ['bytes32', 'keccak256("MINTER")'], tag: ['bytes4', '0x01ffc9a7'], imported: ['uint256', 'ELSEWHERE'],
  member: ['uint8', 'uint8(Kind.G)'], assembly: ['uint256', 'inAssembly()'],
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
  'Constants.sol': 'uint256 constant ELSEWHERE = 987654321; enum Kind { A, B, C, D, E, F, G }'
    + 'function inAssembly() pure returns (uint256 key) { assembly { key := 424242 } }',
  'C.sol': ['import "./Constants.sol";', ...Object.entries(KEYS).map(([name, [type, key]]) => contract(name, type, key))].join('\n'),
  'c.act': Object.entries(KEYS).flatMap(([name, [type]]) => [property(name, type, 'flat[k]', 'setFlat'), property(name, type, 'nested[k][k]', 'setNested')]).join('\n'),
});

test('no write to a folded entry is missed', () => {
  const { results } = kactJson(['prove', folder, '--jobs', '1', '--no-coverage']);
  assert.is(results.length, 2 * Object.keys(KEYS).length);
  assert.equal(results.filter(({ verdict }) => verdict !== 'refuted').map(({ name, verdict }) => `${name} ${verdict}`), []);
});

test.run();
