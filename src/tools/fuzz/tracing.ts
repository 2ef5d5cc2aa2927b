// Runs the rule tables on a call with unknown inputs, along the way that the present inputs take,
// and keeps the conditions of that way.
import {
  type Frame,
  InfeasiblePath,
  type Machine,
  type Opcode,
  type Path,
  step,
  Stuck,
} from '../../kernel/evm/index.ts';
import {
  type Bool,
  choose,
  type Int,
  isNode,
  ite,
  ne,
  type Node,
  ownRange,
  type Range,
  type SameSort,
  type Term,
} from '../../kernel/term/index.ts';
import type { Coverage } from './coverage.ts';

const MAX_STEPS = 200_000;
/** For one stretch of code whose branches are merged. */
const MAX_MERGED_WAYS = 24;
const MAX_MERGED_STEPS = 3000;

/**
 * The operands that may stay unknown, from the top of the stack. All others, such as offsets and
 * callees, are fixed by a condition.
 */
const OPEN_OPERANDS: Readonly<Record<string, readonly number[] | undefined>> = {
  JUMPI: [1],
  EXP: [0, 1],
  BALANCE: [0],
  BLOCKHASH: [0],
  MSTORE: [1],
  MSTORE8: [1],
  SLOAD: [0],
  SSTORE: [0, 1],
  TLOAD: [0],
  TSTORE: [0, 1],
  LOG1: [2],
  LOG2: [2, 3],
  LOG3: [2, 3, 4],
  LOG4: [2, 3, 4, 5],
  CALL: [0, 2],
  STATICCALL: [0],
  DELEGATECALL: [0],
};

/**
 * It simplifies nothing and assumes nothing, so what it finds holds for all calls that meet its
 * conditions.
 */
export class TracingPath implements Path {
  /** Terms with the values that they must have, in the order in which they came up. */
  readonly conditions = new Map<Node, bigint | boolean>();

  constructor(readonly valueOf: (term: Node) => bigint | boolean) {}

  private fixed(term: Term): bigint | boolean {
    if (!isNode(term)) return term;
    this.conditions.set(term, this.valueOf(term));
    return this.conditions.get(term)!;
  }

  simplify<T extends Term>(term: T): SameSort<T> {
    return ((isNode(term) ? this.conditions.get(term) : undefined) ?? term) as SameSort<T>;
  }

  range(term: Int): Range {
    return ownRange(this.simplify(term));
  }

  holds(condition: Bool): boolean {
    return isNode(condition) && condition.op === 'not'
      ? !this.fixed(condition.args[0])
      : (this.fixed(condition) as boolean);
  }

  decide(condition: Bool): boolean {
    return this.holds(condition);
  }

  constantOf(term: Int): bigint {
    return this.fixed(term) as bigint;
  }

  unwrapped(term: Int): Int {
    return term;
  }

  assume(condition: Bool): void {
    if (!this.decide(condition)) throw new InfeasiblePath();
  }

  learn(): void {}

  relyOn(): void {}
}

const rowAt = ({ semantics, frame }: Machine): Opcode | undefined =>
  semantics.opcodes[frame!.code.opcodes[frame!.pc] ?? 0];

/** The stack at the end of a stretch of code, and when the end is reached at all. */
interface Arrival {
  readonly stack: Int[];
  readonly when: Bool;
}

/**
 * Runs from a branch up to the next instruction that needs more than the stack, and merges in the
 * other ways that get there. Without this each `bound` of a handler would multiply its ways. Ways
 * that no run has gone are left out, so that coverage sees the first.
 */
function runMerging(own: Machine, path: TracingPath, coverage: Coverage): void {
  let end: Pick<Frame, 'pc' | 'stack'> | undefined;
  let [steps, ways] = [0, 0];
  const follow = (machine: Machine): Arrival | undefined => {
    const frame = machine.frame!;
    const { stack } = frame;
    for (; ; step(machine)) {
      const row = machine.task ? undefined : rowAt(machine);
      if (end && row && frame.pc === end.pc && stack.length === end.stack.length)
        return { stack, when: true };
      if (
        !row ||
        ('rules' in row && (!row.name.startsWith('JUMP') || isNode(stack.at(-1) ?? 0n))) ||
        steps++ > MAX_MERGED_STEPS
      ) {
        if (machine !== own) return undefined;
        [end, ways] = [frame, machine.task ? Infinity : ways];
        return { stack, when: true };
      }
      const condition = row.name === 'JUMPI' && path.simplify<Bool>(ne(stack.at(-2) ?? 0n, 0n));
      if (isNode(condition)) return fork(machine, condition);
    }
  };
  const fork = (machine: Machine, condition: Node): Arrival | undefined => {
    const { code, pc } = machine.frame!;
    const hasGone = (isTaken: boolean): boolean =>
      (coverage.waysIn(code)[pc] & (isTaken ? 2 : 1)) !== 0;
    const go = (from: Machine, isTaken: boolean): Arrival | undefined => {
      from.frame!.stack[from.frame!.stack.length - 2] = isTaken ? 1n : 0n;
      step(from);
      return follow(from);
    };
    const first = machine === own ? (path.valueOf(condition) as boolean) : hasGone(true);
    if (machine !== own && !hasGone(first)) return undefined;
    const copy = hasGone(!first) && machine.clone(path);
    const arrival = go(machine, first);
    const other = copy && ways++ < MAX_MERGED_WAYS ? go(copy, !first) : undefined;
    const [taken, passed] = first ? [arrival, other] : [other, arrival];
    const stack =
      taken && passed
        ? taken.stack.map((item, i) => ite(condition, item, passed.stack[i]))
        : (taken ?? passed)?.stack;
    return stack && { stack, when: choose(condition, taken?.when ?? false, passed?.when ?? false) };
  };
  const { stack, when } = follow(own)!;
  own.frame!.stack = stack;
  path.decide(when);
}

/** With `coverage`, ways that have been gone are merged in. */
export function runTracing(machine: Machine, path: TracingPath, coverage?: Coverage): void {
  for (let steps = 0; !machine.outcome; steps++) {
    if (steps > MAX_STEPS) throw new Stuck('the call is too long');
    const row = machine.task ? undefined : rowAt(machine);
    if (row && 'rules' in row) {
      const { stack, message } = machine.frame!;
      for (let i = 0, at = stack.length - 1; i < row.takes && at >= 0; i++, at--) {
        if (isNode(stack[at]) && !OPEN_OPERANDS[row.name]?.includes(i))
          stack[at] = path.constantOf(stack[at]);
      }
      if (
        coverage &&
        row.name === 'JUMPI' &&
        message.gas === 'ample' &&
        isNode(path.simplify<Bool>(ne(stack.at(-2) ?? 0n, 0n)))
      ) {
        runMerging(machine, path, coverage);
        continue;
      }
    }
    step(machine);
  }
}
