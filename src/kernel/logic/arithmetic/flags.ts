// Sets of flags in a word: masks that cancel, and single bits at a position that is not known.
import {
  bitAnd,
  bitOr,
  bitXor,
  constantDivisor,
  div,
  eq,
  hasOp,
  indicator,
  type Int,
  intArgs,
  isConstant,
  isNode,
  isWithin,
  ite,
  MAX_WORD,
  mod,
  type Node,
  pow,
  type Ranges,
  sub,
  WORDS,
} from '../../term/index.ts';
import type { Procedure } from './procedure.ts';

const OPERATORS = { bitAnd, bitOr, bitXor };
const MAX_LEAVES = 5;
const MAX_MASK_SIZE = 400;

const operatorOf = (term: Int): typeof bitAnd | undefined =>
  isNode(term) && term.op in OPERATORS ? OPERATORS[term.op as keyof typeof OPERATORS] : undefined;

const complement = (word: Int): Int => sub(MAX_WORD, word);

/** The w of a term that is written `~w`. */
const complemented = (term: Int): Int | undefined =>
  hasOp(term, 'sum') && !hasOp(complement(term), 'sum') ? complement(term) : undefined;

function leavesOf(term: Int): Int[] {
  const operands = operatorOf(term) ? intArgs(term as Node) : [complemented(term) ?? []].flat();
  return operands.length === 0 ? [term] : [...new Set(operands.flatMap(leavesOf))];
}

/** A bit for each way to give each leaf a bit: what the term does at every position of a word. */
function truthTable(term: Int, leaves: readonly Int[]): bigint {
  const rows = Array.from({ length: 2 ** leaves.length }, (_, row) => BigInt(row));
  const tableOf = (part: Int): bigint => {
    const position = BigInt(leaves.indexOf(part));
    if (position >= 0n)
      return rows.reduce((table, row) => table | (((row >> position) & 1n) << row), 0n);
    if (isConstant(part)) return part === 0n ? 0n : -1n;
    const [a, b] = intArgs(part);
    return (
      (operatorOf(part)?.(tableOf(a), tableOf(b)) as bigint | undefined) ??
      ~tableOf(complement(part))
    );
  };
  return BigInt.asUintN(rows.length, tableOf(term));
}

/** `(flags | bit) & ~bit` is `flags & ~bit`: a smaller term with the same truth table. */
export const simplerMask: Procedure = (node, { range }) => {
  const isNested = intArgs(node).some((operand) => operatorOf(complemented(operand) ?? operand));
  const isWithComplement = node.args[0] === complement(intArgs(node)[1]);
  const leaves = (isNested || isWithComplement) && node.size <= MAX_MASK_SIZE ? leavesOf(node) : [];
  const isWord = (leaf: Int): boolean => isNode(leaf) && isWithin(range(leaf), WORDS);
  if (leaves.length === 0 || leaves.length > MAX_LEAVES || !leaves.every(isWord)) return undefined;
  const isOverLeaves = (term: Int): boolean =>
    leavesOf(term).every((leaf) => leaves.includes(leaf));
  const literals = leaves.flatMap((leaf) => [leaf, complement(leaf)]).filter(isOverLeaves);
  const table = truthTable(node, leaves);
  const hasTable = (term: Int): boolean => truthTable(term, leaves) === table;
  const isSmaller = (term: Int): boolean => isConstant(term) || term.size < node.size;
  const pairs = Object.values(OPERATORS).flatMap((operator) =>
    literals.flatMap((a, i) => literals.slice(i + 1).map((b) => operator(a, b))),
  );
  return [0n, MAX_WORD, ...literals, ...pairs.filter(isOverLeaves)]
    .filter(isSmaller)
    .find(hasTable);
};

/** The n of a term that is 2^n. */
function positionOf(term: Int, range: Ranges): Int | undefined {
  if (!hasOp(term, 'pow') || term.args[0] !== 2n) return undefined;
  const [, exponent] = intArgs(term);
  return range(exponent).lo >= 0n ? exponent : undefined;
}

const bitAt = (word: Int, position: Int): Int => mod(div(word, pow(2n, position)), 2n);

/** A bit of a mask is made of the same bit of its operands. */
export const bitOfMask: Procedure = (node, { range }) => {
  const [shifted] = intArgs(node);
  if (constantDivisor(node, 'mod') !== 2n || !hasOp(shifted, 'div')) return undefined;
  const [word, power] = intArgs(shifted);
  const position = positionOf(power, range);
  if (position === undefined) return undefined;
  const operator = operatorOf(word);
  const [inverted, setAt] = [complemented(word), positionOf(word, range)];
  if (operator)
    return operator(...(intArgs(word as Node).map((part) => bitAt(part, position)) as [Int, Int]));
  if (inverted !== undefined && range(position).hi < 256n)
    return sub(1n, bitAt(inverted, position));
  return setAt === undefined ? undefined : indicator(eq(setAt, position));
};

/** `flags & (1 << n)` reads one bit. */
export const maskOfOneBit: Procedure = (node, { range }) => {
  for (const [word, power] of [intArgs(node), intArgs(node).toReversed()]) {
    const position = positionOf(power, range);
    if (position !== undefined) return ite(eq(bitAt(word, position), 1n), power, 0n);
  }
  return undefined;
};

/** A mask is not zero if a bit that it names is set in it. */
export const maskWithBit: Procedure = (node, context) => {
  const [mask, value] = intArgs(node);
  if (value !== 0n || !operatorOf(mask) || (mask as Node).size > MAX_MASK_SIZE) return undefined;
  const positions = leavesOf(mask).flatMap((leaf) => positionOf(leaf, context.range) ?? []);
  return positions.some((position) => context.simplify(bitAt(mask, position)) === 1n)
    ? false
    : undefined;
};
