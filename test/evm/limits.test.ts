// The edges that the conformance vectors leave out. Each case states its result, and @ethereumjs/evm must agree in all else.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { assemble, inMemory, op, raw, returning, wordBytes } from './assembly.ts';
import { assertSame, CONTRACTS, DELEGATORS, onReference, onTables, SENDER } from './reference.ts';

const MAX = 2n ** 256n - 1n;
const HUGE = [
  2n ** 31n,
  2n ** 32n,
  2n ** 53n,
  2n ** 64n - 1n,
  2n ** 64n,
  2n ** 255n,
  MAX - 31n,
  MAX,
];

async function expect(reason, program, { fork = 'osaka', gas = 1_000_000n, others = [] } = {}) {
  const accounts = [{ address: CONTRACTS[0], code: assemble(program), nonce: 1n }, ...others];
  const scenario = { fork, accounts, caller: SENDER, data: wordBytes(MAX), value: 0n, gas };
  const actual = onTables(scenario);
  assertSame(actual, await onReference(scenario), () =>
    accounts[0].code.toString('hex').slice(-200),
  );
  assert.is(actual.reason, reason);
  return actual;
}

const items = (count) => Array.from({ length: count }, () => 1);

test('the stack holds 1024 items, whatever pushes the last', async () => {
  for (const push of [
    7,
    op.PUSH0(),
    op.DUP1(),
    op.DUP16(),
    op.GAS(),
    op.CALLER(),
    op.MSIZE(),
    op.PC(),
  ]) {
    await expect('success', [items(1023), push]);
    await expect('stack overflow', [items(1024), push]);
  }
  await expect('success', [items(1024), op.SWAP16(), op.ISZERO(), op.SLOAD(), op.ADD(), op.DUP1()]);
});

test('an opcode needs all of its operands', async () => {
  for (const [name, needs] of Object.entries({
    POP: 1,
    DUP1: 1,
    DUP16: 16,
    SWAP1: 2,
    SWAP16: 17,
    ADD: 2,
    MULMOD: 3,
    MSTORE: 2,
    LOG4: 6,
    CALL: 7,
    CREATE2: 4,
  })) {
    await expect('stack underflow', [items(needs - 1), op[name]()]);
    await expect('success', [items(needs), op[name]()]);
  }
});

test('calls nest 1024 deep', async () => {
  const { state } = await expect(
    'success',
    [op.SSTORE(0, op.ADD(op.SLOAD(0), 1)), op.DELEGATECALL(op.GAS(), op.ADDRESS(), 0, 0, 0, 0)],
    { gas: 10n ** 13n },
  );
  assert.is(state['storage c0de00 0'], 1025n);
});

const ACCESSES = [
  (at, length) => op.KECCAK256(at, length),
  (at, length) => op.LOG0(at, length),
  (at, length) => op.RETURN(at, length),
  (at, length) => op.CALLDATACOPY(at, 0, length),
  (at, length) => op.CODECOPY(at, 0, length),
  (at, length) => op.EXTCODECOPY(0, at, 0, length),
  (at, length) => op.MCOPY(at, 0, length),
  (at, length) => op.MCOPY(0, at, length),
  (at, length) => op.CREATE(0, at, length),
  (at, length) => op.CALL(0, 0, 0, at, length, 0, 0),
  (at, length) => op.STATICCALL(0, 4, 0, 0, at, length),
];

test('no gas pays for a huge offset or length, but an access of no bytes is free anywhere', async () => {
  for (const huge of HUGE) {
    for (const program of [
      op.MLOAD(huge),
      op.MSTORE(huge, 1),
      op.MSTORE8(huge, 1),
      op.REVERT(huge, 1),
    ])
      await expect('out of gas', program);
    for (const access of ACCESSES) {
      await expect('out of gas', access(huge, 1));
      await expect('out of gas', access(1, huge));
      await expect('success', [access(huge, 0), returning(op.MSIZE())]);
    }
  }
});

