// A behaviour's pass and fail claims, as one claim: a call is explored once, and each path is held
// to the claim that speaks of it.
import { semanticsOf } from '../../../../rewrite-rules/evm/index.ts';
import { creationInPlace } from '../../../../rewrite-rules/evm/messages.ts';
import { InputError } from '../../../base/input-error.ts';
import { textOf } from '../../../base/span.ts';
import type { Encoding } from '../../../contract/any-encoding.ts';
import { forkOf, linkedBytes } from '../../../contract/deployed-code.ts';
import type { Value } from '../../../contract/values.ts';
import {
  type Allowance,
  Bytes,
  type Call,
  type Creation,
  extend,
  type Extension,
  Machine,
  type Message,
  type Path,
  PROVED,
  type Return,
  type Semantics,
  STANDING,
  STATED,
  type World,
} from '../../../kernel/evm/index.ts';
import {
  AMPLE_GAS,
  type Claim,
  type ClaimPath,
  copyLoops,
  LoopGuesses,
  type Stage,
  withEndlessLoops,
} from '../../../kernel/proof/index.ts';
import { all, type Bool, flag, ge, type Int, le, not, sub } from '../../../kernel/term/index.ts';
import type { SpecContext } from '../context.ts';
import {
  ACCT_ID,
  bindAll,
  CALL_DEPTH,
  CALL_GAS,
  CALL_VALUE,
  CALLER_ID,
  environmentNames,
  messageNames,
  unknownEnvironment,
} from '../environment.ts';
import { Scene, SELF } from '../scene.ts';
import { Scope } from '../scope.ts';
import { unknownStorage } from '../short-arrays.ts';
import { withAnyEarlierWrites, withAnyWarmth, withWarmStart } from '../warmth.ts';
import { argumentsOf, encodingOf, type Encodings, keepWellFormed } from './calldata.ts';
import { bindArguments } from './entry-point.ts';
import { type Deed, tracesOf, watchingMessages } from './footprint.ts';
import {
  expectStack,
  fragmentRules,
  type FragmentStart,
  fragmentStart,
  openStackScope,
  requireMemoryKept,
} from './fragment-claim.ts';
import { loopInvariants, unrolledLoops } from './loop-invariants.ts';
import type { Outline } from './outline.ts';
import { describeOutcome, expectOutput, requireLogs, requireRevertReason } from './output.ts';
import { PostState } from './post-state.ts';
import { type Line, linesDefined, PreState } from './pre-state.ts';
import { relyOnResources, startsCold, starvedRuns, withoutCost } from './resources.ts';
import { nameStorage, tellCall } from './story.ts';
import { type Descent, descentFrom } from './termination.ts';

/** A behaviour's call, set up on one path. */
export interface Invocation {
  readonly scene: Scene;
  readonly pre: PreState;
  readonly args: readonly Value[];
  readonly encoding: Encoding;
  readonly premises: readonly Line[];
  readonly conditions: readonly Line[];
  readonly machine: Machine;
  /** Set for a fragment. */
  readonly start?: FragmentStart;
}

function taskOf(
  { contract, entryPoint }: Outline,
  data: Bytes,
  message: Message,
  scene: Scene,
): Call | Creation {
  if (entryPoint.kind !== 'constructor')
    return { ...message, kind: 'call', codeAddress: message.address, data, returnArea: [0n, 0n] };
  const code = linkedBytes(contract, contract.creation!, scene.linking(SELF));
  return { ...message, kind: 'create', initCode: Bytes.concat(code, data) };
}

export const allowsStatic = (
  { entries, mayBeStatic = false }: Outline,
  { isKlab }: SpecContext,
): boolean => mayBeStatic || (isKlab && !entries.some(({ after }) => after));

function messageOf(
  outline: Outline,
  context: SpecContext,
  countsGas: boolean,
  path: Path,
): Message {
  const { behaviour, conditioned } = outline;
  const gas: Allowance = conditioned.has('VGas')
    ? path.simplify<Int>(CALL_GAS)
    : behaviour.gas || countsGas
      ? 'counted'
      : 'ample';
  const hasDepth = context.isKlab || conditioned.has('VCallDepth');
  const [address, caller, value, depth] = [
    ACCT_ID,
    CALLER_ID,
    CALL_VALUE,
    hasDepth ? CALL_DEPTH : 0n,
  ].map((term) => path.simplify<Int>(term));
  const isStatic = allowsStatic(outline, context) && path.simplify<Bool>(flag('VStatic'));
  return { address, caller, value, depth, gas, isStatic, stipend: 0n, paysValue: false };
}

