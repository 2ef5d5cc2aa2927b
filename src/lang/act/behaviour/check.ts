import { Bytes, Code, Frame, type Return, unknownSource } from '../../../kernel/evm/index.ts';
import { variable, WORDS } from '../../../kernel/term/index.ts';
import type { SpecContext } from '../context.ts';
import { PlainPath } from '../plain-path.ts';
import type { Behaviour } from '../syntax.ts';
import { invoke, requireEffects } from './behaviour-claim.ts';
import { checkLoop } from './loop-invariants.ts';
import { type Outline, outlineOf } from './outline.ts';
import { checkLogs, checkReasons } from './output.ts';
import { PostState } from './post-state.ts';

/**
 * Evaluates every line once, with a call that does nothing, so that a fault in any of them is found
 * before proving begins.
 */
export function checkBehaviour(behaviour: Behaviour, context: SpecContext): Outline {
  const outline = outlineOf(behaviour, context);
  const path = new PlainPath();
  const invocation = invoke(outline, context, path, 'canonical');
  const { machine, pre } = invocation;
  const output = Bytes.window(unknownSource('output'), 0n, 1n << 300n);
  const outcome: Return = {
    kind: 'return',
    message: machine.task as Return['message'],
    status: 'success',
    output,
    gasUsed: variable('gas', WORDS),
  };
  checkLogs(requireEffects(invocation, context, machine, outcome, path));
  checkReasons(new PostState(pre, context, machine.world, path), outcome);
  const frame = new Frame(outcome.message, Code.empty, 0, machine.world, undefined, undefined);
  for (const loop of outline.loops)
    checkLoop(loop, invocation, Object.assign(machine.clone(path), { frame }));
  for (const item of behaviour.measure?.items ?? []) pre.evaluator.int(item);
  for (const name of outline.definitions.keys())
    if (!outline.mentioned.has(name)) pre.scope.lookUp(name);
  return outline;
}
