// Storage, transient storage and logs.
import { type Machine, type Opcode, type Operands, unfoldSlot, withAccount, withWarmSlot } from '../../src/kernel/evm/index.ts';
import { add, addAll, and, type Bool, eq, indicator, type Int, isConstant, ite, le, mul, ne, sub } from '../../src/kernel/term/index.ts';
import { always, fails, price } from './row.ts';

/** Concrete runs, which have a constant amount of gas, compare slots by value and must stay fast. */
function explainSlot(key: Int, { frame, path }: Machine): void {
  if (typeof frame!.message.gas !== 'bigint') unfoldSlot(key, frame!.memory, path);
}

function ifColdSlot(machine: Machine, key: Int, item: 'coldSlotRead' | 'coldSlotWrite'): Int {
  return ite(eq(machine.account.warmSlots.read(key, machine.path), 0n), price(machine, item), 0n);
}

function slotValues([key, value]: Operands, { account, path }: Machine): { original: Int; current: Int; value: Int } {
  return { original: account.original.read(key, path), current: account.storage.read(key, path), value };
}

const firstWriteGas = (original: Int, machine: Machine): Int => ite(eq(original, 0n), price(machine, 'slotSet'), price(machine, 'slotReset'));

/** EIP-2200: only the first change of a slot in a transaction is costly. */
function storeGas(operands: Operands, machine: Machine): Int {
  const { original, current, value } = slotValues(operands, machine);
  const isFirstChange = and(ne(value, current), eq(original, current));
  const [again, reset, set] = [price(machine, 'slotAccess'), price(machine, 'slotReset'), price(machine, 'slotSet')];
  return addAll([
    again,
    ite(isFirstChange, reset - again, 0n),
    ite(and(isFirstChange, eq(original, 0n)), set - reset, 0n),
    ifColdSlot(machine, operands[0], 'coldSlotWrite'),
  ]);
}

/** A refund for clearing the slot, taken back if it is filled again, and the first write's price back if it is restored. */
function storeRefund(operands: Operands, machine: Machine): Int {
  const { original, current, value } = slotValues(operands, machine);
  const isCleared = (held: Int): Int => indicator(and(ne(original, 0n), eq(held, 0n)));
  return addAll([
    mul(price(machine, 'slotClearRefund'), sub(isCleared(value), isCleared(current))),
    ite(and(ne(current, original), eq(value, original)), sub(firstWriteGas(original, machine), price(machine, 'slotAccess')), 0n),
  ]);
}

/** A write needs more than the stipend left before its own cost, so that a plain payment cannot re-enter and write. */
function hasOnlyStipend(_: Operands, machine: Machine): Bool {
  const left = machine.frame!.gasLeft;
  return left !== undefined && le(left, price(machine, 'callStipend'));
}

function logging(topics: number): Opcode {
  return {
    code: 0xa0 + topics, name: `LOG${topics}`, gas: 'log', takes: 2 + topics,
    changesState: () => true,
    touches: ([offset, length]) => [[offset, length]],
    extraGas: ([, length], machine) => add(BigInt(topics) * price(machine, 'logTopic'), mul(price(machine, 'logByte'), length)),
    rules: always(`LOG${topics}`, ([offset, length, ...rest], { world, frame, path }) => {
      const log = { address: frame!.message.address, topics: rest, data: frame!.memory.read(offset, length, path) };
      return { world: { ...world, logs: { last: log, earlier: world.logs } } };
    }),
  };
}

export const storageOpcodes: readonly Opcode[] = [
  {
    code: 0x54, name: 'SLOAD', gas: 'slotAccess', takes: 1,
    extraGas: ([key], machine) => ifColdSlot(machine, key, 'coldSlotRead'),
    rules: always('SLOAD', ([key], machine) => {
      const { world, frame, account, path } = machine;
      explainSlot(key, machine);
      return { gives: account.storage.read(key, path), world: withWarmSlot(world, frame!.account, key) };
    }),
  },
  {
    code: 0x55, name: 'SSTORE', gas: 'zero', takes: 2,
    changesState: () => true,
    extraGas: storeGas,
    rules: [
      { name: 'SSTORE.only-stipend', when: hasOnlyStipend, effect: fails('out of gas') },
      {
        name: 'SSTORE',
        effect: (operands, machine) => {
          const { world, frame, account, path } = machine;
          const [key, value] = operands;
          explainSlot(key, machine);
          const storage = account.storage.write(key, isConstant(value) ? value : path.unwrapped(value), path);
          // Refunds are paid when a transaction ends, and only concrete runs get that far.
          const refund = typeof frame!.message.gas === 'bigint' ? add(world.refund, storeRefund(operands, machine)) : world.refund;
          return { world: withAccount({ ...world, refund }, frame!.account, { storage, warmSlots: account.warmSlots.set(key, 1n) }) };
        },
      },
    ],
  },
  {
    code: 0x5c, name: 'TLOAD', since: 'cancun', gas: 'transient', takes: 1,
    rules: always('TLOAD', ([key], { account, path }) => ({ gives: account.transient.read(key, path) })),
  },
  {
    code: 0x5d, name: 'TSTORE', since: 'cancun', gas: 'transient', takes: 2,
    changesState: () => true,
    rules: always('TSTORE', ([key, value], { world, frame, account, path }) => ({
      world: withAccount(world, frame!.account, { transient: account.transient.write(key, value, path) }),
    })),
  },
  ...[0, 1, 2, 3, 4].map(logging),
];
