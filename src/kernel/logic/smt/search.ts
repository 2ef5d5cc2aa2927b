// Most branches can be taken by changing a value or two of the last model, which is far cheaper
// than asking Z3.
import {
  addRanges,
  asField,
  type Bool,
  clamp,
  contains,
  exactly,
  floorDiv,
  instantiate,
  type Int,
  intArgs,
  intersect,
  isEmpty,
  isNode,
  isUnknown,
  LimitError,
  type Model,
  type Node,
  type Range,
  type Ranges,
  unscaleRange,
  unknownsOf,
} from '../../term/index.ts';

type Move = readonly (readonly [Node, bigint])[];

const MAX_VISITS = 600;
/** A quantifier over more indices than this is made shorter, and not mended index by index. */
const MAX_MENDED = 8n;

const atLeast = (lo: bigint): Range => ({ lo, hi: Infinity });
const atMost = (hi: bigint): Range => ({ lo: -Infinity, hi });

/**
 * Finds, by working backwards through a term, unknowns whose change gives the term a wanted value.
 */
class Inverter {
  private visits = 0;

  constructor(
    private readonly model: Model,
    private readonly ranges: Ranges,
    private readonly random: (below: number) => number,
  ) {}

  private firstOf<T>(
    options: readonly T[],
    attempt: (option: T, position: number) => Move | undefined,
  ): Move | undefined {
    const start = this.random(options.length);
    for (let i = 0; i < options.length && this.visits++ < MAX_VISITS; i++) {
      const position = (start + i) % options.length;
      const move = attempt(options[position], position);
      if (move) return move;
    }
    return undefined;
  }

  make(condition: Bool, truth: boolean): Move | undefined {
    if (!isNode(condition)) return undefined;
    const [form, limit] = condition.args as [Int, bigint];
    switch (condition.op) {
      case 'not':
        return this.make(condition.args[0] as Bool, !truth);
      case 'and':
        return this.firstOf(
          (condition.args as Bool[]).filter((part) => this.model.holds(part) !== truth),
          (part) => this.make(part, truth),
        );
      case 'le':
        return this.move(form, truth ? atMost(limit) : atLeast(limit + 1n));
      case 'eq':
        return this.firstOf(
          truth ? [exactly(limit)] : [atLeast(limit + 1n), atMost(limit - 1n)],
          (target) => this.move(form, target),
        );
      case 'forall':
        return this.makeUniversal(condition, truth);
      case 'flag':
        return [[condition, BigInt(truth)]];
      default:
        return undefined;
    }
  }

  /** Mends the first index at which it fails, or breaks it at the last. */
  private makeUniversal(binder: Node, truth: boolean): Move | undefined {
    const count = binder.args[1] as Int;
    const size = this.model.int(count);
    if (size > MAX_MENDED) return this.move(count, atMost(MAX_MENDED));
    if (!truth)
      return size > 0n
        ? this.make(instantiate(binder, size - 1n) as Bool, false)
        : this.move(count, atLeast(1n));
    const instances = Array.from(
      { length: Number(size) },
      (_, i) => instantiate(binder, BigInt(i)) as Bool,
    );
    return this.make(instances.find((instance) => !this.model.holds(instance)) ?? true, true);
  }

