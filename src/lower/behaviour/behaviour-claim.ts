// A behaviour's pass and fail claims, as one claim: a call is explored once, and each path is held
// to the claim that speaks of it.
import { textOf } from '../../base/span.ts';
import { Blame } from '../../contract/blame.ts';
import { describeOutcome } from '../../contract/outcomes.ts';
import {
  Bytes,
  extend,
  type Extension,
  Machine,
  type Path,
  PROVED,
  type Return,
  type Semantics,
  STANDING,
  type World,
} from '../../kernel/evm/index.ts';
import {
  type Claim,
  type ClaimPath,
  copyLoops,
  LoopGuesses,
  type LoopSetting,
  type RunSoFar,
  type Stage,
  withEndlessLoops,
} from '../../kernel/proof/index.ts';
import { all, flag, ge, type Int, le, not, sub } from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import { CALL_GAS } from '../environment.ts';
import { loopSections } from '../loop-sections.ts';
import { presentedWith } from '../presentation.ts';
import { withAnyEarlierWrites, withAnyWarmth } from '../warmth.ts';
import { type Encodings, keepWellFormed } from './calldata.ts';
import { namesOfState, tellCall, tellReadings } from './counterexample.ts';
import { type Deed, tracesOf, watchingMessages } from './footprint.ts';
import { expectStack, fragmentRules, requireMemoryKept } from './fragment-claim.ts';
import { type Invocation, invoke } from './invocation.ts';
import type { LinkedBehaviour } from './linked.ts';
import { loopReader, unrolledLoops } from './loop-invariants.ts';
import { expectOutput, requireLogs, requireRevertReason } from './output.ts';
import { PostState } from './post-state.ts';
import { relyOnResources, startsCold, starvedRuns, withoutCost } from './resources.ts';
import { type Descent, descentFrom, mustEnd } from './termination.ts';

const VACUITY = {
  behaviour: 'no input meets its conditions, so the call can never succeed',
  failure: 'no input meets its `if` lines and breaks its `iff` lines',
};

function expectGas(post: PostState, gasUsed: Int): () => void {
  const { path } = post;
  const { gas } = post.pre.behaviour;
  if (!gas) return () => {};
  const shown = { explain: () => ({ subject: 'gas' }) };
  if (gas.kind === 'left') {
    const left = sub(CALL_GAS, gasUsed);
    // Gas suffices, so what is left is not negative.
    path.assume(ge(left, 0n), STANDING.gas);
    post.bindFinal(gas.left, () => left);
    const expected = gas.left;
    return () =>
      expected.kind !== 'open' &&
      post.requireEqual(
        post.evaluate((own) => own.int(expected)),
        left,
        gas.span,
        shown,
      );
  }
  return () => {
    const cost = post.evaluate((own) => own.int(gas.cost));
    if (gas.kind === 'exact') return post.requireEqual(cost, gasUsed, gas.cost.span, shown);
    const explain = (): { expected: string; actual: string } => ({
      expected: `at most ${path.simplify(cost) as bigint}`,
      actual: `${path.simplify(gasUsed) as bigint}`,
    });
    return path.require({
      holds: le(gasUsed, cost),
      statement: `the call costs at most ${textOf(gas.cost.span)} gas`,
      span: gas.span,
      explain,
    });
  };
}

/** The pass claim's right side. */
export function requireEffects(
  { pre, scene, start }: Invocation,
  end: Machine,
  outcome: Return,
  path: ClaimPath,
): PostState {
  const post = new PostState(pre.again(), end.world, path);
  post.bindFinalState();
  const checks = [expectOutput(post, outcome.output), expectGas(post, outcome.gasUsed)];
  if (start) checks.push(expectStack(post, pre.behaviour.fragment!, start, end.frame));
  post.requireState(scene);
  for (const check of checks) check();
  if (start && end.frame) requireMemoryKept(post, start, end.frame);
  requireLogs(post);
  post.requirePostconditions();
  return post;
}

/**
 * That what was stored is a word often settles a condition on overflow, and reading it tells the
 * path so.
 */
function recallStoredWords({ accounts }: World, path: Path): void {
  for (const { storage } of accounts)
    for (const key of storage.writtenKeys()) storage.read(path.simplify(key), path);
}

function endingOf({ pre }: Invocation, context: Context, outcome: Return, path: ClaimPath): string {
  const { kind, abi } = pre.behaviour.entryPoint;
  const returnsCode = kind === 'constructor' && outcome.status === 'success';
  return describeOutcome(
    returnsCode ? { ...outcome, output: Bytes.empty } : outcome,
    abi?.outputs ?? [],
    context.contracts,
    path,
  );
}

