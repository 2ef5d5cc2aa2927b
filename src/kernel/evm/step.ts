// Runs the rule tables. Nothing here knows any one opcode.
import { COST, spend } from '../../base/work.ts';
import {
  add,
  all,
  and,
  type Bool,
  eq,
  ge,
  gt,
  type Int,
  isConstant,
  le,
  or,
  ownRange,
  sub,
} from '../term/index.ts';
import { Bytes } from './bytes.ts';
import { type Frame, MAX_STACK } from './frame.ts';
import type { Machine } from './machine.ts';
import {
  type Effect,
  type Opcode,
  type PureRow,
  type RuleRow,
  type Semantics,
  type Transition,
} from './machine.ts';
import { grownOn } from './memory.ts';
import type { Halt, Status } from './message.ts';
import { type Path, Stuck } from './path.ts';

/** No amount of gas pays for memory beyond this. */
const MEMORY_END = 1n << 64n;
/** Costs below this add up exactly in a plain number for far longer than any run lasts. */
const SMALL_COST = 1n << 20n;

/**
 * A row as the stepper reads it. All have one shape, since that is what keeps property access fast
 * in V8.
 */
interface Instruction {
  readonly kind: 'push' | 'duplicate' | 'swap' | 'drop' | 'pure' | 'rules' | 'invalid';
  readonly name: string;
  readonly gas: number;
  /** The stack items that it needs. */
  readonly takes: number;
  readonly immediateSize: number;
  readonly gives: PureRow['gives'] | undefined;
  readonly isNonlinear: boolean;
  readonly changesState: RuleRow['changesState'];
  readonly touches: RuleRow['touches'];
  readonly extraGas: RuleRow['extraGas'];
  readonly readsGas: boolean;
  readonly rules: RuleRow['rules'];
}

type Area = readonly [offset: Int, length: Int];

const NO_AREAS: readonly Area[] = [];

export const failure = (status: Status): Halt => ({ kind: 'halt', status, output: Bytes.empty });

const simplified = (word: Int, { path }: Machine): Int =>
  isConstant(word) ? word : path.simplify<Int>(word);

function fail(machine: Machine, status: Status, rule: string = status): string {
  machine.task = failure(status);
  return rule;
}

function underflow(machine: Machine, frame: Frame): string {
  if (frame.hiddenItems !== 0n)
    throw new Stuck('the code uses more of the stack than the spec describes');
  return fail(machine, 'stack underflow');
}

/** Whether one more item is too many. */
function overflows(machine: Machine, frame: Frame): boolean {
  const height = frame.stack.length;
  return (
    height >= frame.stackRoom &&
    machine.path.decide(ge(add(frame.hiddenItems, BigInt(height)), BigInt(MAX_STACK)))
  );
}

function runPure({ takes, gives, isNonlinear }: Instruction, machine: Machine, stack: Int[]): void {
  let a = stack.pop()!;
  let b = takes > 1 ? stack.pop()! : 0n;
  const c = takes > 2 ? stack.pop()! : 0n;
  if (isNonlinear && !isConstant(a) && !isConstant(b))
    [a, b] = [machine.path.unwrapped(a), machine.path.unwrapped(b)];
  stack.push(simplified(gives!(a, b, c), machine));
}

function firstApplicable<Subject>(
  rules: readonly Transition<Subject>[],
  subject: Subject,
  machine: Machine,
): Transition<Subject> {
  for (const rule of rules) {
    const condition = rule.when?.(subject, machine) ?? true;
    if (condition === true || (condition !== false && machine.path.decide(condition))) return rule;
  }
  throw new Stuck(`no rule applies after ${rules.at(-1)?.name}`);
}

function bill(frame: Frame, amount: Int): void {
  if (isConstant(amount) && amount >= 0n && amount < SMALL_COST) {
    frame.unbilled += Number(amount);
    return;
  }
  frame.billed = add(frame.gasSpent, amount);
  frame.unbilled = 0;
  const left = frame.gasLeft;
  if (left !== undefined) frame.budget = Number(ownRange(left).hi);
}

/**
 * Effects come in too many shapes for V8 to ask each for every cell, so this visits the cells that
 * are there.
 */
