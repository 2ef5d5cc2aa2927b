// Many claims about code full of products do not depend on them, and are proved much sooner if
// nothing reasons about them.
import type { Extension, PureRow, Semantics } from '../evm/index.ts';
import { isNonlinear } from '../logic/smt/index.ts';
import {
  apply,
  compareNodes,
  type Int,
  isNode,
  type Node,
  subterms,
  type Symbol,
  WORDS,
} from '../term/index.ts';

const HIDDEN = new Set(['MUL', 'DIV', 'SDIV', 'MOD', 'SMOD', 'ADDMOD', 'MULMOD']);
const symbols = new Map<string, Symbol>();

/**
 * Models compute the function, so a run stays real. To the simplifier and to Z3 it is any function
 * into words.
 */
function symbolOf({ name, gives }: PureRow): Symbol {
  const compute = (args: readonly bigint[]): bigint =>
    gives(...(args.map((arg) => BigInt.asUintN(256, arg)) as [bigint, bigint, bigint])) as bigint;
  if (!symbols.has(name)) symbols.set(name, { name: `#${name}`, range: WORDS, compute });
  return symbols.get(name)!;
}

/**
 * Whether an instruction has made a product or a quotient of unknowns, beside any that its operands
 * had.
 */
export function isNonlinearIn(operands: readonly Int[], result: Int): boolean {
  const isNew = (node: Node): boolean => !operands.includes(node);
  return subterms([result], isNew).some((node) => isNew(node) && isNonlinear(node));
}

/**
 * The arithmetic opcodes, with a function in the place of each result that is not linear in the
 * operands.
 */
export function hidingProducts({ opcodes }: Semantics, onHidden: () => void): Extension {
  const hiding = (row: PureRow): PureRow => ({
    ...row,
    isNonlinear: false,
    gives: (a, b, c) => {
      const exact = row.gives(a, b, c);
      const operands: Int[] = [a, b, c].slice(0, row.takes);
      if (!isNonlinearIn(operands, exact)) return exact;
      onHidden();
      return apply(
        symbolOf(row),
        row.name === 'MUL' && operands.every(isNode)
          ? (operands as Node[]).sort(compareNodes)
          : operands,
      );
    },
  });
  return {
    opcodes: opcodes.flatMap((row) =>
      row && HIDDEN.has(row.name) ? [hiding(row as PureRow)] : [],
    ),
  };
}
