// Faults that other provers shipped, and their kin. Every program here runs on symbolic input.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import {
  Bytes,
  closedWorld,
  Code,
  ConcretePath,
  endTransaction,
  newAccount,
  run,
  STATED,
  Store,
} from '../../src/kernel/evm/index.ts';
import { reported } from '../../src/kernel/proof/index.ts';
import {
  add,
  ADDRESSES,
  and,
  apply,
  eq,
  ge,
  implies,
  indicator,
  ite,
  keccakBytes,
  le,
  lt,
  mod,
  mul,
  ne,
  signed,
  sub,
  unsignedRange,
  variable,
  WORDS,
} from '../../src/kernel/term/index.ts';
import { prove } from '../../src/search/index.ts';
import { assemble, inMemory, INVALID, op, returning, when, wordBytes } from './assembly.ts';
import { calling, CONTRACTS, NOBODY, SENDER } from './reference.ts';

const [x, y] = ['x', 'y'].map((name) => variable(name, WORDS));
const [X, Y] = [op.CALLDATALOAD(0), op.CALLDATALOAD(32)];
const [SELF, OTHER] = CONTRACTS;
const balanceOf = (address) => apply({ name: 'balance', range: WORDS }, [address]);
const slot = (account, key) => apply({ name: `storage${account}`, range: WORDS }, [key]);
const call = (target, value = 0, gas = op.GAS()) => op.CALL(gas, target, value, 0, 64, 0, 0);
const hashOf = (word) => [word, op.MSTORE(0), op.KECCAK256(0, 32)];

function starting(programs, path, { fork = 'osaka', unknownCode, words = [x, y] } = {}) {
  const accounts = programs.map((program, i) =>
    newAccount(CONTRACTS[i], Code.of(assemble(program)), Store.unknown(`storage${i}`)),
  );
  const world = { ...closedWorld(accounts), balances: Store.unknown('balance'), unknownCode };
  return calling(
    fork,
    world,
    { caller: SENDER, value: 0n, data: Bytes.ofWords(words), gas: 'ample' },
    path,
  );
}

/** The verdict on `ensures`, which is told how the call ended. */
function verdictOn(programs, ensures, { requires = true, ...options } = {}) {
  const after = ({ outcome, world }, path) => {
    path.witness();
    const end = {
      succeeds: outcome.status === 'success',
      world,
      path,
      word: (i = 0) => outcome.output.load(BigInt(32 * i), path),
      balance: (address) => world.balances.read(address, path),
      stored: (account, key) => world.accounts[account].storage.read(key, path),
    };
    path.require({ holds: ensures(end), statement: 'the postcondition' });
  };
  const start = (path) => {
    path.assume(requires, STATED);
    return { machine: starting(programs, path, options), after };
  };
  return reported(prove({ start, vacuity: 'no input' })).verdict;
}

const proves = (...claim) => assert.is(verdictOn(...claim), 'proved');
const refutes = (...claim) => assert.is(verdictOn(...claim), 'refuted');

test('dividing by zero gives zero, also where only the solver sees the zero', () => {
  for (const quotient of [
    op.DIV(X, Y),
    op.SDIV(X, Y),
    op.MOD(X, Y),
    op.SMOD(X, Y),
    op.ADDMOD(X, X, Y),
    op.MULMOD(X, X, Y),
  ]) {
    proves([returning(quotient)], ({ word }) => implies(eq(y, 0n), eq(word(), 0n)));
  }
  refutes([returning(op.MOD(X, Y))], ({ word }) => lt(word(), y));
  refutes([returning(op.MOD(X, Y))], ({ word }) => implies(lt(y, 1n), eq(word(), x)));
});

test('SMOD takes the sign of the dividend', () => {
  const remainder = [returning(op.SMOD(X, Y))];
  for (const [a, b, expected] of [
    [-7n, 3n, -1n],
    [7n, -3n, 1n],
    [-7n, -3n, -1n],
  ]) {
    proves(remainder, ({ word }) =>
      implies(and(eq(signed(x), a), eq(signed(y), b)), eq(signed(word()), expected)),
    );
  }
  refutes(remainder, ({ word }) => implies(lt(0n, signed(y)), ge(signed(word()), 0n)));
});

test('BYTE counts from the high end', () => {
  const byte = [returning(op.BYTE(Y, X))];
  proves(byte, ({ word }) =>
    and(implies(eq(y, 31n), eq(word(), mod(x, 256n))), implies(ge(y, 32n), eq(word(), 0n))),
  );
  proves(byte, ({ word }) => implies(eq(y, 0n), le(mul(word(), 2n ** 248n), x)));
  refutes(byte, ({ word }) => implies(eq(y, 0n), eq(word(), mod(x, 256n))));
});

