// Runs the rule tables. Nothing here knows any one opcode.
import { memoryGas } from '../../rewrite-rules/evm/schedule.ts';
import { add, all, and, eq, ge, gt, type Int, isConstant, le, or, ownRange, sub } from '../term/index.ts';
import { Bytes } from './bytes.ts';
import { type Frame, type Halt, type Machine, MAX_STACK, type Status } from './machine.ts';
import { grown } from './memory.ts';
import { Stuck } from './path.ts';
import type { Effect, Opcode, PureRow, RuleRow, Semantics, StackRow, Transition } from './rules.ts';

/** No amount of gas pays for memory beyond this. */
const MEMORY_END = 1n << 64n;

/** Runs one instruction and names the rule that applied. */
type Executor = (machine: Machine, frame: Frame) => string;

export const failure = (status: Status): Halt => ({ kind: 'halt', status, output: Bytes.empty });

const simplified = (word: Int, { path }: Machine): Int => (isConstant(word) ? word : path.simplify<Int>(word));

function fail(machine: Machine, status: Status): string {
  machine.task = failure(status);
  return status;
}

function underflow(machine: Machine, frame: Frame): string {
  if (frame.hiddenItems !== 0n) throw new Stuck('the code uses more of the stack than the spec describes');
  return fail(machine, 'stack underflow');
}

/** Asked only when the stack is about to grow past `stackRoom`. */
function overflows(machine: Machine, frame: Frame): boolean {
  return machine.path.decide(ge(add(frame.hiddenItems, BigInt(frame.stack.length)), BigInt(MAX_STACK)));
}

function stackExecutor(row: StackRow, gas: number): Executor {
  const { name } = row;
  const needs = 'swaps' in row ? row.swaps + 1 : 'duplicates' in row ? row.duplicates : 'drops' in row ? row.drops : 0;
  const [pushes, isSwap, isDrop] = ['pushes' in row ? row.pushes : -1, 'swaps' in row, 'drops' in row];
  return (machine, frame) => {
    const { stack } = frame;
    const height = stack.length;
    if (height < needs) return underflow(machine, frame);
    if (isSwap) {
      const top = stack[height - 1];
      stack[height - 1] = stack[height - needs];
      stack[height - needs] = top;
    } else if (isDrop) {
      if (needs > 0) stack.pop();
    } else if (height >= frame.stackRoom && overflows(machine, frame)) return fail(machine, 'stack overflow');
    else if (pushes < 0) stack.push(stack[height - needs]);
    else {
      stack.push(frame.code.immediate(frame.pc, pushes, machine.path));
      frame.pc += pushes;
    }
    frame.pc++;
    frame.unbilled += gas;
    return name;
  };
}

function pureExecutor({ name, takes, gives, isNonlinear }: PureRow, gas: number): Executor {
  return (machine, frame) => {
    const { stack } = frame;
    if (stack.length < takes) return underflow(machine, frame);
    let a = stack.pop()!;
    let b = takes > 1 ? stack.pop()! : 0n;
    const c = takes > 2 ? stack.pop()! : 0n;
    if (isNonlinear && !isConstant(a) && !isConstant(b)) [a, b] = [machine.path.unwrapped(a), machine.path.unwrapped(b)];
    const result = gives(a, b, c);
    stack.push(simplified(result, machine));
    frame.pc++;
    frame.unbilled += gas;
    return name;
  };
}

function firstApplicable<Subject>(rules: readonly Transition<Subject>[], subject: Subject, machine: Machine): Transition<Subject> {
  for (const rule of rules) {
    const condition = rule.when?.(subject, machine) ?? true;
    if (condition === true || (condition !== false && machine.path.decide(condition))) return rule;
  }
  throw new Stuck(`no rule applies after ${rules.at(-1)?.name}`);
}

function bill(frame: Frame, amount: Int): void {
  frame.billed = add(frame.gasSpent, amount);
  frame.unbilled = 0;
  const left = frame.gasLeft;
  if (left !== undefined) frame.budget = Number(ownRange(left).hi);
}

function apply(machine: Machine, effect: Effect): void {
  const { path } = machine;
  if (effect.frame !== undefined) machine.frame = effect.frame ?? machine.frame!.parent;
  const frame = machine.frame!;
  if (effect.gives !== undefined) frame.stack.push(simplified(effect.gives, machine));
  if (effect.jumpsTo !== undefined) frame.pc = effect.jumpsTo;
  if (effect.stores) frame.memory.store(effect.stores[0], effect.stores[1], path);
  if (effect.writes) frame.memory.write(effect.writes[0], effect.writes[1], path);
  if (effect.returnData) frame.returnData = effect.returnData;
  if (effect.spends !== undefined) bill(frame, path.simplify(effect.spends));
  if (effect.world) machine.world = effect.world;
  if (effect.environment) machine.environment = effect.environment;
  if (effect.notes) machine.notes = effect.notes;
  if (effect.opensValue) machine.openValues++;
  machine.outcome = effect.outcome;
  machine.task = effect.next;
}

