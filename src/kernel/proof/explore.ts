// Follows every path of a claim, depth first, and grows the tree of its proof.
import type { PathEnd } from '../../base/proof-tree.ts';
import type { Counterexample, OpenGoal } from '../../base/result.ts';
import { locate, type Location } from '../../base/span.ts';
import {
  type Assumption,
  extend,
  InfeasiblePath,
  isAssumption,
  type Machine,
  NARROWING,
  type Reason,
  run,
  Stuck,
} from '../evm/index.ts';
import type { RewriteObserver } from '../logic/rewrite/index.ts';
import { type Effort, TimeoutError } from '../logic/smt/index.ts';
import { type Bool, LimitError, type Node, not, type Term } from '../term/index.ts';
import type { Claim, Obligation, Stage } from './claim.ts';
import { type Findings, Finished, type GrowingFindings } from './findings.ts';
import { type GoalOwner, Goals } from './goals.ts';
import { type Heuristics, untrusted } from './heuristics.ts';
import { hidingDraws } from './hidden-draws.ts';
import { Knowledge, type Logic } from './knowledge.ts';
import { siteOf } from './loops.ts';
import { type Branch, isAt, type Join, mergeBranches } from './merge.ts';
import { Restart } from './shortcut.ts';
import { SideGoals } from './side-goals.ts';
import { SplitCounts } from './split-counts.ts';
import { StageRules, type Tactics } from './stage-rules.ts';
import {
  afterDecision,
  firstState,
  type PathOwner,
  type PathState,
  SymbolicPath,
} from './symbolic-path.ts';
import { type ProofObserver, TreeBuilder } from './tree.ts';
import { Witnesses } from './witnesses.ts';

export interface ExploreOptions extends Tactics {
  readonly logic: Logic;
  readonly observer?: ProofObserver;
}

/**
 * A path that is waiting, and what it does next: run its machine, if it has one, and then `after`.
 */
interface Job {
  /** Where it takes up the tree. */
  readonly node: number;
  readonly state: PathState;
  machine?: Machine;
  after: Stage['after'];
  afterStarving?: Stage['after'];
  /** The place where it last split. */
  site?: string;
  /** The joins that it waits for, innermost last. */
  meetings: readonly Meeting[];
}

/**
 * The paths that come from one split and reach its join. It is taken up once no job is left that
 * could still arrive.
 */
interface Meeting {
  readonly join: Join;
  /** Of its join and of all those around it, so that most steps need not look at each. */
  readonly pcs: ReadonlySet<number | undefined>;
  readonly start: Branch;
  readonly outer: Job;
  readonly arrivals: Branch[];
}

const STEPS_BETWEEN_CHECKS = 20_000;
const MAX_STEPS_PER_PATH = 200_000_000;
/** The same logic, which tells the tree's watcher of each rewrite too. */
function watched({ rewriting, budget }: Logic, builder: TreeBuilder): Logic {
  const missed: RewriteObserver['missed'] = (rule, subject, condition) => {
    rewriting.observer?.missed?.(rule, subject, condition);
    builder.watcher?.missed(rule, subject, condition);
  };
  const applied: RewriteObserver['applied'] = (rule, before, after) => {
    rewriting.observer?.applied(rule, before, after);
    builder.watcher?.rewrote(builder.current, rule, before, after);
  };
  return { rewriting: { ...rewriting, observer: { applied, missed } }, budget };
}

function endingAfter(machine: Machine | undefined): PathEnd {
  if (!machine) return 'closed';
  return machine.outcome!.status === 'success' ? 'succeeds' : 'reverts';
}

/**
 * Runs a claim's script on unknowns. Where a condition can go either way it takes one case and
 * queues the other, until each path is closed, open or stopped. For `if (x < y)` it goes on with x
 * < y, and later takes up a copy of the machine with x >= y.
 */
