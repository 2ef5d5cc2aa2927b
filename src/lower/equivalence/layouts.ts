// Two storage layouts, matched variable by variable.
import { dequal } from 'dequal';
import type { StorageField, StorageType, ValueType } from '../../contract/contract.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { isAt, placesAt } from '../../contract/storage-lookup.ts';
import {
  anyPlaces,
  entryOf,
  isInItsArray,
  lengthPlace,
  memberOf,
  type Place,
  placeOf,
  readPlace,
  wholeSlot,
} from '../../contract/storage-place.ts';
import { rangeOf, UINT256 } from '../../contract/values.ts';
import { ANY_KEY, type Path, sameSlot, STATED, Store, Stuck } from '../../kernel/evm/index.ts';
import {
  add,
  and,
  any,
  bitField,
  type Bool,
  implies,
  inRange,
  type Int,
  ite,
  lt,
  mod,
  mul,
  not,
  sub,
} from '../../kernel/term/index.ts';
import { forBoth, otherSide, type Pair, type Side } from '../../spec/equivalence.ts';
import { isReplay } from '../protocol/logic.ts';

/** A number that both contracts keep, and that must be the same in both where `when` holds. */
export interface SharedValue {
  readonly values: Pair<Int>;
  readonly when: Bool;
  /** Where the first keeps it. */
  readonly place: Place;
}

type NumberPlace = Place & { readonly type: ValueType };

/** The type as it lies there: a string is a length word and an array of words, a bool a byte. */
function rawType(type: StorageType, seen = new Map<StorageType, StorageType>()): StorageType {
  if (type.kind === 'bytes' || type.kind === 'string') return { kind: 'array', element: UINT256 };
  if (type.kind === 'mapping') return { ...type, value: rawType(type.value, seen) };
  if (type.kind === 'array') return { ...type, element: rawType(type.element, seen) };
  if (type.kind !== 'struct')
    return type.kind === 'bool' ? { kind: 'uint', bits: type.bits } : type;
  if (seen.has(type)) return seen.get(type)!;
  const members: StorageField[] = [];
  seen.set(type, { ...type, members });
  members.push(...type.members.map((member) => ({ ...member, type: rawType(member.type, seen) })));
  return seen.get(type)!;
}

export const startAlike = (a: StorageField, b: StorageField): boolean =>
  a.slot === b.slot && a.offset === b.offset;

export function lieAlike(
  a: StorageType,
  b: StorageType,
  outer: readonly StorageType[] = [],
): boolean {
  const alike = (x: StorageType, y: StorageType): boolean => lieAlike(x, y, [...outer, a]);
  if (outer.includes(a)) return true;
  if (a.kind === 'mapping' && b.kind === 'mapping')
    return (
      dequal(a.key, b.key) && a.hashesSlotFirst === b.hashesSlotFirst && alike(a.value, b.value)
    );
  if (a.kind === 'array' && b.kind === 'array')
    return a.length === b.length && alike(a.element, b.element);
  if (a.kind !== 'struct' || b.kind !== 'struct')
    return a.kind === b.kind && (!isValueType(a) || a.bits === (b as ValueType).bits);
  return (
    a.members.length === b.members.length &&
    a.members.every((x, i) => x.name === b.members[i].name && alike(x.type, b.members[i].type))
  );
}

/** The number that a place's own slot holds: its value, or a dynamic array's length. */
function numberAt(place: Place): NumberPlace | undefined {
  const { type } = place;
  if (type.kind === 'array' && type.length === undefined)
    return { ...lengthPlace(place), type: UINT256, steps: place.steps };
  return isValueType(type) ? { ...place, type } : undefined;
}

/**
 * Says when two storages agree. A variable that lies alike in both is compared slot for slot, as
 * are the slots of no variable. Any other is `loose`: it is compared number for number with its
 * partner, wherever that lies, and without a partner it may hold anything. With `level` in slot 1
 * of one contract and slot 0 of the other, a read of the second's slot 0 is a read of the first's
 * slot 1, so that both runs compute with the same terms.
 */
export class LayoutMatch {
  readonly loose: Pair<readonly StorageField[]>;
  private readonly partners = new Map<StorageField, StorageField>();
  /** Each storage that was made to agree with another. */
  private readonly mirrors: Pair<Store>[] = [];
  readonly unmatched: Pair<readonly StorageField[]>;
  /** The pairs that do not lie alike. */
  readonly moved: readonly Pair<StorageField>[];

  constructor(
    layouts: Pair<readonly StorageField[]>,
    readonly pairs: readonly Pair<StorageField>[],
    /** False where the slots of no variable may hold anything. */
    private readonly matchesSlots: boolean,
  ) {
    this.moved = pairs.filter(([a, b]) => !startAlike(a, b) || !lieAlike(a.type, b.type));
    const inPlace = pairs.filter((pair) => !this.moved.includes(pair)).flat();
    const disturbed = layouts.flat().filter((field) => !matchesSlots || !inPlace.includes(field));
    const raw = new Map(
      layouts
        .flat()
        .filter(({ slot }) => disturbed.some((field) => field.slot === slot))
        .map((field) => [field, { ...field, type: rawType(field.type) }]),
    );
    this.loose = forBoth((side) => layouts[side].flatMap((field) => raw.get(field) ?? []));
    for (const [a, b] of pairs.map((pair) => pair.map((field) => raw.get(field))))
      if (a && b) this.partners.set(a, b).set(b, a);
    const paired = pairs.flat();
    this.unmatched = forBoth((side) => layouts[side].filter((field) => !paired.includes(field)));
  }

  get isBySlot(): boolean {
    return this.matchesSlots && this.loose.flat().length === 0;
  }

