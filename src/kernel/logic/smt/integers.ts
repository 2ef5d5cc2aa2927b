// Words as mathematical integers, with one quotient and remainder for each division.
import {
  asField,
  type Bool,
  exactly,
  type Field,
  hasOp,
  identityOfSymbol,
  type Int,
  intArgs,
  isBool,
  isConstant,
  isNode,
  linear,
  type Node,
  quotientRange,
  type Range,
  type Ranges,
} from '../../term/index.ts';
import { type Encoding, numeral, Script, visibleNodes } from './script.ts';

export interface IntegerStyle {
  /**
   * Products are arbitrary functions that only obey the laws of sign and size, which keeps the
   * problem linear.
   */
  readonly opaqueProducts?: boolean;
  /** Leaves division by a term to Z3's own `div` and `mod`. */
  readonly nativeDivision?: boolean;
  /**
   * Leaves out bounds the size of a word. Laws of rounding do not need them, and they slow the
   * non-linear core.
   */
  readonly unbounded?: boolean;
}

export const LARGE = 1n << 64n;

function fieldOf(node: Node): Field | undefined {
  const field = asField(node);
  return field.base === node ? undefined : field;
}

/** The names of the parts of a division. */
interface Division {
  readonly dividend: string;
  readonly divisor: string;
  readonly quotient: string;
  readonly remainder: string;
}

export class IntegerScript extends Script {
  private readonly functions = new Map<string, string>();
  protected readonly divisions = new Map<string, Division>();
  /** The constants that each term is divided by. */
  private readonly units = new Map<Int, Set<bigint>>();

  constructor(
    nodes: readonly Node[],
    protected readonly ranges: Ranges,
    private readonly style: IntegerStyle,
  ) {
    super();
    for (const field of nodes.map(fieldOf)) {
      if (field)
        this.units.set(
          field.base,
          (this.units.get(field.base) ?? new Set([1n]))
            .add(field.unit)
            .add(field.unit * (field.span ?? 1n)),
        );
    }
  }

  protected sortOf = (node: Node): string => (isBool(node) ? 'Bool' : 'Int');
  protected decode = (value: bigint): bigint => value;

  protected arithmetic(node: Node): string {
    const field = fieldOf(node);
    if (field) return this.field(field.base, field.unit, field.span);
    if (node.op === 'variable' || node.op === 'total' || node.op === 'keccakOf')
      return this.within(this.declare('Int'), this.ranges(node));
    const args = node.args.map((arg) => this.name(arg));
    switch (node.op) {
      case 'le':
        return `(<= ${args.join(' ')})`;
      case 'eq':
        return `(= ${this.sidesOf(node) ?? args.join(' ')})`;
      case 'ite':
        return node.args[2] === 0n ? this.selected(node, args) : `(ite ${args.join(' ')})`;
      case 'sum':
        return `(+ ${args.map((arg, i) => (node.numbers[i] === 1n ? arg : `(* ${numeral(node.numbers[i])} ${arg})`)).join(' ')} ${numeral(node.numbers[args.length])})`;
      case 'product':
        return this.within(
          args.reduce((a, b) => this.times(a, b)),
          this.ranges(node),
        );
      case 'div':
      case 'quot':
        return this.within(this.division(node).quotient, this.ranges(node));
      case 'mod':
        return this.division(node).remainder;
      case 'apply':
        return this.within(
          this.applied(`user ${identityOfSymbol(node.symbol)}`, args),
          this.ranges(node),
        );
      default:
        return this.within(
          this.applied(`${node.op} ${node.numbers.join()}`, args),
          this.ranges(node),
        );
    }
  }

  protected within(name: string, { lo, hi }: Range): string {
    const range = this.style.unbounded
      ? { lo: lo < -LARGE ? -Infinity : lo, hi: hi > LARGE ? Infinity : hi }
      : { lo, hi };
    this.bound(
      range,
      (least) => `(<= ${numeral(least)} ${name})`,
      (most) => `(<= ${name} ${numeral(most)})`,
    );
    return name;
  }

  /**
   * `a - b == 0` is written `a = b`, which Z3's congruence closure sees without asking arithmetic.
   */
  private sidesOf({ args: [form, value] }: Node): string | undefined {
    const { atoms, coefficients } = linear(form as Int);
    const isPlain =
      value === 0n && atoms.length === 2 && coefficients[0] === 1n && coefficients[1] === -1n;
    return isPlain ? atoms.map((atom) => this.name(atom)).join(' ') : undefined;
  }

  /** With bounds on a constant of its own, a sum of many conditionals needs no case split. */
  private selected(node: Node, [condition, value]: readonly string[]): string {
    const name = this.declare('Int');
    this.assert(`(= ${name} (ite ${condition} ${value} 0))`);
    if (this.ranges(intArgs(node)[1]).lo >= 0n) this.assert(`(<= ${name} ${value})`);
    return this.within(name, this.ranges(node));
  }

  /** A constant equal to an arbitrary function's value. */
  private applied(label: string, args: readonly string[]): string {
    const key = `${label}/${args.length}`;
    let name = this.functions.get(key);
    if (!name) {
      this.functions.set(key, (name = `f${this.functions.size}`));
      this.lines.push(`(declare-fun ${name} (${args.map(() => 'Int').join(' ')}) Int)`);
    }
    const value = this.declare('Int');
    this.assert(`(= ${value} ${args.length === 0 ? name : `(${name} ${args.join(' ')})`})`);
    return value;
  }