class Explorer implements PathOwner, GoalOwner {
  readonly names = new Map<Term, string>();
  readonly findings: GrowingFindings;
  readonly builder: TreeBuilder;
  private readonly waiting: (Job | Meeting)[] = [];
  private readonly goals: Goals;
  private readonly splits: SplitCounts;
  readonly sideGoals: SideGoals;
  readonly path: SymbolicPath;
  readonly heuristics: Heuristics;
  /** By statement. */
  private readonly assumptions = new Map<string, Assumption>();
  private job: Job;
  private readonly stageRules: StageRules;
  private readonly witnesses: Witnesses;

  constructor(
    private readonly claim: Claim,
    private readonly options: ExploreOptions,
  ) {
    this.builder = new TreeBuilder('proof', claim);
    this.findings = {
      tree: this.builder.tree,
      open: [],
      bounds: [],
      witness: 'none',
      paths: 0,
      hasShortcuts: false,
      hasInferredLoops: false,
      hasStoppedLoop: false,
      hasMerged: false,
      hasHiddenProducts: false,
      hasHiddenDraws: false,
      hasHurriedSideGoal: false,
      applied: [],
      metUnknownCode: false,
      assumptions: [],
      isNarrowed: options.narrowing !== undefined || options.seeksWitness === true,
    };
    this.heuristics = untrusted(options.heuristicsFor(claim, this.findings));
    this.path = new SymbolicPath(
      this,
      firstState(Knowledge.empty(watched(options.logic, this.builder))),
    );
    this.job = {
      node: 0,
      state: this.path.state,
      meetings: [],
      after: (_, path) => claim.start(path),
    };
    this.builder.watcher = options.observer?.(this.builder.tree, claim, this.path, this.names);
    this.sideGoals = new SideGoals(
      options.logic.budget,
      options.hurriesSideGoals === true,
      (assumption) => this.noteReason(assumption),
    );
    this.splits = new SplitCounts(claim);
    this.goals = new Goals(claim, this, options.observer);
    this.stageRules = new StageRules(options, this);
    this.witnesses = new Witnesses(this, this.goals, options.seeksWitness === true);
  }

  explore(): Findings {
    this.waiting.push(this.job);
    try {
      for (let job = this.waiting.pop(); job; job = this.waiting.pop()) {
        const next = job;
        this.builder.current = 'join' in next ? next.outer.node : next.node;
        this.guarded(() => ('join' in next ? this.meet(next) : this.follow(next)));
        if (this.goals.arePilingUp) this.goals.settlePostponed();
      }
      this.goals.settlePostponed();
      this.witnesses.tryHardOnes();
    } catch (error) {
      if (error instanceof TimeoutError) {
        this.noteOpen(
          this.goals.interrupted(error.message) ??
            this.splits.interrupted(error.message, this.source()),
        );
      } else if (!(error instanceof Finished)) throw error;
    }
    const explained = (goals: readonly OpenGoal[]): OpenGoal[] =>
      goals.map((goal, i) =>
        i === 0 ? { ...goal, reason: goal.reason + this.sideGoals.explanation } : goal,
      );
    const { open, bounds } = this.findings;
    const assumptions = [...this.assumptions.values()];
    return Object.freeze(
      Object.assign(this.findings, {
        open: explained(open),
        bounds: explained(bounds),
        assumptions,
      }),
    );
  }

  /** Whatever ends the work early, but a contradiction, leaves a goal open. */
  guarded(work: () => void): void {
    if (this.heuristics.isOverBudget()) throw new TimeoutError();
    try {
      work();
    } catch (error) {
      if (error instanceof InfeasiblePath)
        return error.message
          ? this.builder.end('covered', error.message)
          : this.builder.end('impossible');
      const isLimit =
        error instanceof Stuck ||
        error instanceof RangeError ||
        (error instanceof LimitError && !(error instanceof TimeoutError));
      if (!isLimit) throw error;
      if (error instanceof Stuck && this.path.knowledge.allows(true, 'full').kind === 'unsat')
        return this.builder.end('impossible');
      this.leaveOpen({
        reason: error instanceof RangeError ? 'a term grew too large' : error.message,
        source: this.source(),
      });
    }
  }

