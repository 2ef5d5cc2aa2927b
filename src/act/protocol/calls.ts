// A call from outside, as a stage of a claim.
import { creationInPlace } from '../../../rewrite-rules/evm/messages.ts';
import {
  Bytes,
  type Call,
  canPay,
  type Creation,
  extend,
  Machine,
  NARROWING,
  PROVED,
  type Source,
  STANDING,
  Stuck,
  unknownSource,
} from '../../evm/index.ts';
import type { ClaimPath, Stage } from '../../prove/index.ts';
import {
  encodeCall,
  LENGTHS,
  selectsNoFunction,
  staticWords,
  unknownCalldata,
  unknownValue,
} from '../../solidity/abi-encoding.ts';
import type { AbiFunction, Parameter } from '../../solidity/contract.ts';
import { mayRun, SENDS_MESSAGES } from '../../solidity/opcode-scan.ts';
import { isValueType } from '../../solidity/storage-layout.ts';
import { ADDRESS, formatValue, type Value } from '../../solidity/values.ts';
import {
  ADDRESSES,
  and,
  apply,
  div,
  eq,
  type Int,
  isConstant,
  ite,
  LimitError,
  mod,
  mul,
  ne,
  variable,
  WORDS,
} from '../../term/index.ts';
import { boundedLength } from '../calldata.ts';
import { describeOutcome } from '../output.ts';
import { withAnyEarlierWrites, withAnyWarmth, withWarmStart } from '../warmth.ts';
import { checkingCallers } from './conditions.ts';
import { decodeAll } from './functions.ts';
import { lookingAhead } from './lookahead.ts';
import { callSemantics, type Reentry } from './semantics.ts';
import { type ContractParty, contractParties, type Setting, type State, stateOf } from './state.ts';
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
  inputs.map(({ name, type }, i) => unknownValue(type, `${name || `argument ${i + 1}`} of ${label}`));

/** Any bytes. What stands at an offset that may lie across words is left open, where the exact term would have a case for each byte. */
function looseSource(name: string): Source {
  const exact = unknownSource(name);
  return {
    wordAt(offset, path) {
      const residue = path.simplify(mod(offset, 32n));
      if (isConstant(residue)) return exact.wordAt(offset, path);
      return ite(
        eq(residue, 0n),
        exact.wordAt(mul(32n, div(offset, 32n)), path),
        apply({ name: `${name} across`, range: WORDS }, [offset]),
      );
    },
  };
}

/** Any call of an entry, from any sender. A proof covers all calldata; a counterexample is sought among well-formed encodings. */
export function anyRequest({ party, abi }: Entry, label: string, setting: Setting, path: ClaimPath): Request {
  const common = { party, abi, label, sender: anySender(label), value: anyValue(label), inputs: abi?.inputs ?? [] };
  if (!abi) {
    const data = unknownCalldata(`calldata of ${label}`, path);
    path.assume(selectsNoFunction(party.contract.abi, data, path), PROVED.case);
    return { ...common, data, inputs: [{ name: 'calldata', type: { kind: 'bytes' } }], args: () => [data] };
  }
  if (setting.purpose === 'refuting') {
    const args = anyArguments(abi.inputs, label);
    return { ...common, data: encodeCall(abi.selector, abi.inputs, args, path, boundedLength), args: () => args };
  }
  const source = looseSource(`calldata of ${label}`);
  abi.inputs.reduce((position, { name, type }) => {
    if (name && isValueType(type)) path.name(source.wordAt(32n * position, path), `${name} of ${label}`);
    return position + BigInt(staticWords(type) ?? 1);
  }, 0n);
  const encoded = Bytes.window(source, 0n, variable(`size of the calldata of ${label}`, LENGTHS));
  return {
    ...common,
    data: Bytes.concat(Bytes.ofInt(abi.selector, 4), encoded),
    args: () => decodeAll(abi.inputs, encoded, path).items,
  };
}

function isEncodingOf({ selector, inputs }: AbiFunction, args: readonly Value[], data: Bytes, path: ClaimPath): boolean {
  try {
    return path.holds(encodeCall(selector, inputs, args, path).equals(data, path));
  } catch (error) {
    if (error instanceof Stuck || error instanceof LimitError) return false;
    throw error;
  }
}