test("paying oneself makes no ether, even through an address that only may be one's own", () => {
  const payee = variable('payee', ADDRESSES);
  const [program, options] = [
    [when(op.CALLDATASIZE(), op.CALL(op.GAS(), X, Y, 0, 0, 0, 0))],
    { words: [payee, y], requires: ge(payee, 0x1000n) },
  ];
  const paid = ite(and(ne(payee, SELF), le(y, balanceOf(SELF))), y, 0n);
  proves(
    program,
    ({ balance }) =>
      and(
        eq(balance(SELF), sub(balanceOf(SELF), paid)),
        eq(balance(payee), add(balanceOf(payee), paid)),
      ),
    options,
  );
  refutes(
    program,
    ({ balance }) => implies(le(y, balanceOf(SELF)), eq(balance(payee), add(balanceOf(payee), y))),
    options,
  );
  proves([op.SELFDESTRUCT(op.ADDRESS())], ({ balance }) => eq(balance(SELF), balanceOf(SELF)));
  proves([op.SELFDESTRUCT(op.ADDRESS())], ({ balance }) => eq(balance(SELF), 0n), {
    fork: 'shanghai',
  });
});

test('a payment or creation that is short of funds fails, and that path is kept', () => {
  for (const sending of [
    call(NOBODY, X),
    op.CALLCODE(op.GAS(), NOBODY, X, 0, 0, 0, 0),
    op.CREATE(X, 0, 0),
  ]) {
    const program = [returning(op.ISZERO(sending))];
    proves(program, ({ word }) => eq(word(), indicator(lt(balanceOf(SELF), x))));
    refutes(program, ({ word }) => eq(word(), 0n));
  }
});

test('a callee that fails leaves no writes, payments or logs', () => {
  for (const failing of [op.REVERT(0, 0), INVALID]) {
    const programs = [
      [op.SSTORE(0, 7), op.CALLDATACOPY(0, 0, 64), call(OTHER, Y)],
      [op.SSTORE(X, 1), op.LOG0(0, 0), call(NOBODY, Y), failing],
    ];
    proves(programs, ({ stored, balance, world }) =>
      and(
        eq(stored(0, 0n), 7n),
        eq(stored(1, x), slot(1, x)),
        eq(balance(SELF), balanceOf(SELF)),
        eq(balance(NOBODY), balanceOf(NOBODY)),
        world.logs === undefined,
      ),
    );
  }
});

test('paths that split inside a callee share neither their rollback nor their caller', () => {
  const caller = [
    op.CALLDATACOPY(0, 0, 64),
    5,
    call(OTHER),
    op.ADD(),
    op.MSTORE(64, op.ADD(op.MLOAD(64), 1)),
    op.SSTORE(0),
    returning(op.MLOAD(64)),
  ];
  const callee = [op.SSTORE(0, 1), when(X, op.SSTORE(1, 2)), when(Y, op.REVERT(0, 0))];
  proves([caller, callee], ({ stored, word }) =>
    and(
      eq(word(), 1n),
      eq(stored(0, 0n), ite(eq(y, 0n), 6n, 5n)),
      eq(stored(1, 0n), ite(eq(y, 0n), 1n, slot(1, 0n))),
      eq(stored(1, 1n), ite(and(eq(y, 0n), ne(x, 0n)), 2n, slot(1, 1n))),
    ),
  );
});

test('a concrete hash is the hash of a symbolic key with that value, whichever comes first', () => {
  for (const [first, second] of [
    [41, X],
    [X, 42],
  ]) {
    const [program, key] = [
      [
        [
          op.SSTORE(hashOf(first), 1),
          op.SSTORE(hashOf(second), 2),
          returning(op.SLOAD(hashOf(first))),
        ],
      ],
      first === 41 ? 41n : 42n,
    ];
    proves(program, ({ word }) => eq(word(), ite(eq(x, key), 2n, 1n)));
    refutes(program, ({ word }) => eq(word(), 1n));
  }
});

