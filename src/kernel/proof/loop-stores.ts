// Which keys of a store the rounds of a loop write to.
import { ANY_KEY, type Path, type Store } from '../evm/index.ts';
import {
  add,
  ADDRESSES,
  bitField,
  eq,
  HASH_GAP,
  hasOp,
  inRange,
  type Int,
  isWithin,
  keccak,
  knownHashNear,
  linear,
  mul,
  type Node,
  preimageOf,
  type Range,
  sub,
  type Term,
  unknownsOf,
  unsignedRange,
  variable,
  WORDS,
} from '../term/index.ts';

const OFFSETS: Range = { lo: 0n, hi: HASH_GAP / 2n };
const MAX_KEYS = 64;

/**
 * Whether a term may have another value in another round. What a run leaves open is named `#`, a
 * word and a count that only rises.
 */
export function varies(term: Term, since: number): boolean {
  return unknownsOf(term).some(
    ({ symbol: { name } }) =>
      name.startsWith(ANY_KEY) || Number(/^#[^\s\d]*(\d+)/.exec(name)?.[1]) >= since,
  );
}

/**
 * A key with a variable in the place of each part that varies. It keeps the shape that tells one
 * mapping or array from another.
 */
function patternOf(key: Int, since: number, path: Path): Int {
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

/** What is taken to change in one store. It only grows. */
export class StoreChanges {
  /**
   * Keys that are the same in each round, with the bytes from the low end between which they
   * change.
   */
  private readonly fixed = new Map<Int, readonly [from: number, to: number]>();
  private readonly patterns = new Set<Int>();
  private isAnywhere = false;

  constructor(private readonly range: Range) {}

  /** The store after any number of rounds. `name` is new on the path. */
  forget(store: Store, name: string, path: Path): Store {
    if (this.isAnywhere) return store.unknownAt([variable(ANY_KEY, WORDS)], name, this.range);
    if (this.patterns.size > 0) store = store.unknownAt([...this.patterns], name, this.range);
    return [...this.fixed].reduce((changed, [key, [from, to]], i) => {
      const [slot, bits] = [path.simplify(key), 8 * (to - from)];
      if (bits === 256) return changed.set(slot, variable(`${name}.${i}`, this.range));
      const old = changed.read(slot, path);
      return changed.set(
        slot,
        add(
          old,
          mul(
            sub(variable(`${name}.${i}`, unsignedRange(bits)), bitField(old, 8 * from, bits)),
            1n << BigInt(8 * from),
          ),
        ),
      );
    }, store);
  }

  /** Takes in what a round did, and says whether that was news. */
  widen(before: Store, after: Store, since: number, path: Path): boolean {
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
