// The values of ghosts. They lie in the world, so that a call that fails takes its updates back.
import { getOrCompute } from '../../base/maps.ts';
import { Stuck, type World } from '../../kernel/evm/index.ts';
import {
  all,
  apply,
  type Bool,
  eq,
  type Int,
  INTEGERS,
  isNode,
  ite,
  type Range,
} from '../../kernel/term/index.ts';
import type { Ghost } from '../../spec/protocol.ts';

type Declared = Pick<Ghost, 'name' | 'keys' | 'range' | 'isPersistent' | 'isSteady'>;

/** A ghost's value at some keys, given the value there before all updates. */
type Table = (keys: readonly Int[], first: Int) => Int;

interface Entry {
  readonly ghost: Declared;
  readonly account: number;
  readonly keys: readonly Int[];
}

interface Ledger {
  /**
   * Names the unknown values that the updates started from. Absent if they started from deployment.
   */
  readonly start: string | undefined;
  readonly tables: ReadonlyMap<string, Table>;
  /** The entries that have been updated one by one, for a trace to show. */
  readonly updated: readonly Entry[];
}

/** By the position of the account. */
type Ledgers = ReadonlyMap<number, Ledger>;

/** The position under which the persistent ghosts lie. */
const PERSISTENT = -1;
/** That of the other steady ghosts, which are never forgotten. */
const STEADY = -2;
const UNTOUCHED: Ledger = { start: '', tables: new Map(), updated: [] };

const ledgerOf = ({ ghosts }: World, account: number): Ledger =>
  (ghosts as Ledgers | undefined)?.get(account) ?? UNTOUCHED;

const tableIn = ({ tables }: Ledger, ghost: string): Table =>
  tables.get(ghost) ?? ((_, first) => first);

const ownerOf = ({ isPersistent, isSteady }: Declared, account: number): number =>
  isPersistent ? PERSISTENT : isSteady ? STEADY : account;

const withLedger = (world: World, account: number, ledger: Ledger): World =>
  ledgerOf(world, account) === ledger
    ? world
    : { ...world, ghosts: new Map(world.ghosts as Ledgers | undefined).set(account, ledger) };

/** Tables are built on each other, and one may be asked the same by many. */
function remembering(table: Table): Table {
  const known = new Map<string, Int>();
  return (keys, first) => {
    const question = [...keys, first].map((term) => (isNode(term) ? `#${term.id}` : term)).join();
    return getOrCompute(known, question, () => table(keys, first));
  };
}

export const withInitialGhosts = (world: World, account: number): World =>
  withLedger(world, account, { ...UNTOUCHED, start: undefined });

export const withUnknownGhosts = (world: World, account: number, label: string): World =>
  withLedger(world, account, { ...UNTOUCHED, start: ` after ${label}` });

export const withAllGhostsUnknown = (world: World, label: string): World =>
  [PERSISTENT, ...world.accounts.keys()].reduce(
    (known, owner) => withUnknownGhosts(known, owner, label),
    world,
  );

/** The persistent ghosts, to be carried past whatever takes the world back. */
export const persistentGhosts = (world: World): unknown => ledgerOf(world, PERSISTENT);

export const withPersistentGhosts = (world: World, ghosts: unknown): World =>
  withLedger(world, PERSISTENT, ghosts as Ledger);

/** The world with a new value for each key of the ghost. */
export function withTable(
  world: World,
  account: number,
  ghost: Declared,
  valueAt: (keys: readonly Int[], earlier: () => Int) => Int,
): World {
  const ledger = ledgerOf(world, ownerOf(ghost, account));
  const earlier = tableIn(ledger, ghost.name);
  const table = remembering((keys, first) => valueAt(keys, () => earlier(keys, first)));
  const tables = new Map(ledger.tables).set(ghost.name, table);
  return withLedger(world, ownerOf(ghost, account), { ...ledger, tables });
}

export function withUpdate(
  world: World,
  account: number,
  ghost: Declared,
  at: readonly Int[],
  value: Int,
): World {
  const changed = withTable(world, account, ghost, (keys, earlier) =>
    ite(all(keys.map((key, i) => eq(key, at[i]))), value, earlier()),
  );
  const ledger = ledgerOf(changed, ownerOf(ghost, account));
  const updated = [...ledger.updated, { ghost, account, keys: at }];
  return withLedger(changed, ownerOf(ghost, account), { ...ledger, updated });
}

/** The first world, with the ghosts of the second where the condition fails. */
export function withEitherGhosts(condition: Bool, ifTrue: World, ifFalse: World): World {
  const owners = [ifTrue, ifFalse].flatMap(({ ghosts }) => [
    ...((ghosts as Ledgers | undefined)?.keys() ?? []),
  ]);
  return [...new Set(owners)].reduce((world, owner) => {
    const [yes, no] = [ledgerOf(ifTrue, owner), ledgerOf(ifFalse, owner)];
    if (yes === no) return world;
    if (yes.start !== no.start) throw new Stuck('the ghosts of two cases cannot be joined');
    const tables = [...yes.tables.keys(), ...no.tables.keys()].map((ghost): [string, Table] => {
      const [a, b] = [tableIn(yes, ghost), tableIn(no, ghost)];
      return [ghost, a === b ? a : remembering((...at) => ite(condition, a(...at), b(...at)))];
    });
    const updated = [...new Set([...yes.updated, ...no.updated])];
    return withLedger(world, owner, { ...yes, tables: new Map(tables), updated });
  }, ifTrue);
}

export const ghostSymbol = (
  { name, range = INTEGERS }: Declared,
  account: number,
  start = '',
): { name: string; range: Range } => ({ name: `#ghost ${account} ${name}${start}`, range });

export interface GhostRead {
  readonly ghost: Declared;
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
  const ledger = ledgerOf(world, ownerOf(ghost, account));
  const { start } = ledger;
  const first =
    (start === undefined || isConstant ? initial() : undefined) ??
    apply(ghostSymbol(ghost, account, isConstant ? '' : start), keys);
  return tableIn(ledger, ghost.name)(keys, first);
}

export interface UpdatedGhost {
  readonly ghost: Declared;
  readonly keys: readonly Int[];
  readonly valueIn: (world: World) => Int;
}

/** The entries that have been updated, oldest first. What one held at deployment reads as unknown. */
export const updatedGhosts = ({ ghosts }: World): UpdatedGhost[] =>
  [...((ghosts as Ledgers | undefined)?.values() ?? [])]
    .flatMap(({ updated }) => updated)
    .map(({ ghost, account, keys }) => ({
      ghost,
      keys,
      valueIn: (world) =>
        ghostValue(world, account, { ghost, keys, initial: () => undefined, isConstant: false }),
    }));