function apply(machine: Machine, effect: Effect): void {
  const { path } = machine;
  if (effect.frame !== undefined) machine.frame = effect.frame ?? machine.frame!.parent;
  const frame = machine.frame!;
  machine.task = undefined;
  for (const cell in effect) {
    if (effect[cell as keyof Effect] === undefined) continue;
    if (cell === 'jumpsTo') frame.pc = effect.jumpsTo!;
    else if (cell === 'gives') frame.stack.push(simplified(effect.gives!, machine));
    else if (cell === 'stores') frame.memory.store(effect.stores![0], effect.stores![1], path);
    else if (cell === 'world') machine.world = effect.world!;
    else if (cell === 'next') machine.task = effect.next;
    else if (cell === 'writes') frame.memory.write(effect.writes![0], effect.writes![1], path);
    else if (cell === 'returnData') frame.returnData = effect.returnData!;
    else if (cell === 'spends') bill(frame, path.simplify(effect.spends!));
    else if (cell === 'environment') machine.environment = effect.environment!;
    else if (cell === 'notes') machine.notes = effect.notes!;
    else if (cell === 'outcome') machine.outcome = effect.outcome;
    else if (cell === 'opensValue' && effect.opensValue)
      machine.openValues = machine.openValues.plus(1);
  }
}

/** `words` is the size of memory afterwards, if the instruction may make it grow. */
function variableGas(
  { extraGas }: Instruction,
  operands: Int[],
  words: Int | undefined,
  machine: Machine,
): Int {
  const extra = extraGas?.(operands, machine) ?? 0n;
  if (words === undefined) return simplified(extra, machine);
  const { memoryGas } = machine.semantics.fork;
  return simplified(
    add(extra, sub(memoryGas(words), memoryGas(machine.frame!.memory.size()))),
    machine,
  );
}

const wordsAfter = (areas: readonly Area[], { frame, path }: Machine): Int =>
  areas.reduce(
    (words, [offset, length]) => grownOn(path, words, offset, length),
    frame!.memory.size(),
  );

/** The areas that the instruction touches, or none if all lie in memory that is paid for. */
function newAreas({ touches }: Instruction, operands: Int[], frame: Frame): readonly Area[] {
  const areas = touches ? touches(operands, frame) : NO_AREAS;
  for (const area of areas) if (!frame.memory.covers(area[0], area[1])) return areas;
  return NO_AREAS;
}

export const isPayable = ([offset, length]: Area): Bool =>
  or(eq(length, 0n), le(add(offset, length), MEMORY_END));

function runRules(instruction: Instruction, machine: Machine, frame: Frame): string {
  const { takes, gas, changesState, readsGas, rules } = instruction;
  const { path } = machine;
  const { stack, message } = frame;
  const operands = new Array<Int>(takes);
  for (let i = 0; i < takes; i++) operands[i] = simplified(stack[stack.length - 1 - i], machine);
  if (
    changesState &&
    message.isStatic !== false &&
    path.decide(and(message.isStatic, changesState(operands)))
  ) {
    return fail(machine, 'write in a static call');
  }
  const areas = newAreas(instruction, operands, frame);
  if (areas.length > 0 && !path.decide(all(areas.map(isPayable))))
    return fail(machine, 'out of gas', 'memory that no gas pays for');
  const hasCost =
    (areas.length > 0 || instruction.extraGas !== undefined) && message.gas !== 'ample';
  const words = hasCost && areas.length > 0 ? wordsAfter(areas, machine) : undefined;
  const cost = hasCost ? variableGas(instruction, operands, words, machine) : 0n;
  // An amount that is not a constant is compared only where it can matter: here, and when the frame
  // halts.
  if (readsGas && typeof message.gas !== 'string') {
    const left = path.simplify(sub(frame.gasLeft!, add(cost, BigInt(gas))));
    if (path.decide(gt(0n, left))) return fail(machine, 'out of gas');
    operands.push(left);
  } else if (hasCost && isConstant(cost) && cost > frame.budget) return fail(machine, 'out of gas');
  const rule = firstApplicable(rules, operands, machine);
  const effect = rule.effect(operands, machine);
  if (takes === 0 && effect.gives !== undefined && overflows(machine, frame))
    return fail(machine, 'stack overflow');
  for (let i = 0; i < takes; i++) stack.pop();
  if (words !== undefined) frame.memory.growTo(words);
  else for (let i = 0; i < areas.length; i++) frame.memory.touch(areas[i][0], areas[i][1]);
  frame.pc++;
  frame.unbilled += gas;
  if (hasCost && cost !== 0n) bill(frame, cost);
  apply(machine, effect);
  return rule.name;
}

/** Runs one instruction and names the rule that applied. */
function execute(instruction: Instruction, machine: Machine, frame: Frame): string {
  const { kind, takes } = instruction;
  const { stack } = frame;
  const height = stack.length;
  if (height < takes) return underflow(machine, frame);
  if (kind === 'push' || kind === 'duplicate') {
    if (overflows(machine, frame)) return fail(machine, 'stack overflow');
    stack.push(
      kind === 'push'
        ? frame.code.immediate(frame.pc, instruction.immediateSize, machine.path)
        : stack[height - takes],
    );
  } else if (kind === 'swap') {
    const top = stack[height - 1];
    stack[height - 1] = stack[height - takes];
    stack[height - takes] = top;
  } else if (kind === 'drop') {
    if (takes > 0) stack.pop();
  } else if (kind === 'pure') runPure(instruction, machine, stack);
  else
    return kind === 'rules'
      ? runRules(instruction, machine, frame)
      : fail(machine, 'invalid opcode');
  frame.pc += 1 + instruction.immediateSize;
  frame.unbilled += instruction.gas;
  return instruction.name;
}

