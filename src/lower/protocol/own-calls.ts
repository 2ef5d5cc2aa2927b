// A contract that sends itself any calldata could do so without end, so such a call is not run. It
// is covered by an induction over the depth of calls.
import { paid } from '../../../rewrite-rules/evm/row.ts';
import { answering } from '../../../rewrite-rules/evm/unknown-code.ts';
import {
  type Call,
  canPay,
  type Effect,
  type Extension,
  findAccount,
  type Frame,
  type Machine,
  unknownAnswer,
} from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import { bitField, type Bool, eq, isConstant } from '../../kernel/term/index.ts';
import { assumeStanding, insistOn, standingConditions } from './conditions.ts';
import { requireAllKept } from './destruction.ts';
import { assumeInvariants, requireAssumed } from './hypotheses.ts';
import { hasAssumptions, invariantsBehind, watchesReentry } from './plan.ts';
import {
  afterAnything,
  contractParties,
  type ContractParty,
  type Setting,
  type State,
  stateOf,
} from './state.ts';

/** The calldata of the own calls that have been run. */
const entered = new WeakSet<Call['data']>();

function framesOf({ frame }: Machine): Frame[] {
  const frames: Frame[] = [];
  for (let outer = frame; outer; outer = outer.parent) frames.push(outer);
  return frames;
}

/** The running contract that the call enters again, if any of its functions may be meant. */
export function reentered(call: Call, start: State, machine: Machine): ContractParty | undefined {
  const { world, path, frame } = machine;
  if (!frame || isConstant(path.simplify(bitField(call.data.load(0n, path), 224, 32))))
    return undefined;
  // In a search, unknown code calls back without a frame of its own.
  if (call.caller !== frame.message.address && call.caller !== frame.message.caller)
    return undefined;
  const index = findAccount(world, call.codeAddress, path);
  const isRunning = framesOf(machine).some(({ account }) => account === index);
  if (!isRunning || world.accounts[index].code.isEmpty) return undefined;
  return findAccount(world, call.address, path) === index
    ? contractParties(start).find((party) => party.index === index)
    : undefined;
}

/** Whether a run has kept all that its invariants assume, which can then be taken of unknown code. */
export const keepsConditions = ({ assumed, ownCalls }: Setting): boolean =>
  assumed.length > 0 && assumed.length === ownCalls?.assumed.length;

/** What an own call needs at its start and gives at its end. It began in `old`. */
export function requireAroundOwnCall(
  occasion: string,
  state: State,
  old: State,
  setting: Setting,
  path: ClaimPath,
): void {
  if (keepsConditions(setting))
    insistOn(standingConditions(state, setting, path), occasion, setting, path);
  requireAssumed(occasion, state, old, setting, path);
}

export function assumeAroundOwnCall(
  state: State,
  old: State | undefined,
  setting: Setting,
  path: ClaimPath,
): void {
  if (keepsConditions(setting)) assumeStanding(state, setting, path);
  assumeInvariants('during calls', state, setting, path, old);
}

function byInduction(setting: Setting, start: State): Extension {
  const { ownCalls, assumed, plan } = setting;
  const when = (call: Call, machine: Machine): Bool => {
    const callee = reentered(call, start, machine);
    // To an invariant that does not know the callee, a summary may speak of the call.
    const mayBeSummarised =
      setting.summaries.length > 0 && callee?.index !== machine.frame?.account;
    if (!callee || mayBeSummarised) return false;
    return !call.paysValue || canPay(machine.world, call.caller, call.value, machine.path);
  };
  const effect = (call: Call, machine: Machine): Effect => {
    const [label, path] = [String(machine.openValues), machine.path as ClaimPath];
    const { succeeds, output } = unknownAnswer(label);
    const callee = reentered(call, start, machine)!;
    const sender = contractParties(start).find(({ address }) =>
      path.decide(eq(call.caller, address)),
    );
    const isStatic = path.decide(call.isStatic);
    ownCalls!.note({
      account: callee.name,
      contract: callee.contract,
      sender: sender?.name,
      hasValue: path.simplify(call.value) !== 0n,
      assumed: isStatic ? [] : assumed,
    });
    if (isStatic) return { next: { kind: 'unknownCall', call } };
    if (!path.decide(succeeds)) return answering(call, false, output, machine.world, machine);
    const before = { ...stateOf(start, machine), world: paid(call, machine) };
    requireAroundOwnCall(
      `where ${callee.contract.name} calls itself`,
      before,
      before,
      setting,
      path,
    );
    const after = afterAnything(before, label, setting);
    assumeAroundOwnCall(after, before, setting, path);
    if (plan.kind === 'rule') requireAllKept(after, setting, path);
    return answering(call, true, output, after.world, machine);
  };
  return { call: [{ name: 'call.own-by-induction', when, effect }] };
}

/** Runs one such call, and stops at a second within it. */
function unrolledOnce(start: State): Extension {
  const isWithinOne = ({ message }: Frame): boolean =>
    message.kind === 'call' && entered.has(message.data);
  const when = (call: Call, machine: Machine): false => {
    if (!reentered(call, start, machine)) return false;
    if (framesOf(machine).some(isWithinOne))
      (machine.path as ClaimPath).stopAtBound('a call of the contract to itself made another');
    entered.add(call.data);
    return false;
  };
  return { call: [{ name: 'call.own', when, effect: () => ({}) }] };
}

/** The rules for the calls that a contract makes to itself, with calldata that is not known. */
export function ownCallRules(setting: Setting, start: State, path: ClaimPath): Extension {
  if (path.isReplay) return {};
  const isConditional = setting.assumed.flatMap(invariantsBehind).some(hasAssumptions);
  const isCovered =
    setting.purpose === 'proving' &&
    setting.ownCalls !== undefined &&
    // The check on re-entry would not see what a skipped call does.
    !watchesReentry(setting.plan) &&
    (keepsConditions(setting) || !isConditional);
  return isCovered ? byInduction(setting, start) : unrolledOnce(start);
}
