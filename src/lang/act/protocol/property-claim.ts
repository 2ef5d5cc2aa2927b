// A property as one claim, whose stages are its calls.
import { Map as SharedMap } from 'immutable';
import { InputError } from '../../../base/input-error.ts';
import { textOf } from '../../../base/span.ts';
import { didYouMean } from '../../../base/suggest.ts';
import { tupleOf, unknownValue } from '../../../contract/abi-encoding.ts';
import type { Parameter } from '../../../contract/contract.ts';
import { formatValue, isTerm, type Tuple, type Value } from '../../../contract/values.ts';
import { endTransaction, PROVED, STATED } from '../../../kernel/evm/index.ts';
import type { Claim, ClaimPath, Obligation, Stage } from '../../../kernel/proof/index.ts';
import { add, any, type Bool, eq, flag, ge, type Int, not } from '../../../kernel/term/index.ts';
import { isDefined } from '../behaviour/pre-state.ts';
import type { Evaluator } from '../evaluate.ts';
import { SELF } from '../scene.ts';
import type { Defined } from '../scope.ts';
import type { AnyCallStep, CallStep, Expression, Identifier, Property, Step } from '../syntax.ts';
import { type DataType, typeOf } from '../text-widths.ts';
import {
  anyRequest,
  anySender,
  anyValue,
  type CallResult,
  type Entry,
  refuseDestruction,
  type Request,
  send,
  type Sending,
} from './calls.ts';
import {
  assumeStanding,
  callConditions,
  type Condition,
  insistOn,
  type Message,
  standingConditions,
  stillAssumed,
} from './conditions.ts';
import { requireAllKept } from './destruction.ts';
import { asResult, decodeAll, resolveCall, type ResolvedCall, resultType } from './functions.ts';
import { defined, demand, witness } from './goals.ts';
import { assumeInvariants, spelled } from './hypotheses.ts';
import { grant, settled } from './logic.ts';
import { ENVIRONMENT_NAMES, type Plan } from './plan.ts';
import { entriesFor, type Part } from './property-parts.ts';
import { evaluatorIn, withVariables } from './scopes.ts';
import { isReentrySafe, type Reentry, REENTRY_SAFE } from './semantics.ts';
import { fromPossibleSender, possibleSenders } from './senders.ts';
import {
  afterAnything,
  anyState,
  contractParties,
  type ContractParty,
  laterBlock,
  nextTransaction,
  oneOf,
  partyNamed,
  seekingWitness,
  type Setting,
  type State,
} from './state.ts';
import { presentation, tellEvent, tellStart, tellWait } from './story.ts';
import { afterOutermostCall, betweenCalls, withAnyTransients } from './transactions.ts';

export interface PropertySetting extends Setting {
  readonly plan: Plan<Property>;
  readonly part?: Part;
}

/** How far a run of the steps has come. */
interface Progress {
  readonly state: State;
  readonly position: number;
  /** The invariants whose conditions the run has kept. */
  readonly assumed: Setting['assumed'];
  /**
   * Whether a contract under proof has sent the last call, which is then a part of a larger one.
   */
  readonly isInner?: boolean;
  readonly locals: SharedMap<string, Defined<Value>>;
  readonly snapshots: SharedMap<string, State>;
}

/** The steps on one path, up to the next call. */
class Run {
  constructor(
    private readonly setting: PropertySetting,
    private readonly path: ClaimPath,
    private progress: Progress,
  ) {}

  /** The value of something in the present state, once it is shown to have one. */
  private read<T>(compute: (evaluator: Evaluator) => T): T {
    const {
      setting,
      path,
      progress: { state, locals, snapshots },
    } = this;
    const scope = locals.reduce(
      (bound, { value, checks, type }, name) => bound.bind(name, value, checks, type),
      withVariables(setting.plan),
    );
    const standpoint = {
      setting,
      path,
      self: partyNamed(state, SELF)!,
      plan: setting.plan,
      locals: scope,
      snapshots: new Map(snapshots),
    };
    const result = evaluatorIn(state, standpoint).isolated(compute);
    if (!this.isForgotten) return defined(result, setting, path);
    grant(isDefined(result.checks), path, PROVED.theorem);
    return result.value;
  }

  private get isForgotten(): boolean {
    return this.progress.position <= (this.setting.part?.from ?? 0);
  }

  private claim(obligation: Obligation): void {
    if (!this.isForgotten) demand(obligation, this.setting, this.path);
    else grant(obligation.holds, this.path, PROVED.theorem);
  }

  private settledValue(expression: Expression, evaluator: Evaluator): Value {
    const value = evaluator.value(expression);
    return isTerm(value) ? settled(value, this.path) : value;
  }

