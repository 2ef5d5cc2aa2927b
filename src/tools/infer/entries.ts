// The parts of the state that a draft can list: variables, slots without a name, and ether.
import { builtInRules } from '../../../rewrite-rules/simplify/index.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { placesAt } from '../../contract/storage-lookup.ts';
import {
  elementsPerSlot,
  entryOf,
  lengthPlace,
  type Place,
  placeOf,
  wholeSlot,
} from '../../contract/storage-place.ts';
import { UINT256, type Value } from '../../contract/values.ts';
import { Bytes, type Path, sameSlot, type Store, type World } from '../../kernel/evm/index.ts';
import { assume, Facts, Simplifier } from '../../kernel/logic/rewrite/index.ts';
import {
  all,
  constantDivisor,
  inRange,
  type Int,
  intArgs,
  linear,
  mod,
  mul,
  type Node,
  subterms,
  type Term,
  WORDS,
} from '../../kernel/term/index.ts';
import type { Invocation } from '../../lower/behaviour/invocation.ts';
import { type Cell, immutablePlace, readCell } from '../../lower/cells.ts';
import { type Party, storageName, transientName } from '../../lower/scene.ts';
import { SELF } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';

export type Space = Cell['space'] | 'ether';

export interface StateEntry {
  readonly space: Space;
  /** For ether, the slot is the holder's address. */
  readonly place: Place;
  /** Set for a slot that the layout has no name for. */
  readonly isRaw: boolean;
}

const SPACES = new Map<string, Space>([
  [storageName(SELF), 'storage'],
  [transientName(SELF), 'transient'],
  ['#balance', 'ether'],
]);

export const isText = ({ place: { type } }: StateEntry): boolean =>
  type.kind === 'string' || type.kind === 'bytes';

/** What was hashed fitted a word, so `lots[Count + 1]` needs no `chop`. */
function knowingKeysOf(slot: Int): Path {
  const words = subterms([slot]).flatMap((node) => (node.op === 'keccak' ? intArgs(node) : []));
  const plain = new Simplifier({ rules: builtInRules }, Facts.none);
  return new PlainPath(assume(plain, all(words.map((word) => inRange(word, WORDS)))) ?? plain);
}

/** The element at an index that is not known, given all those that share its slot. */
function elementAmong(places: readonly Place[], index: Int | undefined): Place | undefined {
  const [first] = places;
  if (
    index === undefined ||
    places.length < 2 ||
    typeof first.steps.at(-1) !== 'object' ||
    !isValueType(first.type)
  )
    return undefined;
  const offset = mul(mod(index, elementsPerSlot(first.type)), BigInt(first.type.bits / 8));
  return { ...first, offset, steps: first.steps.with(-1, { key: index, type: UINT256 }) };
}

/** The i of the slot `start + i / n`. */
const indexInSlot = (slot: Int, perSlot: number): Int | undefined =>
  linear(slot).atoms.find((atom) => constantDivisor(atom, 'div') === BigInt(perSlot))?.args[0] as
    | Int
    | undefined;

/** An array that fits in one slot shows its index only in the shift of the word that is written. */
const indexInWord = (word: Int): Int | undefined =>
  subterms([word])
    .filter(({ op }) => op === 'pow' || op === 'powWord')
    .flatMap((power) => linear(intArgs(power)[1]).atoms)
    .at(0);

/** One object for each entry of a contract, so that `===` compares them. */
export class Entries {
  private readonly known = new Map<Int, Partial<Record<Space, StateEntry[]>>>();

  private readonly elements: StateEntry[] = [];
  private readonly party: Party;
  /**
   * The entries that an argument of type `string` or `bytes` is the key of. Such a hash does not
   * show what was hashed.
   */
  private readonly byText: Place[];

  constructor({ pre, args }: Invocation) {
    this.party = pre.start.self;
    const mappings = (this.party.contract!.storage ?? []).filter(
      ({ type }) => type.kind === 'mapping' && !isValueType(type.key),
    );
    this.byText = mappings.flatMap((field) =>
      args
        .filter((arg) => arg instanceof Bytes)
        .map((key) => entryOf(placeOf(field), key, new PlainPath())),
    );
  }

  /** Those that share a slot. */
  at(space: Space, slot: Int): StateEntry[] {
    const bySpace = this.known.get(slot) ?? {};
    this.known.set(slot, bySpace);
    return (bySpace[space] ??= this.find(space, slot));
  }

  private find(space: Space, slot: Int): StateEntry[] {
    const { storage, transientStorage } = this.party.contract!;
    const layout =
      space === 'storage' ? storage : space === 'transient' ? transientStorage : undefined;
    const keyed = this.byText.filter(
      (place) =>
        space === 'storage' &&
        isValueType(place.type) &&
        sameSlot(place.slot, slot, new PlainPath()) === true,
    );
    const places = [...keyed, ...placesAt(layout ?? [], slot, knowingKeysOf(slot))].filter(
      ({ type }) => type.kind !== 'mapping',
    );
    const element = elementAmong(places, indexInSlot(slot, places.length));
    if (element) return [{ space, place: element, isRaw: false }];
    if (places.length === 0) return [{ space, place: wholeSlot(slot), isRaw: true }];
    return places.map((place) => ({
      space,
      place: place.type.kind === 'array' ? lengthPlace(place) : place,
      isRaw: false,
    }));
  }

  /** Those whose value before the call a node is, if it is that. */
  readBy({ op, symbol, args }: Node): StateEntry[] {
    const space = op === 'apply' ? SPACES.get(symbol.name) : undefined;
    return space ? this.at(space, args[0] as Int) : [];
  }

  readIn(terms: readonly Term[]): StateEntry[] {
    return subterms(terms).flatMap((node) => this.readBy(node));
  }

  /** Those that may differ from the state before the call. */
  writtenIn({ accounts, balances }: World, path: Path): StateEntry[] {
    const { storage, transient } = accounts[this.party.index];
    return (
      [
        ['storage', storage],
        ['transient', transient],
        ['ether', balances],
      ] as const
    ).flatMap(([space, store]) =>
      store.writtenKeys().flatMap((key) => this.writtenAt(space, path.simplify(key), store, path)),
    );
  }

  private writtenAt(space: Space, slot: Int, store: Store, path: Path): StateEntry[] {
    const entries = this.at(space, slot);
    const element =
      entries.length > 1
        ? elementAmong(
            entries.map(({ place }) => place),
            indexInWord(store.read(slot, path)),
          )
        : undefined;
    if (!element) return entries;
    const known = this.elements.find(
      ({ place }) => place.slot === element.slot && place.offset === element.offset,
    );
    if (known) return [known];
    this.elements.push({ space, place: element, isRaw: false });
    return this.elements.slice(-1);
  }

  get immutables(): StateEntry[] {
    return this.party.contract!.runtime.immutables.map((immutable) => ({
      space: 'code',
      place: immutablePlace(immutable),
      isRaw: false,
    }));
  }

  read({ space, place }: StateEntry, world: World, path: Path): Value {
    return space === 'ether'
      ? world.balances.read(path.simplify(place.slot), path)
      : readCell({ party: this.party, space, place }, world, path);
  }
}
