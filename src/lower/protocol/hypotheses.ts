// What invariants say of a state: as goals for one value of each variable, and as hypotheses for
// all values.
import { spelled } from '../../base/span.ts';
import { unknownValue } from '../../contract/abi-encoding.ts';
import { IMPLEMENTATION_SLOT } from '../../contract/proxy.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { rangeOf } from '../../contract/values.ts';
import { type Path, PROVED } from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import { SymbolicPath } from '../../kernel/proof/symbolic-path.ts';
import { add, all, and, type Bool, eq, forall, or } from '../../kernel/term/index.ts';
import type { Evaluator } from '../../spec/evaluate.ts';
import { type Expr, mentionsOf, SELF } from '../../spec/expression.ts';
import { isDefined, Scope } from '../../spec/scope.ts';
import type { Party } from '../scene.ts';
import { defined, demand, followsEasily } from './goals.ts';
import { grant, settled } from './logic.ts';
import { hasAssumptions, hasOld, type InvariantPlan, invariantsBehind, type Plan } from './plan.ts';
import { evaluatorIn, type Standpoint, variablesOf, withOld } from './scopes.ts';
import { contractParties, partyNamed, type Setting, type Sieve, type State } from './state.ts';
import { explainLine } from './story.ts';

/** Between outermost calls, or while unknown code has been called and has not returned. */
export type Moment = 'between calls' | 'during calls';

/**
 * The lines that must hold at a moment. Those with `old` compare two states, and are left out where
 * there is only one.
 */
export function linesAt(
  moment: Moment,
  { holds, duringCalls }: InvariantPlan,
  canCompare: boolean,
): readonly Expr[] {
  if (moment === 'between calls' || !duringCalls) return holds;
  return duringCalls.filter((line) => canCompare || !hasOld(line));
}

/** A line that has no value does not hold. */
function valueIn(line: Expr, evaluator: Evaluator): Bool {
  const { value, checks } = evaluator.isolated((own) => own.bool(line));
  return and(isDefined(checks), value);
}

/** The line for all values of its variables. One that is no number keeps a single value. */
export function everywhere(line: Expr, state: State, plan: Plan, standpoint: Standpoint): Bool {
  const quantified = (variables: Plan['variables'], locals: Scope): Bool => {
    if (variables.length === 0) return valueIn(line, evaluatorIn(state, { ...standpoint, locals }));
    const [{ name, type }, ...inner] = variables;
    if (!isValueType(type) || !mentionsOf(line).has(name)) return quantified(inner, locals);
    const { lo, hi } = rangeOf(type) as { lo: bigint; hi: bigint };
    return forall(hi - lo + 1n, (index) =>
      quantified(inner, new Scope(locals).bind(name, add(index, lo), type)),
    );
  };
  return quantified(plan.variables, standpoint.locals);
}

/**
 * Each assumed invariant, with each account that it is about. One that names accounts or makes
 * assumptions is about the spec's own, if it can be.
 */
export function instancesIn(
  state: State,
  { assumed, plan }: Setting,
): { plan: InvariantPlan; self: Party }[] {
  return assumed.flatMap((used) => {
    const isOwn =
      used.contract === plan.contract &&
      (used.accounts.length > 0 || invariantsBehind(used).some(hasAssumptions));
    const owners = isOwn
      ? [partyNamed(state, SELF)!]
      : contractParties(state).filter(({ contract }) => contract === used.contract);
    return owners.map((self) => ({ plan: used, self }));
  });
}

export type Instance = ReturnType<typeof instancesIn>[number];

/**
 * Whether the invariant was proved with the code of the account at this position, and does not take
 * it for unknown.
 */
export const knowsAccount = ({ plan, self }: Instance, index: number, state: State): boolean =>
  [self, ...plan.accounts.map(({ name }) => partyNamed(state, name))].some(
    (party) => party?.index === index,
  );

/** Every invariant also says that its proxies delegate as declared. */
function delegates({ index, implementation }: Party, { world }: State, path: Path): Bool {
  return (
    implementation !== undefined &&
    eq(world.accounts[index].storage.read(IMPLEMENTATION_SLOT, path), implementation)
  );
}

function deployedInstances(state: State, setting: Setting): Instance[] {
  const isDeployed = (party: Party | undefined): boolean =>
    party !== undefined && (!party.contract || !state.world.accounts[party.index].code.isEmpty);
  return instancesIn(state, setting).filter(
    ({ plan, self }) =>
      isDeployed(self) && plan.accounts.every(({ name }) => isDeployed(partyNamed(state, name))),
  );
}

/**
 * Each thing that an invariant says at a moment. `valueOf` reads a line that it states outright.
 */
function* statementsOf(
  { plan, self }: Instance,
  moment: Moment,
  state: State,
  standpoint: Standpoint,
  valueOf: (line: Expr) => Bool,
): Generator<Bool> {
  const { setting, path, earlier } = standpoint;
  for (const party of [self, ...plan.accounts.map(({ name }) => partyNamed(state, name)!)])
    if (party.implementation !== undefined) yield delegates(party, state, path);
  // An invariant about fewer accounts may see no call in progress, or one that began at another
  // time.
  const seesTheCall =
    self.index === partyNamed(state, SELF)?.index &&
    plan.accounts.length === setting.plan.accounts.length;
  if (moment === 'during calls' && plan.duringCalls && !seesTheCall) {
    const holds = (lines: readonly Expr[]): Bool =>
      all(lines.map((line) => everywhere(line, state, plan, standpoint)));
    yield or(holds(plan.holds), holds(linesAt(moment, plan, false)));
  } else for (const line of linesAt(moment, plan, earlier !== undefined)) yield valueOf(line);
}

