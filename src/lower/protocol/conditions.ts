// The lines under `assuming`. An invariant says nothing once one of them has failed, or one of an
// invariant that it uses.
import { spelled } from '../../base/span.ts';
import type { AbiFunction } from '../../contract/contract.ts';
import type { Value } from '../../contract/values.ts';
import {
  asked,
  type Assumption,
  type Bytes,
  type Call,
  type Extension,
  findAccount,
  type Machine,
  type Path,
  STATED,
  Stuck,
} from '../../kernel/evm/index.ts';
import { and, type Bool, eq, type Int } from '../../kernel/term/index.ts';
import { type Expr, mentionsOf } from '../../spec/expression.ts';
import { type Signature, signatureOfEntry } from '../../spec/protocol.ts';
import { type Defined, isDefined, Scope } from '../../spec/scope.ts';
import { decodeCall, hasSelector } from './functions.ts';
import { defined } from './goals.ts';
import { type Instance, instancesIn, knowsAccount } from './hypotheses.ts';
import { grant, isReplay, settled } from './logic.ts';
import {
  closureOf,
  hasAssumptions,
  type InvariantPlan,
  invariantsBehind,
  type Plan,
} from './plan.ts';
import { evaluatorIn, variablesOf } from './scopes.ts';
import {
  contractParties,
  type ContractParty,
  partyNamed,
  type Setting,
  type State,
  stateOf,
} from './state.ts';

/**
 * A line as it reads in one state, or of one call. They are read one by one, since each may give
 * the next its meaning.
 */
export interface Condition extends Defined<Bool> {
  readonly plan: InvariantPlan;
  readonly line: Expr;
}

/** What conditions can say of a call. Without `args` its function is not known. */
export interface CallFacts {
  readonly party: ContractParty;
  readonly abi?: AbiFunction;
  readonly isCreation?: boolean;
  readonly sender: Int;
  readonly value: Int;
  readonly args?: () => readonly Value[];
}

const conditioned = (state: State, setting: Setting): Instance[] =>
  instancesIn(state, {
    ...setting,
    assumed: invariantsBehind(setting.plan).filter(hasAssumptions),
  });

function* read(
  lines: readonly Expr[],
  { plan, self }: Instance,
  locals: Scope,
  state: State,
  setting: Setting,
  path: Path,
): Generator<Condition> {
  for (const line of lines) {
    // Nothing is assumed of an account that the constructor has yet to create.
    if (plan.accounts.some(({ name }) => !partyNamed(state, name) && mentionsOf(line).has(name)))
      continue;
    yield {
      plan,
      line,
      ...evaluatorIn(state, { setting, path, self, locals }).isolated((own) => own.bool(line)),
    };
  }
}

/** The lines that speak of a state. */
export function* standingConditions(
  state: State,
  setting: Setting,
  path: Path,
): Generator<Condition> {
  for (const instance of conditioned(state, setting))
    yield* read(
      instance.plan.assumptions,
      instance,
      variablesOf(instance.plan),
      state,
      setting,
      path,
    );
}

function isAmong(
  entries: readonly Signature[],
  { abi, isCreation, args }: CallFacts,
  path: Path,
): boolean {
  if (!args) return false;
  if (isCreation) return entries.includes('constructor');
  if (entries.includes('receive') && !abi) return path.decide(eq((args()[0] as Bytes).length, 0n));
  return entries.includes(signatureOfEntry(abi));
}

/**
 * The lines that speak of a call. Where its function is not known, those on any function count as
 * false.
 */
export function* callConditions(
  message: CallFacts,
  state: State,
  setting: Setting,
  path: Path,
): Generator<Condition> {
  for (const instance of conditioned(state, setting).filter(
    ({ self }) => self.index === message.party.index,
  )) {
    const { plan } = instance;
    const sent = variablesOf(plan)
      .bind('CALLER_ID', message.sender)
      .bind('VCallValue', message.value);
    for (const { entries, parameters, lines } of plan.callAssumptions) {
      if (entries && !message.args && !entries.includes('constructor'))
        yield { plan, line: lines[0], value: false, checks: [] };
      if (entries && !isAmong(entries, message, path)) continue;
      const inputs = message.isCreation
        ? message.party.contract.abi.constructorInputs
        : message.abi?.inputs;
      const named = parameters.map((name, i) => ({ name, type: inputs?.[i]?.type }));
      const locals = new Scope(sent).bindAll(named, entries ? message.args!() : []);
      yield* read(lines, instance, locals, state, setting, path);
    }
  }
}

function assumeAll(conditions: Iterable<Condition>, setting: Setting, path: Path): void {
  for (const condition of conditions) grant(defined(condition, setting, path), path, STATED);
}

export const assumeStanding = (state: State, setting: Setting, path: Path): void =>
  assumeAll(standingConditions(state, setting, path), setting, path);

export const assumeOfCall = (
  request: CallFacts,
  state: State,
  setting: Setting,
  path: Path,
): void => assumeAll(callConditions(request, state, setting, path), setting, path);

/**
 * Splits the path, and gives the conditions that fail on it and that an assumed invariant rests on.
 */
function failing(conditions: Iterable<Condition>, { assumed }: Setting, path: Path): Condition[] {
  const matters = ({ plan }: Condition): boolean =>
    assumed.some((used) => closureOf(used).includes(plan));
  return [...conditions].filter(
    (condition) =>
      matters(condition) &&
      !path.decide(settled(and(isDefined(condition.checks), condition.value), path)),
  );
}

