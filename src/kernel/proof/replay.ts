// A counterexample counts only if the claim, run on its constants with real gas, hashes and
// callees, breaks.
import { getOrCompute } from '../../base/maps.ts';
import type { Counterexample } from '../../base/result.ts';
import { locate } from '../../base/span.ts';
import {
  type Call,
  Code,
  ConcretePath,
  type Creation,
  findAccount,
  type Frame,
  InfeasiblePath,
  type Machine,
  newAccount,
  selectorOfData,
  type SideGoal,
  step,
  type Store,
  Stuck,
  unknownCodeSize,
  type World,
} from '../evm/index.ts';
import { Budget } from '../logic/smt/index.ts';
import {
  gt,
  hasPlaceholder,
  type Int,
  isBoundVariable,
  LimitError,
  type Model,
  type Node,
  unknownsOf,
} from '../term/index.ts';
import { aside } from './aside.ts';
import { type Callee, calleeCode, describeCallee } from './callee-code.ts';
import type {
  Claim,
  ClaimPath,
  Narration,
  Obligation,
  Scarcity,
  Stage,
  TracedMessage,
  TraceStep,
} from './claim.ts';
import {
  type RecordedCounterexample,
  type RecordedStage,
  RECORDING,
  type Recording,
} from './recording.ts';
import { SIDE_GOAL_SECONDS } from './side-goals.ts';
import { type ProofObserver, TreeBuilder } from './tree.ts';

/** What a replay gives a call whose gas is assumed to suffice. */
export const AMPLE_GAS = 1n << 50n;
/** A call with more than this has been passed a share of it, and not a fixed amount. */
const AMPLE_SHARE = 1n << 32n;
const MAX_STEPS = 5_000_000;
/** A replay this short is finished even if time is up. */
const FEW_STEPS = 100_000;
const MAX_CODE_SIZE = 24576n;

class Broken extends Error {
  constructor(readonly obligation: Obligation) {
    super(obligation.statement);
  }
}

class Witnessed extends Error {}

class ReplayPath extends ConcretePath implements ClaimPath {
  readonly isReplay = true;
  readonly cases = [];
  readonly story: Counterexample = { state: [], calls: [], callees: [] };
  readonly readings: Recording['readings'][number][] = [];
  readonly trace: TraceStep[] = [];
  readonly epilogue: Narration[] = [];
  seeksWitness = false;

  constructor(
    model: Model,
    readonly builder: TreeBuilder,
    private readonly budget = Budget.unlimited,
  ) {
    super(model);
  }

  noteRead(store: Store, key: Int): void {
    if (!hasPlaceholder(key) && !unknownsOf(key).some(isBoundVariable))
      this.readings.push({ store, key: this.model.int(key), steps: this.trace.length });
  }

  require(obligation: Obligation): void {
    const holds = this.holds(obligation.holds);
    if (obligation.isDefinedness) return this.assume(holds);
    const { builder } = this;
    builder.require(obligation, [
      { holds, node: builder.current, closedBy: holds ? 'rewriting' : undefined },
    ]);
    if (!holds) throw new Broken(obligation);
  }

  shows(goal: SideGoal): boolean {
    return 'restsOn' in goal.attempt(this.budget.apart(SIDE_GOAL_SECONDS), 'full');
  }

  witness(): void {
    if (this.seeksWitness) throw new Witnessed();
  }

  stopAtBound(): void {}

  name(): void {}

  narrate(tell: Narration, when?: 'last'): void {
    if (when) this.epilogue.push(tell);
    else tell(this.story, this);
  }
}

/** The world with real code wherever the model says that there is some, and none anywhere else. */
function populated(
  { world, semantics }: Machine,
  callees: readonly Callee[],
  path: ConcretePath,
): World {
  if (world.unknownCode === undefined) return world;
  const { model } = path;
  const codes = new Map<bigint, Code>();
  for (const { args, value } of model.entries(
    (unknownCodeSize(world.unknownCode, 0n) as Node).symbol,
  )) {
    if (value > 0n)
      codes.set(
        args[0],
        Code.of(new Uint8Array(Number(value < MAX_CODE_SIZE ? value : MAX_CODE_SIZE))),
      );
  }
  for (const address of new Set(callees.map((callee) => model.int(callee.address)))) {
    codes.set(
      address,
      calleeCode(
        callees.filter((callee) => model.int(callee.address) === address),
        path,
        semantics.tables,
      ),
    );
  }
  const added = [...codes]
    .filter(([address]) => findAccount(world, address, path) < 0)
    .map(([address, code]) => newAccount(address, code));
  return { ...world, unknownCode: undefined, accounts: [...world.accounts, ...added] };
}

