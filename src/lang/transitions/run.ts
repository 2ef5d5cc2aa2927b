// What an action does, worked out case by case.
import { InputError } from '../../base/input-error.ts';
import { type Span, spelled } from '../../base/span.ts';
import { UINT256 } from '../../contract/values.ts';
import { builderAt, type Expr } from '../../spec/expression.ts';
import type { Assertion } from '../../spec/formula.ts';
import { specNamed } from './read.ts';
import { type Moment, Reading, type Surroundings, type Tense } from './reading.ts';
import { type Action, type Case, type Term, type TermOf, type Type } from './syntax.ts';
import {
  conjoined,
  either,
  type Instance,
  isStruct,
  keyOfMember,
  literal,
  type Table,
  typeAt,
  type Scalar,
  type Value,
  withEntry,
} from './values.ts';
import { created, given, mayCoincide, pairsOf, treeOf, type World } from './world.ts';

const BEFORE: Tense = { plain: 'pre', allowed: ['pre'] };
const STORING: Tense = { ...BEFORE, mayCreate: true };
const CREATED: Tense = { plain: 'post', allowed: ['post'] };
const MAX_RUNS = 256;

/** A variable of an instance, or a part of one. */
interface Target {
  readonly instance: Instance;
  readonly field: string;
  readonly keys: readonly Expr[];
  readonly type: Type;
  /** The variables that lead to the instance. */
  readonly through: readonly Target[];
  readonly span: Span;
}

export interface Write {
  readonly value: Value;
  readonly span: Span;
}

/**
 * One way through an action: a case, with a case of each constructor that it calls. It is taken
 * where the `guards` hold. All values are in terms of the state before the call.
 */
export class Run {
  readonly guards: Expr[] = [];
  readonly checks: Assertion[] = [];
  readonly writes = new Map<Instance, Map<string, Write>>();
  /** The same in their order, which decides where two instances are one account. */
  readonly history: (Write & { readonly instance: Instance; readonly field: string })[] = [];
  /** Each new account, with its creator. */
  readonly creations: { readonly instance: Instance; readonly creator: Instance }[] = [];
  /** For each choice, how many options it had. */
  readonly widths: number[] = [];
  readonly call: Call;
  readonly iff: readonly Expr[];
  readonly returns?: Write;

  constructor(
    readonly world: World,
    readonly action: Action,
    self: Instance,
    private readonly choices: readonly number[],
    args: ReadonlyMap<string, Value>,
  ) {
    this.call = new Call(this, self, args, (name, span) => world.environment(name, span), true);
    this.iff = this.call.conditions(action);
    const { returns } = this.call.perform(action);
    const tense: Tense = { plain: 'pre', allowed: ['pre', 'post'] };
    this.returns = returns && {
      value: new Reading(this.call, tense).as(action.output!, returns),
      span: returns.span,
    };
  }

  choose(conditions: readonly Expr[]): number {
    const taken = this.choices.at(this.widths.length) ?? 0;
    this.widths.push(conditions.length);
    const passed = conditions
      .slice(0, taken)
      .map((condition) => builderAt(condition.span)('not', condition));
    this.guards.push(...passed, ...(taken < conditions.length - 1 ? [conditions[taken]] : []));
    return taken;
  }

  after(instance: Instance, field: string): Value | undefined {
    return this.history
      .filter((write) => write.field === field)
      .reduce((earlier: Value | undefined, { instance: written, value, span }) => {
        if (written === instance) return value;
        if (written.isNew || instance.isNew || !mayCoincide(written, instance)) return earlier;
        if (value.kind === 'instance')
          throw new InputError(
            `kact cannot read \`${instance.name}.${field}\` after this, as \`${instance.name}\` may be \`${written.name}\``,
            span,
          );
        return either(
          builderAt(span)('==', instance.address, written.address),
          value,
          earlier!,
          span,
        );
      }, instance.before.get(field));
  }

  /** The lines as they read after the call. */
  claims(lines: readonly Term[]): Expr[] {
    const tense: Tense =
      this.action.kind === 'constructor' ? CREATED : { allowed: ['pre', 'post'] };
    return lines.map((line) => new Reading(this.call, tense).condition(line));
  }

