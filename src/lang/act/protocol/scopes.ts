// What names mean in one state: storage, ghosts, views, accounts, the environment, and the same in
// earlier states.
import { InputError } from '../../../base/input-error.ts';
import { textOf } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import { tupleOf, unknownValue } from '../../../contract/abi-encoding.ts';
import { abiTypeName } from '../../../contract/abi.ts';
import { toNumber, type Value } from '../../../contract/values.ts';
import type { Path } from '../../../kernel/evm/index.ts';
import { gt, type Int } from '../../../kernel/term/index.ts';
import { bindDefinitions } from '../behaviour/pre-state.ts';
import { stateNames, stateVocabulary } from '../cells.ts';
import { bindAll, environmentNames } from '../environment.ts';
import { Evaluator } from '../evaluate.ts';
import { isCallOf, namesIn } from '../names.ts';
import type { Party } from '../scene.ts';
import { type Reference, Scope, type Vocabulary } from '../scope.ts';
import type { Expression, Ghost } from '../syntax.ts';
import { typeOf } from '../text-widths.ts';
import { valueTypeNamed } from '../types.ts';
import { asResult, decodeAll, resolveCall, resultType } from './functions.ts';
import { ghostValue } from './ghost-values.ts';
import { namesakes } from './namesakes.ts';
import { ENVIRONMENT_NAMES, type Owned, type Plan, updatesGhost } from './plan.ts';
import { viewSemantics } from './semantics.ts';
import { addressOf, codeSizeIn, partyNamed, type Setting, type State } from './state.ts';
import { runView } from './views.ts';

/** From where a spec looks at states. */
export interface Standpoint {
  readonly setting: Setting;
  readonly path: Path;
  /** The account that `ACCT_ID` and plain storage names mean. */
  readonly self: Party;
  /** Whose accounts and definitions are in scope. */
  readonly plan?: Plan;
  /** Variables, arguments and results. */
  readonly locals: Scope;
  /** The states that `old(e)` and `at(name, e)` read. */
  readonly old?: State;
  readonly snapshots?: ReadonlyMap<string, State>;
}

const calledName = (expression: Expression): string | undefined =>
  expression.kind === 'call' && expression.callee.kind === 'name'
    ? expression.callee.name
    : undefined;

type Owners = (name: string) => Party | undefined;

/** `name` as a member of the spec's own account, or `Account.name`. */
function memberOf(
  expression: Expression,
  self: Party,
  owners: Owners,
): { party: Party; name: string } | undefined {
  if (expression.kind === 'name') return { party: self, name: expression.name };
  const party =
    expression.kind === 'member' && expression.object.kind === 'name'
      ? owners(expression.object.name)
      : undefined;
  return party && { party, name: (expression as Expression & { kind: 'member' }).member.name };
}

export interface GhostCell {
  readonly party: Party;
  readonly ghost: Owned<Ghost>;
  readonly keys: readonly Int[];
}

/** The entry of a ghost that an expression such as `paid[who]` names. */
export function ghostCell(
  expression: Expression,
  { setting, self }: Pick<Standpoint, 'setting' | 'self'>,
  owners: Owners,
  evaluator: Evaluator,
): GhostCell | undefined {
  const keys: Expression[] = [];
  let root = expression;
  for (; root.kind === 'index'; root = root.object) keys.unshift(root.index);
  const member =
    root.kind === 'name' && evaluator.scope.has(root.name)
      ? undefined
      : memberOf(root, self, owners);
  const ghost =
    member &&
    setting.ghosts.find(
      ({ spec, contract }) => contract === member.party.contract && spec.name.name === member.name,
    );
  if (!ghost) return undefined;
  const { length } = ghost.spec.declarations;
  if (stateNames(ghost.contract).includes(member.name))
    throw new InputError(
      `${ghost.contract.name} has a state variable of this name`,
      ghost.spec.name.span,
    );
  if (keys.length !== length)
    throw new InputError(
      `the ghost \`${member.name}\` takes ${length} key${length === 1 ? '' : 's'}`,
      expression.span,
    );
  const keyAt = (key: Expression, i: number): Int => {
    const type = valueTypeNamed(ghost.spec.declarations[i].type);
    return evaluator.located(key.span, () =>
      toNumber(evaluator.valueAs(type, key), evaluator.path),
    );
  };
  return { party: member.party, ghost, keys: keys.map(keyAt) };
}