function makeReal(machine: Machine, callees: readonly Callee[], path: ConcretePath): void {
  const { task, semantics } = machine;
  machine.world = populated(machine, callees, path);
  if (
    machine.world.accounts.some(
      ({ address, code }) => !code.isEmpty && path.holds(semantics.isPrecompile(address)),
    )
  )
    throw new InfeasiblePath();
  if ((task?.kind === 'call' || task?.kind === 'create') && typeof task.gas === 'string')
    machine.task = { ...task, gas: AMPLE_GAS };
}

/** No call has more gas than its block, which code can tell only if it looks at both. */
function exceedsItsBlock(
  { environment, path }: Machine,
  gas: Int,
  trace: readonly TraceStep[],
): boolean {
  const looksAtGas = trace.some(
    ({ rule }, i) => rule === 'GAS' && !trace[i + 1]?.rule.includes('CALL'),
  );
  return (
    looksAtGas &&
    trace.some(({ rule }) => rule === 'GASLIMIT') &&
    path.holds(gt(gas, environment.gasLimit))
  );
}

/** What the outermost message gets in place of ample gas and depth. */
export type Ration = { readonly gas: bigint } | { readonly depth: bigint };

/** The stage at `position` gets less than ample gas or depth. */
interface Rationed {
  readonly position: number;
  readonly ration: Ration;
}

export interface ReplayOptions {
  readonly observer?: ProofObserver;
  readonly budget?: Budget;
  /** Set where one call may be tried with little gas, or deep in a stack of calls. */
  readonly rationsFor?: (start: Machine, scarcity: Scarcity) => Iterable<Ration>;
}

/**
 * One run of a claim's script on a model's values, with no shortcuts. If the solver says that x = 5
 * breaks an obligation, this makes the call with 5, and only an obligation that then fails is a
 * counterexample.
 */
class Replay {
  readonly path: ReplayPath;
  /** The stages that may be given a ration, as they were before their first step. */
  readonly rationable: {
    readonly position: number;
    readonly start: Machine;
    readonly scarcity: Scarcity;
  }[] = [];
  private readonly stages: RecordedStage[] = [];
  private readonly messages = new Map<Frame['message'], TracedMessage>();
  private instructions = 0;

  constructor(
    private readonly claim: Claim,
    model: Model,
    private readonly callees: readonly Callee[],
    private readonly options: ReplayOptions & { readonly maxSteps?: number },
  ) {
    const builder = new TreeBuilder('replay', claim);
    this.path = new ReplayPath(model, builder, options.budget);
    builder.watcher = options.observer?.(builder.tree, claim, this.path);
  }

  /** The obligation that the run breaks, if any. */
  brokenObligation(rationed?: Rationed): Obligation | undefined {
    try {
      for (let stage = this.claim.start(this.path); stage;)
        stage = this.take(
          stage,
          rationed?.position === this.stages.length ? rationed.ration : undefined,
        );
    } catch (error) {
      if (error instanceof Broken) return error.obligation;
      if (!endsRun(error)) throw error;
    }
    return undefined;
  }

  /** What happens, if that breaks the claim. */
  run(rationed?: Rationed): Counterexample | undefined {
    const broken = this.brokenObligation(rationed);
    return (
      broken &&
      aside(`a run fails, but could not be described: ${broken.statement}`, () =>
        this.counterexampleTo(broken),
      )
    );
  }

  private take({ machine, after, starved }: Stage, ration: Ration | undefined): Stage | undefined {
    const { path } = this;
    makeReal(machine, this.callees, path);
    if (starved)
      this.rationable.push({
        position: this.stages.length,
        start: machine.clone(path),
        scarcity: starved,
      });
    if (ration) {
      machine.task = { ...(machine.task as Call | Creation), ...ration };
      Object.assign(
        path.story.calls.at(-1) ?? {},
        'gas' in ration ? { gas: `${ration.gas}` } : { depth: `${ration.depth}` },
      );
    }
    this.stages.push(this.runTraced(machine));
    if (!ration) return after(machine, path);
    return machine.outcome!.status === 'success' ? starved!.after(machine, path) : undefined;
  }

  private traced(frame: Frame): TracedMessage {
    const { path } = this;
    const { message, parent } = frame;
    return getOrCompute(this.messages, message, () => ({
      selector:
        message.kind === 'call' ? path.model.int(selectorOfData(message.data, path)) : undefined,
      sender: parent && this.traced(parent),
    }));
  }

