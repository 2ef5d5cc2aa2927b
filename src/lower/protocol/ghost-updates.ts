// The actions of summaries, and of the hooks on writes to storage.
import { type Place, readPlace } from '../../contract/storage-place.ts';
import { areEqual } from '../../contract/values.ts';
import {
  type Effect,
  type Machine,
  type Operands,
  type Path,
  STATED,
  type World,
} from '../../kernel/evm/index.ts';
import { and, type Bool, implies, ite, not } from '../../kernel/term/index.ts';
import { Evaluator } from '../../spec/evaluate.ts';
import { type Expr, type ExprOf, mentionsOf } from '../../spec/expression.ts';
import type { Action, Hook } from '../../spec/protocol.ts';
import { Scope } from '../../spec/scope.ts';
import { withUpdate } from './ghost-values.ts';
import { defined } from './goals.ts';
import { grant, settled } from './logic.ts';
import type { Linked } from './plan.ts';
import { evaluatorIn, ProtocolView, type Standpoint, withOld } from './scopes.ts';
import { contractParties, type ContractParty, type Setting, type State, stateOf } from './state.ts';
import { selectorsOf, watchedAt, watchedBy } from './watched-places.ts';

/** Performs the actions in turn, where the condition holds. */
export function perform(
  actions: readonly Action[],
  condition: Bool,
  state: State,
  standpoint: Standpoint,
): World {
  const { setting, path } = standpoint;
  return actions.reduce((world, action) => {
    const evaluator = evaluatorIn({ ...state, world }, standpoint);
    const read = <T>(compute: (own: Evaluator) => T): T => {
      const reader = evaluator.given(condition);
      return defined({ value: compute(reader), checks: reader.checks }, setting, path);
    };
    if (action.kind === 'assume') {
      grant(
        implies(
          condition,
          read((own) => own.bool(action.condition)),
        ),
        path,
        STATED,
      );
      return world;
    }
    const { party, keys, value } = read((own) => ({
      ...(own.outlook.state as ProtocolView).ghostEntry(action.ghost, own),
      value: ite(condition, own.int(action.value), own.int(action.ghost)),
    }));
    return withUpdate(world, party.index, {
      ghost: action.ghost.name,
      keys,
      value: settled(value, path),
    });
  }, state.world);
}

/** The variables that a pattern such as `seats[room][who].until` has for the keys of a place like it. */
function keysOf(pattern: Expr, { steps }: Place): Scope {
  const keys = steps.filter((step) => typeof step === 'object');
  const indices = selectorsOf(pattern).flatMap((part) =>
    part.kind === 'index' ? [part.index as ExprOf<'variable'>] : [],
  );
  return indices.reduce(
    (scope, { name }, i) => scope.bind(name, keys[i].key, keys[i].type),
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
  perform(body, true, state, {
    ...standpoint,
    locals: keysOf(place, watchedBy(place, self).place),
  });
}