  private word(expression: Expression, bits: number): Int {
    return this.read((own) =>
      own.word(settled(own.int(expression), this.path), expression.span, bits),
    );
  }

  private update(changes: Partial<Progress>): void {
    this.progress = { ...this.progress, ...changes };
  }

  private bind(
    { name, span }: Identifier,
    value: Value,
    type?: DataType,
    checks: Defined['checks'] = [],
  ): void {
    const { accounts, definitions } = this.setting.plan;
    if (
      ENVIRONMENT_NAMES.includes(name) ||
      definitions.has(name) ||
      accounts.some((account) => account.name === name)
    ) {
      throw new InputError(`\`${name}\` already has a meaning in this spec`, span);
    }
    if (name === '_') return;
    this.update({ locals: this.progress.locals.set(name, { value, checks, type }) });
    if (checks.length === 0 && name !== REENTRY_SAFE)
      this.path.narrate(
        ({ state }) => void state.push({ name, value: formatValue(value, undefined, this.path) }),
      );
  }

  goOn(): Stage | undefined {
    const { setting, path } = this;
    const {
      part,
      plan: {
        spec: { steps },
      },
    } = setting;
    for (const step of steps.slice(this.progress.position, part?.to)) {
      this.update({ position: this.progress.position + 1 });
      if (step.kind !== 'call' && step.kind !== 'callAny') this.take(step);
      else if (this.isForgotten) this.skip(step);
      else return step.kind === 'call' ? this.call(step) : this.callAny(step);
    }
    if (!part) witness(setting, path);
    return undefined;
  }

  /**
   * Time and unknown code are taken to keep the conditions, unless the run itself has broken one.
   */
  private get hasKeptAll(): boolean {
    return this.progress.assumed.length === this.setting.assumed.length;
  }

  /** The setting, without the invariants whose conditions fail here or have failed before. */
  private keeping(conditions: (setting: Setting) => Iterable<Condition>): PropertySetting {
    const setting = { ...this.setting, assumed: this.progress.assumed };
    this.update({ assumed: stillAssumed(conditions(setting), setting, this.path) });
    return { ...setting, assumed: this.progress.assumed };
  }

  /**
   * Where the code has not been followed to the end of a call, the invariants say what holds there.
   */
  private afterCall(isFollowed: boolean): void {
    if (this.progress.isInner)
      this.update({ state: withAnyTransients(this.progress.state, `the end of ${this.label}`) });
    const {
      path,
      progress: { state },
    } = this;
    const setting = this.keeping((own) => standingConditions(state, own, path));
    if (!isFollowed) assumeInvariants('between calls', state, setting, path);
  }

  private senderAndValue(step: CallStep | AnyCallStep): Pick<Message, 'sender' | 'value'> {
    const value = step.value
      ? this.word(step.value, 256)
      : step.kind === 'call'
        ? 0n
        : anyValue(this.label);
    return { sender: step.sender ? this.word(step.sender, 160) : anySender(this.label), value };
  }

  /**
   * The contracts under proof that may be the sender. A step that names one asks what happens if
   * that one calls, and needs no call to lead there. An invariant says nothing of a call from such
   * a contract, which is a part of a larger one.
   */
  private contractSenders(
    step: CallStep | AnyCallStep,
    sender: Int,
    entries: readonly Entry[],
  ): ContractParty[] {
    const { setting, path, progress } = this;
    const named = contractParties(progress.state).filter(
      ({ name }) => step.sender?.kind === 'name' && step.sender.name === name,
    );
    const possible =
      named.length > 0 ? [] : possibleSenders(sender, entries, progress.state, setting, path);
    const isInner = any([...named, ...possible].map(({ address }) => eq(sender, address)));
    this.update({ isInner: !path.decide(not(isInner)) });
    if (!this.progress.isInner) return possible;
    // Such a call begins in the middle of another, which may have left anything in transient
    // storage.
    this.update({ assumed: [], state: withAnyTransients(progress.state, this.label) });
    return possible;
  }

