// A rule as one claim, whose stages are its calls.
import { Map as SharedMap } from 'immutable';
import { InputError } from '../../base/input-error.ts';
import { spelled } from '../../base/span.ts';
import type { Parameter } from '../../contract/contract.ts';
import { formatValue, isTerm, type Tuple, type Value } from '../../contract/values.ts';
import { Bytes, endTransaction, PROVED, STATED, unknownAnswer } from '../../kernel/evm/index.ts';
import type { Claim, ClaimPath, Obligation, Stage } from '../../kernel/proof/index.ts';
import { add, any, type Bool, eq, flag, ge, type Int, not } from '../../kernel/term/index.ts';
import type { DataType } from '../../spec/data-types.ts';
import type { Evaluator } from '../../spec/evaluate.ts';
import { type Expr, REENTRY_SAFE, SELF } from '../../spec/expression.ts';
import type { Callee, CallStatement, Statement } from '../../spec/protocol.ts';
import { type Defined, isDefined } from '../../spec/scope.ts';
import {
  anyRequest,
  anySender,
  anyValue,
  type CallResult,
  type Entry,
  plainCalldata,
  refuseDestruction,
  type Request,
  send,
  type Sending,
} from './calls.ts';
import {
  assumeStanding,
  callConditions,
  type CallFacts,
  type Condition,
  insistOn,
  standingConditions,
  stillAssumed,
} from './conditions.ts';
import { requireAllKept } from './destruction.ts';
import {
  asResult,
  decodeAll,
  resolveCall,
  type ResolvedCall,
  resultType,
  unknownResults,
} from './functions.ts';
import { defined, demand, witness } from './goals.ts';
import { assumeInvariants } from './hypotheses.ts';
import { grant, settled } from './logic.ts';
import type { RulePlan } from './plan.ts';
import { entriesFor, type Part } from './rule-parts.ts';
import { evaluatorIn, variablesOf } from './scopes.ts';
import { isReentrySafe, type Reentry } from './semantics.ts';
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

