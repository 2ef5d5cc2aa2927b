// The places at which a path splits, by which it tells the rounds of a loop.
import type { Code, Machine } from '../evm/index.ts';
import { type Bool, type Int, isConstant, type Node } from '../term/index.ts';
import type { CodeLoop } from './code-loops.ts';
import type { SymbolicPath } from './symbolic-path.ts';

/** A loop that the conditions keep within this many rounds is unrolled in full. */
export const MAX_ROUNDS = 4096;
/**
 * The place of a split. The height of the stack tells most calls of one internal function apart.
 */
export const siteAt = (code: Code, pc: number, height: number): string =>
  `${code.opcodes.length}:${pc}:${height}`;

export const siteOf = ({ frame }: Machine): string =>
  frame ? siteAt(frame.code, frame.pc, frame.stack.length) : '';

export function comparisonIn(condition: Bool): { form: Int; limit: bigint } | undefined {
  const atom =
    typeof condition === 'object' && condition.op === 'not'
      ? (condition.args[0] as Node)
      : condition;
  if (typeof atom !== 'object' || !isConstant(atom.args[1] ?? false)) return undefined;
  return { form: atom.args[0] as Int, limit: atom.args[1] as bigint };
}

/** Whether the path has gone both ways at a test of the loop. The machine is at the loop's head. */
export const hasSplitAt = ({ tests }: CodeLoop, { frame, path }: Machine): boolean =>
  tests.some(({ pc, rise }) =>
    (path as SymbolicPath).state.visits.has(siteAt(frame!.code, pc, frame!.stack.length + rise)),
  );
