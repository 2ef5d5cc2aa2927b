// A rule as one claim, whose stages are its calls.
import { Map as SharedMap } from 'immutable';
import { InputError } from '../../base/input-error.ts';
import { unknownValue } from '../../contract/abi-encoding.ts';
import { Blame } from '../../contract/blame.ts';
import type { Parameter } from '../../contract/contract.ts';
import type { Tuple, Value } from '../../contract/values.ts';
import {
  Bytes,
  endTransaction,
  PROVED,
  STATED,
  Stuck,
  unknownAnswer,
} from '../../kernel/evm/index.ts';
import type { Claim, ClaimPath, Obligation, Stage } from '../../kernel/proof/index.ts';
import { add, any, type Bool, eq, flag, ge, type Int, not } from '../../kernel/term/index.ts';
import { type Expr, REENTRY_SAFE } from '../../spec/expression.ts';
import {
  type Callee,
  type CallStatement,
  type Statement,
  statementsIn,
} from '../../spec/protocol.ts';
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
  standingConditions,
  stillAssumed,
} from './conditions.ts';
import {
  asResult,
  decodeAll,
  resolveCall,
  type ResolvedCall,
  resultType,
  unknownResults,
} from './functions.ts';
import { witness } from './goals.ts';
import { assumeInvariants } from './hypotheses.ts';
import { grant } from './logic.ts';
import { type Message, messageValue } from './message-value.ts';
import { holdsFromAnyState, type RulePlan } from './plan.ts';
import { entriesFor, type Part } from './rule-parts.ts';
import { reentryInRule } from './rule-reentry.ts';
import { variablesOf } from './scopes.ts';
import { isReentrySafe } from './semantics.ts';
import { fromPossibleSender, maySucceed, possibleSenders } from './senders.ts';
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
} from './state.ts';
import { type Agenda, agendaOf, Interpreter, type Progress } from './statements.ts';
import { presentation, tellEvent, tellStart, tellWait } from './story.ts';
import { afterOutermostCall, betweenCalls, withAnyTransients } from './transactions.ts';

export interface RuleSetting extends Setting {
  readonly plan: RulePlan;
  readonly part?: Part;
  /** Further invariants, which are known of the first state only. */
  readonly assumedAtFirst?: Setting['assumed'];
  /** Hears of each call to unknown code that may call back. */
  readonly onReentry?: () => void;
}

interface RuleProgress extends Progress {
  /** How many of the rule's own steps have been begun, and what the present one is called. */
  readonly position: number;
  readonly label: string;
  /** The invariants whose conditions the run has kept. */
  readonly assumed: Setting['assumed'];
  /**
   * Whether a contract under proof has sent the last call, which is then a part of a larger one.
   */
  readonly isInner?: boolean;
}

/** The steps on one path, up to the next call. */
class Run extends Interpreter<RuleSetting, RuleProgress> {
  protected override valueOf<T>(result: Defined<T>): T {
    if (!this.isForgotten) return super.valueOf(result);
    grant(isDefined(result.checks), this.path, PROVED.theorem);
    return result.value;
  }

  private get isForgotten(): boolean {
    return this.progress.position <= (this.setting.part?.from ?? 0);
  }

  protected override claim(obligation: Obligation): void {
    if (!this.isForgotten) super.claim(obligation);
    else grant(obligation.holds, this.path, PROVED.theorem);
  }

  protected override take(step: Agenda['next']): Stage | undefined {
    const { statements } = this.setting.plan;
    if (step.kind !== 'end')
      this.update({
        position: statements.indexOf(step) + 1 || this.progress.position,
        label: `step ${statementsIn(statements).indexOf(step) + 1}`,
      });
    return super.take(step);
  }

  protected override finish(): void {
    const { setting, path } = this;
    if (!setting.part && !setting.covers) witness(setting, path);
  }

  private noteSafety(isSafe: Bool): void {
    this.update({ locals: this.progress.locals.set(REENTRY_SAFE, { value: isSafe, checks: [] }) });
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
    const kept = step.mode === 'call' ? entries.filter(maySucceed) : entries;
    const possible =
      named.length > 0 ? [] : possibleSenders(sender, kept, progress.state, setting, path);
    const isInner = any([...named, ...possible].map(({ address }) => eq(sender, address)));
    this.update({ isInner: !path.decide(not(isInner)) });
    if (!this.progress.isInner) return possible;
    // Such a call begins in the middle of another, which may have left anything in transient
    // storage.
    this.update({
      assumed: progress.assumed.filter(holdsFromAnyState),
      state: withAnyTransients(progress.state, this.label),
    });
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
    if (step.message)
      this.bindMessage(step.message, {
        ...message,
        data: unknownValue({ kind: 'bytes' }, `#calldata of ${label}`) as Bytes,
      });
    this.noteSafety(flag(`#safety of ${label}`));
    const outputs = resolved?.abi.outputs ?? [];
    const succeeds = step.mode === 'try' ? flag(`#success of ${label}`) : true;
    const values = unknownResults(outputs, (i) => `result ${i + 1} of ${label}`);
    this.bindResults(step, succeeds, unknownAnswer(` of ${label}`).output, values, outputs);
  }

  private bindMessage(name: string, request: Message): void {
    const message = messageValue(request, this.path);
    this.update({ locals: this.progress.locals.set(name, { value: message, checks: [] }) });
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

  protected takeOwn(step: Statement): Stage | undefined {
    if (step.kind === 'call' && !this.isForgotten) return this.call(step);
    if (step.kind === 'call') this.skip(step);
    else if (step.kind === 'wait') this.wait(step.seconds);
    else if (step.kind === 'restore') this.restore(step.name);
    else if (step.kind !== 'forget') throw new Stuck(`a rule cannot take \`${step.kind}\``);
    return undefined;
  }

  private restore(name: string): void {
    const { state, snapshots } = this.progress;
    tellEvent(1n, () => `restore ${name}`, this.path);
    // Calls from one snapshot may have different origins, as calls in a row may.
    const { world, environment } = snapshots.get(name)!;
    this.update({
      state: { ...state, world, environment: nextTransaction(environment, this.label) },
    });
  }

  private get label(): string {
    return this.progress.label;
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
    const reentry = reentryInRule(setting, this.hasKeptAll);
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
      const run = new Run(this.setting, path, {
        ...progress,
        state: afterOutermostCall(end, label, setting, path),
      });
      run.noteSafety(isReentrySafe(machine));
      if (step.message) run.bindMessage(step.message, message);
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
    const isOnlyForChanges =
      callee.kind === 'any' && step.output === undefined && step.message === undefined;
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
          explain: (replay) => ({
            expected: mode === 'must' ? 'success' : 'a revert',
            actual: `the call ${told()}`,
            ...new Blame(replay, setting.context.sources).brokenState(),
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
    const assumed = [...setting.assumed, ...(setting.assumedAtFirst ?? [])];
    assumeInvariants('between calls', state, { ...setting, assumed }, path);
    return new Run(setting, path, {
      state,
      agenda: agendaOf(setting.plan.statements.slice(0, setting.part?.to)),
      outer: variablesOf(setting.plan),
      position: 0,
      label: '',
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
