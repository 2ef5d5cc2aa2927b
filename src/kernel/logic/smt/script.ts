import {
  type Bool,
  isBinder,
  isConstant,
  isNode,
  isUnknown,
  type Node,
  type Range,
  subterms,
  type Term,
} from '../../term/index.ts';

/** SMT-LIB assertions, with what is needed to turn a solution back into choices for a model. */
export interface Encoding {
  readonly assertions: string;
  readonly unknowns: readonly Node[];
  /** For each unknown, the constant that holds its value. */
  readonly wanted: readonly string[];
  decode(value: bigint, unknown: Node): bigint;
}

/** The nodes that a solver sees: a binder is an opaque value, which axioms.ts describes. */
export const visibleNodes = (conditions: readonly Term[]): Node[] =>
  subterms(conditions, (node) => !isBinder(node));

export const numeral = (value: bigint): string => (value < 0n ? `(- ${-value})` : value.toString());

/**
 * What both encodings share: the connectives, and names. Names are made up here in the order of the
 * walk, so a user's text never reaches Z3 and equal problems give equal scripts.
 */
export abstract class Script {
  protected readonly lines: string[] = [];
  private readonly names = new Map<Node, string>();
  private constants = 0;

  /** The expression for an integer node or a comparison, whose operands have been named. */
  protected abstract arithmetic(node: Node): string;
  protected abstract sortOf(node: Node): string;
  protected abstract decode(value: bigint, unknown: Node): bigint;
  protected named?(node: Node, name: string): void;

  get assertions(): string {
    return this.lines.join('\n');
  }

  protected name(term: Term): string {
    if (isNode(term)) return this.names.get(term)!;
    return isConstant(term) ? numeral(term) : String(term);
  }

  protected declare(sort: string): string {
    const name = `c${this.constants++}`;
    this.lines.push(`(declare-const ${name} ${sort})`);
    return name;
  }

  protected assert(formula: string): void {
    this.lines.push(`(assert ${formula})`);
  }

  protected bound(
    range: Range,
    atLeast: (lo: bigint) => string,
    atMost: (hi: bigint) => string,
  ): void {
    if (typeof range.lo === 'bigint') this.assert(atLeast(range.lo));
    if (typeof range.hi === 'bigint') this.assert(atMost(range.hi));
  }

  protected define(expression: string, sort: string): string {
    if (!expression.startsWith('(')) return expression;
    const name = `c${this.constants++}`;
    this.lines.push(`(define-fun ${name} () ${sort} ${expression})`);
    return name;
  }

  private expression(node: Node): string {
    if (node.op === 'flag' || node.op === 'forall') return this.declare('Bool');
    if (node.op === 'not' || node.op === 'and')
      return `(${node.op} ${node.args.map((arg) => this.name(arg)).join(' ')})`;
    return this.arithmetic(node);
  }

  encode(conditions: readonly Bool[], nodes: readonly Node[]): Encoding {
    for (const node of nodes) {
      this.names.set(node, this.define(this.expression(node), this.sortOf(node)));
      this.named?.(node, this.name(node));
    }
    for (const condition of conditions) this.assert(this.name(condition));
    const unknowns = nodes.filter(isUnknown);
    const wanted = unknowns.map((node) =>
      node.op === 'flag' ? this.define(`(ite ${this.name(node)} 1 0)`, 'Int') : this.name(node),
    );
    return {
      assertions: this.assertions,
      unknowns,
      wanted,
      decode: (value, unknown) => this.decode(value, unknown),
    };
  }
}