  private follow(job: Job): void {
    const { path, builder } = this;
    this.job = job;
    path.state = job.state;
    for (let steps = 0; ;) {
      const { machine } = job;
      while (machine && !machine.outcome) {
        this.options.logic.budget.check();
        if (steps > MAX_STEPS_PER_PATH)
          throw new Stuck(`a path takes more than ${MAX_STEPS_PER_PATH} steps`);
        steps += this.runSome(job, machine);
        const meeting = job.meetings.findLast(({ join }) => isAt(machine, join));
        if (meeting)
          return void meeting.arrivals.push({
            machine,
            state: path.state,
            nodes: [builder.current],
          });
      }
      if (job.site && machine?.outcome?.status !== 'success') this.heuristics.noteFailure(job.site);
      const stage = this.nextStage(job);
      if (!stage) break;
      path.update({ isStarved: false });
      job.machine = stage.machine.clone(
        path,
        this.stageRules.of(stage).reduce(extend, stage.machine.semantics),
      );
      job.machine.steps = 0;
      job.after = stage.after;
      job.afterStarving = stage.starved?.after;
    }
    this.builder.end(endingAfter(job.machine));
    this.findings.paths++;
  }

  private runSome(job: Job, machine: Machine): number {
    const { builder } = this;
    const { watcher } = builder;
    const hasMet = (): boolean =>
      job.meetings.at(-1)?.pcs.has(machine.frame?.pc) === true &&
      job.meetings.some(({ join }) => isAt(machine, join));
    const onStep = watcher && ((rule: string) => watcher.stepped(builder.current, rule, machine));
    watcher?.resumed(builder.current, machine);
    try {
      return run(machine, STEPS_BETWEEN_CHECKS, hasMet, onStep);
    } finally {
      builder.takeSteps(machine);
    }
  }

  private nextStage({ machine, after, afterStarving }: Job): Stage | undefined {
    if (!this.path.state.isStarved) return after(machine!, this.path);
    return machine!.outcome!.status === 'success' ? afterStarving!(machine!, this.path) : undefined;
  }

  private meet({ start, outer, arrivals }: Meeting): void {
    const standIn = this.options.hidesDraws
      ? hidingDraws(() => (this.findings.hasHiddenDraws = true))
      : undefined;
    const merged = mergeBranches(start, arrivals, this.path, standIn);
    if (merged.length < arrivals.length) this.findings.hasMerged = true;
    for (const { machine, state, nodes } of merged) {
      this.path.state = state;
      const node = nodes.length > 1 ? this.builder.merge(nodes, machine) : nodes[0];
      this.waiting.push({ ...outer, site: undefined, node, machine, state });
    }
  }

  source(): Location | undefined {
    const frame = this.job.machine?.frame;
    const span = frame && this.claim.sourceAt?.(frame.code, frame.pc);
    return span && locate(span);
  }

  private noteOpen(goal: OpenGoal): void {
    this.builder.end('open', goal.reason);
    this.findings.open = [...this.findings.open, goal];
  }

  leaveOpen(goal: OpenGoal): void {
    this.noteOpen(goal);
    if (this.heuristics.givesUp()) throw new Finished();
  }

  get splitsOnKeys(): boolean {
    return this.claim.dropsReverts === true;
  }

  effortOn(condition: Bool, isSplit: boolean): Effort {
    return this.heuristics.effortOn(condition, isSplit, this.job.machine, this.path.state);
  }

  noteAnswer(condition: Bool, isImpossible: boolean): void {
    this.heuristics.noteAnswer(condition, isImpossible);
  }

