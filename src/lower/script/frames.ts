// What a script's message leaves alone, as far as that is plain from the code.
import { fitsNone } from '../../kernel/evm/index.ts';
import type { Contract } from '../../contract/contract.ts';
import type { Int } from '../../kernel/term/index.ts';
import { contractNamed } from '../../spec/context.ts';
import { type Expr, SELF } from '../../spec/expression.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { type SendStatement, type Statement, statementsIn } from '../../spec/protocol.ts';
import { type Handler, MESSAGE, type Trigger } from '../../spec/script.ts';
import { semanticsFor } from '../protocol/state.ts';
import { watchedBy } from '../protocol/watched-places.ts';
import {
  type Selection,
  type StaticEffects,
  staticEffectsOf,
  type Stub,
} from '../static-effects.ts';
import type { Frame, ScriptSetting } from './interventions.ts';
import { ACCESSES } from './triggers.ts';

/** A call that may be made in the course of the message. */
interface Entry {
  readonly account: string;
  readonly contract: Contract;
  readonly effects: StaticEffects;
}

/** The statements of a trigger or a handler whose effects a frame can state. */
const COVERED = new Set<Statement['kind']>([
  'assume',
  'let',
  'havoc',
  'if',
  'block',
  'exit',
  'snapshot',
  'within',
  'update',
  'havocGhost',
  'answer',
]);

const makesCalls = ({ instructions }: StaticEffects): boolean =>
  instructions.has('CALL') || instructions.has('STATICCALL');

/** Any other selector is refused as short data is. */
const mayAccept = ({ abi }: Contract, selection: Selection): boolean =>
  selection === 'short' ||
  abi.hasFallback ||
  abi.functions.some(({ selector }) => selector === selection);

const isVariable = (expr: Expr | undefined, name: string): boolean =>
  expr?.kind === 'variable' && expr.name === name;

function stubsIn(contract: Contract, { script, context }: ScriptSetting): Stub[] {
  return script.handlers.flatMap(({ calls, body }) => {
    if (calls.kind !== 'internal' || calls.code !== 'runtime') return [];
    if (contractNamed(calls.contract, context) !== contract) return [];
    const results = statementsIn(body).map(
      (step) => (step.kind === 'answer' && step.values?.length) || 0,
    );
    const takes = calls.inputs.reduce((count, { words }) => count + words, 0);
    return [{ start: calls.start, takes, gives: Math.max(0, ...results) }];
  });
}

/** The message, and each function of any account whose selector it may send. */
function entriesFrom(
  { account, callee }: SendStatement,
  setting: ScriptSetting,
): Entry[] | undefined {
  const { script, context } = setting;
  const contracts = new Map(
    [{ name: SELF, contract: script.contract }, ...script.accounts].map(({ name, contract }) => [
      name,
      contractNamed(contract, context),
    ]),
  );
  const signature = callee.kind === 'constructor' ? undefined : callee.signature;
  const abi = contracts.get(account)!.abi.functions.find((own) => own.signature === signature);
  if (!abi) return undefined;
  const pending: [string, Selection][] = [[account, abi.selector]];
  const [sent, entries] = [new Set<Selection>(), [] as Entry[]];
  for (const [name, selection] of pending) {
    const contract = contracts.get(name)!;
    const effects = staticEffectsOf(
      contract,
      selection,
      semanticsFor(setting),
      stubsIn(contract, setting),
    );
    // A handler spares only the account that calls, so that must always be the same.
    if (!effects || (makesCalls(effects) && name !== account)) return undefined;
    // A selector that is written byte by byte shows in no constant.
    if (makesCalls(effects) && effects.instructions.has('MSTORE8')) return undefined;
    entries.push({ account: name, contract, effects });
    const selections = makesCalls(effects) ? [...effects.selectors, 'short' as const] : [];
    for (const next of selections.filter((one) => !sent.has(one))) {
      sent.add(next);
      for (const [other, own] of contracts) if (mayAccept(own, next)) pending.push([other, next]);
    }
  }
  return entries;
}

function mayTrigger({ event }: Trigger, { account, contract, effects }: Entry): boolean {
  if (event.kind === 'opcode') return effects.instructions.has(event.name);
  if (event.account !== account) return false;
  const { space, place } = watchedBy(event.place, { contract }, event.variable);
  const instruction = ACCESSES[space][event.kind];
  return instruction === 'SSTORE'
    ? !fitsNone([...effects.slots], place.slot, new PlainPath())
    : effects.instructions.has(instruction);
}

function mayHandle({ calls }: Handler, { effects }: Entry): boolean {
  if (calls.kind === 'internal') return effects.stubs.has(calls.start);
  return (
    makesCalls(effects) &&
    (typeof calls.selector !== 'bigint' || effects.selectors.has(calls.selector))
  );
}

/** Those that may run where no call is delegated. */
const stepsOf = (body: readonly Statement[]): Statement[] => {
  const steps = statementsIn(body);
  const delegated = statementsIn(
    steps.flatMap((step) =>
      step.kind === 'if' && isVariable(step.condition, MESSAGE.isDelegated) ? step.ifTrue : [],
    ),
  );
  return steps.filter((step) => !delegated.includes(step));
};

/** It may send a call of which nothing is known to code that is. */
const forwardsAnything = ({ calls, body }: Handler): boolean =>
  calls.kind === 'external' &&
  calls.selector === 'unknown' &&
  statementsIn(body).some((step) => step.kind === 'answer' && step.outcome === 'run');

/** Nothing if the message must be run: it may change anything, or meet an assertion. */
export function frameOf(send: SendStatement, setting: ScriptSetting): Frame | undefined {
  const { script } = setting;
  const { account, callee } = send;
  const entries = entriesFrom(send, setting);
  if (!entries) return undefined;
  const calls = makesCalls(entries[0].effects);
  // Arguments that a rule has chosen may settle a call that the code leaves open.
  const hasAnyArguments = callee.kind === 'any' || ('tail' in callee && callee.tail !== undefined);
  const handlers = script.handlers.filter((handler) =>
    entries.some((entry) => mayHandle(handler, entry)),
  );
  if ((calls && !hasAnyArguments) || handlers.some(forwardsAnything)) return undefined;
  const triggers = script.triggers.filter((trigger) =>
    entries.some((entry) => mayTrigger(trigger, entry)),
  );
  const steps = [...triggers, ...handlers].flatMap(({ body }) => stepsOf(body));
  const atCalls = handlers
    .filter((handler) => handler.calls.kind === 'external')
    .flatMap(({ body }) => stepsOf(body));
  const sparesCaller = (step: Statement): boolean =>
    step.kind === 'havocState' &&
    isVariable(step.except, MESSAGE.running) &&
    atCalls.includes(step);
  const isCovered = steps.every((step) => COVERED.has(step.kind) || sparesCaller(step));
  if (!isCovered) return undefined;
  const own = entries.filter((entry) => entry.account === account).map(({ effects }) => effects);
  const ghosts = steps.flatMap((step) =>
    step.kind === 'update' ? step.ghost.name : step.kind === 'havocGhost' ? step.name : [],
  );
  return {
    slots: [...new Set<Int>(own.flatMap(({ slots }) => [...slots]))],
    writesTransient: own.some(({ instructions }) => instructions.has('TSTORE')),
    changesOthers: calls,
    ghosts: [...new Set(ghosts)],
    restsOn: handlers.map(({ restsOn }) => restsOn),
  };
}
