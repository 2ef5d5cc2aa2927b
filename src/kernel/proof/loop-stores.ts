// Which keys of a store the rounds of a loop write to.
import { ANY_KEY, fitsNone, OpenCount, type Path, type Store } from '../evm/index.ts';
import { labelOf } from '../logic/smt/folds.ts';
import {
  add,
  ADDRESSES,
  apply,
  bitField,
  eq,
  HASH_GAP,
  hasOp,
  inRange,
  type Int,
  isNode,
  isWithin,
  keccak,
  knownHashNear,
  linear,
  mul,
  type Node,
  preimageOf,
  type Range,
  sub,
  unsignedRange,
  variable,
  WORDS,
} from '../term/index.ts';
import { varies } from './openings.ts';

const OFFSETS: Range = { lo: 0n, hi: HASH_GAP - 1n };
const MAX_KEYS = 64;

/**
 * A key with a variable in the place of each part that varies. It keeps the shape that tells one
 * mapping or array from another.
 */
function patternOf(key: Int, since: OpenCount, path: Path): Int {
  let count = 0;
  const anyIn = (range: Range): Node => variable(`${ANY_KEY} ${count++}`, range);
  const general = (term: Int, isSlot: boolean): Int => {
    if (!varies(term, since)) return term;
    if (hasOp(term, 'keccak') && preimageOf(term).size % 32 === 0) {
      const { size, words } = preimageOf(term);
      return keccak(
        size,
        words.map((word, i) => general(word, i === words.length - 1)),
      );
    }
    const { atoms, constant } = linear(term);
    const base = atoms.find(({ op }) => op === 'keccak') ?? knownHashNear(constant)?.value;
    if (
      isSlot &&
      base !== undefined &&
      base !== term &&
      path.holds(inRange(sub(term, base), OFFSETS))
    ) {
      return add(
        general(base, true),
        varies(sub(term, base), since) ? anyIn(OFFSETS) : sub(term, base),
      );
    }
    const range = path.range(term);
    return anyIn(
      isSlot && isWithin(range, OFFSETS) ? range : isWithin(range, ADDRESSES) ? ADDRESSES : WORDS,
    );
  };
  return general(path.unwrapped(key), true);
}

/** The largest count below 32 for which something holds that holds for all smaller ones too. */
const mostBytes = (holds: (count: number) => boolean): number =>
  [16, 8, 4, 2, 1].reduce((count, more) => (holds(count + more) ? count + more : count), 0);

/** Some bytes of a slot whose key is the same in each round. */
export interface StoredField {
  readonly name: string;
  readonly key: Int;
  readonly low: number;
  readonly bits: number;
}

/** The value of a store at any key but those of some fields. */
export interface Contents {
  readonly at: (key: Int, path: Path) => Int;
  readonly apart: readonly StoredField[];
}

/** What a store holds at the head of a loop, as far as that is known. */
export interface StoreAtHead {
  /** New on the path. */
  readonly name: string;
  readonly valueOf: (field: StoredField) => Int | undefined;
  readonly contents?: Contents;
}

/** What is taken to change in one store. */
export class StoreChanges {
  /**
   * Keys that are the same in each round, with the bytes from the low end between which they
   * change.
   */
  private readonly fixed = new Map<Int, readonly [from: number, to: number]>();
  private readonly patterns = new Set<Int>();
  private isAnywhere = false;

  /** While this is set a field is its whole word, so that one round shows how far it can grow. */
  isByWords = false;

  constructor(private readonly range: Range) {}

  get fields(): StoredField[] {
    return [...(this.isAnywhere ? [] : this.fixed)].map(([key, bytes]) => {
      const [from, to] = this.isByWords ? [0, 32] : bytes;
      const name = `${isNode(key) ? labelOf(key) : key.toString(36)}.${from}-${to}`;
      return { name, key, low: 8 * from, bits: 8 * (to - from) };
    });
  }

  /** Those that no write at a key that varies can meet. */
  fieldsApart(path: Path): StoredField[] {
    return this.fields.filter(({ key }) => fitsNone([...this.patterns], key, path));
  }

  get hasVaryingKeys(): boolean {
    return this.patterns.size > 0 && !this.isAnywhere;
  }

  /** For when more is known of the keys. What is dropped is found again if it does change. */
  keepOnly(isKept: (field: StoredField) => boolean): void {
    for (const field of this.fields) if (!isKept(field)) this.fixed.delete(field.key);
    this.patterns.clear();
  }

  /** The store after any number of rounds. */
  forget(store: Store, { name, valueOf, contents }: StoreAtHead, path: Path): Store {
    const unknown = (key: Int): Int => apply({ name, range: this.range }, [key]);
    if (this.isAnywhere) return store.changedAt([variable(ANY_KEY, WORDS)], unknown);
    const fields = contents?.apart ?? this.fields;
    const others = [...this.fixed.keys()].filter((key) => fields.every((own) => own.key !== key));
    if (this.patterns.size > 0)
      store = store.changedAt([...this.patterns, ...others], contents?.at ?? unknown);
    return fields.reduce((changed, field) => {
      const [slot, { low, bits }] = [path.simplify(field.key), field];
      const range = bits === 256 ? this.range : unsignedRange(bits);
      const value = valueOf(field) ?? variable(`${name}.${field.name}`, range);
      if (bits === 256) return changed.set(slot, value);
      const old = changed.read(slot, path);
      return changed.set(
        slot,
        add(old, mul(sub(value, bitField(old, low, bits)), 1n << BigInt(low))),
      );
    }, store);
  }

  /** Takes in what a round did, and says whether that was news. */
  widen(before: Store, after: Store, since: OpenCount, path: Path): boolean {
    if (this.isAnywhere) return false;
    const keys = after.keysChangedSince(before);
    if (!keys || this.fixed.size + this.patterns.size > MAX_KEYS) return (this.isAnywhere = true);
    const known = this.patterns.size;
    const hasGrown = keys.map((key) => {
      if (!varies(key, since))
        return this.widenAt(key, before.read(key, path), after.read(key, path), path);
      this.patterns.add(patternOf(key, since, path));
      return false;
    });
    return hasGrown.includes(true) || this.patterns.size > known;
  }

  private widenAt(key: Int, old: Int, now: Int, path: Path): boolean {
    const keeps = (from: number, to: number): boolean =>
      from === to ||
      path.holds(
        eq(bitField(old, 8 * from, 8 * (to - from)), bitField(now, 8 * from, 8 * (to - from))),
      );
    const known = this.fixed.get(key);
    if (known ? keeps(0, known[0]) && keeps(known[1], 32) : keeps(0, 32)) return false;
    const [from, to] =
      this.range === WORDS
        ? [mostBytes((count) => keeps(0, count)), 32 - mostBytes((count) => keeps(32 - count, 32))]
        : [0, 32];
    const wider = [Math.min(from, known?.[0] ?? from), Math.max(to, known?.[1] ?? to)] as const;
    this.fixed.set(key, wider[0] < wider[1] && wider.join() !== known?.join() ? wider : [0, 32]);
    return true;
  }
}
