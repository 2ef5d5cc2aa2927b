// How a fragment starts and ends, and what its act says of the stack and of memory.
import { entering } from '../../../../rewrite-rules/evm/messages.ts';
import { InputError } from '../../../base/input-error.ts';
import { Label, unknownValue } from '../../../contract/abi-encoding.ts';
import { rawWord } from '../../../contract/abi-layout.ts';
import { instructionsOf } from '../../../contract/bytecode.ts';
import type { ValueType } from '../../../contract/contract.ts';
import { valueOnStack } from '../../../contract/local-values.ts';
import {
  formatValue,
  isList,
  type List,
  toWord,
  UINT256,
  type Value,
} from '../../../contract/values.ts';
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
} from '../../../kernel/evm/index.ts';
import type { ClaimPath } from '../../../kernel/proof/index.ts';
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
} from '../../../kernel/term/index.ts';
import type { SpecContext } from '../context.ts';
import { chainOf, isCallOf } from '../names.ts';
import { Scope, type Vocabulary } from '../scope.ts';
import { anyData } from './calldata.ts';
import type { Fragment } from './fragment.ts';
import type { Outline } from './outline.ts';
import type { PostState } from './post-state.ts';
import { definedness, type PreState } from './pre-state.ts';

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
export function roomOf({ level = 0 }: Outline): {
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

const stackSizes: Vocabulary = {
  evaluate(expression, evaluator) {
    if (!isCallOf(expression, '#sizeWordStack')) return undefined;
    const items = chainOf(expression.args[0], ':');
    const rest = evaluator.value(items.at(-1)!);
    if (!isList(rest) && rest !== Bytes.empty)
      throw new InputError('expected the name of the rest of the stack', items.at(-1)!.span);
    return add(rest.length, BigInt(items.length - 1));
  },
  names: () => ['#sizeWordStack'],
};

const namesItsDepth = ({ fragment, conditioned }: Outline, { isKlab }: SpecContext): boolean =>
  fragment!.stack !== undefined &&
  (isKlab || fragment!.stack.rest === undefined || conditioned.has(fragment!.stack.rest));

/** The most items that may lie below those that the act lists. */
export function mostHidden(outline: Outline, context: SpecContext): bigint {
  const { stack } = outline.fragment!;
  return !namesItsDepth(outline, context)
    ? roomOf(outline).hidden
    : stack!.rest === undefined
      ? 0n
      : BigInt(MAX_STACK - stack!.before.length);
}

const hiddenItems = (outline: Outline, context: SpecContext): Int =>
  mostHidden(outline, context) === 0n
    ? 0n
    : variable(`#sizeWordStack(${outline.fragment!.stack?.rest ?? 'WS'})`, {
        lo: 0n,
        hi: mostHidden(outline, context),
      });

/**
 * The names that a `stack` section brings in, in a scope of their own. `itemAt` gives the word for
 * a name that stands alone.
 */
export function stackScope(
  outline: Outline,
  outer: Scope,
  hidden: Int,
  itemAt: (name: string, position: number) => Int | undefined,
): Scope {
  const { stack } = outline.fragment!;
  const scope = new Scope(outer, [stackSizes]);
  // The code cannot reach these items, so what they hold bears on nothing.
  const rest: List = {
    kind: 'list',
    length: hidden,
    at: (index) => unknownValue(UINT256, `${stack?.rest}[]`, [index]),
  };
  if (stack?.rest) scope.bind(stack.rest, rest);
  stack?.before.forEach((item, position) => {
    const word =
      item.kind === 'name' && !outline.isGiven(item.name) && !scope.has(item.name)
        ? itemAt(item.name, position)
        : undefined;
    if (word !== undefined) scope.bind((item as { name: string }).name, word);
  });
  return scope;
}

export const openStackScope = (outline: Outline, context: SpecContext, outer: Scope): Scope =>
  stackScope(outline, outer, hiddenItems(outline, context), (name) =>
    outline.types.has(name) ? undefined : variable(name, WORDS),
  );

/** The words of the arguments of a function, top first. */
export const argumentWords = ({ entryPoint }: Outline, args: readonly Value[]): Int[] =>
  args.map((arg, i) => toWord(entryPoint.inputs[i].type as ValueType, arg as Int)).reverse();

/**
 * The same with anything in the bits that their types do not use, which Solidity leaves it to the
 * callee to clean.
 */
const dirtyWords = ({ entryPoint }: Outline): Int[] =>
  entryPoint.inputs
    .map(({ name, type }) => rawWord(type as ValueType, new Label(name)).word)
    .reverse();

/**
 * Whether the act takes any memory and keeps all of it. Otherwise it is about a function, which
 * uses memory as Solidity does.
 */
export const keepsAllMemory = ({ fragment }: Outline, { isKlab }: SpecContext): boolean =>
  isKlab || typeof fragment!.end === 'number';

function startingMemory(outline: Outline, context: SpecContext, path: Path): Memory {
  const size = variable('#memorySize', unsignedRange(59));
  if (keepsAllMemory(outline, context)) return Memory.over(unknownSource('#memory'), size);
  const memory = new Memory();
  const free = add(
    FIRST_FREE,
    variable('#allocated', { lo: 0n, hi: roomOf(outline).allocated - FIRST_FREE - 1n }),
  );
  [variable('#scratch0', WORDS), variable('#scratch1', WORDS), free].forEach((word, i) =>
    memory.store(BigInt(32 * i), word, path),
  );
  memory.write(FIRST_FREE, Bytes.window(unknownSource('#memory'), 0n, 1n << 256n), path);
  memory.touch(0n, mul(32n, size));
  return memory;
}

/** Evaluates the left side of the stack, and assumes or requires that its items are words. */
export function fragmentStart(
  pre: PreState,
  args: readonly Value[],
  context: SpecContext,
  path: ClaimPath,
): FragmentStart {
  const { outline } = pre;
  const { stack } = outline.fragment!;
  const items = stack?.before.map((item, position) => {
    if (item.kind === 'wildcard') return variable(`#stack[${position}]`, WORDS);
    const { value, checks } = pre.evaluator.isolated((own) => own.int(item));
    if (context.isKlab) path.assume(inRange(value, WORDS), STATED);
    const isWord = {
      holds: inRange(value, WORDS),
      problem: 'may not be a word; a signed number is written `chop(x)`',
      span: item.span,
    };
    for (const obligation of definedness([...checks, isWord])) path.require(obligation);
    return value;
  }) ?? [
    ...(context.isKlab ? argumentWords(outline, args) : dirtyWords(outline)),
    variable('#returnAddress', WORDS),
  ];
  const hidden = hiddenItems(outline, context);
  path.narrate(({ state }) => {
    const shown = (word: Int): string => formatValue(word, undefined, path);
    if (stack)
      state.push({
        name: 'stack',
        value: [...items.map(shown), `(${shown(hidden)} more)`].join(' : '),
      });
  });
  return { items, hidden, memory: startingMemory(outline, context, path) };
}

/** A frame has used gas once it has taken a step. */
export const hasStepped = (frame: Frame): boolean => frame.gasSpent !== 0n;

/**
 * The rules that start the outermost frame in the middle of its code, and end the run where the
 * fragment ends.
 */
export function fragmentRules(
  { fragment, contract, entryPoint, behaviour }: Outline,
  { items, hidden, memory }: FragmentStart,
): Extension {
  const { start, end, stack } = fragment!;
  const stops = new Set(typeof end === 'number' ? [end] : computedJumps(contract.runtime.bytes));
  const isAtEnd = ({ pc, stack: now }: Frame): boolean =>
    stops.has(pc) &&
    (typeof end === 'number' ||
      (now.at(-1) === items[end.takes] && now.length === items.length - end.takes + end.gives));
  const results = (frame: Frame): Bytes => {
    if (typeof end === 'number' || (stack && !behaviour.returns)) return Bytes.empty;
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
  const isUnchanged = stack.after.every((item, i) => item === stack.before[i]);
  const isFree = stack.after.map(
    (item, i) => post.accepts(item, () => actual[i] ?? 0n) && !isUnchanged,
  );
  return () =>
    stack.after.forEach((item, i) => {
      if (isFree[i]) return;
      const expected = isUnchanged ? start.items[i] : post.evaluate((own) => own.int(item));
      post.requireEqual(expected, actual[i] ?? 0n, item.span, {
        explain: (trace) => ({
          subject: `stack item ${i}`,
          source: post.context.sources.lastSource(trace),
        }),
      });
    });
}

/** A function may use the scratch space and free memory, and may allocate. */
export function requireMemoryKept(
  { path, context, pre }: PostState,
  start: FragmentStart,
  { memory }: Frame,
): void {
  const before = start.memory;
  const written = memory.areasWrittenSince(before);
  const { span } = pre.outline.behaviour;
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
  if (keepsAllMemory(pre.outline, context))
    return require('memory stays as it was', all(areas.map(({ from, to }) => keeps(from, to))));
  const [free, freeAfter] = [before, memory].map((state) => state.load(FREE_POINTER, path));
  const larger = (a: Int, b: Int): Int =>
    path.holds(le(a, b)) ? b : path.holds(le(b, a)) ? a : max(a, b);
  const smaller = (a: Int, b: Int): Int => negate(larger(negate(a), negate(b)));
  require('allocated memory stays as it was', all(
    areas.map(({ from, to }) => keeps(larger(from, ZERO_SLOT), smaller(to, free))),
  ));
  const allocatable = { lo: 0n, hi: roomOf(pre.outline).allocates - 1n };
  require('the pointer to free memory only moves up, and not by terabytes', inRange(
    sub(freeAfter, free),
    allocatable,
  ));
}
