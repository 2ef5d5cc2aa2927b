// Runs of moves from the state after `setUp`. A fuzz test is the case of one move a run, with no
// invariants.
import { getOrCompute } from '../../base/maps.ts';
import { COST, spend, workMeter } from '../../base/work.ts';
import type { AbiFunction } from '../../contract/contract.ts';
import { InfeasiblePath, type Machine, Stuck } from '../../kernel/evm/index.ts';
import { Budget, TimeoutError } from '../../kernel/logic/smt/index.ts';
import { type ActionCounts, type Outcome, UNEXPLORED } from '../../kernel/proof/index.ts';
import { forgetHashesPast, LimitError } from '../../kernel/term/index.ts';
import { isInvariant, type Test } from '../../lang/foundry/discovery.ts';
import { fixedValues } from '../../lower/test/environment.ts';
import type { Suite } from '../../lower/test/suite.ts';
import type { ChancePath } from './chance.ts';
import { type Finding, replayed, shrunk } from './finding.ts';
import { Footprint } from './footprint.ts';
import { Mover } from './mover.ts';
import {
  type Breach,
  breachOf,
  type Check,
  type Demand,
  type FuzzMove,
  type FuzzTarget,
  ownMove,
} from './moves.ts';
import { Random } from './random.ts';
import { Rig } from './rig.ts';
import type { FuzzSettings } from './settings.ts';
import { Shortcuts } from './shortcuts.ts';
import { BranchSolver } from './solver.ts';
import { type Targets, targetsOf } from './targets.ts';

/** How many runs start from moves that reached something new. */
const GUIDED_PERCENT = 40;
/** The solver has its turn after each such share of the runs. */
const SOLVER_TURNS = 4;
const MAX_PROBE_DEPTH = 32;
/** In calls. */
const LONG_CAMPAIGN = 100_000;
const LEAST_PROBES = 64;
/** After this many calls that could not be followed, a counterexample has become unlikely. */
const MAX_STUCK = 200;
const MAX_HASHES = 100_000;
/** The share of the time limit that is kept for shrinking and replay. */
const SHARE_FOR_FINDINGS = 0.1;

/** One test, and what has been seen of it. */
interface Subject {
  readonly test: Test;
  /** Absent for a fuzz test. */
  readonly check?: Check;
  /** What the invariant read when it last held. */
  footprint?: Footprint;
  timesChecked: number;
  finding?: Finding;
  obstacle?: string;
}

/** A sequence for the solver, and whether the checks after it are worth following too. */
interface Probe {
  readonly moves: readonly FuzzMove[];
  readonly hasChecks: boolean;
}

type Counts = { -readonly [Key in keyof ActionCounts]: ActionCounts[Key] };

interface Played {
  readonly end: Machine;
  readonly breach?: Breach;
  readonly footprint?: Footprint;
}

const NO_TARGETS: Targets = { actionsIn: () => [], senders: [], excludedSenders: new Set() };
const isObstacle = (error: unknown): error is Error =>
  error instanceof Stuck || (error instanceof LimitError && !(error instanceof TimeoutError));

class Campaign {
  readonly counts = new Map<string, Counts>();
  runs = 0;
  solved = 0;
  private rejects = 0;
  private stuck = 0;
  private probesLeft: number;
  private readonly demand: Demand;
  private readonly ownAction: FuzzTarget | undefined;
  private readonly afterRun: Check | undefined;
  private readonly mover: Mover;
  private readonly shortcuts: Shortcuts;
  private readonly solver: BranchSolver;
  /** Sequences whose last move reached something new. */
  private readonly corpus: (readonly FuzzMove[])[] = [];
  private readonly unprobed: Probe[] = [];
  /** For each action, a recent sequence that ends with it. */
  private readonly recent = new Map<string, { moves: readonly FuzzMove[]; length: number }>();

