// Vyper gives a small number a whole slot, and reads it back unchecked. That each such slot holds a
// number of its type is proved of a contract: the constructor and every call write only those.
import type { Contract, StorageField, StorageType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { isAt, placesAt } from '../../contract/storage-lookup.ts';
import { anyPlaces, type Place, placeOf } from '../../contract/storage-place.ts';
import {
  ANY_KEY,
  type Path,
  PROVED,
  type Reason,
  sameSlot,
  Stuck,
} from '../../kernel/evm/index.ts';
import { type Bool, implies, inRange, type Int, signed } from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import { watchingStorage } from './storage-watch.ts';
import { perContract, surveyGoal, type Watch } from './survey.ts';

export const keepsRange = (type: StorageType): boolean =>
  isValueType(type) && type.kept !== undefined;

function isInRange({ type }: Place, word: Int): Bool {
  return (
    !isValueType(type) ||
    !type.kept ||
    inRange(type.kind === 'int' ? signed(word) : word, type.kept)
  );
}

function learnAt(
  slot: Int,
  word: Int,
  layout: readonly StorageField[],
  path: Path,
  reason: Reason,
): void {
  for (const place of placesAt(layout, slot, path).filter(({ type }) => keepsRange(type)))
    path.learn(implies(isAt(place, slot, path), isInRange(place, word)), reason);
}

function watchingRanges(layout: readonly StorageField[]): Watch {
  const checkWrite = (slot: Int, word: Int, path: Path): void => {
    const places = layout.flatMap((field) => anyPlaces(placeOf(field), ANY_KEY, path));
    for (const place of places.filter(({ type }) => keepsRange(type)))
      if (
        !path.holds(
          implies(sameSlot(path.simplify(place.slot), slot, path), isInRange(place, word)),
        )
      )
        throw new Stuck(`a write may take \`${place.steps[0] as string}\` out of its type`);
  };
  return watchingStorage(
    (slot, word, path) => learnAt(slot, word, layout, path, PROVED.induction),
    checkWrite,
  );
}

const rangesAreKept = perContract((contract, context) =>
  surveyGoal(
    `the variables of ${contract.name} stay within their types`,
    contract,
    watchingRanges(contract.storage!),
    context,
  ),
);

/** Tells the path that the word in a slot lies in the range that the contract keeps there, if any. */
export function learnRange(
  slot: Int,
  word: Int,
  contract: Contract,
  context: Context,
  path: Path,
): void {
  learnAt(slot, word, contract.storage!, path, rangesAreKept(contract, context));
}
