// A call to one of the cheatcode accounts runs a row of the tables.
import { indexOfBytes, utf8ToBytes } from '../../src/base/bytes.ts';
import { decode, encode, tupleOf, tupleType } from '../../src/contract/abi-encoding.ts';
import type { Tuple } from '../../src/contract/values.ts';
import { Bytes, type Call, type Code, type Effect, type Machine, type Return, returning, selectorOfData, Stuck, type Transition } from '../../src/kernel/evm/index.ts';
import { and, type Bool, eq, isConstant, lt, or, sub, wordsToBytes, wordsToHex } from '../../src/kernel/term/index.ts';
import { accountCheats } from './accounts.ts';
import { arbitraryCheats } from './arbitrary.ts';
import { assertionCheats } from './assertions.ts';
import { blockCheats, requireUnaffectedByIsolation } from './block.ts';
import { broadcastCheats } from './broadcasts.ts';
import { callCheats } from './calls.ts';
import { type Cheat, depthOf, type Harness, outermost, type Reply } from './cheat.ts';
import { hasPlainBools, holdsArguments } from './encoding.ts';
import { fileCheats } from './files.ts';
import { gasMeteringCheats, withWarmth } from './gas-metering.ts';
import { gasSnapshotCheats } from './gas-snapshots.ts';
import { jsonCheats } from './json.ts';
import { keyCheats } from './keys.ts';
import { logCheats } from './logs.ts';
import { mappingCheats } from './mappings.ts';
import { mnemonicCheats } from './mnemonics.ts';
import { prankCheats } from './pranks.ts';
import { refusing, settled } from './refusals.ts';
import { CHEATCODE_ERROR, revertCheats, withReverter } from './reverts.ts';
import { overloadFinder } from './signatures.ts';
import { type CheatState, CONSOLE, type Failure, noting, stateOf, SVM, VM } from './state.ts';
import { textCheats } from './text.ts';
import { whyUnsupported } from './unsupported.ts';
import { variableCheats } from './variables.ts';

export const CHEATS: readonly Cheat[] = [
  accountCheats, arbitraryCheats, assertionCheats, blockCheats, callCheats, keyCheats, logCheats, prankCheats, revertCheats, textCheats,
  broadcastCheats, fileCheats, gasMeteringCheats, gasSnapshotCheats, jsonCheats, mappingCheats, mnemonicCheats, variableCheats,
].flat();

export const overloadWith = overloadFinder(CHEATS);

const DECLARES_CHEATCODES = /^I?(\w*Vm(Safe)?|Hevm|\w*Cheat\w*)$/i;

function reverting(message: Return['message'], reason: string | Bytes, changes: Partial<CheatState>, machine: Machine): Effect {
  if (typeof reason === 'string') return refusing(message, CHEATCODE_ERROR, reason, machine, changes);
  return { next: settled(returning(message, 'revert', reason)), notes: noting(machine, changes) };
}

function located(failure: Failure, { frame }: Machine): Failure {
  return { ...failure, site: frame && { code: frame.code, pc: frame.pc - 1 } };
}

/** Ends the run at once. */
export function failingRun(failure: Failure, machine: Machine): Effect {
  const outcome = returning((machine.frame?.message ?? (machine.task as Return).message), 'revert');
  return { outcome, notes: noting(machine, { failure: located(failure, machine), hasFailed: true }) };
}

export function failing(failure: Failure, message: Return['message'], changes: Partial<CheatState>, machine: Machine): Effect {
  if (!stateOf(machine).failuresRevert) return failingRun(failure, machine);
  return reverting(message, failure.statement, { ...changes, failure: located(failure, machine) }, machine);
}

/** Code may compute these addresses by hashing. */
const PHRASES = new Map([[VM, 'hevm cheat code'], [SVM, 'svm cheat code']]);

export function mentions(code: Uint8Array, address: bigint): boolean {
  const phrase = PHRASES.get(address);
  return [wordsToBytes(20, [address]), ...(phrase ? [utf8ToBytes(phrase)] : [])].some((part) => indexOfBytes(code, part) >= 0);
}

