// One state of a protocol as expressions read it: with its ghosts, its views, and earlier states.
import { InputError } from '../../base/input-error.ts';
import { textOf } from '../../base/span.ts';
import { fits, unknownValue } from '../../contract/abi-encoding.ts';
import { abiTypeName } from '../../contract/abi.ts';
import { toNumber, type Value } from '../../contract/values.ts';
import { Bytes, type Path } from '../../kernel/evm/index.ts';
import { all, type Bool, eq, forall, type Int, POW256 } from '../../kernel/term/index.ts';
import type { DataType } from '../../spec/data-types.ts';
import { unknownState } from '../../spec/declared.ts';
import { Evaluator, Outlook, type StateView } from '../../spec/evaluate.ts';
import { type ExprOf, OLD, SELF, type StateExpr, type Variable } from '../../spec/expression.ts';
import { type Ghost, ghostsUpdatedBy } from '../../spec/protocol.ts';
import { type Reference, Scope } from '../../spec/scope.ts';
import { WorldView } from '../cells.ts';
import type { Party } from '../scene.ts';
import { asResult, decodeAll, resolveCall, resultType, unknownResults } from './functions.ts';
import { ghostValue } from './ghost-values.ts';
import type { Linked, Plan } from './plan.ts';
import { addressOf, partyNamed, type Setting, type State } from './state.ts';
import { runView } from './views.ts';

/** From where a spec looks at states. */
export interface Standpoint {
  readonly setting: Setting;
  readonly path: Path;
  /** The account that `SELF` means. */
  readonly self: Party;
  /** Variables, arguments and results. */
  readonly locals: Scope;
  /** The states that `at` reads. */
  readonly earlier?: Pick<ReadonlyMap<string, State>, 'get'>;
}

export const withOld = (old: State | undefined): Standpoint['earlier'] =>
  old && new Map([[OLD, old]]);

export class ProtocolView extends WorldView {
  constructor(
    private readonly state: State,
    private readonly standpoint: Standpoint,
  ) {
    super(
      (name) => (name === SELF ? standpoint.self : partyNamed(state, name)!),
      () => state.world,
      state.environment,
    );
  }

  ghostOf({ account, name, span }: ExprOf<'ghost'>): { party: Party; ghost: Linked<Ghost> } {
    const party = this.partyNamed(account);
    const ghost = this.standpoint.setting.ghosts.find(
      (known) => known.contract === party.contract && known.name === name,
    );
    if (!ghost) throw unknownState(account, party.contract, { name, span });
    return { party, ghost };
  }

  ghostEntry(
    entry: ExprOf<'ghost'>,
    evaluator: Evaluator,
  ): { party: Party; ghost: Linked<Ghost>; keys: Int[] } {
    const { party, ghost } = this.ghostOf(entry);
    const keys = entry.args.map((key, i) =>
      evaluator.located(key.span, () =>
        toNumber(evaluator.valueAs(ghost.keys[i].type, key), evaluator.path),
      ),
    );
    keys.forEach((key, i) =>
      evaluator.check(
        fits(ghost.keys[i].type, key, evaluator.path),
        'may not fit the type of the key',
        entry.args[i].span,
      ),
    );
    return { party, ghost, keys };
  }

  private readGhost(expression: ExprOf<'ghost'>, evaluator: Evaluator): Int {
    const { hooks, summaries } = this.standpoint.setting;
    const { party, ghost, keys } = this.ghostEntry(expression, evaluator);
    const { name, contract, initially } = ghost;
    const initial = (): Int | undefined =>
      initially && evaluator.in(new Scope().bindAll(ghost.keys, keys)).int(initially);
    const isConstant =
      ghost.isSteady ??
      ![...hooks, ...summaries].some(
        (part) => part.contract === contract && ghostsUpdatedBy(part).includes(name),
      );
    return ghostValue(this.state.world, party.index, { ghost, keys, initial, isConstant });
  }

