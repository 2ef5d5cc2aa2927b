// Follows moves with unknown arguments along the way that they went, and solves for the ways that
// no run has gone.
import { TABLES } from '../../../rewrite-rules/evm/index.ts';
import { type EffectChange, withEffects } from '../../../rewrite-rules/evm/row.ts';
import { tupleType } from '../../contract/abi-encoding.ts';
import { rangeOf, type Tuple } from '../../contract/values.ts';
import {
  ConcretePath,
  InfeasiblePath,
  type Machine,
  run,
  type Semantics,
  Stuck,
} from '../../kernel/evm/index.ts';
import { searchModel, slices } from '../../kernel/logic/smt/index.ts';
import { Knowledge, logicOf } from '../../kernel/proof/index.ts';
import {
  ADDRESSES,
  type Bool,
  eq,
  hasOp,
  isNode,
  LimitError,
  magnitude,
  Model,
  type Node,
  not,
  ownRange,
  subterms,
  variable,
} from '../../kernel/term/index.ts';
import { Footprint } from './footprint.ts';
import { breachOf, type Check, type Demand, type FuzzMove, starting } from './moves.ts';
import type { Rig } from './rig.ts';
import { mapNumbers, shapeOf, valueOf } from './samples.ts';
import type { Shortcuts } from './shortcuts.ts';
import { runTracing, TracingPath } from './tracing.ts';

/**
 * How many earlier moves have unknown arguments too: the last ones that changed what the final move
 * reads.
 */
const MAX_WRITERS = 3;
/** For each place in the code and action. */
const MAX_TRIES = 3;
/**
 * Equations that a quick try leaves open, such as non-linear ones, get the solver's full effort.
 */
const MAX_HARD_QUERIES = 2;
/**
 * In nodes: of a goal that gets that effort, and of a whole problem that Z3 gets at all in a short
 * campaign.
 */
const MAX_HARD_GOAL = 16;
const MAX_PROBLEM = 150;
/** In a short campaign, Z3 is left alone after this many queries without a solution. */
const MAX_VAIN_QUERIES = 8;
const SEARCH_MOVES = 24;
const LOOK_AHEAD_STEPS = 2000;

const isLimit = (error: unknown): boolean =>
  [InfeasiblePath, Stuck, LimitError, RangeError].some((kind) => error instanceof kind);

/** Tells of each case that it does not take, before that joins its conditions. */
class GuidedPath extends TracingPath {
  constructor(
    model: Model,
    private readonly passesBy: (asked: Node, other: Bool) => void,
  ) {
    super(model.evaluate);
  }

  override decide(asked: Bool): boolean {
    const isNew =
      isNode(asked) && !this.conditions.has(hasOp(asked, 'not') ? (asked.args[0] as Node) : asked);
    if (isNew) this.passesBy(asked, this.valueOf(asked) ? not(asked) : asked);
    return super.decide(asked);
  }

  /** The other case of an assumption that holds is of no use. */
  override assume(condition: Bool): void {
    if (
      !(isNode(condition) && this.valueOf(condition)
        ? this.holds(condition)
        : this.decide(condition))
    )
      throw new InfeasiblePath();
  }
}

const isNeedle = ([condition, value]: readonly [Node, bigint | boolean]): boolean =>
  condition.op === 'eq' && value === true && magnitude(condition.args[1] as bigint) > 0xffffn;

/**
 * Slots and hashes take the values that they had, since keys that may coincide make hard queries
 * and chance finds those cases.
 */
function withPlainKeys(base: Semantics, model: () => Model): Semantics {
  const withKey: EffectChange = (effect) => (operands, machine) =>
    effect(operands.with(0, model().int(operands[0])), machine);
  const hashing: EffectChange = (effect) => (operands, machine) => ({
    gives: model().int(effect(operands, machine).gives!),
  });
  return withEffects(base, {
    SLOAD: withKey,
    SSTORE: withKey,
    TLOAD: withKey,
    TSTORE: withKey,
    KECCAK256: hashing,
  });
}

export class BranchSolver {
  queries = 0;
  private hardQueries = 0;
  private vainQueries = 0;
  private readonly probed = new Set<string>();
  private model = new Model();
  private readonly semantics: Semantics;
  private readonly tries = new Map<Uint8Array, Map<string, number>>();

