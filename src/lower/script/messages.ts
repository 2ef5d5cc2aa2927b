// A script's message as a machine, with the rules under which it runs.
import { creationInPlace } from '../../../rewrite-rules/evm/messages.ts';
import { getOrCompute } from '../../base/maps.ts';
import { keccakHex } from '../../contract/abi.ts';
import {
  type Call,
  Code,
  type Creation,
  type Environment,
  extend,
  Machine,
  OpenCount,
  type Semantics,
} from '../../kernel/evm/index.ts';
import type { ClaimPath, Stage } from '../../kernel/proof/index.ts';
import { type Int, POW256 } from '../../kernel/term/index.ts';
import { contractNamed } from '../../spec/context.ts';
import { type SendStatement, statementsIn } from '../../spec/protocol.ts';
import type { Script } from '../../spec/script.ts';
import { canOnlyFail, lookingAhead } from '../lookahead.ts';
import { plainCodeSize } from '../protocol/abstraction.ts';
import type { Request } from '../protocol/calls.ts';
import { loopSetting } from '../protocol/loops.ts';
import { semanticsFor, type State } from '../protocol/state.ts';
import { externalHandlers } from './external-calls.ts';
import { internalHandlers } from './internal-calls.ts';
import type { Occasion, ScriptSetting } from './interventions.ts';
import { withLoopLimit } from './loop-limit.ts';
import { withTriggers } from './triggers.ts';

/** Each message numbers the values that it leaves open from a start of its own. */
const firstOpenValue = (label: string): OpenCount =>
  new OpenCount(Number.parseInt(keccakHex(label).slice(0, 8), 16) * 100_000);

/** Whether a run may break an assertion on its way to a revert. */
export const assertsWithinCalls = ({ triggers, handlers }: Script): boolean =>
  [...triggers, ...handlers].some(({ body }) =>
    statementsIn(body).some(({ kind }) => kind === 'assert'),
  );

const judged = new WeakMap<Script, boolean>();

/** Whether a run whose code can only fail from some point is of no more interest there. */
const failsAsItsCodeSays = (setting: ScriptSetting): boolean =>
  getOrCompute(judged, setting.script, () => {
    const { script, context } = setting;
    const revivesCode = script.handlers.some(
      ({ calls }) =>
        calls.kind === 'internal' &&
        canOnlyFail(
          Code.of(contractNamed(calls.contract, context)[calls.code]!.bytes),
          calls.start,
          semanticsFor(setting),
        ),
    );
    return !revivesCode && !assertsWithinCalls(script);
  });

function semanticsOf(
  step: SendStatement,
  occasion: Occasion,
  isWatched: boolean,
  path: ClaimPath,
): Semantics {
  const { setting } = occasion;
  const { fork, ...rules } = semanticsFor(setting);
  // No known code delegates, and to ask whether a callee does would settle which account it is.
  // A harness is often larger than a chain would deploy.
  const base = { ...rules, fork: { ...fork, followsDelegations: false, maxCodeSize: POW256 } };
  let semantics = [
    setting.abstraction?.rulesFor(base) ?? { opcodes: [plainCodeSize(base)] },
    externalHandlers(occasion),
    internalHandlers(occasion),
    creationInPlace,
  ].reduce(extend, base);
  if (!step.success && failsAsItsCodeSays(setting))
    semantics = extend(semantics, lookingAhead(semantics));
  if (setting.loopLimit !== undefined)
    semantics = withLoopLimit(semantics, setting.loopLimit, path);
  return isWatched ? withTriggers(semantics, occasion) : semantics;
}

export function machineFor(
  step: SendStatement,
  { party, sender, value, data, label }: Request,
  environment: Environment,
  occasion: Occasion,
  isWatched: boolean,
  path: ClaimPath,
): Machine {
  const [caller, address, amount] = [sender, party.address, value].map((word): Int =>
    path.simplify(word),
  );
  // A view refuses all ether, so none need move.
  const message = {
    caller,
    address,
    value: amount,
    paysValue: !step.isView,
    isStatic: step.isView,
    gas: 'ample',
    stipend: 0n,
    depth: 0n,
  } as const;
  const task: Call | Creation =
    step.callee.kind === 'constructor'
      ? { ...message, kind: 'create', initCode: data }
      : { ...message, kind: 'call', codeAddress: address, data, returnArea: [0n, 0n] };
  const machine = new Machine(
    semanticsOf(step, occasion, isWatched, path),
    environment,
    occasion.start.world,
    task,
    path,
  );
  machine.openValues = firstOpenValue(label);
  return machine;
}

export function shortcutsFor(
  { success }: SendStatement,
  start: State,
  setting: ScriptSetting,
): Pick<Stage, 'shortcuts' | 'loops'> {
  const { shortcuts = [], abstraction, purpose, loopLimit } = setting;
  const infers = purpose === 'proving' && loopLimit === undefined;
  return {
    shortcuts: shortcuts.map((form) => abstraction?.sparing(form) ?? form),
    // A call that never ends has failed, which matters only where failures do.
    loops: infers ? loopSetting(setting, start, success !== undefined) : undefined,
  };
}
