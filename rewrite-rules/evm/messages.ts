// The life of a message: it is sent, runs in a frame, halts, and returns to its sender.
import { asked, attempted, Bytes, type Call, canPay, Code, codeAt, codeSizeAt, type Creation, type Effect, exhausted, type Extension, findAccount, Frame, type Halt, isSameAddress, type Machine, newAccount, NONCES, putAccount, type Return, returning, STANDING, type Status, type TaskRules, transfer, type Transition, withAccount, type World } from '../../src/kernel/evm/index.ts';
import { add, type Bool, eq, ge, gt, implies, type Int, isConstant, lt, mul, ne, not, or, sub } from '../../src/kernel/term/index.ts';
import { precompileRule, somePrecompileRule } from './precompiles.ts';
import { paid, price } from './row.ts';
import { delegateOf } from './system.ts';
import { unknownCodeRules } from './unknown-code.ts';

const MAX_DEPTH = 1024n;
export const NO_SIZE_LIMIT = asked('code size', 'The chain takes code that is longer than Ethereum allows.');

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

/** A new address is not its creator's, and is another that is in use only if both were made alike. */
function setApart({ address, caller }: Creation, { world, path }: Machine): void {
  const others = new Set([...world.accounts.map((account) => account.address), ...world.nonces.writtenKeys()]);
  for (const other of others) {
    const isSame = isConstant(address) && isConstant(other) ? undefined : isSameAddress(address, other);
    if (isSame !== undefined) path.assume(implies(eq(address, other), isSame), STANDING.newAddress);
  }
  if (!isConstant(address)) path.assume(ne(address, caller), STANDING.newAddress);
}

/** EIP-7610 counts storage too. */
function isOccupied(creation: Creation, machine: Machine): Bool {
  const [{ address }, { world, path }] = [creation, machine];
  setApart(creation, machine);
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

/** The code under proof, such as a harness built without the optimiser, may be longer than the fork allows. */
function isOversize(halt: Halt, machine: Machine): boolean {
  if (!isCreated(halt, machine) || machine.frame!.parent) return false;
  const length = machine.path.simplify(halt.output.length);
  return isConstant(length) && length > machine.semantics.fork.maxCodeSize;
}

function deployingOversize(halt: Halt, machine: Machine): Effect {
  machine.path.relyOn(NO_SIZE_LIMIT);
  return machine.path.decide(startsWithEf(halt, machine)) ? aborting('invalid code', machine) : deploying(halt, machine);
}

/** The outermost creation starts at the address that it is given, whatever its sender's nonce and the size of its code. */
export const creationInPlace: Extension = {
  create: [{ name: 'create.outermost', when: (_, { frame }) => !frame, effect: (creation, machine) => constructing(creation, machine.world, machine) }],
  halt: [{ name: 'halt.deploy-oversize', when: isOversize, effect: deployingOversize }],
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

const startsWithEf = ({ output }: Halt, { semantics: { fork }, path }: Machine): Bool =>
  fork.rejectsCodeStartingEf === true && eq(output.slice(0n, 1n, path).words(path)![0], 0xefn);

const isInvalidCode = (halt: Halt, machine: Machine): Bool => or(gt(halt.output.length, machine.semantics.fork.maxCodeSize), startsWithEf(halt, machine));

const deploying = (halt: Halt, machine: Machine): Effect =>
  leaving(halt, withAccount(machine.world, machine.frame!.account, { code: Code.from(halt.output, machine.path) }), machine);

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
  { name: 'halt.deploy', when: isCreated, effect: deploying },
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
