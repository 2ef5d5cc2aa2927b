// Statements that run at accesses to storage and at instructions.
import { type EffectChange, withEffects } from '../../../rewrite-rules/evm/row.ts';
import { textOf } from '../../base/span.ts';
import type { StorageField } from '../../contract/contract.ts';
import { placesAt } from '../../contract/storage-lookup.ts';
import { type Place, readPlace } from '../../contract/storage-place.ts';
import {
  Bytes,
  type Effect,
  type Machine,
  type Operands,
  type Semantics,
  type Task,
} from '../../kernel/evm/index.ts';
import { eq, flag, type Int } from '../../kernel/term/index.ts';
import { mentionsOf } from '../../spec/expression.ts';
import { MESSAGE, type Trigger } from '../../spec/script.ts';
import { selectorIn } from '../protocol/functions.ts';
import { isReplay } from '../protocol/logic.ts';
import { partyNamed } from '../protocol/state.ts';
import { keysOf, watchedAt, watchedBy } from '../protocol/watched-places.ts';
import { type Bindings, isSettled, machineWith, type Occasion } from './interventions.ts';

type Event<K extends Trigger['event']['kind']> = Trigger['event'] & { readonly kind: K };

export const ACCESSES = {
  storage: { load: 'SLOAD', store: 'SSTORE' },
  transient: { load: 'TLOAD', store: 'TSTORE' },
} as const;
/** These have their result only once their message has returned. */
const SENDS = /^(CALL|CALLCODE|DELEGATECALL|STATICCALL|CREATE2?)$/;

const REVERTING: Task = { kind: 'halt', status: 'revert', output: Bytes.empty };

/** The effect of an instruction, and then that of the trigger. */
function followedBy(
  { body }: Trigger,
  given: Bindings,
  effect: Effect,
  machine: Machine,
  occasion: Occasion,
): Effect {
  if (effect.next === REVERTING) return effect;
  const { message, pc } = machine.frame!;
  const bindings = { ...given, [MESSAGE.running]: message.address, [MESSAGE.pc]: BigInt(pc) };
  const { world, notes, answer } = occasion.perform(
    body,
    bindings,
    machineWith(machine, effect),
    'trigger',
  );
  return { ...effect, world, notes, ...(answer && { next: REVERTING }) };
}

const nameOf = ({ steps }: Place): string | undefined => {
  const last = steps.at(-1);
  return typeof last === 'string' ? last.replace('.', '') : undefined;
};

/** The last name in what the source of the present instruction assigns to, if that is one thing. */
function assignedName({ frame }: Machine, { setting }: Occasion): string | undefined {
  const span = setting.context.sources.spanAt(frame!.code, frame!.pc);
  const target =
    span &&
    /^(?:delete\s+|\+\+|--)?([^=;]*?)\s*(?:(?:[-+*/%|&^]|<<|>>)?=|\+\+|--|$)/.exec(
      textOf(span),
    )?.[1];
  return target?.split('.').at(-1);
}

const DOUBTS = 'the stores that may have been meant for a neighbour';

/**
 * Whether a store that leaves a packed place as it was is meant for a neighbour. Where the source
 * does not tell, a proof covers both cases, anew in each round of a loop.
 */
function askIfForNeighbour(
  place: Place,
  layout: readonly StorageField[],
  label: string,
  machine: Machine,
  occasion: Occasion,
): [isForNeighbour: boolean, notes: Machine['notes']] {
  const { path, notes } = machine;
  const assigned = assignedName(machine, occasion);
  const isTold =
    assigned !== undefined &&
    placesAt(layout, place.slot, path).some((part) => nameOf(part) === assigned);
  if (isTold) return [assigned !== nameOf(place), notes];
  const count = (notes.get(DOUBTS) as number | undefined) ?? 0;
  return [
    isReplay(path) || path.decide(flag(`#neighbour ${label} ${count}`)),
    notes.set(DOUBTS, count + 1),
  ];
}

