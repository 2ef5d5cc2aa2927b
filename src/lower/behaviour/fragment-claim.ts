// How a fragment starts and ends, and what its act says of the stack and of memory.
import { entering } from '../../../rewrite-rules/evm/messages.ts';
import { Label } from '../../contract/abi-encoding.ts';
import { rawWord } from '../../contract/abi-layout.ts';
import { Blame } from '../../contract/blame.ts';
import { instructionsOf } from '../../contract/bytecode.ts';
import type { ValueType } from '../../contract/contract.ts';
import { valueOnStack } from '../../contract/local-values.ts';
import { formatValue, toWord, type Value } from '../../contract/values.ts';
import {
  Bytes,
  type Call,
  type Extension,
  type Frame,
  type Machine,
  MAX_STACK,
  Memory,
  type Path,
  returning,
  STATED,
  unknownSource,
} from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import {
  add,
  all,
  type Bool,
  inRange,
  type Int,
  le,
  max,
  mul,
  negate,
  or,
  sub,
  unsignedRange,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';
import type { Fragment } from '../../spec/behaviour.ts';
import { definedness } from '../../spec/scope.ts';
import { anyData } from './calldata.ts';
import type { LinkedBehaviour } from './linked.ts';
import type { PostState } from './post-state.ts';
import type { PreState } from './pre-state.ts';

const JUMP = 0x56;
/**
 * Solidity's layout of memory: scratch space, the pointer to free memory, a word of zeros, then
 * what is allocated.
 */
export const [FREE_POINTER, ZERO_SLOT, FIRST_FREE] = [0x40n, 0x60n, 0x80n];
const MAX_LEVEL = 6;

/**
 * The most items below a fragment's own, the memory allocated before it, and the memory that it
 * allocates. A fragment is proved with more room than those that apply it, so that what they use
 * still leaves it within its bounds.
 */
export function roomOf({ level = 0 }: LinkedBehaviour): {
  hidden: bigint;
  allocated: bigint;
  allocates: bigint;
} {
  const steps = BigInt(Math.min(level, MAX_LEVEL));
  return {
    hidden: 768n - 64n * steps,
    allocated: 1n << (62n - steps),
    allocates: 1n << (40n + 2n * steps),
  };
}

/** The state in which a fragment starts. */
export interface FragmentStart {
  /** Top first. */
  readonly items: readonly Int[];
  readonly hidden: Int;
  readonly memory: Memory;
}

/** The most items that may lie below those that the act lists. */
export function mostHidden(behaviour: LinkedBehaviour): bigint {
  const { stack } = behaviour.fragment!;
  if (!stack?.limitsDepth) return roomOf(behaviour).hidden;
  return stack.rest === undefined ? 0n : BigInt(MAX_STACK - stack.before.length);
}

export const hiddenItems = (behaviour: LinkedBehaviour): Int =>
  mostHidden(behaviour) === 0n
    ? 0n
    : variable(`#sizeWordStack(${behaviour.fragment!.stack?.rest ?? 'WS'})`, {
        lo: 0n,
        hi: mostHidden(behaviour),
      });

/** The words of the arguments of a function, top first. */
export const argumentWords = ({ entryPoint }: LinkedBehaviour, args: readonly Value[]): Int[] =>
  args.map((arg, i) => toWord(entryPoint.inputs[i].type as ValueType, arg as Int)).reverse();

/**
 * The same with anything in the bits that their types do not use, which Solidity leaves it to the
 * callee to clean.
 */
const dirtyWords = ({ entryPoint }: LinkedBehaviour): Int[] =>
  entryPoint.inputs
    .map(({ name, type }) => rawWord(type as ValueType, new Label(name)).word)
    .reverse();

function startingMemory(behaviour: LinkedBehaviour, path: Path): Memory {
  const size = variable('#memorySize', unsignedRange(59));
  if (behaviour.fragment!.keepsAllMemory) return Memory.over(unknownSource('#memory'), size);
  const memory = new Memory();
  const free = add(
    FIRST_FREE,
    variable('#allocated', { lo: 0n, hi: roomOf(behaviour).allocated - FIRST_FREE - 1n }),
  );
  [variable('#scratch0', WORDS), variable('#scratch1', WORDS), free].forEach((word, i) =>
    memory.store(BigInt(32 * i), word, path),
  );
  memory.write(FIRST_FREE, Bytes.window(unknownSource('#memory'), 0n, 1n << 256n), path);
  memory.touch(0n, mul(32n, size));
  return memory;
}

/** Evaluates the left side of the stack, and assumes or requires that its items are words. */
export function fragmentStart(pre: PreState, path: ClaimPath): FragmentStart {
  const {
    behaviour,
    start: { args },
  } = pre;
  const { stack, assumesCleanWords } = behaviour.fragment!;
  const items = stack?.before.map((item, position) => {
    if (item.kind === 'open') return variable(`#stack[${position}]`, WORDS);
    const { value, checks } = pre.evaluator.isolated((own) => own.int(item));
    if (assumesCleanWords) path.assume(inRange(value, WORDS), STATED);
    const isWord = {
      holds: inRange(value, WORDS),
      problem: 'may not be a word; a signed number is written `chop(x)`',
      span: item.span,
    };
    for (const obligation of definedness([...checks, isWord])) path.require(obligation);
    return value;
  }) ?? [
    ...(assumesCleanWords ? argumentWords(behaviour, args) : dirtyWords(behaviour)),
    variable('#returnAddress', WORDS),
  ];
  const hidden = hiddenItems(behaviour);
  path.narrate(({ state }) => {
    const shown = (word: Int): string => formatValue(word, undefined, path);
    if (stack)
      state.push({
        name: 'stack',
        value: [...items.map(shown), `(${shown(hidden)} more)`].join(' : '),
      });
  });
  return { items, hidden, memory: startingMemory(behaviour, path) };
}

/** A frame has used gas once it has taken a step. */
export const hasStepped = (frame: Frame): boolean => frame.gasSpent !== 0n;

/**
 * The rules that start the outermost frame in the middle of its code, and end the run where the
 * fragment ends.
 */
export function fragmentRules(
  { fragment, contract, entryPoint, returns }: LinkedBehaviour,
  { items, hidden, memory }: FragmentStart,
): Extension {
  const { start, end, stack } = fragment!;
  const stops = new Set(typeof end === 'number' ? [end] : computedJumps(contract.runtime.bytes));
  const isAtEnd = ({ pc, stack: now }: Frame): boolean =>
    stops.has(pc) &&
    (typeof end === 'number' ||
      (now.at(-1) === items[end.takes] && now.length === items.length - end.takes + end.gives));
  const results = (frame: Frame): Bytes => {
    if (typeof end === 'number' || (stack && !returns)) return Bytes.empty;
    const types = entryPoint.abi!.outputs.map(({ type }) => type as ValueType);
    return Bytes.ofWords(
      frame.stack
        .slice(-1 - end.gives, -1)
        .map((word, i) => toWord(types[i], valueOnStack(types[i], word))),
    );
  };
  const enter = (call: Call, machine: Machine): Frame => {
    const { world, path } = machine;
    const frame = entering(call, world.accounts[0].code, world, world, machine).frame!;
    const stackRoom = MAX_STACK - Number(path.range(hidden).hi);
    const returnData = anyData('#returnData');
    return Object.assign(frame, {
      pc: start,
      stack: items.toReversed(),
      hiddenItems: hidden,
      stackRoom,
      memory: memory.clone(),
      returnData,
    });
  };
  return {
    stopsIn: () => stops,
    call: [
      {
        name: 'fragment.start',
        when: (_, { frame }) => !frame,
        effect: (call, machine) => ({ frame: enter(call, machine) }),
      },
    ],
    arrive: [
      {
        name: 'fragment.end',
        when: (_, { frame }) => !frame!.parent && hasStepped(frame!) && isAtEnd(frame!),
        effect: (_, { frame }) => ({
          outcome: returning(frame!.message, 'success', results(frame!), frame!.gasSpent),
        }),
      },
    ],
  };
}

/** The jumps whose target was not pushed just before. */
function computedJumps(code: Uint8Array): number[] {
  const instructions = [...instructionsOf(code)];
  return instructions
    .filter(({ opcode }, i) => opcode === JUMP && !instructions[i - 1]?.data.length)
    .map(({ pc }) => pc);
}

/**
 * Binds the new names on the right side of the stack, and gives the check of the others. `frame` is
 * absent in a dry run.
 */
export function expectStack(
  post: PostState,
  { stack }: Fragment,
  start: FragmentStart,
  frame: Frame | undefined,
): () => void {
  if (!stack) return () => {};
  const actual = frame?.stack.toReversed() ?? start.items;
  const shown = (): string =>
    actual.map((item) => formatValue(item, undefined, post.path)).join(' : ');
  const explain = (): { actual: string } => ({ actual: shown() });
  const statement = `the code leaves ${stack.after.length} items on the rest of the stack`;
  post.path.require({
    holds: actual.length === stack.after.length,
    statement,
    span: stack.span,
    explain,
  });
  stack.after.forEach((item, i) => post.bindFinal(item, () => actual[i] ?? 0n));
  return () =>
    stack.after.forEach((item, i) => {
      const written = item.kind === 'open' ? undefined : item;
      const expected = stack.isUnchanged
        ? start.items[i]
        : written && post.evaluate((own) => own.int(written));
      if (expected === undefined) return;
      post.requireEqual(expected, actual[i] ?? 0n, item.span, {
        explain: (run) => ({
          subject: `stack item ${i}`,
          ...new Blame(run, post.context.sources).result(),
        }),
      });
    });
}

/** A function may use the scratch space and free memory, and may allocate. */
export function requireMemoryKept(
  { path, pre }: PostState,
  start: FragmentStart,
  { memory }: Frame,
): void {
  const before = start.memory;
  const written = memory.areasWrittenSince(before);
  const { span } = pre.behaviour;
  const keeps = (start: Int, end: Int): Bool => {
    const length = path.simplify(sub(end, start));
    return (
      path.holds(le(length, 0n)) ||
      or(
        le(length, 0n),
        memory
          .read(start, max(length, 0n), path)
          .equals(before.read(start, max(length, 0n), path), path),
      )
    );
  };
  const require = (statement: string, holds: Bool): void =>
    path.require({ holds, statement, span });
  const areas = written.map(([offset, length]) => ({ from: offset, to: add(offset, length) }));
  if (pre.behaviour.fragment!.keepsAllMemory)
    return require('memory stays as it was', all(areas.map(({ from, to }) => keeps(from, to))));
  const [free, freeAfter] = [before, memory].map((state) => state.load(FREE_POINTER, path));
  const larger = (a: Int, b: Int): Int =>
    path.holds(le(a, b)) ? b : path.holds(le(b, a)) ? a : max(a, b);
  const smaller = (a: Int, b: Int): Int => negate(larger(negate(a), negate(b)));
  require('allocated memory stays as it was', all(
    areas.map(({ from, to }) => keeps(larger(from, ZERO_SLOT), smaller(to, free))),
  ));
  const allocatable = { lo: 0n, hi: roomOf(pre.behaviour).allocates - 1n };
  require('the pointer to free memory only moves up, and not by terabytes', inRange(
    sub(freeAfter, free),
    allocatable,
  ));
}