  /** Moves the term into the target, or as near to it as its own range allows. */
  private move(term: Int, wanted: Range): Move | undefined {
    if (!isNode(term) || isEmpty(wanted) || this.visits++ > MAX_VISITS) return undefined;
    const value = this.model.int(term);
    const possible = this.ranges(term);
    if (isEmpty(possible)) return undefined;
    const common = intersect(wanted, possible);
    const target = isEmpty(common) ? exactly(clamp(clamp(value, wanted), possible)) : common;
    if (contains(target, value)) return undefined;
    if (isUnknown(term)) return [[this.model.representative(term), clamp(value, target)]];
    const args = intArgs(term);
    const valueAt = (i: number): bigint => this.model.int(args[i]);
    const nearest = clamp(value, target);
    if (term.symbol.definition)
      return this.move(term.symbol.definition(args.with(-1, valueAt(args.length - 1))), target);
    if (term.symbol.steer) {
      const steered = term.symbol.steer(
        args.map((_, i) => valueAt(i)),
        target,
        term.hash,
      );
      if (args.some((arg, i) => !contains(this.ranges(arg), steered[i]))) return undefined;
      const changes = args.flatMap((arg, i) => this.move(arg, exactly(steered[i])) ?? []);
      return changes.length > 0 ? changes : undefined;
    }
    switch (term.op) {
      case 'sum':
        return this.firstOf(args, (atom, i) => {
          const others = value - term.numbers[i] * valueAt(i);
          return this.move(
            atom,
            unscaleRange(addRanges(target, exactly(-others)), term.numbers[i]),
          );
        });
      case 'product':
        return this.firstOf(args, (factor, i) => {
          const others = args.reduce<bigint>(
            (product, _, j) => (j === i ? product : product * valueAt(j)),
            1n,
          );
          return this.move(
            factor,
            others === 0n ? atLeast(BigInt(1 + this.random(3))) : unscaleRange(target, others),
          );
        });
      case 'div':
      case 'quot':
        if (valueAt(1) === 0n) return this.move(args[1], atLeast(1n));
        return (
          this.move(
            args[0],
            exactly(
              nearest * valueAt(1) +
                (valueAt(1) > 0n ? valueAt(0) - floorDiv(valueAt(0), valueAt(1)) * valueAt(1) : 0n),
            ),
          ) ?? this.move(args[1], atLeast(valueAt(1) * 2n))
        );
      case 'mod': {
        if (valueAt(1) <= nearest) return this.move(args[1], atLeast(nearest + 1n));
        // A word that is pushed back into its range would lose its lower fields.
        const { base, unit } = asField(term);
        const keepsLowerFields = (change: bigint): boolean =>
          unit === 1n || contains(this.ranges(base), this.model.int(base) + unit * change);
        return this.firstOf([0n, 0n, 0n, 1n, -1n], (wraps) => {
          const shift = wraps * valueAt(1) - value;
          return keepsLowerFields(nearest + shift)
            ? this.move(args[0], addRanges(target, exactly(valueAt(0) + shift)))
            : undefined;
        });
      }
      case 'ite': {
        const isFirst = this.model.holds(args[0] as Bool);
        return this.firstOf([true, false], (flips) =>
          flips ? this.make(args[0] as Bool, !isFirst) : this.move(args[isFirst ? 1 : 2], target),
        );
      }
      case 'bitAnd':
      case 'bitOr':
      case 'bitXor':
        return this.firstOf(args, (operand, i) =>
          this.move(operand, exactly(valueAt(i) ^ value ^ nearest)),
        );
      default:
        return this.firstOf(unknownsOf(term), (unknown) =>
          this.move(unknown, atLeast(this.model.int(unknown) + BigInt(1 + this.random(4)))),
        );
    }
  }
}

/** The same input must give the same result, so the numbers are not really random. */
export function generator(state: number): (below: number) => number {
  return (below) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % Math.max(below, 1);
  };
}

/** A model of all the conditions within a few changes of `start`, if one turns up. */
export function searchModel(
  start: Model,
  conditions: readonly Bool[],
  ranges: Ranges,
  moves: number,
  random = generator(1),
): Model | undefined {
  let model = start;
  try {
    for (let left = moves; ; left--) {
      const broken = conditions.findLast((condition) => !model.holds(condition));
      if (broken === undefined) return model;
      const move = left > 0 ? new Inverter(model, ranges, random).make(broken, true) : undefined;
      if (!move) return undefined;
      model = model.with(move);
    }
  } catch (error) {
    if (error instanceof LimitError) return undefined;
    throw error;
  }
}

const RESTARTS = 60;
const RESTARTS_BY_FIELDS = 300;
const SIZES = [3, 8, 20, 64, 90, 120];

/** A value for an unknown, in which each of its fields has a value of its own. */
function packed(unknown: Node, fields: readonly Node[], valueFor: (node: Node) => bigint): bigint {
  return fields
    .filter((field) => asField(field).base === unknown)
    .reduce((word, field) => {
      const { unit, span } = asField(field);
      return word + unit * (valueFor(field) - (span ? (word / unit) % span : word / unit));
    }, valueFor(unknown));
}

/**
 * Searches again and again from other values of the unknowns among the operands. Most false laws of
 * arithmetic fail for most values.
 */
export function searchFromScattered(
  start: Model,
  operands: readonly Node[],
  conditions: readonly Bool[],
  ranges: Ranges,
  moves: number,
): Model | undefined {
  const random = generator(2);
  const fields = operands.filter(
    (operand) => !isUnknown(operand) && isUnknown(asField(operand).base as Node),
  );
  // Words with empty upper fields meet more conditions, so they come first.
  for (let round = 0; round < RESTARTS + (fields.length > 0 ? RESTARTS_BY_FIELDS : 0); round++) {
    const scattered = (): bigint => {
      const size =
        SIZES[random(2) === 0 ? round % SIZES.length : random(1 + (round % SIZES.length))];
      return (BigInt(random(1 << 24)) << BigInt(size)) / ((1n << 24n) - 3n);
    };
    const choices = operands
      .filter(isUnknown)
      .map((unknown): [Node, bigint] => [
        unknown,
        packed(unknown, round < RESTARTS ? [] : fields, (node) => clamp(scattered(), ranges(node))),
      ]);
    const model = searchModel(start.with(choices), conditions, ranges, moves, random);
    if (model) return model;
  }
  return undefined;
}
