// The calls of a campaign, and how each is judged. Nothing here depends on whether the path is
// symbolic.
import {
  errorText,
  FAILED_ASSERTION,
  hasCaughtRefusal,
  stateOf,
} from '../../../rewrite-rules/cheatcodes/index.ts';
import { bytesToUtf8 } from '../../base/bytes.ts';
import { encodeCall, tupleType } from '../../contract/abi-encoding.ts';
import type { AbiFunction, Contract } from '../../contract/contract.ts';
import type { Tuple, Value } from '../../contract/values.ts';
import {
  type Environment,
  type Machine,
  type Path,
  Stuck,
  run,
  type Semantics,
} from '../../kernel/evm/index.ts';
import type { Budget } from '../../kernel/logic/smt/index.ts';
import { add, type Int, ne } from '../../kernel/term/index.ts';
import { isInvariant } from '../../lang/foundry/discovery.ts';
import { type Ending, endingOf } from '../../lower/test/ending.ts';
import type { Suite } from '../../lower/test/suite.ts';
import { type Sample, valueOf } from './samples.ts';
import type { FuzzSettings } from './settings.ts';

/** A function of an account. */
export interface FuzzTarget {
  readonly address: bigint;
  readonly contract: Contract;
  readonly abi: AbiFunction;
  readonly name: string;
}

export interface FuzzMove {
  readonly action: FuzzTarget;
  /** Absent for a call that forge makes of the test contract. */
  readonly sender?: bigint;
  readonly args: Sample;
  readonly value: bigint;
  /** The time and the blocks that pass before it. */
  readonly wait?: readonly [seconds: bigint, blocks: bigint];
  /** Seeds the values that cheatcodes make up. */
  readonly salt: number;
}

const STEPS_BETWEEN_CHECKS = 1_000_000;

export function ownMove(
  { address, contract }: Suite,
  abi: AbiFunction,
  args: Sample = [],
): FuzzMove {
  return {
    action: { address, contract, abi, name: `${contract.name}.${abi.name}` },
    args,
    value: 0n,
    salt: 0,
  };
}

export const argumentsOf = ({ action, args }: FuzzMove): readonly Value[] =>
  (valueOf(tupleType(action.abi.inputs), args) as Tuple).items;

export interface Manner {
  readonly args?: readonly Value[];
  readonly semantics?: Semantics;
}

/** A move whose sender and value may be unknown. */
type OpenMove = Pick<FuzzMove, 'action' | 'wait'> & { readonly sender?: Int; readonly value: Int };

export function environmentFor({ environment }: Machine, { wait }: OpenMove): Environment {
  const [seconds, blocks] = wait ?? [0n, 0n];
  return {
    ...environment,
    timestamp: add(environment.timestamp, seconds),
    number: add(environment.number, blocks),
  };
}

/** The move as a transaction that follows `state`. */
export function starting(
  suite: Suite,
  state: Machine,
  move: FuzzMove | OpenMove,
  path: Path,
  { args, semantics }: Manner = {},
): Machine {
  const {
    action: { address, abi },
    sender,
    value,
  } = move;
  const environment = environmentFor(state, move);
  const data = encodeCall(abi.selector, abi.inputs, args ?? argumentsOf(move as FuzzMove), path);
  const before = {
    world: state.world,
    notes: state.notes,
    openValues: state.openValues,
    environment,
  };
  const changes = { address, caller: sender ?? callerOf(suite, abi), value };
  return suite.call(
    before,
    data,
    path,
    {
      phase: abi === suite.setUp ? 'setUp' : 'test',
      failuresRevert: true,
      failure: undefined,
      isPassingOnInvalid: false,
    },
    changes,
    semantics,
  );
}

export function finished(machine: Machine, budget: Budget): Machine {
  do {
    budget.check();
    run(machine, STEPS_BETWEEN_CHECKS);
  } while (!machine.outcome);
  return machine;
}

/** What a call must do. */
export interface Demand extends Pick<FuzzSettings, 'doubtsCaughtRefusals'> {
  /** The words for a revert, where that is a failure. */
  readonly noRevert?: string;
  /** It is an invariant that answers with a bool. */
  readonly returnsTrue?: boolean;
  readonly mustFail?: boolean;
}

export interface Breach {
  readonly statement: string;
  readonly ending: Ending;
}

/** forge takes these words in an `Error(string)` for a failed assertion. */
export function speaksOfAssertion({ outcome }: Machine, path: Path): boolean {
  return bytesToUtf8(errorText(outcome!.output, path)?.toArray(path) ?? new Uint8Array()).includes(
    'assertion failed',
  );
}

function breachAsRun(
  { noRevert, returnsTrue, mustFail }: Demand,
  end: Machine,
  path: Path,
): Breach | undefined {
  const ending = endingOf(end, path);
  if (mustFail)
    return ending.kind === 'passes' ? { statement: 'the test fails', ending } : undefined;
  if (ending.kind === 'fails') {
    const isMereRevert =
      !ending.failure.isAssertion && !stateOf(end).hasFailed && end.outcome!.status !== 'success';
    return isMereRevert && noRevert === undefined
      ? undefined
      : { statement: ending.failure.statement, ending };
  }
  if (ending.kind === 'reverts') {
    const statement =
      noRevert ?? (speaksOfAssertion(end, path) ? FAILED_ASSERTION.statement : undefined);
    return statement === undefined ? undefined : { statement, ending };
  }
  return returnsTrue && !path.decide(ne(end.outcome!.output.load(0n, path), 0n))
    ? { statement: 'the invariant returns true', ending }
    : undefined;
}

export function breachOf(demand: Demand, end: Machine, path: Path): Breach | undefined {
  const breach = breachAsRun(demand, end, path);
  if (breach && stateOf(end).hasMadeUpGas)
    throw new Stuck('a run fails after a snapshot of gas, whose amount kact does not know');
  if (breach && demand.doubtsCaughtRefusals && hasCaughtRefusal(end, path))
    throw new Stuck('the outcome may depend on the words with which forge reverts');
  return breach;
}

/**
 * A call that looks at the state and whose changes are dropped: an invariant, or `afterInvariant`.
 */
export interface Check {
  readonly move: FuzzMove;
  readonly demand: Demand;
}

/** forge calls invariants from where it calls `setUp`. */
export function callerOf(suite: Suite, abi: AbiFunction): bigint {
  const isAroundTests = abi === suite.setUp || isInvariant(abi) || abi.name === 'afterInvariant';
  return isAroundTests ? suite.setUpCaller : suite.settings.sender;
}
