import { COST, spend } from '../../../base/work.ts';
import {
  bitLength,
  type Bool,
  computeNode,
  contains,
  exactly,
  greatest,
  type Int,
  intArgs,
  isConstant,
  isLowestBit,
  isNode,
  isPowerOfTwo,
  isWithin,
  least,
  lowestBit,
  type Node,
  POW256,
  type Range,
  rangeFromParts,
  WORDS,
} from '../../term/index.ts';

/** The numbers that leave `residue` when divided by `modulus`, a power of two. */
export interface LowBits {
  readonly modulus: bigint;
  readonly residue: bigint;
}

/** The numbers from `lo` to `hi` with certain low bits. Both ends are among them. */
export interface Piece {
  readonly lo: bigint;
  readonly hi: bigint;
  readonly modulus: bigint;
}

/** Stands for all bits, in what is known of a constant. */
const ALL_BITS = POW256 * POW256;
const NO_BITS: LowBits = { modulus: 1n, residue: 0n };

const lowBitsOf = (value: bigint, modulus: bigint): LowBits => ({
  modulus,
  residue: value & (modulus - 1n),
});

/**
 * What terms in one variable can be while the variable stays in a piece. It keeps a range for each
 * term, and on demand its low bits. On the piece from 2^128 to 2^129 - 1, `x > 2^64` is true,
 * `x / 2^128` is 1, and `x mod 2` is open. On a piece of one number it is exact.
 */
export class Enclosure {
  private readonly ranges = new Map<Node, Range>();
  private readonly truths = new Map<Node, boolean | undefined>();
  private readonly knownBits = new Map<Node, LowBits>();

  constructor(readonly piece: Piece) {}

  /** Nothing if the condition may go either way. */
  truth(condition: Bool): boolean | undefined {
    if (!isNode(condition)) return condition;
    if (!this.truths.has(condition)) this.truths.set(condition, this.decide(condition));
    return this.truths.get(condition);
  }

  readonly range = (term: Int): Range => {
    if (isConstant(term)) return exactly(term);
    let range = this.ranges.get(term);
    if (!range) {
      spend(COST.enclosure);
      this.ranges.set(term, (range = this.bound(term)));
    }
    return range;
  };

  private valueOf(term: Int): bigint | undefined {
    const { lo, hi } = this.range(term);
    return lo === hi ? (lo as bigint) : undefined;
  }

  private decide({ op, args }: Node): boolean | undefined {
    if (op === 'not') {
      const truth = this.truth(args[0] as Bool);
      return truth === undefined ? undefined : !truth;
    }
    if (op === 'and') {
      if (args.some((part) => this.truth(part as Bool) === false)) return false;
      return args.every((part) => this.truth(part as Bool)) || undefined;
    }
    const [form, limit] = args as [Node, bigint];
    const range = this.range(form);
    if (op === 'le') return range.lo > limit ? false : range.hi <= limit || undefined;
    if (!contains(range, limit)) return false;
    if (range.lo === range.hi) return true;
    const { modulus, residue } = this.piece.modulus === 1n ? NO_BITS : this.lowBits(form);
    return (limit - residue) % modulus === 0n ? undefined : false;
  }

  private branchOf(conditional: Node): Int | undefined {
    const truth = this.truth(conditional.args[0] as Bool);
    return truth === undefined ? undefined : intArgs(conditional)[truth ? 1 : 2];
  }

  private bound(node: Node): Range {
    if (node.op === 'variable') return this.piece;
    if (node.op === 'ite') {
      const branch = this.branchOf(node);
      return branch === undefined ? rangeFromParts(node, this.range) : this.range(branch);
    }
    if (intArgs(node).every((arg) => this.valueOf(arg) !== undefined))
      return exactly(computeNode(node, (arg) => this.valueOf(arg as Int)!) as bigint);
    if (this.piece.modulus === 1n) return rangeFromParts(node, this.range);
    const value = this.valueByLowBits(node);
    if (value !== undefined) return exactly(value);
    const { lo, hi } = rangeFromParts(node, this.range);
    // A remainder is no less than its low bits.
    return { lo: node.op === 'mod' ? greatest(lo, this.lowBitsFromParts(node).residue) : lo, hi };
  }

