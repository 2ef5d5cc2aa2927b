// Which sequences of calls a search goes through. None of this is trusted: a sequence counts only
// once it has been replayed.
import { getOrCompute } from '../base/maps.ts';
import { type Move, titleOf } from '../lower/protocol/invariant-claims.ts';
import type { Write } from './footprints.ts';

/** A call that has succeeded. */
export interface Deed {
  readonly move: Move;
  readonly writes: readonly Write[];
}

/**
 * Steers one search, given the calls so far. A replay asks too, and must get the same answers from
 * all but `allows`.
 */
export interface Itinerary {
  readonly title: string;
  /** The moves that may come next. */
  movesAfter(deeds: readonly Deed[]): readonly Move[];
  /** Whether the invariant is checked here. */
  checks(deeds: readonly Deed[]): boolean;
  /** Whether to go on from here. */
  allows(deeds: readonly Deed[]): boolean;
}

export interface Repertoire {
  readonly moves: readonly Move[];
  /** Those that may break the invariant, the likeliest first. */
  readonly suspects: readonly Move[];
}

/** The move, with the places that it has written and those of their values that are constant. */
function gistOf({ move, writes }: Deed): string {
  const told = writes.map(
    ({ place, value }) => `${place}=${typeof value === 'bigint' ? value : ''}`,
  );
  return [titleOf(move), ...new Set(told.sort())].join();
}

/** Tells whether a sequence is the first that was shown with its deeds, in whatever order. */
function firstOrders(): (deeds: readonly Deed[]) => boolean {
  const orders = new Map<string, string>();
  return (deeds) => {
    const gists = deeds.map(gistOf);
    return (
      getOrCompute(orders, gists.toSorted().join('\n'), () => gists.join('\n')) === gists.join('\n')
    );
  };
}

const isIdle = ({ move, writes }: Deed): boolean => move !== 'outside' && writes.length === 0;

/** Every sequence of a length that ends in a suspect. With `inOneOrder`, one order of the same deeds. */
export function byLength(
  { moves, suspects }: Repertoire,
  inOneOrder: boolean,
): (length: number) => Itinerary {
  const isFirstOrder = firstOrders();
  return (length) => ({
    title: `${length} calls from deployment`,
    movesAfter: (deeds) =>
      deeds.length === length ? [] : deeds.length === length - 1 ? suspects : moves,
    checks: (deeds) => deeds.length === length,
    allows: (deeds) => !deeds.some(isIdle) && (!inOneOrder || isFirstOrder(deeds)),
  });
}

const MAX_DEPTH = 16;

/**
 * Depth first, for as long as some call does something new that is more than clearing values. Each
 * call has any sender and arguments, so a long sequence can do most of what its parts can.
 */
export function deepening({ moves, suspects }: Repertoire): Itinerary {
  const isFirstOrder = firstOrders();
  const all = [...new Set([...suspects, ...moves])];
  const isProgress = (deeds: readonly Deed[]): boolean => {
    const last = deeds.at(-1)!;
    const isRepeated = deeds.slice(0, -1).some((deed) => gistOf(deed) === gistOf(last));
    return !isRepeated && last.writes.some(({ value }) => value !== 0n) && isFirstOrder(deeds);
  };
  return {
    title: 'many calls from deployment',
    movesAfter: (deeds) => (deeds.length < MAX_DEPTH ? all : []),
    checks: (deeds) => deeds.length > 0 && suspects.includes(deeds.at(-1)!.move),
    allows: (deeds) => deeds.length === 0 || isProgress(deeds),
  };
}

export const following = (moves: readonly Move[]): Itinerary => ({
  title: `${moves.length} calls from deployment`,
  movesAfter: ({ length }) => moves.slice(length, length + 1),
  checks: ({ length }) => length === moves.length,
  allows: () => true,
});
