// What a contract's behaviours leave unsaid. It is advice, and no part of any verdict.
import type { AbiFunction } from '../contract/contract.ts';
import { describeOutcome } from '../contract/outcomes.ts';
import { isValueType } from '../contract/storage-layout.ts';
import { placesAt } from '../contract/storage-lookup.ts';
import { type Path, STATED } from '../kernel/evm/index.ts';
import {
  budgetOf,
  type Claim,
  type Coverage,
  DEFAULT_TIMEOUT,
  isProved,
  type ProofSettings,
  reported,
} from '../kernel/proof/index.ts';
import { all, any, type Bool, isConstant, lt } from '../kernel/term/index.ts';
import { behaviourClaim } from '../lower/behaviour/behaviour-claim.ts';
import { tellCall } from '../lower/behaviour/counterexample.ts';
import { invoke } from '../lower/behaviour/invocation.ts';
import type { LinkedBehaviour } from '../lower/behaviour/linked.ts';
import { PreState } from '../lower/behaviour/pre-state.ts';
import { prove } from '../search/index.ts';
import { isBalance, type Line, NOTHING_SAID } from '../spec/behaviour.ts';
import type { Context } from '../spec/context.ts';
import { mentionsOf } from '../spec/expression.ts';

/** Advice gets a twenty-fourth of the time limit, but this much if the limit allows. */
const [TIME_SHARE, LEAST_SECONDS] = [1 / 24, 5];

/** Any call of the entry point, of which it says nothing. */
function bare(behaviour: LinkedBehaviour, entryPoint = behaviour.entryPoint): LinkedBehaviour {
  const { name, span, contract, circumstances: own } = behaviour;

  const circumstances = {
    ...own,
    gas: 'any',
    depth: own.depth === 'named' ? 'any' : own.depth,
  } as const;
  return {
    kind: 'behaviour',
    name,
    span,
    contract,
    entryPoint,
    circumstances,
    restsOn: [],
    ...NOTHING_SAID,
  };
}

const casesOf = ({ premises }: LinkedBehaviour): Line[] =>
  premises.filter(({ isConvention }) => !isConvention);

function hasFreeVariable(behaviour: LinkedBehaviour): boolean {
  const { variables, accounts, conditions = [] } = behaviour;
  const free = variables.filter(({ name }) => accounts.every((account) => account.name !== name));
  return [...casesOf(behaviour), ...conditions].some(({ holds }) =>
    free.some(({ name }) => mentionsOf(holds).has(name)),
  );
}

/** Compiled code leaves the bits above a slot's last variable zero, so no case need cover others. */
function assumeNoStrayBits(pre: PreState, path: Path): void {
  for (const change of pre.behaviour.changes) {
    if (isBalance(change) || change.binders.length > 0) continue;
    const { contract, index } = pre.partyNamed(change.account);
    const slot = path.simplify(pre.cellOf(change).value.place.slot);
    const ends = placesAt(contract?.storage ?? [], slot, path).map(({ type, offset }) =>
      isValueType(type) && isConstant(offset) ? 8 * Number(offset) + Math.max(type.bits, 8) : 256,
    );
    if (ends.length === 0) continue;
    const word = pre.world.accounts[index].storage.read(slot, path);
    path.assume(lt(word, 1n << BigInt(Math.max(...ends))), STATED);
  }
}

/**
 * Every input meets the premises of one of the behaviours. The accounts that they declare and klab's
 * conventions are taken as given.
 */
function coverageClaim(behaviours: readonly LinkedBehaviour[], context: Context): Claim {
  const unconditional = bare(behaviours[0]);
  return {
    start(path) {
      const invocation = invoke(unconditional, context, path, 'canonical');
      const states = behaviours.map(
        (behaviour) => new PreState(behaviour, context, invocation.pre.start),
      );
      for (const state of states) assumeNoStrayBits(state, path);
      const cases = states.map((state): Bool => {
        const lines = state
          .premises()
          .map(({ value }, i) => ({ ...state.behaviour.premises[i], value }));
        for (const { value, isConvention } of lines) if (isConvention) path.assume(value, STATED);
        return all(lines.map(({ value }) => value));
      });
      tellCall({ ...invocation, pre: states[0] }, path);
      path.require({ holds: any(cases), statement: 'some behaviour covers the call' });
      return undefined;
    },
  };
}

