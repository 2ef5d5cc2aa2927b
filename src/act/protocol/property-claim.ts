// A property as one claim, whose stages are its calls.
import { Map as SharedMap } from 'immutable';
import { endTransaction } from '../../evm/index.ts';
import type { Claim, ClaimPath, Obligation, Stage } from '../../prove/index.ts';
import { tupleOf, unknownValue } from '../../solidity/abi-encoding.ts';
import type { Contract } from '../../solidity/contract.ts';
import { formatValue, isTerm, type Value } from '../../solidity/values.ts';
import { InputError } from '../../source/input-error.ts';
import { textOf } from '../../source/span.ts';
import { didYouMean } from '../../source/suggest.ts';
import { add, eq, ge, type Int } from '../../term/index.ts';
import type { Evaluator } from '../evaluate.ts';
import { SELF } from '../scene.ts';
import type { Defined } from '../scope.ts';
import type { AnyCallStep, CallStep, Expression, Identifier, Property, Step } from '../syntax.ts';
import { type DataType, typeOf } from '../text-widths.ts';
import { anyRequest, anySender, type Ending, type Entry, type Interest, refuseDestruction, type Request, send } from './calls.ts';
import { asResult, decodeAll, functionsNamed, resolveCall, resultType } from './functions.ts';
import { assumeInvariants, assumeStanding, spelled } from './hypotheses.ts';
import { defined, demand, grant, isTaken, settled, witness } from './logic.ts';
import { ENVIRONMENT_NAMES, type Plan } from './plan.ts';
import { evaluatorIn, withVariables } from './scopes.ts';
import { isReentrySafe, type Reentry, REENTRY_SAFE } from './semantics.ts';
import { anyState, type ContractParty, laterBlock, nextTransaction, oneOf, partyNamed, type Setting, type State } from './state.ts';
import { presentation, tellEvent, tellStart, tellWait } from './story.ts';

export interface PropertySetting extends Setting {
  readonly plan: Plan<Property>;
  /** Set for a claim that covers one function of a `call any` step. The parts need only one witness between them. */
  readonly part?: { readonly step: Step; readonly abi: Entry['abi']; readonly shared: { hasWitness: boolean } };
}

function entriesFor({ filter, span }: AnyCallStep & Pick<Step, 'span'>, contract: Contract): Entry['abi'][] {
  const isOther = ({ name }: Identifier): boolean => (name === 'fallback' || name === 'receive') && !contract.abi.functions.some((abi) => abi.name === name);
  const lone = filter?.functions.find(({ name }) => isOther(name) && name.name === 'receive');
  if (lone) throw new InputError('write `fallback` here, for all calldata that selects no function', lone.name.span);
  const listed = (filter?.functions ?? []).flatMap(({ name, parameters }): Entry['abi'][] => (isOther(name) ? [undefined] : functionsNamed(name, parameters, contract)));
  const entries = [...contract.abi.functions, undefined].filter((abi) => listed.includes(abi) === (filter?.kind === 'only'));
  if (entries.length === 0) throw new InputError('this leaves no function to call', span);
  return entries;
}

/** The parts that together cover a property with a `call any` of its own contract. None for any other. */
export function partsOf({ spec, contract }: Plan<Property>): NonNullable<PropertySetting['part']>[] {
  const step = spec.steps.find((candidate) => candidate.kind === 'callAny' && !candidate.account);
  const shared = { hasWitness: false };
  return step?.kind === 'callAny' ? entriesFor(step, contract).map((abi) => ({ step, abi, shared })) : [];
}

