// A behaviour's names at the head of a loop.
import type { Value } from '../../contract/values.ts';
import type { Extension, Machine } from '../../kernel/evm/index.ts';
import { limitedRounds } from '../../kernel/proof/index.ts';
import type { LoopInvariant } from '../../spec/behaviour.ts';
import { type Context, contractNamed } from '../../spec/context.ts';
import { Evaluator, Outlook, type StateView } from '../../spec/evaluate.ts';
import { RUNNING, START, type StateExpr } from '../../spec/expression.ts';
import type { Reference } from '../../spec/scope.ts';
import { WorldView } from '../cells.ts';
import { type LoopReader, readAtHead, sectionAt } from '../loop-sections.ts';
import type { LinkedBehaviour } from './linked.ts';
import type { PreState } from './pre-state.ts';

/** A machine at the head of a loop, which it has entered as `entry`. */
class LoopView extends WorldView {
  constructor(
    private readonly loop: LoopInvariant,
    private readonly pre: PreState,
    private readonly entry: Machine,
    private readonly now: Machine,
  ) {
    const contract = contractNamed(loop.contract, pre.context);
    const running = {
      ...pre.start.self,
      address: now.account.address,
      contract,
      index: now.frame!.account,
    };
    super(
      (name) => (name === RUNNING ? running : pre.partyNamed(name)),
      () => now.world,
      now.environment,
    );
  }

  override read(expression: StateExpr, evaluator: Evaluator): Value | Reference {
    return readAtHead(expression, evaluator, this.now) ?? super.read(expression, evaluator);
  }

  override at(state: string): StateView | undefined {
    const { loop, pre, entry } = this;
    return state === START ? pre.evaluator.outlook.state : new LoopView(loop, pre, entry, entry);
  }
}

export const loopReader =
  (before: PreState): LoopReader =>
  (loop, entry, now) => {
    const pre = before.again();
    return new Evaluator(
      pre.evaluator.scope,
      now.path,
      new Outlook(pre.context.functions, new LoopView(loop, pre, entry, now)),
    );
  };

/** The rules for when a loop's section has failed and it is unrolled instead. */
export const unrolledLoops = (behaviour: LinkedBehaviour, context: Context): Extension =>
  limitedRounds((code, head) => sectionAt(code, head, behaviour.loops, context) !== undefined);