export interface RuleSetting extends Setting {
  readonly plan: RulePlan;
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
    private readonly setting: RuleSetting,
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
      (bound, { value, checks, type }, name) => bound.bind(name, value, type, checks),
      variablesOf(setting.plan),
    );
    const standpoint = {
      setting,
      path,
      self: partyNamed(state, SELF)!,
      locals: scope,
      earlier: new Map(snapshots),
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

  private settledValue(expression: Expr, evaluator: Evaluator): Value {
    const value = evaluator.value(expression);
    return isTerm(value) ? settled(value, this.path) : value;
  }

  private word(expression: Expr, bits: number): Int {
    return this.read((own) =>
      own.asWord(settled(own.int(expression), this.path), expression.span, bits),
    );
  }

  private update(changes: Partial<Progress>): void {
    this.progress = { ...this.progress, ...changes };
  }

  private bind(name: string, value: Value, type?: DataType, checks: Defined['checks'] = []): void {
    if (name === '_') return;
    this.update({ locals: this.progress.locals.set(name, { value, checks, type }) });
    if (checks.length === 0 && name !== REENTRY_SAFE)
      this.path.narrate(
        ({ state }) => void state.push({ name, value: formatValue(value, undefined, this.path) }),
      );
  }

  goOn(): Stage | undefined {
    const { setting, path } = this;
    const { part, plan } = setting;
    for (const step of plan.statements.slice(this.progress.position, part?.to)) {
      this.update({ position: this.progress.position + 1 });
      if (step.kind !== 'call') this.take(step);
      else if (this.isForgotten) this.skip(step);
      else return this.call(step);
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
  private keeping(conditions: (setting: Setting) => Iterable<Condition>): RuleSetting {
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

  private senderAndValue(step: CallStatement): Pick<CallFacts, 'sender' | 'value'> {
    const value = step.value
      ? this.word(step.value, 256)
      : step.callee.kind === 'any'
        ? anyValue(this.label)
        : 0n;
    return { sender: step.sender ? this.word(step.sender, 160) : anySender(this.label), value };
  }

  /**
   * The contracts under proof that may be the sender. A step that names one asks what happens if
   * that one calls, and needs no call to lead there. An invariant says nothing of a call from such
   * a contract, which is a part of a larger one.
   */
  private contractSenders(
    step: CallStatement,
    sender: Int,
    entries: readonly Entry[],
  ): ContractParty[] {
    const { setting, path, progress } = this;
    const named = contractParties(progress.state).filter(
      ({ name }) => step.sender?.kind === 'variable' && step.sender.name === name,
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
  private skip(step: CallStatement): void {
    const {
      setting,
      path,
      label,
      progress: { state: before },
    } = this;
    const party = this.target(step.account);
    const resolved = step.callee.kind === 'function' ? this.resolve(step.callee, party) : undefined;
    const message = {
      party,
      abi: resolved?.abi,
      args: resolved && ((): readonly Value[] => resolved.args),
      ...this.senderAndValue(step),
    };
    this.contractSenders(
      step,
      message.sender,
      resolved ? [message] : this.entriesAt(step.callee, party),
    );
    this.keeping((own) => callConditions(message, before, own, path));
    this.update({
      state: afterOutermostCall(afterAnything(before, ` ${label}`, setting), label, setting, path),
    });
    this.afterCall(false);
    this.bind(REENTRY_SAFE, flag(`#safety of ${label}`));
    const outputs = resolved?.abi.outputs ?? [];
    const succeeds = step.mode === 'try' ? flag(`#success of ${label}`) : true;
    const values = unknownResults(outputs, (i) => `result ${i + 1} of ${label}`);
    this.bindResults(step, succeeds, unknownAnswer(` of ${label}`).output, values, outputs);
  }

  private bindResults(
    step: CallStatement,
    succeeds: Bool,
    output: Bytes,
    values: Tuple,
    outputs: readonly Parameter[],
  ): void {
    const { results } = step;
    if (step.success) this.bind(step.success, succeeds);
    if (step.output) this.bind(step.output, output);
    results.forEach(({ name, span }, i) => {
      const checks =
        succeeds === true
          ? []
          : [{ holds: succeeds, problem: 'has no value where the call reverts', span }];
      if (results.length === 1) this.bind(name, asResult(values), resultType(outputs), checks);
      else this.bind(name, values.items[i], outputs[i].type, checks);
    });
  }

  private take(step: Exclude<Statement, CallStatement>): void {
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
      case 'let':
        return this.bind(
          step.name,
          ...this.read(
            (own) => [this.settledValue(step.value, own), own.typeOf(step.value)] as const,
          ),
        );
      case 'wait':
        return this.wait(step.seconds);
      case 'snapshot':
        return this.update({ snapshots: snapshots.set(step.name, state) });
      case 'restore': {
        const { name } = step;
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

  private wait(seconds: Expr | undefined): void {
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

  private target(account: string): ContractParty {
    return partyNamed(this.progress.state, account) as ContractParty;
  }

  private entriesAt(callee: Callee, party: ContractParty): Entry[] {
    return entriesFor(callee, party.contract, this.setting.context).map((abi) => ({ party, abi }));
  }

  private resolve(
    { function: name, args }: Callee & { kind: 'function' },
    { contract }: ContractParty,
  ): ResolvedCall {
    return this.read((own) =>
      resolveCall(name, args, contract, own, (arg) => this.settledValue(arg, own)),
    );
  }

  private sending(
    request: Omit<Request, 'sender' | 'value'>,
    step: CallStatement,
    manner: Pick<Sending, 'interest' | 'claimsSuccess'>,
    conclude: (run: Run, ending: CallResult) => void,
  ): Stage | undefined {
    const message = { ...request, ...this.senderAndValue(step) };
    // Plain calldata may select any function.
    const isPlain = step.callee.kind === 'calldata';
    const senders = this.contractSenders(
      step,
      message.sender,
      isPlain ? this.entriesAt(step.callee, message.party) : [message],
    );
    const facts = isPlain ? { ...message, args: undefined } : message;
    const setting = this.keeping((own) =>
      callConditions(facts, this.progress.state, own, this.path),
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
        (setting.part?.to ?? Infinity) < setting.plan.statements.length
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
      conclude(run, ending);
      return run.goOn();
    };
    return fromPossibleSender(message, senders, progress.state, setting, this.path, (sent, path) =>
      send(sent, progress.state, { setting, reentry, ...manner }, path, goOn),
    );
  }

  private requestOf(step: CallStatement): Omit<Request, 'sender' | 'value'> {
    const { setting, path, label } = this;
    const [{ callee }, party] = [step, this.target(step.account)];
    if (callee.kind === 'function') {
      const { abi, args, data } = this.resolve(callee, party);
      return { party, abi, label, data, inputs: abi.inputs, args: () => args };
    }
    if (callee.kind === 'calldata')
      return { party, label, ...plainCalldata(this.read((own) => own.bytes(callee.data))) };
    const chosen =
      setting.part?.entry?.step === step
        ? setting.part.entry
        : oneOf(this.entriesAt(callee, party), label, path);
    return anyRequest({ party, abi: chosen.abi }, label, setting, path);
  }

  private call(step: CallStatement): Stage | undefined {
    const { mode, callee, results, span } = step;
    const request = this.requestOf(step);
    const { name = 'the call', outputs = [] } = callee.kind === 'function' ? request.abi! : {};
    if (results.length > outputs.length || (results.length > 1 && results.length < outputs.length))
      throw new InputError(
        `\`${name}\` returns ${outputs.length === 1 ? 'one value' : `${outputs.length} values`}`,
        results.at(-1)!.span,
      );
    const isOnlyForChanges = callee.kind === 'any' && step.output === undefined;
    const manner = {
      interest: mode !== 'call' ? 'all runs' : isOnlyForChanges ? 'changes' : 'successes',
      claimsSuccess: mode === 'must' || mode === 'try' ? mode : undefined,
    } as const;
    return this.sending(request, step, manner, (run, { machine, succeeds, told }) => {
      const { setting, path } = run;
      if (mode === 'must' || mode === 'reverts') {
        run.claim({
          holds: succeeds === (mode === 'must'),
          statement: `\`${name}\` ${mode === 'must' ? 'succeeds' : 'reverts'}`,
          span,
          explain: (trace) => ({
            expected: mode === 'must' ? 'success' : 'a revert',
            actual: `the call ${told()}`,
            source: setting.context.sources.lastSource(trace),
          }),
        });
      }
      const { output } = machine.outcome!;
      const values =
        succeeds && results.length > 0
          ? decodeAll(outputs, output, path)
          : unknownResults(outputs, (i) => `#no result ${i}`);
      run.bindResults(step, succeeds, output, values, outputs);
    });
  }
}

export function ruleClaim(setting: RuleSetting): Claim {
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
    forWitness: () => ruleClaim(seekingWitness(setting)),
    start,
  };
}