  constructor(
    private readonly rig: Rig,
    private readonly subjects: readonly Subject[],
    private readonly settings: FuzzSettings,
    private readonly random: Random,
  ) {
    const { suite, start } = rig;
    const [{ test, check }] = subjects;
    const named = (name: string): AbiFunction | undefined =>
      suite.contract.abi.functions.find(({ signature }) => signature === `${name}()`);
    const targets = check
      ? targetsOf(suite, start.world, (getter) => rig.askForItems(named(getter)), start.path)
      : NO_TARGETS;
    this.ownAction = check ? undefined : ownMove(suite, test.abi).action;
    this.demand = {
      noRevert: settings.failsOnRevert
        ? check
          ? 'no call reverts'
          : 'the test does not revert'
        : undefined,
      mustFail: test.mustFail,
      doubtsCaughtRefusals: settings.doubtsCaughtRefusals,
    };
    const afterInvariant = check && named('afterInvariant');
    this.afterRun = afterInvariant && {
      move: ownMove(suite, afterInvariant),
      demand: { noRevert: 'afterInvariant does not revert' },
    };
    this.mover = new Mover(rig, targets, settings, random);
    const plannedCalls = settings.seconds === undefined ? settings.runs * settings.depth : Infinity;
    this.shortcuts = new Shortcuts(rig, plannedCalls);
    this.solver = new BranchSolver(rig, this.shortcuts, this.demand, plannedCalls >= LONG_CAMPAIGN);
    this.probesLeft = Math.max(LEAST_PROBES, settings.runs / 4);
    for (const action of this.ownAction ? [this.ownAction] : targets.actionsIn(start.world))
      this.countsOf(action);
  }

  private get open(): Subject[] {
    return this.subjects.filter(({ finding }) => !finding);
  }

  private get isOver(): boolean {
    return (
      this.subjects.every(({ finding }) => finding) ||
      this.rejects > this.settings.maxRejects ||
      this.stuck > MAX_STUCK
    );
  }

  private countsOf({ name }: FuzzTarget): Counts {
    return getOrCompute(this.counts, name, () => ({ name, calls: 0, reverts: 0, discards: 0 }));
  }

  /**
   * Nothing if it breaks an assumption, or cannot be followed, which keeps those whom it concerns
   * from passing.
   */
  private attempt(
    state: Machine,
    move: FuzzMove,
    demand: Demand,
    path: ChancePath,
    concerned: readonly Subject[],
  ): Played | undefined {
    spend(COST.fuzzedCall);
    try {
      const known = this.shortcuts.take(state, move);
      if (known) return known === 'rejected' ? undefined : { end: known };
      const [footprint, draws] = [
        concerned === this.subjects ? undefined : new Footprint(state),
        path.draws.size,
      ];
      const end = this.rig.play(state, move, path, footprint);
      const breach = end && breachOf(demand, end, path);
      if (!breach) this.shortcuts.learn(end, demand);
      return (
        end && { end, breach, footprint: draws + path.draws.size === 0 ? footprint : undefined }
      );
    } catch (error) {
      if (!isObstacle(error)) throw error;
      for (const subject of concerned) subject.obstacle ??= error.message;
      if (concerned === this.subjects || this.open.every(({ obstacle }) => obstacle)) this.stuck++;
      return undefined;
    }
  }

  private checkInvariants(state: Machine, moves: readonly FuzzMove[], path: ChancePath): void {
    for (const subject of this.subjects) {
      const { check } = subject;
      if (!check || subject.finding || subject.footprint?.fits(state)) continue;
      const played = this.attempt(state, check.move, check.demand, path, [subject]);
      if (played) subject.timesChecked++;
      if (played?.breach)
        subject.finding = {
          moves: [...moves],
          demand: this.demand,
          check,
          statement: played.breach.statement,
        };
      subject.footprint = played?.footprint;
    }
  }

  private breakAll(finding: Finding): void {
    for (const subject of this.open) subject.finding = finding;
  }

