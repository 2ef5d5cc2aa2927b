// What specs leave unsaid about a contract, and kact proves for itself where a proof needs it.
import { semanticsOf } from '../../../../rewrite-rules/evm/index.ts';
import { isPrecompile } from '../../../../rewrite-rules/evm/precompiles.ts';
import type { AbiFunction, Contract } from '../../../contract/contract.ts';
import { forkOf } from '../../../contract/deployed-code.ts';
import {
  type Call,
  CALLS,
  DESTROYS,
  type Machine,
  mayRun,
  type SideGoal,
  Stuck,
  withAccount,
  WRITES_TRANSIENT,
} from '../../../kernel/evm/index.ts';
import type { ClaimPath } from '../../../kernel/proof/index.ts';
import { bitField, eq, isConstant, lt } from '../../../kernel/term/index.ts';
import type { SpecContext } from '../context.ts';
import { perContract, surveyGoal, SURVEYED, type Watch } from './survey.ts';

/** Where the code has none of the opcodes there is nothing to survey. */
function unlessAbsent(opcodes: readonly number[], { runtime }: Contract, goal: SideGoal): SideGoal {
  return mayRun(runtime.bytes, opcodes) ? goal : { ...goal, attempt: () => ({ restsOn: [] }) };
}

const DESTRUCTION: Watch = {
  instructions: /^(SELFDESTRUCT|DELEGATECALL|CALLCODE)$/,
  atEnd(_, { accounts }) {
    if (accounts[SURVEYED].isDestroyed) throw new Stuck('it may destroy itself');
  },
};

/** For a contract that an earlier transaction has deployed, which since Cancun nothing can destroy. */
const keepsItsCode = perContract((contract, context) => {
  const { fork } = semanticsOf(forkOf(context.fork ?? contract.evmVersion));
  const goal = surveyGoal(`${contract.name} keeps its code`, contract, DESTRUCTION, context);
  return unlessAbsent(fork.destroysOnlyNewAccounts ? [] : DESTROYS, contract, goal);
});

/** Ends a path on which one of the contracts may be destroyed by a call that no claim follows. */
export function requireCodeKept(contracts: readonly Contract[], context: SpecContext, path: ClaimPath): void {
  const mortal = contracts.find((contract) => !path.shows(keepsItsCode(contract, context)));
  if (mortal) throw new Stuck(`${mortal.name} may be destroyed`);
}

const TRANSIENT_WRITES: Watch = {
  instructions: /^(TSTORE|DELEGATECALL|CALLCODE)$/,
  afterOthers: (before, after) => withAccount(after, SURVEYED, { transient: before.accounts[SURVEYED].transient }),
  atEnd(start, end, path) {
    const [found, left] = [start, end].map(({ accounts }) => accounts[SURVEYED].transient);
    const isAsFound = left.keysChangedSince(found)?.every((key) => path.holds(eq(left.read(key, path), found.read(key, path))));
    if (!isAsFound) throw new Stuck('it may leave something in transient storage');
  },
};

/** Then its transient storage is empty whenever none of its calls is in progress, however they share transactions. */
export const restoresTransientStorage = perContract((contract, context): SideGoal => {
  const statement = `each call of ${contract.name} leaves transient storage as it found it`;
  const coversConstructor = contract.creation !== undefined && mayRun(contract.creation.bytes, WRITES_TRANSIENT);
  const goal = surveyGoal(statement, contract, { ...TRANSIENT_WRITES, coversConstructor }, context);
  return coversConstructor ? goal : unlessAbsent(WRITES_TRANSIENT, contract, goal);
});

/** The selectors of the calls that a contract can make. `short` is data too short for one. */
type Selector = bigint | 'short';

function selectorOf({ data }: Call, { path }: Machine): Selector {
  if (path.holds(lt(data.length, 4n))) return 'short';
  const selector = path.simplify(bitField(data.load(0n, path), 224, 32));
  if (!isConstant(selector)) throw new Stuck('it may make any call');
  return selector;
}

const callsMadeBy = perContract((contract, context) => {
  const selectors = new Set<Selector>();
  const watch: Watch = {
    instructions: /CALL(CODE)?$/,
    onCall(call, machine) {
      const isToOthers = call.address === call.codeAddress && isPrecompile(call.address, machine.semantics.fork) !== true;
      if (isToOthers) selectors.add(selectorOf(call, machine));
    },
  };
  return { selectors, goal: unlessAbsent(CALLS, contract, surveyGoal('', contract, watch, context)) };
});

/** That `sender` never calls a function of `target`, or without `abi`, never calls it with data that selects none. */
export function neverCalls(sender: Contract, target: Contract, abi: AbiFunction | undefined, context: SpecContext): SideGoal {
  const { selectors, goal } = callsMadeBy(sender, context);
  const selectsIt = (selector: Selector): boolean =>
    abi ? selector === abi.selector : target.abi.functions.every((other) => other.selector !== selector);
  return {
    kind: 'side goal',
    statement: `${sender.name} never calls ${abi ? `\`${abi.signature}\`` : 'the fallback'}`,
    attempt(budget) {
      const finding = goal.attempt(budget);
      return 'restsOn' in finding && [...selectors].some(selectsIt) ? { obstacle: 'it makes such a call' } : finding;
    },
  };
}
