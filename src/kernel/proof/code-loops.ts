// The loops in a piece of code, found by following jumps. This only advises: what a round changes
// is checked as it runs.
import { bytesToLatin1 } from '../../base/bytes.ts';
import { immediateSize, type RuleTables } from '../evm/index.ts';

export const [AND, JUMP, JUMPI, JUMPDEST] = [0x16, 0x56, 0x57, 0x5b];
const SUCCEEDS = new Set([0x00, 0xf3, 0xff]);
/** OR, SHL and SHR. A constructor packs the address of a function with its address at run time. */
const PACKS_TARGET = new Set([0x17, 0x1b, 0x1c]);
const FAILS = new Set([0xfd]);
const GIVES_NOTHING = new Set([
  0x37, 0x39, 0x3c, 0x3e, 0x52, 0x53, 0x55, 0x5d, 0x5e, 0xa0, 0xa1, 0xa2, 0xa3, 0xa4,
]);

/** How many of the items that a loop starts with are followed. */
const KNOWN_DEPTH = 64;
const MAX_HEIGHT = 256;
const MAX_BLOCKS = 3000;
const MAX_REMEMBERED_CODES = 256;

/** An instruction, with the height of the stack there less the height at the loop's head. */
export interface Point {
  readonly pc: number;
  readonly rise: number;
}

export interface CodeLoop {
  /** The JUMPDEST that each round starts from. */
  readonly head: number;
  /** The jumps back to it. */
  readonly backJumps: readonly number[];
  /** The first instructions outside it. */
  readonly exits: readonly Point[];
  /** The branches that may leave it other than to fail, and whether they stay by jumping. */
  readonly tests: readonly (Point & { readonly staysByJump: boolean })[];
  /** The opcodes in a round, those of the functions that it calls among them. */
  readonly opcodes: readonly number[];
  /** How far below the top the return address of its function lies, at the head. */
  readonly returnDepth: number | undefined;
}

/**
 * A stack item is a jump target, `UNKNOWN`, or below that the item that lay `-2 - item` deep at the
 * head.
 */
const UNKNOWN = -1;

interface Block extends Point {
  readonly stack: number[];
  readonly opcodes: number[];
  /** After a JUMPI the jump comes first. */
  readonly next: Block[];
  readonly earlier: Block[];
  end: number;
  ending?: 'fails' | 'goes on' | 'comes back';
}

function pushed(code: Uint8Array, pc: number): number {
  const size = immediateSize(code[pc]);
  if (size === 0 || size > 3) return UNKNOWN;
  let value = 0;
  for (let i = 1; i <= size; i++) value = value * 256 + code[pc + i];
  return code[value] === JUMPDEST ? value : UNKNOWN;
}

/** Runs a block on its stack, and gives the items that it jumps to or the pcs that it falls to. */
function runBlock(code: Uint8Array, block: Block, tables: RuleTables): number[] {
  const { stack } = block;
  for (let pc = block.pc; ; pc += 1 + immediateSize(code[pc])) {
    const opcode = code[pc] ?? 0;
    const row = tables.opcodes[opcode];
    if (opcode === JUMPDEST && pc > block.pc) return [pc];
    block.end = pc;
    block.opcodes.push(opcode);
    const isLost = stack.length < 18 || stack.length > MAX_HEIGHT;
    if (!row || isLost || FAILS.has(opcode) || SUCCEEDS.has(opcode)) {
      block.ending = isLost || SUCCEEDS.has(opcode) ? 'goes on' : 'fails';
      return [];
    }
    const top = stack.length - 1;
    if ('pushes' in row) stack.push(pushed(code, pc));
    else if ('duplicates' in row) stack.push(stack[top + 1 - row.duplicates]);
    else if ('swaps' in row)
      [stack[top], stack[top - row.swaps]] = [stack[top - row.swaps], stack[top]];
    else if ('drops' in row) stack.length -= row.drops;
    else {
      const operands = stack.splice(stack.length - row.takes);
      if (opcode === JUMP) return operands;
      if (opcode === JUMPI) return [operands[1], pc + 1];
      // solc masks the address of a library's function before it jumps there.
      const kept = opcode === AND ? operands : PACKS_TARGET.has(opcode) ? [operands[0]] : [];
      if (!GIVES_NOTHING.has(opcode)) stack.push(Math.max(UNKNOWN, ...kept));
    }
  }
}

