import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { semanticsOf } from '../../rewrite-rules/evm/index.ts';
import {
  ConcretePath,
  createdAddress,
  InvalidTransaction,
  runTransaction,
} from '../../src/kernel/evm/index.ts';
import { LimitError } from '../../src/kernel/term/index.ts';
import { assemble, op, returning } from './assembly.ts';
import { BLOCK, CONTRACTS, NOBODY, SENDER, worldOf } from './reference.ts';

const FUNDS = 10n ** 18n;
const path = new ConcretePath();

function send(fork, program, changes = {}) {
  const world = worldOf([
    { address: SENDER, balance: FUNDS },
    { address: CONTRACTS[0], code: assemble(program), storage: [[0n, 1n]] },
  ]);
  const transaction = {
    sender: SENDER,
    to: CONTRACTS[0],
    data: new Uint8Array(),
    value: 0n,
    gasLimit: 100_000n,
    maxFee: 20n,
    maxPriorityFee: 2n,
  };
  return runTransaction({ ...transaction, ...changes }, world, BLOCK, semanticsOf(fork));
}

test('data costs 4 and 16 a byte, and from Prague on at least 10 and 40', () => {
  const data = Uint8Array.of(0, 0, 1);
  assert.equal(
    ['cancun', 'prague'].map((fork) => send(fork, [], { data }).gasUsed),
    [21_024n, 21_060n],
  );
  assert.is(send('prague', op.SLOAD(0), { data }).gasUsed, 21_024n + 2103n);
});

test('an access list is paid for and makes its slots warm', () => {
  const accessList = [
    { address: CONTRACTS[0], slots: [0n] },
    { address: NOBODY, slots: [] },
  ];
  assert.is(
    send('berlin', [op.SLOAD(0), op.BALANCE(NOBODY)], { accessList }).gasUsed,
    21_000n + 2n * 2400n + 1900n + 2n * 103n,
  );
});

test('a refund is capped at a half, and from London on at a fifth', () => {
  assert.is(send('istanbul', op.SSTORE(0, 0)).gasUsed, 26_006n / 2n);
  assert.is(send('london', op.SSTORE(0, 0)).gasUsed, 26_006n - 4800n);
  assert.is(send('london', [op.SSTORE(1, 1), op.SSTORE(1, 0)]).gasUsed, 43_212n - 43_212n / 5n);
});

test('the base fee is burnt from London on, and a failed call still pays', () => {
  for (const [fork, price] of [
    ['berlin', 2n],
    ['london', 9n],
  ]) {
    const { world, status } = send(fork, op.REVERT(0, 0), { value: 5n });
    const held = [SENDER, BLOCK.coinbase, CONTRACTS[0]].map((address) =>
      world.balances.read(address, path),
    );
    assert.equal(
      [status, world.nonces.read(SENDER, path), ...held],
      ['revert', 1n, FUNDS - 21_006n * price, 21_006n * 2n, 0n],
    );
  }
});

test('a creation deploys at the address of the nonce, and counts it once', () => {
  const data = assemble(returning(1));
  const [before, { world, gasUsed }] = ['paris', 'shanghai'].map((fork) =>
    send(fork, [], { to: undefined, data }),
  );
  assert.equal(
    [world.accounts[2].address, world.accounts[2].code.size, world.nonces.read(SENDER, path)],
    [createdAddress(SENDER, 0n), 32n, 1n],
  );
  assert.equal([before.gasUsed, gasUsed], [53_000n + 136n + 18n + 6400n, before.gasUsed + 2n]);
});

test('an invalid transaction is refused', () => {
  for (const changes of [
    { gasLimit: 20_999n },
    { maxFee: 6n },
    { maxPriorityFee: 21n },
    { value: FUNDS },
    { to: undefined, data: new Uint8Array(49153), gasLimit: 10n ** 6n },
  ]) {
    assert.throws(
      () => send('cancun', [], changes),
      (error) => error instanceof InvalidTransaction,
    );
  }
});

test('a precompile that would compute for hours is refused', () => {
  const program = [op.MSTORE(0, 0xffffffffn << 224n), op.STATICCALL(op.GAS(), 9, 0, 213, 0, 0)];
  assert.throws(
    () => send('cancun', program, { gasLimit: 10n ** 10n }),
    (error) => error instanceof LimitError,
  );
});

test.run();