function kindAndDepth(row: Opcode | undefined): [Instruction['kind'], number] {
  if (!row) return ['invalid', 0];
  if ('takes' in row) return ['rules' in row ? 'rules' : 'pure', row.takes];
  if ('swaps' in row) return ['swap', row.swaps + 1];
  if ('duplicates' in row) return ['duplicate', row.duplicates];
  return 'drops' in row ? ['drop', row.drops] : ['push', 0];
}

function instructionOf(row: Opcode | undefined, { fork }: Semantics): Instruction {
  const [kind, takes] = kindAndDepth(row);
  const parts = (row ?? {}) as Partial<Omit<PureRow & RuleRow, 'takes'> & { pushes: number }>;
  const {
    name = '',
    gas = 'zero',
    pushes = 0,
    gives,
    isNonlinear = false,
    changesState,
    touches,
    extraGas,
    readsGas = false,
    rules = [],
  } = parts;
  return {
    kind,
    name,
    gas: fork.gas[gas],
    takes,
    immediateSize: pushes,
    gives,
    isNonlinear,
    changesState,
    touches,
    extraGas,
    readsGas,
    rules,
  };
}

const instructionsMemo = new WeakMap<Semantics['opcodes'], readonly Instruction[]>();

function instructionsOf(semantics: Semantics): readonly Instruction[] {
  let instructions = instructionsMemo.get(semantics.opcodes);
  if (!instructions)
    instructionsMemo.set(
      semantics.opcodes,
      (instructions = semantics.opcodes.map((row) => instructionOf(row, semantics))),
    );
  return instructions;
}

function runTask(machine: Machine): string {
  const task = machine.task!;
  const rule = firstApplicable(
    machine.semantics.tasks[task.kind] as readonly Transition<typeof task>[],
    task,
    machine,
  );
  const effect = rule.effect(task, machine);
  machine.hasArrived =
    task.kind === 'arrive' && effect.frame === undefined && effect.jumpsTo === undefined;
  apply(machine, effect);
  return rule.name;
}

function stepWith(instructions: readonly Instruction[], machine: Machine): string {
  machine.steps++;
  if (machine.task) return runTask(machine);
  const frame = machine.frame!;
  const { code, pc } = frame;
  if (frame.unbilled > frame.budget) return fail(machine, 'out of gas');
  if (frame.stops?.has(pc) && !machine.hasArrived) {
    machine.task = { kind: 'arrive' };
    return runTask(machine);
  }
  if (pc >= code.knownEnd) throw new Stuck('the code that comes next is not known');
  const name = execute(
    instructions[pc < code.opcodes.length ? code.opcodes[pc] : 0],
    machine,
    frame,
  );
  machine.hasArrived = false;
  return name;
}

/**
 * The part of the next instruction's cost that is not billed where gas is ample, as `path` sees it.
 * The machine is left as it is.
 */
export function unbilledGasOfNext(machine: Machine, path: Path): Int {
  const frame = machine.frame!;
  const instruction = instructionsOf(machine.semantics)[frame.code.opcodes[frame.pc] ?? 0];
  const { takes, touches, extraGas } = instruction;
  if (frame.message.gas !== 'ample' || frame.stack.length < takes || !(touches ?? extraGas))
    return 0n;
  const probe = machine.clone(path);
  const operands = frame.stack
    .slice(frame.stack.length - takes)
    .map((item) => simplified(item, probe))
    .reverse();
  const areas = newAreas(instruction, operands, probe.frame!);
  const words = areas.length > 0 ? wordsAfter(areas, probe) : undefined;
  return variableGas(instruction, operands, words, probe);
}

/** Applies one rule and gives its name. */
export function step(machine: Machine): string {
  spend(COST.machineStep);
  return stepWith(instructionsOf(machine.semantics), machine);
}

/**
 * Steps until there is an outcome, the steps are used up or `isOver` says so, and tells how many it
 * took. `onStep` hears the name of each rule.
 */
export function run(
  machine: Machine,
  maxSteps: number,
  isOver?: () => boolean,
  onStep?: (rule: string) => void,
): number {
  const instructions = instructionsOf(machine.semantics);
  let steps = 0;
  for (; steps < maxSteps && !machine.outcome && !isOver?.(); steps++) {
    const rule = stepWith(instructions, machine);
    onStep?.(rule);
  }
  spend(steps * COST.machineStep);
  return steps;
}
