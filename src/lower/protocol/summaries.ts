// Summaries stand in for calls to unknown code, and for internal functions. Nothing checks them, so
// a proof lists them.
import { isPrecompile } from '../../../rewrite-rules/evm/precompiles.ts';
import { paid } from '../../../rewrite-rules/evm/row.ts';
import { answering } from '../../../rewrite-rules/evm/unknown-code.ts';
import { unknownValue } from '../../contract/abi-encoding.ts';
import type { ValueType } from '../../contract/contract.ts';
import { valueInCalldata, valueInMemory, valueOnStack } from '../../contract/local-values.ts';
import { isValueType } from '../../contract/storage-layout.ts';
import { ADDRESS, formatValue, toWord } from '../../contract/values.ts';
import {
  asked,
  type Assumption,
  Bytes,
  type Call,
  canPay,
  type Code,
  codeSizeAt,
  type Effect,
  type Extension,
  findAccount,
  type Machine,
  type Path,
  STATED,
  Stuck,
  subjectsOf,
  unknownAnswer,
  type World,
} from '../../kernel/evm/index.ts';
import {
  all,
  and,
  type Bool,
  chop,
  eq,
  gt,
  type Int,
  isConstant,
  not,
  or,
} from '../../kernel/term/index.ts';
import type { Expr } from '../../spec/expression.ts';
import {
  type CallPattern,
  expressionsIn,
  ghostsIn,
  ghostsUpdatedBy,
  linesOf,
  type Summary,
} from '../../spec/protocol.ts';
import { Scope } from '../../spec/scope.ts';
import { decodeCall, hasSelector } from './functions.ts';
import { perform } from './ghost-updates.ts';
import { defined } from './goals.ts';
import { instancesIn, knowsAccount } from './hypotheses.ts';
import { isReplay, settled } from './logic.ts';
import type { Linked } from './plan.ts';
import { evaluatorIn, type Standpoint, withOld } from './scopes.ts';
import { contractParties, type ContractParty, type Setting, type State, stateOf } from './state.ts';

const TRUSTED_SUMMARY = 'trusted summary';
const trusting = ({ name }: Linked<Summary>): Assumption =>
  asked(TRUSTED_SUMMARY, `The summary ${name} is trusted.`, name);

export const summariesAmong = (assumptions: readonly Assumption[]): string[] =>
  subjectsOf(TRUSTED_SUMMARY, assumptions);

function isCallOf(pattern: CallPattern, data: Bytes, path: Path): Bool {
  if (pattern.kind === 'function') return hasSelector(data, pattern.selector, path);
  return pattern.kind === 'receive' ? eq(data.length, 0n) : pattern.kind === 'any';
}

const NUMBERING = 'the numbering of summarised calls';
type Numbering = readonly [stem: string, count: number];

/**
 * Summarised calls are numbered by themselves, since a replay, which has real gas, leaves other
 * values open than its proof.
 */
export const withNumbering = (notes: Machine['notes'], stem: string, count = 0): Machine['notes'] =>
  notes.set(NUMBERING, [stem, count]);

const numberingOf = ({ notes, openValues }: Machine): Numbering =>
  (notes.get(NUMBERING) as Numbering | undefined) ?? [String(openValues), 0];
const labelOf = (machine: Machine): string => ` ${numberingOf(machine).join(' answer ')}`;

/** One use of a summary. Its lines are read in the state before the call. */
class Application {
  private readonly standpoint: Standpoint;

  constructor(
    readonly summary: Linked<Summary>,
    given: Scope,
    private readonly state: State,
    standpoint: Omit<Standpoint, 'locals'>,
    label = String(state.opened),
  ) {
    const locals = new Scope(given);
    const unknownName = (name: string): string =>
      `#summary ${summary.name}.${name} at ${label.trim()}`;
    for (const { name, type } of summary.variables)
      locals.bind(name, unknownValue(type, unknownName(name)), type);
    this.standpoint = { ...standpoint, locals, earlier: withOld(state) };
    standpoint.path.relyOn(trusting(summary));
  }

  private read<T extends Int | Bool>(expression: Expr, as: 'int' | 'bool'): T {
    const { setting, path } = this.standpoint;
    return settled(
      defined(
        evaluatorIn(this.state, this.standpoint).isolated((own) => own[as](expression)),
        setting,
        path,
      ),
      path,
    ) as T;
  }

  /** Nothing if the summary does not say when the call succeeds. */
  succeeds(): Bool | undefined {
    const { succeedsIff } = this.summary;
    return succeedsIff && all(succeedsIff.map((line) => this.read<Bool>(line, 'bool')));
  }

  results(): Int[] | undefined {
    return this.summary.returns?.map((item) => this.read<Int>(item, 'int'));
  }

  /** The world after a call that succeeded. */
  finish(world: World): World {
    return perform(this.summary.body, true, { ...this.state, world }, this.standpoint);
  }
}

