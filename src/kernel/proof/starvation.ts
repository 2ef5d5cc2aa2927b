// A caller chooses the gas and the depth of its call, so it can make any inner message fail and
// leave the rest running.
import {
  attempted,
  Bytes,
  type Call,
  codeSizeIn,
  type Creation,
  type Effect,
  exhausted,
  type Extension,
  type Machine,
  PROVED,
  type Return,
  returning,
  type RuleRow,
  type Semantics,
  type Transition,
  unknownAnswer,
} from '../evm/index.ts';
import { type Bool, flag, gt, lt, or, unknownsOf, unsignedRange, variable } from '../term/index.ts';
import type { Scarcity } from './claim.ts';
import { certainStatus } from './probe.ts';
import type { SymbolicPath } from './symbolic-path.ts';

const GAS = 0x5a;

/** The messages that have had their chance to fail. */
const spared = new WeakSet<Call | Creation>();

/**
 * Whether the outermost call could go on after this message has failed. Most code passes a failure
 * straight up.
 */
function mayBeCaught(message: Call | Creation, output: Bytes, machine: Machine): boolean {
  // What comes next in a frame with an amount of gas may depend on how much the failure has used.
  if (typeof machine.frame!.message.gas !== 'string') return true;
  const failed = Object.assign(
    machine.clone(machine.path, machine.semantics.tables.semanticsOf(machine.semantics.fork.name)),
    {
      task: returning(message, 'revert', output),
    },
  );
  const leavesPlainCode = ({ task, frame }: Machine): boolean =>
    task ? task.kind !== 'halt' && task.kind !== 'return' : frame!.stops?.has(frame!.pc) === true;
  const status = certainStatus(failed, leavesPlainCode);
  return status === undefined || status === 'success';
}

function usesGas(message: Call | Creation, { world, semantics }: Machine): Bool {
  if (message.kind === 'create') return true;
  return or(
    gt(codeSizeIn(world, message.codeAddress), 0n),
    semantics.isPrecompile(message.codeAddress),
  );
}

function starved(effect: Effect, { path }: Machine): Effect {
  (path as SymbolicPath).update({ isStarved: true });
  return { ...effect, opensValue: true };
}

/**
 * Both ways to fail leave the same state and no output, but that a creation which began has used
 * its nonce.
 */
function outcomeOf(
  message: Call | Creation,
  output: Bytes,
  { gas, depth }: Scarcity,
  machine: Machine,
): Effect {
  const { path, openValues } = machine;
  if (gas && path.decide(usesGas(message, machine)) && path.decide(flag(`#starved${openValues}`))) {
    const world = message.kind === 'create' ? attempted(message, machine) : machine.world;
    const { next } = exhausted(message, 'out of gas', machine);
    return starved({ world, next: { ...(next as Return), output } }, machine);
  }
  const isCovered = gas && message.kind === 'call' && path.decide(usesGas(message, machine));
  if (depth && !isCovered && path.decide(flag(`#tooDeep${openValues}`)))
    return starved({ next: returning(message, 'refused', output) }, machine);
  const next = { ...message };
  spared.add(next);
  return { next, opensValue: true };
}

/** A callee that was offered a fixed amount gets less where its caller has less. */
function shortChanged(semantics: Semantics): RuleRow {
  const row = semantics.opcodes[GAS] as RuleRow;
  const readsLess: RuleRow['rules'][number] = {
    name: 'GAS.less-than-offered',
    when: ([left], { openValues }) => left !== undefined && flag(`#shortChanged${openValues}`),
    effect: ([left], machine) => {
      const reading = variable(`#gas${machine.openValues}`, unsignedRange(64));
      machine.path.assume(lt(reading, left), PROVED.case);
      return starved({ gives: reading }, machine);
    },
  };
  const readsAll: RuleRow['rules'][number] = {
    name: 'GAS',
    when: ([left]) => left !== undefined,
    effect: ([left]) => ({ gives: left, opensValue: true }),
  };
  return { ...row, rules: [readsLess, readsAll, ...row.rules] };
}

/**
 * Adds the runs in which an inner message fails for want of gas or depth, and marks their paths as
 * starved. Where proved claims stand in for callees, one of those may starve further in, unseen,
 * and fail with any output.
 */
export function starving(
  scarcity: Scarcity,
  semantics: Semantics,
  skipsCallees: boolean,
): Extension {
  const outputAt = ({ openValues }: Machine): Bytes =>
    skipsCallees ? unknownAnswer(String(openValues)).output : Bytes.empty;
  const rule = (name: string): Transition<Call | Creation> => ({
    name,
    when: (message, machine) =>
      machine.frame !== undefined &&
      !spared.has(message) &&
      mayBeCaught(message, outputAt(machine), machine),
    effect: (message, machine) => outcomeOf(message, outputAt(machine), scarcity, machine),
  });
  return {
    call: [rule('call.may-starve')],
    create: [rule('create.may-starve')],
    opcodes: scarcity.gas ? [shortChanged(semantics)] : undefined,
  };
}

/** Whether a run that meets the conditions may need less than ample gas or depth. */
export const dependsOnGas = (conditions: readonly Bool[]): boolean =>
  conditions.flatMap(unknownsOf).some(({ symbol }) => /^#(gas|starved|tooDeep)@/.test(symbol.name));
