// Whether the types of two variables that are paired have the same parts.
import { dequal } from 'dequal';
import type { StorageType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { forBoth, otherSide, type Pair, type Side } from '../../spec/equivalence.ts';

/** A part without a counterpart. One that has no `side` is in both, in shapes that do not compare. */
export interface OddPart {
  /** The way to it from the variable, such as `[].count`. */
  readonly way: string;
  readonly side?: Side;
}

const isText = ({ kind }: StorageType): boolean => kind === 'bytes' || kind === 'string';

export function oddParts(
  types: Pair<StorageType>,
  way = '',
  outer: readonly Pair<StorageType>[] = [],
): OddPart[] {
  const [a, b] = types;
  const within = (step: string, parts: Pair<StorageType>): OddPart[] =>
    oddParts(parts, way + step, [...outer, types]);
  const isSeen = outer.some(([first, second]) => first === a && second === b);
  // Byte arrays grow at their low end, so those of two widths do not compare as numbers.
  if (a.kind === 'fixedBytes' && b.kind === 'fixedBytes' && a.bits !== b.bits) return [{ way }];
  if (isSeen || types.every(isValueType) || types.every(isText)) return [];
  if (a.kind === 'mapping' && b.kind === 'mapping' && dequal(a.key, b.key))
    return within('[]', [a.value, b.value]);
  if (a.kind === 'array' && b.kind === 'array') {
    const elements = within('[]', [a.element, b.element]);
    if (a.length === b.length) return elements;
    if (a.length === undefined || b.length === undefined) return [{ way }];
    const side = a.length > b.length ? 0 : 1;
    return [...elements, { way: `${way}[${[b, a][side].length}..]`, side }];
  }
  if (a.kind !== 'struct' || b.kind !== 'struct') return [{ way }];
  const members = forBoth(
    (side) => new Map([a, b][side].members.map(({ name, type }) => [name, type])),
  );
  const lone = forBoth((side) =>
    [...members[side].keys()]
      .filter((name) => !members[otherSide(side)].has(name))
      .map((name): OddPart => ({ way: `${way}.${name}`, side })),
  );
  // One of them may be the other under a new name.
  if (lone.every((parts) => parts.length > 0)) return [{ way }];
  const shared = [...members[0]].flatMap(([name, type]) =>
    members[1].has(name) ? within(`.${name}`, [type, members[1].get(name)!]) : [],
  );
  return [...lone.flat(), ...shared];
}
