// The actions of summaries, and of the hooks on writes to storage.
import { Map as SharedMap } from 'immutable';
import { readPlace } from '../../contract/storage-place.ts';
import { areEqual } from '../../contract/values.ts';
import {
  type Effect,
  type Machine,
  type Operands,
  type Path,
  Stuck,
  type World,
} from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import { and, type Bool, not } from '../../kernel/term/index.ts';
import { mentionsOf, OLD } from '../../spec/expression.ts';
import type { Action, Hook, Statement } from '../../spec/protocol.ts';
import { Scope } from '../../spec/scope.ts';
import type { Linked } from './plan.ts';
import { evaluatorIn, type Standpoint, withOld } from './scopes.ts';
import { contractParties, type ContractParty, type Setting, type State, stateOf } from './state.ts';
import { agendaOf, Interpreter, type Progress } from './statements.ts';
import { keysOf, unwatchable, watchedAt, watchedBy } from './watched-places.ts';

class ActionRun extends Interpreter<Setting, Progress> {
  protected takeOwn({ kind }: Statement): never {
    throw new Stuck(`\`${kind}\` cannot be taken in the middle of a call`);
  }
}

/** Performs the actions in turn, where the condition holds. */
export function perform(
  actions: readonly Action[],
  condition: Bool,
  state: State,
  { setting, path, self, locals, earlier }: Standpoint,
): World {
  if (actions.length === 0) return state.world;
  const [{ span }] = actions;
  const applies = { kind: 'variable', name: '#applies', span } as const;
  const run = new ActionRun(setting, path as ClaimPath, {
    state,
    self,
    agenda: agendaOf([{ kind: 'if', condition: applies, ifTrue: actions, ifFalse: [], span }]),
    outer: new Scope(locals).bind(applies.name, condition),
    locals: SharedMap(),
    snapshots: SharedMap({ [OLD]: earlier!.get(OLD)! }),
    occasion: '',
  });
  run.goOn();
  return run.progress.state.world;
}

/** The effect of a write to storage, with the updates of the ghosts that watch it. */
export function withHooks(
  effect: Effect,
  [slot]: Operands,
  machine: Machine,
  start: State,
  setting: Setting,
): Effect {
  const { path, frame } = machine;
  const self = contractParties(start).find(({ index }) => index === frame!.account);
  const hooks = setting.hooks.filter(({ contract }) => contract === self?.contract);
  if (!effect.world || !self || hooks.length === 0) return effect;
  const old = stateOf(start, machine);
  let { world } = effect;
  for (const { place: pattern, body } of hooks) {
    for (const place of watchedAt(path.simplify(slot), watchedBy(pattern, self), path)) {
      const [before, after] = [old.world, world].map(({ accounts }) =>
        readPlace(place, accounts[self.index].storage, path),
      );
      const changes = path.simplify(and(place.when, not(areEqual(before, after, path))));
      const locals = keysOf(pattern, place);
      if (changes !== false)
        world = perform(
          body,
          changes,
          { ...old, world },
          { setting, path, self, locals, earlier: withOld(old) },
        );
    }
  }
  return { ...effect, world };
}

/** Finds the faults in a hook. */
export function checkHook(
  { place, body }: Linked<Hook>,
  self: ContractParty,
  state: State,
  setting: Setting,
  path: Path,
): void {
  const standpoint = { setting, path, self, earlier: withOld(state) };
  const anyKeys = [...mentionsOf(place)].reduce((scope, name) => scope.bind(name, 0n), new Scope());
  evaluatorIn(state, { ...standpoint, locals: anyKeys }).reference(place);
  if (watchedBy(place, self).space !== 'storage') throw unwatchable(place);
  perform(body, true, state, {
    ...standpoint,
    locals: keysOf(place, watchedBy(place, self).place),
  });
}