/**
 * Whether the code at an address is none that the proof knows. A replay has put real code in the
 * place of such code.
 */
export function isUnknownAccount(
  address: Int,
  { world, path }: Machine,
  { context }: Setting,
): boolean {
  const code = world.accounts[findAccount(world, address, path)]?.code;
  return !code || (isReplay(path) && !code.isEmpty && !context.sources.originOf(code));
}

/** Every summary that speaks of a call holds of it. */
function answer(call: Call, applications: readonly Application[], machine: Machine): Effect {
  const { path } = machine;
  const unknown = unknownAnswer(labelOf(machine));
  const [first = unknown.succeeds, ...others] = applications.flatMap(
    (each) => each.succeeds() ?? [],
  );
  const succeeds = path.decide(first);
  for (const other of others) path.assume(succeeds ? other : not(other), STATED);
  const asOutput = (results: readonly Int[]): Bytes =>
    Bytes.ofWords(results.map((result) => path.simplify(chop(result))));
  const outputs = succeeds
    ? applications
        .map((each) => each.results())
        .filter((results) => results !== undefined)
        .map(asOutput)
    : [];
  const [output = unknown.output] = outputs;
  for (const other of outputs.slice(1)) path.assume(output.equals(other, path), STATED);
  if (isReplay(path)) {
    const deed = `${succeeds ? 'returns' : 'reverts with'} ${formatValue(output, undefined, path)}`;
    path.narrate(
      ({ callees }) =>
        void callees.push(
          `${formatValue(call.address, ADDRESS, path)} ${deed}, as ${applications[0].summary.name} allows`,
        ),
    );
  }
  const world = succeeds
    ? applications.reduce((updated, each) => each.finish(updated), paid(call, machine))
    : machine.world;
  const [stem, count] = numberingOf(machine);
  return {
    ...answering(call, succeeds, output, call.isStatic === false ? world : machine.world, machine),
    notes: withNumbering(machine.notes, stem, count + 1),
  };
}

/** The ghosts that the summary updates, and those whose updates read one of them in turn. */
function ghostsAffectedBy(summary: Linked<Summary>, { hooks, summaries }: Setting): Set<string> {
  const affected = new Set(ghostsUpdatedBy(summary));
  for (const name of affected)
    for (const part of [...hooks, ...summaries])
      if (ghostsIn(part.body.flatMap(expressionsIn)).includes(name))
        for (const updated of ghostsUpdatedBy(part)) affected.add(updated);
  return affected;
}

/**
 * An invariant that takes the callee for unknown code counts this call in its ghosts, while a proof
 * that runs its code does not.
 */
function refuseLostUpdates(
  summary: Linked<Summary>,
  callee: number,
  start: State,
  setting: Setting,
): void {
  const ghosts = ghostsAffectedBy(summary, setting);
  const misled = instancesIn(start, setting).find(
    (instance) =>
      instance.plan !== setting.plan &&
      ghostsIn(linesOf(instance.plan)).some((name) => ghosts.has(name)) &&
      !knowsAccount(instance, callee, start),
  );
  if (misled)
    throw new Stuck(
      `${misled.plan.name} counts a call by the summary ${summary.name}, but here the callee's code is known`,
    );
}

/**
 * An invariant that applied a summary has not seen the real callee call unknown code, so it was
 * never required there.
 */
export function refuseUnseenCall({ frame, path }: Machine, start: State, setting: Setting): void {
  const used = instancesIn(start, setting).filter(({ plan }) => plan !== setting.plan);
  for (let callee = frame; callee?.parent; callee = callee.parent) {
    const { message, account, parent } = callee;
    const caller = contractParties(start).find(({ index }) => index === parent.account);
    const speaksOfIt = ({ contract, pattern }: Linked<Summary>): boolean =>
      message.kind === 'call' &&
      contract === caller?.contract &&
      !path.holds(not(isCallOf(pattern, message.data, path)));
    const [summary, misled] = [
      setting.summaries.find(speaksOfIt),
      used.find((instance) => !knowsAccount(instance, account, start)),
    ];
    if (summary && misled)
      throw new Stuck(
        `${misled.plan.name} takes a call by the summary ${summary.name}, whose known callee calls unknown code`,
      );
  }
}

