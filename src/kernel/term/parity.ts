// The lowest bit of a word that code has put together from masks, as it does a short string and its
// length.
import { linear } from './linear.ts';
import { substitute } from './substitution.ts';
import { type Int, intArgs, isConstant, type Node, type Ranges } from './term.ts';
import { subterms } from './traverse.ts';

const MAX_SHIFT_CASES = 32n;

function isEvenByForm(term: Int): boolean {
  if (isConstant(term)) return term % 2n === 0n;
  const operands = intArgs(term);
  if (term.op === 'bitAnd' || term.op === 'product') return operands.some(isEvenByForm);
  if (term.op === 'bitOr' || term.op === 'bitXor' || term.op === 'mod')
    return operands.every(isEvenByForm);
  if (term.op === 'ite') return operands.slice(1).every(isEvenByForm);
  if (term.op !== 'sum') return false;
  const { atoms, coefficients, constant } = linear(term);
  return (
    isEvenByForm(constant) &&
    atoms.every((atom, i) => isEvenByForm(coefficients[i]) || isEvenByForm(atom))
  );
}

/** A part of an exponent that takes only a few values, with those values. */
export function smallShiftIn(
  nodes: readonly Node[],
  ranges: Ranges,
): { amount: Node; values: bigint[] } | undefined {
  const exponents = nodes
    .filter(({ op }) => op === 'pow' || op === 'powWord')
    .map((power) => linear(intArgs(power)[1]).atoms);
  for (const [amount] of exponents.filter((atoms) => atoms.length === 1)) {
    const { lo, hi } = ranges(amount);
    if (typeof lo === 'bigint' && typeof hi === 'bigint' && hi - lo <= MAX_SHIFT_CASES)
      return {
        amount,
        values: Array.from({ length: Number(hi - lo) + 1 }, (_, i) => lo + BigInt(i)),
      };
  }
  return undefined;
}

/** True only if the term surely is even. */
export function isEven(term: Int, ranges: Ranges): boolean {
  if (isEvenByForm(term)) return true;
  const shift = smallShiftIn(subterms([term]), ranges);
  return (
    shift?.values.every((value) =>
      isEvenByForm(substitute<Int>(term, new Map([[shift.amount, value]]))),
    ) ?? false
  );
}