function reaching(ends: readonly Block[]): Set<Block> {
  const blocks = new Set(ends);
  for (const block of blocks) for (const earlier of block.earlier) blocks.add(earlier);
  return blocks;
}

function loopAt(code: Uint8Array, head: number, tables: RuleTables): CodeLoop | undefined {
  const blocks = new Map<string, Block>();
  const blockAt = (pc: number, stack: readonly number[]): Block => {
    let key = `${pc} ${stack.length}`;
    for (let i = 0; i < stack.length; i++) if (stack[i] >= 0) key += ` ${i}:${stack[i]}`;
    if (!blocks.has(key))
      blocks.set(key, {
        pc,
        rise: stack.length - KNOWN_DEPTH,
        stack: [...stack],
        opcodes: [],
        next: [],
        earlier: [],
        end: pc,
      });
    return blocks.get(key)!;
  };
  const first = blockAt(
    head,
    Array.from({ length: KNOWN_DEPTH }, (_, i) => -2 - (KNOWN_DEPTH - 1 - i)),
  );
  let returnDepth: number | undefined;
  for (const block of blocks.values()) {
    if (blocks.size > MAX_BLOCKS) block.ending = 'goes on';
    else {
      for (const target of runBlock(code, block, tables)) {
        if (target < UNKNOWN) returnDepth ??= -2 - target;
        if (target === head && block.stack.length === KNOWN_DEPTH) {
          block.ending = block.end >= head ? 'comes back' : 'goes on';
          block.next.push(first);
        } else if (target < 0) block.ending ??= 'goes on';
        else block.next[block.next.push(blockAt(target, block.stack)) - 1].earlier.push(block);
      }
    }
  }
  const endingIn = (ending: Block['ending']): Block[] =>
    [...blocks.values()].filter((block) => block.ending === ending);
  const [body, lasting] = [reaching(endingIn('comes back')), reaching(endingIn('goes on'))];
  if (body.size === 0) return undefined;
  const leavesFor = (block: Block): Block[] => block.next.filter((next) => !body.has(next));
  return {
    head,
    backJumps: endingIn('comes back').map(({ end }) => end),
    exits: [...body].flatMap(leavesFor).map(({ pc, rise }) => ({ pc, rise })),
    tests: [...body]
      .filter((block) => leavesFor(block).some((next) => lasting.has(next)))
      .map((block) => ({
        pc: block.end,
        rise: block.stack.length + 2 - KNOWN_DEPTH,
        staysByJump: body.has(block.next[0]),
      })),
    opcodes: [...body].flatMap(({ opcodes }) => opcodes),
    returnDepth,
  };
}

const loopsMemo = new WeakMap<Uint8Array, readonly CodeLoop[]>();
/** Code with immutables is built anew on each path. */
const loopsByContent = new Map<string, readonly CodeLoop[]>();

export function loopsIn(code: Uint8Array, tables: RuleTables): readonly CodeLoop[] {
  if (loopsMemo.has(code)) return loopsMemo.get(code)!;
  const content = bytesToLatin1(code);
  if (loopsByContent.size > MAX_REMEMBERED_CODES) loopsByContent.clear();
  if (!loopsByContent.has(content)) {
    const heads = new Set<number>();
    for (let pc = 0; pc < code.length; pc += 1 + immediateSize(code[pc])) {
      const [target, next] = [pushed(code, pc), code[pc + 1 + immediateSize(code[pc])]];
      if (target >= 0 && target < pc && (next === JUMP || next === JUMPI)) heads.add(target);
    }
    const loops = [...heads]
      .sort((a, b) => a - b)
      .flatMap((head) => loopAt(code, head, tables) ?? []);
    // A jump back to the middle of a round shows the same loop from another point.
    const testsOf = ({ tests, head }: CodeLoop): string =>
      tests
        .map(({ pc }) => pc)
        .sort((a, b) => a - b)
        .join() || `none at ${head}`;
    loopsByContent.set(
      content,
      loops.filter((loop) => loops.find((other) => testsOf(other) === testsOf(loop)) === loop),
    );
  }
  loopsMemo.set(code, loopsByContent.get(content)!);
  return loopsByContent.get(content)!;
}
