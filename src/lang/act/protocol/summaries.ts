// Summaries stand in for calls to unknown code, and for internal functions. Nothing checks them, so
// a proof lists them.
import { isPrecompile } from '../../../../rewrite-rules/evm/precompiles.ts';
import { paid } from '../../../../rewrite-rules/evm/row.ts';
import { answering } from '../../../../rewrite-rules/evm/unknown-code.ts';
import { InputError } from '../../../base/input-error.ts';
import { unknownValue } from '../../../contract/abi-encoding.ts';
import { abiTypeName, keccakHex } from '../../../contract/abi.ts';
import type { Parameter, ValueType } from '../../../contract/contract.ts';
import { valueOnStack } from '../../../contract/local-values.ts';
import { ADDRESS, formatValue, toWord, type Value } from '../../../contract/values.ts';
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
} from '../../../kernel/evm/index.ts';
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
} from '../../../kernel/term/index.ts';
import { fragmentOf } from '../behaviour/fragment.ts';
import { Scope } from '../scope.ts';
import type { Behaviour, Expression, InterfaceSyntax, Summary } from '../syntax.ts';
import { typeNamed } from '../types.ts';
import { decodeCall, hasSelector } from './functions.ts';
import { afterUpdates } from './ghost-updates.ts';
import { defined } from './goals.ts';
import { instancesIn, knowsAccount } from './hypotheses.ts';
import { grant, isReplay, settled } from './logic.ts';
import { mentions, type Owned, updatesGhost } from './plan.ts';
import { evaluatorIn, type Standpoint } from './scopes.ts';
import { contractParties, type ContractParty, type Setting, type State, stateOf } from './state.ts';

const TRUSTED_SUMMARY = 'trusted summary';
const trusting = ({ name }: Owned<Summary>): Assumption =>
  asked(TRUSTED_SUMMARY, `The summary ${name} is trusted.`, name);

export const summariesAmong = (assumptions: readonly Assumption[]): string[] =>
  subjectsOf(TRUSTED_SUMMARY, assumptions);

const isInternal = ({ spec }: Owned<Summary>): boolean =>
  spec.interfaces.some((syntax) => syntax.isInternal);

const inputsOf = ({ parameters }: InterfaceSyntax): Parameter[] =>
  parameters.map(({ name, type }) => ({ name: name?.name ?? '', type: typeNamed(type) }));

