// Terms over a call's inputs and the state before it, and their values for one call.
import { type Path, Store, Stuck } from '../../kernel/evm/index.ts';
import {
  apply,
  computeNode,
  type Int,
  isBinder,
  isNode,
  isUnknown,
  keccak,
  type Node,
  type Operator,
  type Range,
  type Symbol,
  type Term,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';

/** Evaluation recurses. */
const MAX_DEPTH = 600;

/**
 * A store as the call finds it, or after one more write. It compares no keys: a read stays a read
 * until it is evaluated.
 */
export class Version extends Store {
  private readonly symbol: Symbol;
  private readonly successors = new Map<Int, Map<Int, Version>>();
  lastWrite: readonly [key: Formula, value: Formula] | undefined;
  /** Its contents in the call that was last evaluated. */
  contents: Store = Store.zeros;
  call = -1;

  constructor(
    private readonly versions: Map<string, Version>,
    readonly origin: number | { readonly earlier: Version; readonly key: Int; readonly value: Int },
  ) {
    super();
    this.symbol = { name: `#version${versions.size}`, range: WORDS };
    versions.set(this.symbol.name, this);
  }

  override read(key: Int): Int {
    return typeof this.origin === 'object' && this.origin.key === key
      ? this.origin.value
      : apply(this.symbol, [key]);
  }

  override write(key: Int, value: Int): Store {
    return this.set(key, value);
  }

  override set(key: Int, value: Int): Store {
    const byValue = this.successors.get(key) ?? new Map<Int, Version>();
    if (!byValue.has(value))
      this.successors.set(
        key,
        byValue.set(value, new Version(this.versions, { earlier: this, key, value })),
      );
    return byValue.get(value)!;
  }

  override writtenKeys(): never {
    throw new Stuck('the keys of a store are not known');
  }
}

/** A node with room for its value, so that evaluation looks nothing up. */
class Cell {
  readonly op: Operator;
  readonly numbers: readonly bigint[];
  readonly symbol: Symbol;
  /** The call for which the value holds. */
  call = -1;
  value: bigint | boolean = 0n;
  /** What it was last computed from, where that is worth remembering. */
  readonly operands: unknown[];

  constructor(
    { op, numbers, symbol }: Node,
    readonly args: readonly Formula[],
    readonly source: Version | number | undefined,
  ) {
    this.op = op;
    this.numbers = numbers;
    this.symbol = symbol;
    this.operands = Array.from({
      length: source instanceof Version ? 2 : op === 'keccak' ? args.length : 0,
    });
  }
}

export type Formula = Cell | bigint | boolean;

export class Formulas {
  private readonly versions = new Map<string, Version>();
  private readonly firstVersions: Version[] = [];
  private readonly inputIndices = new Map<Node, number>();
  private readonly cells = new Map<Node, Cell>();
  private call = 0;
  private inputs: readonly bigint[] = [];
  private stores: readonly Store[] = [];
  private path!: Path;

  input(index: number, range: Range): Node {
    const node = variable(`#input${index}`, range);
    this.inputIndices.set(node, index);
    return node;
  }

  /** Stands for the store at that position among those of the call. */
  store(index: number): Version {
    return (this.firstVersions[index] ??= new Version(this.versions, index));
  }

  /**
   * Refuses a term that has no value given the inputs and the stores, such as one that holds the
   * gas left.
   */
  of(term: Term): Formula {
    if (!isNode(term)) return term;
    if (!this.cells.has(term)) {
      const source = this.inputIndices.get(term) ?? this.versions.get(term.symbol.name);
      if (isBinder(term) || (isUnknown(term) && source === undefined) || term.depth > MAX_DEPTH)
        throw new Stuck('a value does not follow from the inputs');
      if (source instanceof Version) this.writesOf(source);
      this.cells.set(
        term,
        new Cell(
          term,
          term.args.map((arg) => this.of(arg)),
          source,
        ),
      );
    }
    return this.cells.get(term)!;
  }

  /** The keys and values that lead to a version, latest first. */
  writesOf(version: Version): (readonly [key: Formula, value: Formula])[] {
    const writes = [];
    for (; typeof version.origin === 'object'; version = version.origin.earlier) {
      writes.push(
        (version.lastWrite ??= [this.of(version.origin.key), this.of(version.origin.value)]),
      );
      if (writes.length > MAX_DEPTH) throw new Stuck('there are too many writes');
    }
    return writes;
  }

  /** From now on, values are those of this call. */
  bind(inputs: readonly bigint[], stores: readonly Store[], path: Path): void {
    this.call++;
    this.inputs = inputs;
    this.stores = stores;
    this.path = path;
  }

  contentsOf(version: Version): Store {
    const { origin, lastWrite } = version;
    if (typeof origin === 'number') return this.stores[origin];
    if (version.call !== this.call) {
      version.contents = this.contentsOf(origin.earlier).set(
        this.int(lastWrite![0]),
        this.int(lastWrite![1]),
      );
      version.call = this.call;
    }
    return version.contents;
  }

  int(formula: Formula): bigint {
    return this.valueOf(formula) as bigint;
  }

  readonly valueOf = (formula: Formula): bigint | boolean => {
    if (typeof formula !== 'object') return formula;
    if (formula.call !== this.call) {
      formula.value = this.compute(formula);
      formula.call = this.call;
    }
    return formula.value;
  };

  private compute(cell: Cell): bigint | boolean {
    const { source, args, op } = cell;
    if (typeof source === 'number') return this.inputs[source];
    if (!source && op !== 'keccak')
      return computeNode(cell as unknown as Node, this.valueOf as (term: unknown) => bigint);
    // Reads and hashes are slow, and from one call to the next most have the same operands.
    const { operands } = cell;
    let isSame = true;
    for (let i = 0; i < operands.length; i++) {
      const operand = i < args.length ? this.valueOf(args[i]) : this.contentsOf(source!);
      isSame &&= operand === operands[i];
      operands[i] = operand;
    }
    if (isSame && operands.length > 0) return cell.value;
    return (
      source
        ? (operands[1] as Store).read(operands[0] as bigint, this.path)
        : keccak(Number(cell.numbers[0]), operands as bigint[])
    ) as bigint;
  }
}