  /** A call that may have done anything that keeps the invariants. */
  private skip(step: (CallStep | AnyCallStep) & Pick<Step, 'span'>): void {
    const {
      setting,
      path,
      label,
      progress: { state: before },
    } = this;
    const party = this.target(step.account);
    const resolved = step.kind === 'call' ? this.resolve(step, party) : undefined;
    const message = {
      party,
      abi: resolved?.abi,
      args: resolved && ((): readonly Value[] => resolved.args),
      ...this.senderAndValue(step),
    };
    const outputs = resolved?.abi.outputs ?? [];
    const functions = step.kind === 'call' ? [resolved!.abi] : entriesFor(step, party.contract);
    const entries = functions.map((abi) => ({ party, abi }));
    this.contractSenders(step, message.sender, entries);
    this.keeping((own) => callConditions(message, before, own, path));
    this.update({
      state: afterOutermostCall(afterAnything(before, ` ${label}`, setting), label, setting, path),
    });
    this.afterCall(false);
    this.bind({ name: REENTRY_SAFE, span: setting.plan.spec.span }, flag(`#safety of ${label}`));
    if (step.kind === 'callAny') return;
    const values = tupleOf(
      outputs.map(({ type }, i) => unknownValue(type, `result ${i + 1} of ${label}`)),
      outputs,
    );
    const succeeds = step.mode === 'try' ? flag(`#success of ${label}`) : true;
    this.bindResults(step, succeeds, values, outputs);
  }

  private bindResults(
    { success, results }: CallStep,
    succeeds: Bool,
    values: Tuple,
    outputs: readonly Parameter[],
  ): void {
    if (success) this.bind(success, succeeds);
    results.forEach((result, i) => {
      const checks =
        succeeds === true
          ? []
          : [
              {
                holds: succeeds,
                problem: 'has no value where the call reverts',
                span: result.span,
              },
            ];
      this.bind(
        result,
        results.length === 1 ? asResult(values) : values.items[i],
        results.length === 1 ? resultType(outputs) : outputs[i].type,
        checks,
      );
    });
  }

  private take(step: Exclude<Step, CallStep | AnyCallStep>): void {
    const {
      path,
      progress: { state, snapshots },
    } = this;
    switch (step.kind) {
      case 'assume':
        return grant(
          this.read((own) => own.bool(step.condition)),
          path,
          STATED,
        );
      case 'assert':
        return this.claim({
          holds: this.read((own) => own.bool(step.condition)),
          statement: spelled(step.condition),
          span: step.span,
        });
      case 'forget':
        return;
      case 'assign':
        return this.bind(
          step.variable,
          ...this.read(
            (own) => [this.settledValue(step.value, own), typeOf(step.value, own.scope)] as const,
          ),
        );
      case 'wait':
        return this.wait(step.seconds);
      case 'snapshot':
        return this.update({ snapshots: snapshots.set(step.name.name, state) });
      case 'restore': {
        const { name, span } = step.name;
        if (!snapshots.has(name))
          throw new InputError(
            `there is no snapshot \`${name}\`.${didYouMean(name, snapshots.keys())}`,
            span,
          );
        tellEvent(1n, () => `restore ${name}`, path);
        // Calls from one snapshot may have different origins, as calls in a row may.
        const { world, environment } = snapshots.get(name)!;
        return this.update({
          state: { ...state, world, environment: nextTransaction(environment, this.label) },
        });
      }
    }
  }

  private get label(): string {
    return `step ${this.progress.position}`;
  }

  private wait(seconds: Expression | undefined): void {
    const {
      setting,
      path,
      progress: { state },
    } = this;
    const later = {
      ...state,
      world: endTransaction(state.world),
      environment: laterBlock(state.environment, this.label, setting, path),
    };
    if (seconds) {
      const duration = this.read((own) => {
        const value = own.int(seconds);
        own.check(ge(value, 0n), 'may be negative, and time only moves on', seconds.span);
        return value;
      });
      grant(
        eq(later.environment.timestamp, add(state.environment.timestamp, duration)),
        path,
        STATED,
      );
    }
    tellWait(state, later, path);
    if (this.hasKeptAll) assumeStanding(later, setting, path);
    this.update({ state: later });
    this.keeping((own) => standingConditions(later, own, path));
  }

  private target(account: Identifier | undefined): ContractParty {
    const party = partyNamed(this.progress.state, account?.name ?? SELF);
    if (!party?.contract)
      throw new InputError(
        `say which code \`${account!.name}\` holds, under \`for all\`: \`${account!.name} : address SomeContract\``,
        account!.span,
      );
    return party as ContractParty;
  }

  private resolve({ name, args }: CallStep, { contract }: ContractParty): ResolvedCall {
    return this.read((own) =>
      resolveCall(name, args, contract, own, (arg) => this.settledValue(arg, own)),
    );
  }

