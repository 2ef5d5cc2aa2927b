// Ghosts are updated by summaries, and by hooks on writes to storage.
import { InputError } from '../../../base/input-error.ts';
import { type Place, readPlace } from '../../../contract/storage-place.ts';
import { areEqual } from '../../../contract/values.ts';
import {
  type Effect,
  type Machine,
  type Operands,
  type Path,
  type World,
} from '../../../kernel/evm/index.ts';
import { and, type Bool, implies, ite, not } from '../../../kernel/term/index.ts';
import { rootName } from '../names.ts';
import { Scope } from '../scope.ts';
import type { Expression, Ghost, GhostUpdate } from '../syntax.ts';
import { valueTypeNamed } from '../types.ts';
import { withUpdate } from './ghost-values.ts';
import { defined } from './goals.ts';
import { settled } from './logic.ts';
import type { Owned } from './plan.ts';
import { evaluatorIn, ghostCell, type Standpoint } from './scopes.ts';
import { type ContractParty, contractParties, type Setting, type State, stateOf } from './state.ts';
import { watchedAt, watchedBy } from './watched-places.ts';

/** Makes the updates in turn, where the condition holds. */
export function afterUpdates(
  updates: readonly GhostUpdate[],
  condition: Bool,
  state: State,
  standpoint: Standpoint,
): World {
  const { setting, path, self } = standpoint;
  return updates.reduce((world, { target, value }) => {
    const { value: update, checks } = evaluatorIn({ ...state, world }, standpoint).isolated(
      (own) => {
        const cell = ghostCell(target, standpoint, () => undefined, own);
        if (!cell)
          throw new InputError(
            `only a ghost of ${self.contract!.name} can be updated`,
            target.span,
          );
        return {
          ghost: cell.ghost.spec.name.name,
          keys: cell.keys,
          value: ite(condition, own.int(value), own.int(target)),
        };
      },
    );
    defined(
      {
        value,
        checks: checks.map((check) => ({ ...check, holds: implies(condition, check.holds) })),
      },
      setting,
      path,
    );
    return withUpdate(world, self.index, { ...update, value: settled(update.value, path) });
  }, state.world);
}

/**
 * The names that a pattern such as `seats[room][who].until` gives to the keys of a place like it.
 */
function keysOf(pattern: Expression, { steps }: Place): Scope {
  const indicesIn = (part: Expression): Expression[] => {
    if (part.kind === 'index') return [...indicesIn(part.object), part.index];
    return part.kind === 'member' ? indicesIn(part.object) : [];
  };
  const keys = steps.filter((step) => typeof step === 'object');
  return indicesIn(pattern).reduce(
    (scope, index, i) =>
      index.kind === 'name' ? scope.bind(index.name, keys[i].key, [], keys[i].type) : scope,
    new Scope(),
  );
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
  const hooks = setting.ghosts
    .filter(({ contract }) => contract === self?.contract)
    .flatMap(({ spec }) => spec.hooks);
  if (!effect.world || !self || hooks.length === 0) return effect;
  const old = stateOf(start, machine);
  let { world } = effect;
  for (const { place: pattern, updates } of hooks) {
    for (const place of watchedAt(path.simplify(slot), watchedBy(pattern, self), path)) {
      const [before, after] = [old.world, world].map(({ accounts }) =>
        readPlace(place, accounts[self.index].storage, path),
      );
      const changes = path.simplify(and(place.when, not(areEqual(before, after, path))));
      const locals = keysOf(pattern, place);
      if (changes !== false)
        world = afterUpdates(
          updates,
          changes,
          { ...old, world },
          { setting, path, self, locals, old },
        );
    }
  }
  return { ...effect, world };
}

/** Finds the faults in a ghost's text. */
export function checkGhost(
  { spec }: Owned<Ghost>,
  self: ContractParty,
  state: State,
  setting: Setting,
  path: Path,
): void {
  for (const { type } of spec.declarations) valueTypeNamed(type);
  for (const { place, updates } of spec.hooks) {
    const locals = new Scope();
    const withKeys = (part: Expression): Expression => {
      if (part.kind === 'member') return { ...part, object: withKeys(part.object) };
      if (part.kind !== 'index') return part;
      const { index } = part;
      if (index.kind !== 'wildcard' && (index.kind !== 'name' || locals.has(index.name)))
        throw new InputError('a key here is a new name, or `_`', index.span);
      locals.bind(index.kind === 'name' ? index.name : '#key', 0n);
      return {
        ...part,
        object: withKeys(part.object),
        index: index.kind === 'name' ? index : { kind: 'name', name: '#key', span: index.span },
      };
    };
    const standpoint = { setting, path, self, locals, old: state };
    evaluatorIn(state, standpoint).reference(withKeys(place));
    const watched = watchedBy(place, self);
    const foreign = updates.find(({ target }) => rootName(target) !== spec.name.name);
    if (foreign)
      throw new InputError(`only \`${spec.name.name}\` can be updated here`, foreign.target.span);
    afterUpdates(updates, true, state, { ...standpoint, locals: keysOf(place, watched.place) });
  }
}