test('calldata and code go on with zeros, and return data does not', async () => {
  for (const from of [64n * 64n, ...HUGE]) {
    const copies = [
      op.CALLDATACOPY(0, from, 32),
      op.CODECOPY(0, from, 32),
      op.EXTCODECOPY(op.ADDRESS(), 0, from, 32),
      op.MSTORE(0, op.CALLDATALOAD(from)),
    ];
    for (const copy of copies)
      assert.is(
        (await expect('success', [op.MSTORE(0, MAX), copy, op.RETURN(0, 32)])).output,
        '00'.repeat(32),
      );
  }
  const echo = op.STATICCALL(op.GAS(), 4, 0, 32, 0, 0);
  for (const [from, length] of [
    [0, 32],
    [32, 0],
  ])
    await expect('success', [echo, op.RETURNDATACOPY(0, from, length)]);
  for (const [from, length] of [
    [0, 33],
    [33, 0],
    [MAX, 1],
    [MAX, 2],
  ])
    await expect('read past the return data', [echo, op.RETURNDATACOPY(0, from, length)]);
});

test('a jump must land on a JUMPDEST that is not data', async () => {
  await expect('success', [op.JUMP(3), op.JUMPDEST()]);
  await expect('bad jump', [op.JUMP(4), 0x5b]);
  for (const huge of [...HUGE, 2n ** 32n + 7n])
    await expect('bad jump', [op.JUMP(huge), op.JUMPDEST()]);
  await expect('success', [op.JUMPI(MAX, 0), raw(0x7f, 1)]);
});

test('each opcode is invalid before its fork', async () => {
  const arrivals = [
    ['BASEFEE', 'berlin', 'london'],
    ['PUSH0', 'paris', 'shanghai'],
    ['CLZ', 'prague', 'osaka'],
  ];
  for (const [name, before, since] of [
    ...arrivals,
    ...['TLOAD', 'TSTORE', 'MCOPY', 'BLOBHASH', 'BLOBBASEFEE'].map((added) => [
      added,
      'shanghai',
      'cancun',
    ]),
  ]) {
    await expect('invalid opcode', [items(3), op[name]()], { fork: before });
    await expect('success', [items(3), op[name]()], { fork: since });
  }
});

test('code and creation code have their size limits', async () => {
  const deploying = (size) =>
    ((init) => [inMemory(init), returning(op.ISZERO(op.CREATE(0, 0, init.length)))])(
      assemble(op.RETURN(0, size)),
    );
  for (const [size, fails] of [
    [24576, 0n],
    [24577, 1n],
  ])
    assert.is(
      BigInt(`0x${(await expect('success', deploying(size), { gas: 10n ** 7n })).output}`),
      fails,
    );
  await expect('success', op.CREATE(0, 0, 49152));
  await expect('out of gas', op.CREATE(0, 0, 49153));
  await expect('success', op.CREATE(0, 0, 49153), { fork: 'paris' });
});

test('a designator runs its target from Prague on, one step only', async () => {
  const pointingTo = (address, target) => ({
    address,
    nonce: 1n,
    code: Buffer.concat([Buffer.of(0xef, 1, 0), wordBytes(target, 20)]),
  });
  const others = [
    pointingTo(DELEGATORS[0], CONTRACTS[1]),
    pointingTo(DELEGATORS[1], DELEGATORS[0]),
    { address: CONTRACTS[1], code: assemble(op.SSTORE(0, 5)) },
  ];
  const program = DELEGATORS.map((address) => op.CALL(100_000, address, 0, 0, 0, 0, 0));
  const stored = async (fork) =>
    Object.keys((await expect('success', program, { fork, others })).state).filter((key) =>
      key.startsWith('storage'),
    );
  assert.equal([await stored('cancun'), await stored('prague')], [[], ['storage de1e00 0']]);
});

test.run();
