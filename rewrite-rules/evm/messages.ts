// The life of a message: it is sent, runs in a frame, halts, and returns to its sender.
import { attempted, Bytes, type Call, canPay, Code, codeAt, codeSizeAt, type Creation, type Effect, exhausted, type Extension, findAccount, Frame, type Halt, type Machine, newAccount, NONCES, putAccount, type Return, returning, type Status, type TaskRules, transfer, type Transition, withAccount, type World } from '../../src/kernel/evm/index.ts';
import { add, type Bool, eq, ge, gt, type Int, lt, mul, ne, not, or, sub } from '../../src/kernel/term/index.ts';
import { precompileRule, somePrecompileRule } from './precompiles.ts';
import { paid, price } from './row.ts';
import { delegateOf } from './system.ts';
import { unknownCodeRules } from './unknown-code.ts';

const MAX_DEPTH = 1024n;

function refusals<M extends Call | Creation>(kind: M['kind']): Transition<M>[] {
  const refuse = (message: M): Effect => ({ next: returning(message, 'refused') });
  return [
    { name: `${kind}.too-deep`, when: ({ depth }) => gt(depth, MAX_DEPTH), effect: refuse },
    {
      name: `${kind}.short-of-funds`,
      when: ({ caller, value, paysValue }, { world, path }) => paysValue && not(canPay(world, caller, value, path)),
      effect: refuse,
    },
  ];
}

/** Starts a frame in `world`; a failure goes back to `checkpoint`. */
export function entering(message: Call | Creation, code: Code, world: World, checkpoint: World, machine: Machine): Effect {
  const { path, frame, semantics } = machine;
  if (typeof message.gas === 'object') message = { ...message, gas: path.simplify<Int>(message.gas) };
  if (findAccount(world, message.address, path) < 0) world = putAccount(world, newAccount(message.address), path);
  return { world, frame: new Frame(message, code, findAccount(world, message.address, path), checkpoint, frame, semantics.stopsIn?.(code, semantics.tables)) };
}

const codeOwner = ({ codeAddress }: Call, machine: Machine): Int => delegateOf(codeAddress, machine) ?? codeAddress;
const codeToRun = (call: Call, machine: Machine): Code | undefined => codeAt(machine.world, codeOwner(call, machine), machine.path);

const callRules: Transition<Call>[] = [
  ...refusals<Call>('call'),
  precompileRule,
  {
    name: 'call.enter',
    when: (call, machine) => codeToRun(call, machine)?.isEmpty === false,
    effect: (call, machine) => entering(call, codeToRun(call, machine)!, paid(call, machine), machine.world, machine),
  },
  somePrecompileRule,
  {
    name: 'call.no-code',
    when: (call, machine) => eq(codeSizeAt(machine.world, codeOwner(call, machine), machine.path), 0n),
    effect: (call, machine) => ({ world: paid(call, machine), next: returning(call, 'success') }),
  },
  { name: 'call.unknown-code', effect: (call) => ({ next: { kind: 'unknownCall', call } }) },
];

/** EIP-7610 counts storage too. */
function isOccupied({ address }: Creation, { world, path }: Machine): Bool {
  const storage = world.accounts[findAccount(world, address, path)]?.storage;
  const stored = storage?.writtenKeys().map((key) => ne(storage.read(key, path), 0n)) ?? [];
  return or(ne(codeSizeAt(world, address, path), 0n), ne(world.nonces.read(address, path), 0n), ...stored);
}

/** Runs creation code in a new account, on top of `checkpoint`. */
function constructing(creation: Creation, checkpoint: World, machine: Machine): Effect {
  const { caller, address, value, paysValue, initCode } = creation;
  const { path } = machine;
  const warmSlots = checkpoint.accounts[findAccount(checkpoint, address, path)]?.warmSlots;
  let world = putAccount(checkpoint, { ...newAccount(address), ...(warmSlots && { warmSlots }), isNew: true }, path);
  world = { ...world, nonces: world.nonces.set(address, 1n) };
  return entering(creation, Code.from(initCode, path), paysValue ? transfer(world, caller, address, value, path) : world, checkpoint, machine);
}