  private placeIn(frame: Frame): Omit<TraceStep, 'rule'> {
    const { code, pc, stack } = frame;
    const operands = stack.slice(-2).map((item) => this.path.model.int(item));
    return {
      message: this.traced(frame),
      code,
      pc,
      height: stack.length,
      operands: operands.reverse(),
    };
  }

  private countInstruction(): void {
    const { budget, maxSteps = MAX_STEPS } = this.options;
    this.instructions++;
    const isLate = this.instructions % FEW_STEPS === 0 && budget?.isSpent;
    if (isLate || this.instructions > maxSteps)
      throw new LimitError('a replay takes too many steps');
  }

  private runTraced(machine: Machine): RecordedStage {
    const { path } = this;
    const { trace } = path;
    const gas =
      machine.task?.kind === 'call' || machine.task?.kind === 'create'
        ? (machine.task.gas as Int)
        : 0n;
    const [start, first] = [machine.clone(path), trace.length];
    let hasFailures = false;
    machine.steps = 0;
    if (this.stages.length > 0) path.builder.continue();
    path.builder.watcher?.resumed(path.builder.current, machine);
    while (!machine.outcome) {
      const { frame, task } = machine;
      const isInstruction = frame !== undefined && !task;
      if (isInstruction) this.countInstruction();
      // Nobody is shown a witness, so its steps are not kept.
      const place = isInstruction && !path.seeksWitness && this.placeIn(frame);
      const rule = step(machine);
      path.builder.takeSteps(machine);
      path.builder.watcher?.stepped(path.builder.current, rule, machine);
      if (
        gas === AMPLE_GAS &&
        rule === 'out of gas' &&
        frame &&
        path.model.int(frame.message.gas as Int) > AMPLE_SHARE
      )
        throw new Stuck('gas is assumed to suffice');
      if (place) trace.push({ rule, ...place });
      hasFailures ||= task?.kind === 'halt' && task.status !== 'success';
    }
    if (!path.seeksWitness && exceedsItsBlock(machine, gas, trace.slice(first)))
      throw new InfeasiblePath();
    return {
      start,
      end: machine,
      code: trace.at(first),
      hasFailures,
      readingsBefore: path.readings.length,
    };
  }

  private counterexampleTo({ statement, span, explain }: Obligation): RecordedCounterexample {
    const { path, stages } = this;
    const { trace } = path;
    path.builder.end('refuted', statement);
    path.story.callees.push(
      ...this.callees.map((callee) => describeCallee(callee, this.claim, path)),
    );
    const recording = {
      tree: path.builder.tree,
      path: new ConcretePath(path.model),
      stages,
      trace,
      readings: path.readings.slice(),
    };
    for (const tell of path.epilogue) path.narrate(tell);
    return {
      ...path.story,
      failure: { statement, location: span && locate(span), ...explain?.(path) },
      [RECORDING]: recording,
    };
  }
}

const endsRun = (error: unknown): boolean =>
  error instanceof InfeasiblePath || error instanceof Stuck || error instanceof LimitError;

/** What happens on the model's values, if that breaks the claim. */
export function replay(
  claim: Claim,
  model: Model,
  callees: readonly Callee[],
  options: ReplayOptions = {},
): Counterexample | undefined {
  const ample = new Replay(claim, model, callees, options);
  const counterexample = ample.run();
  if (counterexample || !options.rationsFor) return counterexample;
  try {
    for (const { position, start, scarcity } of ample.rationable.toReversed()) {
      for (const ration of options.rationsFor(start, scarcity)) {
        if (options.budget?.isSpent) return undefined;
        const starved = new Replay(claim, model, callees, options).run({ position, ration });
        if (starved) return starved;
      }
    }
  } catch (error) {
    if (!endsRun(error)) throw error;
  }
  return undefined;
}

/**
 * Whether the run on the model's values comes to the claim's witness, breaks the claim before that,
 * or does neither.
 */
export function replayWitness(
  claim: Claim,
  model: Model,
  callees: readonly Callee[],
  options: { readonly budget: Budget; readonly isBrief: boolean },
): 'reached' | 'broken' | 'missed' {
  const run = new Replay(claim, model, callees, {
    budget: options.budget,
    maxSteps: options.isBrief ? FEW_STEPS : MAX_STEPS,
  });
  run.path.seeksWitness = true;
  try {
    return run.brokenObligation() ? 'broken' : 'missed';
  } catch (error) {
    if (error instanceof Witnessed) return 'reached';
    throw error;
  }
}
