// The start of a behaviour's call, with all that the behaviour takes for granted.
import { creationInPlace, NO_SIZE_LIMIT } from '../../../rewrite-rules/evm/messages.ts';
import { linkedBytes } from '../../contract/deployed-code.ts';
import type { Value } from '../../contract/values.ts';
import {
  type Allowance,
  Bytes,
  type Call,
  type Creation,
  extend,
  Machine,
  type Message,
  type Path,
  PROVED,
  STATED,
} from '../../kernel/evm/index.ts';
import { AMPLE_GAS, type ClaimPath } from '../../kernel/proof/index.ts';
import { type Bool, flag, ge, type Int, le } from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import type { Encoding } from '../../contract/any-encoding.ts';
import { SELF } from '../../spec/expression.ts';
import { linesDefined } from '../../spec/scope.ts';
import {
  ACCT_ID,
  CALL_DEPTH,
  CALL_GAS,
  CALL_VALUE,
  CALLER_ID,
  unknownEnvironment,
} from '../environment.ts';
import { Scene, semanticsOfContract } from '../scene.ts';
import { unknownStorage } from '../side-goals/short-arrays.ts';
import { withWarmStart } from '../warmth.ts';
import { argumentsOf, encodingOf, type Encodings } from './calldata.ts';
import { fragmentRules, type FragmentStart, fragmentStart, hiddenItems } from './fragment-claim.ts';
import type { LinkedBehaviour } from './linked.ts';
import { type EvaluatedLine, PreState } from './pre-state.ts';

/** A behaviour's call, set up on one path. */
export interface Invocation {
  readonly scene: Scene;
  readonly pre: PreState;
  readonly args: readonly Value[];
  readonly encoding: Encoding;
  readonly premises: readonly EvaluatedLine[];
  readonly conditions: readonly EvaluatedLine[];
  readonly machine: Machine;
  /** Set for a fragment. */
  readonly start?: FragmentStart;
}

function taskOf(
  { contract, entryPoint }: LinkedBehaviour,
  data: Bytes,
  message: Message,
  scene: Scene,
): Call | Creation {
  if (entryPoint.kind !== 'constructor')
    return { ...message, kind: 'call', codeAddress: message.address, data, returnArea: [0n, 0n] };
  const code = linkedBytes(contract, contract.creation!, scene.linking(SELF));
  return { ...message, kind: 'create', initCode: Bytes.concat(code, data) };
}

function messageOf(
  { circumstances, gas: cost }: LinkedBehaviour,
  countsGas: boolean,
  path: Path,
): Message {
  const unnamed = cost || countsGas ? 'counted' : 'ample';
  const gas: Allowance = circumstances.gas === 'named' ? path.simplify<Int>(CALL_GAS) : unnamed;
  const [address, caller, value, depth] = [
    ACCT_ID,
    CALLER_ID,
    CALL_VALUE,
    circumstances.depth === 'any' ? 0n : CALL_DEPTH,
  ].map((term) => path.simplify<Int>(term));
  const isStatic = circumstances.mayBeStatic && path.simplify<Bool>(flag('VStatic'));
  return { address, caller, value, depth, gas, isStatic, stipend: 0n, paysValue: false };
}

export function invoke(
  behaviour: LinkedBehaviour,
  context: Context,
  path: ClaimPath,
  encodings: Encodings,
  countsGas = false,
): Invocation {
  const { contract, entryPoint, fragment, circumstances } = behaviour;
  const semantics = semanticsOfContract(contract, context);
  const environment = unknownEnvironment();
  const message = messageOf(behaviour, countsGas, path);
  const scene = new Scene(path, semantics.fork, {
    contracts: context.contracts,
    storageOf: (name, owner) => unknownStorage(name, owner, context),
    mayCoincide: circumstances.accountsDiffer ? 'never' : 'with the same code now',
  });
  const self = scene.party(SELF, message.address, contract, entryPoint.kind === 'constructor');
  const args = argumentsOf(behaviour, encodings, path);
  // Where only effects speak of `VGas`, a replay's must be the gas that it really gives the call.
  const givesAmpleGas =
    path.isReplay && typeof message.gas === 'string' && behaviour.gas?.kind !== 'left';
  const pre = new PreState(behaviour, context, {
    path,
    accounts: scene,
    self,
    environment,
    message: { ...message, depth: CALL_DEPTH },
    gas: givesAmpleGas ? AMPLE_GAS : CALL_GAS,
    args,
    stack: fragment && { hidden: hiddenItems(behaviour) },
  });
  const premises = pre.premises();
  for (const line of premises) if (line.checks.length === 0) path.assume(line.value, STATED);
  for (const obligation of linesDefined(premises)) path.require(obligation);
  for (const line of premises) path.assume(line.value, STATED);
  const start = fragment && fragmentStart(pre, path);
  const conditions = pre.conditions();
  for (const obligation of linesDefined(conditions)) path.require(obligation);
  const encoding = encodingOf(behaviour, args, encodings, path);
  const task = taskOf(behaviour, encoding.data, message, scene);
  const { maxInitCodeSize } = semantics.fork;
  // No transaction or contract can send more (EIP-3860).
  if (task.kind === 'create' && maxInitCodeSize) {
    const fits = le(task.initCode.length, maxInitCodeSize);
    if (path.simplify(fits) === false) path.relyOn(NO_SIZE_LIMIT);
    else path.assume(fits, PROVED.protocol);
  }
  const world = withWarmStart(
    scene.worldOfAnyAge(),
    environment,
    [message.address, message.caller],
    semantics.fork,
  );
  // By the time a fragment runs, the call's value may have been spent.
  if (!start)
    path.assume(ge(world.balances.read(message.address, path), message.value), PROVED.protocol);
  const entering = start
    ? fragmentRules(behaviour, start)
    : task.kind === 'create'
      ? creationInPlace
      : undefined;
  const machine = new Machine(
    entering ? extend(semantics, entering) : semantics,
    environment,
    world,
    task,
    path,
  );
  return { scene, pre, args, encoding, premises, conditions, start, machine };
}