/** Assumes the invariants. During calls, `old` is the state in which unknown code was called. */
export function assumeInvariants(
  moment: Moment,
  state: State,
  setting: Setting,
  path: Path,
  old?: State,
): void {
  for (const instance of deployedInstances(state, setting)) {
    const { plan, self } = instance;
    const locals = variablesOf(plan, setting.plan);
    const standpoint = { setting, path, self, earlier: withOld(old), locals };
    const valueOf = (line: Expr): Bool => {
      const general = everywhere(line, state, plan, standpoint);
      // A goal that a call leaves as it was is then closed by rewriting alone.
      const isOwn = plan === setting.plan && plan.variables.length > 0;
      return isOwn ? and(general, evaluatorIn(state, standpoint).bool(line)) : general;
    };
    for (const holds of statementsOf(instance, moment, state, standpoint, valueOf))
      grant(holds, path, PROVED.induction);
  }
}

/** Requires all that `assumeInvariants` gives during calls. */
export function requireAssumed(
  occasion: string,
  state: State,
  old: State,
  setting: Setting,
  path: ClaimPath,
): void {
  for (const instance of deployedInstances(state, setting)) {
    const { plan, self } = instance;
    if (plan === setting.plan && self.index === partyNamed(state, SELF)!.index) {
      requireLines(linesAt('during calls', plan, true), occasion, state, setting, path, old);
      continue;
    }
    if (setting.sieve) continue;
    // The claim may know something of the values that go by the variables' own names.
    const general = plan.variables.filter(({ type }) => isValueType(type));
    const locals = new Scope(variablesOf(plan, setting.plan)).bindAll(
      general,
      general.map(({ name, type }) =>
        unknownValue(type, `${name} of ${plan.name} ${state.opened}`),
      ),
    );
    const standpoint = { setting, path, self, earlier: withOld(old), locals };
    const valueOf = (line: Expr): Bool => valueIn(line, evaluatorIn(state, standpoint));
    const statement = `${plan.name} may not hold ${occasion}`;
    for (const holds of statementsOf(instance, 'during calls', state, standpoint, valueOf))
      demand({ holds, statement, span: plan.span, isDefinedness: true }, setting, path);
  }
}

/** Takes the lines that may fail here out of the sieve. */
function sift(lines: readonly Expr[], evaluator: Evaluator, sieve: Sieve, path: ClaimPath): void {
  if (!(path instanceof SymbolicPath) || path.isRehearsal) return;
  for (const line of lines.filter((candidate) => sieve.has(candidate)))
    if (!followsEasily(settled(valueIn(line, evaluator), path), path)) sieve.delete(line);
}

/** Requires the lines of the claim's own invariant. */
export function requireLines(
  lines: readonly Expr[],
  occasion: string,
  state: State,
  setting: Setting,
  path: ClaimPath,
  old?: State,
): void {
  const { plan } = setting;
  const evaluator = evaluatorIn(state, {
    setting,
    path,
    self: partyNamed(state, SELF)!,
    earlier: withOld(old),
    locals: variablesOf(plan),
  });
  if (setting.sieve) return sift(lines, evaluator, setting.sieve, path);
  for (const party of contractParties(state).filter(
    ({ contract }) => contract.implementation && setting.purpose === 'proving',
  )) {
    const statement = `${party.contract.name} may delegate to other code than ${party.contract.implementation!.name}`;
    demand(
      {
        holds: delegates(party, state, path),
        statement,
        span: plan.span,
        isDefinedness: true,
      },
      setting,
      path,
    );
  }
  for (const line of lines) {
    const holds = defined(
      evaluator.isolated((own) => own.bool(line)),
      setting,
      path,
    );
    const statement = `${spelled(line)} ${occasion}`;
    const explain = explainLine(line, () => evaluator, setting);
    demand({ holds, statement, span: line.span, explain }, setting, path);
  }
}

/**
 * An invariant that assumes something says nothing of an account whose creator has broken that. So
 * where the spec's own deployment has created one, the invariant has to be shown of it.
 */
export function requireOfCreated(state: State, setting: Setting, path: ClaimPath): void {
  const conditional = invariantsBehind(setting.plan).filter((used) =>
    invariantsBehind(used).some(hasAssumptions),
  );
  for (const { plan, self } of instancesIn(state, { ...setting, assumed: conditional })) {
    if (self.name === SELF || !state.world.accounts[self.index].isNew) continue;
    for (const line of plan.holds) {
      const holds = everywhere(line, state, plan, {
        setting,
        path,
        self,
        locals: variablesOf(plan, setting.plan),
      });
      const statement = `${plan.name} may not hold of ${self.name}, which is created outside what it assumes`;
      demand({ holds, statement, span: line.span, isDefinedness: true }, setting, path);
    }
  }
}
