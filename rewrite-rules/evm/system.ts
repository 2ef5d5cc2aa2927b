// The opcodes that send messages. What becomes of a message is in messages.ts.
import {
  type Allowance, Bytes, type Call, codeAt, createdAddress, type Effect, isEmptyAccount, type Machine, type Message, type Opcode, type Operands,
  saltedAddress, STANDING, toAddress, transfer, warmed, withAccount, type World,
} from '../../src/kernel/evm/index.ts';
import { add, addAll, and, type Bool, div, ge, gt, type Int, isConstant, ite, min, ne, sub } from '../../src/kernel/term/index.ts';
import { withMostGas } from './control.ts';
import { always, fails, ifColdAccount, perWord, price } from './row.ts';

/** A call that asks for this much, where gas is ample, gets as much as it needs. */
const AMPLE_GAS = 1n << 40n;

/** What a frame passes on of the gas that it has left: all but a 64th (EIP-150), or less if it asks for less. */
function forwarded(machine: Machine, left: Int | undefined, requested?: Int): Allowance {
  if (left === undefined) {
    const isAmple = requested === undefined || machine.path.decide(ge(withMostGas(requested), AMPLE_GAS));
    return isAmple ? machine.frame!.message.gas : requested;
  }
  const most = sub(left, div(left, 64n));
  return machine.path.simplify(requested === undefined ? most : min(requested, most));
}

function newAccountGas(machine: Machine, payee: Int, amount: Int): Int {
  return amount === 0n ? 0n : ite(and(ne(amount, 0n), isEmptyAccount(machine.world, payee, machine.path)), price(machine, 'newAccount'), 0n);
}

/** The account whose code a call to `target` runs in its place (EIP-7702). */
export function delegateOf(target: Int, { semantics, world, path }: Machine): Int | undefined {
  return semantics.fork.followsDelegations ? codeAt(world, target, path)?.delegate : undefined;
}

function accessGas(machine: Machine, target: Int): Int {
  const delegate = delegateOf(target, machine);
  if (delegate === undefined) return ifColdAccount(machine, target);
  return addAll([ifColdAccount(machine, target), price(machine, 'accountAccess'), delegate === target ? 0n : ifColdAccount(machine, delegate)]);
}

type CallContext = Pick<Call, 'caller' | 'address' | 'value' | 'paysValue'> & Partial<Pick<Call, 'isStatic'>>;

type Pays = 'to the target' | 'to itself' | 'nothing';

function calling(code: number, name: string, pays: Pays, context: (own: Message, target: Int, value: Int) => CallContext): Opcode {
  const takesValue = pays !== 'nothing';
  const parse = (operands: Operands): Operands => (takesValue ? operands : operands.toSpliced(2, 0, 0n));
  return {
    code, name, gas: 'accountAccess', takes: takesValue ? 7 : 6, readsGas: true,
    changesState: (operands) => pays === 'to the target' && ne(operands[2], 0n),
    touches: (operands) => {
      const [, , , inOffset, inLength, outOffset, outLength] = parse(operands);
      return [[inOffset, inLength], [outOffset, outLength]];
    },
    extraGas: (operands, machine) => {
      const [, word, value] = parse(operands);
      const target = machine.path.simplify(toAddress(word));
      const newAccount = pays === 'to the target' ? newAccountGas(machine, target, value) : 0n;
      return addAll([accessGas(machine, target), ite(ne(value, 0n), price(machine, 'callValue'), 0n), newAccount]);
    },
    rules: always(name, (operands, machine) => {
      const { frame, path } = machine;
      const [requested, word, value, inOffset, inLength, outOffset, outLength, left] = parse(operands);
      const target = path.simplify(toAddress(word));
      const own = frame!.message;
      const stipend = path.simplify(ite(ne(value, 0n), price(machine, 'callStipend'), 0n));
      const gas = forwarded(machine, left, requested);
      const next: Call = {
        kind: 'call', codeAddress: target, data: frame!.memory.read(inOffset, inLength, path), returnArea: [outOffset, outLength],
        gas: typeof gas === 'string' ? gas : path.simplify(add(gas, stipend)), stipend, depth: add(own.depth, 1n), isStatic: own.isStatic,
        ...context(own, target, value),
      };
      return { world: warmed(warmed(machine.world, target), delegateOf(target, machine) ?? target), next };
    }),
  };
}