  private sending(
    request: Omit<Request, 'sender' | 'value'>,
    step: CallStep | AnyCallStep,
    manner: Pick<Sending, 'interest' | 'claimsSuccess'>,
    conclude?: (run: Run, ending: CallResult) => void,
  ): Stage | undefined {
    const message = { ...request, ...this.senderAndValue(step) };
    const senders = this.contractSenders(step, message.sender, [message]);
    const setting = this.keeping((own) =>
      callConditions(message, this.progress.state, own, this.path),
    );
    const { label, progress } = this;
    const reentry: Reentry = {
      leave: (state, path) =>
        insistOn(
          standingConditions(state, setting, path),
          'where unknown code is called',
          setting,
          path,
        ),
      resume: (before, after, path) => {
        if (this.hasKeptAll) assumeStanding(after, setting, path);
        assumeInvariants('during calls', after, setting, path, before);
        requireAllKept(after, setting, path);
        return after;
      },
    };
    const goOn = (ending: CallResult, path: ClaimPath): Stage | undefined => {
      const { state: end, machine } = ending;
      const metUnknownCode =
        end.world.unknownCode !== progress.state.world.unknownCode &&
        end.world.unknownCode !== undefined;
      // Neither unknown code nor a forgotten call says whether it destroyed a contract.
      if (
        (metUnknownCode && setting.purpose === 'proving') ||
        (setting.part?.to ?? Infinity) < setting.plan.spec.steps.length
      )
        refuseDestruction(end);
      const locals = progress.locals.set(REENTRY_SAFE, {
        value: isReentrySafe(machine),
        checks: [],
      });
      const run = new Run(this.setting, path, {
        ...progress,
        state: afterOutermostCall(end, label, setting, path),
        locals,
      });
      run.afterCall(!metUnknownCode);
      conclude?.(run, ending);
      return run.goOn();
    };
    return fromPossibleSender(message, senders, progress.state, setting, this.path, (sent, path) =>
      send(sent, progress.state, { setting, reentry, ...manner }, path, goOn),
    );
  }

  private call(step: CallStep & Pick<Step, 'span'>): Stage | undefined {
    const { mode, name, results, span } = step;
    const party = this.target(step.account);
    const { abi, args, data } = this.resolve(step, party);
    const { outputs } = abi;
    if (
      results.length > outputs.length ||
      (results.length > 1 && results.length < outputs.length)
    ) {
      throw new InputError(
        `\`${name.name}\` returns ${outputs.length === 1 ? 'one value' : `${outputs.length} values`}`,
        results[results.length - 1].span,
      );
    }
    const request = { party, abi, label: this.label, data, inputs: abi.inputs, args: () => args };
    const manner = {
      interest: mode === 'call' ? 'successes' : 'all runs',
      claimsSuccess: mode === 'must' || mode === 'try' ? mode : undefined,
    } as const;
    return this.sending(request, step, manner, (run, { machine, succeeds, told }) => {
      const { setting, path } = run;
      if (mode === 'must' || mode === 'reverts') {
        const expected = mode === 'must' ? 'success' : 'a revert';
        const explain: Obligation['explain'] = (trace) => ({
          expected,
          actual: `the call ${told()}`,
          source: setting.context.sources.lastSource(trace),
        });
        run.claim({
          holds: succeeds === (mode === 'must'),
          statement: `\`${textOf(name.span)}\` ${mode === 'must' ? 'succeeds' : 'reverts'}`,
          span,
          explain,
        });
      }
      const nothing = tupleOf(
        outputs.map(({ type }, i) => unknownValue(type, `#no result ${i}`)),
        outputs,
      );
      run.bindResults(
        step,
        succeeds,
        succeeds && results.length > 0
          ? decodeAll(outputs, machine.outcome!.output, path)
          : nothing,
        outputs,
      );
    });
  }

  private callAny(step: AnyCallStep & Pick<Step, 'span'>): Stage | undefined {
    const { setting, path, label } = this;
    const party = this.target(step.account);
    const abi =
      setting.part?.entry?.step === step
        ? setting.part.entry.abi
        : oneOf(entriesFor(step, party.contract), label, path);
    return this.sending(anyRequest({ party, abi }, label, setting, path), step, {
      interest: 'changes',
    });
  }
}

export function propertyClaim(setting: PropertySetting): Claim {
  const start = (path: ClaimPath): Stage | undefined => {
    const state = betweenCalls(anyState(setting, path), setting, path);
    tellStart(state, setting, path);
    assumeStanding(state, setting, path);
    assumeInvariants('between calls', state, setting, path);
    return new Run(setting, path, {
      state,
      position: 0,
      assumed: setting.assumed,
      locals: SharedMap(),
      snapshots: SharedMap(),
    }).goOn();
  };
  return {
    ...presentation(setting),
    title: setting.part?.entry && (setting.part.entry.abi?.signature ?? 'fallback'),
    vacuity: setting.part ? undefined : 'no run gets through all its steps',
    forWitness: () => propertyClaim(seekingWitness(setting)),
    start,
  };
}