/** How far a run of the steps has come. */
interface Progress {
  readonly state: State;
  readonly position: number;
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
    const { setting, path, progress: { state, locals, snapshots } } = this;
    const scope = locals.reduce((bound, { value, checks, type }, name) => bound.bind(name, value, checks, type), withVariables(setting.plan));
    const standpoint = { setting, path, self: partyNamed(state, SELF)!, plan: setting.plan, locals: scope, snapshots: new Map(snapshots) };
    return defined(evaluatorIn(state, standpoint).isolated(compute), setting, path);
  }

  private settledValue(expression: Expression, evaluator: Evaluator): Value {
    const value = evaluator.value(expression);
    return isTerm(value) ? settled(value, this.path) : value;
  }

  private word(expression: Expression, bits: number): Int {
    return this.read((own) => own.word(settled(own.int(expression), this.path), expression.span, bits));
  }

  private update(changes: Partial<Progress>): void {
    this.progress = { ...this.progress, ...changes };
  }

  private bind({ name, span }: Identifier, value: Value, type?: DataType, checks: Defined['checks'] = []): void {
    const { accounts, definitions } = this.setting.plan;
    if (ENVIRONMENT_NAMES.includes(name) || definitions.has(name) || accounts.some((account) => account.name === name)) {
      throw new InputError(`\`${name}\` already has a meaning in this spec`, span);
    }
    if (name === '_') return;
    this.update({ locals: this.progress.locals.set(name, { value, checks, type }) });
    if (checks.length === 0 && name !== REENTRY_SAFE) this.path.narrate(({ state }) => void state.push({ name, value: formatValue(value, undefined, this.path) }));
  }

  goOn(): Stage | undefined {
    for (const step of this.setting.plan.spec.steps.slice(this.progress.position)) {
      this.update({ position: this.progress.position + 1 });
      if (step.kind === 'call') return this.call(step);
      if (step.kind === 'callAny') return this.callAny(step);
      this.take(step);
    }
    const { part } = this.setting;
    if (part) part.shared.hasWitness ||= isTaken(this.path);
    else witness(this.path);
    return undefined;
  }

  private take(step: Exclude<Step, CallStep | AnyCallStep>): void {
    const { setting, path, progress: { state, snapshots } } = this;
    switch (step.kind) {
      case 'assume':
        return grant(this.read((own) => own.bool(step.condition)), path);
      case 'assert':
        return demand({ holds: this.read((own) => own.bool(step.condition)), statement: spelled(step.condition), span: step.span }, setting, path);
      case 'assign':
        return this.bind(step.variable, ...this.read((own) => [this.settledValue(step.value, own), typeOf(step.value, own.scope)] as const));
      case 'wait':
        return this.wait(step.seconds);
      case 'snapshot':
        return this.update({ snapshots: snapshots.set(step.name.name, state) });
      case 'restore': {
        const { name, span } = step.name;
        if (!snapshots.has(name)) throw new InputError(`there is no snapshot \`${name}\`.${didYouMean(name, snapshots.keys())}`, span);
        tellEvent(1n, () => `restore ${name}`, path);
        // Calls from one snapshot may have different origins, as calls in a row may.
        const { world, environment } = snapshots.get(name)!;
        return this.update({ state: { ...state, world, environment: nextTransaction(environment, this.label) } });
      }
    }
  }

  private get label(): string {
    return `step ${this.progress.position}`;
  }

  private wait(seconds: Expression | undefined): void {
    const { setting, path, progress: { state } } = this;
    const later = { ...state, environment: laterBlock(state.environment, this.label, path) };
    if (seconds) {
      const duration = this.read((own) => {
        const value = own.int(seconds);
        own.check(ge(value, 0n), 'may be negative, and time only moves on', seconds.span);
        return value;
      });
      grant(eq(later.environment.timestamp, add(state.environment.timestamp, duration)), path);
    }
    tellWait(state, later, path);
    assumeStanding(later, setting, path);
    this.update({ state: later });
  }

  private target(account: Identifier | undefined): ContractParty {
    const party = partyNamed(this.progress.state, account?.name ?? SELF);
    if (!party?.contract) throw new InputError(`say which code \`${account!.name}\` holds, under \`for all\`: \`${account!.name} : address SomeContract\``, account!.span);
    return party as ContractParty;
  }

  private sending(request: Request, step: CallStep | AnyCallStep, interest: Interest, conclude?: (run: Run, ending: Ending) => void): Stage {
    const { setting, progress } = this;
    const { label } = this;
    const message = { ...request, sender: step.sender ? this.word(step.sender, 160) : request.sender, value: step.value ? this.word(step.value, 256) : request.value };
    const reentry: Reentry = { leave: () => {}, resume: (before, after, path) => assumeInvariants('during calls', after, setting, path, before) };
    return send(message, progress.state, { setting, reentry, interest }, this.path, (ending, path) => {
      const { state: end, machine } = ending;
      const state = { ...end, world: endTransaction(end.world), environment: nextTransaction(end.environment, label) };
      // Only code that is not known can have destroyed a contract and left it unclear whether it did.
      if (end.world.strangers !== progress.state.world.strangers && end.world.strangers !== undefined) {
        refuseDestruction(end);
        assumeInvariants('between calls', state, setting, path);
      }
      const run = new Run(setting, path, { ...progress, state, locals: progress.locals.set(REENTRY_SAFE, { value: isReentrySafe(machine), checks: [] }) });
      conclude?.(run, ending);
      return run.goOn();
    });
  }

  private call(step: CallStep & Pick<Step, 'span'>): Stage {
    const { mode, name, success, results, span } = step;
    const party = this.target(step.account);
    const { abi, args, data } = this.read((own) => resolveCall(name, step.args, party.contract, own, (arg) => this.settledValue(arg, own)));
    const { outputs } = abi;
    if (results.length > outputs.length || (results.length > 1 && results.length < outputs.length)) {
      throw new InputError(`\`${name.name}\` returns ${outputs.length === 1 ? 'one value' : `${outputs.length} values`}`, results[results.length - 1].span);
    }
    const request = { party, abi, label: this.label, data, inputs: abi.inputs, args: () => args, sender: anySender(this.label), value: 0n };
    return this.sending(request, step, mode === 'call' ? 'successes' : 'all runs', (run, { machine, succeeds, told }) => {
      const { setting, path } = run;
      if (mode === 'must' || mode === 'reverts') {
        const expected = mode === 'must' ? 'success' : 'a revert';
        const explain: Obligation['explain'] = (trace) => ({ expected, actual: `the call ${told()}`, source: setting.context.sources.lastSource(trace) });
        demand({ holds: succeeds === (mode === 'must'), statement: `\`${textOf(name.span)}\` ${mode === 'must' ? 'succeeds' : 'reverts'}`, span, explain }, setting, path);
      }
      if (success) run.bind(success, succeeds);
      if (results.length === 0) return;
      const values = succeeds ? decodeAll(outputs, machine.outcome!.output, path) : tupleOf(outputs.map(({ type }, i) => unknownValue(type, `#no result ${i}`)), outputs);
      results.forEach((result, i) => {
        const checks = succeeds ? [] : [{ holds: false, problem: 'has no value where the call reverts', span: result.span }];
        run.bind(result, results.length === 1 ? asResult(values) : values.items[i], results.length === 1 ? resultType(outputs) : outputs[i].type, checks);
      });
    });
  }

  private callAny(step: AnyCallStep & Pick<Step, 'span'>): Stage {
    const { setting, path, label } = this;
    const party = this.target(step.account);
    const abi = setting.part?.step === step ? setting.part.abi : oneOf(entriesFor(step, party.contract), label, path);
    return this.sending(anyRequest({ party, abi }, label, setting, path), step, 'changes');
  }
}

export function propertyClaim(setting: PropertySetting): Claim {
  const start = (path: ClaimPath): Stage | undefined => {
    if (setting.part) path.witness();
    const any = anyState(setting, path);
    const state = { ...any, world: endTransaction(any.world) };
    tellStart(state, setting, path);
    assumeStanding(state, setting, path);
    assumeInvariants('between calls', state, setting, path);
    return new Run(setting, path, { state, position: 0, locals: SharedMap(), snapshots: SharedMap() }).goOn();
  };
  return { ...presentation(setting), title: setting.part && (setting.part.abi?.signature ?? 'fallback'), vacuity: 'no run gets through all its steps', start };
}
