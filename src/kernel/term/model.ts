import { getOrCompute } from '../../base/maps.ts';
import { COST, spend } from '../../base/work.ts';
import { div, mod } from './division.ts';
import { ADDRESSES, clamp } from './range.ts';
import { instantiate, mapArgs } from './substitution.ts';
import {
  type Bool,
  identityOfSymbol,
  type Int,
  intArgs,
  isConstant,
  isNode,
  isUnknown,
  LimitError,
  type Node,
  type Symbol,
  type Term,
} from './term.ts';
import { visitDeepParts } from './traverse.ts';

/** A model evaluates a binder index by index, up to this many. */
const MAX_ENUMERATED = 5000n;

export interface TableEntry {
  readonly args: readonly bigint[];
  readonly value: bigint;
  /** The node whose value this is. */
  readonly node: Node;
}

/** Gives the value of a closed binder with too many indices to try, or nothing when it cannot. */
export type WideBinders = (binder: Node, model: Model) => bigint | boolean | undefined;

/** Addresses differ unless they were chosen, since coinciding ones are the special case. */
function defaultValue(node: Node): bigint {
  const isAddress = node.op === 'variable' && node.range.hi === ADDRESSES.hi;
  return clamp(isAddress ? 0x10000n + BigInt(node.hash % 0xf0000) : 0n, node.range);
}

/** The value of an operator, given a way to the values of its operands. */
export function computeNode(
  node: Node,
  valueOf: (term: Term) => bigint | boolean,
): bigint | boolean {
  const { op, args, numbers } = node;
  if (op === 'and') return args.every(valueOf);
  if (op === 'not') return !valueOf(args[0]);
  if (op === 'eq') return valueOf(args[0]) === valueOf(args[1]);
  if (op === 'le') return valueOf(args[0]) <= valueOf(args[1]);
  if (op === 'ite') return valueOf(args[valueOf(args[0]) ? 1 : 2]);
  if (op === 'mod' || op === 'div')
    return (op === 'mod' ? mod : div)(
      valueOf(args[0]) as bigint,
      valueOf(args[1]) as bigint,
    ) as bigint;
  if (op !== 'sum') return mapArgs(node, valueOf) as bigint | boolean;
  let sum = numbers[args.length];
  for (let i = 0; i < args.length; i++)
    sum +=
      numbers[i] === 1n ? (valueOf(args[i]) as bigint) : numbers[i] * (valueOf(args[i]) as bigint);
  return sum;
}

/** The value of a term in which `leaf` has the given value, and is all that is unknown. */
export function valueWith(term: Int, leaf: Node, value: bigint): bigint {
  const values = new Map<Node, bigint | boolean>([[leaf, value]]);
  const valueOf = (part: Term): bigint | boolean => {
    if (!isNode(part)) return part;
    if (!values.has(part)) values.set(part, computeNode(part, valueOf));
    return values.get(part)!;
  };
  return valueOf(term) as bigint;
}

/**
 * A value for every variable and arbitrary function, under which every term is computed with real
 * hashes and precompiles. It is what a counterexample is made of. The choices are only wishes:
 * where two applications meet at the same arguments the earlier one counts. Given `f(x) = 1`,
 * `f(y) = 2` and `x = y = 0`, both are 1. So a model is always a true interpretation, whatever
 * proposed it.
 */
export class Model {
  private readonly values = new Map<Node, bigint | boolean>();
  private readonly tables = new Map<string, Map<string, TableEntry>>();
  private areTablesFilled = false;

  constructor(
    readonly choices: ReadonlyMap<Node, bigint> = new Map(),
    private readonly wideBinders?: WideBinders,
  ) {}

  /** A model in which the given choices come first. */
  with(changes: Iterable<readonly [Node, bigint]>): Model {
    const choices = new Map(changes);
    for (const [node, value] of this.choices) if (!choices.has(node)) choices.set(node, value);
    return new Model(choices, this.wideBinders);
  }

  int(term: Int): bigint {
    return this.evaluate(term) as bigint;
  }

  holds(condition: Bool): boolean {
    return this.evaluate(condition) as boolean;
  }

  /** Like `holds`, but false where the condition is too large to compute. */
  satisfies(condition: Bool): boolean {
    try {
      return this.holds(condition);
    } catch (error) {
      if (error instanceof LimitError) return false;
      throw error;
    }
  }

  /** The unknown whose choice gives this one its value. */
  representative(unknown: Node): Node {
    return unknown.op === 'apply' ? this.lookUp(unknown).node : unknown;
  }

  /** Where an arbitrary function has been chosen or looked at. */
  entries(symbol: Symbol): TableEntry[] {
    this.fillTables();
    return [...(this.tables.get(identityOfSymbol(symbol))?.values() ?? [])];
  }

  readonly evaluate = (term: Term): bigint | boolean => {
    if (!isNode(term)) return term;
    let value = this.values.get(term);
    if (value === undefined) {
      spend(COST.evaluation);
      visitDeepParts(term, this.values, this.evaluate);
      this.values.set(term, (value = this.compute(term)));
    }
    return value;
  };

  private compute(node: Node): bigint | boolean {
    if (isUnknown(node)) {
      const value = node.op === 'apply' ? this.lookUp(node).value : this.choiceFor(node);
      return node.op === 'flag' ? value === 1n : value;
    }
    return node.op === 'forall' || node.op === 'total'
      ? this.enumerate(node)
      : computeNode(node, this.evaluate);
  }

  private choiceFor(node: Node): bigint {
    const chosen = this.choices.get(node);
    return chosen === undefined ? defaultValue(node) : clamp(chosen, node.range);
  }

  /**
   * Enters the chosen applications first, so that one that was not chosen cannot take their place.
   */
  private fillTables(): void {
    if (this.areTablesFilled) return;
    this.areTablesFilled = true;
    for (const node of this.choices.keys()) if (node.op === 'apply') this.evaluate(node);
  }

  private lookUp(node: Node): TableEntry {
    this.fillTables();
    const args = intArgs(node).map((arg) => (isConstant(arg) ? arg : this.int(arg)));
    const table = getOrCompute(
      this.tables,
      identityOfSymbol(node.symbol),
      () => new Map<string, TableEntry>(),
    );
    const key = args.map((arg) => arg.toString(32)).join();
    let entry = table.get(key);
    if (!entry) table.set(key, (entry = { args, value: this.choiceFor(node), node }));
    return entry;
  }

  private enumerate(binder: Node): bigint | boolean {
    const count = this.int(binder.args[1] as Int);
    if (count > MAX_ENUMERATED) {
      const value = this.wideBinders?.(binder, this);
      if (value === undefined) throw new LimitError(`a quantifier ranges over ${count} values`);
      return value;
    }
    let sum = 0n;
    for (let index = 0n; index < count; index++) {
      const value = this.evaluate(instantiate(binder, index));
      if (value === false) return false;
      if (value !== true) sum += value;
    }
    return binder.op === 'forall' ? true : sum;
  }
}