function afterAccess(
  event: Event<'load' | 'store'>,
  trigger: Trigger,
  occasion: Occasion,
): [opcode: string, EffectChange] {
  const party = partyNamed(occasion.start, event.account)!;
  const watched = watchedBy(event.place, party, event.variable);
  const layout =
    party.contract![watched.space === 'storage' ? 'storage' : 'transientStorage'] ?? [];
  const access = (
    effect: Effect,
    place: Place,
    position: number,
    [slot, word]: Operands,
    before: Machine,
  ): Effect => {
    const machine = machineWith(before, effect);
    const { path } = machine;
    const store = before.account[watched.space];
    const old = readPlace(place, store, path) as Int;
    const value =
      event.kind === 'load' ? old : (readPlace(place, store.set(slot, word), path) as Int);
    // The write of a packed neighbour stores the whole word, with this part as it was.
    const label = `${occasion.moment(machine)} ${machine.frame!.pc} ${event.value}`;
    const isUnchanged =
      event.kind === 'store' &&
      watched.isPacked &&
      isSettled(path.holds(eq(old, value)), label, path);
    const [isPassedOver, notes] = isUnchanged
      ? askIfForNeighbour(place, layout, `${label} ${position}`, machine, occasion)
      : [false, machine.notes];
    if (isPassedOver) return { ...effect, notes };
    const keys = keysOf(event.place, place);
    const bindings = {
      ...Object.fromEntries(
        [...mentionsOf(event.place)].flatMap((name) =>
          keys.lookUp(name) ? [[name, keys.lookUp(name)!.value]] : [],
        ),
      ),
      [event.value]: value,
      [event.old ?? '_']: old,
    };
    return followedBy(trigger, bindings, { ...effect, notes }, before, occasion);
  };
  const change: EffectChange = (effectOf) => (operands, machine) => {
    const { path, frame } = machine;
    const effect = effectOf(operands, machine);
    if (frame!.account !== party.index) return effect;
    return watchedAt(path.unwrapped(operands[0]), watched, path)
      .filter(({ when }) => path.decide(when))
      .reduce((known, place, i) => access(known, place, i, operands, machine), effect);
  };
  return [ACCESSES[watched.space][event.kind], change];
}

const waitingNote = ({ frame }: Machine, name: string): string =>
  `the ${name} at depth ${frame!.message.depth as bigint}`;

function afterInstruction(
  semantics: Semantics,
  event: Event<'opcode'>,
  trigger: Trigger,
  occasion: Occasion,
): Semantics {
  const afterEffect = (given: Bindings, effect: Effect, machine: Machine): Effect =>
    followedBy(
      trigger,
      { ...given, [event.result ?? '_']: effect.gives ?? 0n },
      effect,
      machine,
      occasion,
    );
  const change: EffectChange = (effectOf) => (operands, machine) => {
    const effect = effectOf(operands, machine);
    const given = Object.fromEntries(event.operands.map((name, i) => [name, operands[i]]));
    if (!SENDS.test(event.name)) return afterEffect(given, effect, machine);
    const selector = effect.next?.kind === 'call' ? selectorIn(effect.next.data, machine.path) : 0n;
    const waiting = { ...given, [MESSAGE.selector]: selector };
    return {
      ...effect,
      notes: (effect.notes ?? machine.notes).set(waitingNote(machine, event.name), waiting),
    };
  };
  const changed = withEffects(semantics, { [event.name]: change });
  if (!SENDS.test(event.name)) return changed;
  const returns = changed.tasks.return.map((rule): typeof rule => ({
    ...rule,
    effect(outcome, machine) {
      const effect = rule.effect(outcome, machine);
      const note = machine.frame && waitingNote(machine, event.name);
      const notes = effect.notes ?? machine.notes;
      if (!note || !notes.has(note)) return effect;
      return afterEffect(
        notes.get(note) as Bindings,
        { ...effect, notes: notes.delete(note) },
        machine,
      );
    },
  }));
  return { ...changed, tasks: { ...changed.tasks, return: returns } };
}

export const withTriggers = (base: Semantics, occasion: Occasion): Semantics =>
  occasion.setting.script.triggers.reduce((semantics, trigger) => {
    const { event } = trigger;
    if (event.kind === 'opcode') return afterInstruction(semantics, event, trigger, occasion);
    const [opcode, change] = afterAccess(event, trigger, occasion);
    return withEffects(semantics, { [opcode]: change });
  }, base);