function readGhost(
  { party, ghost, keys }: GhostCell,
  { world }: State,
  setting: Setting,
  evaluator: Evaluator,
): Int {
  const { name, declarations, initially, hooks } = ghost.spec;
  const initial = (): Int | undefined => {
    if (initially?.kind === 'wildcard') return undefined;
    const scope = declarations.reduce(
      (bound, { variable, type }, i) =>
        bound.bind(variable.name, keys[i], [], valueTypeNamed(type)),
      new Scope(undefined, setting.context.vocabularies),
    );
    return initially ? evaluator.in(scope).int(initially) : 0n;
  };
  const isConstant =
    hooks.length === 0 && !setting.summaries.some((summary) => updatesGhost(summary, ghost));
  return ghostValue(world, party.index, { ghost: name.name, keys, initial, isConstant });
}

function callView(
  expression: Expression & { kind: 'call' },
  party: Party,
  name: string,
  state: State,
  setting: Setting,
  evaluator: Evaluator,
): Value {
  const { span } = expression;
  const { abi, data } = resolveCall(
    { name, span: expression.callee.span },
    expression.args,
    party.contract!,
    evaluator,
  );
  if (abi.mutability !== 'view' && abi.mutability !== 'pure')
    throw new InputError(
      `\`${name}\` is not a view function, so it can only be called in a step of its own`,
      span,
    );
  if (abi.outputs.length === 0) throw new InputError(`\`${name}\` returns nothing`, span);
  const anything = (): Value =>
    asResult(
      tupleOf(
        abi.outputs.map(({ type }, i) => unknownValue(type, `#${name} ${i}`)),
        abi.outputs,
      ),
    );
  if (setting.purpose === 'checking') return anything();
  const call = {
    text: textOf(span),
    party,
    data,
    read: (output: typeof data, path: Path) => asResult(decodeAll(abi.outputs, output, path)),
  };
  const { succeeds, value } = runView(call, state, viewSemantics(setting, state), evaluator.path);
  evaluator.check(succeeds, 'may revert', span);
  return value ?? anything();
}

function protocolVocabulary(standpoint: Standpoint, state: State, owners: Owners): Vocabulary {
  const { setting, self } = standpoint;
  return {
    evaluate(expression, evaluator) {
      if (expression.kind !== 'call') {
        const cell = ghostCell(expression, standpoint, owners, evaluator);
        return cell && readGhost(cell, state, setting, evaluator);
      }
      const { callee, args } = expression;
      const member = memberOf(callee, self, owners);
      const overloads =
        member?.party.contract?.abi.functions.filter(({ name }) => name === member.name) ?? [];
      const isOfContract =
        overloads.some(({ inputs }) => inputs.length === args.length) ||
        (overloads.length > 0 && callee.kind === 'member');
      return isOfContract
        ? callView(expression, member!.party, member!.name, state, setting, evaluator)
        : undefined;
    },
    typeOf(expression) {
      if (expression.kind !== 'call') return undefined;
      const member = memberOf(expression.callee, self, owners);
      const types = (member?.party.contract?.abi.functions ?? [])
        .filter(
          ({ name, inputs }) => name === member!.name && inputs.length === expression.args.length,
        )
        .map(({ outputs }) => resultType(outputs));
      // Which overload is meant shows only when the arguments have values.
      return new Set(types.map(abiTypeName)).size === 1 ? types[0] : undefined;
    },
    names: () => [
      ...self.contract!.abi.functions.map(({ name }) => name),
      ...setting.ghosts.map(({ spec }) => spec.name.name),
    ],
  };
}

