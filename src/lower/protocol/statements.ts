// What statements mean, wherever they stand: in a rule, in a hook or in a summary.
import type { Map as SharedMap } from 'immutable';
import { getOrCompute } from '../../base/maps.ts';
import { spelled } from '../../base/span.ts';
import { unknownValue } from '../../contract/abi-encoding.ts';
import type { AbiType } from '../../contract/contract.ts';
import {
  either,
  formatValue,
  isTerm,
  rangeOf,
  UINT256,
  type Value,
} from '../../contract/values.ts';
import { InfeasiblePath, latestOf, STATED, Stuck, type World } from '../../kernel/evm/index.ts';
import type { ClaimPath, Obligation, Stage } from '../../kernel/proof/index.ts';
import {
  all,
  type Bool,
  eq,
  inRange,
  type Int,
  INTEGERS,
  isNode,
  ite,
  placeholder,
  substitute,
  variable,
} from '../../kernel/term/index.ts';
import type { DataType } from '../../spec/data-types.ts';
import { bindKey, type Evaluator } from '../../spec/evaluate.ts';
import { type Expr, SELF } from '../../spec/expression.ts';
import { type Statement, type StatementOf, statementsIn } from '../../spec/protocol.ts';
import { type Defined, Scope } from '../../spec/scope.ts';
import type { Party } from '../scene.ts';
import { ClaimCase, inAllCases, type Work } from './all-cases.ts';
import { withEitherGhosts, withTable, withUpdate } from './ghost-values.ts';
import { defined, demand, witness } from './goals.ts';
import { grant, settled } from './logic.ts';
import { evaluatorIn, type ProtocolView } from './scopes.ts';
import { partyNamed, type Setting, type State } from './state.ts';
import { explainLine } from './story.ts';

/** What is left to do, first things first. An `end` closes a block or a `within`. */
export interface Agenda {
  readonly next:
    | Statement
    | { readonly kind: 'end'; readonly label?: string; readonly state?: State };
  readonly rest: Agenda | undefined;
}

export const agendaOf = (steps: readonly Agenda['next'][], rest?: Agenda): Agenda | undefined =>
  steps.reduceRight<Agenda | undefined>((later, next) => ({ next, rest: later }), rest);

/** How far a run of statements has come. */
export interface Progress {
  readonly state: State;
  readonly agenda: Agenda | undefined;
  readonly locals: SharedMap<string, Defined>;
  readonly snapshots: SharedMap<string, State>;
  /** The variables beside the locals, and the account that `SELF` means if it is not the goal's. */
  readonly outer: Scope;
  readonly self?: Party;
  /** Set for statements that run in the middle of a call. It tells apart the times that they do. */
  readonly occasion?: string;
}

class Locals extends Scope {
  constructor(private readonly progress: Progress) {
    super();
  }

  override lookUp(name: string): Defined | undefined {
    return this.progress.locals.get(name) ?? this.progress.outer.lookUp(name);
  }
}

const JOINABLE = new Set<Statement['kind']>([
  'assume',
  'assert',
  'let',
  'havoc',
  'update',
  'havocGhost',
  'if',
  'block',
  'within',
  'snapshot',
]);
const joinable = new WeakMap<Statement, boolean>();

/** Whether it changes only variables and ghosts, and goes on at its end. */
const isJoinable = (whole: Statement): boolean =>
  getOrCompute(joinable, whole, () => {
    const parts = statementsIn([whole]);
    const labels = parts.flatMap((part) => (part.kind === 'block' ? [part.label] : []));
    return parts.every((part) =>
      part.kind === 'exit'
        ? labels.includes(part.label)
        : part.kind === 'send'
          ? part.isView
          : JOINABLE.has(part.kind),
    );
  });

const haveSameStores = (a: World, b: World): boolean =>
  a.balances === b.balances &&
  a.unknownCode === b.unknownCode &&
  a.accounts.length === b.accounts.length &&
  a.accounts.every(
    ({ storage, transient }, i) =>
      storage === b.accounts[i].storage && transient === b.accounts[i].transient,
  );

/**
 * Takes statements in turn on one path, up to the next that needs a stage of the claim. Those that
 * call are left to its subclasses. An `if` that changes no contract is run both ways and its results
 * are joined, so twenty of them make one path.
 */
export abstract class Interpreter<S extends Setting, P extends Progress> {
  constructor(
    protected readonly setting: S,
    protected readonly path: ClaimPath,
    public progress: P,
  ) {}

  /** Takes a statement that has no meaning here, and gives the stage that it needs, if any. */
  protected abstract takeOwn(step: Statement): Stage | undefined;

  /** Hears that the last statement has been taken, other than in one case of a join. */
  protected finish(): void {}

  protected on(path: ClaimPath, changes: Partial<P> = {}): this {
    const copy = Object.create(Object.getPrototypeOf(this) as object) as this;
    return Object.assign(copy, this, { path, progress: { ...this.progress, ...changes } });
  }