  protected times(a: string, b: string): string {
    if (!this.style.opaqueProducts) return `(* ${a} ${b})`;
    const product = this.applied('times', [a, b]);
    this.assert(`(= ${product} ${this.applied('times', [b, a])})`);
    for (const [x, y] of [
      [a, b],
      [b, a],
    ]) {
      this.assert(`(=> (= ${x} 0) (= ${product} 0))`);
      this.assert(`(=> (= ${x} 1) (= ${product} ${y}))`);
      this.assert(`(=> (> ${x} 0) (ite (>= ${y} 0) (>= ${product} ${y}) (<= ${product} ${y})))`);
      this.assert(
        `(=> (< ${x} 0) (ite (>= ${y} 0) (<= ${product} (- ${y})) (>= ${product} (- ${y}))))`,
      );
    }
    return product;
  }

  private field(base: Int, unit: bigint, span: bigint | undefined): string {
    const { quotient } = this.byConstant(base, unit);
    if (span === undefined) return quotient;
    const above = this.byConstant(base, unit * span);
    return this.parentUnit(base, unit * span) === unit
      ? above.remainder
      : `(- ${quotient} (* ${span} ${above.quotient}))`;
  }

  private parentUnit(base: Int, unit: bigint): bigint {
    return [...this.units.get(base)!].reduce(
      (best, other) => (other > best && other < unit && unit % other === 0n ? other : best),
      1n,
    );
  }

  /**
   * Each quotient is taken from the one before it, so that all fields of a packed word are related
   * linearly.
   */
  private byConstant(base: Int, unit: bigint): Division {
    if (unit === 1n)
      return { dividend: this.name(base), divisor: '1', quotient: this.name(base), remainder: '0' };
    return this.shared(`${this.name(base)} by ${unit}`, () => {
      const parent = this.parentUnit(base, unit);
      // Reads of one slot by two keys have equal fields. As a function's value that follows at
      // once, and otherwise only by search.
      const value = hasOp(base, 'apply')
        ? this.applied(`quotient by ${unit}`, [this.name(base)])
        : this.declare('Int');
      const quotient = this.within(value, quotientRange(this.ranges(base), exactly(unit)));
      const remainder = this.declare('Int');
      const [dividend, divisor] = [this.byConstant(base, parent).quotient, numeral(unit / parent)];
      this.assert(`(= ${dividend} (+ (* ${divisor} ${quotient}) ${remainder}))`);
      this.assert(`(and (<= 0 ${remainder}) (<= (+ ${remainder} 1) ${divisor}))`);
      return { dividend, divisor, quotient, remainder };
    });
  }

  private shared(key: string, create: () => Division): Division {
    if (!this.divisions.has(key)) this.divisions.set(key, create());
    return this.divisions.get(key)!;
  }

  private division(node: Node): Division {
    const [dividend, divisor] = intArgs(node);
    const [x, y] = [this.name(dividend), this.name(divisor)];
    const truncates = node.op === 'quot';
    return this.shared(`${x} ${truncates} ${y}`, () => {
      // SMT-LIB leaves division by zero open; here it is zero.
      const unlessZero = (value: string): string => `(ite (= ${y} 0) 0 ${value})`;
      if (this.style.nativeDivision && !truncates) {
        return {
          dividend: x,
          divisor: y,
          quotient: unlessZero(`(div ${x} ${y})`),
          remainder: unlessZero(`(mod ${x} ${y})`),
        };
      }
      const result = (label: string): string =>
        this.style.opaqueProducts
          ? this.applied(`${label} ${truncates}`, [x, y])
          : this.declare('Int');
      const [quotient, remainder] = [result('quotient'), result('remainder')];
      const size = this.ranges(divisor).lo >= 0n ? y : `(ite (>= ${y} 0) ${y} (- ${y}))`;
      const natural = `(and (<= 0 ${remainder}) (<= (+ ${remainder} 1) ${size}))`;
      const isRemainder = truncates
        ? `(ite (>= ${x} 0) ${natural} (and (<= ${remainder} 0) (<= (- 1 ${size}) ${remainder})))`
        : natural;
      const multiple = isConstant(divisor) ? `(* ${y} ${quotient})` : this.times(y, quotient);
      const divides = `(and (= ${x} (+ ${multiple} ${remainder})) ${isRemainder})`;
      this.assert(
        this.ranges(divisor).lo > 0n
          ? divides
          : `(ite (= ${y} 0) (and (= ${quotient} 0) (= ${remainder} 0)) ${divides})`,
      );
      return { dividend: x, divisor: y, quotient, remainder };
    });
  }
}

export const isNonlinear = (node: Node): boolean =>
  node.op === 'product' ||
  ((node.op === 'div' || node.op === 'mod' || node.op === 'quot') && isNode(node.args[1] as Int));

export function encodeAsIntegers(
  conditions: readonly Bool[],
  ranges: Ranges,
  style: IntegerStyle = {},
): Encoding {
  const nodes = visibleNodes(conditions);
  return new IntegerScript(nodes, ranges, style).encode(conditions, nodes);
}