  /** The value of a mask that keeps only bits that are known. */
  private valueByLowBits(node: Node): bigint | undefined {
    const [a, b] = intArgs(node);
    const masked = (term: Int, mask: bigint | undefined): bigint | undefined => {
      if (mask === undefined || mask < 0n) return undefined;
      const { modulus, residue } = this.lowBits(term);
      return mask < modulus ? residue & mask : undefined;
    };
    if (node.op === 'mod') {
      const span = this.valueOf(b) ?? 0n;
      return isPowerOfTwo(span) ? masked(a, span - 1n) : undefined;
    }
    if (node.op !== 'bitAnd') return undefined;
    const { residue } = this.lowBits(a);
    const isKnown =
      residue !== 0n &&
      [a, b].every((operand) => isWithin(this.range(operand), WORDS)) &&
      isLowestBit(node, POW256);
    return isKnown
      ? lowestBit(residue)
      : (masked(a, this.valueOf(b)) ?? masked(b, this.valueOf(a)));
  }

  private lowBits(term: Int): LowBits {
    const value = this.valueOf(term);
    if (value !== undefined) return lowBitsOf(value, ALL_BITS);
    const node = term as Node;
    if (!this.knownBits.has(node)) this.knownBits.set(node, this.lowBitsFromParts(node));
    return this.knownBits.get(node)!;
  }

  private lowBitsFromParts(node: Node): LowBits {
    const args = intArgs(node);
    if (node.op === 'variable') return lowBitsOf(this.piece.lo, this.piece.modulus);
    if (node.op === 'sum') {
      const parts = args.map((atom) => this.lowBits(atom));
      return lowBitsOf(
        parts.reduce(
          (sum, { residue }, i) => sum + residue * node.numbers[i],
          node.numbers[args.length],
        ),
        parts.map(({ modulus }, i) => modulus * lowestBit(node.numbers[i])).reduce(least),
      );
    }
    if (node.op === 'ite') {
      const branch = this.branchOf(node);
      return branch === undefined ? NO_BITS : this.lowBits(branch);
    }
    const divisor = node.op === 'div' || node.op === 'mod' ? (this.valueOf(args[1]) ?? 0n) : 0n;
    if (!isPowerOfTwo(divisor)) return NO_BITS;
    const { modulus, residue } = this.lowBits(args[0]);
    if (node.op === 'mod') return lowBitsOf(residue, least(modulus, divisor));
    return modulus > divisor ? { modulus: modulus / divisor, residue: residue / divisor } : NO_BITS;
  }
}

function pieceWithin(lo: bigint, hi: bigint, { modulus, residue }: LowBits): Piece[] {
  const piece = {
    lo: lo + ((residue - lo) & (modulus - 1n)),
    hi: hi - ((hi - residue) & (modulus - 1n)),
    modulus,
  };
  return piece.lo <= piece.hi ? [piece] : [];
}

/** The middle power of two in a piece, or else its number with the most low zeros. */
function roundNumberIn(lo: bigint, hi: bigint): bigint {
  if (lo < 0n) return hi >= 0n ? 0n : -roundNumberIn(-hi - 1n, -lo - 1n);
  const [shortest, longest] = [bitLength(lo), bitLength(hi)];
  if (shortest < longest) return 1n << BigInt((shortest + longest) >> 1);
  const lowBitCount = BigInt(bitLength(lo ^ hi) - 1);
  return (hi >> lowBitCount) << lowBitCount;
}

/** The two ways to cut a piece of several numbers. Code that scans bits is simple on the parts. */
export const cuts = {
  bySize: ({ lo, hi, modulus }: Piece): Piece[] => {
    const [middle, bits] = [roundNumberIn(lo, hi), lowBitsOf(lo, modulus)];
    return [...pieceWithin(lo, middle - 1n, bits), ...pieceWithin(middle, hi, bits)];
  },
  byLowBit: ({ lo, hi, modulus }: Piece): Piece[] => {
    const { residue } = lowBitsOf(lo, modulus);
    return [residue, residue + modulus].flatMap((longer) =>
      pieceWithin(lo, hi, { modulus: 2n * modulus, residue: longer }),
    );
  },
};