  constructor(
    private readonly rig: Rig,
    private readonly shortcuts: Shortcuts,
    private readonly demand: Demand,
    private readonly isThorough: boolean,
  ) {
    this.semantics = withPlainKeys(rig.suite.semantics, () => this.model);
  }

  /**
   * The moves up to the first that matters to the last move or the checks, the state there, and
   * then only those that matter.
   */
  private essence(
    moves: readonly FuzzMove[],
    checks: readonly Check[],
  ): { prefix: readonly FuzzMove[]; state: Machine; rest: FuzzMove[]; draws: Map<Node, bigint> } {
    const { rig } = this;
    const path = rig.newPath();
    const states = [rig.start];
    for (const move of moves.slice(0, -1)) {
      const known = this.shortcuts.take(states.at(-1)!, move);
      states.push(
        (known === 'rejected' ? undefined : (known ?? rig.play(states.at(-1)!, move, path))) ??
          states.at(-1)!,
      );
    }
    rig.coverage.frontier = 0;
    const footprint = new Footprint(states.at(-1)!);
    rig.play(states.at(-1)!, moves.at(-1)!, path, footprint);
    for (const check of checks) rig.play(states.at(-1)!, check.move, path, footprint);
    const writers: number[] = [];
    for (let i = moves.length - 2; i >= 0 && writers.length < MAX_WRITERS; i--) {
      if (footprint.differs(states[i].world, states[i + 1].world, path)) writers.unshift(i);
    }
    const first = writers[0] ?? moves.length - 1;
    return {
      prefix: moves.slice(0, first),
      state: states[first],
      rest: [...writers, moves.length - 1].map((i) => moves[i]),
      draws: path.draws,
    };
  }

  /**
   * Whether the last move has just passed other one-way jumps than earlier probes did, or follows
   * another action.
   */
  private isNew(moves: readonly FuzzMove[]): boolean {
    const { size } = this.probed;
    const last = moves.at(-1)!;
    for (const { action } of moves)
      this.probed.add(
        `${this.rig.coverage.frontier} ${last.action.name} ${action.name} ${shapeOf(last.args)}`,
      );
    return this.probed.size > size;
  }

  /** A way that only leads to a harmless revert is not worth a query. */
  private isDeadEnd(machine: Machine, asked: Node, demand: Demand, model: Model): boolean {
    const path = new ConcretePath(model);
    const ahead = machine.clone(path);
    ahead.frame!.stack[ahead.frame!.stack.length - 2] = model.holds(asked) ? 1n : 0n;
    try {
      run(ahead, LOOK_AHEAD_STEPS);
      return (
        ahead.outcome !== undefined &&
        ahead.outcome.status !== 'success' &&
        !breachOf(demand, ahead, path)
      );
    } catch (error) {
      if (isLimit(error)) return error instanceof InfeasiblePath;
      throw error;
    }
  }

  /**
   * Whether the machine stands at a jump that has gone only one way, or at a cheatcode or its end,
   * and has tries left there.
   */
  private isWorthTrying({ frame, task, outcome }: Machine, { action }: FuzzMove): boolean {
    const ways = this.rig.coverage.waysIn(frame?.code ?? this.rig.start.world.accounts[0].code);
    const isJump =
      !task &&
      frame &&
      this.rig.suite.semantics.opcodes[frame.code.opcodes[frame.pc]]?.name === 'JUMPI';
    if (
      isJump
        ? ways[frame.pc] === 3
        : !outcome && (task?.kind !== 'call' || isNode(task.codeAddress))
    )
      return false;
    const tries = this.tries.get(ways) ?? new Map<string, number>();
    const site = `${frame?.pc} ${action.name}`;
    this.tries.set(ways, tries.set(site, (tries.get(site) ?? 0) + 1));
    return tries.get(site)! <= MAX_TRIES;
  }