function isCallOf(syntax: InterfaceSyntax, data: Bytes, path: Path): Bool {
  if (syntax.name.name === 'receive' && syntax.parameters.length === 0) return eq(data.length, 0n);
  const signature = `${syntax.name.name}(${inputsOf(syntax)
    .map(({ type }) => abiTypeName(type))
    .join(',')})`;
  return hasSelector(data, BigInt(`0x${keccakHex(signature).slice(0, 8)}`), path);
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
  (notes.get(NUMBERING) as Numbering | undefined) ?? ['', openValues];
const labelOf = (machine: Machine): string => ` ${numberingOf(machine).join(' answer ').trim()}`;

/** One use of a summary. Its lines are read in the state before the call. */
class Application {
  private readonly standpoint: Standpoint;

  constructor(
    readonly summary: Owned<Summary>,
    given: Scope,
    private readonly state: State,
    standpoint: Omit<Standpoint, 'locals'>,
    label = String(state.opened),
  ) {
    const locals = new Scope(given);
    for (const {
      variable: { name },
      type,
    } of summary.spec.declarations)
      if (!given.has(name))
        locals.bind(
          name,
          unknownValue(typeNamed(type), `#${summary.name}.${name}${label}`),
          [],
          typeNamed(type),
        );
    this.standpoint = { ...standpoint, locals };
    standpoint.path.relyOn(trusting(summary));
  }

  private read<T extends Int | Bool>(expression: Expression, as: 'int' | 'bool'): T {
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
    const { iff } = this.summary.spec;
    return iff && all(iff.map((line) => this.read<Bool>(line, 'bool')));
  }

  results(): Int[] | undefined {
    return this.summary.spec.returns?.map((item) => this.read<Int>(item, 'int'));
  }

  /** The world after a call that succeeded. */
  finish(world: World): World {
    const { postconditions, updates } = this.summary.spec;
    for (const line of postconditions)
      grant(this.read<Bool>(line, 'bool'), this.standpoint.path, STATED);
    return afterUpdates(updates, true, { ...this.state, world }, this.standpoint);
  }
}

const named = (inputs: readonly Parameter[], args: readonly Value[]): Scope =>
  inputs.reduce((scope, { name, type }, i) => scope.bind(name, args[i], [], type), new Scope());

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

/**
 * An invariant that takes the callee for unknown code counts this call in its ghosts, while a proof
 * that runs its code does not.
 */
function refuseLostUpdates(
  summary: Owned<Summary>,
  callee: number,
  start: State,
  setting: Setting,
): void {
  const ghosts = setting.ghosts
    .filter((ghost) => updatesGhost(summary, ghost))
    .map(({ spec }) => spec.name.name);
  const misled = instancesIn(start, setting).find(
    (instance) =>
      instance.plan !== setting.plan &&
      ghosts.some((name) => mentions(instance.plan.spec, name)) &&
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
    const speaksOfIt = ({ contract, spec: { interfaces } }: Owned<Summary>): boolean =>
      message.kind === 'call' &&
      contract === caller?.contract &&
      (interfaces.length === 0 ||
        interfaces.some(
          (syntax) => !syntax.isInternal && !path.holds(not(isCallOf(syntax, message.data, path))),
        ));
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
  const summaries = setting.summaries.filter((summary) => !isInternal(summary));
  const runningParty = ({ frame }: Machine): ContractParty | undefined =>
    contractParties(start).find(({ index }) => index === frame?.account);
  const matching = (
    call: Call,
    machine: Machine,
  ): { summary: Owned<Summary>; syntax?: InterfaceSyntax }[] =>
    summaries
      .filter(({ contract }) => contract === runningParty(machine)?.contract)
      .flatMap((summary) => {
        const syntax = summary.spec.interfaces.find((candidate) =>
          machine.path.decide(isCallOf(candidate, call.data, machine.path)),
        );
        return syntax || summary.spec.interfaces.length === 0 ? [{ summary, syntax }] : [];
      });
  const when = (call: Call, machine: Machine): Bool => {
    const { world, path, semantics } = machine;
    const found = call.address === call.codeAddress ? matching(call, machine) : [];
    if (found.length === 0) return false;
    if (!isUnknownAccount(call.address, machine, setting)) {
      for (const { summary } of found)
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
    const applications = matching(call, machine).map(({ summary, syntax }) => {
      const inputs = syntax ? inputsOf(syntax) : [];
      const given = named(inputs, decodeCall(inputs, call.data, path))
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

function internalTarget({ spec, contract }: Owned<Summary>): {
  start: number;
  inputs: readonly Parameter[];
  outputs: readonly Parameter[];
} {
  const {
    entryPoint: { inputs, abi },
    fragment,
  } = fragmentOf({ interface: spec.interfaces[0], span: spec.span } as Behaviour, contract)!;
  return { start: fragment.start, inputs, outputs: abi!.outputs };
}

/**
 * Skips each summarised internal function. It is taken to change nothing, and a replay runs the
 * real code.
 */
export function internalSummaries(setting: Setting, start: State): Extension[] {
  const targets = setting.summaries
    .filter(isInternal)
    .map((summary) => ({ summary, ...internalTarget(summary) }));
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
    const { summary, inputs, outputs } = target!;
    const frame = machine.frame!.clone();
    const [returnAddress, ...words] = frame.stack.splice(-inputs.length - 1);
    const args = inputs.map(({ type }, i) => valueOnStack(type as ValueType, words[i]));
    const application = new Application(summary, named(inputs, args), stateOf(start, machine), {
      setting,
      path,
      self: self!,
    });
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
  summary: Owned<Summary>,
  self: ContractParty,
  state: State,
  setting: Setting,
  path: Path,
): void {
  const { interfaces, updates, returns, isTrusted, span } = summary.spec;
  const target = isInternal(summary) ? internalTarget(summary) : undefined;
  if (target && interfaces.length > 1)
    throw new InputError(
      'a summary of an internal function has one `interface`',
      interfaces[1].span,
    );
  if (target && updates.length > 0)
    throw new InputError(
      'a summary of an internal function cannot update a ghost',
      updates[0].target.span,
    );
  if (target && returns && returns.length !== target.outputs.length)
    throw new InputError(
      `\`${interfaces[0].name.name}\` returns ${target.outputs.length} values`,
      returns[0].span,
    );
  if (!isTrusted)
    throw new InputError(
      'nothing checks a summary, so it needs the header `trusted`. To have it proved, write a behaviour and list that under `using`',
      span,
    );
  for (const inputs of target
    ? [target.inputs]
    : interfaces.length > 0
      ? interfaces.map(inputsOf)
      : [[]]) {
    const given = named(
      inputs,
      inputs.map(({ name, type }) => unknownValue(type, name)),
    );
    if (!target) given.bind('CALLEE_ID', 0n).bind('VCallValue', 0n);
    const application = new Application(summary, given, state, { setting, path, self });
    application.succeeds();
    application.results();
    application.finish(state.world);
  }
}