  private isSame({ state: name, account }: ExprOf<'same'>, path: Path): Bool {
    const [now, then] = [this.state, this.standpoint.earlier!.get(name)!].map(({ world }) =>
      account ? world.accounts[this.partyNamed(account).index].storage : world.balances,
    );
    const isSameAt = (key: Int): Bool => eq(now.read(key, path), then.read(key, path));
    if (!now.sharesStartWith(then)) return forall(POW256, isSameAt);
    return all([...new Set([...now.writtenKeys(), ...then.writtenKeys()])].map(isSameAt));
  }

  private callView(
    { account, function: called, args, span }: ExprOf<'view'>,
    evaluator: Evaluator,
  ): Value {
    const {
      state,
      standpoint: { setting },
    } = this;
    const party = this.partyNamed(account);
    const {
      abi: { name, mutability, outputs },
      data,
    } = resolveCall(called, args, party.contract!, evaluator);
    if (mutability !== 'view' && mutability !== 'pure')
      throw new InputError(
        `\`${name}\` is not a view function, so it can only be called in a step of its own`,
        span,
      );
    if (outputs.length === 0) throw new InputError(`\`${name}\` returns nothing`, span);
    const anything = (): Value => asResult(unknownResults(outputs, (i) => `#${name} ${i}`));
    if (setting.purpose === 'checking') return anything();
    const read = (output: Bytes, path: Path): Value => asResult(decodeAll(outputs, output, path));
    const semantics = setting.viewSemantics(setting, state);
    const { succeeds, value } = runView(
      { text: textOf(span), party, data, read },
      state,
      semantics,
      evaluator.path,
    );
    evaluator.check(succeeds, 'may revert', span);
    return value ?? anything();
  }

  override read(expression: StateExpr, evaluator: Evaluator): Value | Reference {
    if (expression.kind === 'ghost') return this.readGhost(expression, evaluator);
    if (expression.kind === 'same') return this.isSame(expression, evaluator.path);
    return expression.kind === 'view'
      ? this.callView(expression, evaluator)
      : super.read(expression, evaluator);
  }

  override typeOf(expression: StateExpr): DataType | undefined {
    if (expression.kind !== 'view') return super.typeOf(expression);
    const types = (this.partyNamed(expression.account).contract?.abi.functions ?? [])
      .filter(
        ({ name, inputs }) =>
          name === expression.function.name && inputs.length === expression.args.length,
      )
      .map(({ outputs }) => resultType(outputs));
    // Which overload is meant shows only when the arguments have values.
    return new Set(types.map(abiTypeName)).size === 1 ? types[0] : undefined;
  }

  override at(name: string): StateView | undefined {
    const state = this.standpoint.earlier?.get(name);
    return state && new ProtocolView(state, this.standpoint);
  }
}

/** What it computes on demand holds on one path only. */
export function evaluatorIn(
  state: State,
  standpoint: Standpoint,
  view = new ProtocolView(state, standpoint),
): Evaluator {
  const { setting, self, locals, path } = standpoint;
  const scope = new Scope(locals).bind(SELF, self.address);
  return new Evaluator(scope, path, new Outlook(setting.context.functions, view));
}

/**
 * The addresses of the plan's accounts, with any one value of its type for each of its variables. A
 * variable has the same value as in the plan's `user` only if both give it the same type.
 */
export function variablesOf(plan: Plan, user = plan): Scope {
  const isShared = ({ name, type }: Variable): boolean =>
    user.variables.some((own) => own.name === name && abiTypeName(own.type) === abiTypeName(type));
  const valueOf = (declared: Variable): Value =>
    unknownValue(
      declared.type,
      isShared(declared) ? declared.name : `${declared.name} of ${plan.name}`,
    );
  const scope = new Scope().bindAll(plan.variables, plan.variables.map(valueOf));
  return plan.accounts.reduce((bound, { name }) => bound.bind(name, addressOf(name)), scope);
}
