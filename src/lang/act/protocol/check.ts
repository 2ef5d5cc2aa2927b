// Evaluates every line once, with calls that do nothing, so that a fault in any of them is found
// before proving begins.
import { InputError } from '../../../base/input-error.ts';
import { Bytes, type Call, unknownSource } from '../../../kernel/evm/index.ts';
import { PlainPath } from '../plain-path.ts';
import { SELF } from '../scene.ts';
import type { Invariant, Property } from '../syntax.ts';
import { anyRequest, entriesOf } from './calls.ts';
import { assumeOfCall, assumeStanding } from './conditions.ts';
import { creationOf } from './deployment.ts';
import { checkGhost } from './ghost-updates.ts';
import { requireLines } from './hypotheses.ts';
import type { Plan, Protocol } from './plan.ts';
import { propertyClaim } from './property-claim.ts';
import {
  anyState,
  type ContractParty,
  contractParties,
  newScene,
  partyNamed,
  type Setting,
} from './state.ts';
import { checkSummary } from './summaries.ts';

function checkInvariant(plan: Plan<Invariant>, setting: Setting): void {
  const path = new PlainPath();
  const state = anyState(setting, path);
  const self = partyNamed(state, SELF) as ContractParty;
  requireLines(plan.spec.holds, '', state, setting, path);
  requireLines(plan.spec.duringCalls ?? [], '', state, setting, path, state);
  assumeStanding(state, setting, path);
  const requests = [
    creationOf(self, newScene(setting, path), setting, path),
    ...entriesOf(self).map((entry) => anyRequest(entry, 'the call', setting, path)),
  ];
  for (const request of requests) assumeOfCall(request, state, setting, path);
}

function checkProperty(plan: Plan<Property>, setting: Setting): void {
  const path = new PlainPath();
  if (
    !plan.spec.steps.some(
      (step) =>
        step.kind === 'assert' ||
        (step.kind === 'call' && (step.mode === 'must' || step.mode === 'reverts')),
    )
  ) {
    throw new InputError(
      'this property claims nothing: it has no `assert`, `must` or `reverts` step',
      plan.spec.span,
    );
  }
  for (
    let stage = propertyClaim({ ...setting, plan }).start(path);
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

export function checkPlan(whole: Plan, protocol: Protocol): void {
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
      ...protocol.surroundingsOf(whole),
      context: protocol.context,
      plan,
      assumed: [],
      purpose: 'checking',
    };
    const path = new PlainPath();
    const state = anyState(setting, path);
    for (const party of contractParties(state)) {
      for (const ghost of setting.ghosts)
        if (ghost.contract === party.contract) checkGhost(ghost, party, state, setting, path);
      for (const summary of setting.summaries)
        if (summary.contract === party.contract) checkSummary(summary, party, state, setting, path);
    }
    if (plan.spec.kind === 'invariant') checkInvariant(plan as Plan<Invariant>, setting);
    else checkProperty(plan as Plan<Property>, setting);
  }
}