/** Sets up the call, and assumes all that the behaviour takes for granted. */
export function invoke(
  outline: Outline,
  context: SpecContext,
  path: ClaimPath,
  encodings: Encodings,
  countsGas = false,
): Invocation {
  const { contract, entryPoint } = outline;
  const semantics = semanticsOf(forkOf(context.fork ?? contract.evmVersion));
  const environment = unknownEnvironment();
  const message = messageOf(outline, context, countsGas, path);
  const scene = new Scene(path, semantics.fork, {
    contracts: context.contracts,
    storageOf: (name, owner) => unknownStorage(name, owner, context),
    mayCoincide: context.isKlab ? 'never' : 'with the same code now',
  });
  const self = scene.party(SELF, message.address, contract, entryPoint.kind === 'constructor');
  const args = argumentsOf(outline, context, encodings, path);
  // Where only effects speak of `VGas`, a replay's must be the gas that it really gives the call.
  const gas =
    path.isReplay && typeof message.gas === 'string' && outline.behaviour.gas?.kind !== 'rewrite'
      ? AMPLE_GAS
      : CALL_GAS;
  const given = bindAll(new Scope(), {
    ...environmentNames(environment),
    ...messageNames({ ...message, depth: CALL_DEPTH }, gas),
  });
  bindArguments(given, entryPoint, args);
  const pre = new PreState(outline, context, {
    path,
    accounts: scene,
    self,
    given: outline.fragment ? openStackScope(outline, context, given) : given,
  });
  const premises = pre.premises();
  for (const line of premises) if (line.checks.length === 0) path.assume(line.value, STATED);
  for (const obligation of linesDefined(premises)) path.require(obligation);
  for (const line of premises) path.assume(line.value, STATED);
  const start = outline.fragment && fragmentStart(pre, args, context, path);
  const conditions = pre.conditions();
  for (const obligation of linesDefined(conditions)) path.require(obligation);
  const encoding = encodingOf(outline, context, args, encodings, path);
  const task = taskOf(outline, encoding.data, message, scene);
  const { maxInitCodeSize } = semantics.fork;
  // No transaction or contract can send more (EIP-3860).
  if (task.kind === 'create' && maxInitCodeSize)
    path.assume(le(task.initCode.length, maxInitCodeSize), PROVED.protocol);
  const world = withWarmStart(
    scene.worldOfAnyAge(),
    environment,
    [message.address, message.caller],
    semantics.fork,
  );
  // By the time a fragment runs, the call's value may have been spent.
  if (!start)
    path.assume(ge(world.balances.read(message.address, path), message.value), PROVED.protocol);
  const rules = start
    ? extend(semantics, fragmentRules(outline, start))
    : task.kind === 'create'
      ? extend(semantics, creationInPlace)
      : semantics;
  return {
    scene,
    pre,
    args,
    encoding,
    premises,
    conditions,
    start,
    machine: new Machine(rules, environment, world, task, path),
  };
}