  /** That no contract is held by two variables after the call. */
  checkOwnership(): void {
    const { span } = this.action;
    const tree = treeOf(this.call.self, (owner, field) => this.after(owner, field));
    for (const [a, b] of pairsOf(tree)) {
      const [first, second] = [a.instance, b.instance];
      if (first.spec !== second.spec || (first !== second && (first.isNew || second.isNew)))
        continue;
      const statement = `\`${a.route}\` and \`${b.route}\` are different contracts`;
      this.call.check(builderAt(span)('=/=', first.address, second.address), statement, span);
    }
  }
}

/** The action itself, or a constructor that it calls. */
class Call implements Surroundings {
  constructor(
    private readonly run: Run,
    readonly self: Instance,
    readonly args: ReadonlyMap<string, Value>,
    readonly environment: Surroundings['environment'],
    /** False for a called constructor, whose own result has its checks. */
    private readonly isChecked: boolean,
  ) {}

  /** A new contract's variables exist only once its constructor has run. */
  variable(instance: Instance, name: string, moment: Moment): Value | undefined {
    const isLater = moment === 'post' || (instance.isNew && instance !== this.self);
    return isLater ? this.run.after(instance, name) : instance.before.get(name);
  }

  check(holds: Expr, statement: string, span: Span): void {
    const guarded = builderAt(span)('implies', conjoined(this.run.guards, span), holds);
    if (this.isChecked) this.run.checks.push({ holds: guarded, statement, span });
  }

  choose(conditions: readonly Expr[]): number {
    return this.run.choose(conditions);
  }

  private write(instance: Instance, field: string, value: Value, span: Span): void {
    const { writes, history } = this.run;
    history.push({ instance, field, value, span });
    writes.set(
      instance,
      (writes.get(instance) ?? new Map<string, Write>()).set(field, { value, span }),
    );
  }

  conditions({ iff, isPayable, span }: Action): Expr[] {
    const lines = iff.map((line) => new Reading(this, BEFORE).condition(line));
    return isPayable
      ? lines
      : [builderAt(span)('==', this.environment('CALLVALUE', span), 0n), ...lines];
  }

  private caseOf({ cases, span }: Action): Case {
    if (!cases[0].condition) return cases[0];
    const apply = builderAt(span);
    const conditions = cases.map(({ condition }) =>
      new Reading(this, BEFORE).condition(condition!),
    );
    this.check(
      conditions.reduce((a, b) => apply('or', a, b)),
      'some case applies',
      span,
    );
    for (const [a, b] of pairsOf(conditions)) {
      const statement = `the cases \`${spelled(a)}\` and \`${spelled(b)}\` exclude each other`;
      this.check(apply('not', apply('and', a, b)), statement, b.span);
    }
    return cases[this.choose(conditions)];
  }

  perform(action: Action): Case {
    const taken = this.caseOf(action);
    for (const { name, type, value, span } of taken.creates)
      this.write(this.self, name.name, new Reading(this, STORING).as(type, value), span);
    const earlier: Target[] = [];
    for (const { target: written, value, span } of taken.updates) {
      const target = this.targetOf(written);
      for (const other of earlier) this.checkApart(other, target);
      earlier.push(target);
      const stored = new Reading(this, STORING).as(target.type, value);
      const replaced = (whole: Value, [key, ...inner]: readonly Expr[]): Value =>
        key && whole.kind === 'table'
          ? withEntry(whole, key, replaced(whole.at(key), inner))
          : stored;
      const { instance, field, keys } = target;
      this.write(instance, field, replaced(this.run.after(instance, field)!, keys), span);
    }
    return taken;
  }

