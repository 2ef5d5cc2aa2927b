// Two builds mostly compute the same things, which shows without reasoning if they build the same terms.
import {
  countsIn,
  type Effect,
  type Extension,
  type Machine,
  type Operands,
  PROVED,
  type PureRow,
  type Semantics,
} from '../../kernel/evm/index.ts';
import { labelOf } from '../../kernel/logic/smt/folds.ts';
import { withProductsHidden } from '../../kernel/proof/hidden-products.ts';
import {
  apply,
  eq,
  indicator,
  type Int,
  ne,
  type Node,
  unknownsOf,
  WORDS,
} from '../../kernel/term/index.ts';

interface Product {
  readonly opcode: string;
  readonly operands: readonly Int[];
  readonly result: Int;
}

const NOTE = 'products';

const productsOf = ({ notes }: Machine): readonly Product[] =>
  (notes.get(NOTE) as Product[] | undefined) ?? [];

/** Optimizers turn `x > 0` into `x != 0`, so both get the second form. */
export function comparingWithZero({ opcodes }: Semantics): Extension {
  const rows = opcodes.filter((row): row is PureRow => row?.name === 'LT' || row?.name === 'GT');
  return {
    opcodes: rows.map((row) => ({
      ...row,
      gives(a, b, c) {
        const [low, high] = row.name === 'LT' ? [a, b] : [b, a];
        return low === 0n ? indicator(ne(high, 0n)) : row.gives(a, b, c);
      },
    })),
  };
}

/** Any word. It is a function of the open values in the term, since the rules for loops vary those. */
function standInFor(exact: Node): Int {
  const open = unknownsOf(exact).filter((unknown) => countsIn(unknown.symbol.name).length > 0);
  return apply({ name: `#product ${labelOf(exact)}`, range: WORDS }, open);
}

/**
 * An over-approximation: a product or a quotient of unknowns is any word, but the same one wherever
 * either run has the same operands. A 512-bit `mulDiv` is then a few unknowns that both share.
 */
export class SharedProducts {
  isUsed = false;

  private compute(row: PureRow, given: Operands, machine: Machine, other: Machine): Effect {
    const { path, notes } = machine;
    const operands = given.map((operand) => path.simplify(operand));
    let isProduct = false;
    const fresh = withProductsHidden(row, (exact) => {
      isProduct = true;
      return standInFor(exact);
    }).gives(operands[0], operands[1], operands[2] ?? 0n);
    const orders = row.name.startsWith('MUL')
      ? [operands, [operands[1], operands[0], ...operands.slice(2)]]
      : [operands];
    const isSame = (known: Product): boolean =>
      known.opcode === row.name &&
      orders.some((order) =>
        order.every((operand, i) => path.simplify(known.operands[i]) === operand),
      );
    const same = [...productsOf(other), ...productsOf(machine)].filter(isSame);
    const gives = isProduct ? (same.at(0)?.result ?? fresh) : fresh;
    // The path may have learnt since that their operands are equal, or that one is a constant.
    for (const { result } of same) path.learn(eq(result, gives), PROVED.consequence);
    if (!isProduct || same.length > 0) return { gives };
    this.isUsed = true;
    const product = { opcode: row.name, operands, result: gives };
    return { gives, notes: notes.set(NOTE, [...productsOf(machine), product]) };
  }

  /** `other` is the other run as far as it has come. */
  rulesFor({ opcodes }: Semantics, other: Machine): Extension {
    const rows = opcodes.filter((row): row is PureRow => row !== undefined && 'isNonlinear' in row);
    return {
      opcodes: rows.map((row) => {
        const { code, name, gas, takes } = row;
        const effect = (operands: Operands, machine: Machine): Effect =>
          this.compute(row, operands, machine, other);
        return { code, name, gas, takes, rules: [{ name, effect }] };
      }),
    };
  }
}
