// What invariants and properties tell the proof of a loop.
import { type Extension, type Machine, mayRun, SENDS_MESSAGES } from '../../kernel/evm/index.ts';
import {
  LoopGuesses,
  type LoopLogic,
  type LoopSetting,
  type SymbolicPath,
} from '../../kernel/proof/index.ts';
import { isTerm, type Value } from '../../contract/values.ts';
import { and, type Term } from '../../kernel/term/index.ts';
import type { Evaluator, StateView } from '../../spec/evaluate.ts';
import { type Expr, partsIn, SELF, type StateExpr } from '../../spec/expression.ts';
import { linesOf } from '../../spec/protocol.ts';
import { isDefined, type Reference } from '../../spec/scope.ts';
import { type LoopReader, loopSections, readAtHead } from '../loop-sections.ts';
import { withAllGhostsUnknown } from './ghost-values.ts';
import { demand, followsEasily } from './goals.ts';
import { everywhere, instancesIn, linesAt } from './hypotheses.ts';
import { settled } from './logic.ts';
import { evaluatorIn, ProtocolView, type Standpoint, variablesOf, withOld } from './scopes.ts';
import { contractParties, partyNamed, type Setting, type State, stateOf } from './state.ts';

const COMPARISONS = new Set(['==', '=/=', '<', '<=', '>', '>=']);

/** What the lines compare, outside of sums and quantifiers. */
const comparedIn = (lines: readonly Expr[]): Expr[] =>
  partsIn(lines, ({ kind }) => kind !== 'quantifier')
    .flatMap((part) =>
      part.kind === 'operator' && COMPARISONS.has(part.operator) ? part.args : [],
    )
    .filter(({ kind }) => kind !== 'literal' && kind !== 'variable');

/**
 * The invariant under proof and those that it uses, which a round may well keep. Where it does
 * not, the numbers that the invariant compares may still change in a way that can be summed up.
 */
function observed(start: State, setting: Setting, machine: Machine): Term[] {
  const [{ plan }, { path }, state] = [setting, machine, stateOf(start, machine)];
  // A round that calls out needs what holds during calls, and keeps the relations to the start.
  const duringCalls = instancesIn(state, setting)
    .filter((instance) => plan.kind === 'rule' || instance.plan.duringCalls)
    .filter(({ self }) => mayRun(self.contract!.runtime.bytes, SENDS_MESSAGES))
    .flatMap(({ plan: used, self }) => {
      const standpoint = {
        setting,
        path,
        self,
        earlier: withOld(start),
        locals: variablesOf(used, plan),
      };
      return linesAt('during calls', used, true).map((line) =>
        settled(everywhere(line, state, used, standpoint), path),
      );
    });
  if (plan.kind !== 'invariant') return duringCalls;
  const self = partyNamed(state, SELF)!;
  const evaluator = evaluatorIn(state, { setting, path, self, locals: variablesOf(plan) });
  const lines = plan.holds.map((line) => {
    const { value, checks } = evaluator.isolated((own) => own.bool(line));
    return and(isDefined(checks), value);
  });
  const hypotheses = instancesIn(state, setting).flatMap((instance) =>
    instance.plan.holds.map((line) =>
      everywhere(line, state, instance.plan, {
        setting,
        path,
        self: instance.self,
        locals: variablesOf(instance.plan, plan),
      }),
    ),
  );
  const numbers = comparedIn(plan.holds).map((part) => {
    const { value } = evaluator.isolated((own) => own.value(part));
    return isTerm(value) ? value : 0n;
  });
  return [...lines, ...hypotheses, ...numbers]
    .map((term) => settled(term, path))
    .concat(duringCalls);
}

const loopLogic = (setting: Setting): LoopLogic => ({
  settled,
  follows: (goal, path) => followsEasily(goal, path as SymbolicPath),
  require: (obligation, path) => demand(obligation, { ...setting, withoutLawsOfSums: false }, path),
});

/** A machine at the head of a loop, which it has entered as `entry` in a call from `start`. */
class LoopView extends ProtocolView {
  constructor(
    private readonly start: State,
    private readonly own: Standpoint,
    private readonly entry: Machine,
    private readonly now: Machine,
  ) {
    super(stateOf(start, now), own);
  }

  override read(expression: StateExpr, evaluator: Evaluator): Value | Reference {
    return readAtHead(expression, evaluator, this.now) ?? super.read(expression, evaluator);
  }

  override at(): StateView {
    return new LoopView(this.start, this.own, this.entry, this.entry);
  }
}

export const loopReader =
  (setting: Setting, start: State): LoopReader =>
  (_, entry, now) => {
    const standpoint = {
      setting,
      path: now.path,
      self: partyNamed(start, SELF)!,
      locals: variablesOf(setting.plan),
    };
    return evaluatorIn(start, standpoint, new LoopView(start, standpoint, entry, now));
  };

export function loopSetting(setting: Setting, start: State, mustEnd: boolean): LoopSetting {
  const { parties, world } = start;
  const plans = [setting.plan, ...setting.assumed];
  // While a contract is being deployed its storage can be read, but it has no views yet.
  const canObserve =
    [SELF, ...setting.plan.accounts.map(({ name }) => name)].every((name) =>
      parties.some((party) => party.name === name),
    ) &&
    (contractParties(start).every(({ index }) => !world.accounts[index].code.isEmpty) ||
      partsIn(plans.flatMap(linesOf)).every(({ kind }) => kind !== 'view'));
  return {
    mustEnd: () => mustEnd,
    observe: (machine) => (canObserve ? observed(start, setting, machine) : []),
    forgetGhosts: withAllGhostsUnknown,
    logic: loopLogic(setting),
  };
}

/** For the claims of one goal, outside their scripts. */
export const newLoopGuesses = (): LoopGuesses => new LoopGuesses(withAllGhostsUnknown);

/** How a call that begins in the state gets past its loops: by their sections, or by inference. */
export function loopsOfCall(
  setting: Setting,
  start: State,
  mustEnd: boolean,
): { loops?: LoopSetting; sections: Extension[] } {
  const { loopGuesses, plan, context } = setting;
  if (!loopGuesses) return { sections: [] };
  const loops = loopSetting(setting, start, mustEnd);
  const sections = plan.loops?.length
    ? [loopSections(plan.loops, loopReader(setting, start), loops, loopGuesses, context)]
    : [];
  return { loops, sections };
}
