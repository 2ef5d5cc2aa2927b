// Follows moves with unknown arguments along the way that they went, and solves for the ways that no run has gone.
import { ConcretePath, InfeasiblePath, type Machine, type Path, run, type Semantics, Stuck } from '../../evm/index.ts';
import { Knowledge, logicOf } from '../../prove/index.ts';
import { tupleType } from '../../solidity/abi-encoding.ts';
import { rangeOf, type Tuple } from '../../solidity/values.ts';
import {
  type Bool, eq, type Int, isNode, LimitError, Model, type Node, not, type Range, type SameSort, type Term, variable,
} from '../../term/index.ts';
import { type RowEffect, withEffects } from './coverage.ts';
import { Footprint } from './footprint.ts';
import { breachOf, type Check, type Demand, type Move, starting } from './moves.ts';
import type { Rig } from './rig.ts';
import { mapNumbers, valueOf } from './samples.ts';

/** How many earlier moves have unknown arguments too: the last ones that changed what the final move reads. */
const MAX_WRITERS = 3;
const MAX_STEPS = 200_000;
const MAX_DECISIONS = 300;
/** For each place in the code and action. */
const MAX_TRIES = 3;
const LOOK_AHEAD_STEPS = 2000;
const SECONDS_PER_PROBE = 5;

const isLimit = (error: unknown): boolean => [InfeasiblePath, Stuck, LimitError, RangeError].some((kind) => error instanceof kind);

/** A symbolic path that never splits: it takes the case that holds in a model. */
class GuidedPath implements Path {
  private decisions = 0;

  constructor(
    private knowledge: Knowledge,
    private readonly model: Model,
    /** Hears of each case that is not taken, and what is known up to it. */
    private readonly passesBy: (asked: Node, other: Bool, knowledge: Knowledge) => void,
  ) {}

  simplify<T extends Term>(term: T): SameSort<T> {
    return this.knowledge.simplifier.simplify(term);
  }

  range(term: Int): Range {
    return this.knowledge.simplifier.range(this.simplify(term));
  }

  holds(condition: Bool): boolean {
    return this.simplify(condition) === true;
  }

  decide(asked: Bool): boolean {
    const condition = this.simplify(asked);
    if (!isNode(condition)) return condition;
    if (this.decisions++ > MAX_DECISIONS) throw new LimitError('too many cases');
    const truth = this.model.holds(condition);
    this.passesBy(asked as Node, truth ? not(condition) : condition, this.knowledge);
    this.learn(truth ? condition : not(condition));
    return truth;
  }

  constantOf(term: Int): bigint {
    const value = this.model.int(term);
    this.learn(eq(term, value));
    return value;
  }

  unwrapped(term: Int): Int {
    return this.simplify(term);
  }

  assume(condition: Bool): void {
    if (this.model.holds(condition)) this.learn(condition);
    else if (!this.decide(condition)) throw new InfeasiblePath();
  }

  learn(consequence: Bool): void {
    this.knowledge = this.knowledge.with(this.simplify(consequence), this.model) ?? this.knowledge;
  }

  relyOn(): void {}
}

/** Slots and hashes take the values that they had, since keys that may coincide make hard queries and chance finds those cases. */
function withPlainKeys(base: Semantics, model: () => Model): Semantics {
  const withKey = (effect: RowEffect): RowEffect => (operands, machine) => effect(operands.with(0, model().int(operands[0])), machine);
  const hashing = (effect: RowEffect): RowEffect => (operands, machine) => ({ gives: model().int(effect(operands, machine).gives!) });
  return withEffects(base, { SLOAD: withKey, SSTORE: withKey, TLOAD: withKey, TSTORE: withKey, KECCAK256: hashing });
}

export class BranchSolver {
  queries = 0;
  private model = new Model();
  private readonly semantics: Semantics;
  private readonly tries = new Map<Uint8Array, Map<string, number>>();

  constructor(
    private readonly rig: Rig,
    private readonly demand: Demand,
  ) {
    this.semantics = withPlainKeys(rig.suite.semantics, () => this.model);
  }