test('what is assumed of hashes leaves every real run possible', () => {
  const requires = and(eq(add(x, y), 7n), eq(sub(x, y), 1n));
  const hashes = [
    hashOf(X),
    hashOf(Y),
    hashOf(4),
    hashOf(hashOf(X)),
    hashOf(op.ADD(hashOf(X), 1)),
    op.KECCAK256(0, 31),
    op.KECCAK256(0, op.AND(X, 63)),
  ];
  const chained = [hashes.map((hash, i) => op.SSTORE(hash, i)), returning(op.SLOAD(hashOf(X)))];
  proves([chained], ({ word }) => eq(word(), 2n), { requires });
  refutes([chained], () => false, { requires });
  // Hashes come in either order, and a length that is symbolic can give the same data as one that is not.
  for (const order of [0n, 1n]) {
    assert.is.not(
      verdictOn([returning(op.LT(hashOf(X), hashOf(Y)))], ({ word }) => eq(word(), order), {
        requires: ne(x, y),
      }),
      'proved',
    );
  }
  const twice = [
    [
      op.SSTORE(hashOf(X), 1),
      op.SSTORE(op.KECCAK256(0, op.AND(Y, 63)), 2),
      returning(op.SLOAD(hashOf(X))),
    ],
  ];
  assert.is.not(
    verdictOn(twice, ({ word }) => eq(word(), 1n)),
    'proved',
  );
  refutes([returning(hashOf(X))], ({ word }) => ne(word(), keccakBytes(wordBytes(4))));
});

test('unknown code may fail or change anything, unless the call is static or has only a stipend', () => {
  const [options, isKept] = [{ unknownCode: '' }, ({ stored }) => eq(stored(0, 0n), slot(0, 0n))];
  assert.is(verdictOn([call(NOBODY)], isKept, options), 'unknown');
  proves([op.STATICCALL(op.GAS(), NOBODY, 0, 0, 0, 0)], isKept, options);
  proves([call(NOBODY, X, 0)], isKept, options);
  refutes([returning(call(NOBODY, X, 0))], ({ word }) => eq(word(), 1n), {
    ...options,
    requires: le(x, balanceOf(SELF)),
  });
});

test('ample gas does not lift a cap that the code puts on a call', () => {
  const capped = [
    op.GAS(),
    op.XOR(5000, op.MUL(op.XOR(op.DUP3(), 5000), op.LT(op.DUP2(), 5000))),
    op.SSTORE(1),
    op.POP(),
  ];
  const programs = [[capped, returning(call(OTHER, 0, op.SLOAD(1)))], op.SSTORE(0, 1)];
  proves(programs, ({ word }) => eq(word(), 0n), { requires: eq(slot(1, 0n), 0n) });
  proves([returning(call(OTHER, 0, op.SUB(op.GAS(), 710))), programs[1]], ({ word }) =>
    eq(word(), 1n),
  );
});

test('a run on constants passes ample gas on', () => {
  const machine = starting([call(OTHER), op.SSTORE(0, 1)], new ConcretePath());
  run(machine, Infinity);
  assert.is(machine.world.accounts[1].storage.read(0n, machine.path), 1n);
});

test('code may be built from words that mix opcodes with symbolic data', () => {
  const init = assemble(op.SSTORE(0, 2n ** 159n), op.STOP());
  const address = variable('address', unsignedRange(160));
  const blank = BigInt(
    `0x${Buffer.concat([init, Buffer.alloc(32)])
      .fill(0, 1, 21)
      .toString('hex', 0, 32)}`,
  );
  const program = [op.MSTORE(0, op.OR(blank, op.SHL(88, X))), op.CREATE(0, 0, init.length)];
  proves([program], ({ stored }) => eq(stored(1, 0n), address), { words: [address] });
});

test('a symbolic transaction ends with its marks cleared and its destroyed accounts empty', () => {
  const init = assemble(op.SSTORE(0, 1), op.SELFDESTRUCT(NOBODY));
  const program = [
    op.SSTORE(X, Y),
    op.TSTORE(X, 1),
    op.LOG0(0, 0),
    inMemory(init),
    call(op.CREATE(0, 0, init.length), Y),
  ];
  proves([program, op.STOP()], ({ world, path }) => {
    const {
      accounts: [self, other, created],
      balances,
      nonces,
      warmAccounts,
      logs,
    } = endTransaction(world);
    const cleared = [
      [self.transient, x],
      [self.warmSlots, x],
      [warmAccounts, SELF],
      [created.storage, 0n],
      [balances, created.address],
      [nonces, created.address],
    ];
    const areInPlace =
      self.address === SELF &&
      other.address === OTHER &&
      !created.isNew &&
      !created.isDestroyed &&
      logs === undefined;
    return and(
      areInPlace,
      eq(self.original.read(x, path), y),
      ...cleared.map(([store, key]) => eq(store.read(key, path), 0n)),
    );
  });
});

test.run();
