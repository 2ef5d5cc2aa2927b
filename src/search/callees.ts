// A proof lets unknown code do anything. A counterexample needs code that does one particular
// thing, and this finds it.
import { paid } from '../../rewrite-rules/evm/row.ts';
import { answering } from '../../rewrite-rules/evm/unknown-code.ts';
import {
  Bytes,
  type Call,
  canPay,
  type Effect,
  type Extension,
  type Machine,
  mayRun,
  NARROWING,
  READS_BALANCE,
  type Return,
  transfer,
  unknownAnswer,
  type UnknownCall,
  withAccount,
} from '../kernel/evm/index.ts';
import type { Callee } from '../kernel/proof/callee-code.ts';
import type { SymbolicPath } from '../kernel/proof/symbolic-path.ts';
import {
  add,
  and,
  type Bool,
  flag,
  isConstant,
  not,
  unsignedRange,
  variable,
  WORDS,
} from '../kernel/term/index.ts';

/** The words of arguments that a call back is given. */
const ARGUMENT_WORDS = 8;
const HAS_CALLED_BACK = 'a callee has called back';

const choice = (what: string, machine: Machine): Bool => flag(`#${what}${machine.openValues}`);
const isAmple = ({ gas }: Call): boolean =>
  typeof gas === 'string' || !isConstant(gas) || gas > 100_000n;

function record(call: Call, machine: Machine, deeds: Partial<Callee>): Callee {
  const path = machine.path as SymbolicPath;
  const callee = {
    address: call.codeAddress,
    input: call.data,
    succeeds: true,
    output: unknownAnswer(String(machine.openValues)).output,
    ...deeds,
  };
  path.update({ callees: path.state.callees.set(machine.openValues.count, callee) });
  return callee;
}

/** For each call back, the call that the callee answers once it is over. */
const interrupted = new WeakMap<object, { call: Call; output: Bytes }>();

function callingBack(call: Call, machine: Machine): Effect {
  const { world, path, openValues } = machine;
  const others = world.accounts.filter(
    ({ code, address }) => !code.isEmpty && address !== machine.account.address,
  );
  const { address } =
    others.find((_, i) => path.decide(choice(`callsBackTo${i}.`, machine))) ?? machine.account;
  const words = Array.from({ length: ARGUMENT_WORDS }, (_, i) =>
    variable(`#callBack${openValues}.${i}`, WORDS),
  );
  const data = Bytes.concat(
    Bytes.ofInt(variable(`#callBack${openValues}`, unsignedRange(32)), 4),
    Bytes.ofWords(words),
  );
  const back: Call = {
    ...call,
    caller: call.address,
    address,
    codeAddress: address,
    data,
    value: 0n,
    paysValue: false,
    stipend: 0n,
    depth: add(call.depth, 1n),
  };
  interrupted.set(back, {
    call,
    output: record(call, machine, { callsBack: { address, data } }).output,
  });
  return {
    world: paid(call, machine),
    next: back,
    notes: machine.notes.set(HAS_CALLED_BACK, true),
    opensValue: true,
  };
}

function overwriting(call: Call, machine: Machine): Effect {
  const [key, value] = ['key', 'value'].map((part) =>
    variable(`#stored${machine.openValues}.${part}`, WORDS),
  );
  const world = withAccount(paid(call, machine), machine.frame!.account, {
    storage: machine.account.storage.write(key, value, machine.path),
  });
  return answering(
    call,
    true,
    record(call, machine, { stores: [key, value] }).output,
    world,
    machine,
  );
}

function forcing(call: Call, machine: Machine): Effect {
  const { path, account, openValues } = machine;
  const amount = variable(`#forced${openValues}`, WORDS);
  const before = paid(call, machine);
  path.assume(canPay(before, call.address, amount, path), NARROWING);
  const world = transfer(before, call.address, account.address, amount, path);
  return answering(
    call,
    true,
    record(call, machine, { forces: [account.address, amount] }).output,
    world,
    machine,
  );
}

function logging(call: Call, machine: Machine): Effect {
  const world = paid(call, machine);
  const logs = {
    last: { address: call.address, topics: [], data: Bytes.empty },
    earlier: world.logs,
  };
  return answering(
    call,
    true,
    record(call, machine, { logs: true }).output,
    { ...world, logs },
    machine,
  );
}

const may =
  (what: string) =>
  ({ call }: UnknownCall, machine: Machine): Bool =>
    and(not(call.isStatic), choice(what, machine));

/**
 * Callees that fail, answer, log, force ether on the caller, overwrite the caller's storage where
 * they can, or call back once.
 */
export const particularCallees: Extension = {
  unknownCall: [
    {
      name: 'callee.calls-back',
      when: (task, machine) =>
        isAmple(task.call) &&
        !machine.notes.has(HAS_CALLED_BACK) &&
        may('callsBack')(task, machine),
      effect: ({ call }, machine) => callingBack(call, machine),
    },
    {
      name: 'callee.overwrites',
      when: (task, machine) =>
        task.call.address !== task.call.codeAddress && may('stores')(task, machine),
      effect: ({ call }, machine) => overwriting(call, machine),
    },
    {
      name: 'callee.forces-ether',
      when: (task, machine) =>
        isAmple(task.call) &&
        mayRun(machine.frame!.code.opcodes, READS_BALANCE) &&
        may('forces')(task, machine),
      effect: ({ call }, machine) => forcing(call, machine),
    },
    {
      name: 'callee.logs',
      when: may('logs'),
      effect: ({ call }, machine) => logging(call, machine),
    },
    {
      name: 'callee.answers',
      effect: ({ call }, machine) => {
        const succeeds = machine.path.decide(unknownAnswer(String(machine.openValues)).succeeds);
        return answering(
          call,
          succeeds,
          record(call, machine, { succeeds }).output,
          succeeds ? paid(call, machine) : machine.world,
          machine,
        );
      },
    },
  ],
  return: [
    {
      name: 'callee.resumes',
      when: ({ message }: Return) => interrupted.has(message),
      effect: ({ message, status }, machine) => {
        // A call back that fails changes nothing, so it is no different from none.
        machine.path.assume(status === 'success', NARROWING);
        const { call, output } = interrupted.get(message)!;
        return answering(call, true, output, machine.world, machine);
      },
    },
  ],
};

const calleesWithout = (...names: string[]): Extension => ({
  ...particularCallees,
  unknownCall: particularCallees.unknownCall!.filter(({ name }) => !names.includes(name)),
});

/** For claims that do not speak of logs. */
export const PLAIN_CALLEES = calleesWithout(
  'callee.logs',
  'callee.calls-back',
  'callee.forces-ether',
);
export const CALLING_BACK = calleesWithout('callee.logs');
