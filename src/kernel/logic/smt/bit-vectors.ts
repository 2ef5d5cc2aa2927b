// For goals about bits. Each term is a signed vector wide enough for its range, so nothing wraps
// that does not wrap in the term.
import {
  bitLength,
  type Bool,
  greatest,
  hasOp,
  type Int,
  intArgs,
  isBool,
  isConstant,
  isNode,
  isPowerOfTwo,
  type Node,
  type Range,
  rangeFromParts,
  type Ranges,
} from '../../term/index.ts';
import { type Encoding, Script, visibleNodes } from './script.ts';

const MAX_WIDTH = 1100;
const BITWISE = { bitAnd: 'bvand', bitOr: 'bvor', bitXor: 'bvxor' } as const;
const COMPUTED: ReadonlySet<string> = new Set([
  'sum',
  'product',
  'div',
  'mod',
  'quot',
  'ite',
  ...Object.keys(BITWISE),
]);

const literal = (value: bigint, width: number): string =>
  `(_ bv${BigInt.asUintN(width, value)} ${width})`;

function widthOf(term: Int, ranges: Ranges): number {
  const { lo, hi } = ranges(term);
  return typeof lo === 'bigint' && typeof hi === 'bigint'
    ? bitLength(greatest(greatest(-lo - 1n, hi), 0n)) + 1
    : Infinity;
}

function resized(vector: string, from: number, to: number): string {
  if (from === to) return vector;
  return from < to
    ? `((_ sign_extend ${to - from}) ${vector})`
    : `((_ extract ${to - 1} 0) ${vector})`;
}

class BitVectorScript extends Script {
  constructor(private readonly ranges: Ranges) {
    super();
  }

  private width(term: Int): number {
    return widthOf(term, this.ranges);
  }

  protected sortOf = (node: Node): string =>
    isBool(node) ? 'Bool' : `(_ BitVec ${this.width(node)})`;
  protected decode = (value: bigint, unknown: Node): bigint =>
    isBool(unknown) ? value : BigInt.asIntN(this.width(unknown), value);

  private at(term: Int, width: number): string {
    return isConstant(term)
      ? literal(term, width)
      : resized(this.name(term), this.width(term), width);
  }

  /** The n of a term that is 2^n, or zero once n reaches 256. */
  private exponentOf(term: Int): Int | undefined {
    const isPower = (hasOp(term, 'pow') || hasOp(term, 'powWord')) && term.args[0] === 2n;
    return isPower && this.ranges(intArgs(term)[1]).lo >= 0n ? intArgs(term)[1] : undefined;
  }

  /** `vector` shifted by the exponent of a power of two, or zero where that power is. */
  private shifted(operator: string, vector: string, power: Node, width: number): string {
    const exponent = this.exponentOf(power)!;
    const wide = Math.max(width, this.width(exponent), 10);
    const result = resized(
      `(${operator} ${resized(vector, width, wide)} ${this.at(exponent, wide)})`,
      wide,
      width,
    );
    return power.op === 'pow'
      ? result
      : `(ite (bvult ${this.at(exponent, wide)} ${literal(256n, wide)}) ${result} ${literal(0n, width)})`;
  }