  /**
   * Changing a value or two meets most goals. Z3 takes half a second to start, so a short campaign
   * keeps it for equations.
   */
  private solve(
    conditions: TracingPath['conditions'],
    goal: Bool,
    model: Model,
  ): Model | undefined {
    this.queries++;
    const stated = [...conditions].map(([term, value]) =>
      typeof value === 'bigint' ? eq(term, value) : value ? term : not(term),
    );
    const nearby = searchModel(model, [...stated, goal], ownRange, SEARCH_MOVES);
    const isEquation = hasOp(goal, 'eq');
    const isPromising =
      (isEquation || [...conditions].some(isNeedle)) && this.vainQueries < MAX_VAIN_QUERIES;
    if (
      nearby ||
      !(
        this.isThorough ||
        (isPromising && subterms([...slices.connected(stated, goal), goal]).length <= MAX_PROBLEM)
      )
    )
      return nearby;
    // Z3's own count of work ends a query, and the clock only the campaign, so that a seed gives
    // the same runs under any load.
    const logic = logicOf({ tables: TABLES, budget: this.rig.budget });
    let knowledge = Knowledge.empty(logic);
    for (const condition of stated)
      knowledge = knowledge.with(knowledge.simplifier.simplify(condition), model) ?? knowledge;
    const simplified = knowledge.simplifier.simplify(goal);
    let answer = knowledge.allows(simplified, 'quick');
    const isSmall = isEquation && subterms([simplified]).length <= MAX_HARD_GOAL;
    if (answer.kind === 'unknown' && isSmall && this.hardQueries++ < MAX_HARD_QUERIES)
      answer = knowledge.allows(simplified, 'full');
    if (answer.kind !== 'sat') this.vainQueries++;
    return answer.kind === 'sat' ? answer.model : undefined;
  }

  /**
   * Sequences like the given one, each of which goes some other way in its last move or in a check
   * after it.
   */
  alternativesTo(moves: readonly FuzzMove[], checks: readonly Check[]): (readonly FuzzMove[])[] {
    const {
      rig: { suite },
      demand,
    } = this;
    const found: (readonly FuzzMove[])[] = [];
    try {
      const { prefix, state, rest, draws } = this.essence(moves, checks);
      if (!this.isNew(rest)) return found;
      const choices = new Map(draws);
      const unknowns: Node[] = [];
      const symbolic = rest.map(
        ({ action, args }) =>
          (
            valueOf(tupleType(action.abi.inputs), args, (number, type) => {
              const unknown = variable(`#input${unknowns.length}`, rangeOf(type));
              unknowns.push(unknown);
              choices.set(unknown, number);
              return unknown;
            }) as Tuple
          ).items,
      );
      // Only the last sender is solved for: the earlier moves must still do what they did.
      const last = rest.at(-1)!;
      const sender = last.sender === undefined ? undefined : variable('#sender', ADDRESSES);
      if (sender) choices.set(sender, last.sender!);
      else if (unknowns.length === 0) return found;
      const movesIn = (model: Model): FuzzMove[] => {
        let at = 0;
        const next = (): bigint => model.int(unknowns[at++]);
        const solved = rest.map((move) => ({
          ...move,
          args: mapNumbers(tupleType(move.action.abi.inputs), move.args, next),
        }));
        const other = sender && model.int(sender);
        // Another sender may not have the ether.
        if (other !== last.sender) Object.assign(solved.at(-1)!, { sender: other, value: 0n });
        return [...prefix, ...solved];
      };

      const model = (this.model = new Model(choices));
      let current: (Check & { machine: Machine }) | undefined;
      const path: GuidedPath = new GuidedPath(model, (asked, other) => {
        if (!current || !this.isWorthTrying(current.machine, current.move)) return;
        if (
          !current.machine.outcome &&
          !current.machine.task &&
          this.isDeadEnd(current.machine, asked, current.demand, model)
        )
          return;
        const solution = this.solve(path.conditions, other, model);
        if (solution) found.push(movesIn(solution));
      });
      const follow = (from: Machine, check: Check, args?: Tuple['items']): Machine => {
        current = undefined;
        const move = check.move === last ? { ...last, sender } : check.move;
        const machine = starting(suite, from, move, path, {
          args,
          semantics: this.semantics,
        });
        current = { ...check, machine };
        runTracing(machine, path);
        breachOf(check.demand, machine, path);
        return machine;
      };
      const end = rest.reduce(
        (from, move, i) => follow(from, { move, demand }, symbolic[i]),
        state,
      );
      for (const check of checks) follow(end, check);
    } catch (error) {
      if (!isLimit(error)) throw error;
    }
    return found;
  }
}
