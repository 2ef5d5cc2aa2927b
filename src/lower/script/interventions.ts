// What triggers and handlers share: they run statements in the middle of a message.
import type { AbiType } from '../../contract/contract.ts';
import type { Value } from '../../contract/values.ts';
import {
  type Assumption,
  type Machine,
  type Path,
  PROVED,
  type World,
} from '../../kernel/evm/index.ts';
import { flag, type Int } from '../../kernel/term/index.ts';
import type { Statement, StatementOf } from '../../spec/protocol.ts';
import type { Script } from '../../spec/script.ts';
import { isReplay } from '../protocol/logic.ts';
import type { RulePlan } from '../protocol/plan.ts';
import type { Setting, State } from '../protocol/state.ts';

/**
 * All that a message may change, beside ether. Most functions write nothing that a given invariant
 * reads, and forgetting what they do write shows that without running them.
 */
export interface Frame {
  /** Patterns for the slots of its own account. */
  readonly slots: readonly Int[];
  readonly writesTransient: boolean;
  readonly changesOthers: boolean;
  readonly ghosts: readonly string[];
  readonly restsOn: readonly Assumption[];
}

export interface ScriptSetting extends Setting {
  /** One part of the script. */
  readonly plan: RulePlan;
  readonly script: Script;
  readonly title?: string;
  readonly needsWitness?: boolean;
  /** Set where runs with more rounds of a loop are left out. */
  readonly loopLimit?: number;
  /** The messages that a proof does not run. */
  readonly frames?: ReadonlyMap<Statement, Frame>;
}

export interface Answer {
  readonly outcome: StatementOf<'answer'>['outcome'];
  readonly values?: readonly { readonly type: AbiType; readonly value: Value }[];
}

export interface Intervention {
  readonly world: World;
  readonly notes: Machine['notes'];
  readonly answer?: Answer;
}

export type Bindings = Readonly<Record<string, Value>>;

/** One message of a script, as the rules that intervene in it see it. */
export interface Occasion {
  readonly setting: ScriptSetting;
  readonly start: State;
  /** Names the present moment of the message, alike in a proof and in its replay. */
  moment(machine: Machine): string;
  perform(
    body: readonly Statement[],
    bindings: Bindings,
    machine: Machine,
    by: 'trigger' | 'handler',
  ): Intervention;
}

/** The machine with other contents, for a rule that builds on another. */
export const machineWith = (machine: Machine, { world, notes }: Partial<Intervention>): Machine =>
  Object.assign(Object.create(machine) as Machine, {
    world: world ?? machine.world,
    notes: notes ?? machine.notes,
  });

/**
 * Whether the path settles something. To a replay everything is settled, so a proof leaves a mark
 * where it was not, and the replay goes by that.
 */
export function isSettled(isSo: boolean, name: string, path: Path): boolean {
  const isOpen = flag(`#open ${name}`);
  if (isReplay(path)) return isSo && !path.holds(isOpen);
  if (!isSo) path.assume(isOpen, PROVED.case);
  return isSo;
}
