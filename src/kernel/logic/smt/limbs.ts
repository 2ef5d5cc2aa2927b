// Long multiplication. Once a word is written as the sum of the parts that code cuts it into, a
// product of words multiplies out into the products of their parts.
import {
  asField,
  type Bool,
  expand,
  type Int,
  isUnknown,
  mapArgs,
  type Node,
  transformer,
  variable,
  weightedSum,
} from '../../term/index.ts';
import { type Digits, isOverDigits } from './bit-sums.ts';
import { visibleNodes } from './script.ts';

const MAX_EDGES = 4;

function asLimbs(word: Node, nodes: readonly Node[], label: number): Int | undefined {
  const cuts = nodes
    .map(asField)
    .filter(({ base }) => base === word)
    .flatMap(({ unit, span = 1n }) => [unit, unit * span]);
  const { lo, hi } = word.range;
  const units = [...new Set(cuts)].filter((unit) => unit <= hi).sort((a, b) => (a < b ? -1 : 1));
  const areNested = units.every((unit, i) => i === 0 || unit % units[i - 1] === 0n);
  if (
    lo < 0n ||
    typeof hi !== 'bigint' ||
    units.length < 2 ||
    units.length > MAX_EDGES ||
    !areNested
  )
    return undefined;
  const limbs = units.map((unit, i) =>
    variable(`#digit.${label}.${i}`, {
      lo: 0n,
      hi: (units.at(i + 1) ? units[i + 1] - 1n : hi) / unit,
    }),
  );
  return weightedSum(limbs, units);
}

/** The goal and its conditions over limbs, if it multiplies a word both whole and in parts. */
export function overLimbs(conditions: readonly Bool[], goal: Bool): Digits | undefined {
  const nodes = visibleNodes([goal]);
  const factors = new Set(
    nodes.filter(({ op }) => op === 'product').flatMap(({ args }) => args as Node[]),
  );
  const isAlsoInParts = (word: Node): boolean =>
    isUnknown(word) &&
    [...factors].some((factor) => factor !== word && asField(factor).base === word);
  const words = new Map(
    [...factors].filter(isAlsoInParts).flatMap((word, label) => {
      const limbs = asLimbs(word, nodes, label);
      return limbs === undefined ? [] : [[word, limbs] as const];
    }),
  );
  if (words.size === 0 || isOverDigits([goal, ...conditions])) return undefined;
  const lower = transformer(
    (node, image) =>
      words.get(node) ?? (node.op === 'product' ? expand(mapArgs(node, image) as Int) : undefined),
  );
  return { conditions: conditions.map((condition) => lower(condition)), goal: lower(goal), words };
}
