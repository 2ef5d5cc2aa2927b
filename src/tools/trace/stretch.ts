// The steps of a path from one split or merge to the next, while they are being recorded.
import { COLUMNS, type PathEnd, type List, type Text, type TraceEvent } from '../../base/trace.ts';
import type { State } from './state.ts';

export interface Stretch {
  readonly parents: readonly number[];
  label: Text;
  readonly round?: number;
  /** Set for a case of a split on how the arguments are encoded. */
  readonly isOfEncoding?: boolean;
  /** The columns of each step in turn. */
  readonly steps: number[];
  state: State;
  site: number;
  conditions: List;
  /** How the last call on its path ended. */
  outcome?: { readonly succeeds: boolean; readonly text: Text };
  ending?: PathEnd;
  note?: Text;
  goals?: TraceEvent[];
}

/**
 * The same paths without the splits at which a decoder only turns malformed calldata away. No spec
 * speaks of those.
 */
export function withoutDecoderChecks(stretches: readonly Stretch[]): Stretch[] {
  const isTurnedAway = ({ isOfEncoding, ending }: Stretch): boolean =>
    isOfEncoding === true && ending === 'impossible';
  const checks = new Set(stretches.filter(isTurnedAway).map(({ parents }) => parents[0]));
  const kept: Stretch[] = [];
  /** Where each stretch has gone. */
  const positions: number[] = [];
  for (const [index, stretch] of stretches.entries()) {
    const parents = stretch.parents.map((parent) => positions[parent]);
    if (!stretch.isOfEncoding || !checks.has(stretch.parents[0]))
      positions[index] = kept.push({ ...stretch, parents }) - 1;
    else if (!isTurnedAway(stretch)) {
      const { label, round, parents: earlier, steps } = kept[parents[0]];
      kept[parents[0]] = {
        ...stretch,
        label,
        round,
        parents: earlier,
        steps: [...steps, ...stretch.steps.slice(COLUMNS.length)],
      };
      positions[index] = parents[0];
    }
  }
  return kept;
}
