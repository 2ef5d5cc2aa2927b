// A call from outside, as a stage of a claim.
import { creationInPlace } from '../../../rewrite-rules/evm/messages.ts';
import { withEffects } from '../../../rewrite-rules/evm/row.ts';
import { boundedLength, encodeCall, unknownValue } from '../../contract/abi-encoding.ts';
import type { AbiFunction, Parameter } from '../../contract/contract.ts';
import { describeOutcome } from '../../contract/outcomes.ts';
import { ADDRESS, formatValue, type Value } from '../../contract/values.ts';
import {
  Bytes,
  type Call,
  canPay,
  type Creation,
  extend,
  type Extension,
  Machine,
  mayRun,
  NARROWING,
  PROVED,
  type Semantics,
  SENDS_MESSAGES,
  STANDING,
  Stuck,
} from '../../kernel/evm/index.ts';
import type { ClaimPath, Stage } from '../../kernel/proof/index.ts';
import {
  ADDRESSES,
  any,
  type Bool,
  eq,
  type Int,
  LimitError,
  ne,
  not,
  variable,
  WORDS,
} from '../../kernel/term/index.ts';
import { anyCalldata } from '../any-calldata.ts';
import { lookingAhead } from '../lookahead.ts';
import {
  looseCalldata,
  type LooseRules,
  takesNestedArray,
  withLooseMemory,
} from '../loose-data.ts';
import { withAnyEarlierWrites, withAnyWarmth, withWarmStart } from '../warmth.ts';
import { checkingAtKnownCallees, checkingCallers } from './conditions.ts';
import { decodeAll } from './functions.ts';
import { loopsOfCall } from './loops.ts';
import { ownCallRules } from './own-calls.ts';
import { callSemantics, type Reentry } from './semantics.ts';
import { contractParties, type ContractParty, type Setting, type State, stateOf } from './state.ts';
import { internalSummaries, withNumbering } from './summaries.ts';

/** A function, or without `abi` all calldata that selects none. */
export interface Entry {
  readonly party: ContractParty;
  readonly abi?: AbiFunction;
}

export interface Request extends Entry {
  /** Tells it from the other calls of one claim. */
  readonly label: string;
  readonly isCreation?: boolean;
  /** The calldata, or the creation code with its arguments. */
  readonly data: Bytes;
  readonly inputs: readonly Parameter[];
  readonly args: () => readonly Value[];
  readonly sender: Int;
  readonly value: Int;
  /** Set where the value is only shown to the code. */
  readonly isPaid?: boolean;
  /** Set where the data is any bytes that select the function. */
  readonly isAny?: boolean;
}

/** Which runs of a call matter, and whether its output does. */
export type Interest = 'all runs' | 'successes' | 'changes';

export const entriesOf = (party: ContractParty): Entry[] => [
  ...party.contract.abi.functions.map((abi) => ({ party, abi })),
  { party },
];

// Unknowns with one name are one unknown, so these two have names that no argument can have.
export const anySender = (label: string): Int => variable(`the sender of ${label}`, ADDRESSES);
export const anyValue = (label: string): Int => variable(`the value of ${label}`, WORDS);
export const anyArguments = (inputs: readonly Parameter[], label: string): Value[] =>
  inputs.map(({ name, type }, i) =>
    unknownValue(type, `${name || `argument ${i + 1}`} of ${label}`),
  );

export const plainCalldata = (data: Bytes): Pick<Request, 'data' | 'inputs' | 'args'> => ({
  data,
  inputs: [{ name: 'calldata', type: { kind: 'bytes' } }],
  args: () => [data],
});

/**
 * Any call of an entry, from any sender. A proof covers all calldata; a counterexample is sought
 * among well-formed encodings.
 */
