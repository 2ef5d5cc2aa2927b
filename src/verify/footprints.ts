// What calls read and write, by which the search for a sequence leaves out those that cannot matter.
import {
  type Call,
  InfeasiblePath,
  type Machine,
  NARROWING,
  type Path,
  type World,
} from '../kernel/evm/index.ts';
import { type Claim, limitedRounds, type ProofSettings } from '../kernel/proof/index.ts';
import { SymbolicPath } from '../kernel/proof/symbolic-path.ts';
import {
  type Int,
  intArgs,
  isConstant,
  knownHashNear,
  linear,
  not,
  subterms,
  type Term,
} from '../kernel/term/index.ts';
import { anyRequest, isAnyParty, send } from '../lower/protocol/calls.ts';
import type { InvariantSetting, Move } from '../lower/protocol/invariant-claims.ts';
import { reentered } from '../lower/protocol/own-calls.ts';
import { evaluatorIn, variablesOf } from '../lower/protocol/scopes.ts';
import { NO_REENTRY } from '../lower/protocol/semantics.ts';
import {
  anyState,
  contractParties,
  type ContractParty,
  oneOf,
  partyNamed,
  type State,
} from '../lower/protocol/state.ts';
import { storageName } from '../lower/scene.ts';
import { counterexampleTo, PLAIN_CALLEES } from '../search/index.ts';
import { SELF } from '../spec/expression.ts';

/** Stands for ghosts, transient storage, new accounts, and slots whose variable is not known. */
const ELSEWHERE = 'elsewhere';
const ETHER = 'ether';
/** Later rounds of a loop touch the same variables as these. */
const MOST_ROUNDS = 32;

/** The slot of the variable that a key belongs to, followed by the offsets of members. */
function variableAt(key: Int): string | undefined {
  const { atoms, constant } = linear(key);
  const hash = atoms.find(({ op }) => op === 'keccak');
  const known = hash ? undefined : knownHashNear(constant);
  const parent = hash ? intArgs(hash).at(-1) : known?.words.at(-1);
  if (parent === undefined) return isConstant(key) ? String(key) : undefined;
  const outer = variableAt(parent);
  const isElement = (hash ? intArgs(hash) : known!.words).length === 1;
  return outer && (isElement ? `${outer}[]` : `${outer}.${constant - (known?.value ?? 0n)}`);
}

function placeAt(owner: string, key: Int): string {
  const variable = variableAt(key);
  return variable === undefined ? ELSEWHERE : `${owner} ${variable}`;
}

export interface Write {
  readonly place: string;
  /** These two are for storage. */
  readonly key?: Int;
  readonly value?: Int;
}

export function writesBetween(before: State, after: State, path: Path): Write[] {
  const [old, now] = [before.world, after.world];
  const stored = contractParties(before).flatMap(({ name, index }) => {
    const { storage } = now.accounts[index];
    const keys = storage.keysChangedSince(old.accounts[index].storage);
    return (keys ?? [undefined]).map((key) =>
      key === undefined
        ? { place: ELSEWHERE }
        : { place: placeAt(storageName(name), key), key, value: storage.read(key, path) },
    );
  });
  const isParty = (index: number): boolean => before.parties.some((party) => party.index === index);
  const hasOtherChanges = (
    { storage, transient, isDestroyed }: World['accounts'][number],
    i: number,
  ): boolean =>
    isDestroyed ||
    transient !== old.accounts[i]?.transient ||
    (!isParty(i) && storage !== old.accounts[i].storage);
  const hasOtherBalance = (address: Int): boolean =>
    old.balances.read(address, path) !== now.balances.read(address, path);
  const others = [
    ...(old.ghosts !== now.ghosts || now.accounts.some(hasOtherChanges) ? [ELSEWHERE] : []),
    ...(now.balances.keysChangedSince(old.balances)?.some(hasOtherBalance) !== false
      ? [ETHER]
      : []),
  ];
  return [...stored, ...others.map((place) => ({ place }))];
}

const placesReadIn = (terms: readonly Term[]): string[] =>
  subterms(terms)
    .filter(({ op, symbol }) => op === 'apply' && symbol.name.startsWith(storageName('')))
    .map((read) => placeAt(read.symbol.name, intArgs(read)[0]));

/**
 * What a call of one function writes when it succeeds, and what decides that or what it writes. For
 * `deposit` it may read `paused` and `balances`, and write `balances`.
 */
interface Footprint {
  readonly reads: Set<string>;
  readonly writes: Set<string>;
}

/**
 * The moves that write what the invariant or a suspect reads, those that write what these read, and
 * so on, the nearest first. The others can be left out of any sequence that breaks it.
 */
export function movesBearingOn(
  suspects: readonly Move[],
  moves: readonly Move[],
  setting: InvariantSetting,
  usesEther: boolean,
  settings: ProofSettings,
): Move[] {
  const calls = moves.filter((move) => move !== 'outside');
  const footprints = new Map<Move, Footprint>(
    calls.map((move) => [move, { reads: new Set(), writes: new Set() }]),
  );
  const needed = new Set([ELSEWHERE, ...(usesEther ? [ETHER] : [])]);
  const start: Claim['start'] = (path) => {
    const { plan } = setting;
    const state = anyState(setting, path);
    const standpoint = { setting, path, self: partyNamed(state, SELF)!, locals: variablesOf(plan) };
    const lines = plan.holds.map((line) => evaluatorIn(state, standpoint).bool(line));
    for (const place of placesReadIn(lines)) needed.add(place);
    const move = oneOf(calls, 'the move', path);
    const party = partyNamed(state, move.account) as ContractParty;
    if (party.contract !== move.contract) return undefined;
    const request = anyRequest({ party, abi: move.abi }, 'the call', setting, path);
    path.assume(not(isAnyParty(request.sender, state)), NARROWING);
    // A call of a contract to itself may write anything, and is costly to follow.
    const when = (call: Call, machine: Machine): false => {
      if (!reentered(call, state, machine)) return false;
      footprints.get(move)!.writes.add(ELSEWHERE);
      throw new InfeasiblePath();
    };
    const rules = {
      ...limitedRounds(() => true, MOST_ROUNDS),
      call: [{ name: 'call.not-followed', when, effect: () => ({}) }],
    };
    const sending = { setting, reentry: NO_REENTRY, interest: 'successes', rules } as const;
    return send(request, state, sending, path, ({ state: end }, later) => {
      const { reads, writes } = footprints.get(move)!;
      const written = writesBetween(state, end, later);
      const conditions = later instanceof SymbolicPath ? later.knowledge.conditions : [];
      for (const { place } of written) writes.add(place);
      for (const place of placesReadIn([
        ...conditions,
        ...written.flatMap(({ key = 0n, value = 0n }) => [key, value]),
      ]))
        reads.add(place);
      return undefined;
    });
  };

  if (calls.length > 0) counterexampleTo({ start, dropsReverts: true }, settings, [PLAIN_CALLEES]);

  const bearing = new Set<Move>();
  for (let newest = [...suspects]; ;) {
    for (const place of newest.flatMap((move) => [...(footprints.get(move)?.reads ?? [])]))
      needed.add(place);
    newest = calls.filter(
      (move) =>
        !bearing.has(move) && [...footprints.get(move)!.writes].some((place) => needed.has(place)),
    );
    if (newest.length === 0) return [...bearing, ...moves.filter((move) => move === 'outside')];
    for (const move of newest) bearing.add(move);
  }
}
