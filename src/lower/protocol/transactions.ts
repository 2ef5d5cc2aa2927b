// Calls in a row may share a transaction. Only transient storage and self-destruction can tell.
import {
  DESTROYS,
  mayRun,
  READS_TRANSIENT,
  Store,
  withAccount,
  type World,
  WRITES_TRANSIENT,
} from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import { flag } from '../../kernel/term/index.ts';
import { restoresTransientStorage } from '../side-goals/code-facts.ts';
import { afterTransaction, contractParties, type Setting, type State } from './state.ts';
import { tellEvent } from './story.ts';

/**
 * Between outermost calls, transient storage is empty in each contract that is shown to restore it.
 */
function withRestoredTransients(state: State, { context }: Setting, path: ClaimPath): World {
  return contractParties(state)
    .filter(({ index }) => state.world.accounts[index].transient !== Store.zeros)
    .filter(({ contract }) => path.shows(restoresTransientStorage(contract, context)))
    .reduce(
      (world, { index }) => withAccount(world, index, { transient: Store.zeros }),
      state.world,
    );
}

/**
 * Any state in which no call is in progress, though earlier calls of the transaction may have been
 * made.
 */
export function betweenCalls(state: State, setting: Setting, path: ClaimPath): State {
  return { ...state, world: withRestoredTransients(state, setting, path) };
}

/**
 * The state in the middle of a call, which may have left anything in the transient storage that its
 * code can write.
 */
export function withAnyTransients(state: State, label: string): State {
  const accounts = state.world.accounts.map((account, index) =>
    mayRun(account.code.opcodes, WRITES_TRANSIENT)
      ? { ...account, transient: Store.unknown(`#transient at ${label}.${index}`) }
      : account,
  );
  return { ...state, world: { ...state.world, accounts } };
}

/**
 * Whether the next call is in the same transaction as the last. It splits the path only where that
 * can be told.
 */
export function sharesTransaction(
  state: State,
  label: string,
  setting: Setting,
  path: ClaimPath,
): boolean {
  const { accounts } = withRestoredTransients(state, setting, path);
  const isParty = (index: number): boolean =>
    state.parties.some((party) => party.index === index && party.contract);
  const canTell = accounts.some(
    ({ code, transient, isNew, isDestroyed }, index) =>
      isDestroyed ||
      (isNew && mayRun(code.opcodes, DESTROYS)) ||
      (transient !== Store.zeros && (isParty(index) || mayRun(code.opcodes, READS_TRANSIENT))),
  );
  if (!canTell || path.decide(flag(`#the transaction ends at ${label}`))) return false;
  tellEvent(1n, () => 'the transaction goes on', path);
  return true;
}

/** The state once a call is over, with or without its transaction. */
export const afterOutermostCall = (
  state: State,
  label: string,
  setting: Setting,
  path: ClaimPath,
): State =>
  sharesTransaction(state, label, setting, path)
    ? betweenCalls(state, setting, path)
    : afterTransaction(state, label);
