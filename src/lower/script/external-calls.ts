// Handlers that stand in for the calls that a contract makes.
import { paid } from '../../../rewrite-rules/evm/row.ts';
import { answering } from '../../../rewrite-rules/evm/unknown-code.ts';
import { boundedLength, encode, tupleOf, tupleType } from '../../contract/abi-encoding.ts';
import type { Contract } from '../../contract/contract.ts';
import { ADDRESS, formatValue } from '../../contract/values.ts';
import {
  type Bytes,
  type Call,
  canPay,
  type Effect,
  type Extension,
  type Machine,
  unknownAnswer,
} from '../../kernel/evm/index.ts';
import { attempting, type ClaimPath } from '../../kernel/proof/index.ts';
import { eq, isConstant } from '../../kernel/term/index.ts';
import { contractNamed } from '../../spec/context.ts';
import { type ExternalCalls, MESSAGE } from '../../spec/script.ts';
import { decodeAll, decodeCall, selectorIn } from '../protocol/functions.ts';
import { type Answer, isSettled, machineWith, type Occasion } from './interventions.ts';

/** Code that handlers lead back into itself is followed this deep. */
const MAX_DEPTH = 6n;

/** What the calling code settles of a call. */
interface Resolution {
  readonly precompile?: bigint;
  readonly selector?: bigint;
  readonly callee?: Contract;
}

function contractAt(
  index: number,
  { world }: Machine,
  { start, setting }: Occasion,
): Contract | undefined {
  const party = start.parties.find((known) => known.index === index);
  return (
    party?.contract ??
    (index < 0 ? undefined : setting.context.sources.originOf(world.accounts[index].code)?.contract)
  );
}

function resolve(call: Call, machine: Machine, occasion: Occasion): Resolution {
  const { world, path } = machine;
  const index = world.accounts.findIndex(
    ({ address }) => path.simplify(eq(address, call.codeAddress)) === true,
  );
  const [callee, selector] = [contractAt(index, machine, occasion), selectorIn(call.data, path)];
  const moment = `${occasion.moment(machine)} ${machine.frame!.pc}`;
  const target = call.codeAddress;
  const isPrecompile = isConstant(target) && machine.semantics.isPrecompile(target) === true;
  if (isSettled(isPrecompile, `precompile ${moment}`, path))
    return { precompile: target as bigint };
  return {
    callee: isSettled(callee !== undefined, `callee ${moment}`, path) ? callee : undefined,
    selector: isSettled(isConstant(selector), `selector ${moment}`, path)
      ? (selector as bigint)
      : undefined,
  };
}

function matches(
  { precompile, selector, callee, from = {} }: ExternalCalls,
  found: Resolution,
  machine: Machine,
  occasion: Occasion,
): boolean {
  const { context } = occasion.setting;
  const { account, message } = machine.frame!;
  const isUnresolved = found.callee === undefined || found.selector === undefined;
  return (
    precompile === found.precompile &&
    (selector === undefined || selector === (found.selector ?? 'unknown')) &&
    (!callee ||
      (callee === 'unknown' ? isUnresolved : found.callee === contractNamed(callee, context))) &&
    (!from.contract ||
      contractAt(account, machine, occasion) === contractNamed(from.contract, context)) &&
    (from.selector === undefined ||
      (message.kind === 'call' && selectorIn(message.data, machine.path) === from.selector))
  );
}

function outputOf({ values }: Answer, machine: Machine, occasion: Occasion): Bytes {
  if (!values) return unknownAnswer(` at ${occasion.moment(machine)}`).output;
  const type = tupleType(values.map((item) => ({ name: '', type: item.type })));
  return encode(type, tupleOf(values.map(({ value }) => value)), machine.path, boundedLength);
}

/** Whether the code runs in its caller's account. A delegation to oneself is told by moving no ether. */
const isDelegated = ({ address, codeAddress, paysValue, isStatic }: Call): boolean =>
  address !== codeAddress || (!paysValue && isStatic !== true);

function handle(call: Call, machine: Machine, occasion: Occasion): Effect | undefined {
  const { frame } = machine;
  const path = machine.path as ClaimPath;
  if (!frame) return undefined;
  const target = call.codeAddress;
  const found = resolve(call, machine, occasion);
  for (const { calls, body, restsOn } of occasion.setting.script.handlers) {
    if (calls.kind !== 'external' || !matches(calls, found, machine, occasion)) continue;
    if (call.paysValue && !path.decide(canPay(machine.world, call.caller, call.value, path)))
      return undefined;
    const args = found.precompile
      ? decodeAll(calls.inputs, call.data, path).items
      : decodeCall(calls.inputs, call.data, path);
    const bindings = {
      ...Object.fromEntries(calls.inputs.map(({ name }, i) => [name, args[i]])),
      [MESSAGE.running]: frame.message.address,
      [MESSAGE.callee]: target,
      [MESSAGE.sender]: call.caller,
      [MESSAGE.value]: call.value,
      [MESSAGE.selector]: selectorIn(call.data, path),
      [MESSAGE.size]: call.data.length,
      [MESSAGE.isStatic]: call.isStatic,
      [MESSAGE.isDelegated]: isDelegated(call),
    };
    path.relyOn(restsOn);
    const { world, notes, answer } = occasion.perform(
      body,
      bindings,
      machineWith(machine, { world: paid(call, machine) }),
      'handler',
    );
    if (!answer) continue;
    if (answer.outcome === 'run') {
      if ((call.depth as bigint) > MAX_DEPTH)
        path.stopAtBound(`calls were followed to a depth of ${MAX_DEPTH}`);
      return undefined;
    }
    const [succeeds, output] = [answer.outcome === 'return', outputOf(answer, machine, occasion)];
    path.narrate(({ callees }) => {
      const deed = `${succeeds ? 'returns' : 'reverts with'} ${formatValue(output, undefined, path)}`;
      callees.push(`${formatValue(target, ADDRESS, path)} ${deed}, by ${restsOn.subject}`);
    });
    return {
      ...answering(call, succeeds, output, succeeds ? world : machine.world, machine),
      notes,
    };
  }
  return undefined;
}

export const externalHandlers = (occasion: Occasion): Extension => ({
  call: [attempting('call.handled', (call, machine) => handle(call, machine, occasion))],
});
