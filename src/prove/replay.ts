// A counterexample counts only if the claim, run on its constants with real gas, hashes and callees, breaks.
import { isPrecompile } from '../../rewrite-rules/evm/precompiles.ts';
import {
  Code,
  ConcretePath,
  findAccount,
  InfeasiblePath,
  type Machine,
  newAccount,
  step,
  type Store,
  strangerCodeSize,
  Stuck,
  type World,
} from '../evm/index.ts';
import { locate } from '../source/span.ts';
import { hasPlaceholder, type Int, isBoundVariable, LimitError, type Model, type Node, unknownsOf } from '../term/index.ts';
import { calleeCode, describeCallee } from './callee-code.ts';
import type { Callee } from './callees.ts';
import type { Claim, ClaimPath, Obligation, TraceStep } from './claim.ts';
import type { ProofObserver, Watcher } from './observer.ts';
import { RECORDING, type RecordedStage, type Recording } from './recording.ts';
import type { Counterexample } from './result.ts';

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

class ReplayPath extends ConcretePath implements ClaimPath {
  readonly isReplay = true;
  readonly cases = [];
  readonly story: Counterexample = { state: [], calls: [], callees: [] };
  readonly readings: Recording['readings'][number][] = [];
  watcher?: Watcher;
  hasWitness = false;

  noteRead(store: Store, key: Int): void {
    if (!hasPlaceholder(key) && !unknownsOf(key).some(isBoundVariable)) this.readings.push({ store, key: this.model.int(key) });
  }

  require(obligation: Obligation): void {
    const holds = this.holds(obligation.holds);
    this.watcher?.required(obligation, holds ? [] : [false]);
    if (!holds) throw obligation.isDefinedness ? new InfeasiblePath() : new Broken(obligation);
  }

  witness(): void {
    this.hasWitness = true;
  }

  stopAtBound(): void {}

  name(): void {}

  narrate(tell: (story: Counterexample) => void): void {
    tell(this.story);
  }
}

/** The world with real code wherever the model says that there is some, and none anywhere else. */
function populated(world: World, callees: readonly Callee[], path: ConcretePath): World {
  if (world.strangers === undefined) return world;
  const { model } = path;
  const codes = new Map<bigint, Code>();
  for (const { args, value } of model.entries((strangerCodeSize(world.strangers, 0n) as Node).symbol)) {
    if (value > 0n) codes.set(args[0], Code.of(new Uint8Array(Number(value < MAX_CODE_SIZE ? value : MAX_CODE_SIZE))));
  }
  for (const address of new Set(callees.map((callee) => model.int(callee.address)))) {
    codes.set(
      address,
      calleeCode(
        callees.filter((callee) => model.int(callee.address) === address),
        path,
      ),
    );
  }
  const added = [...codes]
    .filter(([address]) => findAccount(world, address, path) < 0)
    .map(([address, code]) => newAccount(address, code));
  return { ...world, strangers: undefined, accounts: [...world.accounts, ...added] };
}

function makeReal(machine: Machine, callees: readonly Callee[], path: ConcretePath): void {
  const { task, semantics } = machine;
  machine.world = populated(machine.world, callees, path);
  if (machine.world.accounts.some(({ address, code }) => !code.isEmpty && path.holds(isPrecompile(address, semantics.fork))))
    throw new InfeasiblePath();
  if ((task?.kind === 'call' || task?.kind === 'create') && typeof task.gas === 'string')
    machine.task = { ...task, gas: AMPLE_GAS };
}

function runTraced(machine: Machine, path: ReplayPath, trace: TraceStep[], deadline: number): RecordedStage {
  const isAmple = (machine.task?.kind === 'call' || machine.task?.kind === 'create') && machine.task.gas === AMPLE_GAS;
  const [start, first] = [machine.clone(path), trace.length];
  let hasFailures = false;
  path.watcher?.start(machine);
  while (!machine.outcome) {
    const isLate = trace.length % FEW_STEPS === FEW_STEPS - 1 && performance.now() > deadline;
    if (isLate || trace.length > MAX_STEPS) throw new LimitError('a replay takes too many steps');
    const { frame, task } = machine;
    const place = frame &&
      !task && {
        code: frame.code,
        pc: frame.pc,
        operands: frame.stack
          .slice(-2)
          .reverse()
          .map((item) => path.model.int(item)),
      };
    const rule = path.watcher ? path.watcher.step(machine) : step(machine);
    if (isAmple && rule === 'out of gas' && frame && path.model.int(frame.message.gas as Int) > AMPLE_SHARE)
      throw new Stuck('gas is assumed to suffice');
    if (place) trace.push({ rule, ...place });
    hasFailures ||= task?.kind === 'halt' && task.status !== 'success';
  }
  return { start, end: machine, code: trace.at(first), hasFailures, readingsBefore: path.readings.length };
}

/** What happens on the model's values, if that breaks the claim. */
export function replay(
  claim: Claim,
  model: Model,
  callees: readonly Callee[],
  observer?: ProofObserver,
  deadline = Infinity,
): Counterexample | undefined {
  const path = new ReplayPath(model);
  path.watcher = observer?.replaying(claim, path);
  return runScript(claim, path, callees, deadline);
}

/** Whether the run on the model's values comes to the claim's witness. It must call no unknown code. */
export function reachesWitness(claim: Claim, model: Model, deadline: number): boolean {
  const path = new ReplayPath(model);
  runScript(claim, path, [], deadline);
  return path.hasWitness;
}

function runScript(claim: Claim, path: ReplayPath, callees: readonly Callee[], deadline: number): Counterexample | undefined {
  const trace: TraceStep[] = [];
  const stages: RecordedStage[] = [];
  try {
    for (let stage = claim.start(path); stage; stage = stage.after(stage.machine, path)) {
      makeReal(stage.machine, callees, path);
      stages.push(runTraced(stage.machine, path, trace, deadline));
    }
  } catch (error) {
    if (error instanceof InfeasiblePath || error instanceof Stuck || error instanceof LimitError) return undefined;
    if (!(error instanceof Broken)) throw error;
    const { statement, span, explain } = error.obligation;
    path.watcher?.end('refuted', statement);
    path.story.callees.push(...callees.map((callee) => describeCallee(callee, path)));
    const recording = { path: new ConcretePath(path.model), stages, trace, readings: path.readings.slice() };
    return { ...path.story, failure: { statement, location: span && locate(span), ...explain?.(trace) }, [RECORDING]: recording };
  }
  return undefined;
}
