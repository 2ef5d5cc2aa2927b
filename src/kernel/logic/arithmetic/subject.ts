import {
  asField,
  constantDivisor,
  div,
  type Int,
  intArgs,
  isBinder,
  isBool,
  isLowestBit,
  isNode,
  isUnknown,
  linear,
  mod,
  gcd,
  greatest,
  type Node,
  type Operator,
  POW256,
  primitiveForm,
  type Ranges,
  SAFE_DEPTH,
  type SameSort,
  subterms,
  type Term,
  transformer,
  variable,
  weightedSum,
} from '../../term/index.ts';
import type { Piece } from './enclosure.ts';
import { perNode } from './procedure.ts';

const MAX_CANDIDATES = 8;
const READS_BITS: ReadonlySet<Operator> = new Set(['le', 'div', 'mod', 'bitAnd', 'pow', 'powWord']);

/**
 * The one value that a computation depends on: the argument of a logarithm, say. It may be any
 * term, such as `a * b` or a field of a stored word. Terms are restated in a variable that stands
 * for it, and can then be looked at piece by piece of its range.
 */
export class Subject {
  readonly variable: Node;
  private readonly replaced = transformer((node, image) => this.replacement(node, image));

  constructor(readonly term: Node) {
    this.variable = variable('#subject', term.range);
  }

  /** Normal forms take the subject apart in sums, and in the shifts of a field. */
  private replacement(node: Node, image: (term: Term) => Term): Term | undefined {
    const { term } = this;
    if (node === term) return this.variable;
    if (isOpaque(node)) return node;
    const [inner, outer] = [asField(node), asField(term)];
    if (inner.base === outer.base && inner.base !== node && inner.unit % outer.unit === 0n) {
      const partOf = (whole: Int): Int => {
        const shifted = div(whole, inner.unit / outer.unit);
        return inner.span === undefined ? shifted : mod(shifted, inner.span);
      };
      if (partOf(term) === node) return partOf(this.variable);
    }
    if (node.op !== 'sum' || term.op !== 'sum') return undefined;
    const position = node.args.indexOf(term.args[0]);
    const times = position < 0 ? 0n : node.numbers[position] / term.numbers[0];
    const rest = weightedSum([node, term], [1n, -times]);
    if (times === 0n || linear(rest).atoms.length + term.args.length > node.args.length)
      return undefined;
    return weightedSum([image(rest) as Int, this.variable], [1n, times]);
  }

  /** Nothing if the term depends on anything else. */
  restate<T extends Term>(term: T): SameSort<T> | undefined {
    if (isNode(term) && term.depth > SAFE_DEPTH) return undefined;
    const restated = this.replaced(term);
    return isNode(restated) && !isInOneVariable(restated, this.variable) ? undefined : restated;
  }

  /** All of its values on a path, if they are finitely many. */
  wholeIn(ranges: Ranges): Piece | undefined {
    const { lo, hi } = ranges(this.term);
    return typeof lo === 'bigint' && typeof hi === 'bigint' && lo <= hi
      ? { lo, hi, modulus: 1n }
      : undefined;
  }
}

/** Whether a value may take long to compute, as that of a user's recursive function does. */
export const isCostly = (node: Node): boolean =>
  isBinder(node) || (node.symbol.compute !== undefined && !node.symbol.laws);

const isOpaque = (node: Node): boolean => isUnknown(node) || isCostly(node) || node.op === 'keccak';

/** The parts that nothing is known about. A term too deep to walk is one itself. */
const opaqueIn: (node: Node) => readonly Node[] = perNode((node) =>
  isOpaque(node) || node.depth > SAFE_DEPTH
    ? [node]
    : [...new Set(node.args.filter(isNode).flatMap(opaqueIn))],
);

export const hasOneUnknown = (term: Node): boolean => opaqueIn(term).length === 1;

const isInOneVariable = (term: Node, only: Node): boolean =>
  opaqueIn(term).every((leaf) => leaf === only);

/** A term without the scaling that comparisons with constants would see through. */
function unscaled(term: Node): Node {
  const { form } = primitiveForm(term);
  return constantDivisor(form, 'div') === undefined ? form : unscaled(form.args[0] as Node);
}

/** The least field of a word that holds all its fields that the nodes read. */
function fieldReadBy(nodes: readonly Node[], word: Node): Int {
  const fields = nodes
    .map(asField)
    .filter(({ base, unit, span }) => base === word && (unit > 1n || span !== undefined));
  const masked = new Set(
    nodes.filter((node) => constantDivisor(node, 'mod') !== undefined).map(({ args }) => args[0]),
  );
  const read = fields.filter(
    ({ unit, span }) => span !== undefined || !masked.has(div(word, unit)),
  );
  if (read.length === 0) return word;
  const unit = read.map((field) => field.unit).reduce(gcd);
  if (read.some(({ span }) => span === undefined)) return div(word, unit);
  return mod(
    div(word, unit),
    read.map((field) => field.unit * field.span!).reduce(greatest) / unit,
  );
}

const subjectAt = perNode((term) => new Subject(term));

/** The values of which the term is a function, the narrowest first. */
export const subjectsOf = perNode((term): Subject[] => {
  if (term.depth > SAFE_DEPTH) return [];
  const leafCount = opaqueIn(term).length;
  const nodes = subterms([term], (node) => !isOpaque(node));
  const words = leafCount === 1 ? opaqueIn(term).filter((leaf) => !isBool(leaf)) : [];
  const fields = words.map((word) => fieldReadBy(nodes, word)).filter(isNode);
  const operands = nodes
    .filter(({ op }) => READS_BITS.has(op))
    .flatMap((node) => intArgs(node).filter(isNode).map(unscaled));
  const width = ({ range }: Node): number => Number(range.hi) - Number(range.lo);
  return [...new Set([...words, ...fields, ...operands])]
    .filter((operand) => opaqueIn(operand).length === leafCount && !hasScan(operand))
    .sort((a, b) => a.size - b.size)
    .slice(0, MAX_CANDIDATES)
    .sort((a, b) => Math.sign(width(a) - width(b)) || 0)
    .map(subjectAt)
    .filter((subject) => subject.restate(term) !== undefined);
});

const shareUnknowns = (a: Int, b: Int): boolean =>
  isNode(a) && isNode(b) && opaqueIn(a).some((leaf) => opaqueIn(b).includes(leaf));

/** Whether the node raises to an unknown power, or divides or masks a value by a function of it. */
function isScan(node: Node): boolean {
  const [a, b] = intArgs(node);
  if (node.op === 'pow' || node.op === 'powWord') return isNode(b);
  return (node.op === 'div' || node.op === 'bitAnd') && shareUnknowns(a, b);
}

/** Whether the term does what roots and bit scans do, and linear reasoning cannot follow. */
export const hasScan: (node: Node) => boolean = perNode(
  (node) =>
    node.depth <= SAFE_DEPTH &&
    !isOpaque(node) &&
    (isScan(node) || node.args.some((arg) => isNode(arg) && hasScan(arg))),
);

/** Whether the term is a root or a bit scan of one value, which pieces of its range may decide. */
export const scansOneValue = (term: Term): boolean =>
  isNode(term) && hasScan(term) && subjectsOf(term).length > 0;

/** Whether the term takes the lowest set bit of a word, as a wide division does. */
export const hasLowestBit = (term: Term): boolean =>
  isNode(term) && hasScan(term) && subterms([term]).some((node) => isLowestBit(node, POW256));