  /** Plays the planned moves, and then new ones up to the depth. Tells whether it got that far. */
  private run(planned: readonly FuzzMove[]): boolean {
    const {
      rig,
      mover,
      demand,
      ownAction,
      afterRun,
      settings: { depth, checkInterval },
    } = this;
    const path = rig.newPath();
    const moves: FuzzMove[] = [];
    let state = rig.start;
    rig.budget.check();
    forgetHashesPast(MAX_HASHES);
    mover.startRun();
    for (let turn = 0; moves.length < depth; turn++) {
      if (this.isOver || (ownAction && turn > 0)) return false;
      const move = planned.at(turn) ?? (ownAction ? mover.ofTest(ownAction) : mover.after(state));
      const [counts, covered] = [this.countsOf(move.action), rig.coverage.count];
      const played = this.attempt(state, move, demand, path, this.subjects);
      const [end, coveredByMove] = [played?.end, rig.coverage.count];
      if (played && end) {
        state = end;
        moves.push(move);
        counts.calls++;
        if (end.outcome!.status !== 'success') counts.reverts++;
        if (played.breach) this.breakAll({ moves, demand, statement: played.breach.statement });
        else if (moves.length === depth || moves.length % checkInterval === 0)
          this.checkInvariants(state, moves, path);
        if (moves.length <= MAX_PROBE_DEPTH)
          this.recent.set(move.action.name, { moves, length: moves.length });
      } else {
        counts.discards++;
        this.rejects++;
      }
      if (rig.coverage.count > covered || (!end && counts.discards === 1)) {
        this.unprobed.push({
          moves: end ? [...moves] : [...moves, move],
          hasChecks: rig.coverage.count > coveredByMove,
        });
        if (end) this.corpus.push([...moves]);
      } else if (end && this.corpus.length === 0) this.corpus.push([...moves]);
    }
    const breach =
      afterRun &&
      !this.isOver &&
      this.attempt(state, afterRun.move, afterRun.demand, path, this.subjects)?.breach;
    if (breach) this.breakAll({ moves, demand, check: afterRun, statement: breach.statement });
    return true;
  }

  private solve(): void {
    const { unprobed, recent, solver, afterRun } = this;
    unprobed.push(
      ...[...recent.values()].map(({ moves, length }) => ({
        moves: moves.slice(0, length),
        hasChecks: true,
      })),
    );
    recent.clear();
    while (unprobed.length > 0 && this.probesLeft > 0 && !this.isOver) {
      const probe = unprobed.shift()!;
      const checks = probe.hasChecks
        ? [...this.open.flatMap(({ check }) => check ?? []), ...(afterRun ? [afterRun] : [])]
        : [];
      const queries = solver.queries;
      const alternatives = solver
        .alternativesTo(probe.moves, checks)
        .filter((moves) => moves.every((move) => this.mover.mayMake(move)));
      if (solver.queries > queries) this.probesLeft--;
      for (const moves of alternatives) {
        if (this.isOver) break;
        this.solved++;
        if (this.run(moves) && this.ownAction) this.corpus.push(moves);
      }
    }
  }

  /** Gives the reason why it fell short, if it did. */
  carryOut(): string | undefined {
    const {
      rig,
      random,
      corpus,
      mover,
      settings: { runs, depth, seconds, usesSolver, maxRejects },
    } = this;
    this.checkInvariants(rig.start, [], rig.newPath());
    if (this.counts.size === 0)
      return 'there is no function to call: the set-up leaves no target contract that has one';
    // forge passes a test that is set to make no calls.
    if (depth === 0 || (runs === 0 && seconds === undefined)) return undefined;
    const worked = workMeter();
    const progress = (): number => (seconds === undefined ? this.runs / runs : worked() / seconds);
    for (let turns = 0, rejectsAtTurn = 0; progress() < 1 && !this.isOver;) {
      const isGuided = corpus.length > 0 && random.percent(GUIDED_PERCENT);
      if (this.run(isGuided ? mover.varied(random.pick(corpus), random.pick(corpus)) : []))
        this.runs++;
      const isStarved = this.rejects > 2 * rejectsAtTurn + 100;
      if (usesSolver && (progress() * SOLVER_TURNS >= turns + 1 || isStarved)) {
        [turns, rejectsAtTurn] = [Math.floor(progress() * SOLVER_TURNS), this.rejects];
        this.solve();
      }
    }
    if (this.rejects > maxRejects)
      return `vm.assume rejected more than ${maxRejects} inputs, and only ${this.runs} runs were made`;
    const counts = [...this.counts.values()];
    if (counts.every(({ calls }) => calls === 0)) return 'no call was made';
    return !this.demand.mustFail && counts.every(({ calls, reverts }) => calls === reverts)
      ? 'every call reverted, so nothing was tested'
      : undefined;
  }
}

