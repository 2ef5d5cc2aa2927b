// The side goals that one exploration has asked for.
import type { Assumption, SideGoal } from '../evm/index.ts';
import type { Budget } from '../logic/smt/index.ts';
import { all, type Bool, flag } from '../term/index.ts';
import { aside } from './aside.ts';

/**
 * The work that one side goal gets at most. It is attempted once, however many results ask for it.
 */
export const SIDE_GOAL_SECONDS = 30;

/**
 * A proof that reads a length seldom needs it to be short, so its first try does not wait long for
 * that.
 */
const BRIEF_SECONDS = 1.5;

const flagOf = ({ statement }: SideGoal): Bool => flag(`#${statement}`);

export class SideGoals {
  /** Those whose facts the paths have had to do without, each with what stopped its proof. */
  private readonly missed = new Map<SideGoal, string>();

  constructor(
    private readonly budget: Budget,
    private readonly isBrief: boolean,
    private readonly relyOn: (assumption: Assumption) => void,
  ) {}

  private obstacleTo(goal: SideGoal, effort: 'brief' | 'full'): string | undefined {
    const budget = this.budget.apart(effort === 'brief' ? BRIEF_SECONDS : SIDE_GOAL_SECONDS);
    const finding = aside(`could not show that ${goal.statement}`, () =>
      goal.attempt(budget, effort),
    );
    if ('obstacle' in finding) return finding.obstacle;
    finding.restsOn.forEach(this.relyOn);
    return undefined;
  }

  shows(goal: SideGoal): boolean {
    return this.obstacleTo(goal, 'full') === undefined;
  }

  /**
   * When a fact that follows from the goal holds: always if that is proved, and otherwise on a
   * condition that stays open.
   */
  guardOf(goal: SideGoal): Bool {
    const obstacle = this.obstacleTo(goal, this.isBrief ? 'brief' : 'full');
    if (obstacle === undefined) return true;
    this.missed.set(goal, obstacle);
    return flagOf(goal);
  }

  /** Whether a goal is missed that a full attempt might prove. */
  get wereHurried(): boolean {
    return this.isBrief && this.missed.size > 0;
  }

  /**
   * That the missed goals hold after all. A counterexample must allow it, since they may well be
   * true.
   */
  get missedGoalsHold(): Bool {
    return all([...this.missed.keys()].map(flagOf));
  }

  /** To follow the reason why a claim is not proved. */
  get explanation(): string {
    return [...this.missed]
      .map(([{ statement }, obstacle]) => `; kact could not show that ${statement}: ${obstacle}`)
      .join('');
  }
}
