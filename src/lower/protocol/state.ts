// The states between and during calls, about which invariants and properties speak.
import {
  afterUnknownCreations,
  afterUnknownWrites,
} from '../../../rewrite-rules/evm/unknown-code.ts';
import type { Contract } from '../../contract/contract.ts';
import {
  endTransaction,
  type Environment,
  type Extension,
  type Machine,
  NARROWING,
  NONE_OPEN,
  OpenCount,
  type Path,
  PROVED,
  type Semantics,
  withAccount,
  type World,
} from '../../kernel/evm/index.ts';
import type { ClaimPath, LoopGuesses } from '../../kernel/proof/index.ts';
import {
  ADDRESSES,
  and,
  eq,
  flag,
  ge,
  implies,
  type Int,
  ite,
  sub,
  variable,
} from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import { type Expr, SELF } from '../../spec/expression.ts';
import type { Statement } from '../../spec/protocol.ts';
import { ACCT_ID, unknownEnvironment } from '../environment.ts';
import { type Party, Scene, type SceneRules, semanticsOfContract } from '../scene.ts';
import { unknownStorage } from '../side-goals/short-arrays.ts';
import type { Abstraction } from './abstraction.ts';
import { withUnknownGhosts } from './ghost-values.ts';
import type { OwnCalls } from './own-call-kinds.ts';
import type { DeclaredAccount, InvariantPlan, Plan, Surroundings } from './plan.ts';

/** The lines that have not yet been seen to fail. One that cannot be shown at once is taken out. */
export type Sieve = Set<Expr>;

/** What one claim is made with. */
export interface Setting extends Surroundings {
  readonly context: Context;
  readonly plan: Plan;
  /** The invariants that may be taken for granted. */
  readonly assumed: readonly InvariantPlan[];
  /** Set where loops are proved by induction. */
  readonly loopGuesses?: LoopGuesses;
  /** Other rules that get past loops, and proved behaviours as rules. */
  readonly shortcuts?: readonly Extension[];
  readonly claims?: Extension;
  readonly abstraction?: Abstraction;
  /** Set where a contract's calls to itself are left to an induction. */
  readonly ownCalls?: OwnCalls;
  /** Set where calldata and memory may hold anything in any call that takes a nested array. */
  readonly forgetsData?: boolean;
  /** Set where long arrays may be left out of the first state, which gives no more than `bounded`. */
  readonly mayBoundLengths?: boolean;
  /** Set where all that is wanted is which of the invariant's lines may fail. */
  readonly sieve?: Sieve;
  /** Set where a goal that needs the laws of sums ends the try with a `NeedsLawsOfSums`. */
  readonly withoutLawsOfSums?: boolean;
  /**
   * Set where the goals are shown elsewhere, and all that is wanted is one run through all the
   * steps.
   */
  readonly seeksWitness?: boolean;
  /** Set where all that is wanted is a run that meets this `cover`, and every `assert` before it. */
  readonly covers?: Statement;
  /**
   * A claim for `refuting` covers only states and calls that can be written down. One for
   * `checking` is never run.
   */
  readonly purpose: 'proving' | 'refuting' | 'checking';
  /** The rules under which a view runs. A summary may call a view, and a view may meet a summary. */
  readonly viewSemantics: (setting: Setting, state: State) => Semantics;
}

export interface State {
  readonly world: World;
  readonly environment: Environment;
  /** The spec's own contract and the accounts that it declares. */
  readonly parties: readonly Party[];
  /**
   * The number of values that runs have left open, so that the next run names its own differently.
   */
  readonly opened: OpenCount;
}

const OF_A_BLOCK = [
  'chainId',
  'coinbase',
  'prevRandao',
  'gasLimit',
  'baseFee',
  'blobBaseFee',
] as const;

export const semanticsFor = ({ context, plan }: Setting): Semantics =>
  semanticsOfContract(plan.contract, context);

/** The same claim with real code and states that can be written down. */
export const seekingWitness = <S extends Setting>(setting: S): S => ({
  ...setting,
  purpose: 'refuting',
  seeksWitness: true,
  abstraction: undefined,
  withoutLawsOfSums: undefined,
});

export const partyNamed = ({ parties }: State, name: string): Party | undefined =>
  parties.find((party) => party.name === name);

