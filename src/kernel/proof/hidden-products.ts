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
 * The opcode with a stand-in for each result that is a product or a quotient of unknowns, beside
 * any that its operands had. A stand-in must allow the exact value, so that it only adds runs.
 */
export function withProductsHidden(
  row: PureRow,
  standIn: (exact: Node, operands: Int[]) => Int,
): PureRow {
  const gives: PureRow['gives'] = (a, b, c) => {
    const [exact, operands] = [row.gives(a, b, c), [a, b, c].slice(0, row.takes)];
    const isNew = (node: Node): boolean => !operands.includes(node);
    const isProduct =
      isNode(exact) && subterms([exact], isNew).some((node) => isNew(node) && isNonlinear(node));
    return isProduct ? standIn(exact, operands) : exact;
  };
  return { ...row, gives };
}

/** The arithmetic opcodes, with a function of the operands as the stand-in. */
export function hidingProducts({ opcodes }: Semantics, onHidden: () => void): Extension {
  const hiding = (row: PureRow): PureRow =>
    withProductsHidden({ ...row, isNonlinear: false }, (_, operands) => {
      onHidden();
      const commutes = row.name === 'MUL' && operands.every(isNode);
      return apply(symbolOf(row), commutes ? (operands as Node[]).sort(compareNodes) : operands);
    });
  return {
    opcodes: opcodes.flatMap((row) =>
      row && HIDDEN.has(row.name) ? [hiding(row as PureRow)] : [],
    ),
  };
}
