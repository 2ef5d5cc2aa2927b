// Integer roots, and the terms that stand for a Newton iteration once it has converged.
import {
  add,
  and,
  apply,
  bitLength,
  BITS,
  type Bool,
  choose,
  div,
  eq,
  expand,
  ge,
  gt,
  hasOp,
  implies,
  indicator,
  isIndicator,
  type Int,
  intArgs,
  ite,
  le,
  linear,
  lt,
  NATURALS,
  type Node,
  not,
  pow,
  sub,
  type Symbol,
  uniqueName,
  valueWith,
} from '../../term/index.ts';
import type { Procedure } from './procedure.ts';

/** The largest natural number whose power is at most `radicand`; zero for a negative one. */
export function floorRoot(radicand: bigint, degree: bigint): bigint {
  if (radicand <= 0n) return 0n;
  let guess = 1n << (BigInt(bitLength(radicand)) / degree + 1n);
  for (;;) {
    const next = ((degree - 1n) * guess + radicand / guess ** (degree - 1n)) / degree;
    if (next >= guess) return guess;
    guess = next;
  }
}

function rootSymbol(label: string, degree: bigint): Symbol {
  return {
    // No user's function can have this name.
    name: `root of degree ${degree}`,
    label,
    range: NATURALS,
    isMonotone: true,
    compute: ([radicand]) => floorRoot(radicand, degree),
    steer: (_, { lo }) => [BigInt(lo) ** degree],
    laws([radicand], value) {
      const above = pow(add(value, 1n), degree);
      return [
        implies(ge(radicand, 0n), le(pow(value, degree), radicand)),
        lt(radicand, above),
        eq(above, expand(above)),
      ];
    },
  };
}

export const ROOTS: ReadonlyMap<bigint, Symbol> = new Map([
  [2n, rootSymbol('#sqrt', 2n)],
  [3n, rootSymbol('#cbrt', 3n)],
]);

export const root = (radicand: Int, degree: bigint): Int => apply(ROOTS.get(degree)!, [radicand]);

/** A converged iterate, given its `excessOf`. */
export const nearRoot = (radicand: Int, degree: bigint, excess: Int): Int =>
  add(root(radicand, degree), indicator(eq(excess, 1n)));

/** Whether a converged iteration may end one above the root, as it does just below a power. */
export function mayExceed(radicand: bigint, degree: bigint): boolean {
  const floor = floorRoot(radicand, degree);
  return radicand > 0n && radicand >= floor * (floor + 1n) ** (degree - 1n);
}

const excessSymbols = new Map<Node, Symbol>();
const degrees = new Map<Symbol, bigint>();

/**
 * The function, of a radicand and of the `variable` in `iterate`, that is 1 where the iterate ends
 * above the root and otherwise 0. Models compute it, and solvers never see the iteration.
 */
export function excessOf(iterate: Node, variable: Node, degree: bigint): Symbol {
  const known = excessSymbols.get(iterate);
  if (known) return known;
  const symbol: Symbol = {
    name: `#excess.${uniqueName(iterate)}`,
    label: '#excess',
    range: BITS,
    compute: ([radicand, value]) =>
      BigInt(
        mayExceed(radicand, degree) &&
          valueWith(iterate, variable, value) > floorRoot(radicand, degree),
      ),
    laws([radicand], excess) {
      const floor = root(radicand, degree);
      const quotient = div(radicand, pow(nearRoot(radicand, degree, excess), degree - 1n));
      return [
        choose(eq(excess, 1n), and(eq(quotient, floor), gt(radicand, 0n)), ge(quotient, floor)),
      ];
    },
  };
  excessSymbols.set(iterate, symbol);
  degrees.set(symbol, degree);
  return symbol;
}

/** A converged iterate z with `x / z^(k - 1)`, which code compares in order to round down. */
interface Converged {
  readonly floor: Int;
  readonly isAbove: Bool;
  readonly iterate: Int;
  readonly quotient: Int;
}

/** The iterate that is a part of one of the sums. */
function convergedIn(sums: readonly Int[]): Converged | undefined {
  for (const atom of sums.flatMap((sum) => linear(sum).atoms).filter(isIndicator)) {
    const excess = (atom.args[0] as Node).args.at(0) ?? 0n;
    const degree = hasOp(excess, 'apply') ? degrees.get(excess.symbol) : undefined;
    if (degree === undefined) continue;
    const [radicand] = intArgs(excess as Node);
    const iterate = nearRoot(radicand, degree, excess as Node);
    const quotient = div(radicand, pow(iterate, degree - 1n));
    return { floor: root(radicand, degree), isAbove: eq(excess as Node, 1n), iterate, quotient };
  }
  return undefined;
}

/** The test `x / z < z` reads the excess. */
export const roundingTest: Procedure = (node) => {
  const found = convergedIn(intArgs(node));
  if (!found) return undefined;
  const test = lt(found.quotient, found.iterate);
  if (node === test) return found.isAbove;
  return node === not(test) ? not(found.isAbove) : undefined;
};

/** The less of `z` and `x / z` is the root. */
export const lesserOfBoth: Procedure = (node, { range }) => {
  const found = convergedIn(intArgs(node).slice(1));
  if (!found) return undefined;
  const { floor, isAbove, iterate, quotient } = found;
  const isLesser =
    node === quotient
      ? range(sub(quotient, iterate)).hi <= 0n
      : [isAbove, le(quotient, iterate)].some((test) => node === ite(test, quotient, iterate));
  return isLesser ? floor : undefined;
};
