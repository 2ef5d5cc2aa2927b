// A test as a claim: after the constructor and `setUp`, the test function passes on all arguments.
import {
  dependsOnRefusal,
  hasCaughtRefusal,
  stateOf,
} from '../../../rewrite-rules/cheatcodes/index.ts';
import { arbitraryArguments, calldataOf } from '../../../rewrite-rules/cheatcodes/inputs.ts';
import { decode, encode, tupleType } from '../../contract/abi-encoding.ts';
import type { AbiFunction } from '../../contract/contract.ts';
import { isTerm, itemsOf, type List, type Tuple, type Value } from '../../contract/values.ts';
import {
  type Bytes,
  type Machine,
  type Path,
  PROVED,
  STANDING,
  STATED,
  Stuck,
} from '../../kernel/evm/index.ts';
import {
  type Claim,
  type ClaimPath,
  copyLoops,
  type Outcome,
  type Stage,
} from '../../kernel/proof/index.ts';
import { dependsOnGas } from '../../kernel/proof/starvation.ts';
import type { SymbolicPath } from '../../kernel/proof/symbolic-path.ts';
import { all, type Bool, flag } from '../../kernel/term/index.ts';
import { Evaluator, Outlook } from '../../spec/evaluate.ts';
import { Scope } from '../../spec/scope.ts';
import type { TestGoal } from '../../spec/test.ts';
import { CostliestRuns } from './costliest-runs.ts';
import { type Ending, endingOf } from './ending.ts';
import { explain, tellCall, tellState } from './failure.ts';
import type { Suite } from './suite.ts';

type Next = Stage['after'];

/** Where one path through the constructor and `setUp` ends. */
export interface Start {
  readonly conditions: readonly Bool[];
  readonly end: Machine;
  readonly ending: Ending['kind'];
}

/** What the tests of one contract share, if every path of its set-up could be followed. */
export interface Prepared {
  readonly starts: readonly Start[];
  readonly outcome: Outcome;
  /** Where it ends with real gas, if it is the same for all values. Witnesses go on from there. */
  readonly concreteEnd?: Machine;
}

function settingUp(suite: Suite, boundsLengths: boolean, path: ClaimPath, next: Next): Stage {
  const { setUp } = suite;
  const after: Next = (deployed, later) => {
    if (!setUp || endingOf(deployed, later).kind !== 'passes') return next(deployed, later);
    const args = arbitraryArguments(setUp, `${setUp.name}.`, boundsLengths, later);
    if (args.length > 0) tellCall(suite, setUp, args, later);
    return {
      machine: suite.call(
        deployed,
        calldataOf(setUp, args, later),
        later,
        { phase: 'setUp' },
        { caller: suite.setUpCaller },
      ),
      after: next,
    };
  };
  return {
    machine: suite.deployment(path, {
      boundsLengths,
      failuresRevert: suite.settings.followsForge,
    }),
    after,
  };
}

/** The claim that the set-up can be followed. It collects where its paths end. */
export function setUpClaim(suite: Suite, starts: Start[]): Claim {
  const keep: Next = (end, path) => {
    const ending = endingOf(end, path).kind;
    if (!path.isReplay)
      starts.push({ end, ending, conditions: (path as SymbolicPath).knowledge.conditions });
    return undefined;
  };
  const start = (path: ClaimPath): Stage => {
    // The prover may begin again in another way, and its verdict is that of the last.
    if (!path.isReplay && path.cases.length === 0) starts.length = 0;
    return settingUp(suite, false, path, keep);
  };
  return { start };
}

/** Picks one of the starts by halving, and takes on its conditions. */
function resumed(starts: readonly Start[], path: ClaimPath, level = 0): Start {
  if (starts.length === 1) {
    for (const condition of starts[0].conditions) path.assume(condition, PROVED.case);
    return starts[0];
  }
  const half = starts.length >> 1;
  return resumed(
    path.decide(flag(`#setUp${level}`)) ? starts.slice(0, half) : starts.slice(half),
    path,
    level + 1,
  );
}

function callsIn(output: Bytes, { outputs }: AbiFunction, path: ClaimPath): Bytes[] {
  const type = tupleType(outputs);
  const listing = decode(type, output, path) as Tuple;
  if (!path.decide(encode(type, listing, path).equals(output, path)))
    throw new Stuck('the answer of beforeTestSetup is not well formed');
  return itemsOf(listing.items[0] as List, path);
}

export function meetsAssumptions(
  { variables, assumptions }: Pick<TestGoal, 'variables' | 'assumptions'>,
  args: readonly Value[],
  path: Path,
): Bool {
  const evaluator = new Evaluator(
    new Scope().bindAll(variables, args),
    path,
    new Outlook(undefined),
  );
  return all(assumptions.map((line) => evaluator.bool(line)));
}

export interface TestVariant {
  readonly boundsLengths?: boolean;
  /** The test's call has the gas that forge gives it, and not as much as it needs. */
  readonly countsGas?: boolean;
  /** Hears of each path that fails only for some readings of the gas. */
  readonly onFailureByGas?: () => void;
}

