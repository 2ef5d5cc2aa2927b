// The places that a ghost's hook watches, and which of them a write goes to.
import { InputError } from '../../base/input-error.ts';
import { unknownValue } from '../../contract/abi-encoding.ts';
import type { StorageField } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { type FoundPlace, placesAt } from '../../contract/storage-lookup.ts';
import {
  entryOf,
  isInItsArray,
  lengthPlace,
  memberOf,
  type Place,
  placeOf,
  roomFor,
} from '../../contract/storage-place.ts';
import { type Path, sameSlot, Stuck } from '../../kernel/evm/index.ts';
import {
  and,
  type Bool,
  inRange,
  type Int,
  not,
  ownRange,
  variable,
} from '../../kernel/term/index.ts';
import { declaredIn } from '../../spec/declared.ts';
import type { Expr, ExprOf } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import type { Space } from '../../spec/protocol.ts';
import { Scope } from '../../spec/scope.ts';
import type { Party } from '../scene.ts';
import { isReplay } from './logic.ts';

export interface Watched {
  readonly space: Space;
  /** Whether other values may share its slot. */
  readonly isPacked: boolean;
  readonly field: StorageField;
  /** With a variable for each key, of which no path knows anything. */
  readonly place: Place;
}

/** The selections from a variable, in order. */
const selectorsOf = (place: Expr): ExprOf<'member' | 'index'>[] =>
  place.kind === 'member' || place.kind === 'index' ? [...selectorsOf(place.object), place] : [];

export const unwatchable = ({ span }: Expr): InputError =>
  new InputError('a ghost can watch a stored value that fits in a word', span);

export function watchedBy(
  pattern: Expr,
  party: Pick<Party, 'contract'>,
  given?: Pick<Watched, 'space' | 'field'>,
): Watched {
  const selectors = selectorsOf(pattern);
  const whole = selectors[0]?.object ?? pattern;
  const found =
    given ??
    (whole.kind === 'declared' ? declaredIn(party.contract!, whole.path, whole.span) : undefined);
  if (!found || !('space' in found) || found.space === 'code') throw unwatchable(pattern);
  const path = new PlainPath();
  const root = placeOf(found.field);
  const place = selectors.reduce((outer, selector, i) => {
    const { type } = outer;
    if (selector.kind === 'member') {
      const { name } = selector.member;
      const member =
        type.kind === 'struct'
          ? type.members.find((candidate) => candidate.name === name)
          : undefined;
      if (member) return memberOf(outer, member);
      if (type.kind === 'array' && type.length === undefined && name === 'length')
        return lengthPlace(outer);
      throw unwatchable(pattern);
    }
    const key = `#watched key ${i}`;
    if (type.kind === 'mapping') return entryOf(outer, unknownValue(type.key, key), path);
    if (type.kind !== 'array') throw unwatchable(pattern);
    return entryOf(
      outer,
      variable(key, { lo: 0n, hi: (type.length ?? roomFor(type.element)) - 1n }),
      path,
    );
  }, root);
  if (!isValueType(place.type)) throw unwatchable(pattern);
  const isPacked =
    place.type.bits < 256 &&
    placesAt(
      party.contract![found.space === 'storage' ? 'storage' : 'transientStorage'] ?? [],
      place.slot,
      path,
    ).length !== 1;
  return { space: found.space, isPacked, field: found.field, place };
}

/** Whether two places differ at most in their keys. */
const isLike = ({ steps }: Place, other: Place): boolean =>
  steps.length === other.steps.length &&
  steps.every((step, i) =>
    typeof step === 'string' ? step === other.steps[i] : typeof other.steps[i] === 'object',
  );

/** The last slot of a packed array has room for elements past its end. */
function isWithinBounds({ steps }: Place, watched: Place): Bool {
  const index = steps.at(-1)!;
  const anyIndex = watched.steps.at(-1)!;
  return (
    typeof index === 'string' ||
    typeof anyIndex === 'string' ||
    inRange(index.key as Int, ownRange(anyIndex.key as Int))
  );
}

/**
 * The watched places in a slot, each `when` it exists. It must surely be their slot, or else surely
 * be that of none, whatever the keys.
 */
export function watchedAt(slot: Int, watched: Watched, path: Path): FoundPlace[] {
  // An array's own slot holds its length.
  const found = placesAt([watched.field], slot, path)
    .map((place) =>
      place.type.kind === 'array' ? { ...lengthPlace(place), when: place.when } : place,
    )
    .filter((place) => isLike(place, watched.place));
  if (found.length > 0 && found.every((place) => path.holds(and(place.when, isInItsArray(place)))))
    return found.map((place) => ({ ...place, when: isWithinBounds(place, watched.place) }));
  // A replay would give each key one value, and the question is about all of them.
  const judge = isReplay(path) ? new PlainPath() : path;
  if (judge.holds(not(sameSlot(watched.place.slot, slot, judge)))) return [];
  throw new Stuck(
    `it cannot be told whether a write changes \`${watched.field.name}\`, which a ghost watches`,
  );
}

/** The variables that a pattern such as `seats[room][who].until` has for the keys of a place like it. */
export function keysOf(pattern: Expr, { steps }: Place): Scope {
  const keys = steps.filter((step) => typeof step === 'object');
  const indices = selectorsOf(pattern).flatMap((part) =>
    part.kind === 'index' ? [part.index as ExprOf<'variable'>] : [],
  );
  return indices.reduce(
    (scope, { name }, i) => scope.bind(name, keys[i].key, keys[i].type),
    new Scope(),
  );
}
