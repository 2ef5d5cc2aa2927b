// The world once a script has forgotten or overwritten some of it.
import type { ValueType } from '../../contract/contract.ts';
import {
  type Path,
  STATED,
  Store,
  Stuck,
  withAccount,
  withAccounts,
  type World,
} from '../../kernel/evm/index.ts';
import { add, bitField, eq, ge, type Int, mod, mul, sub } from '../../kernel/term/index.ts';
import type { Cell } from '../cells.ts';
import type { Setting, State } from '../protocol/state.ts';
import type { Party } from '../scene.ts';
import type { Frame } from './interventions.ts';
import { unknownStorage } from '../side-goals/short-arrays.ts';

/** The account that is spared may still be paid. */
export function afterHavoc(
  { world, parties }: State,
  { only, except }: { readonly only?: Int; readonly except?: Int },
  label: string,
  { context, mayBoundLengths }: Setting,
  path: Path,
): World {
  const isHit = (address: Int): boolean =>
    only === undefined
      ? except === undefined || !path.decide(eq(address, except))
      : path.decide(eq(address, only));
  const changed = withAccounts(world, ({ address }, index) => {
    if (!isHit(address)) return {};
    const { contract } = parties.find((party) => party.index === index) ?? {};
    const name = `#storage after ${label}.${index}`;
    return {
      storage: contract
        ? unknownStorage(name, contract, context, mayBoundLengths)
        : Store.unknown(name),
      transient: Store.unknown(`#transient after ${label}.${index}`),
    };
  });
  if (only !== undefined) return changed;
  const balances = Store.unknown(`#balance after ${label}`);
  if (except !== undefined)
    path.assume(ge(balances.read(except, path), world.balances.read(except, path)), STATED);
  return { ...changed, balances };
}

/** The world after any message to the account that keeps to the frame, but for its ghosts. */
export function withinFrame(
  state: State,
  { index, address }: Party,
  { slots, writesTransient, changesOthers }: Frame,
  label: string,
  setting: Setting,
  path: Path,
): World {
  const world = changesOthers
    ? afterHavoc(state, { except: address }, label, setting, path)
    : state.world;
  const { storage, transient } = world.accounts[index];
  const written = Store.unknown(`#written by ${label}`);
  return {
    ...withAccount(world, index, {
      storage: storage.changedAt(slots, (key, own) => written.read(key, own)),
      transient: writesTransient ? Store.unknown(`#transient of ${label}`) : transient,
    }),
    balances: Store.unknown(`#ether after ${label}`),
  };
}

export function withStored(
  world: World,
  { party, space, place }: Cell,
  value: Int,
  path: Path,
): World {
  if (space === 'code') throw new Stuck('an immutable cannot be changed');
  const [store, slot] = [world.accounts[party.index][space], path.simplify(place.slot)];
  const [low, { bits }] = [
    8n * path.constantOf(place.offset, 'the offset of a packed value'),
    place.type as ValueType,
  ];
  const word = store.read(slot, path);
  const change = sub(mod(value, 1n << BigInt(bits)), bitField(word, Number(low), bits));
  return withAccount(world, party.index, {
    [space]: store.write(slot, path.simplify(add(word, mul(change, 1n << low))), path),
  });
}