export function externalSummaries(setting: Setting, start: State): Extension {
  const summaries = setting.summaries.filter(({ pattern }) => pattern.kind !== 'internal');
  const runningParty = ({ frame }: Machine): ContractParty | undefined =>
    contractParties(start).find(({ index }) => index === frame?.account);
  const matching = ({ data }: Call, machine: Machine): Linked<Summary>[] =>
    summaries
      .filter(({ contract }) => contract === runningParty(machine)?.contract)
      .filter(({ pattern }) => machine.path.decide(isCallOf(pattern, data, machine.path)));
  const when = (call: Call, machine: Machine): Bool => {
    const { world, path, semantics } = machine;
    const found = call.address === call.codeAddress ? matching(call, machine) : [];
    if (found.length === 0) return false;
    if (!isUnknownAccount(call.address, machine, setting)) {
      for (const summary of found)
        refuseLostUpdates(summary, findAccount(world, call.address, path), start, setting);
      return false;
    }
    // A summary speaks of whatever answers the call, so also of a precompile that an address turns
    // out to be.
    const mayBePrecompile = !isConstant(call.address) && isPrecompile(call.address, semantics.fork);
    return and(
      or(gt(codeSizeAt(world, call.address, path), 0n), mayBePrecompile),
      canPay(world, call.caller, call.value, path),
    );
  };
  const effect = (call: Call, machine: Machine): Effect => {
    const { path } = machine;
    const applications = matching(call, machine).map((summary) => {
      const { inputs } = summary;
      const given = new Scope()
        .bindAll(inputs, decodeCall(inputs, call.data, path))
        .bind('CALLEE_ID', call.address)
        .bind('VCallValue', call.value);
      return new Application(
        summary,
        given,
        stateOf(start, machine),
        { setting, path, self: runningParty(machine)! },
        labelOf(machine),
      );
    });
    return answer(call, applications, machine);
  };
  return summaries.length > 0 ? { call: [{ name: 'call.summarised', when, effect }] } : {};
}

/**
 * Skips each summarised internal function. It is taken to change nothing, and a replay runs the
 * real code.
 */
export function internalSummaries(setting: Setting, start: State): Extension[] {
  const targets = setting.summaries.flatMap((summary) =>
    summary.pattern.kind === 'internal' ? { summary, ...summary.pattern } : [],
  );
  const targetsIn = (code: Code): typeof targets => {
    const origin = setting.context.sources.originOf(code);
    return targets.filter(({ summary: { contract } }) => origin?.bytecode === contract.runtime);
  };
  const found = ({
    frame,
  }: Machine): { target?: (typeof targets)[number]; self?: ContractParty } => {
    const target = targetsIn(frame!.code).find((candidate) => candidate.start === frame!.pc);
    return {
      target,
      self: contractParties(start).find(
        ({ index, contract }) => index === frame!.account && contract === target?.summary.contract,
      ),
    };
  };
  const effect = (_: unknown, machine: Machine): Effect => {
    const { path } = machine;
    const { target, self } = found(machine);
    const { summary, parameters, outputs } = target!;
    const { inputs } = summary;
    const frame = machine.frame!.clone();
    const taken = parameters.reduce((count, { words }) => count + words, 0);
    const [returnAddress, ...stacked] = frame.stack.splice(-taken - 1);
    const args = parameters.map(({ words: count, type, location }, i) => {
      const words = stacked.splice(0, count);
      if (isValueType(inputs[i].type)) return valueOnStack(inputs[i].type, words[0]);
      return location === 'calldata'
        ? valueInCalldata(type, words, frame, path)
        : valueInMemory(type, words[0], frame, path);
    });
    const application = new Application(
      summary,
      new Scope().bindAll(inputs, args),
      stateOf(start, machine),
      {
        setting,
        path,
        self: self!,
      },
    );
    const unknown = unknownAnswer(String(machine.openValues));
    if (!path.decide(application.succeeds() ?? unknown.succeeds))
      return { next: { kind: 'halt', status: 'revert', output: unknown.output }, opensValue: true };
    const results =
      application.results() ??
      outputs.map(({ type }, i) => unknownValue(type, `#result${machine.openValues}.${i}`) as Int);
    const world = application.finish(machine.world);
    frame.stack.push(
      ...results.map((result, i) => path.simplify(toWord(outputs[i].type as ValueType, result))),
    );
    return {
      frame,
      world,
      jumpsTo: Number(path.constantOf(returnAddress, 'a return address')),
      opensValue: true,
    };
  };
  if (targets.length === 0) return [];
  return [
    {
      stopsIn: (code) => new Set(targetsIn(code).map((target) => target.start)),
      arrive: [
        {
          name: 'arrive.summarised',
          when: (_, machine) => found(machine).self !== undefined,
          effect,
        },
      ],
    },
  ];
}

/** Finds the faults in a summary's text. */
export function checkSummary(
  summary: Linked<Summary>,
  self: ContractParty,
  state: State,
  setting: Setting,
  path: Path,
): void {
  const { inputs } = summary;
  const given = new Scope().bindAll(
    inputs,
    inputs.map(({ name, type }) => unknownValue(type, name)),
  );
  const application = new Application(
    summary,
    given.bind('CALLEE_ID', 0n).bind('VCallValue', 0n),
    state,
    { setting, path, self },
  );
  application.succeeds();
  application.results();
  application.finish(state.world);
}