export function anyRequest(
  { party, abi }: Entry,
  label: string,
  setting: Setting,
  path: ClaimPath,
): Request {
  const common = {
    party,
    abi,
    label,
    sender: anySender(label),
    value: anyValue(label),
    inputs: abi?.inputs ?? [],
  };
  if (abi && setting.purpose === 'refuting') {
    const args = anyArguments(abi.inputs, label);
    return {
      ...common,
      data: encodeCall(abi.selector, abi.inputs, args, path, boundedLength),
      args: () => args,
    };
  }
  const { data, encoded } = anyCalldata(party.contract.abi, abi, label, path);
  if (!abi) return { ...common, ...plainCalldata(data) };
  return { ...common, data, isAny: true, args: () => decodeAll(abi.inputs, encoded, path).items };
}

export const isAnyParty = (address: Int, state: State): Bool =>
  any(contractParties(state).map((party) => eq(address, party.address)));

function isEncodingOf(
  { selector, inputs }: AbiFunction,
  args: readonly Value[],
  data: Bytes,
  path: ClaimPath,
): boolean {
  try {
    return path.holds(encodeCall(selector, inputs, args, path).equals(data, path));
  } catch (error) {
    if (error instanceof Stuck || error instanceof LimitError) return false;
    throw error;
  }
}

export function tell(
  { party, abi, isCreation, inputs, args, data, sender, value }: Request,
  setting: Setting,
  path: ClaimPath,
): void {
  path.narrate(({ calls }) => {
    const isPlain = !abi || setting.purpose === 'refuting' || isEncodingOf(abi, args(), data, path);
    const shown = !isPlain
      ? [`calldata: ${formatValue(data, undefined, path)}`]
      : args().map(
          (arg, i) =>
            `${inputs[i].name && `${inputs[i].name}: `}${formatValue(arg, inputs[i].type, path)}`,
        );
    const owner = party.name === 'ACCT_ID' ? party.contract.name : party.name;
    const call = `${owner}.${abi?.name ?? (isCreation ? 'constructor' : 'fallback')}(${shown.join(', ')})`;
    calls.push({
      call,
      sender: formatValue(sender, ADDRESS, path),
      value: formatValue(value, undefined, path),
    });
  });
}

export interface CallResult {
  readonly state: State;
  readonly machine: Machine;
  readonly succeeds: boolean;
  /** How it ended, in words. Only a replay can say. */
  readonly told: () => string;
}

export interface Sending {
  readonly setting: Setting;
  readonly reentry: Reentry;
  readonly interest: Interest;
  /**
   * Whether the claim is that the call succeeds, or can tell that it has. Only then does its caller
   * give it enough gas.
   */
  readonly claimsSuccess?: 'must' | 'try';
  /** Rules to try before all others. */
  readonly rules?: Extension;
}

/** The rules under which a proof first tries any call that takes a nested array. */
function loosened(
  exact: Semantics,
  { isAny, abi, label, party }: Request,
  { forgetsData, purpose, loopGuesses }: Setting,
  interest: Interest,
  path: ClaimPath,
): LooseRules {
  const isLoose = forgetsData && purpose === 'proving' && !path.isReplay;
  if (!isLoose || !isAny || !takesNestedArray(abi!)) return { semantics: exact, shortcuts: [] };
  const semantics = withEffects(exact, looseCalldata(label));
  // A proxy passes its calldata on through memory.
  if (party.implementation !== undefined) return { semantics, shortcuts: [] };
  return withLooseMemory(semantics, interest === 'all runs' ? undefined : loopGuesses);
}