function tell({ party, abi, isCreation, inputs, args, data, sender, value }: Request, setting: Setting, path: ClaimPath): void {
  path.narrate(({ calls }) => {
    const isPlain = !abi || setting.purpose === 'refuting' || isEncodingOf(abi, args(), data, path);
    const shown = !isPlain
      ? [`calldata: ${formatValue(data, undefined, path)}`]
      : args().map((arg, i) => `${inputs[i].name && `${inputs[i].name}: `}${formatValue(arg, inputs[i].type, path)}`);
    const owner = party.name === 'ACCT_ID' ? party.contract.name : party.name;
    const call = `${owner}.${abi?.name ?? (isCreation ? 'constructor' : 'fallback')}(${shown.join(', ')})`;
    calls.push({ call, sender: formatValue(sender, ADDRESS, path), value: formatValue(value, undefined, path) });
  });
}

export interface Ending {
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
  /** Whether the claim is that the call succeeds, or can tell that it has. Only then does its caller give it enough gas. */
  readonly claimsSuccess?: 'must' | 'try';
}

/** Sends a message from an account that is not under proof and can pay for it. */
export function send(
  request: Request,
  state: State,
  { setting, reentry, interest, claimsSuccess }: Sending,
  path: ClaimPath,
  then: (ending: Ending, path: ClaimPath) => Stage | undefined,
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
  for (const party of contractParties(state))
    path.assume(and(ne(sender, party.address), ne(environment.origin, party.address)), PROVED.case);
  // A proof covers a sender that the contract has created, but such an account sends only what its code does.
  const compiled =
    setting.purpose === 'refuting' ? state.world.accounts.filter(({ code }) => setting.context.sources.originOf(code)) : [];
  for (const account of compiled) path.assume(ne(sender, account.address), NARROWING);
  path.assume(canPay(state.world, sender, value, path), PROVED.protocol);
  if (claimsSuccess) {
    path.relyOn(STANDING.gas);
    if (mayRun(request.party.contract.runtime.bytes, SENDS_MESSAGES)) path.relyOn(STANDING.depth);
  }
  tell(request, setting, path);

  const message = {
    caller: path.simplify(sender),
    address: path.simplify(address),
    value: path.simplify(value),
    paysValue: true,
    isStatic: false,
    gas: 'ample',
    stipend: 0n,
    depth: 0n,
  } as const;
  const task: Call | Creation = isCreation
    ? { ...message, kind: 'create', initCode: data }
    : { ...message, kind: 'call', codeAddress: message.address, data, returnArea: [0n, 0n] };
  let semantics = callSemantics(setting, state, reentry);
  if (interest !== 'all runs')
    semantics = extend(semantics, lookingAhead(semantics, interest === 'changes' ? state.opened : undefined));
  const label = ` in ${request.label}`;
  const cold = withWarmStart(state.world, environment, [message.address, message.caller], semantics.fork);
  const warm = withAnyWarmth(cold, label, path);
  // In a counterexample only its own calls have written before.
  const world = setting.purpose === 'proving' ? withAnyEarlierWrites(warm, label, path) : warm;
  const machine = Object.assign(
    new Machine(isCreation ? extend(semantics, creationInPlace) : semantics, environment, world, task, path),
    { openValues: state.opened },
  );
  machine.notes = withNumbering(machine.notes, request.label);
  // A call that never ends has failed, which matters only where failures do.
  const loops = setting.skippingLoops?.[interest === 'all runs' ? 'thatEnd' : 'any'];
  const closedForms = (setting.shortcuts ?? []).map((rules) => setting.coarse?.sparing(rules) ?? rules);
  const after: Stage['after'] = (end, later) => {
    const outcome = end.outcome!;
    const succeeds = outcome.status === 'success';
    if (!succeeds && interest !== 'all runs') return undefined;
    const shown = isCreation ? { ...outcome, output: Bytes.empty } : outcome;
    const told = (): string => describeOutcome(shown, abi?.outputs ?? [], setting.context.contracts, later);
    later.narrate(({ calls }) => void (calls[calls.length - 1].outcome = told()));
    return then({ state: stateOf(state, end), machine: end, succeeds, told }, later);
  };
  return {
    machine,
    shortcuts: [
      ...(loops ? [loops] : []),
      ...closedForms,
      ...(setting.purpose === 'proving' ? internalSummaries(setting, state) : []),
    ],
    claims: setting.claims,
    checks: setting.purpose === 'proving' ? checkingCallers(setting, state) : undefined,
    starved: claimsSuccess === 'must' ? undefined : { gas: true, depth: true, after },
    after,
  };
}

/** What is known of a contract holds only while it has its code. */
export function refuseDestruction(state: State): void {
  const destroyed = contractParties(state).find(({ index }) => state.world.accounts[index].isDestroyed);
  if (destroyed) throw new Stuck(`${destroyed.contract.name} may be destroyed`);
}