export const isPastPrecompiles = (address: Int): Bool => gt(address, 0xffffn);

function creating(code: number, name: string, isSalted: boolean): Opcode {
  const send = (operands: Operands, machine: Machine): Effect => {
    const { frame, world, path } = machine;
    const [value, offset, length, salt] = operands;
    const { address: creator, depth } = frame!.message;
    const initCode = frame!.memory.read(offset, length, path);
    const address = isSalted ? saltedAddress(creator, salt, initCode.hash(path), path) : createdAddress(creator, world.nonces.read(creator, path));
    if (!isConstant(path.simplify(address))) path.assume(isPastPrecompiles(address), STANDING.newAddress);
    return {
      next: {
        kind: 'create', caller: creator, address: path.simplify(address), value, paysValue: true, initCode, isStatic: false,
        gas: forwarded(machine, operands[isSalted ? 4 : 3]), stipend: 0n, depth: add(depth, 1n),
      },
    };
  };
  return {
    code, name, gas: 'create', takes: isSalted ? 4 : 3, readsGas: true,
    changesState: () => true,
    touches: ([, offset, length]) => [[offset, length]],
    extraGas: ([, , length], machine) => add(perWord(machine, 'initCodeWord', length), isSalted ? perWord(machine, 'keccakWord', length) : 0n),
    rules: [
      {
        name: `${name}.init-code-too-long`,
        when: ([, , length], { semantics: { fork } }) => fork.maxInitCodeSize !== undefined && gt(length, fork.maxInitCodeSize),
        effect: fails('out of gas'),
      },
      { name, effect: send },
    ],
  };
}

const ownBalance = ({ world, account, path }: Machine): Int => world.balances.read(account.address, path);

function paidOut([word]: Operands, machine: Machine): World {
  const heir = machine.path.simplify(toAddress(word));
  return transfer(warmed(machine.world, heir), machine.account.address, heir, ownBalance(machine), machine.path);
}

/** Ether that the account leaves to itself is burnt. */
function destroyed(operands: Operands, machine: Machine): World {
  const { account, frame, path } = machine;
  const world = paidOut(operands, machine);
  const refund = add(world.refund, account.isDestroyed ? 0n : price(machine, 'selfDestructRefund'));
  return withAccount({ ...world, refund, balances: world.balances.write(account.address, 0n, path) }, frame!.account, { isDestroyed: true });
}

const SUCCESS = { kind: 'halt', status: 'success', output: Bytes.empty } as const;

export const systemOpcodes: readonly Opcode[] = [
  creating(0xf0, 'CREATE', false),
  calling(0xf1, 'CALL', 'to the target', (own, target, value) => ({ caller: own.address, address: target, value, paysValue: true })),
  calling(0xf2, 'CALLCODE', 'to itself', (own, _, value) => ({ caller: own.address, address: own.address, value, paysValue: true })),
  calling(0xf4, 'DELEGATECALL', 'nothing', (own) => ({ caller: own.caller, address: own.address, value: own.value, paysValue: false })),
  creating(0xf5, 'CREATE2', true),
  calling(0xfa, 'STATICCALL', 'nothing', (own, target) => ({ caller: own.address, address: target, value: 0n, paysValue: false, isStatic: true })),
  {
    code: 0xff, name: 'SELFDESTRUCT', gas: 'selfDestruct', takes: 1,
    changesState: () => true,
    extraGas: ([word], machine) =>
      add(ifColdAccount(machine, toAddress(word), 'coldBeneficiary'), newAccountGas(machine, toAddress(word), ownBalance(machine))),
    rules: [
      {
        name: 'SELFDESTRUCT.pays-only',
        when: (_, { semantics, account }) => semantics.fork.destroysOnlyNewAccounts === true && !account.isNew,
        effect: (operands, machine) => ({ world: paidOut(operands, machine), next: SUCCESS }),
      },
      { name: 'SELFDESTRUCT', effect: (operands, machine) => ({ world: destroyed(operands, machine), next: SUCCESS }) },
    ],
  },
];