  /** The moves up to the first that matters to the last move or the checks, the state there, and then only those that matter. */
  private essence(moves: readonly Move[], checks: readonly Check[]): { prefix: readonly Move[]; state: Machine; rest: Move[]; draws: Map<Node, bigint> } {
    const { rig } = this;
    const path = rig.newPath();
    const states = [rig.start];
    for (const move of moves.slice(0, -1)) states.push(rig.play(states.at(-1)!, move, path) ?? states.at(-1)!);
    const footprint = new Footprint(states.at(-1)!);
    for (const move of [moves.at(-1)!, ...checks.map((check) => check.move)]) rig.play(states.at(-1)!, move, path, footprint);
    const writers: number[] = [];
    for (let i = moves.length - 2; i >= 0 && writers.length < MAX_WRITERS; i--) if (footprint.differs(states[i].world, states[i + 1].world, path)) writers.unshift(i);
    const first = writers[0] ?? moves.length - 1;
    return { prefix: moves.slice(0, first), state: states[first], rest: [...writers, moves.length - 1].map((i) => moves[i]), draws: path.draws };
  }

  /** A way that only leads to a harmless revert is not worth a query. */
  private isDeadEnd(machine: Machine, asked: Node, demand: Demand, model: Model): boolean {
    const path = new ConcretePath(model);
    const ahead = machine.clone(path);
    ahead.frame!.stack[ahead.frame!.stack.length - 2] = model.holds(asked) ? 1n : 0n;
    try {
      run(ahead, LOOK_AHEAD_STEPS);
      return ahead.outcome !== undefined && ahead.outcome.status !== 'success' && !breachOf(demand, ahead, path);
    } catch (error) {
      if (isLimit(error)) return error instanceof InfeasiblePath;
      throw error;
    }
  }

  /** Whether the machine stands at a jump that has gone only one way, or at a cheatcode or its end, and has tries left there. */
  private isWorthTrying({ frame, task, outcome }: Machine, { action }: Move): boolean {
    const ways = this.rig.coverage.waysIn(frame?.code ?? this.rig.start.world.accounts[0].code);
    const isJump = !task && frame && this.rig.suite.semantics.opcodes[frame.code.opcodes[frame.pc]]?.name === 'JUMPI';
    if (isJump ? ways[frame.pc] === 3 : !outcome && (task?.kind !== 'call' || isNode(task.codeAddress))) return false;
    const tries = this.tries.get(ways) ?? new Map<string, number>();
    const site = `${frame?.pc} ${action.name}`;
    this.tries.set(ways, tries.set(site, (tries.get(site) ?? 0) + 1));
    return tries.get(site)! <= MAX_TRIES;
  }

  /** Sequences like the given one, each of which goes some other way in its last move or in a check after it. */
  alternativesTo(moves: readonly Move[], checks: readonly Check[]): (readonly Move[])[] {
    const { rig: { suite, deadline }, demand } = this;
    const found: (readonly Move[])[] = [];
    try {
      const { prefix, state, rest, draws } = this.essence(moves, checks);
      const choices = new Map(draws);
      const unknowns: Node[] = [];
      const symbolic = rest.map(({ action, args }) => (valueOf(tupleType(action.abi.inputs), args, (number, type) => {
        const unknown = variable(`#input${unknowns.length}`, rangeOf(type));
        unknowns.push(unknown);
        choices.set(unknown, number);
        return unknown;
      }) as Tuple).items);
      if (unknowns.length === 0) return found;
      const movesIn = (model: Model): Move[] => {
        let at = 0;
        return [...prefix, ...rest.map((move) => ({ ...move, args: mapNumbers(tupleType(move.action.abi.inputs), move.args, () => model.int(unknowns[at++])) }))];
      };

      const model = (this.model = new Model(choices));
      let current: (Check & { machine: Machine }) | undefined;
      const logic = logicOf({ timeout: Math.min(SECONDS_PER_PROBE, (deadline - performance.now()) / 1000) });
      const path = new GuidedPath(Knowledge.empty(logic), model, (asked, other, knowledge) => {
        if (!current || !this.isWorthTrying(current.machine, current.move)) return;
        if (!current.machine.outcome && !current.machine.task && this.isDeadEnd(current.machine, asked, current.demand, model)) return;
        this.queries++;
        const answer = knowledge.allows(other, 'quick');
        if (answer.kind === 'sat') found.push(movesIn(answer.model));
      });
      const follow = (from: Machine, check: Check, args?: Tuple['items']): Machine => {
        current = undefined;
        const machine = starting(suite, from, check.move, path, { args, gas: 'ample', semantics: this.semantics });
        current = { ...check, machine };
        run(machine, MAX_STEPS);
        if (!machine.outcome) throw new LimitError('too many steps');
        breachOf(check.demand, machine, path);
        return machine;
      };
      const end = rest.reduce((from, move, i) => follow(from, { move, demand }, symbolic[i]), state);
      for (const check of checks) follow(end, check);
    } catch (error) {
      if (!isLimit(error)) throw error;
    }
    return found;
  }
}
