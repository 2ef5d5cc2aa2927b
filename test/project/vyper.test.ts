// Vyper's output, without its compiler.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseJson } from '../../src/base/json.ts';
import { slotsOf } from '../../src/contract/storage-layout.ts';
import { vyperFields } from '../../src/contract/vyper-layout.ts';
import { folderWith, kact, kactJson } from '../command.ts';

test('a layout of 0.4 has modules, and its structs are read from the source', () => {
  const layout = {
    '$.nonreentrant_key': { type: 'nonreentrant lock', slot: 0, n_slots: 1 },
    ownable: {
      owner: { type: 'address', slot: 1, n_slots: 1 },
      last: { type: 'Order', slot: 40, n_slots: 2 },
    },
    orders: { type: 'DynArray[Order, 3]', slot: 2, n_slots: 16 },
    grid: { type: 'int8[2][5]', slot: 18, n_slots: 10 },
    far: { type: 'Thing', slot: 28, n_slots: 2 },
    token: { type: '/lib/IERC20.vyi', slot: 30, n_slots: 1 },
  };
  const source =
    'SIZE: constant(uint256) = 40\nstruct Order:\n    # who\n    owner: address\n\n    note: String[SIZE]  # why\n    paid: bool\nstruct Thing:\n    x: uint256\nfar: other.Thing\n';
  const fields = vyperFields(parseJson({ path: 'a.json', text: JSON.stringify(layout) }), source);
  assert.equal(
    fields.map(
      ({ name, slot, type }) => `${name} ${slot} ${slotsOf(type)} ${type.standsFor ?? type.kind}`,
    ),
    [
      '$.nonreentrant_key 0 1 uint',
      'owner 1 1 address',
      // This and `far` are other modules' structs, which only share their names with the file's.
      'last 40 1 Order',
      'orders 2 16 struct',
      'grid 18 10 array',
      'far 28 1 Thing',
      'token 30 1 address',
    ],
  );
});

test('a comment or a docstring declares nothing', () => {
  const source = `"""
struct Row:
    last: uint256
"""
N: constant(uint256) = 2  # it's no longer N = 1
struct Row:
    cells: uint256[N]
# The row's end.
    last: uint256
`;
  const layout = parseJson({ path: 'a.json', text: '{ "row": { "type": "Row", "slot": 0 } }' });
  const [{ type }] = vyperFields(layout, source);
  assert.equal(
    type.members.map(({ name, slot }) => `${name} ${slot}`),
    ['cells 0', 'last 2'],
  );
});

const SPEC = (stored) =>
  `behaviour set of Box\ninterface set(uint256 x)\nstorage\n    held[CALLER_ID] |-> _ => ${stored}\n`;

test('output on disk is proved, with the slot hashed before the key', () => {
  const output = {
    abi: [
      {
        type: 'function',
        name: 'set',
        stateMutability: 'payable',
        inputs: [{ name: 'x', type: 'uint256' }],
        outputs: [],
      },
    ],
    bytecode: '0x00',
    // Stores the first argument at the hash of 3 and the caller.
    bytecode_runtime: '0x60035f523360205260043560405f2055',
    layout: { storage_layout: { held: { type: 'HashMap[address, uint256]', slot: 3 } } },
  };
  const verdictOf = (stored) => {
    const files = {
      'Box.json': JSON.stringify({ 'Box.vy': output, version: '0.4.1' }),
      'a.act': SPEC(stored),
    };
    return kactJson(['prove', '--no-coverage'], folderWith(files)).results[0].verdict;
  };
  assert.equal(['x', 'x / 2'].map(verdictOf), ['proved', 'refuted']);
});

test('a source without a compiler says how to get one', () => {
  const { PATH } = process.env;
  process.env.PATH = '';
  const { status, stderr } = kact(['prove'], folderWith({ 'Box.vy': '', 'a.act': SPEC('x') }));
  process.env.PATH = PATH;
  assert.is(status, 2);
  assert.match(stderr, /Box.vy needs `vyper` on PATH.*pipx install vyper/);
});

test.run();
