// An array's elements lie past a hash, and stay clear of all other storage only while the array is
// short. That is proved of a contract by counting: a write sets a length to at most 2^62 slots, or
// to at most 2^10 more than some length was before. So until 2^52 writes have been made, no array
// takes 2^63 slots.
import { unknownValue } from '../../contract/abi-encoding.ts';
import type { Contract, StorageField, StorageType } from '../../contract/contract.ts';
import { isValueType, slotsOf } from '../../contract/storage-layout.ts';
import { placesAt } from '../../contract/storage-lookup.ts';
import {
  entryOf,
  isInItsArray,
  memberOf,
  type Place,
  placeOf,
} from '../../contract/storage-place.ts';
import {
  asked,
  type Path,
  PROVED,
  type Reason,
  sameSlot,
  type SideGoal,
  STANDING,
  Store,
  Stuck,
} from '../../kernel/evm/index.ts';
import {
  add,
  and,
  apply,
  type Bool,
  div,
  eq,
  HASH_GAP,
  implies,
  type Int,
  isEven,
  le,
  mod,
  mul,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import { keepsRange, learnRange } from './kept-ranges.ts';
import { watchingStorage } from './storage-watch.ts';
import { perContract, surveyGoal, type Watch } from './survey.ts';

const MOST_SLOTS = HASH_GAP / 2n - 1n;
const MOST_SLOTS_AT_ONCE = HASH_GAP / 4n;
const MOST_GROWTH = 1n << 10n;

const hasLength = (type: StorageType): boolean =>
  type.kind === 'bytes' ||
  type.kind === 'string' ||
  (type.kind === 'array' && type.length === undefined);

function partsOf(type: StorageType): StorageType[] {
  if (type.kind === 'mapping') return [type.value];
  if (type.kind === 'struct') return type.members.map((member) => member.type);
  return type.kind === 'array' ? [type.element] : [];
}

function holds(isWanted: (type: StorageType) => boolean, types: readonly StorageType[]): boolean {
  const reached = new Set(types);
  for (const type of reached) for (const part of partsOf(type)) reached.add(part);
  return [...reached].some(isWanted);
}

/**
 * That the array or string whose own slot holds the word is no longer than this. A string is
 * measured in bytes.
 */
function takesAtMost(slots: Int, type: StorageType, word: Int): Bool {
  if (type.kind === 'array') return le(mul(word, slotsOf(type.element)), slots);
  return implies(eq(mod(word, 2n), 1n), le(div(word, 2n), slots));
}

/** Tells the path that the word, if its slot holds a length, is short. */
function learnLength(
  slot: Int,
  word: Int,
  bound: Int,
  layout: readonly StorageField[],
  path: Path,
  reason: Reason,
): void {
  for (const place of placesAt(layout, slot, path).filter(({ type }) => hasLength(type)))
    path.learn(
      implies(and(place.when, isInItsArray(place)), takesAtMost(bound, place.type, word)),
      reason,
    );
}

/** The places that hold a length, with a variable for each key and index. */
function lengthPlaces(place: Place, path: Path, outer: readonly StorageType[] = []): Place[] {
  const { type } = place;
  if (isValueType(type) || !holds(hasLength, [type])) return [];
  if (outer.includes(type)) throw new Stuck('its storage holds a type that holds itself');
  const name = `any key of a length ${outer.length}`;
  const inner = (part: Place): Place[] => lengthPlaces(part, path, [...outer, type]);
  if (type.kind === 'struct')
    return type.members.flatMap((member) => inner(memberOf(place, member)));
  if (type.kind === 'mapping')
    return inner(
      entryOf(
        place,
        unknownValue(
          type.key,
          `${name} ${type.key.kind}${isValueType(type.key) ? type.key.bits : ''}`,
        ),
        path,
      ),
    );
  if (type.kind !== 'array') return [place];
  const count = type.length ?? MOST_SLOTS / slotsOf(type.element) + 1n;
  const elements = inner(
    entryOf(place, variable(`${name} below ${count}`, { lo: 0n, hi: count - 1n }), path),
  );
  return type.length === undefined ? [place, ...elements] : elements;
}

function watchingLengths(layout: readonly StorageField[]): Watch {
  /** The most that any length has been so far. */
  const longest = variable('the longest length', {
    lo: MOST_SLOTS_AT_ONCE,
    hi: MOST_SLOTS - MOST_GROWTH,
  });
  const checkWrite = (slot: Int, word: Int, path: Path): void => {
    for (const place of layout.flatMap((field) => lengthPlaces(placeOf(field), path))) {
      const isThere = sameSlot(path.simplify(place.slot), slot, path);
      const isShortString = (): boolean =>
        place.type.kind !== 'array' && isEven(word, (term) => path.range(term));
      if (
        isThere === false ||
        isShortString() ||
        path.holds(implies(isThere, takesAtMost(longest, place.type, word)))
      )
        continue;
      if (!path.holds(implies(isThere, takesAtMost(add(longest, MOST_GROWTH), place.type, word))))
        throw new Stuck(`a write may give \`${place.steps[0] as string}\` any length`);
      path.relyOn(STANDING.writes);
    }
  };
  const learn = (slot: Int, word: Int, path: Path): void => {
    // The constant bound follows from the other, but only it gives indices a range.
    for (const bound of [MOST_SLOTS, longest])
      learnLength(slot, word, bound, layout, path, PROVED.induction);
  };
  return watchingStorage(learn, checkWrite);
}

const arraysStayShort = perContract((contract, context) =>
  surveyGoal(
    `the arrays of ${contract.name} stay short`,
    contract,
    watchingLengths(contract.storage!),
    context,
  ),
);

/** A result that rests on this is only `bounded`. */
export const LENGTH_BOUND = asked(
  'length bound',
  'Each array in storage takes fewer than 2^63 slots.',
);

/** Where the arrays are not soon shown to stay short, the longer ones are left out. */
const shortOrBounded = perContract((contract, context): SideGoal => {
  const goal = arraysStayShort(contract, context);
  return {
    ...goal,
    attempt(budget) {
      const finding = goal.attempt(budget, 'brief');
      return 'restsOn' in finding ? finding : { restsOn: [LENGTH_BOUND] };
    },
  };
});

/**
 * A storage that holds anything, but for arrays that are longer than the contract can make them, and
 * numbers that it never writes.
 */
export function unknownStorage(
  name: string,
  contract: Contract,
  context: Context,
  mayBoundLengths = false,
): Store {
  const shortness = mayBoundLengths ? shortOrBounded : arraysStayShort;
  const { storage: layout = [] } = contract;
  const types = layout.map(({ type }) => type);
  const [hasLengths, hasRanges] = [holds(hasLength, types), holds(keepsRange, types)];
  if (!hasLengths && !hasRanges) return Store.unknown(name);
  return Store.over((slot, path) => {
    const word = apply({ name, range: WORDS }, [slot]);
    if (hasRanges) learnRange(slot, word, contract, context, path);
    if (hasLengths) learnLength(slot, word, MOST_SLOTS, layout, path, shortness(contract, context));
    return word;
  });
}