/** Whether one name stands for accounts with different code, which no single world can hold. */
function disagreeOnAccounts(behaviours: readonly LinkedBehaviour[]): boolean {
  const accounts = behaviours.flatMap((behaviour) => behaviour.accounts);
  return accounts.some((one) =>
    accounts.some(
      (other) => one.name === other.name && one.contract?.name !== other.contract?.name,
    ),
  );
}

function forOneQuestion(settings: ProofSettings): ProofSettings {
  const { timeout = DEFAULT_TIMEOUT } = settings;
  return {
    ...settings,
    budget: budgetOf(settings).atMost(Math.max(timeout * TIME_SHARE, LEAST_SECONDS)),
  };
}

function uncovered(
  abi: AbiFunction,
  behaviours: readonly LinkedBehaviour[],
  context: Context,
  settings: ProofSettings,
): Coverage['uncoveredInputs'] {
  if (!behaviours.every((behaviour) => casesOf(behaviour).length > 0)) return [];

  // A condition on a variable of the spec's own says that a value exists, which one counterexample
  // cannot refute.
  if (disagreeOnAccounts(behaviours) || behaviours.some(hasFreeVariable))
    return [{ function: abi.signature, example: undefined }];
  const outcome = prove(coverageClaim(behaviours, context), forOneQuestion(settings));
  return isProved(outcome) ? [] : [{ function: abi.signature, example: outcome.counterexample }];
}

function unknownSelectors(
  some: LinkedBehaviour,
  context: Context,
  settings: ProofSettings,
): Coverage['unknownSelectorsRevert'] {
  const behaviour = bare(some, { kind: 'fallback', inputs: [] });
  const found = prove(
    {
      ...behaviourClaim(behaviour, context),
      forWitness: undefined,
      start(path) {
        const invocation = invoke(behaviour, context, path, 'canonical');
        tellCall(invocation, path);
        return {
          machine: invocation.machine,
          after({ outcome }) {
            path.narrate(({ calls }) =>
              Object.assign(calls[0], {
                outcome: describeOutcome(outcome!, [], context.contracts, path),
              }),
            );
            path.require({
              holds: outcome!.status === 'revert',
              statement: 'calldata with no known selector reverts',
            });
            path.witness();
            return undefined;
          },
        };
      },
    },
    forOneQuestion(settings),
  );
  return { verdict: reported(found).verdict, example: found.counterexample };
}

/** `behaviours` are the contract's proved behaviours, and there is at least one. */
export function coverageOf(
  name: string,
  behaviours: readonly LinkedBehaviour[],
  context: Context,
  settings: ProofSettings,
): Coverage {
  const { functions, hasFallback } = behaviours[0].contract.abi;
  const behavioursOf = (abi: AbiFunction): LinkedBehaviour[] =>
    behaviours.filter(
      ({ entryPoint }) =>
        entryPoint.kind === 'function' && entryPoint.abi?.selector === abi.selector,
    );
  const hasOwnFallback = hasFallback || functions.some((known) => known.name === 'fallback');
  return {
    contract: name,
    functionsWithoutBehaviour: functions
      .filter((abi) => behavioursOf(abi).length === 0)
      .map(({ signature }) => signature),
    uncoveredInputs: functions.flatMap((abi) =>
      behavioursOf(abi).length > 0 ? uncovered(abi, behavioursOf(abi), context, settings) : [],
    ),
    unknownSelectorsRevert: hasOwnFallback
      ? undefined
      : unknownSelectors(behaviours[0], context, settings),
  };
}