function variableGas(row: RuleRow, operands: Int[], areas: readonly (readonly [Int, Int])[], machine: Machine): Int {
  const extra = row.extraGas?.(operands, machine) ?? 0n;
  if (areas.length === 0) return machine.path.simplify(extra);
  const before = machine.frame!.memory.size();
  const after = machine.path.simplify(areas.reduce((words, [offset, length]) => grown(words, offset, length), before));
  return machine.path.simplify(after === before ? extra : add(extra, sub(memoryGas(after), memoryGas(before))));
}

function ruleExecutor(row: RuleRow, gas: number): Executor {
  const { takes, changesState, touches, readsGas, rules } = row;
  return (machine, frame) => {
    const { path } = machine;
    const { stack, message } = frame;
    if (stack.length < takes) return underflow(machine, frame);
    const operands: Int[] = [];
    for (let i = 1; i <= takes; i++) operands.push(simplified(stack[stack.length - i], machine));
    if (changesState && message.isStatic !== false && path.decide(and(message.isStatic, changesState(operands)))) {
      return fail(machine, 'write in a static call');
    }
    const areas = touches?.(operands) ?? [];
    if (touches && !path.decide(all(areas.map(([offset, length]) => or(eq(length, 0n), le(add(offset, length), MEMORY_END)))))) {
      return fail(machine, 'out of gas');
    }
    const cost = message.gas === 'ample' ? 0n : variableGas(row, operands, areas, machine);
    // An amount that is not a constant is compared only where it can matter: here, and when the frame halts.
    if (readsGas && typeof message.gas !== 'string') {
      const left = path.simplify(sub(frame.gasLeft!, add(cost, BigInt(gas))));
      if (path.decide(gt(0n, left))) return fail(machine, 'out of gas');
      operands.push(left);
    } else if (isConstant(cost) && cost > frame.budget) return fail(machine, 'out of gas');
    const rule = firstApplicable(rules, operands, machine);
    const effect = rule.effect(operands, machine);
    if (takes === 0 && effect.gives !== undefined && stack.length >= frame.stackRoom && overflows(machine, frame)) return fail(machine, 'stack overflow');
    for (let i = 0; i < takes; i++) stack.pop();
    for (const [offset, length] of areas) frame.memory.touch(offset, length);
    frame.pc++;
    frame.unbilled += gas;
    if (cost !== 0n) bill(frame, cost);
    apply(machine, effect);
    return rule.name;
  };
}

function executorOf(row: Opcode | undefined, semantics: Semantics): Executor {
  if (!row) return (machine) => fail(machine, 'invalid opcode');
  const gas = semantics.fork.gas[row.gas];
  if ('rules' in row) return ruleExecutor(row, gas);
  return 'gives' in row ? pureExecutor(row, gas) : stackExecutor(row, gas);
}

const executorsMemo = new WeakMap<Semantics['opcodes'], readonly Executor[]>();

function executorsOf(semantics: Semantics): readonly Executor[] {
  let executors = executorsMemo.get(semantics.opcodes);
  if (!executors) executorsMemo.set(semantics.opcodes, (executors = semantics.opcodes.map((row) => executorOf(row, semantics))));
  return executors;
}

function runTask(machine: Machine): string {
  const task = machine.task!;
  const rule = firstApplicable(machine.semantics.tasks[task.kind] as readonly Transition<typeof task>[], task, machine);
  const effect = rule.effect(task, machine);
  machine.hasArrived = task.kind === 'arrive' && effect.frame === undefined && effect.jumpsTo === undefined;
  apply(machine, effect);
  return rule.name;
}

function stepWith(executors: readonly Executor[], machine: Machine): string {
  if (machine.task) return runTask(machine);
  const frame = machine.frame!;
  const { code, pc } = frame;
  if (frame.unbilled > frame.budget) return fail(machine, 'out of gas');
  if (frame.stops?.has(pc) && !machine.hasArrived) {
    machine.task = { kind: 'arrive' };
    return runTask(machine);
  }
  if (pc >= code.knownEnd) throw new Stuck('the code that comes next is not known');
  const name = executors[pc < code.opcodes.length ? code.opcodes[pc] : 0](machine, frame);
  machine.hasArrived = false;
  return name;
}

/** Applies one rule and gives its name. */
export function step(machine: Machine): string {
  return stepWith(executorsOf(machine.semantics), machine);
}

/** Steps until there is an outcome or the steps are used up, and says how many it took. */
export function run(machine: Machine, maxSteps: number): number {
  const executors = executorsOf(machine.semantics);
  let steps = 0;
  for (; steps < maxSteps && !machine.outcome; steps++) stepWith(executors, machine);
  return steps;
}