  /** A contract on the way is the one that earlier lines have left there. Keys are read before the call. */
  private targetOf(term: Term): Target {
    const reading = new Reading(this, BEFORE);
    const { span } = term;
    if (term.kind !== 'name' && term.kind !== 'member' && term.kind !== 'index')
      throw new InputError('expected a variable, or a part of one', span);
    const outer = term.kind === 'name' ? undefined : this.targetOf(term.object);
    const held = outer?.keys.reduce<Value>(
      (whole, key) => (whole as Table).at(key),
      this.run.after(outer.instance, outer.field)!,
    );
    const partAt = (key: Expr): Target => ({
      ...outer!,
      keys: [...outer!.keys, key],
      type: typeAt(outer!.type, key),
      span,
    });
    if (term.kind === 'index')
      return partAt(reading.key(reading.table(held!, term.object.span), term.index));
    if (term.kind === 'member' && isStruct(held!))
      return partAt(keyOfMember(term.member, held.type));
    const [owner, name] = term.kind === 'name' ? [this.self, term] : [held!, term.member];
    reading.field(owner, name, 'post');
    const instance = owner as Instance;
    const type =
      instance.spec.fields.find((field) => field.name.name === name.name)?.type ?? UINT256;
    return {
      instance,
      field: name.name,
      keys: [],
      type,
      through: outer ? [...outer.through, outer] : [],
      span,
    };
  }

  private checkApart(earlier: Target, later: Target): void {
    const isLater = ({ instance, field }: Target): boolean =>
      instance === later.instance && field === later.field;
    if (earlier.through.some(isLater))
      throw new InputError(
        `this must stand before the update of \`${spelled(earlier)}\`, which it would undo`,
        later.span,
      );
    if (!isLater(earlier)) return;
    const apply = builderAt(later.span);
    const sameKeys = earlier.keys
      .slice(0, later.keys.length)
      .map((key, i) => apply('==', key, later.keys[i]));
    if (sameKeys.length === 0)
      throw new InputError(`\`${spelled(earlier)}\` is updated already`, later.span);
    const statement = `\`${spelled(earlier)}\` and \`${spelled(later)}\` are different places`;
    this.check(apply('not', conjoined(sameKeys, later.span)), statement, later.span);
  }

  create({ contract, value, args, span }: TermOf<'new'>, reading: Reading): Instance {
    const { run, self } = this;
    const spec = specNamed(contract, run.world.specs);
    const { creation } = spec;
    const order = [...run.world.specs.values()];
    if (self.isNew && order.indexOf(spec) >= order.indexOf(self.spec))
      throw new InputError(
        'a constructor can create only the contracts before its own',
        contract.span,
      );
    if (args.length !== creation.inputs.length)
      throw new InputError(
        `the constructor of ${contract.name} takes ${creation.inputs.length} arguments`,
        span,
      );
    const values = new Map(
      creation.inputs.map(({ name, type }, i) => [name.name, reading.as(type, args[i])]),
    );
    const sent = value ? (reading.as(UINT256, value) as Scalar).expr : literal(0n, span);
    const count = run.creations.filter(({ creator }) => creator === self).length;
    const instance = created(
      `new ${contract.name} ${run.creations.length + 1}`,
      spec,
      run.world.newAddress(self, count, span),
    );
    run.creations.push({ instance, creator: self });
    const own = new Map([
      ['CALLER', self.address],
      ['THIS', instance.address],
      ['CALLVALUE', sent],
    ]);
    const call = new Call(
      run,
      instance,
      values,
      (name, at) => own.get(name) ?? this.environment(name, at),
      false,
    );
    const statement = `the conditions of the constructor of ${contract.name} hold`;
    reading.check(conjoined(call.conditions(creation), span), statement, span);
    call.perform(creation);
    return instance;
  }
}

export const argumentsOf = ({ inputs }: Action, world: World): Map<string, Value> =>
  new Map(
    inputs.map(({ name: { name, span }, type }) => [
      name,
      given(world.argument(name, type, span), type, name, world),
    ]),
  );

/** All the ways through the action, which together cover every call. */
export function runsOf(
  action: Action,
  self: Instance,
  args: ReadonlyMap<string, Value>,
  world: World,
): Run[] {
  const scripts: number[][] = [[]];
  const runs: Run[] = [];
  for (const script of scripts) {
    if (scripts.length > MAX_RUNS)
      throw new InputError(
        `this has more than ${MAX_RUNS} cases, with those of the constructors that it calls`,
        action.span,
      );
    const run = new Run(world, action, self, script, args);
    runs.push(run);
    run.widths.forEach((width, position) => {
      const before = Array.from({ length: position }, (_, i) => script.at(i) ?? 0);
      for (let option = 1; option < width && position >= script.length; option++)
        scripts.push([...before, option]);
    });
  }
  return runs;
}