  split(asked: Node, cases: Readonly<Record<'true' | 'false', Knowledge>>): boolean {
    this.options.logic.budget.check();
    const { job, path } = this;
    const { machine } = job;
    const { visits } = path.state;
    if (machine?.task?.kind === 'unknownCall') this.findings.metUnknownCode = true;
    const site = (job.site =
      machine && !machine.outcome && !machine.task ? siteOf(machine) : undefined);
    if (site !== undefined) this.splits.count(site, machine!.frame!);
    const earlier = site === undefined ? undefined : visits.get(site);
    // A path that has been here before leaves the loop first, so that short counterexamples come
    // before long ones.
    const truth = earlier ? !earlier.truth : true;
    const [before, condition] = [path.state, path.simplify<Bool>(asked)];
    const [taken, left] = truth ? [condition, not(condition)] : [not(condition), condition];
    const count = (earlier?.count ?? 0) + 1;
    const parent = this.builder.current;
    if (machine) this.builder.takeSteps(machine);
    const node = this.builder.split(taken, left, count);
    let other = {
      ...afterDecision(before, asked, !truth, cases[`${!truth}`]),
      cases: [...before.cases, left],
    };
    path.update({ cases: [...before.cases, taken] });
    if (site !== undefined) {
      other = { ...other, visits: visits.set(site, { count, condition, truth: !truth }) };
      path.update({ visits: visits.set(site, { count, condition, truth }) });
      if (
        earlier &&
        this.heuristics.stopsLoop({
          site,
          machine: machine!,
          earlier,
          condition,
          staying: other.knowledge,
        })
      ) {
        this.findings.hasStoppedLoop = true;
        this.stop({ reason: `a loop was followed for ${count - 1} rounds` }, other, node);
        return truth;
      }
      const join = this.heuristics.joinAfter(site, machine!, [cases.true.model, cases.false.model]);
      if (join) {
        const meeting = {
          join,
          pcs: new Set(job.meetings.at(-1)?.pcs).add(join.pc),
          start: { machine: machine!.clone(path), state: before, nodes: [parent] },
          outer: { ...job, node: parent },
          arrivals: [],
        };
        this.waiting.push(meeting);
        job.meetings = [...job.meetings, meeting];
      }
    }
    this.waiting.push({ ...job, node, state: other, machine: machine?.clone(path) });
    return truth;
  }

  /** A stopped path is a bound unless no input takes it, which is asked once for each line. */
  stop(bound: OpenGoal, { knowledge } = this.path.state, node = this.builder.current): void {
    const source = this.source();
    const isKnown = this.findings.bounds.some(
      (known) =>
        known.isAsked === bound.isAsked &&
        known.source?.line === source?.line &&
        known.source?.file === source?.file,
    );
    if (!isKnown && knowledge.allows(true, 'quick').kind === 'unsat')
      return this.builder.end('impossible', undefined, node);
    this.builder.end('bounded', bound.reason, node);
    if (!isKnown) this.findings.bounds = [...this.findings.bounds, { ...bound, source }];
  }

  noteReason(reason: Reason): void {
    this.findings.hasHurriedSideGoal = this.sideGoals.wereHurried;
    if (isAssumption(reason)) this.assumptions.set(reason.statement, reason);
    else if (reason === NARROWING) this.findings.isNarrowed = true;
  }

  require(obligation: Obligation): void {
    if (this.options.seeksWitness) this.path.assume(obligation.holds, NARROWING);
    else this.goals.require(obligation);
  }

  witness(): void {
    this.witnesses.consider();
  }

  refute(counterexample: Counterexample): never {
    this.builder.end('refuted', counterexample.failure?.statement);
    this.findings.counterexample = counterexample;
    this.findings.paths++;
    throw new Finished();
  }
}

export function explore(claim: Claim, options: ExploreOptions): Findings {
  for (;;) {
    try {
      return new Explorer(claim, options).explore();
    } catch (error) {
      if (!(error instanceof Restart)) throw error;
    }
  }
}