/** The fail claim, for a run that has succeeded. */
function requireConditions(
  invocation: Invocation,
  context: Context,
  end: Machine,
  path: ClaimPath,
): void {
  const { behaviour } = invocation.pre;
  const ending = (): string => endingOf(invocation, context, end.outcome!, path);
  path.narrate(({ calls }) => void (calls[calls.length - 1].outcome = ending()));
  if (invocation.start)
    path.require({
      holds: end.frame !== undefined,
      statement: 'the code reaches its end, and does not end the call',
      span: behaviour.span,
    });
  // A `failure` act without `iff` says that the call always fails.
  const alwaysFails = behaviour.kind === 'failure' && !behaviour.conditions;
  const lines = alwaysFails
    ? [{ value: false, text: 'false', span: behaviour.span }]
    : invocation.conditions;
  const slotsReadBy = (position: number, { readings }: RunSoFar): bigint[] => {
    const known = readings.length;
    const condition = behaviour.conditions?.[position];
    if (condition) invocation.pre.again().evaluator.isolated((own) => own.bool(condition.holds));
    return readings.slice(known).map(({ key }) => key);
  };
  for (const [position, { value, text, span }] of lines.entries()) {
    if (path.simplify(value) !== true) recallStoredWords(end.world, path);
    path.require({
      holds: value,
      statement: `the call reverts unless ${text}`,
      span,
      explain: (run) => ({
        expected: 'a revert',
        actual: `the call ${ending()}`,
        ...new Blame(run, context.sources).missingCheck(slotsReadBy(position, run)),
      }),
    });
  }
}

function conclude(
  invocation: Invocation,
  context: Context,
  end: Machine,
  path: ClaimPath,
): undefined {
  const { pre, conditions } = invocation;
  const { behaviour } = pre;
  const outcome = end.outcome!;
  const isFailure = behaviour.kind === 'failure';
  tellReadings(invocation, path);
  if (outcome.status === 'success') {
    requireConditions(invocation, context, end, path);
    if (isFailure) return undefined;
    path.witness();
    requireEffects(invocation, end, outcome, path);
    return undefined;
  }
  keepWellFormed(invocation.encoding, path);
  const ending = (): string => endingOf(invocation, context, outcome, path);
  path.narrate(({ calls }) => void (calls[calls.length - 1].outcome = ending()));
  const mustSucceed = all(conditions.map(({ value }) => value));
  if (isFailure) path.assume(!behaviour.conditions || not(mustSucceed), PROVED.case);
  else {
    path.require({
      holds: not(mustSucceed),
      statement: behaviour.conditions
        ? 'the call succeeds when every `iff` line holds'
        : 'with no `iff`, the call always succeeds',
      span: behaviour.span,
      explain: (run) => ({
        lacks: 'condition',
        expected: 'success',
        actual: `the call ${ending()}`,
        ...new Blame(run, context.sources).failedCheck(),
      }),
    });
  }
  if (isFailure) path.witness();
  if (behaviour.reverts.length > 0)
    requireRevertReason(new PostState(pre.again(), end.world, path), outcome);
  return undefined;
}

/** What ties a behaviour's proof to the proofs of others. */
export interface Ties {
  /** Hears what the code does beyond what the act says. */
  readonly note?: (deed: Deed) => void;
  readonly claims?: Extension;
  /** The act as a rule in its own proof. */
  readonly circularity?: (descent: Descent) => Extension;
}

export function behaviourClaim(
  behaviour: LinkedBehaviour,
  context: Context,
  { note = () => {}, claims, circularity }: Ties = {},
  encodings: Encodings = 'all',
): Claim {
  const guesses = new LoopGuesses();
  const warmTwin = withoutCost(behaviour);
  const hasLoops = behaviour.loops.length > 0;
  const semanticsOn = ({ isReplay }: ClaimPath, base: Semantics): Semantics => {
    if (isReplay)
      return hasLoops || typeof behaviour.fragment?.end === 'number'
        ? withEndlessLoops(base)
        : base;
    return [
      watchingMessages(note),
      ...(hasLoops ? [unrolledLoops(behaviour, context)] : []),
    ].reduce(extend, base);
  };
  return {
    start(path): Stage {
      const isCold = !warmTwin || path.decide(flag('#the call starts cold'));
      const own = isCold ? behaviour : warmTwin;
      const invocation = invoke(own, context, path, encodings);
      tellCall(invocation, path);
      const { machine } = invocation;
      if (!startsCold(own))
        machine.world = withAnyEarlierWrites(withAnyWarmth(machine.world, '', path), '', path);
      const loops: LoopSetting = { mustEnd: (head) => mustEnd(invocation, head) };
      return {
        machine: machine.clone(path, semanticsOn(path, machine.semantics)),
        shortcuts: [
          circularity?.(descentFrom(invocation)) ?? copyLoops,
          ...(hasLoops
            ? [loopSections(behaviour.loops, loopReader(invocation.pre), loops, guesses, context)]
            : []),
        ],
        // The rounds that are skipped have no known cost.
        loops: own.gas || own.fragment ? undefined : loops,
        claims,
        checks: invocation.start && { arrive: fragmentRules(own, invocation.start).arrive },
        starved: starvedRuns(behaviour, (end, later) => {
          note('metered');
          return conclude(invocation, context, end, later);
        }),
        after: (end, later) => {
          relyOnResources(behaviour, later);
          if (!later.isReplay && end.outcome!.status === 'success')
            tracesOf(invocation, end).forEach(note);
          return conclude(invocation, context, end, later);
        },
      };
    },
    vacuity: behaviour.mayBeVacuous ? undefined : VACUITY[behaviour.kind],
    forWitness: () => behaviourClaim(behaviour, context, {}, 'canonical'),
    ...presentedWith(namesOfState(behaviour, context), context),
  };
}
