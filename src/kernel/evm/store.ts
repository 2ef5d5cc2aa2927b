import { COST, spend } from '../../base/work.ts';
import { isWithinHashGap } from '../logic/rewrite/index.ts';
import {
  add,
  ADDRESSES,
  apply,
  type Bool,
  eq,
  HASH_GAP,
  inRange,
  type Int,
  isConstant,
  isNode,
  isWithin,
  ite,
  linear,
  type Range,
  sub,
  transformer,
  variable,
  WORDS,
} from '../term/index.ts';
import { type Assumption, PROVED, STANDING } from './assumptions.ts';
import { isTooRegularForHash, unfoldHashes } from './folded-hashes.ts';
import type { Path } from './path.ts';
import { WordMap } from './word-map.ts';

interface Write {
  readonly key: Int;
  readonly value: Int;
  /** What the write added to the old value, where that can be said without the old value. */
  readonly increase: Int | undefined;
  readonly earlier: Write | undefined;
}

/** Whether the key is a hash plus a small offset. */
function isHashed(key: Int, path: Path): boolean {
  const hash = linear(key).atoms.find(({ op }) => op === 'keccak' || op === 'keccakOf');
  return hash !== undefined && isWithinHashGap(sub(key, hash), (term) => path.range(term));
}

/** Why the key is no hash, if it is an address or lies near a literal that is known not to be one. */
function apartFromHashes(key: Int, path: Path): Assumption | undefined {
  const { constant } = linear(key);
  const isRegular = constant >= HASH_GAP && isTooRegularForHash(constant);
  if (isRegular && isWithinHashGap(sub(key, constant), (term) => path.range(term)))
    return STANDING.literalSlot(constant);
  const isAddress = isNode(key) && isWithin(key.range, ADDRESSES);
  return isAddress ? STANDING.addressSlot : undefined;
}

/**
 * Whether two keys are one slot. A literal that stands for a hash is compared by its preimage, and
 * one that cannot be a hash lies apart from them all. Of any other nothing is assumed.
 */
export function sameSlot(a: Int, b: Int, path: Path): Bool {
  if (a === b || (isConstant(a) && isConstant(b))) return a === b;
  unfoldHashes(a);
  unfoldHashes(b);
  const isSame = path.simplify(eq(a, b));
  if (!isNode(isSame)) return isSame;
  const [first, second] = [path.simplify(a), path.simplify(b)];
  for (const [key, other] of [
    [first, second],
    [second, first],
  ]) {
    const assumption = isHashed(other, path) ? apartFromHashes(key, path) : undefined;
    if (!assumption) continue;
    path.relyOn(assumption);
    return false;
  }
  return isSame;
}

/** The variables of a pattern of keys have names that start with this. */
export const ANY_KEY = 'any key';

export const fitsNone = (patterns: readonly Int[], key: Int, path: Path): boolean =>
  patterns.every((pattern) => sameSlot(pattern, key, path) === false);

/** The same pattern with variables that a path may reason about. */
const withOtherVariables = transformer((node) =>
  node.op === 'variable' && node.symbol.name.startsWith(ANY_KEY)
    ? variable(`${node.symbol.name}'`, node.range)
    : undefined,
);

/** For the contents that `changedAt` makes, what they were made from. */
const origins = new WeakMap<object, { readonly store: Store; readonly patterns: readonly Int[] }>();

/**
 * An immutable map from words to words: a storage, the balances, the set of warm slots. It is a
 * list of writes over a function that gives the first contents. After a write of 5 at `a` to
 * `Store.unknown('s')`, a read at `b` gives 5 if the path knows that `a == b`, `s(b)` if it knows
 * that they differ, and `a == b ? 5 : s(b)` otherwise.
 */
export class Store {
  static readonly zeros = Store.over(() => 0n);

  protected constructor(
    private readonly initial: (key: Int, path: Path) => Int = () => 0n,
    /** Writes to constant keys, until the first write to another. */
    private readonly fixed = new WordMap<Int>(),
    private readonly latest?: Write,
  ) {}

  static over(initial: (key: Int, path: Path) => Int): Store {
    return new Store(initial);
  }

  /** A store that holds `name(key)` at each key. */
  static unknown(name: string, range: Range = WORDS): Store {
    const symbol = { name, range };
    return Store.over((key) => apply(symbol, [key]));
  }

