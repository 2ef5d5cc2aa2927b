// Evaluates every line once, with calls that do nothing, so that a fault in any of them is found
// before proving begins.
import { InputError } from '../../base/input-error.ts';
import { Bytes, type Call, Machine, unknownSource } from '../../kernel/evm/index.ts';
import type { Context } from '../../spec/context.ts';
import { SELF } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { type Statement, statementsIn } from '../../spec/protocol.ts';
import { checkLoop } from '../loop-sections.ts';
import { anyRequest, entriesOf } from './calls.ts';
import { assumeOfCall, assumeStanding } from './conditions.ts';
import { creationOf } from './deployment.ts';
import { checkHook } from './ghost-updates.ts';
import { requireLines } from './hypotheses.ts';
import { loopReader } from './loops.ts';
import type { InvariantPlan, Plan, RulePlan, Surroundings } from './plan.ts';
import { ruleClaim } from './rule-claim.ts';
import { viewSemantics } from './semantics.ts';
import {
  anyState,
  contractParties,
  type ContractParty,
  newScene,
  partyNamed,
  semanticsFor,
  type Setting,
  type State,
} from './state.ts';
import { checkSummary } from './summaries.ts';

function checkInvariant(plan: InvariantPlan, setting: Setting): void {
  const path = new PlainPath();
  const state = anyState(setting, path);
  const self = partyNamed(state, SELF) as ContractParty;
  requireLines(plan.holds, '', state, setting, path);
  requireLines(plan.duringCalls ?? [], '', state, setting, path, state);
  assumeStanding(state, setting, path);
  const requests = [
    creationOf(self, newScene(setting, path), setting, path),
    ...entriesOf(self).map((entry) => anyRequest(entry, 'the call', setting, path)),
  ];
  for (const request of requests) assumeOfCall(request, state, setting, path);
}

function checkRule(plan: RulePlan, setting: Setting): void {
  const path = new PlainPath();
  const claims = (step: Statement): boolean =>
    step.kind === 'assert' ||
    step.kind === 'cover' ||
    (step.kind === 'call' && (step.mode === 'must' || step.mode === 'reverts'));
  if (!statementsIn(plan.statements).some(claims)) {
    throw new InputError(
      'this property claims nothing: it has no `assert`, `must` or `reverts` step',
      plan.span,
    );
  }
  for (
    let stage = ruleClaim({ ...setting, plan }).start(path);
    stage;
    stage = stage.after(stage.machine, path)
  ) {
    const output = Bytes.window(unknownSource('output'), 0n, 1n << 300n);
    stage.machine.outcome = {
      kind: 'return',
      message: stage.machine.task as Call,
      status: 'success',
      output,
      gasUsed: 0n,
    };
  }
}

function checkLoops(setting: Setting, state: State, path: PlainPath): void {
  const { address } = partyNamed(state, SELF)!;
  const message: Call = {
    kind: 'call',
    caller: 0n,
    address,
    codeAddress: address,
    value: 0n,
    paysValue: false,
    isStatic: false,
    gas: 'ample',
    stipend: 0n,
    depth: 0n,
    data: Bytes.window(unknownSource('calldata'), 0n, 1n << 32n),
    returnArea: [0n, 0n],
  };
  const machine = new Machine(semanticsFor(setting), state.environment, state.world, message, path);
  for (const loop of setting.plan.loops ?? []) checkLoop(loop, loopReader(setting, state), machine);
}

export function checkPlan(whole: Plan, surroundings: Surroundings, context: Context): void {
  // Each line must have a meaning whichever contract of a list an account holds.
  for (
    let choice = 0;
    choice < Math.max(1, ...whole.accounts.map(({ contracts }) => contracts.length));
    choice++
  ) {
    const accounts = whole.accounts.map(({ name, contracts }) => ({
      name,
      contracts: contracts.slice(Math.min(choice, contracts.length - 1)).slice(0, 1),
    }));
    const plan = { ...whole, accounts };
    const setting: Setting = {
      ...surroundings,
      context,
      viewSemantics,
      plan,
      assumed: [],
      purpose: 'checking',
    };
    const path = new PlainPath();
    const state = anyState(setting, path);
    for (const party of contractParties(state)) {
      for (const hook of setting.hooks)
        if (hook.contract === party.contract) checkHook(hook, party, state, setting, path);
      for (const summary of setting.summaries)
        if (summary.contract === party.contract) checkSummary(summary, party, state, setting, path);
    }
    checkLoops(setting, state, path);
    if (plan.kind === 'invariant') checkInvariant(plan, setting);
    else checkRule(plan, setting);
  }
}
