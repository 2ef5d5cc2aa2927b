// Whether a running call or fragment is one of those that a proved act speaks of.
import { isPrecompile } from '../../../../rewrite-rules/evm/precompiles.ts';
import type { Contract } from '../../../contract/contract.ts';
import { forkOf, runtimeCode } from '../../../contract/deployed-code.ts';
import { fromWord, toWord, type Value } from '../../../contract/values.ts';
import {
  type Assumption,
  type Code,
  findAccount,
  type Machine,
  type Message,
  type Path,
  type World,
} from '../../../kernel/evm/index.ts';
import { type ClaimPath, pathWith } from '../../../kernel/proof/index.ts';
import {
  type Bool,
  eq,
  ge,
  type Int,
  isConstant,
  le,
  not,
  variable,
} from '../../../kernel/term/index.ts';
import type { SpecContext } from '../context.ts';
import { ACCT_ID, bindAll, environmentNames, messageNames } from '../environment.ts';
import { type AccountSource, type Party, SELF } from '../scene.ts';
import { Scope } from '../scope.ts';
import { allowsStatic } from './behaviour-claim.ts';
import { bindArguments } from './entry-point.ts';
import type { Deed } from './footprint.ts';
import type { Outline } from './outline.ts';
import { isDefined, PreState } from './pre-state.ts';
import type { Descent } from './termination.ts';

/** An act that has been proved, or a `lemma` inside its own proof. */
export interface ProvedAct {
  readonly name: string;
  readonly outline: Outline;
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

export interface Site {
  readonly message: Message;
  /** With the message's value credited. */
  readonly world: World;
  readonly args: readonly Value[];
  /** Adds the names that only a fragment has. */
  readonly widen?: (given: Scope) => Scope;
  /** Whether a premise holds. */
  readonly shows: (premise: Bool) => boolean;
}

/** What has to be so of the message, whatever the act's lines say. */
export function suitsMessage(
  { outline, footprint }: ProvedAct,
  context: SpecContext,
  message: Message,
  { semantics, path }: Machine,
): boolean {
  const { conditioned, contract, entries } = outline;
  const hasDepth =
    context.isKlab ||
    conditioned.has('VCallDepth') ||
    !footprint.has('calls') ||
    (isConstant(message.depth) && message.depth <= SHALLOW);
  // A constant depth only stands in for any, so it meets no condition on the depth.
  const knowsItsDepth = !conditioned.has('VCallDepth') || !isConstant(message.depth);
  const isPortable =
    !conditioned.has('VGas') &&
    !footprint.has('metered') &&
    !footprint.has('creates') &&
    entries.every(({ binders }) => binders.length === 0);
  return (
    isPortable &&
    hasDepth &&
    (context.isKlab || knowsItsDepth) &&
    typeof message.gas === 'string' &&
    semantics.fork.name === forkOf(context.fork ?? contract.evmVersion) &&
    (allowsStatic(outline, context) || path.holds(not(message.isStatic)))
  );
}

/**
 * The act's names at a site, once its premises have been proved there. Nothing is assumed on the
 * way.
 */
export function preStateAt(
  { outline }: ProvedAct,
  context: SpecContext,
  { message, world, args, widen, shows }: Site,
  machine: Machine,
): PreState {
  const path = pathWith(machine.path as ClaimPath, {
    assume: (condition) => demand(shows(condition)),
  });
  const accounts = accountsIn(world, machine, !context.isKlab);
  const self = accounts.party(SELF, message.address, outline.contract);
  demand(
    path.decide(ge(message.address, ACCT_ID.range.lo as bigint)) &&
      path.holds(le(message.depth, 1024n)),
  );
  const given = bindAll(new Scope(), {
    ...environmentNames(machine.environment),
    ...messageNames(message, variable(`#applied${machine.openValues}.VGas`)),
  });
  bindArguments(given, outline.entryPoint, args);
  const pre = new PreState(outline, context, {
    path,
    accounts,
    self,
    given: widen?.(given) ?? given,
  });
  for (const { value, checks } of pre.premises()) demand(shows(isDefined(checks)) && shows(value));
  return pre;
}

export const areSame = (a: Int, b: Int, shows: Site['shows']): boolean =>
  a === b || shows(eq(a, b));
