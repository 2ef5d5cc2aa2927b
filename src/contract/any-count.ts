// The encoding of an array of any length whose elements vary in size. Where each element starts is
// an unknown function of its index, and a read is answered by the element whose start its offset was
// computed from. So this over-approximates: the real encoding is an instance.
import { Bytes, type Path, PROVED, type Source } from '../kernel/evm/index.ts';
import {
  add,
  and,
  apply,
  type Bool,
  div,
  eq,
  implies,
  type Int,
  intArgs,
  ite,
  le,
  linear,
  lt,
  mod,
  mul,
  type Node,
  sub,
  unsignedRange,
  WORDS,
} from '../kernel/term/index.ts';

/** In words. No call has the gas for more. */
const SIZES = unsignedRange(27);

/** `length` is an unknown, after which the unknowns of the encoding are named. */
export function anyCountEncoding(
  length: Node,
  encodedAt: (index: Int, path: Path) => Bytes,
  path: Path,
): Bytes {
  const nameOf = (part: string): string => `${length.symbol.name}.#${part}`;
  const unknown = (part: string, args: readonly Int[], range = SIZES): Int =>
    apply({ name: nameOf(part), range }, [...intArgs(length), ...args]);
  const [headSize, size] = [mul(32n, length), mul(32n, unknown('size', [0n]))];
  const startOf = (index: Int): Int => mul(32n, unknown('start', [index]));
  const isIndex = (index: Int): Bool => and(le(0n, index), lt(index, length));
  const isStart = ({ symbol, args }: Node): boolean =>
    symbol.name === nameOf('start') && length.args.every((arg, i) => arg === args[i]);

  /** The word at a position, if the condition holds. */
  const reading = (position: Int, reader: Path): [Bool, () => Int] => {
    const start = linear(position).atoms.find(isStart);
    const index = start ? intArgs(start).at(-1)! : reader.simplify(div(position, 32n));
    const element = encodedAt(index, reader);
    const liesInside = and(
      le(headSize, startOf(index)),
      le(add(startOf(index), element.length), size),
    );
    reader.learn(implies(isIndex(index), liesInside), PROVED.consequence);
    if (!start) return [and(isIndex(index), eq(mod(position, 32n), 0n)), () => startOf(index)];
    const distance = sub(position, startOf(index));
    const isInElement = and(
      isIndex(index),
      le(0n, distance),
      le(add(distance, 32n), element.length),
    );
    return [isInElement, () => element.wordAt(distance, reader)];
  };
  const source: Source = {
    wordAt(offset, reader) {
      const position = reader.simplify(offset);
      const [isRight, word] = reading(position, reader);
      return reader.holds(isRight)
        ? word()
        : ite(isRight, word(), unknown('at', [position], WORDS));
    },
  };
  path.learn(le(headSize, size), PROVED.consequence);
  return Bytes.window(source, 0n, size);
}
