// Whether a running call or fragment is one of those that a proved act speaks of.
import { isPrecompile } from '../../../rewrite-rules/evm/precompiles.ts';
import type { Contract } from '../../contract/contract.ts';
import { forkOf, runtimeCode } from '../../contract/deployed-code.ts';
import { fromWord, toWord, type Value } from '../../contract/values.ts';
import {
  type Assumption,
  type Code,
  findAccount,
  type Machine,
  type Message,
  type Path,
  type World,
} from '../../kernel/evm/index.ts';
import { type ClaimPath, pathWith } from '../../kernel/proof/index.ts';
import {
  type Bool,
  eq,
  ge,
  type Int,
  isConstant,
  le,
  not,
  variable,
} from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import { SELF } from '../../spec/expression.ts';
import { isDefined } from '../../spec/scope.ts';
import { ACCT_ID } from '../environment.ts';
import type { AccountSource, Party } from '../scene.ts';
import type { Deed } from './footprint.ts';
import type { LinkedBehaviour } from './linked.ts';
import { type CallStart, PreState } from './pre-state.ts';
import type { Descent } from './termination.ts';

/** An act that has been proved, or a `lemma` inside its own proof. */
export interface ProvedAct {
  readonly name: string;
  readonly behaviour: LinkedBehaviour;
  readonly assumptions: readonly Assumption[];
  readonly footprint: ReadonlySet<Deed>;
  /** Set inside the act's own proof. */
  readonly descent?: Descent;
}

/** An act that was proved with depth to spare is applied no deeper than this. */
const SHALLOW = 64n;

/** A premise of the act could not be shown here. */
export class Unmet extends Error {}

export function demand(isMet: boolean): asserts isMet {
  if (!isMet) throw new Unmet();
}

/** Whether the code is the contract's, with any immutables of the right types. */
function isCodeOf(code: Code, contract: Contract, path: Path): boolean {
  const { runtime } = contract;
  if (
    code.opcodes.length !== runtime.bytes.length ||
    runtime.links.length > 0 ||
    contract.kind === 'library'
  )
    return false;
  const linking = {
    immutable: ({ type, offsets }: (typeof runtime.immutables)[number]) =>
      toWord(type, fromWord(type, code.bytes.load(BigInt(offsets[0]), path))),
    library: () => 0n,
    self: () => 0n,
  };
  const expected = runtimeCode(contract, linking, path);
  return code === expected || path.holds(code.bytes.equals(expected.bytes, path));
}

/** The accounts of a running call, if they are as `Scene` would have made them. */
function accountsIn(
  world: World,
  { semantics, path }: Machine,
  mayCoincide: boolean,
): AccountSource {
  const found = new Map<string, Party>();
  const party = (
    name: string,
    address: Int,
    contract: Contract | undefined,
    isFuture = false,
  ): Party => {
    const index = findAccount(world, path.simplify(address), path);
    // Which code a proxy delegates to is not shown here, so calls of one are run.
    demand(!contract?.implementation);
    demand(!isFuture && index >= 0 && path.holds(not(isPrecompile(address, semantics.fork))));
    const { code, isNew, isDestroyed } = world.accounts[index];
    demand(!isNew && !isDestroyed && (contract ? isCodeOf(code, contract, path) : code.isEmpty));
    demand(mayCoincide || [...found.values()].every((other) => other.index !== index));
    return { name, address: world.accounts[index].address, contract, index };
  };
  return {
    world,
    party: (name, ...rest) => found.get(name) ?? found.set(name, party(name, ...rest)).get(name)!,
  };
}

export interface CallSite {
  readonly message: Message;
  /** With the message's value credited. */
  readonly world: World;
  readonly args: readonly Value[];
  readonly stack?: CallStart['stack'];
  /** Whether a premise holds. */
  readonly shows: (premise: Bool) => boolean;
}

/** What has to be so of the message, whatever the act's lines say. */
export function suitsMessage(
  { behaviour, footprint }: ProvedAct,
  context: Context,
  message: Message,
  { semantics, path }: Machine,
): boolean {
  const {
    circumstances: { gas, depth, mayBeStatic },
    contract,
    changes,
  } = behaviour;
  const hasDepth =
    depth !== 'any' ||
    !footprint.has('calls') ||
    (isConstant(message.depth) && message.depth <= SHALLOW);
  // A constant depth only stands in for any, so it meets no condition on the depth.
  const knowsItsDepth = depth !== 'named' || !isConstant(message.depth);
  const isPortable =
    gas !== 'named' &&
    !footprint.has('metered') &&
    !footprint.has('creates') &&
    changes.every(({ binders }) => binders.length === 0);
  return (
    isPortable &&
    hasDepth &&
    knowsItsDepth &&
    typeof message.gas === 'string' &&
    semantics.fork.name === forkOf(context.fork ?? contract.evmVersion) &&
    (mayBeStatic || path.holds(not(message.isStatic)))
  );
}

/**
 * The act's names at a site, once its premises have been proved there. Nothing is assumed on the
 * way.
 */
export function preStateAt(
  { behaviour }: ProvedAct,
  context: Context,
  { message, world, args, stack, shows }: CallSite,
  machine: Machine,
): PreState {
  const path = pathWith(machine.path as ClaimPath, {
    assume: (condition) => demand(shows(condition)),
  });
  const accounts = accountsIn(world, machine, !behaviour.circumstances.accountsDiffer);
  const self = accounts.party(SELF, message.address, behaviour.contract);
  demand(
    path.decide(ge(message.address, ACCT_ID.range.lo as bigint)) &&
      path.holds(le(message.depth, 1024n)),
  );
  const [{ environment }, gas] = [machine, variable(`#applied${machine.openValues}.VGas`)];
  const pre = new PreState(behaviour, context, {
    path,
    accounts,
    self,
    environment,
    message,
    gas,
    args,
    stack,
  });
  for (const { value, checks } of pre.premises()) demand(shows(isDefined(checks)) && shows(value));
  return pre;
}

export const areSame = (a: Int, b: Int, shows: CallSite['shows']): boolean =>
  a === b || shows(eq(a, b));