const codeVocabulary = ({ world }: State): Vocabulary => ({
  evaluate(expression, evaluator) {
    if (!isCallOf(expression, 'hasCode')) return undefined;
    const [account] = expression.args;
    return gt(codeSizeIn(world, evaluator.word(evaluator.int(account), account.span, 160)), 0n);
  },
  names: () => ['hasCode'],
});

/**
 * `old(e)` and `at(snapshot, e)`. Variables keep their values there, and definitions are read anew.
 */
function earlierStates(standpoint: Standpoint, own: () => Scope): Vocabulary {
  const { old, snapshots, plan } = standpoint;
  const inState = (
    state: State,
    expression: Expression,
    evaluator: Evaluator,
  ): Value | Reference => {
    const there = scopeIn(state, standpoint);
    const scope = new Scope(evaluator.scope, there.vocabularies);
    for (const name of namesIn([expression])) {
      const isOfState = ENVIRONMENT_NAMES.includes(name) || plan?.definitions.has(name);
      if (isOfState && evaluator.scope.lookUp(name) === own().lookUp(name))
        scope.defer(name, () => there.lookUp(name)!);
    }
    return evaluator.in(scope).reference(expression);
  };
  return {
    evaluate(expression, evaluator) {
      if (expression.kind !== 'call') return undefined;
      const { args, span } = expression;
      if (calledName(expression) === 'old' && args.length === 1) {
        if (!old)
          throw new InputError(
            '`old` has a meaning only under `during calls` and `on change`; in steps, use `snapshot s` and `at(s, ...)`',
            span,
          );
        return inState(old, args[0], evaluator);
      }
      if (
        calledName(expression) !== 'at' ||
        args.length !== 2 ||
        args[0].kind !== 'name' ||
        !snapshots
      )
        return undefined;
      const { name } = args[0];
      if (!snapshots.has(name) && !evaluator.scope.has(name))
        throw new InputError(
          `there is no snapshot \`${name}\`.${didYouMean(name, snapshots.keys())}`,
          args[0].span,
        );
      return snapshots.has(name) ? inState(snapshots.get(name)!, args[1], evaluator) : undefined;
    },
    typeOf(expression, scope) {
      const read =
        expression.kind === 'call' && /^(old|at)$/.test(calledName(expression) ?? '')
          ? expression.args.at(-1)
          : undefined;
      return read && typeOf(read, scope);
    },
    names: () => [],
  };
}

/** The names of a state. What it computes on demand holds on one path only. */
function scopeIn(state: State, standpoint: Standpoint): Scope {
  const { setting, self, plan, locals, path } = standpoint;
  const owners: Owners = (name) =>
    name === 'ACCT_ID'
      ? self
      : plan?.accounts.some((account) => account.name === name)
        ? partyNamed(state, name)
        : undefined;
  const earlier = earlierStates(standpoint, () => scope);
  const general = [
    codeVocabulary(state),
    stateVocabulary(
      () => self,
      owners,
      () => state.world,
    ),
    ...setting.context.vocabularies,
  ];
  const scope: Scope = new Scope(locals, [
    namesakes(standpoint, [earlier, ...general]),
    earlier,
    protocolVocabulary(standpoint, state, owners),
    ...general,
  ]);
  bindAll(scope, { ...environmentNames(state.environment), ACCT_ID: self.address });
  for (const { name } of plan?.accounts ?? []) scope.bind(name, addressOf(name));
  if (plan) bindDefinitions(scope, plan.definitions, new Evaluator(scope, path));
  return scope;
}

export const evaluatorIn = (state: State, standpoint: Standpoint): Evaluator =>
  new Evaluator(scopeIn(state, standpoint), standpoint.path);

/** A scope in which each variable of the plan is any one value of its type. */
export const withVariables = ({ variables }: Plan): Scope =>
  variables.reduce(
    (scope, { name, type }) => scope.bind(name, unknownValue(type, name), [], type),
    new Scope(),
  );