/**
 * A symbolic address can be that of the cheatcodes, where forge reverts on a function that is none of them. A call that
 * may have been meant as a cheatcode is never taken for that.
 */
function unknownCheat(selector: bigint, call: Call, code: Code, { contracts }: Harness, machine: Machine): Reply {
  const owners = contracts.filter(({ abi }) => abi.functions.some((known) => known.selector === selector));
  const knowsCheatcodes = call.caller === outermost(machine).address || mentions(code.opcodes, VM) || mentions(code.opcodes, SVM);
  const reason = whyUnsupported(selector);
  const isMeant = reason !== undefined || owners.some(({ name }) => DECLARES_CHEATCODES.test(name))
    || (knowsCheatcodes && owners.every(({ kind }) => kind === 'interface'));
  if (!isMeant) return { reverts: 'there is no such cheatcode' };
  const known = owners[0]?.abi.functions.find((own) => own.selector === selector);
  throw new Stuck(`the cheatcode ${known?.signature ?? `with the selector 0x${wordsToHex(4, [selector])}`} ${reason ?? 'is not supported'}`);
}

function replyTo(call: Call, harness: Harness, machine: Machine): Reply & { readonly output?: Bytes } {
  const { path, world, frame } = machine;
  if (path.decide(lt(call.data.length, 4n))) return { reverts: 'there is no such cheatcode' };
  const selector = selectorOfData(call.data, path);
  if (!isConstant(selector)) throw new Stuck('a call with any selector may reach the account of the cheatcodes');
  const overload = overloadWith(selector);
  if (!overload) return unknownCheat(selector, call, frame!.code, harness, machine);
  const { inputs, outputs, effect } = overload;
  const [data, types] = [call.data.slice(4n, sub(call.data.length, 4n), path), inputs.map(({ type }) => type)];
  const isWellFormed = and(holdsArguments(data, types, path), hasPlainBools(data, types, path));
  if (!path.decide(isWellFormed)) throw new Stuck(`the arguments of the cheatcode ${overload.name} are not well formed`);
  const { items } = decode(tupleType(inputs), data, path) as Tuple;
  const args = Object.fromEntries(inputs.map(({ name }, i) => [name, items[i]]));
  const context = { machine, world, path, harness, inputs, state: stateOf(machine), depth: depthOf(machine) };
  const reply = withWarmth(effect(args as never, context), context);
  return reply.gives ? { ...reply, output: encode(tupleType(outputs), tupleOf(reply.gives), path) } : reply;
}

const namesCheatcodes = ({ codeAddress }: Call, { world }: Machine): Bool =>
  or(eq(codeAddress, VM), world.accounts[1]?.address === SVM && eq(codeAddress, SVM));

/** To forge a delegate call of its own accounts is a call like any other. */
const isDirect = ({ address, codeAddress }: Call): Bool => eq(address, codeAddress);

/** Calls to the cheatcodes and to the console are not the "next call" of a prank or an expectation. */
export const isAside = (call: Call, machine: Machine): boolean =>
  machine.path.decide(and(or(namesCheatcodes(call, machine), eq(call.codeAddress, CONSOLE)), isDirect(call)));

export function cheatcodeRule(harness: Harness): Transition<Call> {
  return {
    name: 'call.cheatcode',
    when: (call, machine) => machine.frame !== undefined && and(namesCheatcodes(call, machine), !harness.followsForge || isDirect(call)),
    effect: (call, machine) => {
      const { fails, reverts, output, world, environment, state, spends } = replyTo(call, harness, machine);
      if (environment && harness.isolatesCalls) requireUnaffectedByIsolation(environment, machine);
      if (fails ?? reverts) {
        const awaited = stateOf(machine).expectedRevert;
        const expectedRevert = awaited && withReverter(awaited, returning(call, 'revert'));
        if (fails) return failing(fails, call, { expectedRevert }, machine);
        return reverting(call, reverts!, { ...state, failure: undefined, expectedRevert }, machine);
      }
      const notes = state && noting(machine, state.failure ? { ...state, failure: located(state.failure, machine) } : state);
      return { next: settled(returning(call, 'success', output, spends)), world, environment, notes };
    },
  };
}