/** The invariants that may still be assumed. */
export function stillAssumed(
  conditions: Iterable<Condition>,
  setting: Setting,
  path: Path,
): readonly InvariantPlan[] {
  const failed = failing(conditions, setting, path);
  return setting.assumed.filter(
    (used) => !failed.some(({ plan }) => closureOf(used).includes(plan)),
  );
}

/** For the middle of a call, where it is too late to do without the invariant. */
export function insistOn(
  conditions: Iterable<Condition>,
  occasion: string,
  setting: Setting,
  path: Path,
): void {
  const [failed] = failing(conditions, setting, path);
  if (failed)
    throw new Stuck(
      `${failed.plan.name} assumes ${spelled(failed.line)}, which may fail ${occasion}`,
    );
}

/**
 * A rule that never applies, and shows `see` the conditions of each inner call that `concerns` it.
 */
function watchingConditions(
  setting: Setting,
  start: State,
  concerns: (call: Call, callee: ContractParty, machine: Machine) => boolean,
  see: (conditions: Condition[], machine: Machine) => void,
): Extension {
  const speaksOfCalls = (plan: InvariantPlan): boolean =>
    plan.callAssumptions.some(({ entries }) => !entries?.includes('constructor'));
  const callees = contractParties(start).filter(({ index }) =>
    conditioned(start, setting).some(
      ({ self, plan }) => self.index === index && speaksOfCalls(plan),
    ),
  );
  const when = (call: Call, machine: Machine): Bool => {
    const { address, codeAddress, caller: sender, value, data } = call;
    const { frame, path } = machine;
    if (!frame || address !== codeAddress) return false;
    const party = callees.find(
      (callee) => concerns(call, callee, machine) && path.decide(eq(address, callee.address)),
    );
    if (!party) return false;
    const abi = party.contract.abi.functions.find(({ selector }) =>
      path.decide(hasSelector(data, selector, path)),
    );
    const args = (): readonly Value[] => (abi ? decodeCall(abi.inputs, data, path) : [data]);
    see(
      [
        ...callConditions(
          { party, abi, sender, value, args },
          stateOf(start, machine),
          setting,
          path,
        ),
      ],
      machine,
    );
    return false;
  };
  return callees.length > 0
    ? { call: [{ name: 'call.within-conditions', when, effect: () => ({}) }] }
    : {};
}

/**
 * Whether unknown code makes the call: in a search without a frame of its own, and in a replay as
 * code that no compiler made.
 */
const isCallBack = ({ caller }: Call, { frame, path }: Machine, { context }: Setting): boolean =>
  isReplay(path) ? !context.sources.originOf(frame!.code) : caller !== frame!.message.address;

/**
 * What an invariant assumes of its callers is not up to the user where the caller is under proof
 * too.
 */
export function checkingCallers(setting: Setting, start: State): Extension {
  return watchingConditions(
    setting,
    start,
    (call, callee, machine) =>
      callee.index !== machine.frame!.account && !isCallBack(call, machine, setting),
    (conditions, { frame, path }) => {
      // An invariant that declares the caller was proved with its code.
      const declaresCaller = ({ plan }: Condition): boolean =>
        plan.accounts.some(({ name }) => partyNamed(start, name)?.index === frame!.account);
      const caller = contractParties(start).find(({ index }) => index === frame!.account);
      const occasion = `where ${caller?.contract.name ?? 'a new account'} calls it`;
      insistOn(
        conditions.filter((condition) => !declaresCaller(condition)),
        occasion,
        setting,
        path,
      );
    },
  );
}

/**
 * An invariant assumes its conditions wherever it calls code that it does not know, so a property
 * that knows it checks them there.
 */
export function checkingAtKnownCallees(setting: Setting, start: State): Extension {
  const when = ({ address, codeAddress, isStatic }: Call, machine: Machine): Bool => {
    const { frame, world, path } = machine;
    if (!frame || address !== codeAddress || isStatic === true) return false;
    const callee = findAccount(world, address, path);
    if (callee < 0 || world.accounts[callee].code.isEmpty) return false;
    const isUnknownTo = ({ plan }: Condition): boolean =>
      conditioned(start, setting).some(
        (instance) => instance.plan === plan && !knowsAccount(instance, callee, start),
      );
    const conditions = [...standingConditions(stateOf(start, machine), setting, path)].filter(
      isUnknownTo,
    );
    insistOn(conditions, 'where code that it does not know is called', setting, path);
    return false;
  };
  const matters =
    setting.plan.kind === 'rule' &&
    conditioned(start, setting).some(({ plan }) => plan.assumptions.length > 0);
  return matters
    ? { call: [{ name: 'call.known-within-conditions', when, effect: () => ({}) }] }
    : {};
}

/** The unknown code of a counterexample keeps to the conditions, as all calls from outside do. */
export function callingBackWithinConditions(setting: Setting, start: State): Extension {
  return watchingConditions(
    setting,
    start,
    (call, _, machine) => isCallBack(call, machine, setting),
    (conditions, { path }) => assumeAll(conditions, setting, path),
  );
}

/** What a result that rests on the spec lists among its assumptions. */
export function assumptionsOf({ kind, restsOn, name, contract, accounts }: Plan): Assumption[] {
  const withoutCode = accounts
    .filter(({ contracts }) => contracts.length === 0)
    .map((account) =>
      asked('declared account', `In ${name}, ${account.name} never comes to hold code.`, name),
    );
  if (kind === 'rule') return [...restsOn, ...withoutCode];
  const holders = accounts.filter(({ contracts }) => contracts.length > 0);
  return [
    ...restsOn,
    ...holders.map((account) =>
      asked(
        'declared account',
        `In ${name}, ${account.name} holds its code from the deployment of ${contract.name} on.`,
        name,
      ),
    ),
    ...withoutCode,
  ];
}
