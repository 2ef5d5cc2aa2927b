// What specs leave unsaid about a contract, and kact proves for itself where a proof needs it.
import { isPrecompile } from '../../../rewrite-rules/evm/precompiles.ts';
import { selectorOf } from '../../contract/abi-encoding.ts';
import type { AbiFunction, Contract } from '../../contract/contract.ts';
import {
  type Call,
  CALLS,
  type Machine,
  mayRun,
  type SideGoal,
  type Store,
  Stuck,
  withAccount,
  type World,
  WRITES_TRANSIENT,
} from '../../kernel/evm/index.ts';
import { eq, isConstant, lt } from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import { perContract, surveyedIn, surveyGoal, type Watch } from './survey.ts';

/** Where the code has none of the opcodes there is nothing to survey. */
function unlessAbsent(opcodes: readonly number[], { runtime }: Contract, goal: SideGoal): SideGoal {
  return mayRun(runtime.bytes, opcodes) ? goal : { ...goal, attempt: () => ({ restsOn: [] }) };
}

const DESTRUCTION: Watch = {
  instructions: /^(SELFDESTRUCT|DELEGATECALL|CALLCODE)$/,
  atEnd(_, end) {
    if (end.accounts[surveyedIn(end)].isDestroyed) throw new Stuck('it may destroy itself');
  },
};

export const keepsItsCode = perContract((contract, context) =>
  surveyGoal(`${contract.name} keeps its code`, contract, DESTRUCTION, context),
);

const transientOf = (world: World): Store => world.accounts[surveyedIn(world)].transient;

const TRANSIENT_WRITES: Watch = {
  instructions: /^(TSTORE|DELEGATECALL|CALLCODE)$/,
  afterOthers: (before, after) =>
    withAccount(after, surveyedIn(after), { transient: transientOf(before) }),
  atEnd(start, end, path) {
    const [found, left] = [start, end].map(transientOf);
    const isAsFound = left
      .keysChangedSince(found)
      ?.every((key) => path.holds(eq(left.read(key, path), found.read(key, path))));
    if (!isAsFound) throw new Stuck('it may leave something in transient storage');
  },
};

/**
 * Then its transient storage is empty whenever none of its calls is in progress, however they share
 * transactions.
 */
export const restoresTransientStorage = perContract((contract, context): SideGoal => {
  const statement = `each call of ${contract.name} leaves transient storage as it found it`;
  const coversConstructor =
    contract.creation !== undefined && mayRun(contract.creation.bytes, WRITES_TRANSIENT);
  const goal = surveyGoal(statement, contract, { ...TRANSIENT_WRITES, coversConstructor }, context);
  return coversConstructor ? goal : unlessAbsent(WRITES_TRANSIENT, contract, goal);
});

/** The selectors of the calls that a contract can make. `short` is data too short for one. */
type Selector = bigint | 'short';

function selectorSent({ data }: Call, { path }: Machine): Selector {
  if (path.holds(lt(data.length, 4n))) return 'short';
  const selector = path.simplify(selectorOf(data, path));
  if (!isConstant(selector)) throw new Stuck('it may make any call');
  return selector;
}

const callsMadeBy = perContract((contract, context) => {
  const selectors = new Set<Selector>();
  const watch: Watch = {
    instructions: /CALL(CODE)?$/,
    onCall(call, machine) {
      const isToOthers =
        call.address === call.codeAddress &&
        isPrecompile(call.address, machine.semantics.fork) !== true;
      if (isToOthers) selectors.add(selectorSent(call, machine));
    },
  };
  return {
    selectors,
    goal: unlessAbsent(CALLS, contract, surveyGoal('', contract, watch, context)),
  };
});

/**
 * That `sender` never calls a function of `target`, or without `abi`, never calls it with data that
 * selects none.
 */
export function neverCalls(
  sender: Contract,
  target: Contract,
  abi: AbiFunction | undefined,
  context: Context,
): SideGoal {
  const { selectors, goal } = callsMadeBy(sender, context);
  const selectsIt = (selector: Selector): boolean =>
    abi
      ? selector === abi.selector
      : target.abi.functions.every((other) => other.selector !== selector);
  return {
    kind: 'side goal',
    statement: `${sender.name} never calls ${abi ? `\`${abi.signature}\`` : 'the fallback'}`,
    attempt(budget, effort) {
      const finding = goal.attempt(budget, effort);
      return 'restsOn' in finding && [...selectors].some(selectsIt)
        ? { obstacle: 'it makes such a call' }
        : finding;
    },
  };
}