  protected arithmetic(node: Node): string {
    const args = intArgs(node);
    if (node.op === 'le' || node.op === 'eq') {
      const common = Math.max(...args.map((arg) => this.width(arg)));
      return `(${node.op === 'le' ? 'bvsle' : '='} ${this.at(args[0], common)} ${this.at(args[1], common)})`;
    }
    const width = this.width(node);
    switch (node.op) {
      case 'sum':
        return args.reduce(
          (sum, atom, i) => {
            const weight = node.numbers[i] < 0n ? -node.numbers[i] : node.numbers[i];
            return `(${node.numbers[i] < 0n ? 'bvsub' : 'bvadd'} ${sum} (bvmul ${literal(weight, width)} ${this.at(atom, width)}))`;
          },
          literal(node.numbers[args.length], width),
        );
      case 'product':
        return args
          .toSorted(
            (a, b) =>
              Number(this.exponentOf(a) !== undefined) - Number(this.exponentOf(b) !== undefined),
          )
          .reduce(
            (product, factor) => {
              if (this.exponentOf(factor) !== undefined)
                return this.shifted('bvshl', product, factor as Node, width);
              return `(bvmul ${product} ${this.at(factor, width)})`;
            },
            literal(1n, width),
          );
      case 'ite':
        return `(ite ${this.name(args[0])} ${this.at(args[1], width)} ${this.at(args[2], width)})`;
      case 'bitAnd':
      case 'bitOr':
      case 'bitXor':
        return `(${BITWISE[node.op]} ${this.at(args[0], width)} ${this.at(args[1], width)})`;
      case 'div':
      case 'mod':
      case 'quot': {
        const common = Math.max(width, this.width(args[0]), this.width(args[1])) + 1;
        return resized(this.division(node, common), common, width);
      }
      default:
        return this.exponentOf(node) === undefined
          ? this.arbitrary(node)
          : this.shifted('bvshl', literal(1n, width), node, width);
    }
  }

  private division(node: Node, width: number): string {
    const [dividend, divisor] = intArgs(node);
    const [x, y, zero] = [this.at(dividend, width), this.at(divisor, width), literal(0n, width)];
    if (node.op !== 'quot' && isConstant(divisor) && isPowerOfTwo(divisor)) {
      return node.op === 'div'
        ? `(bvashr ${x} ${literal(BigInt(bitLength(divisor) - 1), width)})`
        : `(bvand ${x} ${literal(divisor - 1n, width)})`;
    }
    if (node.op === 'div' && isNode(divisor) && this.exponentOf(divisor) !== undefined)
      return this.shifted('bvashr', x, divisor, width);
    const remainder = `(bvsmod ${x} (ite (bvslt ${y} ${zero}) (bvneg ${y}) ${y}))`;
    const exact =
      this.ranges(dividend).lo >= 0n || node.op === 'quot' ? x : `(bvsub ${x} ${remainder})`;
    return `(ite (= ${y} ${zero}) ${zero} ${node.op === 'mod' ? remainder : `(bvsdiv ${exact} ${y})`})`;
  }

  /**
   * Any value in the node's range. Applications are not even tied to each other, which only allows
   * more solutions.
   */
  private arbitrary(node: Node): string {
    const width = this.width(node);
    const name = this.declare(this.sortOf(node));
    this.bound(
      this.ranges(node),
      (lo) => `(bvsle ${literal(lo, width)} ${name})`,
      (hi) => `(bvsle ${name} ${literal(hi, width)})`,
    );
    return name;
  }
}

export const isBitwise = (node: Node): boolean =>
  node.op in BITWISE || ((node.op === 'pow' || node.op === 'powWord') && node.args[0] === 2n);

/**
 * A result cut to the range that a condition gives it would meet that condition by wrapping, so it
 * gets room for all that its operands allow.
 */
function unwrappedRanges(nodes: readonly Node[], known: Ranges): Ranges {
  const wide = new Map<Int, Range>();
  const ranges: Ranges = (term) => wide.get(term) ?? known(term);
  const exponents = new Set(
    nodes.filter(({ op }) => op === 'pow' || op === 'powWord').map(({ args }) => args[1]),
  );
  for (const node of nodes) {
    if (!COMPUTED.has(node.op) || exponents.has(node)) continue;
    wide.set(node, rangeFromParts(node, ranges));
    if (widthOf(node, ranges) > MAX_WIDTH) wide.delete(node);
  }
  return ranges;
}

/** Conditions on values too wide for a vector are left out, which only allows more solutions. */
export function encodeAsBitVectors(conditions: readonly Bool[], known: Ranges): Encoding {
  const ranges = unwrappedRanges(visibleNodes(conditions), known);
  const fitting = conditions.filter((condition) =>
    visibleNodes([condition]).every((node) => isBool(node) || widthOf(node, ranges) <= MAX_WIDTH),
  );
  return new BitVectorScript(ranges).encode(fitting, visibleNodes(fitting));
}