  /** Whether both were reached by writes from the same contents. */
  sharesStartWith(other: Store): boolean {
    return this.initial === other.initial;
  }

  writtenKeys(): Int[] {
    const keys: Int[] = [];
    for (let write = this.latest; write; write = write.earlier) keys.push(write.key);
    return [...new Set([...this.fixed.entries().map(([key]) => key), ...keys.reverse()])];
  }

  /**
   * This store with other contents at the keys that fit the patterns. A pattern is a key with
   * variables, about which no path may know anything. `contents` gives the new value at any key,
   * and is used unless the key surely fits none.
   */
  changedAt(patterns: readonly Int[], contents: (key: Int, path: Path) => Int): Store {
    const store = Store.over((key, path) =>
      fitsNone(patterns, key, path) ? this.read(key, path) : contents(key, path),
    );
    origins.set(store.initial, { store: this, patterns });
    return store;
  }

  /**
   * Keys, and patterns of keys, outside which this store equals an earlier one. Nothing if it may
   * differ anywhere.
   */
  keysChangedSince(earlier: Store): Int[] | undefined {
    const origin = origins.get(this.initial);
    if (!this.sharesStartWith(earlier)) {
      const before = origin?.store.keysChangedSince(earlier);
      return (
        before && [
          ...new Set([
            ...before,
            ...origin!.patterns.map((pattern) => withOtherVariables(pattern)),
            ...this.writtenKeys(),
          ]),
        ]
      );
    }
    const keys: Int[] =
      this.fixed === earlier.fixed
        ? []
        : this.fixed
            .entries()
            .flatMap(([key, value]) => (earlier.fixed.get(key) === value ? [] : [key]));
    const since: Int[] = [];
    for (let write = this.latest; write && write !== earlier.latest; write = write.earlier)
      since.push(write.key);
    return [...new Set([...keys, ...since.reverse()])];
  }

  /**
   * The value at a key, with a case for each write that may or may not have been to the same slot.
   */
  read(key: Int, path: Path): Int {
    path.noteRead?.(this, key);
    if (isConstant(key) && !this.latest)
      return path.simplify(this.fixed.get(key) ?? this.initial(key, path));
    const unsure: { write: Pick<Write, 'value' | 'increase'>; isSame: Bool }[] = [];
    const hits = (at: Int, write: Pick<Write, 'value' | 'increase'>): boolean => {
      spend(COST.slotComparison);
      const isSame = sameSlot(at, key, path);
      if (isNode(isSame)) unsure.push({ write, isSame });
      return isSame === true;
    };
    let write = this.latest;
    while (write && !hits(write.key, write)) write = write.earlier;
    let value = write
      ? write.value
      : isConstant(key)
        ? this.fixed.get(key)
        : this.fixed
            .entries()
            .find(([at, held]) => hits(at, { value: held, increase: undefined }))?.[1];
    value ??= this.initial(key, path);
    // Increases add up side by side, which stays linear however many keys may coincide.
    for (const {
      write: { value: written, increase },
      isSame,
    } of unsure.reverse()) {
      value =
        increase === undefined
          ? ite(isSame, written, value)
          : add(value, ite(isSame, increase, 0n));
    }
    value = path.simplify(value);
    if (unsure.length > 0 && !isWithin(path.range(value), WORDS))
      path.learn(inRange(value, WORDS), PROVED.consequence);
    return value;
  }

  write(key: Int, value: Int, path: Path): Store {
    if (isConstant(key) && !this.latest) return this.set(key, value);
    const old = this.read(key, path);
    const increase = sub(path.simplify(value), old);
    if (increase === 0n) return this;
    const { atoms } = linear(old);
    const isRelative =
      atoms.length > 0 && !linear(increase).atoms.some((atom) => atoms.includes(atom));
    return new Store(this.initial, this.fixed, {
      key,
      value,
      increase: isRelative ? increase : undefined,
      earlier: this.latest,
    });
  }

  /** A write that does not look at the old value. */
  set(key: Int, value: Int): Store {
    const { latest } = this;
    if (isConstant(key) && !latest) {
      const fixed = this.fixed.set(key, value);
      return fixed === this.fixed ? this : new Store(this.initial, fixed, undefined);
    }
    return new Store(this.initial, this.fixed, {
      key,
      value,
      increase: undefined,
      earlier: latest?.key === key ? latest.earlier : latest,
    });
  }
}