export function testClaim(
  test: TestGoal,
  suite: Suite,
  prepared: Prepared | undefined,
  costliestRuns: CostliestRuns,
  { boundsLengths = false, countsGas, onFailureByGas }: TestVariant = {},
): Claim {
  const { failsOnRevert, mustFail } = test;
  const abi = suite.contract.abi.functions.find(({ signature }) => signature === test.function)!;
  const { followsForge, panicCodes } = suite.settings;

  // A replay has kact's words in place of forge's, so only a symbolic path can show this.
  let failsForAllWords = false;

  const broken = (statement: string, end: Machine, ending: Ending, path: ClaimPath): undefined => {
    const conditions = path.isReplay ? [] : (path as SymbolicPath).knowledge.conditions;
    if (dependsOnGas(conditions)) onFailureByGas?.();
    const mayNeedWords = path.isReplay
      ? hasCaughtRefusal(end, path) && !failsForAllWords
      : conditions.some(dependsOnRefusal);
    if (mayNeedWords)
      throw new Stuck(
        'the outcome depends on the words with which forge reverts, or on the gas that it reports',
      );
    failsForAllWords ||= !path.isReplay;
    tellState(suite, end, path);
    path.require({
      holds: false,
      statement,
      explain: (run) =>
        explain(suite, end, 'failure' in ending ? ending.failure : undefined, path, run),
    });
    return undefined;
  };

  const judge = (ending: Ending, end: Machine, path: ClaimPath): undefined => {
    if (mustFail === (ending.kind === 'passes')) {
      if (ending.kind === 'fails') return broken(ending.failure.statement, end, ending, path);
      return mustFail || failsOnRevert
        ? broken(mustFail ? 'the test fails' : 'the test does not revert', end, ending, path)
        : undefined;
    }
    path.witness();
    return undefined;
  };

  /**
   * With the calls that `beforeTestSetup` has listed and that are yet to be made, once it has been
   * asked.
   */
  const afterSetUp = (
    end: Machine,
    path: ClaimPath,
    calls?: readonly Bytes[],
  ): Stage | undefined => {
    const ending = endingOf(end, path);
    if (ending.kind === 'fails')
      return broken(`in the set-up, ${ending.failure.statement}`, end, ending, path);
    if (ending.kind === 'reverts')
      return failsOnRevert ? broken('the set-up does not revert', end, ending, path) : undefined;
    const { beforeTest } = suite;
    if (beforeTest && !calls) {
      const afterListing: Next = ({ outcome }, later) =>
        afterSetUp(
          end,
          later,
          outcome!.status === 'success' ? callsIn(outcome!.output, beforeTest, later) : [],
        );
      return {
        machine: suite.call(end, calldataOf(beforeTest, [abi.selector], path), path),
        after: afterListing,
      };
    }
    if (calls?.length)
      return {
        machine: suite.call(end, calls[0], path, { phase: 'listed' }),
        after: (next, later) => afterSetUp(next, later, calls.slice(1)),
      };
    const args = arbitraryArguments(abi, '', boundsLengths, path);
    path.assume(meetsAssumptions(test, args, path), STATED);
    tellCall(suite, abi, args, path);
    const state = { boundsLengths, failuresRevert: failsOnRevert };
    const begin = (on: Path): Machine => {
      const data = calldataOf(abi, args, on);
      return suite.call(end, data, on, state, countsGas ? { gas: suite.realGasFor(data, on) } : {});
    };
    const afterTest: Next = (last, later) => {
      const result = endingOf(last, later, panicCodes);
      if (followsForge && result.kind === 'passes' && !later.isReplay) {
        const inputs = [...args, ...stateOf(last).madeUp.map(({ value }) => value)].filter(isTerm);
        costliestRuns.note(last, later as SymbolicPath, inputs, begin);
      }
      return judge(result, last, later);
    };
    // A run that never ends reverts for want of gas.
    const loops = { mustEnd: () => failsOnRevert };
    return { machine: begin(path), shortcuts: copyLoops, loops, after: afterTest };
  };

  return {
    start(path) {
      if (followsForge) path.relyOn(STANDING.gas);
      for (const assumption of test.restsOn) path.relyOn(assumption);
      if (prepared?.concreteEnd && path.seeksWitness) return afterSetUp(prepared.concreteEnd, path);
      if (!prepared || path.isReplay) return settingUp(suite, boundsLengths, path, afterSetUp);
      for (const assumption of prepared.outcome.restsOn) path.relyOn(assumption);
      const starts = prepared.starts.filter(({ ending }) => ending !== 'reverts' || failsOnRevert);
      return starts.length > 0 ? afterSetUp(resumed(starts, path).end, path) : undefined;
    },
    title: boundsLengths ? 'short arguments' : undefined,
    vacuity:
      failsOnRevert || mustFail
        ? 'no input meets its assumptions'
        : 'every run reverts or breaks an assumption',
    dropsReverts: !failsOnRevert,
    sourceAt: suite.project.sources.spanAt,
  };
}