/** Sends a message from an account that can pay for it. */
export function send(
  request: Request,
  state: State,
  { setting, reentry, interest, claimsSuccess, rules = {} }: Sending,
  path: ClaimPath,
  then: (ending: CallResult, path: ClaimPath) => Stage | undefined,
): Stage {
  const {
    party: { address },
    sender,
    value,
    data,
    isCreation,
    abi,
  } = request;
  const { environment } = state;
  // No transaction comes from an account with code (EIP-3607).
  path.assume(not(isAnyParty(environment.origin, state)), PROVED.protocol);
  // A proof covers a sender that the contract has created, but such an account sends only what its
  // code does.
  const compiled =
    setting.purpose === 'refuting'
      ? state.world.accounts.filter(
          ({ code }, index) =>
            setting.context.sources.originOf(code) &&
            state.parties.every((party) => party.index !== index),
        )
      : [];
  for (const account of compiled) path.assume(ne(sender, account.address), NARROWING);
  if (!request.isPaid) path.assume(canPay(state.world, sender, value, path), PROVED.protocol);
  if (claimsSuccess) {
    path.relyOn(STANDING.gas);
    if (mayRun(request.party.contract.runtime.bytes, SENDS_MESSAGES)) path.relyOn(STANDING.depth);
  }
  tell(request, setting, path);

  const message = {
    caller: path.simplify(sender),
    address: path.simplify(address),
    value: path.simplify(value),
    paysValue: !request.isPaid,
    isStatic: false,
    gas: 'ample',
    stipend: 0n,
    depth: 0n,
  } as const;
  const task: Call | Creation = isCreation
    ? { ...message, kind: 'create', initCode: data }
    : { ...message, kind: 'call', codeAddress: message.address, data, returnArea: [0n, 0n] };
  // The compiler's checks on a product fail once it is left open.
  const abstraction = interest === 'all runs' ? undefined : setting.abstraction;
  let semantics = [ownCallRules(setting, state, path), rules].reduce(
    extend,
    callSemantics({ ...setting, abstraction }, state, reentry),
  );
  const loose = loosened(semantics, request, setting, interest, path);
  semantics = loose.semantics;
  if (interest !== 'all runs')
    semantics = extend(
      semantics,
      lookingAhead(semantics, interest === 'changes' ? state.opened : undefined),
    );
  const label = ` in ${request.label}`;
  const cold = withWarmStart(
    state.world,
    environment,
    [message.address, message.caller],
    semantics.fork,
  );
  const warm = withAnyWarmth(cold, label, path);
  // In a counterexample only its own calls have written before.
  const world = setting.purpose === 'proving' ? withAnyEarlierWrites(warm, label, path) : warm;
  const machine = Object.assign(
    new Machine(
      isCreation ? extend(semantics, creationInPlace) : semantics,
      environment,
      world,
      task,
      path,
    ),
    { openValues: state.opened },
  );
  machine.notes = withNumbering(machine.notes, request.label);
  // A call that never ends has failed, which matters only where failures do.
  const { loops, sections } = loopsOfCall(setting, state, interest === 'all runs');
  const closedForms = (setting.shortcuts ?? []).map(
    (form) => setting.abstraction?.sparing(form) ?? form,
  );
  const after: Stage['after'] = (end, later) => {
    const outcome = end.outcome!;
    const succeeds = outcome.status === 'success';
    if (!succeeds && interest !== 'all runs') return undefined;
    const shown = isCreation ? { ...outcome, output: Bytes.empty } : outcome;
    const told = (): string =>
      describeOutcome(shown, abi?.outputs ?? [], setting.context.contracts, later);
    later.narrate(({ calls }) => void (calls[calls.length - 1].outcome = told()));
    return then({ state: stateOf(state, end), machine: end, succeeds, told }, later);
  };
  return {
    machine,
    shortcuts: [
      ...closedForms,
      ...loose.shortcuts,
      ...sections,
      ...(setting.purpose === 'proving' ? internalSummaries(setting, state) : []),
    ],
    loops,
    claims: setting.claims,
    checks:
      setting.purpose === 'proving'
        ? {
            call: [checkingCallers, checkingAtKnownCallees].flatMap(
              (checks) => checks(setting, state).call ?? [],
            ),
          }
        : undefined,
    starved: claimsSuccess === 'must' ? undefined : { gas: true, depth: true, after },
    after,
  };
}

/** What is known of a contract holds only while it has its code. */
export function refuseDestruction(state: State): void {
  const destroyed = contractParties(state).find(
    ({ index }) => state.world.accounts[index].isDestroyed,
  );
  if (destroyed) throw new Stuck(`${destroyed.contract.name} may be destroyed`);
}
