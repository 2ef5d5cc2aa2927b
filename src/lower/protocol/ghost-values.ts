// The values of ghosts. They lie in the world, so that a call that fails takes its updates back.
import type { World } from '../../kernel/evm/index.ts';
import { all, apply, eq, type Int, INTEGERS, ite } from '../../kernel/term/index.ts';

interface Update {
  readonly ghost: string;
  readonly keys: readonly Int[];
  readonly value: Int;
}

interface Ledger {
  /**
   * Names the unknown values that the updates started from. Absent if they started from deployment.
   */
  readonly start: string | undefined;
  readonly updates: readonly Update[];
}

/** By the position of the account. */
type Ledgers = ReadonlyMap<number, Ledger>;

const ledgerOf = ({ ghosts }: World, account: number): Ledger =>
  (ghosts as Ledgers | undefined)?.get(account) ?? { start: '', updates: [] };

const withLedger = (world: World, account: number, ledger: Ledger): World => ({
  ...world,
  ghosts: new Map(world.ghosts as Ledgers | undefined).set(account, ledger),
});

export const withInitialGhosts = (world: World, account: number): World =>
  withLedger(world, account, { start: undefined, updates: [] });

export const withUnknownGhosts = (world: World, account: number, label: string): World =>
  withLedger(world, account, { start: ` after ${label}`, updates: [] });

export function withUpdate(world: World, account: number, update: Update): World {
  const ledger = ledgerOf(world, account);
  return withLedger(world, account, { ...ledger, updates: [...ledger.updates, update] });
}

export const ghostSymbol = (
  ghost: string,
  account: number,
  start = '',
): { name: string; range: typeof INTEGERS } => ({
  name: `#ghost ${account} ${ghost}${start}`,
  range: INTEGERS,
});

export interface GhostRead {
  readonly ghost: string;
  readonly keys: readonly Int[];
  /** The value at deployment. Nothing if it may be anything. */
  readonly initial: () => Int | undefined;
  readonly isConstant: boolean;
}

export function ghostValue(
  world: World,
  account: number,
  { ghost, keys, initial, isConstant }: GhostRead,
): Int {
  const { start, updates } = ledgerOf(world, account);
  const first =
    (start === undefined || isConstant ? initial() : undefined) ??
    apply(ghostSymbol(ghost, account, isConstant ? '' : start), keys);
  return updates
    .filter((update) => update.ghost === ghost)
    .reduce(
      (earlier, update) =>
        ite(all(keys.map((key, i) => eq(key, update.keys[i]))), update.value, earlier),
      first,
    );
}
