// What a call read of the state. While none of that changes, the call would end as it did.
import { type CheatState, stateOf } from '../../../rewrite-rules/cheatcodes/index.ts';
import {
  type Account,
  type Environment,
  type Machine,
  type Path,
  Store,
  type World,
} from '../../kernel/evm/index.ts';
import type { Int } from '../../kernel/term/index.ts';

interface Reading {
  readonly storeIn: (world: World) => Store | undefined;
  readonly key: Int;
  readonly value: Int;
}

const isEmptyList = (value: unknown): boolean => Array.isArray(value) && value.length === 0;

function isSameCheatState(a: CheatState, b: CheatState): boolean {
  const isSameAt = (key: keyof CheatState): boolean =>
    a[key] === b[key] || key === 'failure' || (isEmptyList(a[key]) && isEmptyList(b[key]));
  return a === b || (Object.keys(b) as (keyof CheatState)[]).every(isSameAt);
}

export class Footprint {
  private readonly readings: Reading[] = [];
  private readonly fields = new Set<keyof Environment>();

  constructor(private readonly state: Machine) {}

  /** Notes what is read by a call that is about to start from the state. */
  watch(machine: Machine): void {
    const { readings, fields } = this;
    const { world } = machine;
    const noting = (storeIn: Reading['storeIn']): Store =>
      Store.over((key, path) => {
        const value = storeIn(world)!.read(key, path);
        readings.push({ storeIn, key, value });
        return value;
      });
    machine.world = {
      ...world,
      accounts: world.accounts.map((account, i) => ({
        ...account,
        storage: noting(({ accounts }) => accounts[i]?.storage),
      })),
      balances: noting(({ balances }) => balances),
      nonces: noting(({ nonces }) => nonces),
    };
    machine.environment = new Proxy(machine.environment, {
      get: (environment, field: keyof Environment) => (fields.add(field), environment[field]),
    });
  }

  /** Whether some word that was read differs between two states. */
  differs(before: World, after: World, path: Path): boolean {
    return this.readings.some(
      ({ storeIn, key }) =>
        storeIn(before) !== storeIn(after) &&
        storeIn(before)?.read(key, path) !== storeIn(after)?.read(key, path),
    );
  }

  fits(other: Machine): boolean {
    const { world, environment } = this.state;
    const { accounts } = other.world;
    if (accounts.length !== world.accounts.length) return false;
    const isAsBefore = ({ address, code, isDestroyed }: Account, i: number): boolean =>
      address === world.accounts[i].address && code === world.accounts[i].code && !isDestroyed;
    const hasChanged = ({ storeIn, key, value }: Reading): boolean =>
      storeIn(other.world) !== storeIn(world) &&
      storeIn(other.world)!.read(key, other.path) !== value;
    if (!accounts.every(isAsBefore) || this.readings.some(hasChanged)) return false;
    for (const field of this.fields)
      if (field !== 'origin' && other.environment[field] !== environment[field]) return false;
    return isSameCheatState(stateOf(this.state), stateOf(other));
  }
}