  /** The same number in the variable's partner. An index may be in bounds on one side only. */
  private counterpart(
    field: StorageField,
    { steps }: Place,
    path: Path,
  ): { place: NumberPlace; when: Bool } | undefined {
    const partner = this.partners.get(field);
    let [own, place] = [placeOf(field), partner && placeOf(partner)];
    let when: Bool = true;
    for (const step of steps.slice(1)) {
      if (!place || own.type.kind !== place.type.kind) return undefined;
      const { type } = place;
      if (typeof step === 'string') {
        const into = (whole: Place): Place | undefined => {
          const { members } = whole.type as StorageType & { kind: 'struct' };
          const member = members.find(({ name }) => `.${name}` === step);
          return member && memberOf(whole, member);
        };
        [own, place] = [into(own)!, into(place)];
        continue;
      }
      if (type.kind === 'mapping' && !dequal(type.key, step.type)) return undefined;
      for (const array of [own.type, type])
        if (array.kind === 'array' && array.length !== undefined)
          when = and(when, lt(step.key as Int, array.length));
      [own, place] = [entryOf(own, step.key, path), entryOf(place, step.key, path)];
    }
    const number = place && isValueType(own.type) === isValueType(place.type) && numberAt(place);
    return number ? { place: number, when: and(when, isInItsArray(number)) } : undefined;
  }

  /** The numbers in a slot that have a counterpart. */
  private *sharedAt(
    side: Side,
    slot: Int,
    path: Path,
  ): Generator<{ own: NumberPlace; other: NumberPlace; when: Bool }> {
    for (const field of this.loose[side])
      for (const found of placesAt([field], slot, path)) {
        const own = numberAt(found);
        const other = own && this.counterpart(field, own, path);
        if (other)
          yield { own, other: other.place, when: and(isAt(found, slot, path), other.when) };
      }
  }

  private isLoose(slot: Int, path: Path): Bool {
    const found = this.loose.flatMap((fields) => placesAt(fields, slot, path));
    return any(found.map((place) => isAt(place, slot, path)));
  }

  private isSurelyInPlace(slot: Int, path: Path): boolean {
    if (!this.matchesSlots) return false;
    if (isReplay(path)) return !path.holds(this.isLoose(slot, path));
    const isApart = (field: StorageField, side: number): boolean =>
      anyPlaces(placeOf(field), `${ANY_KEY} ${side}`, path).every(
        (pattern) => sameSlot(pattern.slot, slot, path) === false,
      );
    return this.loose.every((fields, side) => fields.every((field) => isApart(field, side)));
  }

  /** The storage, of which each number is known to fit its partner's type as well. */
  fitting(side: Side, storage: Store): Store {
    if (this.isBySlot) return storage;
    return Store.over((slot, path) => {
      for (const { own, other, when } of this.sharedAt(side, slot, path)) {
        const fits = implies(
          when,
          inRange(readPlace(own, storage, path) as Int, rangeOf(other.type)),
        );
        if (isReplay(path)) path.assume(fits, STATED);
        else path.learn(fits, STATED);
      }
      return storage.read(slot, path);
    });
  }

  /** Any storage of one side that agrees with the other's. `own` has all that this leaves open. */
  mirror(side: Side, ofOther: Store, own: Store): Store {
    if (this.isBySlot) return ofOther;
    const source = this.fitting(otherSide(side), ofOther);
    const image = Store.over((slot, path) => {
      const shared = [...this.sharedAt(side, slot, path)];
      if (shared.length === 0 && this.isSurelyInPlace(slot, path)) return ofOther.read(slot, path);
      const rest = own.read(slot, path);
      return shared.reduce<Int>((word, { own: { offset, type }, other, when }) => {
        const low = 8 * Number(path.constantOf(offset, 'the offset of a variable'));
        const value = mod(readPlace(other, source, path) as Int, 1n << BigInt(type.bits));
        const change = mul(sub(value, bitField(rest, low, type.bits)), 1n << BigInt(low));
        return add(word, ite(path.simplify(when), change, 0n));
      }, rest);
    });
    this.mirrors.push(side === 1 ? [ofOther, image] : [image, ofOther]);
    return image;
  }

  /** All that must be equal for two storages to agree, given that they once did. */
  sharedIn(stores: Pair<Store>, path: Path): SharedValue[] {
    const start = stores[0].sharesStartWith(stores[1])
      ? stores
      : this.mirrors.findLast((pair) => pair.every((store, i) => store.sharesStartWith(stores[i])));
    if (!start) throw new Stuck('unknown code may have changed the storage of only one of them');
    const written = [...new Set([...stores, ...start].flatMap((store) => store.writtenKeys()))];
    if (written.length === 0) return [];
    const slots = (this.matchesSlots ? written : []).flatMap((key) => {
      const slot = path.simplify(key);
      const when = path.simplify(not(this.isLoose(slot, path)));
      const values = (): Pair<Int> => forBoth((side) => stores[side].read(slot, path));
      return when === false ? [] : { place: wholeSlot(slot), values: values(), when };
    });
    return [...slots, ...this.looseNumbersIn(stores, path)];
  }

  /** Each number of a loose variable with its counterpart, at any keys. */
  looseNumbersIn(stores: Pair<Store>, path: Path): SharedValue[] {
    return this.loose[0]
      .filter((field) => this.partners.has(field))
      .flatMap((field) =>
        anyPlaces(placeOf(field), '#key', path).flatMap((place) => {
          const other = this.counterpart(field, place, path);
          if (!other) return [];
          const places = [numberAt(place)!, other.place];
          const values = forBoth((side) => readPlace(places[side], stores[side], path) as Int);
          return {
            place: place.type.kind === 'array' ? lengthPlace(place) : place,
            values,
            when: other.when,
          };
        }),
      );
  }
}