  protected update(changes: Partial<P> | Partial<Progress>): void {
    this.progress = { ...this.progress, ...changes };
  }

  protected setWorld(world: World): void {
    this.update({ state: { ...this.progress.state, world } });
  }

  private evaluator(): Evaluator {
    const { setting, path, progress } = this;
    const { state, snapshots, self = partyNamed(state, SELF)! } = progress;
    return evaluatorIn(state, {
      setting,
      path,
      self,
      locals: new Locals(progress),
      earlier: snapshots,
    });
  }

  protected valueOf<T>(result: Defined<T>): T {
    return defined(result, this.setting, this.path);
  }

  /** The value of something in the present state, once it is shown to have one. */
  protected read<T>(compute: (evaluator: Evaluator) => T): T {
    return this.valueOf(this.evaluator().isolated(compute));
  }

  protected claim(obligation: Obligation): void {
    if (this.setting.covers) grant(obligation.holds, this.path, STATED);
    else demand(obligation, this.setting, this.path);
  }

  protected settledValue(expression: Expr, evaluator: Evaluator): Value {
    const value = evaluator.value(expression);
    return isTerm(value) ? settled(value, this.path) : value;
  }

  protected word(expression: Expr, bits: number): Int {
    return this.read((own) =>
      own.asWord(settled(own.int(expression), this.path), expression.span, bits),
    );
  }

  private condition({ condition }: { readonly condition: Expr }): Bool {
    return this.read((own) => own.bool(condition));
  }

  /** A name for an unknown that is new each time that the statements run. */
  protected fresh(name: string): string {
    return this.progress.occasion === undefined ? name : `${name} in ${this.progress.occasion}`;
  }

  /** A counterexample shows the variables of a rule whose names do not begin with `#`. */
  protected bind(
    name: string,
    value: Value,
    type?: DataType,
    checks: Defined['checks'] = [],
  ): void {
    if (name === '_') return;
    this.update({ locals: this.progress.locals.set(name, { value, checks, type }) });
    if (checks.length > 0 || name.startsWith('#') || this.progress.occasion !== undefined) return;
    const shown = type as AbiType | undefined;
    this.path.narrate(
      ({ state }) => void state.push({ name, value: formatValue(value, shown, this.path) }),
    );
  }

  goOn(): Stage | undefined {
    const stage = this.takeAll();
    if (!stage) this.finish();
    return stage;
  }

  /** A statement leaves the agenda only once it is taken, so that a split can take it again. */
  protected takeAll(): Stage | undefined {
    for (let { agenda } = this.progress; agenda; { agenda } = this.progress) {
      const attempt = this.on(this.path);
      attempt.update({ agenda: agenda.rest });
      const stage = attempt.take(agenda.next);
      if (stage) return stage;
      this.progress = attempt.progress;
    }
    return undefined;
  }

  private push(steps: readonly Agenda['next'][]): void {
    this.update({ agenda: agendaOf(steps, this.progress.agenda) });
  }

  protected take(step: Agenda['next']): Stage | undefined {
    const { state, snapshots } = this.progress;
    switch (step.kind) {
      case 'assume':
        grant(this.condition(step), this.path, STATED);
        break;
      case 'assert':
        this.claim({
          holds: this.condition(step),
          statement: step.message ?? spelled(step.condition),
          span: step.span,
          explain: explainLine(step.condition, () => this.evaluator(), this.setting),
        });
        break;
      case 'cover':
        this.cover(step);
        break;
      case 'let':
        this.bind(
          step.name,
          ...this.read(
            (own) => [this.settledValue(step.value, own), own.typeOf(step.value)] as const,
          ),
        );
        break;
      case 'havoc': {
        const name = this.fresh(step.name);
        this.bind(
          step.name,
          step.type ? unknownValue(step.type, name) : variable(name, INTEGERS),
          step.type,
        );
        break;
      }
      case 'update':
        this.updateGhost(step);
        break;
      case 'if':
      case 'block':
        this.branch(step);
        break;
      case 'exit':
        this.exit(step.label);
        break;
      case 'within':
        this.push([...step.body, { kind: 'end', state }]);
        this.setWorld(snapshots.get(step.state)!.world);
        break;
      case 'end':
        if (step.state) this.setWorld(step.state.world);
        break;
      case 'snapshot':
        this.update({ snapshots: snapshots.set(step.name, state) });
        break;
      case 'unsupported':
        throw new Stuck(step.reason);
      default:
        return this.takeOwn(step);
    }
    return undefined;
  }

  /** On the way to the `cover` that is sought, a run meets those before it. */
  private cover(step: StatementOf<'cover'>): void {
    const { setting, path } = this;
    const isOnTheWay = setting.covers === step || (setting.covers && !step.isIndependent);
    if (!isOnTheWay && setting.purpose !== 'checking') return;
    grant(this.condition(step), path, STATED);
    if (setting.covers !== step) return;
    witness(setting, path);
    this.update({ agenda: undefined });
  }

