import { Bytes, type Return, unknownSource } from '../../kernel/evm/index.ts';
import { variable, WORDS } from '../../kernel/term/index.ts';
import type { Context } from '../../spec/context.ts';
import { PlainPath } from '../../spec/plain-path.ts';
import { requireEffects } from './behaviour-claim.ts';
import { invoke } from './invocation.ts';
import type { LinkedBehaviour } from './linked.ts';
import { checkLoop } from '../loop-sections.ts';
import { loopReader } from './loop-invariants.ts';
import { checkLogs, checkReasons } from './output.ts';
import { PostState } from './post-state.ts';

/**
 * Evaluates every line once, with a call that does nothing, so that a fault in any of them is found
 * before proving begins.
 */
export function checkBehaviour(behaviour: LinkedBehaviour, context: Context): void {
  const path = new PlainPath();
  const invocation = invoke(behaviour, context, path, 'canonical');
  const { machine, pre } = invocation;
  const output = Bytes.window(unknownSource('output'), 0n, 1n << 300n);
  const outcome: Return = {
    kind: 'return',
    message: machine.task as Return['message'],
    status: 'success',
    output,
    gasUsed: variable('gas', WORDS),
  };
  checkLogs(requireEffects(invocation, machine, outcome, path));
  checkReasons(new PostState(pre, machine.world, path), outcome);
  for (const loop of behaviour.loops) checkLoop(loop, loopReader(pre), machine);
  for (const item of behaviour.measure?.items ?? []) pre.evaluator.int(item);
}
