// Branches of which one case does nothing but revert: `require`, and the compiler's own checks.
import type { Code, Frame, Semantics } from '../kernel/evm/index.ts';
import { bytesToInt, type Int, isConstant } from '../kernel/term/index.ts';

const [JUMP, JUMPI, REVERT, INVALID] = [0x56, 0x57, 0xfd, 0xfe];
const MAX_STEPS = 400;
const GIVES_NOTHING = /STORE|COPY|^LOG/;

/**
 * Follows the code with only its pushed constants known. The answer steers effort and nothing else,
 * so it may be wrong.
 */
function revertsFrom({ opcodes }: Code, start: number, rows: Semantics['opcodes']): boolean {
  const stack: (bigint | undefined)[] = Array.from({ length: 64 });
  for (let [pc, steps] = [start, 0]; steps < MAX_STEPS; steps++) {
    const [opcode, row] = [opcodes[pc], rows[opcodes[pc]]];
    if (opcode === REVERT || opcode === INVALID) return true;
    if (!row || opcode === JUMPI || opcode === 0 || opcode >= 0xf0) return false;
    pc++;
    if ('pushes' in row) stack.push(bytesToInt(opcodes.subarray(pc, (pc += row.pushes))));
    else if ('duplicates' in row) stack.push(stack.at(-row.duplicates));
    else if ('swaps' in row)
      stack[stack.length - 1] = stack.splice(-row.swaps - 1, 1, stack.at(-1))[0];
    else if (opcode === JUMP) pc = Number(stack.pop() ?? opcodes.length);
    else if ('drops' in row) stack.length = Math.max(0, stack.length - row.drops);
    else
      stack.splice(
        Math.max(0, stack.length - row.takes),
        row.takes,
        ...(GIVES_NOTHING.test(row.name) ? [] : [undefined]),
      );
  }
  return false;
}

const known = new WeakMap<Code, Map<number, boolean>>();

export function isAtGuard({ code, pc, stack }: Frame, { opcodes }: Semantics): boolean {
  const target: Int | undefined = stack.at(-1);
  if (code.opcodes[pc] !== JUMPI || target === undefined || !isConstant(target)) return false;
  if (!known.has(code)) known.set(code, new Map());
  const guards = known.get(code)!;
  if (!guards.has(pc))
    guards.set(
      pc,
      revertsFrom(code, pc + 1, opcodes) || revertsFrom(code, Number(target), opcodes),
    );
  return guards.get(pc)!;
}
