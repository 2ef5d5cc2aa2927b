// Which accounts a call that no claim follows could destroy. Each must be shown to keep its code.
import { asked, DESTROYS, mayRun, SELF_DESTRUCTS, Stuck } from '../../kernel/evm/index.ts';
import type { ClaimPath } from '../../kernel/proof/index.ts';
import { eq } from '../../kernel/term/index.ts';
import { keepsItsCode } from '../side-goals/code-facts.ts';
import { instancesIn, knowsAccount } from './hypotheses.ts';
import { contractParties, semanticsFor, type Setting, type State } from './state.ts';

const OLDER_IMPLEMENTATION = asked(
  'proxy',
  'The account that a declared proxy delegates to is from an earlier transaction.',
);

function requireCodeKept(
  indices: readonly number[],
  { world, parties }: State,
  setting: Setting,
  path: ClaimPath,
): void {
  const { context } = setting;
  for (const index of indices) {
    const { code, address } = world.accounts[index];
    if (!mayRun(code.opcodes, DESTROYS)) continue;
    const contract =
      parties.find((party) => party.index === index)?.contract ??
      context.sources.originOf(code)?.contract;
    // An upgradeable implementation delegates only as its proxy, which its code cannot tell without
    // its constructor's run.
    const isImplementation = parties.some(
      ({ implementation }) =>
        implementation !== undefined && path.holds(eq(implementation, address)),
    );
    const onlyDelegates =
      semanticsFor(setting).fork.destroysOnlyNewAccounts && !mayRun(code.opcodes, SELF_DESTRUCTS);
    if (isImplementation && onlyDelegates) path.relyOn(OLDER_IMPLEMENTATION);
    else if (!contract || !path.shows(keepsItsCode(contract, context)))
      throw new Stuck(`${contract?.name ?? 'a new account'} may be destroyed`);
  }
}

/**
 * For an invariant, whose steps follow the calls of its own accounts: anyone can also call a
 * library or an implementation.
 */
export function requireOthersKept(state: State, setting: Setting, path: ClaimPath): void {
  const others = [...state.world.accounts.keys()].filter((index) =>
    state.parties.every((party) => party.index !== index),
  );
  requireCodeKept(others, state, setting, path);
}

/**
 * For a property past unknown code. An invariant's proof has shown it of its accounts, but for
 * their first transaction.
 */
export function requireAllKept(state: State, setting: Setting, path: ClaimPath): void {
  const { accounts } = state.world;
  const destroyed = contractParties(state).find(({ index }) => accounts[index].code.isEmpty);
  if (destroyed)
    throw new Stuck(
      `${destroyed.contract.name} has been destroyed, and unknown code may create it again`,
    );
  const isCovered = (index: number): boolean =>
    !accounts[index].isNew &&
    instancesIn(state, setting).some((instance) => knowsAccount(instance, index, state));
  requireCodeKept(
    [...accounts.keys()].filter((index) => !isCovered(index)),
    state,
    setting,
    path,
  );
}