function expectGas(post: PostState, gasUsed: Int): () => void {
  const { path } = post;
  const { gas } = post.pre.outline.behaviour;
  if (!gas) return () => {};
  const shown = { explain: () => ({ subject: 'gas' }) };
  if (gas.kind === 'rewrite') {
    if (textOf(gas.before.span) !== 'VGas')
      throw new InputError(
        'the gas before the call is `VGas`; put conditions on it under `if`',
        gas.before.span,
      );
    const left = sub(CALL_GAS, gasUsed);
    // Gas suffices, so what is left is not negative.
    path.assume(ge(left, 0n), STANDING.gas);
    const isFree = post.accepts(gas.after, () => left);
    return isFree
      ? () => {}
      : () =>
          post.requireEqual(
            post.evaluate((own) => own.int(gas.after)),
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
  context: SpecContext,
  end: Machine,
  outcome: Return,
  path: ClaimPath,
): PostState {
  const post = new PostState(pre.again(), context, end.world, path);
  post.bindFinalState();
  const checks = [expectOutput(post, outcome.output), expectGas(post, outcome.gasUsed)];
  if (start) checks.push(expectStack(post, pre.outline.fragment!, start, end.frame));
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

function endingOf(
  { pre }: Invocation,
  context: SpecContext,
  outcome: Return,
  path: ClaimPath,
): string {
  const { kind, abi } = pre.outline.entryPoint;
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
  context: SpecContext,
  end: Machine,
  path: ClaimPath,
): void {
  const { behaviour } = invocation.pre.outline;
  const ending = (): string => endingOf(invocation, context, end.outcome!, path);
  path.narrate(({ calls }) => void (calls[calls.length - 1].outcome = ending()));
  if (invocation.start)
    path.require({
      holds: end.frame !== undefined,
      statement: 'the code reaches its end, and does not end the call',
      span: behaviour.span,
    });
  // A `failure` act without `iff` says that the call always fails.
  const alwaysFails = behaviour.kind === 'failure' && !behaviour.iff;
  const lines = alwaysFails
    ? [{ value: false, text: 'false', span: behaviour.span }]
    : invocation.conditions;
  for (const { value, text, span } of lines) {
    if (path.simplify(value) !== true) recallStoredWords(end.world, path);
    path.require({
      holds: value,
      statement: `the call reverts unless ${text}`,
      span,
      explain: (trace) => ({
        expected: 'a revert',
        actual: `the call ${ending()}`,
        source: context.sources.lastWrap(trace) ?? context.sources.lastSource(trace),
      }),
    });
  }
}

function conclude(
  invocation: Invocation,
  context: SpecContext,
  end: Machine,
  path: ClaimPath,
): undefined {
  const { pre, conditions } = invocation;
  const { behaviour } = pre.outline;
  const outcome = end.outcome!;
  const isFailure = behaviour.kind === 'failure';
  if (outcome.status === 'success') {
    requireConditions(invocation, context, end, path);
    if (isFailure) return undefined;
    path.witness();
    requireEffects(invocation, context, end, outcome, path);
    return undefined;
  }
  keepWellFormed(invocation.encoding, path);
  const ending = (): string => endingOf(invocation, context, outcome, path);
  path.narrate(({ calls }) => void (calls[calls.length - 1].outcome = ending()));
  const mustSucceed = all(conditions.map(({ value }) => value));
  if (isFailure) path.assume(!behaviour.iff || not(mustSucceed), PROVED.case);
  else {
    path.require({
      holds: not(mustSucceed),
      statement: behaviour.iff
        ? 'the call succeeds when every `iff` line holds'
        : 'with no `iff`, the call always succeeds',
      span: conditions[0]?.span ?? behaviour.span,
      explain: (trace) => ({
        expected: 'success',
        actual: `the call ${ending()}`,
        source: context.sources.lastSource(trace),
      }),
    });
  }
  if (isFailure) path.witness();
  if (behaviour.reverts.length > 0)
    requireRevertReason(new PostState(pre.again(), context, end.world, path), outcome);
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
  outline: Outline,
  context: SpecContext,
  { note = () => {}, claims, circularity }: Ties = {},
  encodings: Encodings = 'all',
): Claim {
  const names = nameStorage(outline, context);
  const guesses = new LoopGuesses();
  const warmTwin = withoutCost(outline, context);
  const hasLoops = outline.loops.length > 0;
  const semanticsOn = ({ isReplay }: ClaimPath, base: Semantics): Semantics => {
    if (isReplay) return hasLoops || outline.behaviour.pc ? withEndlessLoops(base) : base;
    return [watchingMessages(note), ...(hasLoops ? [unrolledLoops(outline, context)] : [])].reduce(
      extend,
      base,
    );
  };
  return {
    start(path): Stage {
      const isCold = !warmTwin || path.decide(flag('#the call starts cold'));
      const own = isCold ? outline : warmTwin;
      const invocation = invoke(own, context, path, encodings);
      tellCall(invocation, path);
      const { machine } = invocation;
      if (!startsCold(own, context))
        machine.world = withAnyEarlierWrites(withAnyWarmth(machine.world, '', path), '', path);
      return {
        machine: machine.clone(path, semanticsOn(path, machine.semantics)),
        shortcuts: [
          circularity?.(descentFrom(invocation)) ?? copyLoops,
          ...(hasLoops ? [loopInvariants(invocation, context, guesses)] : []),
        ],
        claims,
        checks: invocation.start && { arrive: fragmentRules(own, invocation.start).arrive },
        starved: starvedRuns(outline, context, (end, later) => {
          note('metered');
          return conclude(invocation, context, end, later);
        }),
        after: (end, later) => {
          relyOnResources(outline, context, later);
          if (!later.isReplay && end.outcome!.status === 'success')
            tracesOf(invocation, end).forEach(note);
          return conclude(invocation, context, end, later);
        },
      };
    },
    vacuity:
      outline.behaviour.kind === 'failure'
        ? 'no input meets its `if` lines and breaks its `iff` lines'
        : 'no input meets its conditions, so the call can never succeed',
    forWitness: () => behaviourClaim(outline, context, {}, 'canonical'),
    nameOf: names,
    sourceAt: context.sources.spanAt,
  };
}
