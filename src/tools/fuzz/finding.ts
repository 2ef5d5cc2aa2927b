// From moves that broke something to a counterexample: as few and as plain as will do, and
// replayed.
import { dequal } from 'dequal';
import { tupleType } from '../../contract/abi-encoding.ts';
import { ADDRESS, formatValue } from '../../contract/values.ts';
import { type Machine, Stuck } from '../../kernel/evm/index.ts';
import type {
  Claim,
  ClaimPath,
  Counterexample,
  ShownCall,
  Stage,
} from '../../kernel/proof/index.ts';
import { replay } from '../../kernel/proof/replay.ts';
import { LimitError, Model } from '../../kernel/term/index.ts';
import { callText, explain, tellState } from '../../lower/test/failure.ts';
import type { Suite } from '../../lower/test/suite.ts';
import type { ChancePath } from './chance.ts';
import { isWellFormed } from './mover.ts';
import {
  argumentsOf,
  type Breach,
  breachOf,
  callerOf,
  type Check,
  type Demand,
  type FuzzMove,
  ownMove,
  starting,
} from './moves.ts';
import type { Rig } from './rig.ts';
import { fewest, simplest, smallest } from './samples.ts';

export interface Finding {
  readonly moves: readonly FuzzMove[];
  /** What should have held. Shrinking keeps to it. */
  readonly statement: string;
  /** What each move must do. */
  readonly demand: Demand;
  /** The check that fails after the moves. Without one, the last move does. */
  readonly check?: Check;
}

const SET_UP: Demand = { noRevert: 'the set-up does not revert' };

function breachIn(
  { moves, demand, check }: Finding,
  rig: Rig,
  path: ChancePath,
): Breach | undefined {
  let state: Machine | undefined = rig.start;
  for (const [i, move] of moves.entries()) {
    state = rig.play(state, move, path);
    if (!state) return undefined;
    const breach = breachOf(demand, state, path);
    if (breach) return !check && i === moves.length - 1 ? breach : undefined;
  }
  const end = check && rig.play(state, check.move, path);
  return end && breachOf(check!.demand, end, path);
}

export function shrunk(finding: Finding, rig: Rig, maxRuns: number): Finding {
  let { moves } = finding;
  const { statement } = finding;
  const willDo = (other: readonly FuzzMove[]): boolean => {
    try {
      return (
        maxRuns-- > 0 &&
        breachIn({ ...finding, moves: other }, rig, rig.newPath())?.statement === statement
      );
    } catch (error) {
      if (error instanceof Stuck || error instanceof LimitError) return false;
      throw error;
    }
  };
  // One move made simpler may let another be simpler, or go.
  for (let before; !dequal(before, moves);) {
    before = moves;
    moves = fewest(moves, willDo);
    for (const i of moves.keys()) {
      const willDoWith = (changes: Partial<FuzzMove>): boolean =>
        isWellFormed({ ...moves[i], ...changes }) &&
        willDo(moves.with(i, { ...moves[i], ...changes }));
      const change = (changes: Partial<FuzzMove>): unknown =>
        (moves = moves.with(i, { ...moves[i], ...changes }));
      const { action, args, value, wait, sender } = moves[i];
      if (sender !== moves[0].sender && willDoWith({ sender: moves[0].sender }))
        change({ sender: moves[0].sender });
      change({
        args: simplest(tupleType(action.abi.inputs), args, (other) => willDoWith({ args: other })),
      });
      change({ value: smallest(value, (other) => willDoWith({ value: other })) });
      if (!wait) continue;
      const seconds = smallest(wait[0], (other) => willDoWith({ wait: [other, wait[1]] }));
      const blocks = smallest(wait[1], (other) => willDoWith({ wait: [seconds, other] }));
      change({ wait: seconds + blocks > 0n ? [seconds, blocks] : undefined });
    }
  }
  return { ...finding, moves };
}

function shown(suite: Suite, move: FuzzMove, path: ClaimPath): ShownCall {
  const {
    action: { contract, abi },
    sender = callerOf(suite, abi),
    value,
    wait,
  } = move;
  const call =
    callText(contract, abi, argumentsOf(move), path) +
    (wait ? `, ${wait[0]} seconds and ${wait[1]} blocks later` : '');
  return { call, sender: formatValue(sender, ADDRESS, path), value: String(value) };
}

/**
 * From deployment on, by the plain rules: nothing that the campaign skipped or kept has a part in
 * it.
 */
function claimOf(suite: Suite, { moves, demand, check }: Finding): Claim {
  const calls = [...moves.map((move) => ({ move, demand })), ...(check ? [check] : [])];
  const script: Check[] = [
    ...(suite.setUp ? [{ move: ownMove(suite, suite.setUp), demand: SET_UP }] : []),
    ...calls,
  ];
  const stageAt = (index: number, machine: Machine, wanted: Demand, told?: ShownCall): Stage => ({
    machine,
    after(end, path) {
      const breach = breachOf(wanted, end, path);
      if (told && end.outcome!.status !== 'success' && !breach) told.outcome = 'reverts';
      if (breach) {
        const { statement, ending } = breach;
        tellState(suite, end, path);
        path.require({
          holds: false,
          statement,
          explain: (run) =>
            explain(suite, end, 'failure' in ending ? ending.failure : undefined, path, run),
        });
      }
      const next = script.at(index);
      if (!next) return undefined;
      const call = next.demand === SET_UP ? undefined : shown(suite, next.move, path);
      if (call) path.narrate((story) => story.calls.push(call));
      return stageAt(index + 1, starting(suite, end, next.move, path), next.demand, call);
    },
  });
  return {
    start: (path) => stageAt(0, suite.deployment(path, { failuresRevert: true }), SET_UP),
    vacuity: '',
  };
}

export function replayed(finding: Finding, rig: Rig): Counterexample | undefined {
  const path = rig.newPath();
  if (rig.isSetUp) breachIn(finding, rig, path);
  return replay(claimOf(rig.suite, finding), new Model(new Map(path.draws)), []);
}
