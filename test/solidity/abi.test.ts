import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { parseJson } from '../../src/base/json.ts';
import { abiTypeName, parseValueType, readAbi } from '../../src/contract/abi.ts';

const read = (items, isLibrary = false) =>
  readAbi(parseJson({ path: 'abi.json', text: JSON.stringify(items) }), isLibrary);

test('value types by name', () => {
  const names = ['uint', 'int48', 'address', 'bool', 'bytes4', 'byte'];
  assert.equal(
    names.map((name) => abiTypeName(parseValueType(name))),
    ['uint256', 'int48', 'address', 'bool', 'bytes4', 'bytes1'],
  );
  for (const name of [
    'uint7',
    'uint0',
    'uint264',
    'uint08',
    'bytes',
    'bytes33',
    'string',
    'uint[]',
  ])
    assert.is(parseValueType(name), undefined, name);
});

test('selectors, topics and the ABI of old compilers', () => {
  const inputs = [{ name: 'to', type: 'address', indexed: true }, { type: 'uint' }];
  const abi = read([
    { name: 'transfer', inputs, constant: false, payable: true },
    { type: 'event', name: 'Transfer', inputs: [inputs[0], ...inputs] },
    { type: 'event', name: 'Note', inputs: [], anonymous: true },
    { type: 'error', name: 'Panic', inputs: [inputs[1]] },
    { type: 'receive' },
  ]);
  assert.equal([abi.functions[0].selector, abi.functions[0].mutability], [0xa9059cbbn, 'payable']);
  assert.equal(
    abi.events.map(({ topic }) => topic),
    [0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3efn, undefined],
  );
  assert.equal(
    [abi.errors[0].selector, abi.hasReceive, abi.hasFallback],
    [0x4e487b71n, true, false],
  );
});

test('tuples, arrays and function types', () => {
  const inputs = [
    {
      type: 'tuple[2][]',
      internalType: 'struct L.S[2][]',
      components: [{ type: 'bytes' }, { type: 'function' }],
    },
  ];
  const [entry] = read([{ name: 'f', inputs }]).functions;
  assert.is(entry.signature, 'f((bytes,function)[2][])');
  assert.is(abiTypeName(entry.inputs[0].type), '(bytes,bytes24)[2][]');
  assert.is(read([{ name: 'f', inputs }], true).functions[0].signature, 'f(L.S[2][])');
});

test('a wrong or endless type is refused', () => {
  assert.throws(
    () => read([{ name: 'f', inputs: [{ type: 'uint257' }] }]),
    /`uint257` is not an ABI type/,
  );
  assert.throws(
    () => read([{ name: 'f', inputs: [{ type: `bool${'[]'.repeat(5000)}` }] }]),
    /nested more than 64/,
  );
});

test.run();