export type ContractParty = Party & { readonly contract: Contract };

/** Each account that holds a contract under proof, once. */
export const contractParties = ({ parties }: Pick<State, 'parties'>): ContractParty[] =>
  parties.filter(
    (party, i): party is ContractParty =>
      party.contract !== undefined && parties.findIndex(({ index }) => index === party.index) === i,
  );

/** One of the options, each on a path of its own. */
export function oneOf<T>(options: readonly T[], label: string, path: Path): T {
  return options[
    options.findIndex((_, i) => i === options.length - 1 || path.decide(flag(`#${label} ${i}`)))
  ];
}

export const addressOf = (name: string): Int =>
  name === SELF ? ACCT_ID : variable(name, ADDRESSES);

export const contractOf = (
  { name, contracts }: DeclaredAccount,
  path: Path,
): Contract | undefined => oneOf(contracts, `code of ${name}`, path);

export const newScene = (
  setting: Setting,
  path: ClaimPath,
  mayCoincide: SceneRules['mayCoincide'] = 'with the same code',
): Scene =>
  new Scene(path, semanticsFor(setting).fork, {
    contracts: setting.context.contracts,
    storageOf: (name, contract) =>
      unknownStorage(name, contract, setting.context, setting.mayBoundLengths),
    mayCoincide,
  });

/** Any state in which the accounts hold their code. */
export function anyState(
  setting: Setting,
  path: ClaimPath,
  scene = newScene(setting, path),
): State {
  const { contract, accounts } = setting.plan;
  const parties = [
    scene.party(SELF, ACCT_ID, contract),
    ...accounts.map((account) =>
      scene.party(account.name, addressOf(account.name), contractOf(account, path)),
    ),
  ];
  return {
    world: scene.worldOfAnyAge(),
    environment: unknownEnvironment(),
    parties,
    opened: NONE_OPEN,
  };
}

export const stateOf = (
  { parties }: State,
  { world, environment, openValues }: Machine,
): State => ({
  parties,
  world,
  environment,
  opened: openValues,
});

/**
 * The state once anything may have been written. An account that has no code yet cannot be written
 * to.
 */
export function afterAnything(state: State, label: string, { context }: Setting): State {
  const declared = state.parties.map(({ index }) => index);
  let world = afterUnknownCreations(afterUnknownWrites(state.world, label), declared);
  for (const { index, contract } of contractParties(state)) {
    const { code, storage, transient } = state.world.accounts[index];
    if (code.isEmpty) world = withAccount(world, index, { storage, transient });
    else
      world = withUnknownGhosts(
        withAccount(world, index, {
          storage: unknownStorage(`#storage${label}.${index}`, contract, context),
        }),
        index,
        label,
      );
  }
  return { ...state, world };
}

/**
 * The same block or a later one. Chains differ in how their time and their block number go
 * together, so a proof lets each move on by itself. In a counterexample they go as on Ethereum,
 * where all that tells of a block stays within it.
 */
export function laterBlock(
  now: Environment,
  label: string,
  { purpose }: Setting,
  path: ClaimPath,
): Environment {
  const later = unknownEnvironment(` ${label}`);
  const [seconds, blocks] = [sub(later.timestamp, now.timestamp), sub(later.number, now.number)];
  path.assume(and(ge(seconds, 0n), ge(blocks, 0n)), PROVED.protocol);
  if (purpose !== 'refuting' && !path.isReplay) return later;
  path.assume(and(ge(seconds, blocks), implies(eq(blocks, 0n), eq(seconds, 0n))), NARROWING);
  return {
    ...later,
    ...Object.fromEntries(
      OF_A_BLOCK.map((name) => [name, path.simplify(ite(eq(blocks, 0n), now[name], later[name]))]),
    ),
  };
}

/** Another transaction of the same block. */
export function nextTransaction(environment: Environment, label: string): Environment {
  const next = unknownEnvironment(` after ${label}`);
  return {
    ...environment,
    origin: next.origin,
    gasPrice: next.gasPrice,
    blobHash: (index) => next.blobHash(index),
  };
}

export const afterTransaction = (state: State, label: string): State => ({
  ...state,
  world: endTransaction(state.world),
  environment: nextTransaction(state.environment, label),
});