/** The outermost creation starts at the address that it is given, whatever its sender's nonce. */
export const creationInPlace: Extension = {
  create: [{ name: 'create.outermost', when: (_, { frame }) => !frame, effect: (creation, machine) => constructing(creation, machine.world, machine) }],
};

const createRules: Transition<Creation>[] = [
  ...refusals<Creation>('create'),
  {
    name: 'create.last-nonce',
    when: ({ caller }, { world, path }) => ge(world.nonces.read(caller, path), NONCES.hi as bigint),
    effect: (creation) => ({ next: returning(creation, 'refused') }),
  },
  {
    name: 'create.collision',
    when: isOccupied,
    effect: (creation, machine) => ({ world: attempted(creation, machine), ...exhausted(creation, 'address collision', machine) }),
  },
  { name: 'create.enter', effect: (creation, machine) => constructing(creation, attempted(creation, machine), machine) },
];

const isCreated = ({ status }: Halt, { frame }: Machine): boolean => status === 'success' && frame!.message.kind === 'create';
const depositGas = (halt: Halt, machine: Machine): Int => (isCreated(halt, machine) ? mul(price(machine, 'codeByte'), halt.output.length) : 0n);

function aborting(status: Status, machine: Machine): Effect {
  return { world: machine.frame!.checkpoint, frame: null, ...exhausted(machine.frame!.message, status, machine) };
}

function leaving(halt: Halt, world: World, machine: Machine): Effect {
  const { message, gasSpent } = machine.frame!;
  return { world, frame: null, next: returning(message, halt.status, halt.output, add(gasSpent, depositGas(halt, machine))) };
}

function isInvalidCode({ output }: Halt, { semantics: { fork }, path }: Machine): Bool {
  const startsWithEf = fork.rejectsCodeStartingEf === true && eq(output.slice(0n, 1n, path).words(path)![0], 0xefn);
  return or(gt(output.length, fork.maxCodeSize), startsWithEf);
}

const haltRules: Transition<Halt>[] = [
  {
    name: 'halt.exception',
    when: ({ status }) => status !== 'success' && status !== 'revert',
    effect: ({ status }, machine) => aborting(status, machine),
  },
  {
    name: 'halt.out-of-gas',
    when: (halt, machine) => machine.frame!.gasLeft !== undefined && lt(machine.frame!.gasLeft, depositGas(halt, machine)),
    effect: (_, machine) => aborting('out of gas', machine),
  },
  { name: 'halt.revert', when: ({ status }) => status === 'revert', effect: (halt, machine) => leaving(halt, machine.frame!.checkpoint, machine) },
  {
    name: 'halt.invalid-code',
    when: (halt, machine) => isCreated(halt, machine) && isInvalidCode(halt, machine),
    effect: (_, machine) => aborting('invalid code', machine),
  },
  {
    name: 'halt.deploy',
    when: isCreated,
    effect: (halt, machine) => leaving(halt, withAccount(machine.world, machine.frame!.account, { code: Code.from(halt.output, machine.path) }), machine),
  },
  { name: 'halt.success', effect: (halt, machine) => leaving(halt, machine.world, machine) },
];

const returnRules: Transition<Return>[] = [
  { name: 'return.outermost', when: (_, { frame }) => !frame, effect: (outcome) => ({ outcome }) },
  {
    name: 'return.from-create',
    when: ({ message }) => message.kind === 'create',
    effect: ({ message, status, output, gasUsed }) => ({
      gives: status === 'success' ? message.address : 0n,
      returnData: status === 'revert' ? output : Bytes.empty,
      spends: gasUsed,
    }),
  },
  {
    name: 'return.from-call',
    effect: ({ message, status, output, gasUsed }, { path }) => {
      const [offset, room] = (message as Call).returnArea;
      return {
        gives: status === 'success' ? 1n : 0n,
        returnData: output,
        // Solidity asks next whether enough came back, so splitting on that here costs no path.
        writes: [offset, path.decide(lt(output.length, room)) ? output : output.slice(0n, room, path)],
        spends: sub(gasUsed, message.stipend),
      };
    },
  },
];

export const taskRules: TaskRules = {
  call: callRules,
  unknownCall: unknownCodeRules,
  create: createRules,
  halt: haltRules,
  return: returnRules,
  arrive: [{ name: 'arrive.go-on', effect: () => ({}) }],
};
