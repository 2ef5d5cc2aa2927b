// What a behaviour does not list must stay as it was.
import type { Span } from '../../base/span.ts';
import { Blame, SENDS } from '../../contract/blame.ts';
import type { SourceFinder } from '../../contract/source-finder.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { placesAt } from '../../contract/storage-lookup.ts';
import {
  dataSlot,
  describePlace,
  lengthPlace,
  type Place,
  possibleOffsets,
  readPlace,
  wholeSlot,
} from '../../contract/storage-place.ts';
import { ADDRESS, areEqual, formatValue, isTerm } from '../../contract/values.ts';
import { type Path, sameSlot, type Store, type World } from '../../kernel/evm/index.ts';
import { indicesMatching } from '../../kernel/logic/smt/index.ts';
import type { Obligation } from '../../kernel/proof/index.ts';
import {
  add,
  ADDRESSES,
  all,
  and,
  any,
  bitField,
  type Bool,
  eq,
  ge,
  HASH_GAP,
  hasOp,
  type Int,
  isConstant,
  keccak,
  knownHashNear,
  linear,
  lt,
  mul,
  type Node,
  occursIn,
  or,
  POW256,
  preimageOf,
  sub,
  type Term,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';
import { SELF } from '../../spec/expression.ts';
import type { Party } from '../scene.ts';

/** A listed place that may change, if `applies`. */
export interface Changeable {
  readonly place: Place;
  readonly applies: Bool;
}

/**
 * The keys at which two stores may differ. Unknown code leaves no list of them, so then one
 * arbitrary key stands for all.
 */
function changedKeys(before: Store, after: Store, name: string, range = WORDS): Int[] {
  return after.keysChangedSince(before) ?? [...after.writtenKeys(), variable(name, range)];
}

/**
 * The values of `index` for which a slot pattern may be the given slot, by the structure of the
 * two.
 */
export function keysMatching(pattern: Int, slot: Int, index: Node, perSlot = 1): Int[] {
  const packed = linear(pattern).atoms.find((atom) => atom.op === 'div' && atom.args[0] === index);
  if (packed) {
    const first = mul(sub(slot, sub(pattern, packed)), packed.args[1] as Int);
    return Array.from({ length: Math.floor(perSlot) }, (_, i) => add(first, BigInt(i)));
  }
  if (hasOp(pattern, 'mod') && pattern.args[1] === POW256)
    return keysMatching(pattern.args[0] as Int, slot, index, perSlot);
  const hash = linear(pattern).atoms.find((atom) => atom.op === 'keccak' && occursIn(index, atom));
  if (!hash) return indicesMatching(pattern, slot, index);
  const { atoms, constant } = linear(slot);
  const found = atoms.find(({ op }) => op === 'keccak');
  const preimage = found ? preimageOf(found) : knownHashNear(constant);
  const wanted = preimageOf(hash);
  if (preimage?.size !== wanted.size) return [];
  const rest = indicesMatching(
    sub(pattern, hash),
    sub(slot, found ?? keccak(preimage.size, preimage.words)),
    index,
  );
  return [
    ...wanted.words.flatMap((word, i) => keysMatching(word, preimage.words[i], index)),
    ...rest,
  ];
}

/**
 * The values of `index` for which a place may be the given slot, by the keys that the layout finds
 * in that slot.
 */
export function keysInLayout({ steps }: Place, found: readonly Place[], index: Node): Int[] {
  const keyOf = (step: Place['steps'][number] | undefined): Term[] =>
    typeof step === 'object' && isTerm(step.key) ? [step.key] : [];
  return found.flatMap((place) =>
    steps.flatMap((step, i) =>
      keyOf(step).flatMap((pattern) =>
        keyOf(place.steps[i]).flatMap((key) => indicesMatching(pattern, key, index)),
      ),
    ),
  );
}

/** The byte ranges of a slot that a place covers, each with its condition. */
function coverage(
  { place, applies }: Changeable,
  slot: Int,
  path: Path,
): { from: number; to: number; when: Bool }[] {
  const isHere = and(applies, sameSlot(path.simplify(place.slot), slot, path));
  if (!isValueType(place.type)) {
    const data = dataSlot(place, path);
    const sharesHash = isConstant(data)
      ? knownHashNear(linear(slot).constant)?.value === data
      : linear(slot).atoms.some(({ op }) => op === 'keccak');
    return [
      {
        from: 0,
        to: 32,
        when: or(
          isHere,
          and(applies, sharesHash, ge(slot, data), lt(slot, add(data, HASH_GAP / 2n))),
        ),
      },
    ];
  }
  const size = place.type.bits / 8;
  const offsets = isHere === false ? [] : possibleOffsets(place, path);
  return offsets.map((offset) => ({
    from: Number(offset),
    to: Number(offset) + size,
    when: and(isHere, eq(place.offset, offset)),
  }));
}

export interface FrameCheck {
  readonly before: World;
  readonly after: World;
  readonly path: Path;
  readonly span: Span;
  readonly sources: SourceFinder;
}

export function storageFrame(
  party: Party,
  listedAt: (slot: Int) => Changeable[],
  check: FrameCheck,
): Obligation[] {
  const { path, span, sources } = check;
  const [before, after] = [check.before, check.after].map(
    ({ accounts }) => accounts[party.index].storage,
  );
  return changedKeys(before, after, `any slot of ${party.name}`).map((key): Obligation => {
    const slot = path.simplify(key);
    const covered = listedAt(slot).flatMap((changeable) => coverage(changeable, slot, path));
    const edges = [...new Set([0, 32, ...covered.flatMap(({ from, to }) => [from, to])])].sort(
      (a, b) => a - b,
    );
    const isListed = (byte: number): Bool =>
      any(covered.filter(({ from, to }) => from <= byte && byte < to).map(({ when }) => when));
    const unlisted = edges
      .slice(0, -1)
      .map((from, i) => ({ from, size: edges[i + 1] - from }))
      .filter(({ from }) => isListed(from) !== true);
    const [old, now] =
      unlisted.length === 0 ? [0n, 0n] : [before.read(slot, path), after.read(slot, path)];
    return {
      holds: all(
        unlisted.map(({ from, size }) =>
          or(
            isListed(from),
            eq(bitField(old, 8 * from, 8 * size), bitField(now, 8 * from, 8 * size)),
          ),
        ),
      ),
      statement: `storage of ${party.name === SELF ? party.contract!.name : party.name} that is not listed stays unchanged`,
      span,
      explain: (run) => {
        const places = placesAt(party.contract?.storage ?? [], slot, path).map((place) =>
          isValueType(place.type)
            ? place
            : place.type.kind === 'array'
              ? lengthPlace(place)
              : { ...wholeSlot(slot), steps: place.steps },
        );
        const hasChanged = (place: Place): boolean =>
          !path.holds(
            or(
              isListed(Number(place.offset)),
              areEqual(readPlace(place, before, path), readPlace(place, after, path), path),
            ),
          );
        const place = places.find(hasChanged) ?? wholeSlot(slot);
        const [name, type] = [
          describePlace(place, (value, keyType) => formatValue(value, keyType, path)),
          isValueType(place.type) ? place.type : undefined,
        ];
        const shown = (store: Store): string =>
          `${name} = ${formatValue(readPlace(place, store, path), type, path)}`;
        return {
          lacks: 'change',
          expected: shown(before),
          actual: shown(after),
          ...new Blame(run, sources).wrongSlot(path.simplify(slot) as bigint),
        };
      },
    };
  });
}

export function balanceFrame(
  listed: readonly Int[],
  { before, after, path, span, sources }: FrameCheck,
): Obligation[] {
  return changedKeys(before.balances, after.balances, 'any account', ADDRESSES).map((address) => {
    const [old, now] = [before, after].map(({ balances }) =>
      balances.read(path.simplify(address), path),
    );
    const shown = (amount: Int): string =>
      `balance(${formatValue(address, ADDRESS, path)}) = ${formatValue(amount, undefined, path)}`;
    return {
      holds: or(...listed.map((other) => eq(address, other)), eq(old, now)),
      statement: 'balances that are not listed stay unchanged',
      span,
      explain: (run) => ({
        lacks: 'change',
        expected: shown(old),
        actual: shown(now),
        ...new Blame(run, sources).stepBy(SENDS),
      }),
    };
  });
}