  private updateGhost({ ghost: entry, value, everywhere = [] }: StatementOf<'update'>): void {
    const { world } = this.progress.state;
    const evaluator = this.evaluator();
    const view = evaluator.outlook.state as ProtocolView;
    const positions = everywhere.map(({ name }) =>
      entry.args.findIndex((key) => key.kind === 'variable' && key.name === name),
    );
    const at = (
      values: readonly Int[],
    ): Defined<ReturnType<ProtocolView['ghostEntry']> & { value: Int }> =>
      evaluator.isolated(
        (own) => ({ ...view.ghostEntry(entry, own), value: own.int(value) }),
        everywhere.reduce(
          (scope, binder, i) => bindKey(scope, binder, values[i]),
          new Scope(evaluator.scope),
        ),
      );
    const types = everywhere.map((binder) => ('type' in binder ? binder.type : UINT256));
    // It is shown to have a value for some keys of which nothing is known.
    const anyKeys = everywhere.map(
      ({ name, span }, i) =>
        unknownValue(types[i], `#any ${name} of ${entry.name} at ${span.start}`) as Int,
    );
    const { party, ghost, keys, value: only } = this.valueOf(at(anyKeys));
    if (everywhere.length === 0)
      return this.setWorld(withUpdate(world, party.index, ghost, keys, settled(only, this.path)));
    // The table serves all paths that go on from here, so nothing is left to be read on one of them.
    const holes = types.map((type) => placeholder(rangeOf(type)));
    const written = at(holes).value;
    this.setWorld(
      withTable(world, party.index, ghost, (asked, earlier) => {
        const values = positions.map((position) => asked[position]);
        const filling = new Map(holes.map((hole, i) => [hole, values[i]]));
        const isCovered = all([
          ...values.map((key, i) => inRange(key, rangeOf(types[i]))),
          ...asked.map((key, i) => eq(key, substitute(written.keys[i], filling))),
        ]);
        return ite(isCovered, substitute(written.value, filling), earlier());
      }),
    );
  }

  private exit(label: string): void {
    for (let { agenda } = this.progress; agenda; agenda = agenda.rest) {
      const { next } = agenda;
      if (next.kind !== 'end') continue;
      if (next.label === label) return this.update({ agenda });
      this.take(next);
    }
  }

  private branch(step: StatementOf<'if' | 'block'>): void {
    const condition =
      step.kind === 'if' ? this.path.simplify(settled(this.condition(step), this.path)) : true;
    const enter = (run: this): void => {
      if (step.kind === 'block') run.push([...step.body, { kind: 'end', label: step.label }]);
      else run.push(run.path.decide(condition) ? step.ifTrue : step.ifFalse);
    };
    const maySplit = step.kind === 'block' || isNode(condition);
    const isJoined =
      maySplit &&
      isJoinable(step) &&
      this.joined(
        { run: this.on(this.path), isEntered: false },
        {
          copy: ({ run, isEntered }, own) => ({ run: run.on(own), isEntered }),
          finish(subject) {
            if (!subject.isEntered) {
              subject.run.update({ agenda: undefined });
              enter(subject.run);
              subject.isEntered = true;
            }
            if (subject.run.takeAll()) throw new Stuck('a call cannot be joined');
            return subject.run.progress;
          },
        },
      );
    if (!isJoined) enter(this);
  }

  /** Goes on from the joined results of the work in all its cases, and says whether it could. */
  protected joined<Subject>(
    start: Subject,
    work: Pick<Work<Subject, P, ClaimCase>, 'copy' | 'finish'>,
  ): boolean {
    const { setting, path } = this;
    if (path.isReplay || setting.purpose === 'checking') return false;
    const whole = new ClaimCase(path, (obligation) => demand(obligation, setting, path));
    try {
      const result = inAllCases(start, whole, {
        ...work,
        text: '',
        join: (...cases) => this.either(...cases),
      });
      if (!result) throw new InfeasiblePath();
      this.progress = { ...result, agenda: this.progress.agenda };
      return true;
    } catch (error) {
      if (error instanceof Stuck) return false;
      throw error;
    }
  }

  private either(condition: Bool, yes: P, no: P): P {
    const refuse = (): never => {
      throw new Stuck('the states of two cases cannot be joined');
    };
    if (!haveSameStores(yes.state.world, no.state.world)) refuse();
    const pick = (a: Defined, b: Defined): Defined => {
      if (a === b) return a;
      if (a.checks.length + b.checks.length > 0) refuse();
      return { ...a, value: either(condition, a.value, b.value, this.path) };
    };
    return {
      ...yes,
      state: {
        ...yes.state,
        world: withEitherGhosts(condition, yes.state.world, no.state.world),
        opened: latestOf([yes.state.opened, no.state.opened]),
      },
      locals: yes.locals.mergeWith(pick, no.locals),
      snapshots: yes.snapshots.mergeWith((a, b) => (a === b ? a : refuse()), no.snapshots),
    };
  }
}