function subjectOf(test: Test, suite: Suite): Subject {
  const { abi } = test;
  const demand = {
    noRevert: 'the invariant does not revert',
    returnsTrue: abi.outputs.length === 1 && abi.outputs[0].type.kind === 'bool',
  };
  return {
    test,
    timesChecked: 0,
    check: isInvariant(abi) ? { move: ownMove(suite, abi), demand } : undefined,
  };
}

/**
 * The outcome for one fuzz test, or for each of some invariants of one contract, which share their
 * runs.
 */
export function fuzz(
  tests: readonly Test[],
  suite: Suite,
  settings: FuzzSettings,
  seed: bigint,
  timeout: number,
): Outcome[] {
  const forRuns = Budget.of(timeout * (1 - SHARE_FOR_FINDINGS));
  const forShrinking = Budget.of(timeout * (1 - SHARE_FOR_FINDINGS / 2));
  const subjects = tests.map((test) => subjectOf(test, suite));
  const random = Random.named(seed, subjects[0].check ? suite.contract.name : tests[0].name);
  let [rig, campaign, shortfall]: [Rig?, Campaign?, string?] = [];
  try {
    if (settings.overridesCalls) throw new Stuck('call_override is not supported');
    rig = new Rig(suite, settings, random.next(), forRuns);
    const earlier =
      rig.isSetUp && !subjects[0].check
        ? rig.askForItems(suite.beforeTest, [tests[0].abi.selector])
        : [];
    if (earlier.length > 0)
      throw new Stuck('calls from beforeTestSetup are made only by `kact test`');
    if (rig.isSetUp)
      shortfall = (campaign = new Campaign(rig, subjects, settings, random)).carryOut();
    else
      for (const subject of subjects)
        subject.finding = { moves: [], demand: {}, statement: 'the set-up passes' };
  } catch (error) {
    if (error instanceof TimeoutError)
      shortfall = `${error.message} after ${campaign?.runs ?? 0} runs`;
    else if (error instanceof InfeasiblePath) shortfall = 'the set-up breaks an assumption';
    else if (isObstacle(error)) shortfall = error.message;
    else throw error;
  }
  const facts = {
    ...UNEXPLORED,
    environment: fixedValues(suite.settings, suite.address),
    campaign: {
      seed: String(seed),
      runs: campaign?.runs ?? 0,
      solvedInputs: campaign?.solved ?? 0,
      branches: rig?.coverage.count ?? 0,
      actions: [...(campaign?.counts.values() ?? [])],
    },
  };
  const counterexamples = new Map(
    [...new Set(subjects.flatMap(({ finding }) => finding ?? []))].map((finding) => {
      rig!.budget = forShrinking;
      const small =
        finding.moves.length > 0 ? shrunk(finding, rig!, settings.maxShrinkRuns) : finding;
      rig!.budget = Budget.unlimited;
      return [finding, replayed(small, rig!)];
    }),
  );
  return subjects.map(({ finding, obstacle, check, timesChecked }): Outcome => {
    const counterexample = finding && counterexamples.get(finding);
    if (counterexample) return { verdict: 'refuted', counterexample, ...facts };
    const unchecked =
      check && timesChecked === 0 ? 'the invariant breaks an assumption in every state' : undefined;
    const reason = finding
      ? 'a run failed, but no replay could confirm it'
      : (obstacle ?? shortfall ?? unchecked);
    return reason === undefined
      ? { verdict: 'passed', ...facts }
      : { verdict: 'unknown', reason, ...facts };
  });
}
